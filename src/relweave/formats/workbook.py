"""A file of tables, whether it is text or a workbook."""

import csv
import io
import warnings
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from itertools import chain
from pathlib import Path
from typing import Any

from relweave.errors import InputError
from relweave.formats.files import display_name, open_text, open_zip, plain_suffix, read_bytes

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
_OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers")


def open_parts(path: Path, encoding: str) -> Iterator[tuple[str, Iterator[str]]]:
    """The name and lines of a text file, or of each sheet of a workbook that is not empty, as tab-separated text."""
    name, suffix = display_name(path), plain_suffix(path)
    if suffix in _OTHER_WORKBOOKS:
        raise InputError(f"cannot read {suffix} files: save it as .xlsx or CSV", name)
    if suffix in WORKBOOK_SUFFIXES:
        yield from read_sheets(read_bytes(path), name)
    else:
        with open_text(path, encoding) as lines:
            yield name, lines


def read_sheets(content: bytes, name: str) -> Iterator[tuple[str, Iterator[str]]]:
    from openpyxl import load_workbook  # slow to import

    with open_zip(content, name, "a workbook"), warnings.catch_warnings(action="ignore"):  # about styles
        sheets = load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets
    for sheet in sheets:
        own_name = name if len(sheets) == 1 else f"{name}[{sheet.title}]"
        lines, empty = _lines(sheet, own_name), 0
        while (line := next(lines, None)) == "\n":
            empty += 1
        if line is not None:
            yield own_name, chain(["\n"] * empty, [line], lines)


def _lines(sheet: Any, name: str) -> Iterator[str]:
    sheet.reset_dimensions()  # some programs state them wrongly
    try:
        yield from map(_line, sheet.iter_rows(values_only=True))
    except Exception as error:  # a damaged sheet fails in many ways
        raise InputError(f"cannot be read as a workbook: {error}", name) from None


def _line(values: Iterable[object]) -> str:
    cells = list(map(_as_text, values))
    csv.writer(line := io.StringIO(), delimiter="\t", lineterminator="\r\n").writerow(cells)
    return line.getvalue() if any(cells) else "\n"


def _as_text(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, float):
        return f"{value:.15g}"  # as a spreadsheet shows it
    return "" if value is None else str(value)
