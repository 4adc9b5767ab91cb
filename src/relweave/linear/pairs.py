"""The pairs of entities that a linear model judges: those that share a sentence, by name or as its subject."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from relweave.distant.entities import titled_entity
from relweave.distant.numbering import table_key
from relweave.distant.sentences import Sentences
from relweave.document import Document, Entity, Fact
from relweave.features.entities import entity_name
from relweave.text.names import unqualified
from relweave.text.subjects import Named

MOST_NAMES_APART = 20
"""In a long list, a name is paired with this many on each side, and with the subject."""


class Instance(NamedTuple):
    """A pair in one sentence. An end that is the omitted subject has no mention."""

    sentence: int
    head: int
    tail: int
    head_mention: Named | None
    tail_mention: Named | None


def entity_key(entity: Entity, text: str) -> str:
    """What an entity shares with itself in other documents."""
    return table_key(unqualified(entity_name(entity, text)))


class Reading:
    """A document with its entities and subjects. Entities are known by their place in its list."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.text = document.text
        self.entities = document.entities or []
        self.spans = document.sentences or []
        self.sentences = Sentences(document)
        places = {entity.id: place for place, entity in enumerate(self.entities)}
        self.subjects: list[int | None] = [None] * len(self.spans)
        if document.subjects is None:
            self.subjects = self.sentences.subjects(titled_entity(document))
        for subject in (document.subjects or [])[::-1]:
            self.subjects[subject.sentence] = places[subject.entity]
        self.keys = [entity_key(entity, self.text) for entity in self.entities]
        self.facts: dict[tuple[int, int], list[Fact]] = defaultdict(list)
        for fact in document.relations:
            self.facts[places[fact.head.id], places[fact.tail.id]].append(fact)

    def instances(self) -> Iterator[Instance]:
        for index, (mentions, subject) in enumerate(zip(self.sentences.mentions, self.subjects, strict=True)):
            nearest: dict[tuple[int, int], tuple[Named | None, Named | None]] = {}
            for apart in range(1, min(len(mentions), MOST_NAMES_APART + 1)):
                for one, other in zip(mentions, mentions[apart:], strict=False):
                    nearest.setdefault((one.entity, other.entity), (one, other))
                    nearest.setdefault((other.entity, one.entity), (other, one))
            if subject is not None:
                own = next((named for named in mentions if named.entity == subject), None)
                for other in mentions:
                    nearest.setdefault((subject, other.entity), (own, other))
                    nearest.setdefault((other.entity, subject), (other, own))
            yield from (Instance(index, *pair, *named) for pair, named in nearest.items() if pair[0] != pair[1])

    def pair(self, instance: Instance) -> tuple[str, str]:
        return self.keys[instance.head], self.keys[instance.tail]

    def is_related(self, instance: Instance) -> bool:
        return (instance.head, instance.tail) in self.facts

    def relations(self, instance: Instance) -> list[str]:
        """Those that the sentence is evidence for. A fact without evidence counts in each of its sentences."""
        facts = self.facts.get((instance.head, instance.tail), ())
        return list(dict.fromkeys(f.relation for f in facts if instance.sentence in f.evidence or not f.evidence))
