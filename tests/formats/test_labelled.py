import json
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import BIOGRAPHY, parse_jsonl, write_jsonl
from relweave import Document, InputError, read_documents
from relweave.formats.converting import convert

TEXT = "😀 Ada Fenn met Bo.\nFenn left Acme Ltd."
ANN = (
    "T1\tPerson 2 10\tAda Fenn\nT2\tPerson 15 17\tBo\nT3\tPerson 19 23\tFenn\nT4\tFirm 29 33;34 37\tAcme Ltd\n"
    "R1\tleft Arg1:T3 Arg2:T4\t\n*\tAlias T1 T3\nT5\tMeet 11 14\tmet\nE1\tMeet:T5 Who:T1\nR2\tabout Arg1:E1 Arg2:T2\n"
)


def labels(document):
    def named(entity):
        return entity.type, *sorted("".join(document.text[m.start : m.end].split()) for m in entity.mentions)

    facts = {(named(fact.head), fact.relation, named(fact.tail)) for fact in document.relations}
    return sorted(map(named, document.entities), key=str), sorted(facts, key=str)


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_brat_joins_aliases_and_reports_what_it_cannot_hold(relweave, tmp_path, saved):
    (folder := tmp_path / "brat").mkdir()
    for name, content in {"a.txt": TEXT, "a.ann": ANN, "annotation.conf": ""}.items():
        (folder / name).write_bytes(saved(content).encode())
    report = relweave("convert", folder, "-o", tmp_path / "out.jsonl").stderr
    assert "1 documents, 5 mentions and 1 facts" in report
    assert "events: 1." in report and "relations of events: 1." in report
    [document] = read_documents(tmp_path / "out.jsonl")
    assert labels(document)[1] == [(("Person", "AdaFenn", "Fenn"), "left", ("Firm", "AcmeLtd"))]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("T9\tX 0 3\tAda", "a.ann:10: T9 is 'Ada', but"),
        ("R9\tr Arg1:T1 Arg2:T8", "names 'T8'"),
        ("hello", "a.ann:10: not a"),
    ],
)
def test_brat_that_does_not_fit_its_text_is_refused(tmp_path, line, cause):
    (tmp_path / "a.txt").write_text(TEXT)
    (tmp_path / "a.ann").write_text(ANN + line)
    with pytest.raises(InputError, match=cause):
        list(read_documents(tmp_path))


def test_prodigy_spert_and_label_studio_give_the_same_labels(tmp_path):
    ada, bo = {"start": 2, "end": 5, "label": "P"}, {"start": 11, "end": 13, "label": "P"}
    text = "😀 Ada (met Bo)"
    prodigy = {"text": text, "spans": [ada, bo], "answer": "accept"}
    prodigy["relations"] = [{"head": 1, "child": 4, "head_span": ada, "child_span": bo, "label": "met"}]
    spert = {
        "tokens": ["😀", "Ada", "-LRB-", "met", "Bo", "-RRB-"],
        "relations": [{"head": 0, "tail": 1, "type": "met"}],
    }
    spert["entities"] = [{"start": 1, "end": 2, "type": "P"}, {"start": 4, "end": 5, "type": "P"}]
    result = [  # in UTF-16 units
        {"type": "relation", "from_id": "b", "to_id": "a", "direction": "left", "labels": ["met"]},
        {"id": "a", "type": "labels", "value": {"start": 3, "end": 6, "text": "Ada", "labels": ["P"]}},
        {"id": "b", "type": "labels", "value": {"start": 12, "end": 14, "text": "Bo", "labels": ["P"]}},
    ]
    studio = {"data": {"story": text}, "annotations": [{"result": result}, {"result": [], "was_cancelled": True}]}
    others = [prodigy | {"answer": "reject"}, {"text": text, "spans": [1]}]
    *same, rejected, own = read_documents(write_jsonl(tmp_path / "a.jsonl", [prodigy, spert, studio, *others]))
    expected = text, ([("P", "Ada"), ("P", "Bo")], [(("P", "Ada"), "met", ("P", "Bo"))])
    assert [(one.text, labels(one)) for one in same] == [expected] * 3
    assert (rejected.entities, own.extra) == (None, {"spans": [1]})


@st.composite
def documents(draw):
    words = draw(
        st.lists(
            st.sampled_from(["Ada", "é😀", ". B", "\n", "\r\n", " ", "\t", "<'\">", "x\u2028y", "1.5"]), max_size=12
        )
    )
    text = "A" + "".join(words)
    solid = [place for place, character in enumerate(text) if not character.isspace()]
    span = st.lists(st.sampled_from(solid), min_size=2, max_size=2).map(
        lambda two: {"start": min(two), "end": max(two) + 1}
    )
    entity = st.fixed_dictionaries(
        {"mentions": st.lists(span, min_size=1, max_size=3), "type": st.sampled_from([None, "A-b"])}
    )
    entities = draw(st.lists(entity, min_size=1, max_size=4))
    end = st.integers(0, len(entities) - 1)
    facts = draw(
        st.lists(st.fixed_dictionaries({"head": end, "tail": end, "relation": st.sampled_from("rs")}), max_size=4)
    )
    return Document.from_dict({"id": "../same", "text": text, "entities": entities, "relations": facts})


@pytest.mark.parametrize("target", ["jsonl", "docred", "brat", "label-studio"])
@given(document=documents())
def test_labels_survive_a_round_trip(tmp_path_factory, target, document):
    output = tmp_path_factory.mktemp("trip") / "out"
    convert([document, document], output, target)
    assert [labels(one) for one in read_documents(output)] == [labels(document)] * 2


def test_predictions_go_out_for_correcting_and_no_output_is_lost(relweave, extractor, tmp_path):
    results = write_jsonl(tmp_path / "facts.jsonl", [extractor(BIOGRAPHY).to_dict()])
    assert "evidence lists" in relweave("convert", results, "-o", tmp_path / "t.json", "--to", "label-studio").stderr
    [task] = json.loads((tmp_path / "t.json").read_text())
    offered = {one.get("value") for one in ElementTree.parse(tmp_path / "t.json.xml").iter()}  # noqa: S314
    assert {one.get("value", one)["labels"][0] for one in task["predictions"][0]["result"]} <= offered
    assert "is in use" in relweave("convert", results, "-o", tmp_path, "--to", "brat", status=2).stderr
    relweave("convert", tmp_path / "missing.txt", "-o", results, status=1)
    assert parse_jsonl(results.read_text())[0]["relations"]
