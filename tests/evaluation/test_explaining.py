import csv
import json

import pytest

from helpers import GRIEG, entity, write_jsonl
from relweave import Document
from relweave.evaluation.mistakes import precision_recall
from relweave.evaluation.reliability import calibration_error, reliability

TEXT = "Ada hired Bo. Cy left Acme."


def stating(*facts):
    relations = [dict(zip(("head", "tail", "relation", "confidence"), fact, strict=False)) for fact in facts]
    return {
        "id": "d",
        "text": TEXT,
        "entities": [entity(TEXT, n) for n in ("Ada", "Bo", "Cy", "Acme")],
        "relations": relations,
    }


GOLD = stating((0, 1, "hired"), (2, 3, "left"), (1, 3, "joined"))
PREDICTED = stating((1, 3, "joined", 0.9), (1, 0, "hired", 0.8), (2, 3, "joined", 0.4))


def test_confusions_and_wrong_facts_come_with_their_sentences(relweave, tmp_path):
    files = write_jsonl(tmp_path / "g.jsonl", [GOLD]), "--predictions", write_jsonl(tmp_path / "p.jsonl", [PREDICTED])
    mistakes = json.loads(relweave("evaluate", *files, "--json").stdout)["predictions"]["mistakes"]
    assert [tuple(one.values()) for one in mistakes["confusions"]] == [
        ("hired", "hired", True, 1),
        ("left", "joined", False, 1),
    ]
    assert [(one["head"], one["sentences"]) for one in mistakes["missed"]] == [
        ("Ada", "Ada hired Bo."),
        ("Cy", "Cy left Acme."),
    ]
    assert [one["confidence"] for one in mistakes["false"]] == [0.8, 0.4]
    shown = relweave("evaluate", *files, "--errors", "1").stdout
    assert "hired (reversed)" in shown and "Bo | hired | Ada (0.80)" in shown and "(0.40)" not in shown


def test_the_curve_and_its_plot(relweave, extractor, tmp_path):
    points = precision_recall([(Document.from_dict(GOLD), Document.from_dict(PREDICTED))])
    assert points == [(0.9, 1 / 3, 1), (0.8, 1 / 3, 1 / 2), (0.4, 1 / 3, 1 / 3)]
    relweave("evaluate", write_jsonl(tmp_path / "g.jsonl", [extractor(GRIEG).to_dict()]), "--plot", tmp_path / "pr.svg")
    assert "raw text" in (tmp_path / "pr.svg").read_text()


def test_a_judged_sample_gives_precision_by_band_and_weighted_over_all(relweave, tmp_path):
    results = write_jsonl(tmp_path / "r.jsonl", [stating((0, 1, "=a", 0.8))] * 90 + [stating((2, 3, "b", 0.6))] * 10)
    command = "sample", results, "-o", (sample := tmp_path / "sample.csv"), "--per-band", "10"
    relweave(*command)
    assert "may hold judgements" in relweave(*command, status=2).stderr
    assert "no row has been judged" in relweave("evaluate", sample, status=1).stderr
    header, *rows = csv.reader(sample.read_text("utf-8-sig").splitlines())
    assert {(row[1], row[4]) for row in rows} == {("'=a", "Ada hired Bo."), ("b", "Cy left Acme.")}
    verdicts = {"Ada": iter(["Yes"] * 8 + ["N"] * 2), "Cy": iter(["TRUE", "0", "no", "no", "maybe", *[""] * 5])}
    judged = [
        [*row[:3], next(verdicts[row[0]]), *row[4:6], row[6].replace(".", ","), row[7], f"{row[8]}.0"] for row in rows
    ]
    sample.write_text("\n".join(map(";".join, [["My check"], header, *judged])))
    done = relweave("evaluate", sample, "--json", status=1)
    assert "takes yes or no, not 'maybe'" in done.stderr
    high, low, both = json.loads(done.stdout)["bands"]
    assert (high["band"], high["low"], high["high"]) == (
        "0.8 to 1.0",
        pytest.approx(0.490, abs=1e-3),
        pytest.approx(0.943, abs=1e-3),
    )
    assert (low["judged"], low["precision"], both["precision"]) == (4, 0.25, pytest.approx(0.9 * 0.8 + 0.1 * 0.25))


def test_calibration_error_weighs_each_tenth_by_its_facts_and_leaves_out_the_lowest():
    gold = Document.from_dict(stating((0, 1, "a", 1), (0, 1, "b", 1)))
    found = Document.from_dict(stating((0, 1, "a", 1), (0, 1, "c", 0.9), (0, 1, "b", 0.3), (0, 1, "d", 0.05)))
    tenths = reliability([(gold, found)])
    assert tenths == [(0.3, 1, 1), (0.95, 0.5, 2)]
    assert calibration_error(tenths) == pytest.approx((0.7 + 2 * 0.45) / 3)
