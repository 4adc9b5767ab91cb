import json

import pytest

from helpers import GRIEG, entity, write_jsonl


@pytest.fixture
def gold(tmp_path):
    entities = [entity(GRIEG, "Edvard Grieg", id="e", type="PER"), entity(GRIEG, "Bergen", id="b", type="LOC")]
    facts = [{"head": "e", "tail": "b", "relation": relation, "evidence": [0, 1]} for relation in ("P19", "P20")]
    return write_jsonl(
        tmp_path / "gold.jsonl", [{"title": "Grieg", "text": GRIEG, "entities": entities, "relations": facts}]
    )


def test_relations_lists_counts_and_dev_scores(relweave):
    relations = json.loads(relweave("relations", "--json").stdout)
    [birth] = [relation for relation in relations if relation["id"] == "P19"]
    assert len(relations) == 96
    assert birth["training_count"] > 100
    [row] = [line for line in relweave("relations").stdout.splitlines() if "place of birth" in line]
    assert row.split()[-2:] == [f"{100 * birth[key]:.1f}" for key in ("precision", "recall")]


def test_knowledge_show(relweave):
    shown = json.loads(relweave("knowledge", "show", "bergen", "--json").stdout)
    assert shown.keys() == {"name", "description", "concepts"}
    assert shown["concepts"] == [{"name": "city", "weight": 0.5}, {"name": "port", "weight": 0.5}]
    assert shown["description"] in relweave("knowledge", "show", "Bergen").stdout
    unknown = json.loads(relweave("knowledge", "show", "Zzyzxqua", "--json").stdout)
    assert unknown == {"name": "Zzyzxqua", "description": None, "concepts": []}


def test_evaluate_scores_both_ways_and_writes_results_that_score_the_same(relweave, gold, tmp_path):
    result = tmp_path / "result.json"
    scores = json.loads(relweave("evaluate", gold, "--train", gold, "--result", result, "--json").stdout)
    assert [scores[mode]["f1"] for mode in ("entities_given", "raw_text")] == pytest.approx([2 / 3, 2 / 3])
    assert scores["entities_given"]["ign_f1"] == 0
    assert json.loads(result.read_text()) == [
        {"title": "Grieg", "h_idx": 0, "t_idx": 1, "r": "P19", "evidence": [0, 1]}
    ]
    again = json.loads(relweave("evaluate", gold, "--train", gold, "--predictions", result, "--json").stdout)
    assert again == {"predictions": scores["entities_given"]}


def test_evaluate_shows_each_relation_and_the_totals(relweave, gold):
    done = relweave("evaluate", gold)
    rows = [line.split() for line in done.stdout.splitlines()]
    assert ["P19", "place", "of", "birth", "1", "100.0", "100.0", "100.0", "-", "100.0"] in rows
    assert rows[-1][:5] == ["raw", "text", "100.0", "50.0", "66.7"]
    assert "--train" in done.stderr


def test_evaluate_reports_predictions_that_it_cannot_place(relweave, gold, tmp_path):
    rows = [
        {"title": title, "h_idx": 0, "t_idx": tail, "r": "P19"}
        for title, tail in [("Grieg", 1), ("Grieg", 2), ("X", 1)]
    ]
    (tmp_path / "result.json").write_text(json.dumps(rows))
    done = relweave("evaluate", gold, "--predictions", tmp_path / "result.json", "--json", status=1)
    assert "record 2: 'Grieg' has no entity 2" in done.stderr
    assert "record 3: no gold document has the title 'X'" in done.stderr
    assert json.loads(done.stdout)["predictions"]["correct"] == 1


def test_evaluate_refuses_what_it_would_have_to_ignore(relweave, gold, tmp_path):
    assert "cannot go with" in relweave("evaluate", gold, "--predictions", gold, "--threshold", "0.5", status=2).stderr
    unlabelled = write_jsonl(tmp_path / "raw.jsonl", [{"text": GRIEG}])
    assert "raw.jsonl:1: a gold document needs" in relweave("evaluate", unlabelled, status=1).stderr
