"""Delimited tables as people save them: any separator, empty rows, and a title above the header."""

import csv
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from relweave.errors import ErrorHandler, InputError
from relweave.formats.records import encoding_error

_SAMPLE_LINES = 50
_DELIMITERS = ["\t", ",", ";", "|"]
_FENCES = ("```", "```csv", "```tsv")  # left by copying from a chat or a README

Row = tuple[int, list[str]]
"""A line number, and the cells that start on that line."""


class Table(NamedTuple):
    header: list[str] | None
    delimiter: str
    rows: Iterator[Row]


def read_table(
    lines: Iterator[str], name: str, is_header: Callable[[list[str]], bool], on_error: ErrorHandler
) -> Table:
    sample = list(islice(lines, _SAMPLE_LINES))
    if error := encoding_error("".join(sample[:1]), name, 1):
        raise error
    lines = chain(sample, lines)
    # A known header says what the separator is, and more surely than the shape of the rows.
    for number, line in enumerate(sample, start=1):
        for delimiter in _DELIMITERS:
            if is_header(cells := _split(line, delimiter)):
                for above, title in enumerate(islice(lines, number), start=1):
                    if above < number and sum(map(bool, _split(title, delimiter))) > 2:
                        on_error(InputError("this row lies above the header", f"{name}:{above}"))
                return Table(
                    cells, delimiter, _checked(_quoted_rows(lines, delimiter, number, name, on_error), name, on_error)
                )
    import clevercsv  # slow to import

    text = "".join(sample).replace("\0", "").encode(errors="replace").decode()
    dialect = clevercsv.Detector().detect(text, delimiters=_DELIMITERS) if text.strip() else None
    delimiter = (dialect and dialect.delimiter) or "\t"
    rows = ((number, _split(line, delimiter)) for number, line in enumerate(lines, start=1))
    return Table(None, delimiter, _checked(rows, name, on_error))


def _split(line: str, delimiter: str) -> list[str]:
    """One line on its own, so that the stray quotes of a machine-made file cannot swallow the lines after them."""
    cells = line.split(delimiter)
    if '"' in line:
        with suppress(csv.Error):
            [cells] = csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True)
    return [cell.strip() for cell in cells]


def _quoted_rows(
    lines: Iterator[str], delimiter: str, skipped: int, name: str, on_error: ErrorHandler
) -> Iterator[Row]:
    """Quoted cells may hold line ends. After a quote that is never closed, reading starts again on the next line."""
    number = skipped + 1
    again: list[str] = []
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while (line := again.pop() if again else next(lines, None)) is not None:
            taken.append(line)
            yield line

    while True:
        taken.clear()
        try:
            cells = next(csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True))
        except StopIteration:
            return
        except csv.Error as error:
            again.extend(taken[:0:-1])
            del taken[1:]
            on_error(InputError(f"a cell is badly quoted, or too long: {error}", f"{name}:{number}"))
        else:
            yield number, [cell.strip() for cell in cells]
        number += len(taken)


def _checked(rows: Iterable[Row], name: str, on_error: ErrorHandler) -> Iterator[Row]:
    for row in rows:
        if (text := "".join(row[1])) and text not in _FENCES:
            if "\0" in text:  # the first line would have shown another encoding
                on_error(InputError("a cell holds a control character", f"{name}:{row[0]}"))
            elif error := encoding_error(text, name, row[0]):
                on_error(error)
            else:
                yield row
