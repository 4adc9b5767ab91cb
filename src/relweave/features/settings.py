"""The settings that training and extraction must agree on."""

from typing import Annotated

from msgspec import Meta, Struct

Positive = Annotated[int, Meta(ge=1)]


class FeatureSettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    window_tokens: Annotated[int, Meta(ge=16)] = 510
    """The longest text that is read in one pass."""
    mention_tokens: Positive = 24
    """The longest mention that the model can find. Given mentions can be of any length."""
    description_tokens: Positive = 32
    top_concepts: Positive = 3
