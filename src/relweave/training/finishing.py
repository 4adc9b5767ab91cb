"""What every kind of training does first and last."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from relweave.evaluation import Counts, evaluate_model
from relweave.extraction.extractor import Extractor
from relweave.extraction.folder import MANIFEST, checksum
from relweave.extraction.manifest import Manifest, Relation
from relweave.extraction.model import AnyModel
from relweave.running.output import replacing
from relweave.running.progress import Monitor
from relweave.training.calibration import calibrated
from relweave.training.card import model_card
from relweave.training.corpus import Corpus

CARD = "README.md"
CHECKPOINT = "checkpoint.safetensors"
UNUSED_LIST = "not-used.txt"


def announce(corpus: Corpus, output: Path, monitor: Monitor) -> None:
    for line in corpus.account():
        monitor.say(line)
    output.mkdir(parents=True, exist_ok=True)
    if corpus.unusable:
        lines = [f"{place}: {cause}\n" for cause, places in corpus.unusable.items() for place in places]
        (output / UNUSED_LIST).write_text("".join(lines), encoding="utf-8")
        monitor.say(f"Each case is listed in {output / UNUSED_LIST}.")


def finish_model(folder: Path, model: AnyModel, corpus: Corpus, files: Sequence[str], description: str) -> Manifest:
    """Calibrate and score the model whose `files` are in the folder, and write its card and manifest."""
    if corpus.labelled is None:  # a model that was added to keeps its calibration
        model = calibrated(model, corpus.dev, raw_text=model.manifest.finds_entities)
    manifest, extractor = model.manifest, Extractor(model, relations=corpus.labelled)
    scores = evaluate_model(corpus.dev, extractor.pipe, raw_text=manifest.finds_entities).scores
    by_relation = scores["entities_given"].by_relation
    scored = {one.id: _with_scores(one, by_relation[one.id].facts) for one in extractor.relations}
    manifest = replace(
        manifest,
        relations=[scored.get(relation.id, relation) for relation in manifest.relations],
        checksums={name: checksum(folder / name) for name in files},
    )
    (folder / CARD).write_text(model_card(manifest, corpus, description, scores), encoding="utf-8")
    # Last, since it marks the folder as finished.
    with replacing(folder / MANIFEST) as draft:
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
    return manifest


def _with_scores(relation: Relation, counts: Counts) -> Relation:
    return replace(
        relation,
        dev_count=counts.gold,
        precision=round(counts.precision, 4) if counts.predicted else None,
        recall=round(counts.recall, 4) if counts.gold else None,
    )
