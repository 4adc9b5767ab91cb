"""The network's shape."""

from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

Width = Annotated[int, Meta(ge=4)]


class NetworkSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    entity_width: Width = 256
    pair_width: Width = 160
    knowledge_width: Width = 96
    reasoning_layers: Annotated[int, Meta(ge=0)] = 2
    dropout: Annotated[float, Meta(ge=0, lt=1)] = 0.1


class Sizes(NamedTuple):
    """What the labels and the features fix."""

    relations: int
    types: int
    """Index 0 is "no type"."""
    shapes: int
    distances: int
    likenesses: int
    mention_tokens: int
