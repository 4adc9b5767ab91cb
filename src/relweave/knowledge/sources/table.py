"""ProBase, and a user's own table of names, concepts, weights, aliases and descriptions."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from relweave.errors import InputError, UsageError
from relweave.formats.table import read_table
from relweave.knowledge.sources.context import Context
from relweave.knowledge.statements import Statements
from relweave.text.names import name_key

PROBASE_COLUMNS = ("concept", "instance", "count")

_HEADINGS = {
    "name": "name names instance instances entity term hyponym",
    "concept": "concept concepts hypernym class category type",
    "count": "count counts weight weights score frequency confidence",
    "aliases": "alias aliases synonyms",
    "description": "description descriptions definition",
}
_ROLES = {heading: role for role, headings in _HEADINGS.items() for heading in headings.split()}
_SEVERAL = re.compile(r"\s*[|;]\s*")
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[\s'](?=\d{3}\b)")
_DECIMAL_COMMA = re.compile(r"0,\d+|\d+,(\d{1,2}|\d{4,})")
_THOUSANDS_POINT = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_PLAINLY = "write thousands without a mark, and decimals with other than three digits"
_TRIAL_ROWS = 100


def read(lines: Iterator[str], context: Context) -> None:
    header, delimiter, rows = read_table(lines, context.name, _is_header, context.on_error)
    columns = header or context.columns or PROBASE_COLUMNS
    places = _places(columns, context, from_header=header is not None)
    trial = list(islice(rows, _TRIAL_ROWS))
    if trial and not header and not any(_fits(cells, places, len(columns)) for _, cells in trial):
        cause = f"no header was found, and the rows are not `{', '.join(columns)}`: add a header, or set --columns"
        raise InputError(cause, context.name)
    add = _add_own_row if header or places.keys() != {"name", "concept", "count"} else _add_counted_row
    for number, cells in chain(trial, rows):
        try:
            if len(cells) != len(columns):
                cells = _padded(cells, len(columns), may_be_short=header is not None)
            if delimiter == ";" and "count" in places and _THOUSANDS_POINT.fullmatch(count := cells[places["count"]]):
                raise ValueError(f"among semicolons, the point in {count!r} may mark thousands or decimals: {_PLAINLY}")
            if cells != header:  # joined files repeat it
                add(cells, places, context.statements)
        except ValueError as error:
            context.on_error(InputError(str(error), f"{context.name}:{number}"))


def _role(heading: str) -> str | None:
    return _ROLES.get(name_key(heading).strip("#*:. "))


def _is_header(cells: list[str]) -> bool:
    roles = set(map(_role, cells)) - {None}
    # ProBase has rows such as "concept, entity, 12".
    return "name" in roles and len(roles) > 1 and not any(cell.isdigit() for cell in cells)


def _places(columns: Sequence[str], context: Context, *, from_header: bool) -> dict[str, int]:
    places: dict[str, int] = {}
    for place, heading in enumerate(columns):
        role = _role(heading)
        if role in places:
            raise InputError(
                f"the columns {columns[places[role]]!r} and {heading!r} both give the {role}", context.name
            )
        if role:
            places[role] = place
        elif from_header and heading:
            context.monitor.say(f"{context.name}: the column {heading!r} is not used.")
        elif not from_header and heading != "-":
            raise UsageError(f"--columns takes {', '.join(_HEADINGS)} and -, not {heading!r}")
    if "name" not in places or places.keys() <= {"name", "count"}:
        raise InputError("the columns must hold a name, and its concept, aliases or description", context.name)
    return places


def _padded(cells: list[str], width: int, *, may_be_short: bool) -> list[str]:
    if any(cells[width:]) or (len(cells) < width and not may_be_short):
        raise ValueError(f"expected {width} columns, and found {len(cells)}")
    return (cells + [""] * width)[:width]


def _fits(cells: list[str], places: dict[str, int], width: int) -> bool:
    try:
        cells = _padded(cells, width, may_be_short=False)
        return "count" not in places or _count(cells[places["count"]]) >= 0
    except ValueError:
        return False


def _add_counted_row(cells: list[str], places: dict[str, int], statements: Statements) -> None:
    name, concept = cells[places["name"]], cells[places["concept"]]
    if not (name and concept):
        raise ValueError(f"the {'concept' if name else 'name'} is empty")
    statements.is_a(name, concept, _count(cells[places["count"]]))


def _add_own_row(cells: list[str], places: dict[str, int], statements: Statements) -> None:
    row = {role: cells[place] for role, place in places.items()}
    name = row["name"]
    concepts, counts, aliases = (
        list(filter(None, _SEVERAL.split(row.get(role, "")))) for role in ("concept", "count", "aliases")
    )
    if not name:
        raise ValueError("the name is empty")
    if len(counts) not in (0, len(concepts)):
        raise ValueError(f"there are {len(counts)} weights for {len(concepts)} concepts")
    for concept, count in zip(concepts, [*map(_count, counts)] or [1.0] * len(concepts), strict=True):
        statements.is_a(name, concept, count)
    for alias in aliases:
        statements.alias(alias, name)
    statements.describe(name, row.get("description", ""))


def _count(cell: str) -> float:
    cell = _SPACED_THOUSANDS.sub("", cell)
    try:
        count = float(cell)
    except ValueError:
        if not _DECIMAL_COMMA.fullmatch(cell):
            hint = f": {_PLAINLY}" if "," in cell else ""
            raise ValueError(f"the count {cell!r} is not a plain number{hint}") from None
        count = float(cell.replace(",", "."))
    if not 0 <= count < math.inf:
        raise ValueError(f"the count {cell!r} is negative or not finite")
    return count
