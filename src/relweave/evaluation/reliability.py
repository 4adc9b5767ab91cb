"""How well confidence matches the share of facts that are right."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from relweave.document import Document
from relweave.evaluation.docred import judge


class Tenth(NamedTuple):
    confidence: float
    precision: float
    facts: int


def reliability(pairs: Sequence[tuple[Document, Document]]) -> list[Tenth]:
    """The facts in each tenth of the confidence scale, from 0.1 up. A fact without a confidence has 1."""
    tenths = defaultdict(list)
    for fact, truth in (judged for pair in pairs for judged in judge(*pair)):
        confidence = 1.0 if fact.confidence is None else fact.confidence
        tenths[min(int(confidence * 10), 9)].append((confidence, truth is not None))
    return [
        Tenth(fmean(sure for sure, _ in own), fmean(right for _, right in own), len(own))
        for tenth, own in sorted(tenths.items())
        if tenth
    ]


def calibration_error(tenths: Sequence[Tenth]) -> float:
    """The expected calibration error: the gap between confidence and precision, averaged over facts."""
    gaps = sum(one.facts * abs(one.confidence - one.precision) for one in tenths)
    return gaps / max(sum(one.facts for one in tenths), 1)
