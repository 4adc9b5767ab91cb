"""Fitting the paper's classifier."""

import warnings
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from relweave.document import Document
from relweave.errors import InputError, needs_extra
from relweave.features.tokens import Array
from relweave.linear.pairs import Instance, Reading
from relweave.linear.paragraph import ParagraphFeatures, ParagraphScorer, known_flow
from relweave.linear.scorer import Chosen, draw_sample
from relweave.linear.sentence_vectors import ParagraphVectors, SentenceVectors, TagVectors
from relweave.linear.settings import ParagraphSettings
from relweave.running.progress import Monitor

with needs_extra("paragraph"):
    from gensim.models import Word2Vec
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression

_UNRELATED_FOR_EACH = 2
_NEVER = -30.0


def pretrain(documents: Iterable[Document], settings: ParagraphSettings) -> SentenceVectors:
    if settings.sentence_features == "pos":
        return TagVectors(settings)
    sentences = (one.text[start:end] for one in documents for start, end in one.sentences or [])
    return ParagraphVectors.pretrain(sentences, settings)


def in_long_paragraph(settings: ParagraphSettings) -> Chosen:
    @lru_cache(maxsize=1)
    def sentences(reading: Reading) -> set[int]:
        return {index for own in reading.sentences.paragraphs if len(own) >= settings.min_sentences for index in own}

    return lambda reading, instance: instance.sentence in sentences(reading)


def fit_paragraph_scorer(
    readings: Sequence[Reading],
    relations: Sequence[str],
    sentences: SentenceVectors,
    settings: ParagraphSettings,
    chosen: Chosen,
    monitor: Monitor,
) -> ParagraphScorer:
    long_enough = in_long_paragraph(settings)

    def usable(reading: Reading, instance: Instance) -> bool:
        return long_enough(reading, instance) and chosen(reading, instance)

    sample = draw_sample(readings, usable, most=settings.most_examples, ratio=_UNRELATED_FOR_EACH, seed=settings.seed)
    if not sample.related:
        raise InputError(f"no fact lies in a paragraph of {settings.min_sentences} sentences: set min_sentences=1")
    monitor.say(f"{sample.account()} Paragraphs of under {settings.min_sentences} sentences are left out.")
    features = ParagraphFeatures(sentences, _embed_relations(readings, relations, settings))
    numbers, unrelated = {relation: number for number, relation in enumerate(relations)}, len(relations)
    blocks, classes, weights = [], [], []
    for reading, instances in sample.by_document:
        vectors, rows, marks = features(reading, instances, known_flow(reading, relations))
        own = [
            (place, number)
            for place, instance in enumerate(instances)
            for number in [numbers[relation] for relation in reading.relations(instance)] or [unrelated]
        ]
        blocks.append(np.hstack([vectors[rows], marks])[[place for place, _ in own]])
        classes += [number for _, number in own]
        weights += [
            settings.unlabelled_weight if number == unrelated and reading.document.partial else 1 for _, number in own
        ]
    matrix, bias = _softmax_regression(np.vstack(blocks), classes, weights, unrelated + 1, settings)
    bias[unrelated] += np.log(sample.related_share / max(sample.unrelated_share, 1e-9))
    return ParagraphScorer(features, relations, matrix, bias)


def _embed_relations(readings: Sequence[Reading], relations: Sequence[str], settings: ParagraphSettings) -> Array:
    """As words are embedded, with each paragraph's relations in order as a sentence."""
    vectors = np.zeros((len(relations), settings.vector_size if settings.flow else 0), dtype=np.float32)
    flows = ((known_flow(reading, relations), reading.sentences.paragraphs) for reading in readings)
    sequences = [[number for index in own for _, number in flow.get(index, ())] for flow, each in flows for own in each]
    if settings.flow and any(sequences):
        options = {"window": settings.window, "epochs": settings.epochs, "seed": settings.seed}
        words = Word2Vec(
            [*filter(None, sequences)], vector_size=settings.vector_size, min_count=1, workers=1, **options
        ).wv
        vectors[words.index_to_key] = words.get_normed_vectors()
        # What all relations share would drown what tells them apart.
        if len(words) > 1:
            vectors[words.index_to_key] -= vectors[words.index_to_key].mean(axis=0)
    return vectors


def _softmax_regression(
    inputs: Array, classes: list[int], weights: list[float], count: int, settings: ParagraphSettings
) -> tuple[Array, Array]:
    matrix, bias = np.zeros((inputs.shape[1], count), dtype=np.float32), np.full(count, _NEVER, dtype=np.float32)
    seen = sorted(set(classes))
    bias[seen] = 0
    if len(seen) > 1:
        centre = inputs.mean(axis=0)  # L-BFGS needs far fewer steps
        inputs -= centre
        with (
            warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
            warnings.catch_warnings(action="ignore", category=UserWarning),
        ):
            model = LogisticRegression(alpha=settings.regularisation, solver="lbfgs").fit(inputs, classes, weights)
        fitted = seen[-len(model.coef_) :]  # of two classes, only the second has weights
        matrix[:, fitted], bias[fitted] = model.coef_.T, model.intercept_ - model.coef_ @ centre
    return matrix, bias
