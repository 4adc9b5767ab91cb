"""Fitting the `linear` preset's scorer, and the name finder of both presets."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import batched
from random import Random

import numpy as np

from relweave.document import Document
from relweave.linear.hashed import Hashed, HashedWeights, Part
from relweave.linear.names import name_candidates
from relweave.linear.ngram_scorer import NgramScorer
from relweave.linear.ngrams import PairFeatures
from relweave.linear.pairs import Reading
from relweave.linear.regression import fit_weights, to_matrix
from relweave.linear.roles import collect_roles
from relweave.linear.scorer import Chosen, draw_sample
from relweave.linear.settings import LinearSettings, ParagraphSettings
from relweave.running.progress import Monitor

_UNRELATED_FOR_EACH = 8
_NAMELESS_WEIGHTS = {"related": 0.3, "relations": 0.05}
_NAME_CHARACTERS = 600_000
_NAME_REGULARISATION = 0.3
_ROWS_AT_ONCE = 5000


def fit_ngram_scorer(
    readings: Sequence[Reading], relations: Sequence[str], settings: LinearSettings, chosen: Chosen, monitor: Monitor
) -> NgramScorer:
    sample = draw_sample(readings, chosen, most=settings.most_examples, ratio=_UNRELATED_FOR_EACH, seed=settings.seed)
    monitor.say(sample.account())
    roles = collect_roles(readings)
    # A pair counts once however often it is met, so that a few famous ones do not decide the rest.
    met = Counter(reading.pair(instance) for reading, own in sample.by_document for instance in own)
    labels: list[list[str]] = []
    weights: list[float] = []

    def examples() -> Iterator[list[Part]]:
        for reading, instances in sample.by_document:
            features = PairFeatures(reading, roles)
            for instance in instances:
                own = reading.relations(instance)
                weight = (1 if own or not reading.document.partial else settings.unlabelled_weight) / met[
                    reading.pair(instance)
                ]
                # Each is also learned without what is known of its names, since users' names are mostly new.
                labels.extend([own, own])
                weights.extend([weight, weight])
                yield from (features(instance), features(instance, nameless=True))

    matrix = to_matrix(map(Hashed.of, batched(examples(), _ROWS_AT_ONCE)))
    related = np.flatnonzero([bool(own) for own in labels])
    rows: dict[str, list[int]] = {relation: [] for relation in relations}
    for row, index in enumerate(related):
        for relation in labels[index]:
            rows[relation].append(row)
    classes = [np.array(own, dtype=np.int64) for own in rows.values()]
    weighed = {stage: np.resize([1, nameless], len(weights)) * weights for stage, nameless in _NAMELESS_WEIGHTS.items()}
    fit = partial(fit_weights, regularisation=settings.regularisation, seed=settings.seed)
    whether = fit(matrix, [related], weighed["related"], min_count=3)
    which = fit(matrix[related], classes, weighed["relations"][related], min_count=1)
    bias = whether.bias + np.float32(np.log(max(sample.unrelated_share, 1e-9) / sample.related_share))
    return NgramScorer(whether._replace(bias=bias), which, roles)


def fit_name_finder(documents: Sequence[Document], settings: LinearSettings | ParagraphSettings) -> HashedWeights:
    """On a sample of the sentences. Those of a document without any labelled name teach nothing."""
    named = [document for document in documents if document.entities or not document.partial]
    share = _NAME_CHARACTERS / max(sum(len(document.text) for document in named), 1)
    random = Random(settings.seed)
    is_name: list[bool] = []
    weights: list[float] = []

    def examples() -> Iterator[list[Part]]:
        for document in named:
            mentions = {(one.start, one.end) for entity in document.entities or [] for one in entity.mentions}
            covered = bytearray(len(document.text))
            for start, end in mentions:
                covered[start:end] = b"\1" * (end - start)
            for sentence in (sentence for sentence in document.sentences or [] if random.random() < share):
                for span, parts in name_candidates(document.text, sentence):
                    is_name.append(span in mentions)
                    sure = not document.partial or covered.find(1, *span) >= 0
                    weights.append(1 if sure else settings.unlabelled_weight**2)
                    yield parts

    matrix = to_matrix(map(Hashed.of, batched(examples(), _ROWS_AT_ONCE)))
    names = [np.flatnonzero(is_name)]
    return fit_weights(
        matrix, names, np.array(weights), regularisation=_NAME_REGULARISATION, min_count=3, seed=settings.seed
    )
