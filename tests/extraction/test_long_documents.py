from itertools import pairwise
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from helpers import GRIEG, entity, invented_name, mention_texts, triples
from relweave import Extractor, InputError
from relweave.extraction.folder import load_model

FILLER = "The weather stayed mild and little of note took place. "


def people(count):
    random = Random(1)
    return [(f"{invented_name(random)} {invented_name(random)}", str(1700 + index)) for index in range(count)]


def test_facts_are_found_in_every_window_at_their_true_offsets(extractor):
    born = people(120)
    document = extractor("\n\n".join(f"{name} was born in {year}. {FILLER}" for name, year in born))
    found = {(head, tail) for head, label, tail in triples(document) if label == "date of birth"}
    for start in range(0, len(born), 20):
        assert len(found & set(born[start : start + 20])) >= 15
    # Each person has two neighbours whose year could be taken for theirs.
    assert len(found - set(born)) <= 0.1 * 2 * len(born)
    spans = sorted((mention.start, mention.end) for one in document.entities for mention in one.mentions)
    assert all(before[1] <= after[0] for before, after in pairwise(spans))


def test_given_entities_far_past_the_first_window_are_read(extractor):
    text = FILLER * 150 + GRIEG
    document = extractor({"text": text, "entities": [entity(text, "Edvard Grieg"), entity(text, "Bergen")]})
    [fact] = document.relations
    assert (fact.relation, fact.evidence[-1], fact.tail.type) == ("P19", 151, "LOC")


def test_a_surname_pages_later_joins_the_person(extractor):
    text = f"Ingrid Solheim is an engineer. {FILLER * 100}Solheim married the painter Tomas Lindqvist."
    assert ("Ingrid Solheim", "spouse", "Tomas Lindqvist") in triples(extractor(text))


def test_two_people_with_one_surname_stay_two_across_windows(extractor):
    text = f"Ingrid Solheim is an engineer. {FILLER * 100}Lars Solheim is a cook. {FILLER * 100}Solheim died in 1990."
    assert mention_texts(extractor(text))[:2] == [["Ingrid Solheim"], ["Lars Solheim", "Solheim"]]


def test_a_long_run_with_no_full_stop_is_read_whole_and_no_name_is_cut(extractor):
    text = "and then the group went on by train to see their old friend Edvard Grieg at home " * 120
    assert mention_texts(extractor(text)) == [["Edvard Grieg"] * 120]


def test_one_endless_word_is_harmless(extractor):
    assert "Bergen" in [one.name for one in extractor("x" * 200_000 + ". " + GRIEG).entities]


def test_every_pair_of_a_crowd_is_scored():
    text = " ".join(["Oslo"] * 150)
    entities = [{"mentions": [{"start": 5 * index, "end": 5 * index + 4}]} for index in range(150)]
    document = Extractor.load(relations="P17", threshold=0)({"text": text, "entities": entities})
    assert len(document.relations) == 150 * 149


def test_an_absurd_crowd_is_refused(extractor):
    with pytest.raises(InputError, match="1,001 mentions lie in one window of text, and the limit is 1,000"):
        extractor({"text": GRIEG, "entities": [entity(GRIEG, "Bergen")] * 1001})


PAGES = "\n\n".join([FILLER * 12] * 8)
ASIDE = "Henrik Dahl led the laboratory for a time. He wrote little."


@pytest.mark.parametrize("has_entities", [False, True])
def test_a_pronoun_pages_later_means_the_subject_of_the_first(extractor, has_entities):
    text = (
        f"Ingrid Solheim is an engineer.\n\n{PAGES}\n\n{ASIDE}\n\n{PAGES}\n\nShe married the painter Tomas Lindqvist."
    )
    entities = [entity(text, name) for name in ("Ingrid Solheim", "Henrik Dahl", "Tomas Lindqvist")]
    document = extractor({"text": text, "entities": entities if has_entities else None})
    [fact] = [one for one in document.relations if one.label == "spouse" and one.tail.name == "Tomas Lindqvist"]
    assert (fact.head.name, fact.evidence[0], fact.evidence[-1]) == ("Ingrid Solheim", 0, len(document.sentences) - 1)
    assert len(fact.head.mentions) == 1


@pytest.mark.parametrize(
    ("middle", "ending", "heads"),
    [
        ("Maria Holm is a singer. She lives abroad.", "She was born in Bergen.", {"Maria Holm"}),
        ("Lars Holm is a singer. He lives abroad.", "She was born in Bergen.", {"Ingrid Solheim"}),
        ("Lars Holm is a singer. He lives abroad.", "He was born in Bergen.", {"Lars Holm"}),
        ("Henrik Dahl hired her in May. She stayed.", "She was born in Bergen.", {"Ingrid Solheim"}),
        ("Nothing changed.", "He was born in Bergen.", set()),
    ],
)
def test_whom_a_far_pronoun_means(extractor, middle, ending, heads):
    document = extractor(
        f"Ingrid Solheim is an engineer. She builds ships.\n\n{PAGES}\n\n{middle}\n\n{PAGES}\n\n{ending}"
    )
    assert {head for head, label, _ in triples(document) if label == "place of birth"} == heads


def test_between_a_near_name_and_the_far_topic_the_near_one_is_likelier(extractor):
    ending = "Maria Holm joined later. She was born in Bergen."
    text = f"Ingrid Solheim is an engineer. She builds ships.\n\n{PAGES}\n\n{ending}"
    births = extractor.using(relations="place of birth", threshold=0.05)(text).relations
    assert max(births, key=lambda fact: fact.confidence).head.name == "Maria Holm"
    assert ("Ingrid Solheim", "place of birth", "Bergen") not in triples(extractor(text))


@pytest.mark.parametrize("subject", ["It", "The company", "The museum"])
def test_a_thing_is_carried_too_if_the_noun_fits_it(extractor, subject):
    text = f"Corvia Systems is a software company.\n\n{PAGES}\n\n{subject} was founded in 1994."
    assert (("Corvia Systems", "inception", "1994") in triples(extractor(text))) == (subject != "The museum")


def test_a_possessive_is_carried(extractor):
    text = f"Ingrid Solheim is an engineer.\n\n{PAGES}\n\nHer husband is the painter Tomas Lindqvist."
    assert ("Ingrid Solheim", "spouse", "Tomas Lindqvist") in triples(extractor(text))


PIECES = [
    "Ada Fenn is a poet.",
    "She",
    "Her",
    "his",
    "It",
    "The poet",
    "Bo Lee (born 1950)",
    "met",
    ".",
    "\n\n",
    "- ",
    "é",
]


@pytest.fixture(scope="module")
def short_sighted():
    model = load_model()
    features = replace(model.manifest.features, window_tokens=24)
    return Extractor(model.with_manifest(replace(model.manifest, features=features)), threshold=0.02)


@given(pieces=st.lists(st.sampled_from(PIECES), min_size=12, max_size=40))
def test_each_end_of_a_fact_is_named_in_its_evidence_whatever_is_carried(short_sighted, pieces):
    document = short_sighted(" ".join(pieces))
    document.validate()
    for fact in document.relations:
        shown = [range(*document.sentences[index]) for index in fact.evidence]
        assert all(any(m.start in one for m in end.mentions for one in shown) for end in (fact.head, fact.tail))
