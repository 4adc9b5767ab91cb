"""A document's entities, from its links, its title and the names of a table."""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from relweave.distant.letter_case import CaseCheck
from relweave.distant.numbering import table_key
from relweave.distant.short_forms import short_forms, stands_alone
from relweave.distant.table import FactTable
from relweave.document import Document, Entity, Mention, Span
from relweave.features.entities import entity_name
from relweave.formats.linked_text import Link
from relweave.text.korean import is_hangul
from relweave.text.matching import NameSearch, SearchText, match_key
from relweave.text.names import tidy_name, unqualified
from relweave.text.values import date_parts, find_values

_VALUE_KEY = re.compile(r"[\d.]+년?|(-|\d{4})-\d\d(-\d\d)?")
_WHOLE_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class Found(NamedTuple):
    entities: list[Entity]
    senses: list[list[int]]
    """For each entity, the names of the table that it may be."""
    title: int | None
    """The place of the entity that the title names."""
    doubtful: frozenset[int] = frozenset()
    """Entities that may be ordinary words: the table gives them a capital, and the text never does."""

    def without(self, places: Set[int]) -> "Found":
        kept = [place for place in range(len(self.entities)) if place not in places]
        entities = [replace(self.entities[place], id=new) for new, place in enumerate(kept)]
        return Found(entities, [self.senses[p] for p in kept], kept.index(self.title) if self.title in kept else None)


@dataclass(eq=False)
class _Draft:
    name: str
    senses: list[int]
    spans: list[Span] = field(default_factory=list)


_Drafts = dict[int | str, _Draft]
"""By a name of the table, or else by their own key."""


class _Match(NamedTuple):
    start: int
    end: int
    draft: _Draft | None
    """Set if the document itself says what the words name. Otherwise the table's `senses` do."""
    senses: Sequence[int] = ()


def is_value(name: str) -> bool:
    return bool(_VALUE_KEY.fullmatch(table_key(name)))


def titled_entity(document: Document) -> int | None:
    """The place of the first entity that has the document's title as a name."""
    if not document.title:
        return None
    titles = {table_key(document.title), table_key(unqualified(document.title))}
    entities = enumerate(document.entities or [])
    return next((place for place, entity in entities if not titles.isdisjoint(_keys(entity, document.text))), None)


def _keys(entity: Entity, text: str) -> list[str]:
    names = dict.fromkeys([entity_name(entity, text), *(text[one.start : one.end] for one in entity.mentions)])
    dates = (value.keys for name in names for value in find_values(name) if value[:2] == (0, len(name)))
    return [*map(table_key, names), *(key for keys in dates for key in keys)]


class EntityFinder:
    def __init__(self, table: FactTable, *, links_only: bool = False) -> None:
        self._table = table
        self._links_only = links_only
        spellings = [] if links_only else sorted(table.spellings())
        self._search = NameSearch([key for key in spellings if len(key) > 1 and not _VALUE_KEY.fullmatch(key)])

    def __call__(self, document: Document, links: Sequence[Link]) -> Found:
        if document.entities is not None:
            return self._given(document, document.entities)
        text = SearchText(document.text)
        drafts: _Drafts = {}
        title = self._named(drafts, document.title, loosely=not self._links_only) if document.title else None
        linked = [_Match(start, end, self._named(drafts, target)) for start, end, target in links]
        own_names = _own_names(document, title, [] if self._links_only else linked)
        matches = [_Match(start, end, own_names[key]) for start, end, key in NameSearch([*own_names]).find(text)]

        taken = bytearray(len(document.text))
        if self._links_only:
            self._take([*linked, *sorted(matches)[:1]], taken, drafts, text)
        else:
            values = list(self._values(drafts, text))
            # A wiki links a date's parts, and a table may hold it whole.
            self._take(
                [one for one in values if _WHOLE_DATE.fullmatch(table_key(self._name(one)))], taken, drafts, text
            )
            self._take(linked, taken, drafts, text)
            matches += [
                _Match(start, end, None, self._table.loosely(key)) for start, end, key in self._search.find(text)
            ]
            check = CaseCheck(text.text, [match[:2] for match in matches])
            matches = [match for match in matches if check.allows(match.start, match.end, self._name(match))]
            self._take(sorted([*matches, *values], key=_longest_first), taken, drafts, text)
            self._take(self._shortened(drafts.values(), title, text), taken, drafts, text)

        kept = sorted((draft for draft in drafts.values() if draft.spans), key=lambda draft: min(draft.spans))
        entities = [
            Entity(id=place, name=draft.name, mentions=[Mention(start, end) for start, end in sorted(draft.spans)])
            for place, draft in enumerate(kept)
        ]
        sure = {title, *(match.draft for match in linked)}
        doubtful = frozenset(
            place
            for place, draft in enumerate(kept)
            if draft not in sure and not draft.name.islower() and all(text.text[a:b].islower() for a, b in draft.spans)
        )
        senses = [draft.senses for draft in kept]
        return Found(entities, senses, kept.index(title) if title and title.spans else None, doubtful)

    def _given(self, document: Document, entities: list[Entity]) -> Found:
        senses = [
            list(dict.fromkeys(sense for key in _keys(entity, document.text) for sense in self._table.loosely(key)))
            for entity in entities
        ]
        return Found(entities, senses, titled_entity(document))

    def _named(self, drafts: _Drafts, name: str, *, loosely: bool = False) -> _Draft:
        key = table_key(name)
        if senses := self._table.exactly(key):
            return drafts.setdefault(senses[0], _Draft(self._table.names[senses[0]], senses))
        senses = self._table.loosely(key) or self._table.exactly(table_key(unqualified(name))) if loosely else []
        return drafts.setdefault(key, _Draft(tidy_name(name), senses))

    def _values(self, drafts: _Drafts, text: SearchText) -> Iterator[_Match]:
        exactly = self._table.exactly
        for whole in find_values(text.text):
            for start, end, keys in [whole] if exactly(whole.keys[0]) else date_parts(text.text, whole):
                # Korean attaches a unit to a number, as in "17,988명".
                counted = text.text[end - 1].isdigit() and is_hangul(text.text[end : end + 1])
                if (counted or text.ends_word(end)) and (senses := [sense for key in keys for sense in exactly(key)]):
                    if exactly(keys[0]) or len(senses) == 1:
                        draft = drafts.setdefault(senses[0], _Draft(self._table.names[senses[0]], []))
                        draft.senses += [sense for sense in senses if sense not in draft.senses]
                    else:  # the table has its year and its day, and another date of that year is not the same
                        draft = drafts.setdefault(keys[0], _Draft(tidy_name(text.text[start:end]), senses))
                    yield _Match(start, end, draft)

    def _name(self, match: _Match) -> str:
        return match.draft.name if match.draft else self._table.names[match.senses[0]]

    def _shortened(self, drafts: Iterable[_Draft], title: _Draft | None, text: SearchText) -> list[_Match]:
        owners: dict[str, list[_Draft]] = {}
        for draft in drafts:
            names = {text.text[start:end] for start, end in draft.spans if not is_value(text.text[start:end])}
            for form in {form for name in names for form in short_forms(name, is_title=draft is title)}:
                owners.setdefault(form, []).append(draft)
        # Of several who share a surname, a text calls its own subject by it.
        owner = {
            form: title if title in own else own[0] for form, own in owners.items() if len(own) == 1 or title in own
        }
        found = NameSearch([*owner]).find(text)
        return [_Match(start, end, owner[key]) for start, end, key in found if stands_alone(text.text, start, end)]

    def _take(self, matches: Iterable[_Match], taken: bytearray, drafts: _Drafts, text: SearchText) -> None:
        """Each match that overlaps no earlier one becomes a mention."""
        for start, end, draft, senses in matches:
            if taken.find(1, start, end) < 0:
                taken[start:end] = b"\1" * (end - start)
                if draft is None:
                    name, words = self._table.names[senses[0]], tidy_name(text.text[start:end])
                    draft = drafts.setdefault(senses[0], _Draft(name if _is_plain(name) else words, []))
                    draft.senses += [sense for sense in senses if sense not in draft.senses]
                draft.spans.append((start, end))


def _own_names(document: Document, title: _Draft | None, links: Sequence[_Match]) -> dict[str, _Draft]:
    """What the document's links and title say that names mean. The first link decides."""
    names = {}
    for start, end, draft, _ in reversed(links):
        if draft and not is_value(draft.name):
            name, anchor = match_key(unqualified(draft.name)), document.text[start:end]
            names[name] = draft
            # An anchor such as "killed" or "his father" is no name for its target elsewhere.
            if not anchor.islower() and (match_key(anchor) in name or not is_hangul(anchor[0])):
                names[match_key(anchor)] = draft
    names = {key: draft for key, draft in names.items() if len(key) > 1 and not _VALUE_KEY.fullmatch(key)}
    if title and (key := match_key(unqualified(tidy_name(str(document.title).replace("_", " "))))):
        names[key] = title
    return names


def _is_plain(name: str) -> bool:
    """A qualifier may be that of another bearer of the name, and `<...>` stands for a node that has only labels."""
    return unqualified(name) == name and not name.startswith("<")


def _longest_first(match: _Match) -> tuple[int, int, bool]:
    return match.start, -match.end, match.draft is None
