"""Labelled documents to a model folder."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path

from relweave.document import Document
from relweave.errors import UsageError, needs_extra
from relweave.extraction.folder import BUILTIN_MODEL, LINEAR_FILES, MANIFEST, read_manifest
from relweave.extraction.manifest import Manifest
from relweave.linear.settings import ParagraphSettings
from relweave.network.settings import NetworkSettings
from relweave.running.progress import Monitor, Silent
from relweave.training.finishing import CHECKPOINT, UNUSED_LIST
from relweave.training.settings import AnySettings, Customiser, Settings


def train(
    documents: Iterable[Document],
    output: str | PathLike[str],
    *,
    dev: Iterable[Document] | None = None,
    settings: AnySettings | None = None,
    start_from: str | PathLike[str] | None = None,
    add: bool = False,
    knowledge: str | PathLike[str] | None = None,
    labels: Mapping[str, str] | None = None,
    customise: Customiser | None = None,
    resume: bool = False,
    monitor: Monitor | None = None,
) -> Manifest:
    """Train a model and write its folder.

    With no `dev`, a tenth of the documents is held out. `start_from` is a model folder to train on from, "builtin" or
    "encoder": by default the built-in model, if the network has its shape. With `add`, the new model keeps that model's
    relations too. `labels` gives names in words to relations whose facts carry none. `customise` may change the network
    before it trains.
    """
    output, settings, monitor = Path(output), settings or Settings(), monitor or Silent()
    if resume and (output / MANIFEST).exists():
        monitor.say(f"{output} holds a finished model, so there is nothing to resume.")
        return read_manifest(output)
    _check_output(output, resume=resume)
    if not isinstance(settings, Settings):
        if add or (start_from, knowledge, customise) != (None, None, None):
            raise UsageError("this preset has no network, so it takes no starting model, knowledge or `customise`")
        with needs_extra("paragraph" if isinstance(settings, ParagraphSettings) else "linear"):
            from relweave.training.linear_trainer import train_linear

        return train_linear(documents, output, dev, settings, labels or {}, monitor)
    with needs_extra("train"):
        from relweave.training.fitting import fit
        from relweave.training.folder import write_model
    folder = _starting_folder(start_from, settings, customise)
    if add and folder is None:
        raise UsageError("adding relations needs a model to start from, and its encoder and network as they are")
    origin = "the built-in model" if folder == BUILTIN_MODEL else folder or f"the encoder {settings.encoder}"
    monitor.say(f"Starting from {origin}.")
    fitted = fit(
        documents,
        output,
        dev=dev,
        settings=settings,
        start_from=folder,
        add=add,
        knowledge=knowledge,
        labels=labels,
        customise=customise,
        monitor=monitor,
    )
    monitor.say(f"Exporting epoch {fitted.state.best_epoch.number}.")
    manifest = write_model(output, fitted)
    (output / CHECKPOINT).unlink()
    return manifest


def _starting_folder(
    start_from: str | PathLike[str] | None, settings: Settings, customise: Customiser | None
) -> Path | None:
    if start_from is None:
        usual = Settings(network=NetworkSettings(dropout=settings.network.dropout))
        fits = all(getattr(settings, name) == getattr(usual, name) for name in ("encoder", "features", "network"))
        return BUILTIN_MODEL if fits and not customise else None
    return None if start_from == "encoder" else BUILTIN_MODEL if start_from == "builtin" else Path(start_from)


def _check_output(output: Path, *, resume: bool) -> None:
    if output.exists() and not output.is_dir():
        raise UsageError(f"{output} is a file: name a folder for the model")
    if (output / MANIFEST).exists():
        raise UsageError(f"{output} already holds a model: name another folder, or delete it")
    if (output / CHECKPOINT).exists():
        if not resume:
            raise UsageError(f"{output} holds an unfinished run: go on with --resume, or delete it")
    elif any(path.name not in (UNUSED_LIST, *(LINEAR_FILES if resume else ())) for path in output.glob("[!.]*")):
        raise UsageError(f"{output} is not empty: name a new folder for the model")
