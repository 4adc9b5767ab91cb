import json
import shutil

import numpy as np
import pytest

from helpers import (
    COMPANIES,
    labelled_korean,
    labels,
    mentoring_documents,
    scored,
)
from relweave import Document, Extractor, ModelError, UsageError
from relweave.distant import FactTable, label_corpus
from relweave.evaluation import evaluate_model
from relweave.extraction.folder import checksum
from relweave.training import resolve_settings, train


@pytest.fixture(scope="module")
def companies():
    return list(label_corpus([COMPANIES / "corpus.jsonl"], FactTable.read(COMPANIES / "facts.csv")))


@pytest.fixture(scope="module")
def linear(companies, tmp_path_factory):
    folder = tmp_path_factory.mktemp("linear")
    train(companies, folder, settings=resolve_settings("linear"))
    return folder


def test_it_finds_the_facts_that_the_table_lacks_in_its_own_corpus(companies, linear):
    unlabelled = [document.text for document in companies if not document.relations]
    founders = [
        [f for f in one.relations if f.relation == "founder"] for one in Extractor.load(linear).pipe(unlabelled)
    ]
    right = [
        any(text.count(fact.head.name.split()[0], 0, 50) for fact in own)
        for text, own in zip(unlabelled, founders, strict=True)
    ]
    assert len(right) > 20
    assert np.mean(right) > 0.8


def test_korean_from_raw_text_with_new_names_and_omitted_subjects(tmp_path):
    train(labelled_korean(150, 0), tmp_path, settings=resolve_settings("linear"))
    document = Extractor.load(tmp_path)(
        "송유림은 대한민국의 가수이다. 목포에서 태어났다. 여름에는 춘천에서 공연하였다. 한빛대학교를 졸업하였다."
    )
    assert labels(document) == {("송유림", "출생지", "목포"): [0, 1], ("송유림", "학교", "한빛대학교"): [0, 3]}


def test_it_learns_direction_from_fully_labelled_documents(tmp_path):
    data = [Document.from_dict(record) for record in mentoring_documents(160, 0)]
    train(data[:120], tmp_path, settings=resolve_settings("linear"))
    scores = evaluate_model(data[120:], Extractor.load(tmp_path).pipe).scores
    assert min(mode.total.facts.f1 for mode in scores.values()) > 0.9
    assert "distant" not in (tmp_path / "README.md").read_text()


def test_the_card_says_that_confidence_rests_on_distant_labels(linear):
    assert "confidence rest on distant" in (linear / "README.md").read_text()


def test_options_of_extraction_apply(linear):
    text = (COMPANIES / "new.txt").read_text()
    assert {fact.relation for fact in Extractor.load(linear, relations="founder=BY")(text).relations} == {"BY"}
    assert len(Extractor.load(linear, threshold=0)(text).relations) > len(Extractor.load(linear)(text).relations)


@pytest.mark.parametrize("text", ["", "...", "Ada", "Ada Bo, " * 3000, "😀 \u0301 東京 [SEP] 1"], ids=len)
def test_odd_texts_give_valid_documents(linear, text):
    Extractor.load(linear)(text).validate()


def test_one_seed_gives_one_model(companies, linear, tmp_path):
    train(companies, tmp_path, settings=resolve_settings("linear"))
    assert scored(Extractor.load(tmp_path)(companies[0].text)) == scored(Extractor.load(linear)(companies[0].text))


def test_weights_that_hold_objects_are_refused(linear, tmp_path):
    folder = shutil.copytree(linear, tmp_path / "model")
    np.savez(folder / "weights.npz", anything=np.array([{}], dtype=object))
    with pytest.raises(ModelError, match="not the file that training wrote"):
        Extractor.load(folder)
    manifest = json.loads((folder / "model.json").read_text())
    manifest["checksums"]["weights.npz"] = checksum(folder / "weights.npz")
    (folder / "model.json").write_text(json.dumps(manifest))
    with pytest.raises(ModelError, match="allow_pickle=False"):
        Extractor.load(folder)


def test_what_needs_a_network_is_refused(companies, linear, tmp_path):
    with pytest.raises(UsageError, match="no network"):
        train(companies, tmp_path, settings=resolve_settings("linear"), start_from=linear)
    with pytest.raises(UsageError, match="only a network"):
        train(companies, tmp_path, start_from=linear)
    with pytest.raises(UsageError, match="no setting 'encoder' in the preset linear"):
        resolve_settings("linear", {"encoder": "any"})
