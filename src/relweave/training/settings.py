"""Training settings, presets, and `KEY=VALUE` overrides."""

from collections.abc import Callable, Mapping
from difflib import get_close_matches
from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from relweave.errors import UsageError
from relweave.features.settings import FeatureSettings, Positive
from relweave.linear.settings import LinearSettings, ParagraphSettings
from relweave.network.settings import NetworkSettings

if TYPE_CHECKING:
    from relweave.network.network import Network

Customiser = Callable[["Network"], None]
"""Changes a new network in place, for instance by replacing a part."""
Share = Annotated[float, Meta(ge=0, le=1)]
Rate = Annotated[float, Meta(ge=0)]


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Each is described in docs/training.md."""

    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 0
    epochs: Positive = 12
    batch_size: Positive | None = None
    encoder_learning_rate: Rate = 1.5e-4
    learning_rate: Rate = 1e-3
    warmup: Share = 0.05
    weight_decay: Rate = 0.05
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    knowledge_dropout: Share = 0.25
    name_swapping: Share = 0.5
    excerpts: Share = 0.25
    recasing: Share = 0.03
    balancing: Share = 0.25
    finding: Share = 1.0
    cache_descriptions: bool = False
    complete_repeats: Positive = 2
    short_repeats: Positive = 1
    long_share: Annotated[float, Meta(gt=0, le=1)] = 1
    unlabelled_name_weight: Share = 0.1
    soft_labels: bool = False
    lowest_threshold: Share = 0
    adding_rate: Share = 0.2
    checkpoint_seconds: Rate = 300
    features: FeatureSettings = FeatureSettings()
    network: NetworkSettings = NetworkSettings()

    def __post_init__(self) -> None:
        if self.cache_descriptions and not self.network.encode_descriptions:
            raise ValueError("cache_descriptions needs network.encode_descriptions")


# Table 1 of the MIUK paper, and none of our aids to training.
_MIUK = Settings(
    encoder="google-bert/bert-base-uncased",
    epochs=60,
    batch_size=16,
    encoder_learning_rate=1e-5,
    learning_rate=1e-5,
    weight_decay=0,
    knowledge_dropout=0,
    name_swapping=0,
    excerpts=0,
    recasing=0,
    balancing=0,
    finding=0.25,
    features=FeatureSettings(
        window_tokens=446, description_tokens=64, sentence_distances=False, anchors=48, anchor_tokens=64
    ),
    network=NetworkSettings(
        extensions=False,
        entity_width=100,
        pair_width=100,
        knowledge_width=100,
        reasoning_layers=0,
        dropout=0.2,
        tune_words=True,
        encode_descriptions=True,
    ),
)
AnySettings = Settings | LinearSettings | ParagraphSettings
PRESETS: dict[str, AnySettings] = {
    "default": Settings(),
    "miuk": _MIUK,
    "miuk-sentence": replace(
        _MIUK, epochs=15, network=replace(_MIUK.network, mention_view=False, one_fact_per_pair=True)
    ),
    "linear": LinearSettings(),
    "paragraph": ParagraphSettings(),
}


def resolve_settings(preset: str = "default", overrides: Mapping[str, Any] | None = None) -> AnySettings:
    """A preset with some values replaced. Keys are dotted, as in `network.dropout`, and values may be text."""
    if preset not in PRESETS:
        raise UsageError(f"there is no preset {preset!r}. The presets are: {', '.join(PRESETS)}")
    values = msgspec.to_builtins(PRESETS[preset])
    known = flatten(values)
    for key, value in (overrides or {}).items():
        if key not in known:
            nearest = [name for name in known if name.endswith(f".{key}")] or get_close_matches(key, known)
            raise UsageError(f"there is no setting {key!r} in the preset {preset}. Try: {', '.join(nearest or known)}")
        group, _, name = key.rpartition(".")
        (values[group] if group else values)[name] = value
    try:
        return msgspec.convert(values, type(PRESETS[preset]), strict=False)
    except msgspec.ValidationError as error:
        raise UsageError(f"wrong setting: {error}".replace("`$.", "`")) from None


def flatten(values: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in values.items():
        flat |= {f"{key}.{name}": inner for name, inner in value.items()} if isinstance(value, dict) else {key: value}
    return flat
