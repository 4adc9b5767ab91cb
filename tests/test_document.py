import copy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import GRIEG
from relweave import Document, InputError
from relweave.document import MAX_CHARACTERS, MAX_NESTING

FULL = {
    "id": "grieg",
    "title": "Edvard Grieg",
    "text": GRIEG,
    "paragraphs": [[0, 51]],
    "sentences": [[0, 28], [29, 51]],
    "entities": [
        {"id": 7, "name": "Edvard Grieg", "type": "PER", "mentions": [{"start": 0, "end": 12, "by": "tagger"}]},
        {"id": "b", "mentions": [{"start": 44, "end": 50}], "concepts": [{"name": "city", "weight": 0.5}], "qid": 1},
    ],
    "subjects": [{"sentence": 1, "entity": 7}],
    "relations": [{"head": 7, "tail": "b", "relation": "P19", "confidence": 0.97, "evidence": [0, 1], "ok": None}],
    "partial": True,
    "source": "the user's own field",
    "extra": {"also": ["theirs"]},
}
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-3, 60) | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["start", "end", "id", "x"]), inner),
    max_leaves=6,
)


def changed(path, value):
    record = target = copy.deepcopy(FULL)
    for key in path[:-1]:
        target = target[key]
    target[path[-1]] = value
    return record


def paths(value, prefix=()):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [path for key, child in children for path in [(*prefix, key), *paths(child, (*prefix, key))]]


def test_every_field_comes_back_with_unknown_ones_at_each_level():
    assert Document.from_dict(FULL).to_dict() == FULL


def test_numbers_may_be_written_as_a_data_frame_writes_them():
    record = changed(["entities", 1, "mentions", 0], {"start": 44.0, "end": "50"})
    record["relations"][0]["head"] = 7.0
    assert Document.from_dict(record) == Document.from_dict(FULL)


def test_a_fact_holds_its_entities():
    document = Document.from_dict(FULL)
    assert document.relations[0].head is document.entities[0]
    assert document.relations[0].tail.concepts[0].name == "city"


def test_an_entity_without_an_id_takes_its_place_in_the_list():
    record = {"text": "ab", "entities": [{"mentions": [{"start": i, "end": i + 1}]} for i in range(2)]}
    assert [entity.id for entity in Document.from_dict(record).entities] == [0, 1]


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        (["text"], None, "missing required field `text`"),
        (["text"], 5, "Expected `str`, got `int` - at `text`"),
        (["text"], GRIEG + "\ud800", "lone surrogate"),
        (["entities"], {}, "`entities` must be a list"),
        (["entities", 0], "Grieg", r"entities\[0\] must be an object"),
        (["entities", 0, "mentions"], [], "entity 7 has no mentions"),
        (["entities", 0, "mentions", 0, "end"], 99, r"mention \[0, 99\] lies outside the text, which has 51"),
        (["entities", 0, "mentions", 0, "start"], -1, "lies outside the text"),
        (["entities", 0, "mentions", 0, "start"], 13, "ends before it starts"),
        (["entities", 0, "mentions", 0], {"start": 6, "end": 7}, "covers no text"),
        (["entities"], [*FULL["entities"], FULL["entities"][0]], "two entities have the id 7"),
        (["sentences", 1], [20, 51], "starts before sentence"),
        (["relations", 0, "tail"], 3, "the tail, 3, is not the id of an entity"),
        (["relations", 0, "evidence"], [2], "there is no sentence 2"),
        (["relations", 0, "confidence"], 1.5, "<= 1.0"),
        (["subjects", 0, "entity"], 0, "0 is not the id of an entity"),
    ],
)
def test_a_bad_record_is_refused_with_its_place_and_cause(path, value, cause):
    with pytest.raises(InputError, match=f"^file:3: .*{cause}"):
        Document.from_dict(changed(path, value), "file:3")


def test_limits_are_stated():
    with pytest.raises(InputError, match="the limit is 10,000,000"):
        Document.from_dict({"text": "a" * (MAX_CHARACTERS + 1)})
    nested = []
    for _ in range(MAX_NESTING - 1):
        nested = [nested]
    assert Document.from_dict({"text": "", "deep": nested}).extra == {"deep": nested}
    with pytest.raises(InputError, match="nested more than 100 deep"):
        Document.from_dict({"text": "", "deep": [nested]})


@pytest.mark.parametrize("path", [path for path in paths(FULL) if len(path) != 2], ids=str)
@given(value=JSON_VALUES)
def test_any_value_anywhere_is_refused_or_survives_a_round_trip(path, value):
    try:
        document = Document.from_dict(changed(path, value))
    except InputError:
        return
    assert Document.from_dict(document.to_dict()) == document


def test_offsets_that_were_counted_before_the_accents_were_split_are_refused():
    record = {"text": "E\u0301dith Berg left.", "entities": [{"mentions": [{"start": 0, "end": 10}]}]}
    with pytest.raises(InputError, match="Unicode form NFC"):
        Document.from_dict(record)
    record["entities"][0]["mentions"][0]["end"] = 11
    assert Document.from_dict(record).entities[0].mentions[0].end == 11
