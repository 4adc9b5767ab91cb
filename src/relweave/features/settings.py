"""The settings that training and extraction must agree on."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Positive = Annotated[int, Meta(ge=1)]


class FeatureSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Each is described in docs/training.md."""

    window_tokens: Annotated[int, Meta(ge=16)] = 510
    mention_tokens: Positive = 24
    description_tokens: Positive = 32
    top_concepts: Annotated[int, Meta(ge=1, le=16)] = 3
    concept_weights: Literal["proportional", "softmax", "uniform"] = "proportional"
    entity_descriptions: bool = True
    concept_descriptions: bool = True
    sentence_distances: bool = True
    anchors: Annotated[int, Meta(ge=0)] = 0
    anchor_tokens: Annotated[int, Meta(ge=0)] = 0
