"""In place of LangChain's `LLMGraphTransformer`."""

import asyncio
from collections.abc import Sequence
from typing import Any

from relweave.errors import needs_extra
from relweave.extraction.extractor import Extractor
from relweave.integrations.chunks import ChunkFact, ends, facts_by_chunk

with needs_extra("langchain"):
    from langchain_core.documents import Document
    from langchain_neo4j.graphs.graph_document import GraphDocument, Node, Relationship


class RelweaveGraphTransformer:
    """Takes the arguments of `Extractor.load`."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        self._extractor = Extractor.load(*arguments, **options)

    def convert_to_graph_documents(self, documents: Sequence[Document], config: object = None) -> list[GraphDocument]:
        """`config` is for an LLM's callbacks, and there are none."""
        facts = facts_by_chunk(self._extractor, (document.page_content for document in documents))
        return list(map(_graph_document, documents, facts))

    async def aconvert_to_graph_documents(
        self, documents: Sequence[Document], config: object = None
    ) -> list[GraphDocument]:
        return await asyncio.to_thread(self.convert_to_graph_documents, documents, config)


def _graph_document(source: Document, facts: list[ChunkFact]) -> GraphDocument:
    nodes = {one.id: Node(id=one.name, type=one.type or "Node") for one in ends(facts)}
    relationships = [
        Relationship(source=nodes[head.id], target=nodes[tail.id], type=kind, properties=properties)
        for head, kind, tail, properties in facts
    ]
    return GraphDocument(nodes=list(nodes.values()), relationships=relationships, source=source)
