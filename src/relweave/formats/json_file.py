"""A JSON file: an array of records, as DocRED's is, or one record. It is read as a stream."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import ijson
import msgspec

from relweave.errors import InputError
from relweave.formats.jsonl import decode_record, read_jsonl, write_lines
from relweave.formats.records import MAX_RECORD_CHARACTERS, Record, encoding_error, too_long


def read_json(pieces: Iterator[str], name: str) -> Iterator[Record | InputError]:
    opening, pieces = peek(pieces)
    if not opening.strip() or (isinstance(decode_record(opening, name), Record) and opening.lstrip()[0] == "{"):
        return read_jsonl(pieces, name)
    return _read_values(pieces, name, "item" if opening.lstrip()[0] == "[" else "")


def peek(pieces: Iterator[str]) -> tuple[str, Iterator[str]]:
    """Enough of the opening to tell its format, and all the pieces again."""
    taken, seen = [], 0
    for piece in pieces:
        taken.append(piece)
        seen += len(piece.strip())
        if seen > 1:
            break
    return "".join(taken), chain(taken, pieces)


def _read_values(pieces: Iterator[str], name: str, prefix: str) -> Iterator[Record | InputError]:
    values = ijson.sendable_list()
    parser = ijson.items_coro(values, prefix, use_float=True, multiple_values=not prefix)
    count, line, pending = 0, 1, 0
    for piece in chain(pieces, [None]):
        failure = encoding_error(piece or "", name, line)
        try:
            if piece is None:
                parser.close()
            elif not failure:
                parser.send(piece.encode())
        except (ijson.JSONError, UnicodeError) as error:
            detail = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
            cause = f"not valid JSON, so the rest of the file is not read: {detail.splitlines()[0]}"
            failure = InputError(cause, f"{name}:{line}")
        for value in values:
            count += 1
            yield Record(value, f"{name}:{line}: record {count}")
        pending = 0 if values else pending + len(piece or "")
        values.clear()
        if failure or pending > MAX_RECORD_CHARACTERS:
            yield failure or too_long(f"{name}:{line}")
            return
        line += (piece or "").endswith("\n")


def write_array(records: Iterable[object], path: Path) -> None:
    lines = (b",\n" * bool(place) + msgspec.json.encode(record) for place, record in enumerate(records))
    write_lines(chain([b"[\n"], lines, [b"\n]\n"]), path)
