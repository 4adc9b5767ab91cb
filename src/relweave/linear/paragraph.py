"""The paper's classifier: a sentence's vector and its relation flow, under one softmax."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Any, Self

import numpy as np

from relweave.features.entities import entity_name
from relweave.features.tokens import Array, Arrays
from relweave.linear.pairs import Instance, Reading
from relweave.linear.scorer import Chances
from relweave.linear.sentence_vectors import ParagraphVectors, SentenceVectors, TagVectors, unit
from relweave.linear.settings import ParagraphSettings

Label = tuple[tuple[int, int], int]
"""A pair and its relation's number."""
Flow = dict[int, list[Label]]
"""By sentence."""

_MARKS = 8
_INSTANCES_AT_ONCE = 2000


def known_flow(reading: Reading, relations: Sequence[str]) -> Flow:
    numbers = {relation: number for number, relation in enumerate(relations)}
    flow = defaultdict(list)
    for pair, facts in reading.facts.items():
        for fact in (fact for fact in facts if fact.relation in numbers):
            for sentence in fact.evidence:
                flow[sentence].append((pair, numbers[fact.relation]))
    return flow


@dataclass
class ParagraphFeatures:
    sentences: SentenceVectors
    flow_vectors: Array
    """A row for each relation. It has no columns in a model without flow."""

    def __call__(self, reading: Reading, instances: Sequence[Instance], flow: Flow) -> tuple[Array, Array, Array]:
        """The distinct vectors of sentence and flow, the row of each instance's, and how each marks its two ends."""
        paragraphs: dict[int, list[int]] = {}
        for own in reading.sentences.paragraphs:
            paragraphs |= dict.fromkeys(own, [index for index in own if index in flow])  # noqa: RUF024 (never changed)
        labelled = {frozenset(pair) for labels in flow.values() for pair, _ in labels}
        pairs = (frozenset((one.head, one.tail)) for one in instances)
        keys = [(one.sentence, pair if pair in labelled else None) for one, pair in zip(instances, pairs, strict=True)]
        rows = {key: row for row, key in enumerate(dict.fromkeys(keys))}
        vectors = []
        for sentence, ends in rows:
            # A pair's own labels are left out of its flow, since a pair that is being judged has none.
            others = [
                (index, relation)
                for index in paragraphs.get(sentence, ())
                for pair, relation in flow.get(index, ())
                if frozenset(pair) != ends
            ]
            before = self._embed({relation for index, relation in others if index < sentence})
            after = self._embed({relation for index, relation in others if index > sentence})
            vectors.append(np.concatenate([self.sentences(_completed(reading, sentence)), before, after]))
        marks = np.eye(_MARKS, dtype=np.float32)[[_mark(reading, instance) for instance in instances]]
        return np.array(vectors), np.array([rows[key] for key in keys]), marks

    def _embed(self, relations: set[int]) -> Array:
        return unit(self.flow_vectors[sorted(relations)].sum(axis=0))


def _completed(reading: Reading, sentence: int) -> str:
    """The sentence, after its subject if it omits that."""
    text, subject = reading.text[slice(*reading.spans[sentence])], reading.subjects[sentence]
    if subject is None or sentence in reading.sentences.naming[subject]:
        return text
    return f"{entity_name(reading.entities[subject], reading.text)} {text}"


def _mark(reading: Reading, instance: Instance) -> int:
    """Which end is omitted, or else their order, and whether no name, one or more lie between them."""
    one, other = instance.head_mention, instance.tail_mention
    if one is None or other is None:
        return int(other is None)
    between = reading.sentences.mentions_within(instance.sentence, min(one.end, other.end), max(one.start, other.start))
    return 2 + 3 * (one < other) + min(len(between), 2)


@dataclass
class ParagraphScorer:
    features: ParagraphFeatures
    relations: Sequence[str]
    weights: Array
    """A column for each relation, and a last one for unrelated pairs."""
    bias: Array

    def chances(self, reading: Reading, instances: Sequence[Instance], lowest: float) -> Iterator[Chances]:
        flow = known_flow(reading, self.relations)
        if self.features.flow_vectors.size:
            # A first reading's likely facts complete the flow for the second.
            first = (row for related, which in self._read(reading, instances, flow) for row in related[:, None] * which)
            likely = [(one, int(row.argmax())) for one, row in zip(instances, first, strict=True) if row.max() > 0.5]
            for instance, relation in likely:
                flow[instance.sentence].append(((instance.head, instance.tail), relation))
        return self._read(reading, instances, flow)

    def _read(self, reading: Reading, instances: Sequence[Instance], flow: Flow) -> Iterator[Chances]:
        for some in batched(instances, _INSTANCES_AT_ONCE):
            vectors, rows, marks = self.features(reading, some, flow)
            logits = (vectors @ self.weights[:-_MARKS])[rows] + marks @ self.weights[-_MARKS:] + self.bias
            odds = np.exp(logits - logits.max(axis=1, keepdims=True)) + 1e-30
            related = odds[:, :-1].sum(axis=1)
            yield Chances(related / odds.sum(axis=1), odds[:, :-1] / related[:, None])

    def state(self) -> tuple[Arrays, dict[str, Any]]:
        arrays, rest = self.features.sentences.state()
        return arrays | {"flow": self.features.flow_vectors, "weights": self.weights, "bias": self.bias}, rest

    @classmethod
    def from_state(
        cls, arrays: Mapping[str, Array], rest: Mapping[str, Any], relations: Sequence[str], settings: ParagraphSettings
    ) -> Self:
        by_tags = settings.sentence_features == "pos"
        sentences = TagVectors(settings) if by_tags else ParagraphVectors(arrays, rest["words"], settings)
        return cls(ParagraphFeatures(sentences, arrays["flow"]), relations, arrays["weights"], arrays["bias"])
