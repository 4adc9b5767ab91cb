import csv
import json
from random import Random

import duckdb
import graphforge
import networkx
import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st

from helpers import GRIEG, entity, fact_table, write_jsonl
from relweave import Document, KnowledgeStore, UsageError
from relweave.graph import build_graph, write_graph
from relweave.knowledge.build import build_store

AWKWARD = "=SUM(A1) \"q\" \\ <b>&amp;</b> ]]> 'é'"


def says(head, tail, relation="P108", confidence=0.8, words="joined", **fields):
    """An end is a name, or a name and a type."""
    (head, head_type), (tail, tail_type) = (
        end if isinstance(end, tuple) else (end, kind) for end, kind in ((head, "PER"), (tail, "ORG"))
    )
    text = f"{head} {words} {tail}."
    last = {"mentions": [{"start": len(text) - len(tail) - 1, "end": len(text) - 1}], "type": tail_type}
    fact = {"head": 0, "tail": 1, "relation": relation, "label": "employer", "confidence": confidence, "evidence": [0]}
    record = {"text": text, "sentences": [[0, len(text)]], "entities": [entity(text, head, type=head_type), last]}
    return Document.from_dict(record | {"relations": [fact], **fields})


def groups(*documents, **options):
    return sorted(sorted([node.name, *node.aliases]) for node in build_graph(documents, **options).nodes.values())


@pytest.mark.parametrize(
    ("one", "other", "merged"),
    [
        (("Ada Fenn", "PER"), ("ADA FENN", "PER"), True),
        (("Ada Fenn", "PER"), ("Dr. Ada Fenn", "PER"), True),
        (("Ada Fenn", "PER"), ("Fenn", "PER"), True),
        (("Ada Fenn", "PER"), ("Bo Fenn", "PER"), False),
        (("Corvia", "ORG"), ("The Corvia, Inc.", "ORG"), True),
        (("Corvia", "ORG"), ("Corvia", "LOC"), False),
        (("Nordic Wind Agency", "ORG"), ("N.W.A.", "ORG"), True),
        (("United States", "LOC"), ("USA", "LOC"), True),
        (("United States", "LOC"), ("American", "LOC"), True),
        (("Japan", "LOC"), ("Japanese", "LOC"), True),
        (("Taiwan", "LOC"), ("Chinese", "LOC"), False),
        (("World War II", "MISC"), ("Second World War", "MISC"), True),
        (("1 May 1990", "TIME"), ("May 1, 1990", "TIME"), True),
        (("1.5", "NUM"), ("15", "NUM"), False),
    ],
)
def test_which_names_are_one_entity(one, other, merged):
    assert len(groups(says(one, "Acme"), says(other, "Acme"))) == (2 if merged else 3)


def test_a_surname_stays_apart_if_two_bear_it_or_nothing_else_is_shared():
    assert ["Fenn"] in groups(says("Ada Fenn", "Acme"), says("Bo Fenn", "Acme"), says("Fenn", "Acme"))
    assert ["Fenn"] in groups(says("Ada Fenn", "Acme"), says("Fenn", "Corvia"))


def test_each_country_has_its_own_senate():
    places = ("Canada", "Canadian", "France")
    graph = build_graph([says(("Senate", "ORG"), (place, "LOC"), "P17") for place in places])
    assert len({edge.head for edge in graph.edges}) == len(graph.edges) == 2
    assert len(graph.about("senate").edges) == 2


def test_aliases_come_from_a_store(tmp_path):
    (tmp_path / "own.csv").write_text("name,concept,aliases\nCorvia Labs,company,Big C\n")
    build_store([tmp_path / "own.csv"], tmp_path / "store")
    documents = says("Ada Fenn", "Big C"), says("Bo Lee", "Corvia Labs")
    assert ["Big C", "Corvia Labs"] in groups(*documents, knowledge=KnowledgeStore.load(tmp_path / "store"))
    assert ["Big C"] in groups(*documents)


def test_copies_are_listed_but_only_other_words_raise_the_confidence():
    copies = [says("Ada Fenn", "Acme", confidence=0.6, id=number) for number in range(5)]
    [edge] = build_graph(copies).edges
    assert (edge.confidence, edge.documents, edge.evidence) == (0.6, [*"01234"], ["Ada Fenn joined Acme."])
    [edge] = build_graph([*copies, says("Ada Fenn", "Acme", confidence=0.5, words="works at")]).edges
    assert edge.confidence == pytest.approx(1 - 0.4 * (1 - 0.5 / 2))


NAMES = st.sampled_from(["Ada Fenn", "ada fenn", "Bo Fenn", "Fenn", "Cy Young", "Young"])


@given(st.lists(st.tuples(NAMES, st.sampled_from(["Acme", "ACME", "Corvia"]), st.floats(0, 1)), min_size=1, max_size=8))
def test_order_changes_nothing_and_full_names_keep_their_ids_as_documents_are_added(facts):
    documents = [says(head, tail, confidence=sure, id=number) for number, (head, tail, sure) in enumerate(facts)]
    whole = build_graph(documents)
    assert build_graph(Random(0).sample(documents, len(documents))) == whole
    for node in build_graph(documents[: len(documents) // 2]).nodes.values():
        if node.name not in ("Fenn", "Young"):
            assert node.name in (whole.nodes[node.id].name, *whole.nodes[node.id].aliases)


def test_filters_and_known_facts():
    documents = [says("Ada Fenn", "Acme"), says("Bo Lee", "Acme", confidence=0.3), says("Bo Lee", "Corvia", "P127")]
    documents[2].relations[0].label = "owned by"
    graph = build_graph(documents)
    assert [len(one.edges) for one in (graph.above(0.5), graph.about("ADA FENN"), graph.about("Acme"))] == [2, 1, 2]
    assert len(graph.about("Ada Fenn").nodes) == 2
    assert [edge.relation for edge in build_graph(documents, relations="owned by=OWNER").edges] == ["OWNER"]
    marked = graph.marked(
        fact_table(("ada_fenn", "Employer", "Acme"), ("Acme", "P108", "Bo Lee"), ("Bo Lee", "x", "Corvia"))
    )
    assert [marked.nodes[edge.head].name for edge in marked.edges if edge.known] == ["Ada Fenn"]
    with pytest.raises(UsageError, match="no fact of the graph is about 'Cy'"):
        graph.about("Cy")


@pytest.fixture
def exported(tmp_path):
    def export(suffix):
        documents = [says(AWKWARD, "Acme", id="a b/<c>"), says("Bo Lee", "Acme", "is `in`", None, "left\x01")]
        write_graph(build_graph(documents).marked(fact_table((AWKWARD, "P108", "Acme"))), tmp_path / f"graph{suffix}")
        return tmp_path / f"graph{suffix}"

    return export


@pytest.mark.parametrize("suffix", [".ttl", ".nt"])
def test_rdf_reads_back_with_wikidatas_properties_and_provenance(exported, suffix):
    query = """
        PREFIX wdt: <http://www.wikidata.org/prop/direct/> PREFIX rw: <urn:relweave:term:>
        PREFIX prov: <http://www.w3.org/ns/prov#>
        SELECT ?name ?label ?sure ?known ?evidence ?document {
            ?head wdt:P108 ?tail ; rdfs:label ?name . wdt:P108 rdfs:label ?label .
            ?fact rdf:subject ?head ; rw:confidence ?sure ; rw:known ?known ; rw:evidence ?evidence ;
                prov:wasDerivedFrom/rdfs:label ?document }
    """
    [row] = rdflib.Graph().parse(exported(suffix)).query(query)
    assert [cell.toPython() for cell in row] == [AWKWARD, "employer", 0.8, True, f"{AWKWARD} joined Acme.", "a b/<c>"]


def test_graphml_reads_back(exported):
    graph = networkx.read_graphml(exported(".GraphML"))
    facts = {
        graph.nodes[head]["label"]: (data.get("confidence"), data["known"]) for head, _, data in graph.edges(data=True)
    }
    assert facts == {AWKWARD: (0.8, True), "Bo Lee": (None, False)}


def test_the_cypher_script_runs_again_to_update_and_names_stay_text(tmp_path):
    database, name = graphforge.GraphForge(), AWKWARD + " \\u0022;"
    odd = says("Bo Lee", ("Acme", "a`) DELETE n //"), "is `in`", None)
    for documents in ([says(name, "Acme", confidence=0.5)], [says(name, "Acme"), odd]):
        write_graph(build_graph(documents), tmp_path / "graph.cypher")
        constraint, *statements = (tmp_path / "graph.cypher").read_text().split(";\n")[:-1]
        assert constraint.startswith("CREATE CONSTRAINT")  # which only Neo4j has
        for statement in statements:
            database.execute(statement)
    rows = database.execute("MATCH (h:PER)-[r:EMPLOYER]->(t) RETURN h.name, r.confidence, t.type").to_pylist()
    assert sorted(tuple(row.values()) for row in rows) == [(name, 0.8, "ORG"), ("Bo Lee", None, "a`) DELETE n //")]
    assert database.execute("MATCH (n) RETURN n.id").num_rows == 4


def test_neo4js_import_files_read_back(exported):
    script = exported(".cypher")
    nodes, facts = (
        duckdb.read_csv(script.with_suffix(f".{part}.csv"), header=True, escapechar='"').df().to_dict("records")
        for part in ("nodes", "relationships")
    )
    names = {node["id:ID"]: (node["name"], node[":LABEL"]) for node in nodes}
    [fact] = [one for one in facts if one["known:boolean"]]
    assert (names[fact[":START_ID"]], names[fact[":END_ID"]]) == ((AWKWARD, "Entity;PER"), ("Acme", "Entity;ORG"))
    assert (fact[":TYPE"], fact["confidence:double"], len(facts)) == ("EMPLOYER", 0.8, 2)


def test_no_file_of_an_export_takes_the_place_of_an_input_or_of_the_merges(relweave, tmp_path):
    results, table = write_jsonl(tmp_path / "a.jsonl", [says("Ada Fenn", "Acme").to_dict()]), tmp_path / "g.nodes.csv"
    table.write_text("a,b,c\n")
    for option in ("--known", "--merges"):
        relweave("graph", results, "-o", tmp_path / "g.cypher", option, table, status=2)
    assert table.read_text() == "a,b,c\n"


def test_no_cell_of_the_csv_is_a_formula(exported):
    with exported(".csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["head"]: row for row in csv.DictReader(file)}
    assert rows[f"'{AWKWARD}"]["evidence"] == f"'{AWKWARD} joined Acme."
    assert rows["Bo Lee"]["relation"] == "is `in`"


def test_the_command_merges_extractions_past_a_bad_line_and_lists_its_merges(relweave, extractor, tmp_path):
    records = [extractor(GRIEG).to_dict(), {}, says(("EDVARD GRIEG", "PER"), ("Bergen", "LOC"), "P19").to_dict()]
    (tmp_path / "known.csv").write_text("Edvard Grieg,place of birth,Bergen\n")
    options = ["--merges", tmp_path / "merges.csv", "--known", tmp_path / "known.csv", "--relations", "P19"]
    results = write_jsonl(tmp_path / "a.jsonl", records)
    assert "a.jsonl:2: " in relweave("graph", results, "-o", tmp_path / "g.json", *options, status=1).stderr
    [edge] = json.loads((tmp_path / "g.json").read_text())["edges"]
    assert (len(edge["witnesses"]), edge["known"], edge["label"]) == (2, True, "place of birth")
    assert "PER," in (tmp_path / "merges.csv").read_text()
    relweave("graph", tmp_path / "missing.jsonl", "-o", tmp_path / "g.json", status=1)
    assert json.loads((tmp_path / "g.json").read_text())["edges"] == [edge]
    assert ".graphml" in relweave("graph", results, "-o", tmp_path / "g.png", status=2).stderr
