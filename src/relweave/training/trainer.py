"""Labelled documents to a model folder."""

import hashlib
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path

import msgspec
import torch

from relweave.document import Document
from relweave.errors import UsageError
from relweave.extraction.folder import MANIFEST, OWN_KNOWLEDGE, read_manifest
from relweave.extraction.manifest import Manifest
from relweave.extraction.model import Model
from relweave.knowledge import KnowledgeStore
from relweave.running.progress import Monitor, Silent
from relweave.training.backend import TorchBackend
from relweave.training.calibration import fit_on_dev
from relweave.training.checkpoint import CHECKPOINT, RunState
from relweave.training.corpus import Corpus, prepare_corpus
from relweave.training.examples import Examples
from relweave.training.folder import UNUSED_LIST, write_model
from relweave.training.loop import run_epochs
from relweave.training.optimiser import best_device
from relweave.training.settings import Settings
from relweave.training.starting import Start, start_from_encoder, start_from_model


def train(
    documents: Iterable[Document],
    output: str | PathLike[str],
    *,
    dev: Iterable[Document] | None = None,
    settings: Settings | None = None,
    start_from: str | PathLike[str] | None = None,
    knowledge: str | PathLike[str] | None = None,
    labels: Mapping[str, str] | None = None,
    resume: bool = False,
    monitor: Monitor | None = None,
) -> Manifest:
    """Train a model and write its folder.

    With no `dev`, a tenth of the documents is held out. `start_from` is a model folder to train on from, and `labels`
    gives names in words to relations whose facts carry none.
    """
    output, settings, monitor = Path(output), settings or Settings(), monitor or Silent()
    if resume and (output / MANIFEST).exists():
        monitor.say(f"{output} holds a finished model, so there is nothing to resume.")
        return read_manifest(output)
    _check_output(output, resume=resume)
    torch.manual_seed(settings.seed)
    start = start_from_encoder(settings) if start_from is None else start_from_model(Path(start_from), settings)
    settings = start.settings
    if knowledge is None and start_from is not None and start.earlier and start.earlier[0].own_knowledge:
        knowledge = Path(start_from) / OWN_KNOWLEDGE
    store = KnowledgeStore.load(knowledge)
    corpus = prepare_corpus(documents, dev, start.tokenizer, settings, labels or {})
    for line in corpus.account():
        monitor.say(line)
    output.mkdir(parents=True, exist_ok=True)
    if corpus.unusable:
        lines = [f"{place}: {cause}\n" for cause, places in corpus.unusable.items() for place in places]
        (output / UNUSED_LIST).write_text("".join(lines), encoding="utf-8")
        monitor.say(f"Each case is listed in {output / UNUSED_LIST}.")

    network = start.build_network(corpus.manifest).to(best_device())
    examples = Examples(corpus, start.tokenizer, store, settings)

    def score_on_dev() -> tuple[float, float]:
        given, raw = fit_on_dev(Model(corpus.manifest, TorchBackend(network), start.tokenizer, store), corpus.dev)
        return given.f1, raw.f1

    state = RunState(corpus.manifest.settings, _digest(corpus, start, knowledge))
    checkpoint = output / CHECKPOINT
    state = run_epochs(
        network, examples, settings, state, checkpoint=checkpoint, score_on_dev=score_on_dev, monitor=monitor
    )
    monitor.say(f"Exporting epoch {state.best_epoch.number}, the best on dev data.")
    manifest = write_model(output, network, start.tokenizer, corpus, state, knowledge)
    checkpoint.unlink()
    return manifest


def _check_output(output: Path, *, resume: bool) -> None:
    if output.exists() and not output.is_dir():
        raise UsageError(f"{output} is a file: name a folder for the model")
    if (output / MANIFEST).exists():
        raise UsageError(f"{output} already holds a model: name another folder, or delete it")
    if (output / CHECKPOINT).exists():
        if not resume:
            raise UsageError(f"{output} holds an unfinished run: go on with --resume, or delete it")
    elif any(path.name != UNUSED_LIST for path in output.glob("[!.]*")):
        raise UsageError(f"{output} is not empty: name a new folder for the model")


def _digest(corpus: Corpus, start: Start, knowledge: str | PathLike[str] | None) -> str:
    """What a resumed run must share with the one that it continues, beside the settings."""
    digest = hashlib.sha256(msgspec.json.encode(start.earlier[0].checksums if start.earlier else None))
    for document in (*corpus.training, *corpus.dev):
        digest.update(msgspec.json.encode(document.to_dict()))
    if knowledge is not None:
        with Path(knowledge).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
