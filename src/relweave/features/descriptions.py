"""What the network is told about entities by the knowledge store."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from relweave.features.settings import FeatureSettings
from relweave.features.tokens import Array, TextTokenizer
from relweave.knowledge.store import KnowledgeStore, Profile, WeightedConcept

PADDING = -1


class Descriptions(NamedTuple):
    texts: list[str]
    """Each distinct description. The first is empty, and pads."""
    slots: Array
    """For each entity, the index of its own description and then of its concepts'."""
    weights: Array
    """The weight of each slot. Padding has none."""


def gather_descriptions(
    profiles: Sequence[Profile | None], store: KnowledgeStore, settings: FeatureSettings
) -> Descriptions:
    texts = {"": 0}
    slots = np.zeros((len(profiles), 1 + settings.top_concepts), dtype=np.int64)
    weights = np.zeros(slots.shape, dtype=np.float32)
    for row, profile in enumerate(profiles):
        if profile is None:
            continue
        concepts = profile.top_concepts(settings.top_concepts)
        own = [profile.description if settings.entity_descriptions else None]
        own += [f"{c.name}: {store.describe(c) or ''}" if settings.concept_descriptions else c.name for c in concepts]
        for column, (text, weight) in enumerate(zip(own, [1.0, *_concept_weights(concepts, settings)], strict=True)):
            if text:
                slots[row, column] = texts.setdefault(text, len(texts))
                weights[row, column] = weight
    return Descriptions(list(texts), slots, weights)


def _concept_weights(concepts: Sequence[WeightedConcept], settings: FeatureSettings) -> list[float]:
    if settings.concept_weights == "uniform":  # equation 3
        return [1 / len(concepts) for _ in concepts]
    if settings.concept_weights == "softmax" and concepts:
        counts = np.array([concept.raw_count for concept in concepts])
        return list(np.exp(counts - np.logaddexp.reduce(counts)))
    return [concept.weight for concept in concepts]


def description_ids(texts: Sequence[str], tokenizer: TextTokenizer, settings: FeatureSettings) -> Array:
    """The opening tokens of each description, between the encoder's markers, and then `PADDING`."""
    first, last = tokenizer.markers
    rows = [[first, *tokenizer.ids(text)[: settings.description_tokens], last] for text in texts]
    width = max(map(len, rows))
    return np.array([row + [PADDING] * (width - len(row)) for row in rows], dtype=np.int64)
