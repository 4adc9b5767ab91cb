"""Precision and recall by entity pair, over all thresholds."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from relweave.features.tokens import Array
from relweave.held_out.split import Halves, Split
from relweave.linear.scorer import Chosen, Scorer

_LOWEST_CHANCE = 0.005

_Pair = tuple[str, str]


class Curve(NamedTuple):
    precision: Array
    recall: Array
    facts: int
    """The withheld facts that there were to find."""

    def best(self) -> tuple[float, float, float]:
        """Precision, recall and F1, where F1 is highest."""
        if not len(self.recall):
            return 0.0, 0.0, 0.0
        f1 = 2 * self.precision * self.recall / np.maximum(self.precision + self.recall, 1e-12)
        place = f1.argmax()
        return float(self.precision[place]), float(self.recall[place]), float(f1[place])


class Curves(NamedTuple):
    related: Curve
    """Over the pairs that have a withheld fact, as in the paper."""
    every: Curve
    """With the unrelated pairs too."""


def score_withheld(scorer: Scorer, relations: Sequence[str], halves: Halves, split: Split, counted: Chosen) -> Curves:
    """A pair's chance of a relation is the highest that any of its sentences gives."""
    if_related: dict[tuple[_Pair, str], float] = {}
    outright: dict[tuple[_Pair, str], float] = {}
    gold: dict[_Pair, set[str]] = {}
    for reading in halves.readings:
        instances = [one for one in reading.instances() if not split.trains_on(reading, one) and counted(reading, one)]
        pairs = map(reading.pair, instances)
        for related, which in scorer.chances(reading, instances, 0):
            for chance, row, pair in zip(related, which, pairs, strict=False):
                if pair in halves.withheld:
                    gold[pair] = halves.withheld[pair]
                    _keep_highest(if_related, pair, relations, row / max(1 - np.prod(1 - row), 1e-6))
                if chance >= _LOWEST_CHANCE:
                    _keep_highest(outright, pair, relations, chance * row)
    return Curves(curve(if_related, gold), curve(outright, gold))


def _keep_highest(best: dict[tuple[_Pair, str], float], pair: _Pair, relations: Sequence[str], chances: Array) -> None:
    for number in np.flatnonzero(chances >= _LOWEST_CHANCE).tolist():
        key = pair, relations[number]
        best[key] = max(best.get(key, 0), float(chances[number]))


def curve(chances: Mapping[tuple[_Pair, str], float], gold: Mapping[_Pair, set[str]]) -> Curve:
    """A point for each distinct chance, since no threshold can part equal ones."""
    facts = sum(map(len, gold.values()))
    values = np.fromiter(chances.values(), dtype=np.float64)
    order = np.argsort(-values)
    right = np.array([relation in gold.get(pair, ()) for pair, relation in chances], dtype=bool)[order].cumsum()
    points = np.flatnonzero(np.diff(values[order], append=-1))
    return Curve(right[points] / (points + 1), right[points] / max(facts, 1), facts)
