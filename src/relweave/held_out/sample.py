"""The labels of some documents, as a sheet for a person to judge."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from random import Random

from relweave.distant import SubjectMode
from relweave.document import Document
from relweave.features.entities import entity_name
from relweave.formats.sheet import write_sheet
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
    write_sheet(path, chain([HEADER], *rows.values()))
    return {mode: len(own) for mode, own in rows.items()}
