"""Writing documents for other tools."""

from collections import Counter
from collections.abc import Callable, Iterable
from enum import StrEnum
from os import PathLike
from pathlib import Path

from relweave.document import Document
from relweave.formats.jsonl import write_documents
from relweave.formats.labelled.brat import write_brat
from relweave.formats.labelled.docred_writer import write_docred
from relweave.formats.labelled.label_studio import write_label_studio


class Target(StrEnum):
    JSONL = "jsonl"
    DOCRED = "docred"
    BRAT = "brat"
    LABEL_STUDIO = "label-studio"


_WRITERS: dict[Target, Callable[[Iterable[Document], Path], Counter[str] | None]] = {
    Target.JSONL: write_documents,
    Target.DOCRED: write_docred,
    Target.BRAT: write_brat,
    Target.LABEL_STUDIO: write_label_studio,
}


def convert(
    documents: Iterable[Document], output: str | PathLike[str], to: Target | str = Target.JSONL
) -> Counter[str]:
    """Returns a count, by kind, of the labels that the format cannot hold."""
    return +(_WRITERS[Target(to)](documents, Path(output)) or Counter())
