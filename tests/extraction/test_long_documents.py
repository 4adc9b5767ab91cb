from itertools import pairwise
from random import Random

import pytest

from helpers import GRIEG, entity, invented_name, mention_texts, triples
from relweave import Extractor, InputError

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
