"""CSV for spreadsheets, in which text stays text."""

import csv
from collections.abc import Iterable
from pathlib import Path

from relweave.running.output import replacing

_FORMULA_STARTS = ("=", "+", "-", "@")


def write_sheet(path: Path, rows: Iterable[Iterable[object]]) -> None:
    # The byte-order mark tells a spreadsheet the encoding.
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(map(_as_text, row) for row in rows)


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS) else cell
