"""A JSON file: an array of records, as DocRED's is, or one record. It is read as a stream."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain
from pathlib import Path

import ijson
import msgspec

from relweave.errors import InputError
from relweave.formats.jsonl import decode_record, read_jsonl, write_lines
from relweave.formats.records import MAX_RECORD_CHARACTERS, Record, encoding_error, too_long

_DEEPEST = 1000
_ESCAPE = re.compile(r"\\.", re.DOTALL)
_BRACKET = re.compile(r"[][{}]")


class _Depth:
    """Follows the nesting ahead of the parser, whose memory grows with its square."""

    def __init__(self) -> None:
        self._depth, self._in_string, self._escaping = 0, False, False

    def is_exceeded_by(self, piece: str) -> bool:
        plain = _ESCAPE.sub("", piece[self._escaping :])
        self._escaping = plain.endswith("\\")
        parts = plain.split('"')
        brackets = _BRACKET.findall("".join(parts[self._in_string :: 2]))
        self._in_string ^= len(parts) % 2 == 0
        depths = list(accumulate((1 if one in "[{" else -1 for one in brackets), initial=self._depth))
        self._depth = depths[-1]
        return max(depths) > _DEEPEST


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
    count, line, pending, depth = 0, 1, 0, _Depth()
    for piece in chain(pieces, [None]):
        failure = encoding_error(piece or "", name, line)
        if piece and depth.is_exceeded_by(piece):
            failure = InputError("the JSON is nested too deeply, so the rest of the file is not read", f"{name}:{line}")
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
