"""Files, folders and standard input, to documents."""

import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any

from xopen import xopen

from relweave.document import Document
from relweave.errors import ErrorHandler, InputError, UsageError, raise_error
from relweave.formats.docred import from_docred
from relweave.formats.json_file import peek, read_json
from relweave.formats.jsonl import read_jsonl
from relweave.formats.plain import read_plain
from relweave.formats.records import Reader, Record

Source = str | os.PathLike[str]
STANDARD_INPUT = Path("-")


class Format(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"
    JSON = "json"


_READERS: dict[Format, Reader] = {Format.TEXT: read_plain, Format.JSONL: read_jsonl, Format.JSON: read_json}
_SUFFIXES = {
    ".txt": Format.TEXT,
    ".text": Format.TEXT,
    ".md": Format.TEXT,
    ".jsonl": Format.JSONL,
    ".ndjson": Format.JSONL,
    ".json": Format.JSON,
}
_COMPRESSED = re.compile(r"\.(gz|bz2|xz|zst)$")
_PIECE_CHARACTERS = 1 << 20


def read_documents(
    *sources: Source, format: Format | str | None = None, encoding: str = "utf-8", on_error: ErrorHandler = raise_error
) -> Iterator[Document]:
    """Read files, folders or `-`, lazily and in order.

    A file's suffix gives its format, unless `format` does. A bad file or record goes to `on_error`, and reading goes
    on if that returns.
    """
    return to_documents(read_records(*sources, format=format, encoding=encoding, on_error=on_error), on_error)


def to_documents(records: Iterable[Record], on_error: ErrorHandler) -> Iterator[Document]:
    for fields, source in records:
        is_docred = isinstance(fields, Mapping) and "sents" in fields and "text" not in fields
        try:
            document = from_docred(fields, source) if is_docred else Document.from_dict(fields, source)
        except InputError as error:
            on_error(error)
        else:
            yield document


def read_records(
    *sources: Source, format: Format | str | None = None, encoding: str = "utf-8", on_error: ErrorHandler = raise_error
) -> Iterator[Record]:
    try:
        "".encode(encoding)
        chosen = None if format is None else Format(format)
    except (LookupError, ValueError) as error:
        raise UsageError(str(error)) from None
    for path in list_files(sources, on_error):
        for item in _read_file(path, chosen, encoding):
            if isinstance(item, InputError):
                on_error(item)
            else:
                yield item


def list_files(sources: Iterable[Source], on_error: ErrorHandler) -> Iterator[Path]:
    """The files that the sources name. A folder gives those under it, sorted, without hidden ones."""
    for path in map(Path, sources):
        if path == STANDARD_INPUT or not path.is_dir():
            yield path
            continue
        visited = set()
        files = []
        for folder, inner, names in os.walk(
            path, followlinks=True, onerror=lambda e: on_error(_unreadable(e, e.filename))
        ):
            real = os.path.realpath(folder)
            if real in visited:  # a link back to a folder that has been read
                inner.clear()
                continue
            visited.add(real)
            inner[:] = sorted(name for name in inner if not name.startswith("."))
            files += [Path(folder, name) for name in names if not name.startswith(".")]
        if not files:
            on_error(InputError("the folder has no files", str(path)))
        yield from sorted(files)


def _read_file(path: Path, chosen: Format | None, encoding: str) -> Iterator[Record | InputError]:
    name = "<stdin>" if path == STANDARD_INPUT else os.fsencode(path).decode(errors="backslashreplace")
    suffix = Path(_COMPRESSED.sub("", path.name.lower())).suffix
    try:
        with (
            _open(path) as binary,
            xopen(binary, "rb", threads=0) as unpacked,
            io.TextIOWrapper(unpacked, encoding, errors="surrogateescape", newline="") as file,
        ):
            if suffix and not chosen and suffix not in _SUFFIXES:
                cause = f"cannot read {suffix} files. The suffixes are {', '.join(_SUFFIXES)}; --format overrides them"
                yield InputError(cause, name)
                return
            opening, pieces = peek(_pieces(file))
            yield from _READERS[chosen or _format_of(opening, _SUFFIXES.get(suffix))](pieces, name)
    except (OSError, EOFError, UnicodeError, lzma.LZMAError, zlib.error) as error:
        yield _unreadable(error, name)


def _open(path: Path) -> Any:
    return os.fdopen(sys.stdin.fileno(), "rb", closefd=False) if path == STANDARD_INPUT else path.open("rb")


def _pieces(file: io.TextIOBase) -> Iterator[str]:
    yield file.readline(_PIECE_CHARACTERS).removeprefix("\ufeff")
    yield from iter(partial(file.readline, _PIECE_CHARACTERS), "")


def _format_of(opening: str, by_suffix: Format | None) -> Format:
    """Without a suffix the opening decides. An array is often saved as `.jsonl`, too."""
    if by_suffix is not Format.TEXT and re.match(r"\s*\[\s*\{", opening):
        return Format.JSON
    if by_suffix:
        return by_suffix
    if re.match(r"\s*(\[\]\s*$|\{[ \t]*[\r\n])", opening):
        return Format.JSON
    return Format.JSONL if re.match(r"\s*\{(?!\{)", opening) else Format.TEXT


def _unreadable(error: Exception, name: str) -> InputError:
    return InputError(f"cannot be read: {getattr(error, 'strerror', None) or error}", name)
