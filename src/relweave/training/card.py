"""The model card."""

from collections.abc import Mapping

from relweave.evaluation import Scores
from relweave.extraction.manifest import Manifest
from relweave.training.checkpoint import RunState
from relweave.training.corpus import Corpus


def model_card(manifest: Manifest, corpus: Corpus, state: RunState, scores: Mapping[str, Scores]) -> str:
    thresholds = {"entities_given": manifest.entities_given.threshold, "raw_text": manifest.raw_text.threshold}
    rows = [
        f"| {name.replace('_', ' ')} | {thresholds[name]} | {100 * mode.total.facts.precision:.1f} "
        f"| {100 * mode.total.facts.recall:.1f} | {100 * mode.total.facts.f1:.1f} |"
        for name, mode in scores.items()
    ]
    mentions = "It was not trained to find entities, so they must be given."
    if "raw_text" in scores:
        mentions = f"Mention F1 is {100 * scores['raw_text'].mentions.f1:.1f}."
    caveats = []
    if any(document.partial for document in corpus.dev):
        caveats = ["", "The dev labels are incomplete, so precision and confidence are understated."]
    lines = [
        "# Model card",
        "",
        f"A relweave model, format {manifest.format_version}, on the encoder `{manifest.settings['encoder']}`.",
        f"Its entity types are: {', '.join(manifest.entity_types) or 'none'}.",
        "`relweave relations --model FOLDER` lists its relations, and `model.json` holds its settings.",
        "",
        "## Data",
        "",
        *(f"- {line}" for line in corpus.account()),
        "",
        "## Dev scores",
        "",
        f"These are for epoch {state.best_epoch.number} of {len(state.epochs)}, in int8. The same documents chose the",
        "epoch, calibration and thresholds, so expect less on new text, and much less on text of another kind.",
        "",
        "| input | threshold | precision | recall | F1 |",
        "|---|---|---|---|---|",
        *rows,
        "",
        mentions,
        *caveats,
    ]
    return "\n".join(lines) + "\n"
