"""Scoring a model on dev data, and fitting its confidence and threshold there."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from relweave.document import Document
from relweave.evaluation import as_entities_given, as_raw_text
from relweave.evaluation.docred import judge
from relweave.evaluation.pairing import match_entities
from relweave.extraction.extractor import Extractor
from relweave.extraction.manifest import Calibration, sigmoid
from relweave.extraction.model import AnyModel
from relweave.features.tokens import Array

_LOWEST_CONFIDENCE = 0.005
_PRIOR_STRENGTH = 2.0
_TRUSTED_FACTS = 20
_UNLABELLED_COST = 0.5
"""A fact that partial labels lack is as likely new as wrong."""
_THRESHOLDS = np.arange(5, 96) / 100


class Fit(NamedTuple):
    calibration: Calibration
    f1: float


def fit_on_dev(
    model: AnyModel, dev: Sequence[Document], view: Callable[[Document], Document], relations: list[str] | None = None
) -> Fit:
    """The calibration of a model's logits, and its F1, when it is shown this view of the documents."""
    plain = model.with_manifest(replace(model.manifest, entities_given=Calibration(), raw_text=Calibration()))
    pairs = zip(
        dev, Extractor(plain, relations=relations, threshold=_LOWEST_CONFIDENCE).pipe(map(view, dev)), strict=True
    )
    judged = [
        (fact.confidence, truth is not None, _UNLABELLED_COST if gold.partial and truth is None else 1)
        for gold, predicted in pairs
        for fact, truth in judge(*_knowable(gold, predicted))
    ]
    confidence, right, costs = np.array(judged, dtype=np.float64).reshape(-1, 3).T
    confidence = confidence.clip(1e-4, 1 - 1e-4)
    gold_count = sum(len({(f.head.id, f.tail.id, f.relation) for f in document.relations}) for document in dev)
    return fit_calibration(np.log(confidence / (1 - confidence)), right, gold_count, costs)


def _knowable(gold: Document, predicted: Document) -> tuple[Document, Document]:
    """Partial labels say nothing of a fact about a name that they lack."""
    if not gold.partial:
        return gold, predicted
    known = match_entities(gold, predicted)
    return gold, replace(
        predicted, relations=[f for f in predicted.relations if {f.head.id, f.tail.id} <= known.keys()]
    )


def calibrated(model: AnyModel, dev: Sequence[Document], *, raw_text: bool) -> AnyModel:
    def fitted(view: Callable[[Document], Document]) -> Calibration:
        best = fit_on_dev(model, dev, view).calibration
        return replace(best, threshold=max(best.threshold, model.manifest.settings.get("lowest_threshold", 0)))

    manifest = replace(model.manifest, entities_given=fitted(as_entities_given))
    if raw_text:
        manifest = replace(manifest, raw_text=fitted(as_raw_text))
    return model.with_manifest(manifest)


def fit_calibration(logits: Array, right: Array, gold_count: int, costs: Array | float = 1) -> Fit:
    """`costs` is how much each predicted fact counts against precision when the threshold is chosen."""
    scale, shift = _platt(logits, right)
    confidence = Calibration(scale, shift).confidence(logits)
    kept = confidence >= _THRESHOLDS[:, None]
    # A few dev facts say less of which predictions are right than the model's own confidence does.
    smoothed = (gold_count * right + _TRUSTED_FACTS * confidence) / (gold_count + _TRUSTED_FACTS)
    f1, lenient_f1 = (
        2 * (kept @ hits) / ((kept * cost).sum(axis=1) + gold_count) for hits, cost in ((right, 1), (smoothed, costs))
    )
    # Of the thresholds that tie, the one nearest to an even chance.
    best = np.argmax(lenient_f1 - 1e-9 * np.abs(_THRESHOLDS - 0.5))
    return Fit(Calibration(scale, shift, float(_THRESHOLDS[best])), float(f1.max()))


def _platt(logits: Array, right: Array) -> tuple[float, float]:
    """Logistic regression on the logit, drawn towards no change so that a few dev facts cannot distort it."""
    inputs = np.stack([logits, np.ones_like(logits)], axis=1)
    prior = np.array([1.0, 0.0])
    weights = prior.copy()
    # The loss never curves more than this, so these steps cannot overshoot as Newton's can.
    curvature = inputs.T @ inputs / 4 + _PRIOR_STRENGTH * np.eye(2)
    for _ in range(200):
        gradient = inputs.T @ (sigmoid(inputs @ weights) - right) + _PRIOR_STRENGTH * (weights - prior)
        weights -= np.linalg.solve(curvature, gradient)
    return round(max(float(weights[0]), 0.05), 4), round(float(weights[1]), 4)
