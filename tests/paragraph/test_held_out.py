import csv
from random import Random

import pytest

from helpers import COMPANIES, fact_table, invented_name, write_jsonl
from relweave.held_out import evaluate_held_out
from relweave.held_out.scores import curve


def rows_of(tables):
    rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in tables.splitlines())
    return {tuple(cells[:2]): cells[2:] for cells in rows if len(cells) == 8}


def test_one_command_gives_both_tables_a_plot_and_a_sample(relweave, tmp_path):
    done = relweave("held-out", COMPANIES / "corpus.jsonl", "--kb", COMPANIES / "facts.csv", "-o", tmp_path)
    assert done.stdout == (tmp_path / "tables.md").read_text()
    rows = rows_of(done.stdout)
    assert [cells[4] for cells in rows.values()][2:7] == ["0.21", "0.42", "0.51", "0.56", "0.60"]
    assert float(rows["linear", "auto"][3]) > 0.9
    assert float(rows["parts of speech", "pivot"][3]) > 0.5
    assert (tmp_path / "precision-recall.png").read_bytes().startswith(b"\x89PNG")
    with (tmp_path / "sample.csv").open(encoding="utf-8-sig") as file:
        sample = list(csv.DictReader(file))
    assert len({row["document"] for row in sample}) == 50
    assert f" {sum(row['subject mode'] == 'auto' for row in sample)} |\n" in done.stdout


def test_relations_that_only_the_withheld_labels_could_tell_are_guessed_at_chance(tmp_path):
    random = Random(0)
    facts = [(invented_name(random), f"r{random.randrange(5)}", invented_name(random)) for _ in range(500)]
    records = [{"title": "=1+1", "text": f"{head} saw {tail}. " * 3} for head, _, tail in facts] * 2
    tables = evaluate_held_out([write_jsonl(tmp_path / "a.jsonl", records)], fact_table(*facts), tmp_path)
    scores = [float(cells[3]) for cells in list(rows_of(tables).values())[2:]]
    # Answering all five relations for each pair gives a third.
    assert len(scores) == 7
    assert max(scores) < 0.4
    assert ",'=1+1," in (tmp_path / "sample.csv").read_text()


def test_best_f1_is_by_pair_and_cannot_part_equal_chances():
    gold = {("a", "b"): {"x", "y"}, ("c", "d"): {"x"}, ("e", "f"): {"z"}}
    chances = {(("a", "b"), "x"): 0.9, (("b", "a"), "x"): 0.8, (("c", "d"), "x"): 0.5, (("c", "d"), "y"): 0.5}
    assert curve(chances, gold).best() == pytest.approx((0.5, 0.5, 0.5))
