"""Documents with facts to one graph."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from math import prod

from relweave.document import Document, Entity
from relweave.extraction.manifest import Relation
from relweave.extraction.selection import RelationChoice, select_relations
from relweave.features.entities import entity_name
from relweave.graph.identity import Identities
from relweave.graph.model import Edge, Graph, Witness
from relweave.knowledge import KnowledgeStore
from relweave.text.names import tidy_name
from relweave.text.segments import segment


def build_graph(
    documents: Iterable[Document], *, knowledge: KnowledgeStore | None = None, relations: RelationChoice | None = None
) -> Graph:
    """Merge entities and facts across documents. `relations` selects and renames."""
    identities = Identities(knowledge or KnowledgeStore.load())
    labels: dict[str, str] = {}
    concepts: dict[tuple[str, str | None], tuple[tuple[str, float], ...]] = {}
    stated: list[tuple[int, int, str, Witness]] = []
    for place, document in enumerate(documents, start=1):
        entities = document.entities or []
        names = [(_name(entity, document.text), entity.type) for entity in entities]
        added = identities.add_document(names, [len(entity.mentions) for entity in entities])
        numbers = dict(zip((entity.id for entity in entities), added, strict=True))
        for name, entity in zip(names, entities, strict=True):
            if entity.concepts:
                own = tuple((concept.name, concept.weight) for concept in entity.concepts)
                concepts[name] = min(own, concepts.get(name, own))  # whichever comes first
        for fact, witness in zip(document.relations, _witnesses(document, place), strict=True):
            if labels.get(fact.relation, fact.relation) == fact.relation:  # the first label in words
                labels[fact.relation] = fact.label or fact.relation
            stated.append((numbers[fact.head.id], numbers[fact.tail.id], fact.relation, witness))

    known = [Relation(*item, 0) for item in labels.items()]
    chosen = {known[index].id: one for index, one in select_relations(known, relations, owner="graph").items()}
    nodes = identities.nodes()
    for node in nodes:
        node.concepts = next(filter(None, (concepts.get((name, node.type)) for name in (node.name, *node.aliases))), ())
    grouped = defaultdict(list)
    while stated:
        head, tail, relation, witness = stated.pop()
        # A fact between two names of one thing says nothing once they are merged.
        if relation in chosen and nodes[head] is not nodes[tail]:
            grouped[nodes[head].id, nodes[tail].id, chosen[relation].id].append(witness)
    named = {one.id: one.label for one in chosen.values()}
    edges = []
    for (head_id, tail_id, relation), witnesses in sorted(grouped.items()):
        if len(witnesses) > 1:
            witnesses = sorted(set(witnesses), key=lambda one: (-(one.confidence or 0), one.document, one.sentences))
        edges.append(Edge(head_id, tail_id, relation, named[relation], _combined(witnesses), witnesses))
    return Graph({node.id: node for node in sorted(nodes, key=lambda node: node.id)}, []).with_edges(edges)


def _name(entity: Entity, text: str) -> str:
    return tidy_name(entity_name(entity, text))


def document_name(document: Document, place: int) -> str:
    return str(next((one for one in (document.id, document.title, document.source) if one is not None), place))


def _witnesses(document: Document, place: int) -> Iterator[Witness]:
    name = document_name(document, place)
    spans = (segment(document) if document.sentences is None and document.relations else document).sentences or []

    @cache
    def sentence(index: int) -> str:
        return tidy_name(document.text[slice(*spans[index])])

    @cache
    def naming(*starts: int) -> list[int]:
        return [index for index, (start, end) in enumerate(spans) if any(start <= one < end for one in starts)]

    for fact in document.relations:
        # Without evidence, the sentences that first name the ends show the fact, and give copies away.
        evidence = [i for i in fact.evidence if i < len(spans)] or naming(
            fact.head.mentions[0].start, fact.tail.mentions[0].start
        )
        yield Witness(name, fact.confidence, tuple(map(sentence, evidence)))


def _combined(witnesses: list[Witness]) -> float | None:
    """A noisy-or in which the nth witness counts 1/n, since one model repeats its errors, and a copy not at all."""
    if len(witnesses) == 1:
        return witnesses[0].confidence
    seen: set[str] = set()
    chances = []
    for witness in witnesses:
        own = {sentence.casefold() for sentence in witness.sentences} or {""}
        if witness.confidence is not None and seen.isdisjoint(own):
            chances.append(witness.confidence)
        seen |= own
    return round(1 - prod(1 - chance / rank for rank, chance in enumerate(chances, start=1)), 4) if chances else None
