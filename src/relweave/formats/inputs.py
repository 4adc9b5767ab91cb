"""Files, folders and standard input, to documents."""

import re
from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum
from pathlib import Path
from typing import Any

from relweave.document import Document
from relweave.errors import ErrorHandler, InputError, UsageError, raise_error
from relweave.formats import ace, mediawiki, semeval, wikiextractor
from relweave.formats.docred import from_docred
from relweave.formats.files import Source, display_name, list_files, open_text, plain_suffix, read_bytes
from relweave.formats.json_file import peek, read_json
from relweave.formats.jsonl import read_jsonl
from relweave.formats.labelled import brat
from relweave.formats.labelled.label_studio import from_label_studio
from relweave.formats.labelled.prodigy import from_prodigy, is_prodigy
from relweave.formats.labelled.spert import from_spert
from relweave.formats.plain import read_plain
from relweave.formats.prose.docx import read_docx
from relweave.formats.prose.markup import read_html, read_markdown
from relweave.formats.prose.pdf import read_pdf
from relweave.formats.records import Reader, Record
from relweave.formats.rows import read_rows
from relweave.formats.workbook import WORKBOOK_SUFFIXES, read_sheets


class Format(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"
    JSON = "json"
    SEMEVAL = "semeval"
    ACE = "ace"
    MEDIAWIKI = "mediawiki"
    WIKIEXTRACTOR = "wikiextractor"
    MARKDOWN = "markdown"
    HTML = "html"
    CSV = "csv"
    XLSX = "xlsx"
    PDF = "pdf"
    DOCX = "docx"
    BRAT = "brat"


_READERS: dict[Format, Reader] = {
    Format.TEXT: read_plain,
    Format.JSONL: read_jsonl,
    Format.JSON: read_json,
    Format.SEMEVAL: semeval.read_semeval,
    Format.ACE: ace.read_ace,
    Format.MEDIAWIKI: mediawiki.read_dump,
    Format.WIKIEXTRACTOR: wikiextractor.read_wikiextractor,
    Format.MARKDOWN: read_markdown,
    Format.HTML: read_html,
}
_SUFFIXES = {
    ".txt": Format.TEXT,
    ".text": Format.TEXT,
    **dict.fromkeys((".md", ".markdown"), Format.MARKDOWN),
    **dict.fromkeys((".html", ".htm", ".xhtml"), Format.HTML),
    **dict.fromkeys((".csv", ".tsv"), Format.CSV),
    **dict.fromkeys(WORKBOOK_SUFFIXES, Format.XLSX),
    ".pdf": Format.PDF,
    ".docx": Format.DOCX,
    ".ann": Format.BRAT,
    ".jsonl": Format.JSONL,
    ".ndjson": Format.JSONL,
    ".json": Format.JSON,
    ".xml": Format.MEDIAWIKI,
}


def read_documents(
    *sources: Source,
    format: Format | str | None = None,
    encoding: str = "utf-8",
    text_column: str | None = None,
    on_error: ErrorHandler = raise_error,
) -> Iterator[Document]:
    """Read files, folders or `-`, lazily and in order.

    A file's suffix gives its format, unless `format` does. `text_column` is for tables. A bad file or record goes to
    `on_error`, and reading goes on if that returns.
    """
    return to_documents(
        read_records(*sources, format=format, encoding=encoding, text_column=text_column, on_error=on_error), on_error
    )


def to_documents(records: Iterable[Record], on_error: ErrorHandler) -> Iterator[Document]:
    for record in records:
        try:
            if document := _to_document(*record):
                yield document
        except InputError as error:
            on_error(error)


def _to_document(fields: Any, source: str) -> Document | None:
    if isinstance(fields, mediawiki.Page):
        return None if fields.redirect else Document.from_dict(mediawiki.article(fields), source)
    if isinstance(fields, Document):
        return fields
    if isinstance(fields, Mapping):
        if is_prodigy(fields):
            return from_prodigy(fields, source)
        for key, convert in (("sents", from_docred), ("tokens", from_spert), ("data", from_label_studio)):
            if key in fields and "text" not in fields:
                return convert(fields, source)
    return Document.from_dict(wikiextractor.from_json(fields) if wikiextractor.is_json(fields) else fields, source)


def read_records(
    *sources: Source,
    format: Format | str | None = None,
    encoding: str = "utf-8",
    text_column: str | None = None,
    on_error: ErrorHandler = raise_error,
) -> Iterator[Record]:
    try:
        chosen = None if format is None else Format(format)
    except ValueError as error:
        raise UsageError(str(error)) from None
    for source in sources:
        for path in brat.without_companions(ace.without_repeats(list(list_files([source], on_error)))):
            for item in _unless_failing(_read_file(path, chosen, encoding, text_column)):
                yield from _unless_error(item, on_error)


def read_opened(pieces: Iterator[str], path: Path, on_error: ErrorHandler) -> Iterator[Record]:
    """The records of a file that `open_text` has opened."""
    for item in _parse(pieces, path, None, None):
        yield from _unless_error(item, on_error)


def _unless_error(item: Record | InputError, on_error: ErrorHandler) -> Iterator[Record]:
    if isinstance(item, InputError):
        on_error(item)
    else:
        yield item


def _unless_failing(items: Iterator[Record | InputError]) -> Iterator[Record | InputError]:
    try:
        yield from items
    except InputError as error:
        yield error


def _read_file(path: Path, chosen: Format | None, encoding: str, column: str | None) -> Iterator[Record | InputError]:
    match chosen or _SUFFIXES.get(plain_suffix(path)):
        case Format.PDF:
            yield from read_pdf(read_bytes(path), display_name(path))
        case Format.DOCX:
            yield from read_docx(read_bytes(path), display_name(path))
        case Format.XLSX:
            for name, lines in read_sheets(read_bytes(path), display_name(path)):
                yield from _unless_failing(read_rows(lines, name, column))
        case Format.BRAT:
            yield from brat.read_brat(path, encoding)
        case _:
            with open_text(path, encoding) as pieces:
                yield from _parse(pieces, path, chosen, column)


def _parse(
    pieces: Iterator[str], path: Path, chosen: Format | None, column: str | None
) -> Iterator[Record | InputError]:
    name, suffix = display_name(path), plain_suffix(path)
    opening, pieces = peek(pieces)
    chosen = chosen or (Format.ACE if name.endswith(ace.SUFFIX) else None)
    # Dumps in parts have names such as `enwiki.xml-p1p41242.bz2`.
    chosen = chosen or (Format.MEDIAWIKI if mediawiki.OPENING.match(opening) else None)
    chosen = chosen or (Format.WIKIEXTRACTOR if wikiextractor.OPENING.match(opening) else None)
    if suffix and not chosen and suffix not in _SUFFIXES:
        cause = f"cannot read {suffix} files. The suffixes are {', '.join(_SUFFIXES)}; --format overrides them"
        raise InputError(cause, name)
    chosen = chosen or _format_of(opening, _SUFFIXES.get(suffix))
    return read_rows(pieces, name, column) if chosen is Format.CSV else _READERS[chosen](pieces, name)


def _format_of(opening: str, by_suffix: Format | None) -> Format:
    """Without a suffix the opening decides. An array is often saved as `.jsonl`, too."""
    if by_suffix in (None, Format.JSONL) and re.match(r"\s*\[\s*\{", opening):
        return Format.JSON
    if by_suffix in (None, Format.TEXT) and semeval.OPENING.match(opening):
        return Format.SEMEVAL
    if by_suffix:
        return by_suffix
    if re.match(r"\s*(\[\]\s*$|\{[ \t]*[\r\n])", opening):
        return Format.JSON
    return Format.JSONL if re.match(r"\s*\{(?!\{)", opening) else Format.TEXT
