"""The network's shape."""

from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

Width = Annotated[int, Meta(ge=4)]


class NetworkSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Each is described in docs/training.md."""

    extensions: bool = True
    entity_width: Width = 256
    pair_width: Width = 160
    knowledge_width: Width = 96
    reasoning_layers: Annotated[int, Meta(ge=0)] = 2
    dropout: Annotated[float, Meta(ge=0, lt=1)] = 0.1
    tune_words: bool = False
    encode_descriptions: bool = False
    mention_view: bool = True
    concept_attention: bool = False
    cross_view: bool = True
    mixed_attention: bool = True
    one_fact_per_pair: bool = False

    def __post_init__(self) -> None:
        if not self.extensions and not self.entity_width == self.pair_width == self.knowledge_width:
            raise ValueError("without extensions, entity_width, pair_width and knowledge_width must be equal")


class Sizes(NamedTuple):
    """What the labels and the features fix."""

    relations: int
    types: int
    """Index 0 is "no type"."""
    shapes: int
    anchors: int
    distances: int
    likenesses: int
    mention_tokens: int
