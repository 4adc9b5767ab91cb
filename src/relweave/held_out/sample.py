"""The labels of some documents, as a sheet for a person to judge."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from random import Random

from relweave.distant import SubjectMode
from relweave.document import Document
from relweave.features.entities import entity_name
from relweave.running.output import replacing
from relweave.text.names import tidy_name

DOCUMENTS = 50
HEADER = ("subject mode", "document", "head", "relation", "tail", "sentence", "correct")


def sentence_labels(mode: str, documents: Iterable[Document]) -> Iterator[tuple[str, ...]]:
    for document in documents:
        name = str(document.title or document.id or document.source)
        for fact in document.relations:
            head, tail = (entity_name(end, document.text) for end in (fact.head, fact.tail))
            for start, end in ((document.sentences or [])[index] for index in fact.evidence):
                yield mode, name, head, fact.relation, tail, tidy_name(document.text[start:end]), ""


def write_sample(path: Path, by_mode: Mapping[SubjectMode, Sequence[Document]], seed: int) -> dict[str, int]:
    """The same documents for each mode, of those that any labels. Returns each mode's number of labels there."""
    labelled = [place for place, own in enumerate(zip(*by_mode.values(), strict=True)) if any(d.relations for d in own)]
    chosen = sorted(Random(seed).sample(labelled, min(DOCUMENTS, len(labelled))))
    rows = {mode: list(sentence_labels(mode, (own[place] for place in chosen))) for mode, own in by_mode.items()}
    # The mark tells a spreadsheet the encoding.
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([HEADER, *(map(_as_text, row) for own in rows.values() for row in own)])
    return {mode: len(own) for mode, own in rows.items()}


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
