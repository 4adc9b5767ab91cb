import asyncio
import subprocess
import sys

import networkx
import pytest
import spacy
from langchain_core.documents import Document as LangChainDocument
from langchain_neo4j.graphs.graph_document import GraphDocument
from llama_index.core import Document as LlamaDocument
from llama_index.core import PropertyGraphIndex
from llama_index.core.llms import MockLLM
from spacy.tokens import DocBin

from helpers import BIOGRAPHY, GRIEG
from relweave.graph import build_graph, write_graph
from relweave.integrations.langchain import RelweaveGraphTransformer
from relweave.integrations.llama_index import RelweavePathExtractor
from relweave.integrations.networkx import to_networkx

CHUNKS = [GRIEG, "", "Nothing happened.", BIOGRAPHY]


def said(doc):
    return [(fact.head.text, fact.label, fact.tail.text) for fact in doc._.facts]


def test_spacy_finds_the_component_without_an_import():
    program = "import spacy; nlp = spacy.blank('en'); nlp.add_pipe('relweave'); print(nlp(input())._.facts[0].tail)"
    assert subprocess.check_output([sys.executable, "-c", program], input=GRIEG, text=True) == "Bergen\n"


def test_spacy_facts_are_spans_that_survive_pipe_and_saving(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("relweave", config={"relations": ["P19=BORN"]})
    nlp.to_disk(tmp_path)
    docs = list(spacy.load(tmp_path).pipe(CHUNKS))
    saved = DocBin(docs=docs, store_user_data=True).to_bytes()
    expected = [[("Edvard Grieg", "BORN", "Bergen")], [], [], [("Ingrid Solheim", "BORN", "Bergen")]]
    assert [said(doc) for doc in DocBin(store_user_data=True).from_bytes(saved).get_docs(nlp.vocab)] == expected
    assert docs[0]._.facts[0].evidence[-1].text == "He was born in Bergen."


@pytest.mark.parametrize(("use_entities", "labels"), [(True, ["PERSON", "GPE"]), (False, ["PER", "LOC", "TIME"])])
def test_spacy_can_give_its_own_entities(use_entities, labels):
    nlp = spacy.blank("en")
    names = [("PERSON", "Edvard Grieg"), ("PERSON", "Grieg"), ("GPE", "Bergen")]
    nlp.add_pipe("entity_ruler").add_patterns([{"label": label, "pattern": name} for label, name in names])
    nlp.add_pipe("relweave", config={"use_entities": use_entities})
    doc = nlp("Edvard Grieg was a composer. Grieg was born in Bergen in 1843.")
    assert [entity["type"] for entity in doc._.relweave["entities"]] == labels
    assert ("place of birth", "Bergen") in [fact[1:] for fact in said(doc)]


def test_langchain_gets_a_graph_document_for_each_chunk_with_ids_shared_between_them():
    chunks = [LangChainDocument(text, metadata={"page": 1}) for text in CHUNKS]
    transformer = RelweaveGraphTransformer(relations="place of birth")
    graphs = transformer.convert_to_graph_documents(chunks)
    assert all(isinstance(one, GraphDocument) for one in graphs)
    assert [one.source for one in graphs] == chunks
    assert [[(r.source.id, r.type, r.target.id) for r in one.relationships] for one in graphs] == [
        [("Edvard Grieg", "PLACE_OF_BIRTH", "Bergen")], [], [], [("Ingrid Solheim", "PLACE_OF_BIRTH", "Bergen")]
    ]  # fmt: skip
    assert "He was born in Bergen." in graphs[0].relationships[0].properties["evidence"]
    assert asyncio.run(transformer.aconvert_to_graph_documents(chunks)) == graphs


@pytest.mark.parametrize("use_async", [True, False])
def test_llama_index_builds_its_property_graph(use_async):
    index = PropertyGraphIndex.from_documents(
        [LlamaDocument(text=text, metadata={"author": "Henrik Ibsen of Skien"}) for text in CHUNKS],
        kg_extractors=[RelweavePathExtractor(relations="P19")],
        llm=MockLLM(),
        embed_kg_nodes=False,
        use_async=use_async,
    )
    triplets = index.property_graph_store.get_triplets(entity_names=["Bergen"])
    assert {(head.name, relation.label, tail.label) for head, relation, tail in triplets} == {
        (name, "PLACE_OF_BIRTH", "LOC") for name in ("Edvard Grieg", "Ingrid Solheim")
    }
    assert all(relation.properties["confidence"] > 0.5 and relation.properties["author"] for _, relation, _ in triplets)


def test_networkx_gets_what_graphml_holds(extractor, tmp_path):
    graph = build_graph(extractor.pipe(CHUNKS))
    write_graph(graph, tmp_path / "graph.graphml")
    converted, read = to_networkx(graph), networkx.read_graphml(tmp_path / "graph.graphml", force_multigraph=True)
    assert dict(converted.nodes(data=True)) == dict(read.nodes(data=True))
    assert converted.number_of_edges() == len(graph.edges) > 5
    assert all(
        data.items() <= {"id": key, **converted[h][t][data["relation"]]}.items()
        for h, t, key, data in read.edges(keys=True, data=True)
    )
