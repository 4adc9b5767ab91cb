"""Retrain the built-in model. Run it again with the same folders to resume."""

import json
import shutil
from pathlib import Path
from random import Random

import typer

from relweave import Document, read_documents
from relweave.extraction.folder import BUILTIN_MODEL
from relweave.running.progress import ConsoleMonitor
from relweave.training import Settings, train
from relweave.training.finishing import CARD, UNUSED_LIST
from relweave.training.starting import FLOAT_WEIGHTS

SETTINGS = Settings(epochs=14, unlabelled_name_weight=1.0)  # DocRED misses facts, but labels its names in full
DEV_DOCUMENTS = 100
CREDITS = """
## Sources

Trained on DocRED's `train_annotated` (Yao et al. 2019) as partly labelled documents, and on 400 documents of
Re-DocRED's `dev_revised` (Tan et al. 2022). The other 100 are the dev data. Both sets are under the MIT licence, and
their text is from English Wikipedia (CC BY-SA). The encoder is under Apache-2.0.
"""


def split(data: Path) -> tuple[list[Document], list[Document]]:
    """The training and dev documents."""
    original = list(read_documents(data / "docred" / "train_annotated.json.gz"))
    for document in original:
        document.partial = True
    revised = list(read_documents(data / "redocred" / "dev_revised.json.gz"))
    Random(0).shuffle(revised)
    return original + revised[DEV_DOCUMENTS:], revised[:DEV_DOCUMENTS]


def main(data: Path, run: Path, install: bool = False) -> None:
    """Train from the DATA folder into the RUN folder. With --install, put the result in the package."""
    training, dev = split(data)
    labels = json.loads((data / "docred" / "rel_info.json").read_bytes())
    with ConsoleMonitor("steps") as monitor:
        train(training, run, dev=dev, settings=SETTINGS, labels=labels, resume=True, monitor=monitor)
    if install:
        left_out = shutil.ignore_patterns(FLOAT_WEIGHTS, UNUSED_LIST, ".*")
        shutil.copytree(run, BUILTIN_MODEL, ignore=left_out, dirs_exist_ok=True)
        with (BUILTIN_MODEL / CARD).open("a", encoding="utf-8") as card:
            card.write(CREDITS)


if __name__ == "__main__":
    typer.run(main)
