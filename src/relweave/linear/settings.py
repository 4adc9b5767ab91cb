"""The settings of the presets that have no network. Each is described in docs/distant.md."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from relweave.features.settings import Positive


class _Shared(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 0
    regularisation: Annotated[float, Meta(gt=0)] = 0.1
    unlabelled_weight: Annotated[float, Meta(gt=0, le=1)] = 0.3
    most_examples: Positive = 50_000


class LinearSettings(_Shared, frozen=True, kw_only=True):
    pass


class ParagraphSettings(_Shared, frozen=True, kw_only=True):
    """These defaults are the paper's."""

    sentence_features: Literal["pv-dm", "pos"] = "pv-dm"
    flow: bool = True
    min_sentences: Positive = 2
    vector_size: Positive = 400
    window: Positive = 5
    min_count: Positive = 1
    epochs: Positive = 10
    alpha: Annotated[float, Meta(gt=0)] = 0.025
    min_alpha: Annotated[float, Meta(ge=0)] = 0.002
