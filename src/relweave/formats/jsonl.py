"""JSON Lines: one document a line."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

import msgspec
from xopen import xopen

from relweave.document import Document
from relweave.errors import InputError
from relweave.formats.records import MAX_RECORD_CHARACTERS, Record, encoding_error, too_long
from relweave.running.output import replacing


def read_jsonl(pieces: Iterator[str], name: str) -> Iterator[Record | InputError]:
    for number, line in enumerate(whole_lines(pieces), start=1):
        if line is None:
            yield too_long(f"{name}:{number}")
        elif line.strip():
            yield encoding_error(line, name, number) or decode_record(line, f"{name}:{number}")


def decode_record(text: str, source: str) -> Record | InputError:
    try:
        # Joining files with `cat` leaves byte-order marks inside.
        return Record(msgspec.json.decode(text.lstrip("\ufeff")), source)
    except (msgspec.DecodeError, UnicodeError) as error:
        return InputError(f"not valid JSON: {str(error).removeprefix('JSON is malformed: ')}", source)
    except RecursionError:
        return InputError("the JSON is nested too deeply", source)


def whole_lines(pieces: Iterator[str]) -> Iterator[str | None]:
    """Whole lines, and None for each that is too long to hold."""
    parts: list[str] = []
    size = 0
    for piece in pieces:
        size += len(piece)
        if size <= MAX_RECORD_CHARACTERS:
            parts.append(piece)
        if piece.endswith(("\n", "\r")):
            yield "".join(parts) if size <= MAX_RECORD_CHARACTERS else None
            parts, size = [], 0
    yield "".join(parts) if size <= MAX_RECORD_CHARACTERS else None


def to_line(document: Document) -> bytes:
    line = msgspec.json.encode(document.to_dict())
    # Some readers take these for line ends.
    for separator in "\x85\u2028\u2029":
        line = line.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return line + b"\n"


def write_documents(documents: Iterable[Document], path: str | PathLike[str]) -> None:
    """Write JSON Lines, compressed if the suffix says so. If this fails, an existing file stays whole."""
    write_lines(map(to_line, documents), Path(path))


def write_lines(lines: Iterable[bytes], path: Path) -> None:
    with replacing(path) as draft, xopen(draft, "wb", threads=0) as file:
        for line in lines:
            file.write(line)
