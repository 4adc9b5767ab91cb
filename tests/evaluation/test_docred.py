import pytest

from relweave import Document, InputError
from relweave.evaluation import evaluate_predictions, score

TEXT = "Ann met Bob. Ann saw Rome. Bob left Oslo."
SENTENCES = [[0, 12], [13, 26], [27, 41]]
ANN, ANN_AGAIN, BOB, BOB_AGAIN, ROME, OSLO = (0, 3), (13, 16), (8, 11), (27, 30), (21, 25), (36, 40)
ENTITIES = [[ANN, ANN_AGAIN], [BOB, BOB_AGAIN], [ROME], [OSLO]]


def document(facts, entities=ENTITIES, sentences=SENTENCES, text=TEXT, entity_type="X"):
    return Document.from_dict(
        {
            "text": text,
            "sentences": sentences,
            "entities": [
                {"type": entity_type, "mentions": [{"start": s, "end": e} for s, e in own]} for own in entities
            ],
            "relations": [{"head": h, "tail": t, "relation": r, "evidence": evidence} for h, r, t, evidence in facts],
        }
    )


GOLD = document([(0, "met", 1, [0]), (0, "saw", 2, [0, 1]), (1, "left", 3, [2]), (1, "met", 0, [])])


def test_f1_ign_f1_and_evidence_f1():
    predicted = document([(0, "met", 1, [0, 2]), (0, "met", 1, [0, 2]), (0, "saw", 2, [1]), (2, "saw", 0, [1, 2])])
    training = document([(0, "met", 1, [])], [[(4, 7)], [(0, 3)]], None, "Bob Ann")
    scores = score([(GOLD, predicted)], [training]).to_dict()
    # Two of three distinct predictions are right, of four gold facts.
    assert (scores["precision"], scores["recall"], scores["f1"]) == pytest.approx((2 / 3, 1 / 2, 4 / 7))
    # One right fact was seen in training: precision is (2 - 1) / (3 - 1), and recall stays.
    assert scores["ign_f1"] == pytest.approx(1 / 2)
    # Two of five predicted sentences are right, of four gold ones.
    assert scores["evidence_f1"] == pytest.approx(4 / 9)
    by_relation = {relation: own["f1"] for relation, own in scores["by_relation"].items()}
    assert by_relation == pytest.approx({"met": 2 / 3, "saw": 2 / 3, "left": 0})


def test_ign_f1_is_not_reported_without_training_data():
    scores = score([(GOLD, GOLD)]).to_dict()
    assert [scores[key] for key in ("f1", "evidence_f1", "strict_f1", "mention_f1", "ign_f1")] == [1, 1, 1, 1, None]


def test_a_found_entity_stands_for_the_gold_one_with_most_of_its_spans():
    entities = [[ROME], [ANN, ANN_AGAIN, BOB], [BOB_AGAIN], [(36, 41)]]
    predicted = document([(1, "saw", 0, []), (1, "met", 2, []), (2, "left", 3, [])], entities)
    scores = score([(GOLD, predicted)])
    assert (scores.total.facts.correct, scores.total.facts.predicted, scores.strict.correct) == (2, 3, 0)
    assert scores.mentions.f1 == pytest.approx(5 / 6)


def test_a_split_entity_earns_a_fact_once():
    predicted = document([(0, "saw", 2, []), (1, "saw", 2, [])], [[ANN], [ANN_AGAIN], [ROME]])
    facts = score([(GOLD, predicted)]).total.facts
    assert (facts.correct, facts.predicted) == (1, 1)


def test_the_strict_score_needs_the_type():
    scores = score([(GOLD, document([(0, "saw", 2, [])], entity_type="Y"))])
    assert (scores.total.facts.correct, scores.strict.correct) == (1, 0)


def test_entities_that_share_their_spans_are_told_apart_by_id():
    gold = document([(0, "saw", 2, [])], [[ANN], [ROME], [ROME]])
    assert score([(gold, gold)]).total.facts.f1 == 1
    assert score([(gold, document([(0, "saw", 1, [])], [[ANN], [ROME], [ROME]]))]).total.facts.f1 == 0


def test_evidence_is_compared_by_place_when_sentences_differ():
    predicted = document([(0, "saw", 2, [0]), (1, "left", 3, [1])], sentences=[[0, 26], [27, 41]])
    evidence = score([(GOLD, predicted)]).total.evidence
    assert (evidence.correct, evidence.predicted) == (3, 3)


def test_predictions_pair_by_text_and_a_missing_one_costs_recall():
    other = document([(0, "met", 1, [])], text=TEXT + " More.")
    assert evaluate_predictions([other, GOLD], [GOLD]).scores["predictions"].total.facts.recall == 4 / 5
    with pytest.raises(InputError, match="no gold document has this prediction's text"):
        evaluate_predictions([GOLD], [other])


def test_entity_f1_needs_the_type_and_mention_f1_does_not():
    predicted = document([])
    predicted.entities[0].type = "Y"
    scores = score([(GOLD, predicted)]).to_dict()
    assert (scores["mention_f1"], scores["entity_f1"]) == pytest.approx((1, 4 / 6))
