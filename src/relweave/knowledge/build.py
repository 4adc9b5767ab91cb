"""Any mix of sources to one store."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from relweave.errors import ErrorHandler, InputError, RelweaveError, UsageError, raise_error
from relweave.formats.files import display_name, list_files, plain_suffix
from relweave.formats.workbook import WORKBOOK_SUFFIXES, open_parts
from relweave.knowledge.merging import Summary, merge
from relweave.knowledge.sources import conceptnet, hearst, mediawiki, table, wikidata
from relweave.knowledge.sources.context import Context, Importer, SourceKind
from relweave.knowledge.statements import Statements
from relweave.knowledge.store import write_store
from relweave.running.progress import Monitor, Silent

_IMPORTERS: dict[SourceKind, Importer] = {
    SourceKind.TABLE: table.read,
    SourceKind.CONCEPTNET: conceptnet.read,
    SourceKind.WIKIDATA: wikidata.read,
    SourceKind.MEDIAWIKI: mediawiki.read,
    SourceKind.TEXT: hearst.read,
}
_SAMPLE_LINES = 30
_MOST_TEXTS_LISTED = 20
_LINES_BETWEEN_REPORTS = 100
_TABLE_ROW = re.compile(r"\S[^\t]*\t|.*[,;|][^,;|]*[,;|] *[\d.]+\s*$")


class Source(NamedTuple):
    """A file or folder, and how to read it where that is not plain from its content."""

    path: str | PathLike[str]
    kind: SourceKind | None = None
    columns: Sequence[str] | None = None
    """The columns of a table without a header, such as `("instance", "concept", "count")`. `-` skips one."""


def build_store(
    sources: Iterable[Source | str | PathLike[str]],
    output: str | PathLike[str],
    *,
    language: str = "en",
    encoding: str = "utf-8",
    on_error: ErrorHandler = raise_error,
    monitor: Monitor | None = None,
) -> Summary:
    """Merge the sources into a store file. If this fails, an existing file stays whole.

    A bad row goes to `on_error`, and the rest is built if that returns. A source that cannot be read fails the build.
    """
    output, monitor = Path(output), monitor or Silent()
    files = [
        source._replace(path=path)
        for source in (one if isinstance(one, Source) else Source(one) for one in sources)
        for path in list_files([source.path], raise_error)
    ]
    if output.is_dir():
        raise UsageError(f"{output} is a folder: name a file to write")
    output.parent.mkdir(parents=True, exist_ok=True)
    # Beside the output, since the system's temporary folder is often small or in memory.
    with TemporaryDirectory(dir=output.parent, prefix=".relweave-") as folder:
        with Statements(Path(folder)) as statements:
            lines_read = 0

            def reporting(lines: Iterator[str]) -> Iterator[str]:
                nonlocal lines_read
                while some := list(islice(lines, _LINES_BETWEEN_REPORTS)):
                    lines_read += len(some)
                    monitor.advance(lines_read, None)
                    yield from some

            for statements.source, (path, kind, columns) in enumerate(files):
                for name, lines in open_parts(Path(path), encoding):
                    sample = list(islice(lines, _SAMPLE_LINES))
                    kind = kind or _kind_of(Path(path), sample, has_columns=columns is not None)
                    context = Context(Path(path), name, statements, on_error, monitor, columns, language)
                    before = statements.counts.total()
                    _IMPORTERS[kind](reporting(chain(sample, lines)), context)
                    if kind is not SourceKind.TEXT or len(files) <= _MOST_TEXTS_LISTED:
                        monitor.say(f"{name}: read as {kind}, {statements.counts.total() - before:,} statements.")
        with merge(Path(folder)) as (tables, summary):
            if not summary.names:
                raise RelweaveError("the sources gave no concepts or descriptions, so no store was written")
            write_store(tables, output)
    return summary


def _kind_of(path: Path, sample: list[str], *, has_columns: bool) -> SourceKind:
    lines = [line for line in sample if line.strip()]
    opening, suffix = "".join(lines[:3]).lstrip(), plain_suffix(path)
    if opening.startswith("/a/["):
        return SourceKind.CONCEPTNET
    if opening.startswith("<") and "<mediawiki" in opening:
        return SourceKind.MEDIAWIKI
    if re.match(r'[\[\s]*\{[^{]*"id" *: *"[QP]\d', opening) and re.search(r'"(labels|claims)" *:', opening):
        return SourceKind.WIKIDATA
    if suffix in (".csv", ".tsv", ".tab", *WORKBOOK_SUFFIXES):
        return SourceKind.TABLE
    if suffix in ("", ".txt") and (
        has_columns or 2 * sum(bool(_TABLE_ROW.match(line[:1000])) for line in lines) > len(lines)
    ):
        return SourceKind.TABLE
    if suffix in ("", ".txt", ".text", ".md", ".json", ".jsonl", ".ndjson"):
        return SourceKind.TEXT
    raise InputError("cannot tell what kind of source this is: name it with --kind", display_name(path))
