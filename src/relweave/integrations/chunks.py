"""What the retrieval frameworks share: a graph for each chunk of text, whose nodes are known by name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from msgspec.structs import replace

from relweave.document import Document
from relweave.extraction.extractor import Extractor
from relweave.graph import Node, build_graph
from relweave.graph.exports.neo4j import relationship_type


class ChunkFact(NamedTuple):
    head: Node
    type: str
    tail: Node
    properties: dict[str, Any]


def facts_by_chunk(extractor: Extractor, texts: Iterable[str]) -> Iterator[list[ChunkFact]]:
    """Entities are merged across the chunks. Namesakes of different types get their type after their name."""
    documents = [Document(id=index, text=text) for index, text in enumerate(texts)]
    graph = build_graph(extractor.pipe(documents), knowledge=extractor.knowledge)
    bearers = defaultdict(list)
    for node in graph.nodes.values():
        bearers[node.name].append(node)
    nodes = {
        node.id: replace(node, name=f"{name} ({node.type})") if len(namesakes) > 1 else node
        for name, namesakes in bearers.items()
        for node in namesakes
    }
    facts: dict[str, dict[int, ChunkFact]] = defaultdict(dict)
    for number, edge in enumerate(graph.edges):
        for witness in reversed(edge.witnesses):
            properties = {"relation": edge.relation, "confidence": witness.confidence}
            properties["evidence"] = " ".join(witness.sentences)
            fact = ChunkFact(nodes[edge.head], relationship_type(edge.label), nodes[edge.tail], properties)
            facts[witness.document][number] = fact
    return (list(facts[str(document.id)].values()) for document in documents)


def ends(facts: Iterable[ChunkFact]) -> list[Node]:
    return list({end.id: end for fact in facts for end in (fact.head, fact.tail)}.values())
