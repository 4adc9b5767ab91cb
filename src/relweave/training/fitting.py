"""Labelled documents to a trained network."""

import hashlib
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import msgspec
import torch

from relweave.document import Document
from relweave.evaluation import as_entities_given, as_raw_text
from relweave.extraction.folder import OWN_KNOWLEDGE, load_model
from relweave.extraction.model import Model
from relweave.knowledge import KnowledgeStore
from relweave.network.network import Network
from relweave.running.progress import Monitor
from relweave.training.adding import fold_calibration, in_known_terms, nearest_types, with_kept_labels
from relweave.training.backend import TorchBackend
from relweave.training.calibration import fit_on_dev
from relweave.training.checkpoint import RunState
from relweave.training.corpus import Corpus, prepare_corpus
from relweave.training.examples import Examples
from relweave.training.finishing import CHECKPOINT, announce
from relweave.training.loop import run_epochs
from relweave.training.optimiser import best_device
from relweave.training.settings import Customiser, Settings
from relweave.training.starting import start_from_encoder, start_from_model


class Fitted(NamedTuple):
    network: Network
    model: Model
    """The float network, ready to extract but not calibrated."""
    corpus: Corpus
    state: RunState
    knowledge: str | PathLike[str] | None


def fit(
    documents: Iterable[Document],
    output: Path,
    *,
    dev: Iterable[Document] | None,
    settings: Settings,
    start_from: str | PathLike[str] | None = None,
    add: bool = False,
    knowledge: str | PathLike[str] | None,
    labels: Mapping[str, str] | None = None,
    customise: Customiser | None,
    monitor: Monitor,
) -> Fitted:
    """Train with checkpoints in `output`, and from the one there, if any."""
    torch.manual_seed(settings.seed)
    start = start_from_encoder(settings) if start_from is None else start_from_model(Path(start_from), settings)
    settings = start.settings
    if knowledge is None and start_from is not None and start.earlier and start.earlier[0].own_knowledge:
        knowledge = Path(start_from) / OWN_KNOWLEDGE
    store = KnowledgeStore.load(knowledge)
    earlier = load_model(start_from, knowledge) if add else None
    if earlier:
        documents = in_known_terms(documents, earlier.manifest)
        dev = None if dev is None else in_known_terms(dev, earlier.manifest)
    corpus = prepare_corpus(documents, dev, start.tokenizer, settings, labels or {})
    twins = {}
    if isinstance(earlier, Model):
        twins = nearest_types(corpus, earlier)
        corpus = with_kept_labels(corpus, earlier, settings.seed)
    announce(corpus, output, monitor)

    network = start.build_network(corpus.manifest, customise, twins).to(best_device())
    examples = Examples(corpus, start.tokenizer, store, settings)

    def float_model() -> Model:
        return Model(corpus.manifest, TorchBackend(network), start.tokenizer, store)

    def score_on_dev() -> tuple[float, float | None]:
        model = float_model()
        # Raw text helps to choose the epoch only where it is trained in full.
        raw = fit_on_dev(model, corpus.dev, as_raw_text, corpus.labelled).f1 if settings.finding == 1 else None
        return fit_on_dev(model, corpus.dev, as_entities_given, corpus.labelled).f1, raw

    state = RunState(
        corpus.manifest.settings,
        fingerprint([*corpus.training, *corpus.dev], knowledge, start.earlier[0].checksums if start.earlier else None),
        sum(len(document.relations) for document in corpus.dev),
    )
    dev_size, size = (sum(len(one.text) for one in part) for part in (corpus.dev, corpus.training))
    state = run_epochs(
        network,
        examples,
        settings,
        state,
        checkpoint=output / CHECKPOINT,
        rate=settings.adding_rate if add else 1,
        dev_share=dev_size / size,
        score_on_dev=score_on_dev,
        monitor=monitor,
    )
    if earlier:
        fold_calibration(network, float_model(), corpus, len(earlier.manifest.relations))
    return Fitted(network, float_model(), corpus, state, knowledge)


def fingerprint(
    documents: Iterable[Document],
    knowledge: str | PathLike[str] | None,
    starting_files: Mapping[str, int] | None = None,
) -> str:
    """What a resumed run must share with the one that it continues, beside the settings."""
    digest = hashlib.sha256(msgspec.json.encode(starting_files))
    for document in documents:
        digest.update(msgspec.json.encode(document.to_dict()))
    if knowledge is not None:
        with Path(knowledge).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
