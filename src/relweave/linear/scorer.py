"""What the `linear` and `paragraph` presets have in common."""

from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any, NamedTuple, Protocol

from relweave.features.tokens import Array, Arrays
from relweave.linear.pairs import Instance, Reading

Chosen = Callable[[Reading, Instance], bool]
"""Whether an instance may be learned from."""


class Chances(NamedTuple):
    related: Array
    """For each instance, that its pair has any relation."""
    relations: Array
    """For each instance and relation, that it holds if any does."""


class Scorer(Protocol):
    def chances(self, reading: Reading, instances: Sequence[Instance], lowest: float) -> Iterator[Chances]:
        """For the instances in order, some at a time. Relations may be skipped where `related` is below `lowest`."""

    def state(self) -> tuple[Arrays, dict[str, Any]]:
        """Its weights, and the rest as JSON."""


class Sample(NamedTuple):
    """The instances to learn from: nearly all that are related, and a share of the many others."""

    by_document: list[tuple[Reading, list[Instance]]]
    related: int
    unrelated: int
    unrelated_share: float
    related_share: float

    def account(self) -> str:
        related, unrelated = (
            f"{count:,}" if share == 1 else f"a sample of {share:.0%} of {count:,}"
            for count, share in ((self.related, self.related_share), (self.unrelated, self.unrelated_share))
        )
        return f"Learning from {related} related and {unrelated} unrelated pairs in sentences."


def draw_sample(readings: Sequence[Reading], chosen: Chosen, *, most: int, ratio: int, seed: int) -> Sample:
    """`ratio` bounds the unrelated instances for each related one. Facts outside their evidence are neither."""

    def usable(reading: Reading) -> Iterator[tuple[Instance, bool]]:
        for instance in reading.instances():
            related = bool(reading.relations(instance))
            if (related or not reading.is_related(instance)) and chosen(reading, instance):
                yield instance, related

    counts = [0, 0]
    for reading in readings:
        for _, related in usable(reading):
            counts[related] += 1
    shares = [min(min(ratio * counts[True], 2 * most) / max(counts[False], 1), 1), min(most / max(counts[True], 1), 1)]
    random = Random(seed)
    drawn = [
        (one, [instance for instance, related in usable(one) if random.random() < shares[related]]) for one in readings
    ]
    return Sample([(reading, own) for reading, own in drawn if own], counts[True], counts[False], *shares)
