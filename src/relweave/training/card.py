"""The model card."""

from collections.abc import Mapping

from relweave.evaluation import Scores
from relweave.extraction.manifest import Manifest
from relweave.training.corpus import Corpus


def model_card(manifest: Manifest, corpus: Corpus, description: str, scores: Mapping[str, Scores]) -> str:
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
        caveats = [
            "",
            "**These scores and the model's confidence rest on distant or otherwise partial labels.** A confidence is",
            "the chance that such labels would hold a fact. They miss true facts, and hold some that the text does not",
            "state. To calibrate on checked labels, train with `--dev` on fully labelled documents.",
        ]
    lines = [
        "# Model card",
        "",
        f"A relweave model, format {manifest.format_version}.",
        description,
        "`relweave relations --model FOLDER` lists its relations, and `model.json` holds its settings.",
        "",
        "## Data",
        "",
        *(f"- {line}" for line in corpus.account()),
        "",
        "## Dev scores",
        "",
        "The same documents were used to tune and calibrate the model, so expect less on new text, and much less on",
        "text of another kind.",
        "",
        "| input | threshold | precision | recall | F1 |",
        "|---|---|---|---|---|",
        *rows,
        "",
        mentions,
        *caveats,
    ]
    return "\n".join(lines) + "\n"
