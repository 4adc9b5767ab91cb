"""Labels as the tools hold them: spans, and links between spans. An entity is the spans that `SAME` links join."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple, Self

from relweave.document import Document, Entity, Mention
from relweave.errors import InputError

SAME = "same_entity"
UNTYPED = "untyped"
NOT_KEPT = "not_kept"
"""The field of a document that counts, by kind, what its file held and the format cannot."""


class Marked(NamedTuple):
    start: int
    end: int
    type: str | None


class Link(NamedTuple):
    head: Hashable
    tail: Hashable
    relation: str


@dataclass
class Labels:
    text: str
    spans: dict[Hashable, Marked] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)
    lost: Counter[str] = field(default_factory=Counter)

    def to_document(self, fields: dict[str, Any], source: str) -> Document:
        if missing := [end for link in self.links for end in link[:2] if end not in self.spans]:
            raise InputError(f"a relation names {missing[0]!r}, which is not one of the spans", source)
        groups = self._groups()
        places = {key: place for place, group in enumerate(groups) for key in group}
        entities = []
        for marks in (sorted((self.spans[key] for key in group), key=lambda one: one[:2]) for group in groups):
            self.lost["types of spans that differ from their entity's"] += sum(
                one.type != marks[0].type for one in marks
            )
            mentions = [{"start": one.start, "end": one.end} for one in marks]
            entities.append({"type": None if marks[0].type == UNTYPED else marks[0].type, "mentions": mentions})
        stated = [(places[head], places[tail], relation) for head, tail, relation in self.links if relation != SAME]
        facts = [{"head": head, "tail": tail, "relation": relation} for head, tail, relation in dict.fromkeys(stated)]
        self.lost["repeats of a relation"] += len(stated) - len(facts)
        record = fields | {"text": self.text, "entities": entities, "relations": facts}
        return Document.from_dict(record | ({NOT_KEPT: dict(+self.lost)} if +self.lost else {}), source)

    def _groups(self) -> list[list[Hashable]]:
        joined = defaultdict(list)
        for head, tail, relation in self.links:
            if relation == SAME:
                joined[head].append(tail)
                joined[tail].append(head)
        groups, seen = [], set()
        for key in self.spans:
            group, waiting = [], [key]
            while waiting:
                if (one := waiting.pop()) not in seen:
                    seen.add(one)
                    group.append(one)
                    waiting += joined[one]
            groups += [group] if group else []
        return groups

    @classmethod
    def of(cls, document: Document) -> Self:
        """Spans are numbered from 1. A fact links its ends' nearest mentions."""
        labels, numbers = cls(document.text), {}
        for entity in document.entities or []:
            first = len(labels.spans) + 1
            for number, mention in enumerate(entity.mentions, start=first):
                numbers[entity.id, mention.start, mention.end] = number
                labels.spans[number] = Marked(mention.start, mention.end, entity.type or UNTYPED)
                labels.links += [Link(number, number - 1, SAME)] if number > first else []

        def number_of(entity: Entity, mention: Mention) -> int:
            return numbers[entity.id, mention.start, mention.end]

        for fact in document.relations:
            head, tail = min(
                product(fact.head.mentions, fact.tail.mentions), key=lambda two: abs(two[0].start - two[1].start)
            )
            labels.links.append(Link(number_of(fact.head, head), number_of(fact.tail, tail), fact.relation))
            labels.lost["evidence lists"] += bool(fact.evidence)
        labels.lost["marks that labels are partial"] += bool(document.partial)
        return labels


def not_kept(documents: Iterable[Document]) -> Counter[str]:
    total = Counter[str]()
    for own in (document.extra.get(NOT_KEPT) for document in documents):
        if isinstance(own, dict):
            total.update({kind: count for kind, count in own.items() if isinstance(count, int)})
    return total


def same_words(one: str, other: str) -> bool:
    return "".join(one.split()) == "".join(other.split())
