"""Fitting hashed weights by logistic regression, one class against the rest."""

import warnings
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, vstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from relweave.features.tokens import Array
from relweave.linear.hashed import Hashed, HashedWeights

_MOST_WEIGHTS = 30_000_000
_MOST_OTHERS = 15_000
_SURE = 8.0


def to_matrix(batches: Iterable[Hashed]) -> Any:
    """A row for each example, and a column for each possible key."""
    rows = []
    for keys, values, part_edges, parts, example_edges in batches:
        seen, columns = np.unique(keys, return_inverse=True)
        of_parts = csr_matrix((values, columns, part_edges), (len(part_edges) - 1, len(seen)))
        shape = (len(example_edges) - 1, len(part_edges) - 1)
        own = csr_matrix((np.ones(len(parts), dtype=np.float32), parts, example_edges), shape) @ of_parts
        rows.append(csr_matrix((own.data, seen[own.indices], own.indptr), (shape[0], 2**32)))
    return vstack(rows, format="csr")


def fit_weights(
    matrix: Any, classes: list[Array], weights: Array, *, regularisation: float, min_count: int, seed: int
) -> HashedWeights:
    """`classes` holds the rows of each class. A feature needs `min_count` rows."""
    keys, counts = np.unique(matrix.indices.astype(np.uint32), return_counts=True)
    columns = np.searchsorted(keys.astype(np.int64), matrix.indices).astype(np.int32)
    commonest = np.argsort(-counts, kind="stable")[: _MOST_WEIGHTS // len(classes)]
    kept = np.sort(commonest[counts[commonest] >= min(min_count, int(counts.max()))])
    matrix = csr_matrix((matrix.data, columns, matrix.indptr), (matrix.shape[0], len(keys)))[:, kept]
    fit = partial(_fit_class, matrix, weights, regularisation, seed, sample=len(classes) > 1)
    # In turn, since liblinear has one random state for all threads.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        warnings.filterwarnings("ignore", "The (solver 'liblinear'|parameter 'dual') was deprecated", FutureWarning)
        fitted, bias = zip(*map(fit, classes), strict=True)
    return HashedWeights(keys[kept], np.stack(fitted, axis=1), np.array(bias, dtype=np.float32))


def _fit_class(
    matrix: Any, weights: Array, regularisation: float, seed: int, own: Array, *, sample: bool
) -> tuple[Array, float]:
    others = np.setdiff1d(np.arange(matrix.shape[0]), own)
    if not (len(own) and len(others)):
        return np.zeros(matrix.shape[1], dtype=np.float16), _SURE if len(own) else -_SURE
    share = min(_MOST_OTHERS / len(others), 1) if sample else 1
    others = np.random.default_rng(seed).permutation(others)[: round(share * len(others))]
    rows = np.concatenate([own, others])
    model = LogisticRegression(
        alpha=regularisation, solver="liblinear", dual=True, tol=0.1, max_iter=30, random_state=seed
    )
    model.fit(matrix[rows], np.arange(len(rows)) < len(own), np.concatenate([weights[own], weights[others] / share]))
    return model.coef_[0].astype(np.float16), float(model.intercept_[0])
