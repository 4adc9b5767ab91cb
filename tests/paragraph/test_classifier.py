import numpy as np
import pytest

from helpers import fact_table, labelled_korean, parse_jsonl
from relweave import Extractor, InputError
from relweave.distant import Labeller
from relweave.evaluation import evaluate_model
from relweave.linear.pairs import Reading
from relweave.linear.paragraph import ParagraphFeatures, known_flow
from relweave.training import resolve_settings, train


def test_the_paragraph_preset_has_the_papers_settings():
    settings = resolve_settings("paragraph")
    assert (settings.vector_size, settings.window, settings.min_count, settings.epochs) == (400, 5, 1, 10)
    assert (settings.alpha, settings.min_alpha, settings.min_sentences) == (0.025, 0.002, 2)


@pytest.mark.parametrize("features", ["pv-dm", "pos"])
def test_the_paragraph_classifier_learns_and_any_process_runs_it_alike(relweave, tmp_path, features):
    # In so small a corpus, PV-DM spends its vectors on the words that occur once.
    settings = resolve_settings("paragraph", {"sentence_features": features, "epochs": 30, "min_count": 3})
    train(labelled_korean(300, 0), tmp_path, settings=settings)
    extractor, test = Extractor.load(tmp_path), labelled_korean(30, 1)
    # Guessing one of two relations for each of three places would give 0.5.
    assert evaluate_model(test, extractor.pipe).scores["entities_given"].total.facts.f1 > 0.6
    [printed] = parse_jsonl(relweave("extract", "-", "--model", tmp_path, stdin=test[0].text.encode()).stdout)
    assert printed["relations"] == extractor(test[0].text).to_dict()["relations"] != []


def test_the_paragraph_classifier_needs_paragraphs(tmp_path):
    labeller = Labeller(fact_table(("Ada", "in", "Oslo")))
    with pytest.raises(InputError, match="no fact lies in a paragraph of 2 sentences"):
        train(
            [labeller(f"Ada left Oslo {n} times.") for n in range(9)], tmp_path, settings=resolve_settings("paragraph")
        )


def test_the_flow_is_the_relations_before_and_after_in_the_paragraph_without_the_pairs_own():
    table = fact_table(
        ("Ada", "born", "Oslo"), ("Ada", "founded", "Acme"), ("Ada", "died", "Rome"), ("Ada", "met", "Bo")
    )
    reading = Reading(
        Labeller(table)("Ada was born in Oslo. She founded Acme. She died in Rome, at Acme.\n\nAda met Bo.")
    )
    features = ParagraphFeatures(lambda _: np.zeros(0), np.eye(4))
    instances = [one for one in reading.instances() if reading.relations(one)]
    vectors, rows, _ = features(reading, instances, known_flow(reading, ["born", "founded", "died", "met"]))
    flows = {
        (one.sentence, *reading.relations(one)): np.flatnonzero(vectors[row]).tolist()
        for one, row in zip(instances, rows, strict=True)
    }
    assert flows == {
        (0, "born"): [4 + 1, 4 + 2],
        (1, "founded"): [0, 4 + 2],
        (2, "founded"): [0],
        (2, "died"): [0, 1],
        (3, "met"): [],
    }
