"""Labelling one document: a fact is taken as stated by each sentence that holds both its ends."""

from collections import defaultdict
from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from relweave.distant.entities import EntityFinder, Found
from relweave.distant.numbering import table_key
from relweave.distant.sentences import Sentences
from relweave.distant.table import FactTable
from relweave.document import Document, Entity, Fact, Subject
from relweave.errors import InputError, UsageError
from relweave.formats.linked_text import Link
from relweave.text.segments import segment

Withheld = Callable[[Entity, Entity, str], bool]
"""Whether the facts of two entities of a text may not be used to choose subjects."""


class SubjectMode(StrEnum):
    NONE = "none"
    TITLE = "title"
    PIVOT = "pivot"
    AUTO = "auto"


class Labelled(NamedTuple):
    document: Document
    known_entities: int
    """Those that the table has."""
    facts_apart: int
    """Facts of the table whose ends are both in the document, but in no one sentence."""
    scopes: list[int]
    """The values of the table's `document` column that name it."""


class _Link(msgspec.Struct):
    start: int
    end: int
    target: str


class Labeller:
    """Gives a document the facts of a table that it may state."""

    def __init__(
        self, table: FactTable, *, subject: SubjectMode | str = SubjectMode.AUTO, links_only: bool = False
    ) -> None:
        try:
            self.subject = SubjectMode(subject)
        except ValueError:
            raise UsageError(f"the subject is one of {', '.join(SubjectMode)}, not {subject!r}") from None
        self.table = table
        self.links_only = links_only
        self._find_entities = EntityFinder(table, links_only=links_only)

    def __call__(self, document: Document | str) -> Document:
        """A copy with sentences, entities, subjects and facts. Facts and subjects that it had are replaced."""
        document = Document(text=document) if isinstance(document, str) else document
        document.validate()
        return self.label(document).document

    def label(self, document: Document, withheld: Withheld | None = None) -> Labelled:
        document, links = _take_links(segment(document))
        found = self._find_entities(document, links)
        scopes = self._scopes(document)
        known, usable = self._known_facts(found, document.text, scopes, withheld)
        if ordinary_words := found.doubtful - {end for pair in usable for end in pair}:
            found = found.without(ordinary_words)
            known, usable = self._known_facts(found, document.text, scopes, withheld)
        document = replace(document, entities=found.entities)
        sentences = Sentences(document)
        subjects = self._subjects(sentences, found.title, usable)

        about = defaultdict(set)
        for sentence, entity in enumerate(subjects):
            about[entity].add(sentence)
        facts, apart = {}, 0
        for head, tail, number in known:
            # In the paper, a sentence's subject is only ever the head.
            as_tail = about[tail] if self.subject is SubjectMode.AUTO else set()
            evidence = (sentences.naming[head] | about[head]) & (sentences.naming[tail] | as_tail)
            relation = self.table.relations[number]
            if evidence:
                ends = found.entities[head], found.entities[tail]
                facts[head, tail, relation.id] = Fact(*ends, relation.id, relation.label, evidence=sorted(evidence))
            apart += not evidence
        written = [Subject(index, found.entities[one].id) for index, one in enumerate(subjects) if one is not None]
        document = replace(document, subjects=written, relations=list(facts.values()), partial=True)
        return Labelled(document, sum(map(bool, found.senses)), apart, scopes)

    def _scopes(self, document: Document) -> list[int]:
        """A document is named by its id or title, and a file by its name too."""
        if not self.table.documents:
            return []
        names = [str(name) for name in (document.id, document.title) if name is not None]
        if document.id == document.source and document.source:
            file = document.source.replace("\\", "/").rpartition("/")[2]
            names += [file, file.rpartition(".")[0]]
        return sorted({self.table.documents[key] for key in map(table_key, names) if key in self.table.documents})

    def _known_facts(
        self, found: Found, text: str, scopes: list[int], withheld: Withheld | None
    ) -> tuple[list[tuple[int, int, int]], list[tuple[int, int]]]:
        """The table's facts between the entities, and the ends of each that is not withheld."""
        bearers = defaultdict(list)
        for place, senses in enumerate(found.senses):
            for sense in senses:
                bearers[sense].append(place)
        facts = self.table.facts_among(list(bearers), scopes)
        known = sorted({(a, b, number) for h, t, number in facts for a in bearers[h] for b in bearers[t] if a != b})
        entities = found.entities
        return known, [(a, b) for a, b, _ in known if not (withheld and withheld(entities[a], entities[b], text))]

    def _subjects(self, sentences: Sentences, title: int | None, facts: list[tuple[int, int]]) -> list[int | None]:
        if self.subject is SubjectMode.AUTO:
            return sentences.subjects(title)
        if self.subject is SubjectMode.PIVOT:
            return sentences.pivots(facts)
        return [title if self.subject is SubjectMode.TITLE else None] * len(sentences.mentions)


def _take_links(document: Document) -> tuple[Document, list[Link]]:
    """A `links` field of another shape is the user's own, and passes through."""
    try:
        links = msgspec.convert(document.extra.get("links"), list[_Link])
    except msgspec.ValidationError:
        return document, []
    if document.entities is not None:
        return document, []
    for link in links:
        if not 0 <= link.start < link.end <= len(document.text) or document.text[link.start : link.end].isspace():
            raise InputError(f"the link [{link.start}, {link.end}] covers no text", document.source)
    extra = {key: value for key, value in document.extra.items() if key != "links"}
    return replace(document, extra=extra), [Link(link.start, link.end, link.target) for link in links]
