"""Any system's predictions: documents, or the rows of DocRED's `result.json`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path

import msgspec

from relweave.document import Document, Fact
from relweave.errors import ErrorHandler, InputError, raise_error
from relweave.formats.inputs import read_records, to_documents
from relweave.formats.records import Record, checked
from relweave.running.output import replacing


class _Row(msgspec.Struct):
    title: str
    h_idx: int
    t_idx: int
    r: str
    evidence: list[int] = []


def read_predictions(
    path: str | PathLike[str], gold: Sequence[Document], on_error: ErrorHandler = raise_error, encoding: str = "utf-8"
) -> list[Document]:
    """Rows of `result.json` name a gold document by its title, and its entities by their places."""
    records = list(read_records(path, encoding=encoding, on_error=on_error))
    if not any(isinstance(record.fields, Mapping) and "h_idx" in record.fields for record in records):
        return list(to_documents(records, on_error))
    documents = _by_title(msgspec.structs.replace(document, relations=[]) for document in gold)
    for record in records:
        try:
            _add_row(record, documents)
        except InputError as error:
            on_error(error)
    return list(documents.values())


def write_results(documents: Iterable[Document], path: str | PathLike[str]) -> None:
    """Write `result.json`, without repeats, for documents that have the gold entities."""
    rows = [row for title, document in _by_title(documents).items() for row in _rows(title, document)]
    with replacing(Path(path)) as draft:
        draft.write_bytes(msgspec.json.encode(rows))


def _by_title(documents: Iterable[Document]) -> dict[str, Document]:
    by_title: dict[str, Document] = {}
    for document in documents:
        title = document.title or document.id
        if title is None or by_title.setdefault(str(title), document) is not document:
            raise InputError("result.json needs each document to have a title or id of its own", document.source)
    return by_title


def _add_row(record: Record, documents: Mapping[str, Document]) -> None:
    row = checked(record.fields, _Row, "a row of result.json", record.source)
    if row.title not in documents:
        raise InputError(f"no gold document has the title {row.title!r}", record.source)
    entities = documents[row.title].entities or []
    for index in (row.h_idx, row.t_idx):
        if not 0 <= index < len(entities):
            raise InputError(f"{row.title!r} has no entity {index}", record.source)
    documents[row.title].relations.append(Fact(entities[row.h_idx], entities[row.t_idx], row.r, evidence=row.evidence))


def _rows(title: str, document: Document) -> Iterator[_Row]:
    places = {entity.id: index for index, entity in enumerate(document.entities or [])}
    facts = {(places[fact.head.id], places[fact.tail.id], fact.relation): fact for fact in document.relations}
    return (_Row(title, *key, fact.evidence) for key, fact in facts.items())
