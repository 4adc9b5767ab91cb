"""DocRED's official scores, and their extension to entities that a system found itself."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from relweave.document import Document, Entity, Fact
from relweave.evaluation.pairing import match_entities, match_evidence, mention_spans


@dataclass
class Counts:
    correct: int = 0
    predicted: int = 0
    gold: int = 0
    seen: int = 0
    """Correct facts that the training data also states."""

    @property
    def precision(self) -> float:
        return _ratio(self.correct, self.predicted)

    @property
    def recall(self) -> float:
        return _ratio(self.correct, self.gold)

    @property
    def f1(self) -> float:
        return _harmonic_mean(self.precision, self.recall)

    @property
    def ign_f1(self) -> float:
        return _harmonic_mean(_ratio(self.correct - self.seen, self.predicted - self.seen), self.recall)

    def add(self, *, correct: int = 0, predicted: int = 0, gold: int = 0, seen: int = 0) -> None:
        self.correct += correct
        self.predicted += predicted
        self.gold += gold
        self.seen += seen


@dataclass
class FactScores:
    facts: Counts = field(default_factory=Counts)
    evidence: Counts = field(default_factory=Counts)

    def to_dict(self, *, with_ign: bool) -> dict[str, Any]:
        facts = self.facts
        return {
            "precision": facts.precision,
            "recall": facts.recall,
            "f1": facts.f1,
            "ign_f1": facts.ign_f1 if with_ign else None,
            "evidence_f1": self.evidence.f1,
            "correct": facts.correct,
            "predicted": facts.predicted,
            "gold": facts.gold,
        }


@dataclass
class Scores:
    documents: int = 0
    total: FactScores = field(default_factory=FactScores)
    by_relation: dict[str, FactScores] = field(default_factory=lambda: defaultdict(FactScores))
    strict: Counts = field(default_factory=Counts)
    """Facts whose two entities have exactly the gold mentions and type."""
    mentions: Counts = field(default_factory=Counts)
    typed_mentions: Counts = field(default_factory=Counts)
    with_ign: bool = False

    @property
    def macro_f1(self) -> float:
        """The mean F1 of the gold relations. On SemEval-2010 Task 8, with one answer a sentence, the official score."""
        own = [scores.facts.f1 for scores in self.by_relation.values() if scores.facts.gold]
        return _ratio(sum(own), len(own))

    def to_dict(self) -> dict[str, Any]:
        commonest = sorted(self.by_relation.items(), key=lambda item: (-item[1].facts.gold, item[0]))
        return {
            "documents": self.documents,
            **self.total.to_dict(with_ign=self.with_ign),
            "macro_f1": self.macro_f1,
            "strict_f1": self.strict.f1,
            "mention_f1": self.mentions.f1,
            "entity_f1": self.typed_mentions.f1,
            "by_relation": {relation: scores.to_dict(with_ign=self.with_ign) for relation, scores in commonest},
        }


def score(pairs: Iterable[tuple[Document, Document]], training: Iterable[Document] | None = None) -> Scores:
    """Score (gold, predicted) pairs. Ign F1 needs the documents that the system was trained on."""
    seen = {names for document in training or [] for fact in document.relations for names in _names(document, fact)}
    scores = Scores(with_ign=training is not None)
    for gold, predicted in pairs:
        scores.documents += 1
        distinct = {_key(fact): fact for fact in gold.relations}
        for fact in gold.relations:
            for part in (scores.total, scores.by_relation[fact.relation]):
                part.facts.add(gold=distinct[_key(fact)] is fact)
                part.evidence.add(gold=len(fact.evidence))
        for fact, truth in judge(gold, predicted):
            evidence = match_evidence(gold, predicted, fact.evidence)
            for part in (scores.total, scores.by_relation[fact.relation]):
                part.facts.add(predicted=1)
                part.evidence.add(predicted=len(evidence))
                if truth:
                    part.facts.add(correct=1, seen=not seen.isdisjoint(_names(gold, truth)))
                    part.evidence.add(correct=len(evidence & set(truth.evidence)))
        strict = [truth is not None for _, truth in judge(gold, predicted, strict=True)]
        scores.strict.add(correct=sum(strict), predicted=len(strict), gold=len(distinct))
        typed = [{(s, e.type) for e in one.entities or [] for s in mention_spans(e)} for one in (gold, predicted)]
        wanted, found = ({span for span, _ in own} for own in typed)
        scores.mentions.add(correct=len(wanted & found), predicted=len(found), gold=len(wanted))
        scores.typed_mentions.add(correct=len(typed[0] & typed[1]), predicted=len(typed[1]), gold=len(typed[0]))
    return scores


def judge(gold: Document, predicted: Document, *, strict: bool = False) -> Iterator[tuple[Fact, Fact | None]]:
    """Each predicted fact with the gold fact that it states, if any. Repeats of one fact count once."""
    matches = match_entities(gold, predicted, strict=strict)
    truths = {_key(fact): fact for fact in gold.relations}

    def gold_id(entity: Entity) -> Any:
        return matches[entity.id].id if entity.id in matches else ("unmatched", entity.id)

    judged = set()
    for fact in sorted(predicted.relations, key=lambda fact: -(fact.confidence or 0)):
        key = (gold_id(fact.head), gold_id(fact.tail), fact.relation)
        if key not in judged:
            judged.add(key)
            yield fact, truths.get(key)


def _key(fact: Fact) -> tuple[Any, Any, str]:
    return fact.head.id, fact.tail.id, fact.relation


def _names(document: Document, fact: Fact) -> Iterator[tuple[str, str, str]]:
    heads, tails = (
        {str(mention.extra.get("name", document.text[mention.start : mention.end])) for mention in entity.mentions}
        for entity in (fact.head, fact.tail)
    )
    return product(heads, tails, [fact.relation])


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def _harmonic_mean(one: float, other: float) -> float:
    return _ratio(2 * one * other, one + other)
