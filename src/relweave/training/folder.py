"""Writing a model folder."""

import shutil
from pathlib import Path

import msgspec
from msgspec.structs import replace
from safetensors.torch import save_file

from relweave.evaluation import Counts, evaluate_model
from relweave.extraction.extractor import Extractor
from relweave.extraction.folder import MANIFEST, OWN_KNOWLEDGE, RUNTIME_FILES, TOKENIZER, OnnxBackend, checksum
from relweave.extraction.manifest import Manifest, Relation
from relweave.extraction.model import Model
from relweave.running.output import replacing
from relweave.training.calibration import calibrated
from relweave.training.card import model_card
from relweave.training.export import export_network
from relweave.training.fitting import Fitted
from relweave.training.starting import ENCODER_CONFIG, FLOAT_WEIGHTS

CARD = "README.md"


def write_model(folder: Path, fitted: Fitted) -> Manifest:
    """Calibration and dev scores are those of the int8 graphs, which are what extraction runs."""
    network, model, corpus, state, knowledge = fitted
    tokenizer = model.tokenizer
    (folder / TOKENIZER).write_text(tokenizer.definition, encoding="utf-8")
    (folder / ENCODER_CONFIG).write_text(network.encoder.transformer.config.to_json_string(), encoding="utf-8")
    save_file({name: value.contiguous() for name, value in network.state_dict().items()}, folder / FLOAT_WEIGHTS)
    export_network(network, corpus.manifest, tokenizer, folder)
    for weights in folder.glob("*.safetensors"):
        shutil.copymode(folder / TOKENIZER, weights)  # the library writes them for their owner alone
    if knowledge is not None:
        shutil.copyfile(knowledge, folder / OWN_KNOWLEDGE)

    model = calibrated(
        Model(corpus.manifest, OnnxBackend(folder), tokenizer, model.store),
        corpus.dev,
        raw_text=corpus.manifest.finds_entities,
    )
    manifest = model.manifest
    scores = evaluate_model(corpus.dev, Extractor(model).pipe, raw_text=manifest.finds_entities).scores
    by_relation = scores["entities_given"].by_relation
    manifest = replace(
        manifest,
        relations=[_with_scores(relation, by_relation[relation.id].facts) for relation in manifest.relations],
        own_knowledge=knowledge is not None,
        checksums={name: checksum(folder / name) for name in (*RUNTIME_FILES, ENCODER_CONFIG)},
    )
    (folder / CARD).write_text(model_card(manifest, corpus, state, scores), encoding="utf-8")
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
