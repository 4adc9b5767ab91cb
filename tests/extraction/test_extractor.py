import copy
import textwrap
import unicodedata
from itertools import cycle, islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import BIOGRAPHY, GRIEG, entity, mention_texts, scored, triples
from relweave import Document, Entity, Extractor, InputError, Mention, UsageError

BORN = ("Edvard Grieg", "place of birth", "Bergen")


def test_a_fact_across_sentences_has_its_evidence_types_and_concepts(extractor):
    document = extractor(GRIEG)
    [fact] = document.relations
    assert triples(document) == {BORN}
    assert (fact.relation, fact.evidence, fact.head.type, fact.tail.type) == ("P19", [0, 1], "PER", "LOC")
    assert 0.5 < fact.confidence <= 1
    assert [(concept.name, concept.weight) for concept in fact.tail.concepts] == [("city", 0.5), ("port", 0.5)]
    assert document.sentences == [(0, 28), (29, 51)]


def test_names_that_it_has_never_seen(extractor):
    assert triples(extractor(BIOGRAPHY)) >= {
        ("Ingrid Solheim", "date of birth", "12 March 1961"),
        ("Ingrid Solheim", "place of birth", "Bergen"),
        ("Ingrid Solheim", "educated at", "University of Oslo"),
        ("Ingrid Solheim", "spouse", "Tomas Lindqvist"),
        ("Nordvind Energy", "headquarters location", "Stavanger"),
    }


def test_it_reasons_along_a_chain(extractor):
    text = "Tavira Alta is a village in Morrow County. Morrow County is in the state of Oregon, United States."
    assert ("Tavira Alta", "country", "United States") in triples(extractor(text))


@pytest.mark.parametrize(
    "text",
    [
        "Maria Okonkwo read a newspaper article about Peter Haldane.",
        "Yesterday Lena Voss and Omar Haddad stood in the same queue.",
        "It rained in Lisbon while Henrik Dahl was asleep.",
    ],
)
def test_sharing_a_sentence_is_not_a_fact(extractor, text):
    document = extractor(text)
    assert len(document.entities) >= 2
    assert document.relations == []


@pytest.mark.parametrize(
    ("text", "group"),
    [
        (BIOGRAPHY, ["Ingrid Solheim", "Solheim"]),
        (
            "The Coastal Rescue Association (CRA) is a charity. The CRA was founded in 1952.",
            ["Coastal Rescue Association", "CRA", "CRA"],
        ),
        (
            "Halvorsen Shipping Company is a firm based in Oslo. Halvorsen was founded in 1921.",
            ["Halvorsen Shipping Company", "Halvorsen"],
        ),
    ],
)
def test_short_forms_join_their_entity(extractor, text, group):
    document = extractor(text)
    assert document.entities[mention_texts(document).index(group)].name == group[0]


def test_two_people_with_one_surname_stay_two(extractor):
    text = "Paul Brennan is an Irish poet. Brennan was born in Cork. Paula Brennan is a painter from Galway."
    assert [e.name for e in extractor(text).entities if e.type == "PER"] == ["Paul Brennan", "Paula Brennan"]


@pytest.mark.parametrize("text", ["", " \n", "\u200b", "it was raining.", "Bergen is wet."])
def test_no_entities_or_one_give_no_facts(extractor, text):
    record = extractor(text).to_dict()
    assert (record["text"], record["relations"], len(record["entities"])) == (text, [], int("Bergen" in text))


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: text + "\n",
        lambda text: "\n\n  " + text,
        lambda text: "\r\n".join(textwrap.wrap(text, 30)),
        lambda text: text.replace(" ", "  "),
        lambda text: text.replace(" ", "\xa0"),
        lambda text: text.replace(",", " ,").replace("(", "( ").replace(")", " )").replace(". ", " . "),
    ],
)
def test_spacing_does_not_change_the_result(extractor, retype):
    assert scored(extractor(retype(BIOGRAPHY))) == scored(extractor(BIOGRAPHY))


@pytest.mark.parametrize(
    "prefix", ["😀👩‍👩‍👧 so good. ", "挪威的作曲家。", "Cafe\u0301 ﬁne İß. ", "See [SEP] [CLS] (.*. "]
)
def test_offsets_count_code_points(extractor, prefix):
    document = extractor(prefix + GRIEG)
    assert document.text == prefix + GRIEG
    assert mention_texts(document)[-2:] == [["Edvard Grieg"], ["Bergen"]]


def test_decomposed_accents_give_the_same_result(extractor):
    text = "Åsa Lindé was born in Malmö."
    composed, decomposed = extractor(text), extractor(unicodedata.normalize("NFD", text))
    assert [unicodedata.normalize("NFC", name) for [name] in mention_texts(decomposed)] == ["Åsa Lindé", "Malmö"]
    assert decomposed.relations[0].confidence == composed.relations[0].confidence


@given(st.lists(st.sampled_from([*BIOGRAPHY.split(), "\n\n"]) | st.text(max_size=4), max_size=40).map(" ".join))
def test_any_text_gives_a_valid_document_whose_evidence_names_both_ends(extractor, text):
    document = extractor(text)
    assert Document.from_dict(document.to_dict()).text == text
    for fact in document.relations:
        spans = [document.sentences[index] for index in fact.evidence]
        assert fact.head is not fact.tail
        for end in (fact.head, fact.tail):
            assert any(start <= mention.start < stop for mention in end.mentions for start, stop in spans)


@pytest.mark.parametrize("types", [("PER", "LOC"), (None, None), ("musician", "town")])
def test_given_entities_and_sentences_are_used_as_they_are(extractor, types):
    record = {
        "text": GRIEG,
        "sentences": [[0, 51]],
        "entities": [
            entity(GRIEG, "Bergen", id="b", type=types[1], qid=9),
            entity(GRIEG, "Edvard Grieg", id=4, type=types[0]),
        ],
        "shelf": {"row": 3},
    }
    before = copy.deepcopy(record)
    result = extractor(record).to_dict()
    assert record == before
    assert [(e["id"], e["type"]) for e in result["entities"]] == [("b", types[1] or "LOC"), (4, types[0] or "PER")]
    assert [(f["head"], f["relation"], f["tail"], f["evidence"]) for f in result["relations"]] == [(4, "P19", "b", [0])]
    assert (result["sentences"], result["shelf"], result["entities"][0]["qid"]) == ([[0, 51]], {"row": 3}, 9)


def test_an_empty_list_of_entities_is_given_too(extractor):
    assert extractor({"text": GRIEG, "entities": []}).entities == []


def test_given_spans_may_nest_repeat_or_start_inside_a_token(extractor):
    entities = [entity(GRIEG, name) for name in ("Edvard Grieg", "ergen", "Grieg", "ergen")]
    document = extractor({"text": GRIEG, "entities": entities})
    assert mention_texts(document) == [["Edvard Grieg"], ["ergen"], ["Grieg"], ["ergen"]]
    assert ("Edvard Grieg", "place of birth", "ergen") in triples(document)


@given(data=st.data(), text=st.text("Ab .\n\u200b😀", min_size=1, max_size=30))
def test_any_valid_spans_come_back(extractor, data, text):
    spans = [(s, e) for e in range(len(text) + 1) for s in range(e) if text[s:e].strip()]
    chosen = data.draw(st.lists(st.sampled_from(spans), max_size=5)) if spans else []
    sentences = data.draw(st.sampled_from([None, [], [(len(text) // 2, len(text))]]))
    entities = [Entity(id=index, mentions=[Mention(*span)]) for index, span in enumerate(chosen)]
    result = extractor(Document(text=text, entities=entities, sentences=sentences))
    result.validate()
    assert [found.mentions for found in result.entities] == [one.mentions for one in entities]


def test_a_span_outside_the_text_is_refused(extractor):
    with pytest.raises(InputError, match="lies outside the text"):
        extractor(Document(text="short", entities=[Entity(id=0, mentions=[Mention(3, 9)])]))


def test_a_result_does_not_depend_on_its_neighbours(extractor):
    texts = [BIOGRAPHY, "", GRIEG, (GRIEG + " " + BIOGRAPHY + "\n\n") * 30, "Oslo is the capital of Norway."]
    alone = [Extractor.load()(text) for text in texts]
    assert list(extractor.pipe(texts * 2, workers=3)) == alone * 2
    assert list(extractor.pipe(reversed(texts), workers=1)) == alone[::-1]


def test_pipe_is_lazy(extractor):
    assert [triples(document) for document in islice(extractor.pipe(cycle([GRIEG])), 2)] == [{BORN}] * 2


def test_pipe_raises_at_a_bad_document_or_hands_it_on(extractor):
    inputs, errors = ["a", {"text": 1}, None, "b"], []
    assert [document.text for document in extractor.pipe(inputs, on_error=errors.append)] == ["a", "b"]
    assert len(errors) == 2
    with pytest.raises(InputError):
        list(extractor.pipe(inputs))
    with pytest.raises(UsageError, match="pipe takes many"):
        list(extractor.pipe("one text"))


def test_the_threshold_keeps_exactly_the_facts_that_reach_it():
    everything = scored(Extractor.load(threshold=0)(BIOGRAPHY))
    cut = everything[5][3]
    assert scored(Extractor.load(threshold=cut)(BIOGRAPHY)) == [fact for fact in everything if fact[3] >= cut]
    with pytest.raises(UsageError, match="between 0 and 1"):
        Extractor.load(threshold=90)


@pytest.mark.parametrize(
    "choice", ["Place_of_Birth, p69=STUDIED_AT", ["P19", "educated at=STUDIED_AT"], {"P19": None, "P69": "STUDIED_AT"}]
)
def test_relations_are_selected_and_renamed(choice):
    facts = Extractor.load(relations=choice)(BIOGRAPHY).relations
    assert {(fact.relation, fact.label) for fact in facts} == {("P19", "place of birth"), ("STUDIED_AT", "STUDIED_AT")}


def test_a_label_may_hold_commas():
    chosen = Extractor.load(relations="spouse,dissolved, abolished or demolished=END,P19").relations
    assert [relation.id for relation in chosen] == ["P26", "END", "P19"]


def test_two_relations_under_one_name_give_one_fact():
    facts = Extractor.load(relations="P19=AT,P20=AT", threshold=0)(GRIEG).relations
    assert sorted((fact.head.id, fact.tail.id) for fact in facts) == [(0, 1), (1, 0)]


@pytest.mark.parametrize(
    ("choice", "cause"),
    [("employr", r"Nearest: employer \(P108\)"), ("", "is empty"), ("P19=", "is empty"), ("P19,P19=X", "twice")],
)
def test_a_wrong_choice_of_relations_is_refused(choice, cause):
    with pytest.raises(UsageError, match=cause):
        Extractor.load(relations=choice)
