"""Linear weights on hashed features."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from relweave.features.tokens import Array, Arrays

Part = tuple[str, ...]
"""Features that share one unit of weight, so that a long part does not outweigh a short one."""


def feature_keys(features: Iterable[str]) -> Array:
    return np.fromiter(map(zlib.crc32, map(str.encode, features)), dtype=np.uint32)


class Hashed(NamedTuple):
    """Examples as sums of parts. A part that several share is held once."""

    keys: Array
    values: Array
    part_edges: Array
    """Where each part's keys and values start, and where the last one's end."""
    parts: Array
    example_edges: Array
    """The same for each example's entries in `parts`."""

    @classmethod
    def of(cls, examples: Iterable[Sequence[Part]]) -> Self:
        numbers: dict[Part, int] = {}
        own = [[numbers.setdefault(part, len(numbers)) for part in parts if part] for parts in examples]
        sizes = np.fromiter(map(len, numbers), dtype=np.int64)
        return cls(
            feature_keys(chain.from_iterable(numbers)),
            np.repeat(sizes.astype(np.float32) ** -0.5, sizes),
            np.cumsum([0, *sizes.tolist()]),
            np.fromiter(chain.from_iterable(own), dtype=np.int64),
            np.cumsum([0, *map(len, own)]),
        )


class HashedWeights(NamedTuple):
    keys: Array
    """In order."""
    weights: Array
    """A row for each key, and a column for each class."""
    bias: Array

    def logits(self, examples: Hashed) -> Array:
        if not (len(examples.parts) and len(self.keys)):
            return np.tile(self.bias, (len(examples.example_edges) - 1, 1))
        rows = np.minimum(np.searchsorted(self.keys, examples.keys), len(self.keys) - 1)
        weighted = self.weights[rows] * (examples.values * (self.keys[rows] == examples.keys))[:, None]
        of_parts = np.add.reduceat(weighted, examples.part_edges[:-1])
        logits: Array = np.add.reduceat(of_parts[examples.parts], examples.example_edges[:-1]) + self.bias
        return logits

    def arrays(self, prefix: str) -> Arrays:
        return {f"{prefix}.{name}": array for name, array in self._asdict().items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], prefix: str) -> Self:
        return cls(*(arrays[f"{prefix}.{name}"] for name in cls._fields))
