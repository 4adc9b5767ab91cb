"""Evaluating a model, or a file of predictions, on gold documents."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from relweave.document import Document
from relweave.errors import ErrorHandler, InputError, raise_error
from relweave.evaluation.docred import Scores, score
from relweave.evaluation.pairing import as_entities_given, as_raw_text, match_entities, match_evidence, pair_documents


class Evaluation(NamedTuple):
    scores: dict[str, Scores]
    """Under `entities_given` and `raw_text` for a model, and under `predictions` for a file."""
    pairs_by_mode: dict[str, list[tuple[Document, Document]]]
    """The gold and predicted documents behind each of the scores."""

    @property
    def pairs(self) -> list[tuple[Document, Document]]:
        """Those behind the first."""
        return next(iter(self.pairs_by_mode.values()))

    def to_dict(self) -> dict[str, Any]:
        return {name: scores.to_dict() for name, scores in self.scores.items()}

    def on_gold_entities(self) -> list[Document]:
        """The gold documents with the predicted facts, less those whose ends match no gold entity."""
        documents = []
        for gold, predicted in self.pairs:
            matches = match_entities(gold, predicted)
            facts = [
                replace(
                    fact,
                    head=matches[fact.head.id],
                    tail=matches[fact.tail.id],
                    evidence=sorted(match_evidence(gold, predicted, fact.evidence)),
                )
                for fact in predicted.relations
                if fact.head.id in matches and fact.tail.id in matches
            ]
            documents.append(replace(gold, relations=facts))
        return documents


def evaluate_model(
    gold: Sequence[Document],
    predict: Callable[[Iterable[Document]], Iterable[Document]],
    training: Sequence[Document] | None = None,
    *,
    raw_text: bool = True,
) -> Evaluation:
    """Score `predict`, such as `Extractor.pipe`, with entities given and from raw text. Ign F1 needs `training`."""
    _check_gold(gold)
    views = {"entities_given": as_entities_given} | ({"raw_text": as_raw_text} if raw_text else {})
    pairs = {name: list(zip(gold, predict(map(view, gold)), strict=True)) for name, view in views.items()}
    return Evaluation({name: score(own, training) for name, own in pairs.items()}, pairs)


def evaluate_predictions(
    gold: Sequence[Document],
    predictions: Iterable[Document],
    training: Sequence[Document] | None = None,
    on_error: ErrorHandler = raise_error,
) -> Evaluation:
    """Score any system's documents. A gold document with no prediction counts as one in which nothing was found."""
    _check_gold(gold)
    pairs = list(pair_documents(gold, predictions, on_error))
    return Evaluation({"predictions": score(pairs, training)}, {"predictions": pairs})


def _check_gold(gold: Sequence[Document]) -> None:
    if not gold:
        raise InputError("there are no gold documents to score against")
    for document in gold:
        if document.entities is None:
            raise InputError("a gold document needs `entities` and `relations`", document.source)
