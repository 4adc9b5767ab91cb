"""What the network is told about entities by the knowledge store."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from relweave.features.settings import FeatureSettings
from relweave.features.tokens import Array, TextTokenizer
from relweave.knowledge import KnowledgeStore, Profile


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
        concepts = [
            (f"{c.name}: {store.describe(c) or ''}", c.weight) for c in profile.top_concepts(settings.top_concepts)
        ]
        for column, (text, weight) in enumerate([(profile.description, 1.0), *concepts]):
            if text:
                slots[row, column] = texts.setdefault(text, len(texts))
                weights[row, column] = weight
    return Descriptions(list(texts), slots, weights)


def description_ids(texts: Sequence[str], tokenizer: TextTokenizer, settings: FeatureSettings) -> Array:
    """The opening tokens of each description. Short ones repeat their last token, which a maximum does not notice."""
    rows = [tokenizer.ids(text)[: settings.description_tokens] for text in texts]
    width = max(map(len, rows))
    return np.array([row + row[-1:] * (width - len(row)) for row in rows], dtype=np.int64)
