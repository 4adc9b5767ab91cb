from random import Random

import numpy as np
import pytest

from helpers import mention_texts, mentoring_documents
from relweave import Document, Entity, Fact, Mention
from relweave.extraction.manifest import sigmoid
from relweave.text.segments import segment
from relweave.training.calibration import fit_calibration
from relweave.training.name_swapping import NameSwapper
from relweave.training.rules import apply_rules, learn_rules


def graph(*facts):
    entities = [Entity(id=index, mentions=[Mention(index, index + 1)]) for index in range(3)]
    relations = [Fact(entities[head], entities[tail], relation, evidence=[head]) for head, relation, tail in facts]
    return Document(text="abc", entities=entities, relations=relations)


def test_inverses_and_chains_are_learned_but_not_what_holds_half_the_time():
    chain = [(0, "in", 1), (1, "in", 2), (0, "in", 2), (1, "holds", 0), (2, "holds", 1), (2, "holds", 0)]
    rules = learn_rules([graph(*chain), graph(*chain, (0, "near", 1))] * 10)
    completed = apply_rules(graph(*chain[:2]), rules).relations
    assert {(fact.head.id, fact.relation, fact.tail.id) for fact in completed} == set(chain)
    assert [fact.evidence for fact in completed if (fact.head.id, fact.tail.id) == (0, 2)] == [[0, 1]]


def test_a_rule_needs_enough_cases():
    rules = learn_rules([graph((0, "in", 1), (1, "holds", 0))] * 3)
    assert len(apply_rules(graph((0, "in", 1)), rules).relations) == 1


def test_swapped_names_keep_their_spans_and_their_links():
    records = mentoring_documents(60, 0)
    records.append(
        {"text": "Bartholomew left.", "entities": [{"type": "PERSON", "mentions": [{"start": 0, "end": 11}]}]}
    )
    documents = [segment(Document.from_dict(record)) for record in records]
    swap = NameSwapper(documents)
    swapped = [swap(document, Random(seed)) for seed, document in enumerate(documents * 3)]
    assert any(len(after.text) != len(before.text) for before, after in zip(documents * 3, swapped, strict=True))
    for document in swapped:
        assert document.sentences[-1][1] == len(document.text)
        for names in mention_texts(document):
            assert set(names) == {names[0]}
            assert names[0] in document.text.replace(".", "").split()


def test_calibration_recovers_the_true_chances_and_the_best_threshold():
    random = np.random.default_rng(0)
    logits = random.uniform(-4, 8, 20_000)
    right = (random.random(len(logits)) < sigmoid(0.5 * logits - 1)).astype(float)
    calibration, f1 = fit_calibration(logits, right, int(right.sum()))
    assert (calibration.scale, calibration.shift) == pytest.approx((0.5, -1), abs=0.05)
    # With true chances, the best threshold is half of the best F1.
    assert calibration.threshold == pytest.approx(f1 / 2, abs=0.06)


def test_unlabelled_facts_that_count_as_half_an_error_lower_the_threshold():
    logits = np.repeat([2.0, -0.85], 100)
    right = np.array([1.0] * 90 + [0] * 10 + [1] * 30 + [0] * 70)
    strict, lenient = (fit_calibration(logits, right, 120, costs) for costs in (1, (1 + right) / 2))
    assert lenient.calibration.threshold < 0.32 < strict.calibration.threshold
    assert lenient.f1 == strict.f1 == pytest.approx(2 * 90 / 220)


def test_a_shy_model_gets_a_low_threshold_even_if_a_tiny_dev_set_has_no_hit():
    calibration, _ = fit_calibration(np.full(4, -1.0), np.zeros(4), 6)
    assert calibration.confidence(np.array([-1.0])) >= calibration.threshold
