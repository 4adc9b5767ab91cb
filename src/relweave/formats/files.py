"""Finding and opening files, plain or compressed."""

import io
import os
import re
import sys
from collections.abc import Generator, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO
from zipfile import ZipFile

from xopen import xopen

from relweave.errors import ErrorHandler, InputError, UsageError

Source = str | os.PathLike[str]
STANDARD_INPUT = Path("-")

MAX_UNPACKED_BYTES = 500_000_000
"""For a file that must be held whole, as a PDF or a workbook is."""

_COMPRESSED = re.compile(r"\.(gz|bz2|xz|zst)$")
_PIECE_CHARACTERS = 1 << 20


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
            files += [Path(folder, name) for name in names if not name.startswith((".", "~$"))]  # "~$": Office's locks
        if not files:
            on_error(InputError("the folder has no files", str(path)))
        yield from sorted(files)


def display_name(path: Path) -> str:
    return "<stdin>" if path == STANDARD_INPUT else os.fsencode(path).decode(errors="backslashreplace")


def plain_suffix(path: Path) -> str:
    """The suffix in lower case, under any for compression."""
    return Path(_COMPRESSED.sub("", path.name.lower())).suffix


def open_text(path: Path, encoding: str) -> AbstractContextManager[Iterator[str]]:
    """Give a file's lines, very long ones in pieces. A failure to read it is an `InputError`."""
    try:
        "".encode(encoding)
    except LookupError as error:
        raise UsageError(str(error)) from None
    return closing(_pieces(path, encoding))


def _pieces(path: Path, encoding: str) -> Generator[str]:
    with _unpacked(path) as binary, io.TextIOWrapper(binary, encoding, errors="surrogateescape", newline="") as file:
        yield file.readline(_PIECE_CHARACTERS).removeprefix("\ufeff")
        yield from iter(partial(file.readline, _PIECE_CHARACTERS), "")


def read_bytes(path: Path) -> bytes:
    with _unpacked(path) as file:
        content = file.read(MAX_UNPACKED_BYTES + 1)
    _check_unpacked(len(content), display_name(path))
    return content


@contextmanager
def open_zip(content: bytes, name: str, what: str) -> Iterator[ZipFile]:
    """For the formats that are archives. A failure inside the block is an `InputError`."""
    try:
        with ZipFile(io.BytesIO(content)) as archive:
            _check_unpacked(sum(part.file_size for part in archive.infolist()), name)
            yield archive
    except InputError:
        raise
    except Exception as error:  # a damaged archive fails in many ways
        raise InputError(f"cannot be read as {what}, and may be damaged or have a password: {error}", name) from None


def _check_unpacked(size: int, name: str) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"unpacked, it is over the limit of {MAX_UNPACKED_BYTES:,} bytes: split it", name)


@contextmanager
def _unpacked(path: Path) -> Iterator[BinaryIO]:
    try:
        with (
            os.fdopen(sys.stdin.fileno(), "rb", closefd=False) if path == STANDARD_INPUT else path.open("rb") as binary,
            xopen(binary, "rb", threads=0) as unpacked,
        ):
            yield unpacked
    except Exception as error:  # each decompressor has errors of its own
        raise _unreadable(error, display_name(path)) from None


def _unreadable(error: Exception, name: str) -> InputError:
    return InputError(f"cannot be read: {getattr(error, 'strerror', None) or error}", name)
