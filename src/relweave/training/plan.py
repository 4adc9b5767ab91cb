"""An experiment's plan: its data, and its variants of a preset."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from relweave.errors import InputError

Seeds = Annotated[list[int], Meta(min_length=1)]


class Variant(Struct, forbid_unknown_fields=True):
    name: Annotated[str, Meta(pattern=r"\w")]
    preset: str | None = None
    settings: dict[str, Any] = {}
    seeds: Seeds | None = None
    published: dict[str, float] = {}
    """Figures to print beside ours, by score."""


class Plan(Struct, kw_only=True, forbid_unknown_fields=True):
    preset: str = "default"
    train: Annotated[list[str], Meta(min_length=1)]
    dev: list[str] = []
    test: list[str] = []
    folds: Annotated[int, Meta(ge=2)] | None = None
    seeds: Seeds = msgspec.field(default_factory=lambda: [0])
    scores: list[str] = msgspec.field(default_factory=lambda: ["ign_f1", "f1"])
    settings: dict[str, Any] = {}
    variants: Annotated[list[Variant], Meta(min_length=1)]

    def __post_init__(self) -> None:
        if bool(self.test) == bool(self.folds):
            raise ValueError("a plan needs either `test` or `folds`")
        if len({folder_name(variant) for variant in self.variants}) < len(self.variants):
            raise ValueError("two variants have the same name")


def folder_name(variant: Variant) -> str:
    return "-".join(re.findall(r"\w+", variant.name.lower()))


def read_plan(path: Path) -> Plan:
    try:
        return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), Plan)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise InputError(f"not a plan: {error}", str(path)) from None
