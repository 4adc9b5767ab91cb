"""Wikidata's JSON dump, an entity a line: labels, aliases, descriptions, `instance of` and `subclass of`."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Raw, Struct

from relweave.errors import InputError
from relweave.formats.jsonl import whole_lines
from relweave.formats.records import too_long
from relweave.knowledge.sources.context import Context

_IS_A = ("P31", "P279")
_ALL_LANGUAGES = "mul"

_Map = dict[str, Raw] | tuple[()]
"""Older dumps write an empty map as a list."""


class _Item(Struct):
    id: str
    labels: _Map = ()
    descriptions: _Map = ()
    aliases: _Map = ()
    claims: _Map = ()
    sitelinks: _Map = ()


class _Text(Struct):
    value: str


class _Value(Struct):
    value: dict[str, Any]


class _Snak(Struct):
    datavalue: _Value | None = None


class _Claim(Struct):
    mainsnak: _Snak
    rank: str = "normal"


def read(lines: Iterator[str], context: Context) -> None:
    for number, line in enumerate(whole_lines(lines), start=1):
        if line is None:
            context.on_error(too_long(f"{context.name}:{number}"))
        elif content := line.strip().removeprefix("[").removesuffix("]").removesuffix(","):
            try:
                _add(msgspec.json.decode(content, type=_Item), context)
            except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
                context.on_error(InputError(f"not a Wikidata entity: {error}", f"{context.name}:{number}"))


def _pick[T](values: _Map, keys: tuple[str, ...], kind: type[T]) -> list[T]:
    return [msgspec.json.decode(values[key], type=kind) for key in keys if values and key in values]


def _add(item: _Item, context: Context) -> None:
    languages, statements = (context.language, _ALL_LANGUAGES), context.statements
    labels = _pick(item.labels, languages, _Text)
    if not labels or not item.id.startswith("Q"):
        return
    name = labels[0].value
    # Of the many items with one label, the widely covered one is usually meant.
    fame = max(len(item.sitelinks), 1)
    statements.label(item.id, name)
    for description in _pick(item.descriptions, languages, _Text):
        statements.describe(name, description.value, fame)
    for alias in (alias for aliases in _pick(item.aliases, languages, list[_Text]) for alias in aliases):
        statements.alias(alias.value, name)
    for claim in (claim for claims in _pick(item.claims, _IS_A, list[_Claim]) for claim in claims):
        if claim.mainsnak.datavalue and claim.rank != "deprecated":
            target = claim.mainsnak.datavalue.value
            statements.is_a_by_id(name, str(target.get("id", f"Q{target.get('numeric-id')}")), fame)
