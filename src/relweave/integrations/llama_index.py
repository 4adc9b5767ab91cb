"""In place of LlamaIndex's `SimpleLLMPathExtractor`."""

import asyncio
from collections.abc import Sequence
from typing import Any

from relweave.errors import needs_extra
from relweave.extraction.extractor import Extractor
from relweave.integrations.chunks import ends, facts_by_chunk

with needs_extra("llama-index"):
    from llama_index.core.graph_stores.types import KG_NODES_KEY, KG_RELATIONS_KEY, EntityNode, Relation
    from llama_index.core.schema import BaseNode, MetadataMode, TransformComponent


class RelweavePathExtractor(TransformComponent):
    """Takes the arguments of `Extractor.load`."""

    fingerprint: dict[str, Any]
    """An ingestion pipeline keys its cache on a component's fields."""
    _extractor: Extractor

    def __init__(self, *arguments: Any, **options: Any) -> None:
        extractor = Extractor.load(*arguments, **options)
        super().__init__(fingerprint=extractor.fingerprint())  # type: ignore[call-arg]
        self._extractor = extractor

    @classmethod
    def class_name(cls) -> str:
        return "RelweavePathExtractor"

    def __call__(self, nodes: Sequence[BaseNode], **_: Any) -> Sequence[BaseNode]:
        texts = (node.get_content(MetadataMode.NONE) for node in nodes)
        for node, facts in zip(nodes, facts_by_chunk(self._extractor, texts), strict=True):
            earlier_nodes, earlier_relations = (node.metadata.pop(key, []) for key in (KG_NODES_KEY, KG_RELATIONS_KEY))
            entities = {
                one.id: EntityNode(name=one.name, label=one.type or "entity", properties=node.metadata)
                for one in ends(facts)
            }
            relations = [
                Relation(
                    label=kind,
                    source_id=entities[head.id].id,
                    target_id=entities[tail.id].id,
                    properties=node.metadata | own,
                )
                for head, kind, tail, own in facts
            ]
            node.metadata[KG_NODES_KEY] = [*earlier_nodes, *entities.values()]
            node.metadata[KG_RELATIONS_KEY] = [*earlier_relations, *relations]
        return nodes

    async def acall(self, nodes: Sequence[BaseNode], **_: Any) -> Sequence[BaseNode]:
        return await asyncio.to_thread(self, nodes)
