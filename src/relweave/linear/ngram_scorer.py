"""The `linear` preset: one regression says whether a pair is related, and others say how."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Any, Self

import msgspec
import numpy as np

from relweave.extraction.manifest import sigmoid
from relweave.features.tokens import Array, Arrays
from relweave.linear.hashed import Hashed, HashedWeights
from relweave.linear.ngrams import PairFeatures
from relweave.linear.pairs import Instance, Reading
from relweave.linear.roles import Roles
from relweave.linear.scorer import Chances

_INSTANCES_AT_ONCE = 1000


@dataclass
class NgramScorer:
    related: HashedWeights
    relations: HashedWeights
    roles: Roles

    def chances(self, reading: Reading, instances: Sequence[Instance], lowest: float) -> Iterator[Chances]:
        features = PairFeatures(reading, self.roles)
        for some in batched(map(features, instances), _INSTANCES_AT_ONCE):
            related = sigmoid(self.related.logits(Hashed.of(some))[:, 0])
            likely = np.flatnonzero(related >= lowest)
            relations = np.zeros((len(some), len(self.relations.bias)), dtype=np.float32)
            relations[likely] = sigmoid(self.relations.logits(Hashed.of(some[index] for index in likely)))
            yield Chances(related, relations)

    def state(self) -> tuple[Arrays, dict[str, Any]]:
        return self.related.arrays("related") | self.relations.arrays("relations"), {"roles": self.roles}

    @classmethod
    def from_state(cls, arrays: Mapping[str, Array], rest: Mapping[str, Any]) -> Self:
        related, relations = (HashedWeights.from_arrays(arrays, prefix) for prefix in ("related", "relations"))
        return cls(related, relations, msgspec.convert(rest["roles"], Roles))
