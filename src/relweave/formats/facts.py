"""Tables of facts in CSV or TSV, and what every reader of facts gives."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple
from urllib.parse import unquote

from relweave.errors import ErrorHandler, InputError, UsageError
from relweave.formats.table import Row, read_table
from relweave.running.progress import Monitor
from relweave.text.names import name_key

_HEADINGS = {
    "head": "head|subject|subj|s|h|source|from|entity1|entity 1|e1|head entity|node1|node 1|주어",
    "relation": "relation|predicate|pred|p|r|rel|property|relationship|relation type|edge|관계|술어",
    "tail": "tail|object|obj|o|t|target|to|value|entity2|entity 2|e2|tail entity|node2|node 2|목적어",
    "document": "document|doc|document id|doc id|문서",
}
_ROLES = {heading: role for role, headings in _HEADINGS.items() for heading in headings.split("|")}
_IRI = re.compile(r"<?(https?://[^\s<>]+)>?")
_WIKI_PAGE = re.compile(r"/(?:resource|wiki)/(.+)")
_LITERAL = re.compile(r'"?(.*?)"?\^\^\S+|"(.*)"@[a-zA-Z-]+', re.DOTALL)
_CONTROL = re.compile("[\0-\x08\x0e-\x1f\x7f]")


class Triple(NamedTuple):
    head: str
    relation: str
    tail: str
    document: str | None
    """The id or title of the one document in which the fact holds."""
    source: str
    line: int | None


class Alias(NamedTuple):
    alias: str
    name: str


@dataclass(frozen=True)
class Columns:
    """Which column is which, by heading or by number from 1. The default is to tell from the table."""

    head: str | None = None
    relation: str | None = None
    tail: str | None = None
    document: str | None = None
    only_relation: str | None = None
    """The relation of every row, for a table that has no column of relations."""


def iri_name(iri: str) -> str:
    """An IRI's last part. A wiki's page can have a slash in its title."""
    page = _WIKI_PAGE.search(iri)
    return unquote(page[1] if page else re.split("[/#:]", iri.rstrip("/#"))[-1])


def read_fact_table(
    lines: Iterator[str], name: str, columns: Columns, on_error: ErrorHandler, monitor: Monitor
) -> Iterator[Triple]:
    chosen = {role: choice for role in _HEADINGS if (choice := getattr(columns, role))}
    named = {_heading(choice) for choice in chosen.values() if not choice.isdigit()}

    def is_header(cells: list[str]) -> bool:
        headings = set(map(_heading, cells))
        if named:
            return len(cells) > 1 and named <= headings
        roles = [_ROLES.get(heading) for heading in map(_heading, cells) if heading]
        if columns.only_relation and len(roles) == 2 and _heading(columns.only_relation) in headings:
            return True
        return {"head", "tail"} <= set(roles) or (len(roles) == 3 and roles[1] == "relation" and any(roles[::2]))

    header, _, rows = read_table(lines, name, is_header, on_error)
    if named and not header:
        raise UsageError(f"{name} has no header with the columns {', '.join(map(repr, sorted(named)))}")
    rows = rows if header else _from_first_fact(rows, name, monitor)
    if not (first := next(rows, None)):
        return
    width = _width(header or first[1])
    places, relations = _layout(header, width, chosen, columns.only_relation, name)
    if unused := [h for place, h in enumerate(header or []) if h and place not in (*places.values(), *relations)]:
        monitor.say(f"{name}: these columns are not used: {', '.join(unused)}.")
    for number, cells in chain([first], rows):
        if len(cells) != width:
            if any(cells[width:]):
                on_error(InputError(f"expected {width} columns, and found {len(cells)}", f"{name}:{number}"))
                continue
            cells = cells + [""] * (width - len(cells))
        if header and cells[:width] == header[:width]:  # joined files repeat it
            continue
        if _CONTROL.search("".join(cells)):
            on_error(InputError("a cell holds a control character", f"{name}:{number}"))
            continue
        document = cells[places["document"]] or None if "document" in places else None
        for place, relation in relations.items():
            ends = cells[places["head"]], relation or cells[places["relation"]], cells[place]
            if all(ends):
                head, relation, tail = map(_plain, ends)
                yield Triple(head, relation, tail, document, name, number)
            elif len(relations) == 1 or (ends[2] and not ends[0]):
                role = ("head", "relation", "tail")[ends.index("")]
                on_error(InputError(f"the {role} is empty or missing", f"{name}:{number}"))


def _heading(cell: str) -> str:
    return name_key(cell).strip("#*:.? ")


def _width(cells: list[str]) -> int:
    return max(place for place, cell in enumerate(cells, start=1) if cell)


def _from_first_fact(rows: Iterator[Row], name: str, monitor: Monitor) -> Iterator[Row]:
    """A title above the rows is no fact."""
    for number, cells in rows:
        if sum(map(bool, cells)) > 1:
            monitor.say(f"{name}: no header is known, so line {number} is the first fact: {' | '.join(cells)[:200]}")
            return chain([(number, cells)], rows)
        monitor.say(f"{name}:{number}: this line has one cell, and is taken for a title.")
    return rows


def _layout(
    header: Sequence[str] | None, width: int, chosen: dict[str, str], only_relation: str | None, name: str
) -> tuple[dict[str, int], dict[int, str | None]]:
    """The place of each role, and the place of each tail with its relation, if no column gives that."""
    headings = [_heading(cell) for cell in header or []][:width]
    places = {role: int(c) - 1 if c.isdigit() else headings.index(_heading(c)) for role, c in chosen.items()}
    if not all(0 <= place < width for place in places.values()) or len(set(places.values())) < len(places):
        raise UsageError(f"{name} has {width} columns, and each option must name another of them")
    for place, heading in enumerate(headings):
        if heading in _ROLES and place not in places.values():
            places.setdefault(_ROLES[heading], place)
    free = [place for place in range(width) if place not in places.values() and (not header or headings[place])]
    if only_relation and "relation" in places:
        raise UsageError(f"{name} has a column of relations: choose among them with --relations, not --relation")
    if header and not only_relation and "relation" not in places and "head" in chosen:
        return places, {place: header[place] for place in ([places["tail"]] if "tail" in places else free)}
    missing = [r for r in ("head", "relation", "tail") if r not in places and not (r == "relation" and only_relation)]
    if len(free) < len(missing) or (missing and len(free) > len(missing) and not {"head", "tail"} & chosen.keys()):
        hint = "give the table's relation with --relation" if width == 2 else "name the columns"
        options = "--head-column, --relation-column, --tail-column and --document-column"
        raise InputError(f"cannot tell the {', '.join(missing)} among {width} columns: {hint}, or use {options}", name)
    places |= dict(zip(missing, free, strict=False))
    return places, {places["tail"]: only_relation}


def _plain(cell: str) -> str:
    """A cell may be written as in RDF."""
    if "://" in cell or "^^" in cell or '"@' in cell:
        if literal := _LITERAL.fullmatch(cell):
            return literal[1] or literal[2] or cell
        if iri := _IRI.fullmatch(cell):
            return iri_name(iri[1]) or cell
    return cell
