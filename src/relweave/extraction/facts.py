"""From pair scores to facts with their evidence."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from relweave.extraction.model import Encoded, Model, Participant
from relweave.features.pairs import window_sentences
from relweave.features.tokens import Array

_MOST_AT_ONCE = 64


class Candidate(NamedTuple):
    head: int
    tail: int
    relation: int
    logit: float
    evidence: list[int]


def find_facts(
    model: Model, encoded: Encoded, present: dict[int, Participant], lowest_logits: Array
) -> Iterator[Candidate]:
    """The facts of one window whose logit passes their relation's entry in `lowest_logits`."""
    sentences = window_sentences(encoded.tokens, encoded.window)
    places = {sentence: place for place, sentence in enumerate(sentences)}
    mentioned_in = {
        index: [places[sentence] for sentence in encoded.tokens.sentences[entity.spans[:, 0]].tolist()]
        for index, entity in present.items()
    }
    for group in _groups(list(present)):
        outputs = model.relate(encoded, [present[index] for index in group])
        logits = outputs["relation_logits"]
        for position in np.flatnonzero(logits > lowest_logits).tolist():
            pair, relation = divmod(position, logits.shape[2])
            row, column = divmod(pair, len(group))
            if row != column:
                head, tail = group[row], group[column]
                chosen = _evidence(
                    outputs["evidence_logits"][row, column].tolist(), mentioned_in[head], mentioned_in[tail]
                )
                yield Candidate(head, tail, relation, logits.item(position), [sentences[place] for place in chosen])


def _groups(entities: list[int]) -> list[list[int]]:
    """Groups of bounded size in which every two entities meet, since memory grows with a group's square."""
    if len(entities) <= _MOST_AT_ONCE:
        return [entities] if len(entities) > 1 else []
    half = _MOST_AT_ONCE // 2
    blocks = [entities[start : start + half] for start in range(0, len(entities), half)]
    return [one + other for one, other in combinations(blocks, 2)]


def _evidence(logits: list[float], *ends: Sequence[int]) -> list[int]:
    """The likely sentences, and enough more that each end is named in one."""
    chosen = {place for place, logit in enumerate(logits) if logit > 0}
    for places in ends:
        if chosen.isdisjoint(places):
            chosen.add(max(places, key=logits.__getitem__))
    return sorted(chosen)
