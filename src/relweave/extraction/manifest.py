"""`model.json`: a model's labels, calibration and settings."""

from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta, Struct

from relweave.features.settings import FeatureSettings
from relweave.features.tokens import Array

FORMAT_VERSION = 1


def sigmoid(logits: Array) -> Array:
    probabilities: Array = 0.5 + 0.5 * np.tanh(logits / 2)
    return probabilities


class Relation(Struct, frozen=True):
    id: str
    label: str
    training_count: int
    single_valued: bool = False
    """Whether a head nearly always has one tail in the training data."""
    dev_count: int = 0
    precision: float | None = None
    """On dev data with entities given. None if the model predicted no such fact."""
    recall: float | None = None
    """None if the dev data has no such fact."""


class Calibration(Struct, frozen=True):
    """Turns a logit into the chance that a fact is right. The threshold gave the best F1 on dev data."""

    scale: Annotated[float, Meta(gt=0)] = 1.0
    shift: float = 0.0
    threshold: float = 0.5

    def confidence(self, logits: Array) -> Array:
        return sigmoid(self.scale * logits.astype(np.float64) + self.shift).round(4)

    def lowest_logit(self, threshold: float) -> float:
        """A logit below which no fact reaches the threshold."""
        lowest = threshold - 1e-4
        return (float(np.log(lowest / (1 - lowest))) - self.shift) / self.scale if lowest > 0 else -np.inf


class Manifest(Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    kind: Literal["network", "linear", "paragraph"] = "network"
    relations: list[Relation]
    entity_types: list[str]
    finds_entities: bool
    nested_mentions: bool
    whole_word_mentions: bool
    features: FeatureSettings
    own_knowledge: bool = False
    """Whether the folder holds a store that the model was trained with."""
    entities_given: Calibration = Calibration()
    raw_text: Calibration = Calibration()
    settings: dict[str, Any] = {}
    """The resolved settings of the training run."""
    checksums: dict[str, int] = {}
    """The CRC-32 of each file that extraction loads."""

    def type_index(self, entity_type: str | None) -> int:
        """The network's index for a type, or 0 for one that it does not know."""
        return self.entity_types.index(entity_type) + 1 if entity_type in self.entity_types else 0

    def type_name(self, index: int) -> str | None:
        return self.entity_types[index - 1] if index else None
