"""Completing partly labelled documents with rules that hold in the fully labelled ones."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

from relweave.document import Document, Entity, EntityId, Fact

_MIN_CASES = 12
_MIN_CONFIDENCE = 0.85
_ROUNDS = 2


class _Step(NamedTuple):
    relation: str
    forward: bool
    to: Entity
    evidence: list[int]


# The type at the start, each step's relation and direction, and the type at the end.
Pattern = tuple[str | None, tuple[tuple[str, bool], ...], str | None]
Rules = dict[Pattern, list[str]]


def learn_rules(documents: Sequence[Document]) -> Rules:
    """The relations that nearly always join the two ends of a path of one or two facts: inverses and chains."""
    cases: Counter[Pattern] = Counter()
    outcomes: dict[Pattern, Counter[str]] = defaultdict(Counter)
    for document in documents:
        stated = defaultdict(set)
        for fact in document.relations:
            stated[fact.head.id, fact.tail.id].add(fact.relation)
        for pattern, head, tail in {(pattern, head.id, tail.id) for pattern, head, tail, _ in _paths(document)}:
            cases[pattern] += 1
            outcomes[pattern].update(stated[head, tail])
    return {
        pattern: sorted(
            relation for relation, hits in outcomes[pattern].items() if hits >= _MIN_CONFIDENCE * (count + 1)
        )
        for pattern, count in cases.items()
        if count >= _MIN_CASES
    }


def apply_rules(document: Document, rules: Rules) -> Document:
    for _ in range(_ROUNDS):
        facts = {(fact.head.id, fact.tail.id, fact.relation): fact for fact in document.relations}
        for pattern, head, tail, evidence in _paths(document):
            for relation in rules.get(pattern, ()):
                facts.setdefault((head.id, tail.id, relation), Fact(head, tail, relation, evidence=evidence))
        document = msgspec.structs.replace(document, relations=list(facts.values()))
    return document


def _paths(document: Document) -> Iterator[tuple[Pattern, Entity, Entity, list[int]]]:
    steps: dict[EntityId, list[_Step]] = defaultdict(list)
    for fact in document.relations:
        steps[fact.head.id].append(_Step(fact.relation, True, fact.tail, fact.evidence))
        steps[fact.tail.id].append(_Step(fact.relation, False, fact.head, fact.evidence))
    for start in document.entities or []:
        for first in steps[start.id]:
            yield (start.type, (first[:2],), first.to.type), start, first.to, first.evidence
        for first in steps[start.id]:
            for second in steps[first.to.id]:
                if second.to.id != start.id:
                    evidence = sorted({*first.evidence, *second.evidence}) if first.evidence and second.evidence else []
                    yield (start.type, (first[:2], second[:2]), second.to.type), start, second.to, evidence
