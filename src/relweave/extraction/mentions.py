"""From span scores to mentions, and from link scores to groups of mentions."""

from collections.abc import Callable, Sequence

import numpy as np

from relweave.document import Span
from relweave.extraction.manifest import Manifest, sigmoid
from relweave.extraction.model import Encoded
from relweave.features.tokens import Array

_LOWEST_MENTION_LOGIT = -0.5


def find_mentions(encoded: Encoded, manifest: Manifest, first_token: int) -> list[Span]:
    """The best token ranges from `first_token` on that do not clash, in order."""
    logits = encoded.outputs["span_logits"]
    allowed = encoded.tokens.mention_candidates(
        encoded.window, logits.shape[1], whole_words=manifest.whole_word_mentions
    )
    offsets, lengths = np.nonzero(allowed & (logits > _LOWEST_MENTION_LOGIT))
    best = np.argsort(-logits[offsets, lengths], kind="stable")
    starts = offsets[best] + encoded.window.start
    clash = _cross if manifest.nested_mentions else _overlap
    chosen: list[Span] = []
    for span in zip(starts.tolist(), (starts + lengths[best] + 1).tolist(), strict=True):
        if span[0] >= first_token and not any(clash(span, other) for other in chosen):
            chosen.append(span)
    return sorted(chosen)


def _overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _cross(one: Span, other: Span) -> bool:
    return one[0] < other[0] < one[1] < other[1] or other[0] < one[0] < other[1] < one[1]


def group_mentions(
    link_logits: Array, seeds: Sequence[list[int]], apart: Callable[[int, int], bool]
) -> list[list[int]]:
    """Merge the seed groups by average link while that is likelier than not, never joining two that are `apart`."""
    groups = [list(seed) for seed in seeds]
    members = np.zeros((len(groups), len(link_logits)), dtype=np.float32)
    for index, group in enumerate(groups):
        members[index, group] = 1
    sizes = members.sum(axis=1)
    totals = members @ sigmoid(link_logits) @ members.T
    np.fill_diagonal(totals, -np.inf)
    while True:
        averages = totals / np.outer(sizes, sizes)
        keep, drop = sorted(divmod(int(averages.argmax()), len(groups)))
        if not averages[keep, drop] > 0.5:
            return [sorted(group) for group in groups if group]
        if any(apart(one, other) for one in groups[keep] for other in groups[drop]):
            totals[keep, drop] = totals[drop, keep] = -np.inf
            continue
        groups[keep], groups[drop] = groups[keep] + groups[drop], []
        sizes[keep] += sizes[drop]
        totals[keep] = totals[:, keep] = totals[keep] + totals[drop]
        totals[drop] = totals[:, drop] = -np.inf
