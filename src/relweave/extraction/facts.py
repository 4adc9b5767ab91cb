"""From pair scores to facts with their evidence."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from relweave.extraction.manifest import Relation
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


class Reading(NamedTuple):
    """A window, ready for finding facts."""

    encoded: Encoded
    present: dict[int, Participant]
    namings: dict[int, int]
    """For each carried entity, a sentence that names it, as its pronouns' do not."""


def find_facts(model: Model, lowest_logits: Array, reading: Reading) -> list[Candidate]:
    """The facts of one window whose logit passes their relation's entry in `lowest_logits`."""
    encoded, present, namings = reading
    sentences = window_sentences(encoded.tokens, encoded.window)
    places = {sentence: place for place, sentence in enumerate(sentences)}
    mentioned_in = {
        index: sorted({places[sentence] for sentence in encoded.tokens.sentences[entity.spans[:, 0]].tolist()})
        for index, entity in present.items()
    }
    found = []
    for group in _groups(list(present)):
        outputs = model.relate(encoded, [present[index] for index in group])
        logits, evidence_logits = outputs["relation_logits"], outputs["evidence_logits"]
        for position in np.flatnonzero(logits > lowest_logits).tolist():
            pair, relation = divmod(position, logits.shape[2])
            row, column = divmod(pair, len(group))
            if row != column:
                head, tail = group[row], group[column]
                chosen = _evidence(evidence_logits[row, column].tolist(), mentioned_in[head], mentioned_in[tail])
                evidence = {sentences[i] for i in chosen} | {namings[end] for end in (head, tail) if end in namings}
                found.append(Candidate(head, tail, relation, logits.item(position), sorted(evidence)))
    return list(_without_crossed_wires(found, mentioned_in, model.manifest.relations))


def _without_crossed_wires(
    found: list[Candidate], mentioned_in: dict[int, list[int]], relations: Sequence[Relation]
) -> Iterator[Candidate]:
    """In "A was born in 1950. B was born in 1961.", A's own date and that date's own person rule out (A, 1961)."""
    paired_heads, paired_tails = set(), set()
    for fact in sorted(found, key=lambda fact: -fact.logit):
        head, tail = (fact.head, fact.relation), (fact.tail, fact.relation)
        if not set(mentioned_in[fact.head]).isdisjoint(mentioned_in[fact.tail]):
            paired_heads.add(head)
            paired_tails.add(tail)
        elif relations[fact.relation].single_valued and head in paired_heads and tail in paired_tails:
            continue
        yield fact


def _groups(entities: list[int]) -> list[list[int]]:
    """Groups of bounded size in which every two entities meet, since memory grows with a group's square."""
    if len(entities) <= _MOST_AT_ONCE:
        return [entities] if len(entities) > 1 else []
    half = _MOST_AT_ONCE // 2
    blocks = [entities[start : start + half] for start in range(0, len(entities), half)]
    return [one + other for one, other in combinations(blocks, 2)]


def _evidence(logits: list[float], *ends: Sequence[int]) -> set[int]:
    """The likely sentences, and enough more that each end is named in one."""
    chosen = {place for place, logit in enumerate(logits) if logit > 0}
    for places in ends:
        if chosen.isdisjoint(places):
            chosen.add(max(places, key=logits.__getitem__))
    return chosen
