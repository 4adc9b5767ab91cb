"""A table with a document a row."""

import csv
from collections.abc import Iterator
from itertools import chain, islice, zip_longest

from relweave.document import MAX_CHARACTERS, Document
from relweave.errors import InputError
from relweave.formats.jsonl import whole_lines
from relweave.formats.records import Record, too_long
from relweave.formats.table import read_table
from relweave.text.names import name_key

_OTHER_HEADINGS = ("content", "body", "full text", "abstract", "passage", "paragraph", "sentence")
_OPENING_LINES = 50


def read_rows(pieces: Iterator[str], name: str, text_column: str | None = None) -> Iterator[Record | InputError]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))
    lines = _lines(pieces, name)
    opening = list(islice(lines, _OPENING_LINES))
    if not "".join(opening).strip():
        return
    wanted = (name_key(text_column),) if text_column else ("text", *_OTHER_HEADINGS)
    errors: list[InputError] = []
    header, _, rows = read_table(
        chain(opening, lines), name, lambda cells: any(name_key(cell) in wanted for cell in cells), errors.append
    )
    if header is None:
        advice = "" if text_column else ": name the one that holds the text with --text-column"
        raise InputError(f"no column is headed {text_column or 'text'!r}{advice}", name)
    fields = _fields(header, wanted, name)
    for number, cells in rows:
        yield from errors
        errors.clear()
        if any(cells[len(header) :]):
            yield InputError(f"expected {len(header)} columns, and found {len(cells)}", f"{name}:{number}")
        elif cells != header:  # joined files repeat it
            named = zip(zip_longest(fields, header), chain(cells, [""] * len(header)), strict=False)
            record = {
                field: cell for (field, heading), cell in named if cell or (heading and field not in ("id", "title"))
            }
            yield Record(record, f"{name}:{number}")
    yield from errors


def _lines(pieces: Iterator[str], name: str) -> Iterator[str]:
    for number, line in enumerate(whole_lines(pieces), start=1):
        if line is None:
            raise too_long(f"{name}:{number}")
        yield line


def _fields(header: list[str], wanted: tuple[str, ...], name: str) -> list[str]:
    """Each column's field. One that would take the place of another, or of the format's own, is renamed."""
    keys = list(map(name_key, header))
    places = [place for place, key in enumerate(keys) if key == wanted[0]]
    places = places or [place for place, key in enumerate(keys) if key in wanted]
    if len(places) > 1:
        found = " and ".join(repr(header[place]) for place in places)
        raise InputError(f"{found} could each hold the text: name one with --text-column", name)
    reserved = {*Document.__struct_fields__, "links"} - {"id", "title", "source", "extra"}
    fields: dict[str, None] = {}
    for place, (heading, key) in enumerate(zip(header, keys, strict=True)):
        field = key if key in ("id", "title") else heading
        while not field or field in fields or field in reserved:
            field = f"{field} (column {place + 1})".strip()
        fields["text" if place == places[0] else field] = None
    return list(fields)
