"""Scorers, one a benchmark."""

from relweave.evaluation.docred import Counts, Scores, score
from relweave.evaluation.pairing import as_entities_given, as_raw_text
from relweave.evaluation.report import Evaluation, evaluate_model, evaluate_predictions

__all__ = [
    "Counts",
    "Evaluation",
    "Scores",
    "as_entities_given",
    "as_raw_text",
    "evaluate_model",
    "evaluate_predictions",
    "score",
]
