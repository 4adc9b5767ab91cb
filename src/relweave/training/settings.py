"""Training settings, presets, and `KEY=VALUE` overrides."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from relweave.errors import UsageError
from relweave.features.settings import FeatureSettings, Positive
from relweave.network.settings import NetworkSettings

Share = Annotated[float, Meta(ge=0, le=1)]
Rate = Annotated[float, Meta(ge=0)]


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Each is described in docs/training.md."""

    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 0
    epochs: Positive = 12
    batch_size: Positive = 4
    encoder_learning_rate: Rate = 1.5e-4
    learning_rate: Rate = 1e-3
    warmup: Share = 0.05
    weight_decay: Rate = 0.05
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    knowledge_dropout: Share = 0.25
    name_swapping: Share = 0.5
    excerpts: Share = 0.25
    complete_repeats: Positive = 2
    unlabelled_name_weight: Share = 0.1
    checkpoint_seconds: Rate = 300
    features: FeatureSettings = FeatureSettings()
    network: NetworkSettings = NetworkSettings()


PRESETS = {"default": Settings()}


def resolve_settings(preset: str = "default", overrides: Mapping[str, Any] | None = None) -> Settings:
    """A preset with some values replaced. Keys are dotted, as in `network.dropout`, and values may be text."""
    if preset not in PRESETS:
        raise UsageError(f"there is no preset {preset!r}. The presets are: {', '.join(PRESETS)}")
    values = msgspec.to_builtins(PRESETS[preset])
    known = flatten(values)
    for key, value in (overrides or {}).items():
        if key not in known:
            nearest = [name for name in known if name.endswith(f".{key}")] or get_close_matches(key, known)
            raise UsageError(f"there is no setting {key!r}. Try: {', '.join(nearest or known)}")
        group, _, name = key.rpartition(".")
        (values[group] if group else values)[name] = value
    try:
        return msgspec.convert(values, Settings, strict=False)
    except msgspec.ValidationError as error:
        raise UsageError(f"wrong setting: {error}".replace("`$.", "`")) from None


def flatten(values: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in values.items():
        flat |= {f"{key}.{name}": inner for name, inner in value.items()} if isinstance(value, dict) else {key: value}
    return flat
