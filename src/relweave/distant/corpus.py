"""Labelling files of documents on all cores."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import chain
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple

import msgspec

from relweave.distant.labeller import Labeller, SubjectMode, Withheld
from relweave.distant.summary import Summary
from relweave.distant.table import FactTable
from relweave.document import Document
from relweave.errors import ErrorHandler, InputError, ignore_error, raise_error
from relweave.formats.files import Source, list_files
from relweave.formats.inputs import Format, read_records, to_documents
from relweave.formats.mediawiki import Page
from relweave.formats.records import Record
from relweave.running.cluster import ray_map
from relweave.running.workers import batched_by_weight, ordered_map

_CHARACTERS_AT_ONCE = 100_000
_PER_RECORD = 1000


class Labelling(NamedTuple):
    """How to label a corpus."""

    subject: SubjectMode | str = SubjectMode.AUTO
    links_only: bool = False
    format: Format | str | None = None
    encoding: str = "utf-8"
    workers: int | None = None
    withheld: Withheld | None = None
    ray: str | None = None
    """`local`, or a Ray cluster's address."""
    text_column: str | None = None


def label_corpus(
    sources: Sequence[Source],
    table: FactTable,
    options: Labelling | None = None,
    *,
    summary: Summary | None = None,
    on_error: ErrorHandler = raise_error,
) -> Iterator[Document]:
    """Label files, folders or `-`, lazily and in order. A dump's redirects become aliases in `table`.

    `summary` is added to as documents come. A bad record goes to `on_error`, and the rest go on if that returns.
    """
    return label_and_convert(sources, table, options or Labelling(), _unchanged, summary or Summary(), on_error)


def label_and_convert[T](
    sources: Sequence[Source],
    table: FactTable,
    options: Labelling,
    convert: Callable[[Document], T],
    summary: Summary,
    on_error: ErrorHandler,
) -> Iterator[T]:
    """`convert` runs in the workers, since a document costs more to pass between processes than its line of JSON."""
    read = partial(read_records, format=options.format, encoding=options.encoding, text_column=options.text_column)
    with ExitStack() as files:
        parts: list[Iterable[Record]] = []
        # A link can come long before its redirect, so a dump is read twice, and one from a pipe is kept on disk.
        for source in sources:
            if all(path.is_file() for path in list_files([source], ignore_error)):
                for path in list_files([source], ignore_error):
                    table.add_synonyms(_redirects(_if_dump(read(path, on_error=ignore_error))))
                parts.append(read(source, on_error=on_error))
            else:
                parts.append(_piped(read(source, on_error=on_error), table, files))
        prepare = partial(_batch_labeller, table, options, convert)
        batches = batched_by_weight(chain(*parts), _CHARACTERS_AT_ONCE, lambda one: _PER_RECORD + _length(one.fields))
        if options.ray is None:
            labelled = ordered_map(prepare(), batches, options.workers, processes=True)
        else:
            labelled = ray_map(prepare, batches, options.ray, options.workers)
        for results, errors, counts in labelled:
            summary.add(counts)
            for error in errors:
                on_error(error)
            yield from results


def _unchanged(document: Document) -> Document:
    return document


def _if_dump(records: Iterator[Record]) -> Iterator[Record]:
    for record in records:
        if not isinstance(record.fields, Page):
            return
        yield record


def _redirects(records: Iterable[Record]) -> Iterator[tuple[str, str]]:
    return ((page.title, page.redirect) for page, _ in records if page.redirect)


def _piped(records: Iterator[Record], table: FactTable, files: ExitStack) -> Iterable[Record]:
    first = next(records, None)
    if first is None or not isinstance(first.fields, Page):
        return chain([first] if first else [], records)
    spool = files.enter_context(TemporaryFile())  # noqa: SIM115
    table.add_synonyms(_redirects(_copied(chain([first], records), spool)))
    spool.seek(0)
    return (Record(*msgspec.json.decode(line, type=tuple[Page, str])) for line in spool)


def _copied(records: Iterable[Record], spool: IO[bytes]) -> Iterator[Record]:
    for record in records:
        spool.write(msgspec.json.encode(record) + b"\n")
        yield record


def _length(fields: Any) -> int:
    if isinstance(fields, Document):
        return len(fields.text)
    text = fields.wikitext if isinstance(fields, Page) else fields.get("text") if isinstance(fields, dict) else None
    return len(text) if isinstance(text, str) else 0


def _batch_labeller[T](
    table: FactTable, options: Labelling, convert: Callable[[Document], T]
) -> Callable[[list[Record]], tuple[list[T], list[InputError], Summary]]:
    labeller = Labeller(table, subject=options.subject, links_only=options.links_only)
    return partial(_label_batch, labeller, options.withheld, convert)


def _label_batch[T](
    labeller: Labeller, withheld: Withheld | None, convert: Callable[[Document], T], records: list[Record]
) -> tuple[list[T], list[InputError], Summary]:
    results, summary = [], Summary()
    errors: list[InputError] = []
    for document in to_documents(records, errors.append):
        try:
            labelled = labeller.label(document, withheld)
        except InputError as error:
            errors.append(error)
        else:
            summary.count(labelled)
            results.append(convert(labelled.document))
    return results, errors, summary
