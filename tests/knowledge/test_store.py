import sqlite3
from contextlib import closing

import pytest

from helpers import GRIEG
from relweave import Extractor, KnowledgeStore, ModelError
from relweave.knowledge.store import Tables, write_store

# Two senses of one name, the first three times as common.
NAMED = [
    ("Bergen", "a racehorse", 4),
    ("Bergen", "a rucksack", 7),
    ("horse", None, 0),
    ("winner", None, 0),
    ("bag", None, 0),
]
TABLES = Tables(
    entries=[(index, name, None, description, total) for index, (name, description, total) in enumerate(NAMED)],
    names=[("bergen", 0, 3), ("bergen", 1, 1)],
    concepts=[(0, 0, 2, 3), (0, 1, 3, 1), (1, 0, 4, 7)],
)


@pytest.fixture
def own_store(tmp_path):
    path = tmp_path / "own #1?.sqlite"
    write_store(TABLES, path)
    return path


def weights(profile):
    return [(concept.name, pytest.approx(concept.weight)) for concept in profile.concepts]


@pytest.mark.parametrize(
    ("adjective", "country"),
    [("Norwegian", "Norway"), ("Chinese", "China"), ("Russian", "Russia"), ("British", "United Kingdom")],
)
def test_a_nationality_names_the_country_of_today(adjective, country):
    assert KnowledgeStore.load().lookup(adjective, "LOC").name == country


def test_the_built_in_store_has_concepts_and_descriptions():
    profile = KnowledgeStore.load().lookup("Bergen")
    assert weights(profile) == [("city", 0.5), ("port", 0.5)]
    assert "Norway" in profile.description


def test_weights_follow_sense_counts():
    concepts = KnowledgeStore.load().lookup("Paris").concepts
    assert concepts[0].name == "national capital"
    assert concepts[0].weight > 0.9
    assert sum(concept.weight for concept in concepts) == pytest.approx(1)


@pytest.mark.parametrize("name", ["united_states", "UNITED  STATES", "the United States", "Ｕnited States"])
def test_spelling_does_not_matter(name):
    assert KnowledgeStore.load().lookup(name).name == "United States"


def test_a_type_rules_out_other_senses():
    store = KnowledgeStore.load()
    assert "President" in store.lookup("Washington", "PER").description
    assert "capital" in store.lookup("Washington", "LOC").description
    assert store.lookup("Apple", "ORG") is None
    assert store.lookup("Apple", "a type of the user's own") is not None


@pytest.mark.parametrize("name", ["Zzyzxqua", "", "%", "x' OR '1'='1", "\0"])
def test_an_unknown_name_gives_nothing(name):
    assert KnowledgeStore.load().lookup(name) is None


def test_a_given_store_lies_over_the_built_in_one(own_store):
    store = KnowledgeStore.load(own_store)
    assert weights(store.lookup("Bergen")) == [("horse", 9 / 16), ("bag", 4 / 16), ("winner", 3 / 16)]
    assert [concept.weight for concept in store.lookup("Bergen").top_concepts(2)] == pytest.approx([9 / 13, 4 / 13])
    assert store.lookup("Oslo").concepts[0].name == "national capital"


def test_knowledge_reaches_the_network_and_the_output(own_store, extractor):
    plain, informed = extractor(GRIEG), Extractor.load(knowledge=own_store, threshold=0.01)(GRIEG)
    assert informed.entities[1].concepts[0].name == "horse"
    assert informed.relations[0].confidence != plain.relations[0].confidence


def test_a_wrong_file_is_refused_with_the_cause(own_store, tmp_path):
    with pytest.raises(ModelError, match="no such knowledge store"):
        KnowledgeStore.load(tmp_path / "gone")
    (tmp_path / "table.csv").write_text("name,concept\n" * 20)
    with pytest.raises(ModelError, match="not a knowledge store"):
        KnowledgeStore.load(tmp_path / "table.csv")
    with closing(sqlite3.connect(own_store)) as connection:
        connection.execute("PRAGMA user_version = 2")
    with pytest.raises(ModelError, match="format 2 needs a newer relweave"):
        KnowledgeStore.load(own_store)
