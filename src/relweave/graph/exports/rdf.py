"""Turtle and N-Triples. Each fact is a plain triple, and a statement about it holds its provenance."""

import re
from collections.abc import Iterator
from functools import cache, partial
from hashlib import blake2b
from pathlib import Path
from urllib.parse import quote

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, serialize

from relweave.graph.model import Graph
from relweave.running.output import replacing

_PREFIXES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "prov": "http://www.w3.org/ns/prov#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "wdt": "http://www.wikidata.org/prop/direct/",
    "rw": "urn:relweave:term:",
    **{kind: f"urn:relweave:{kind}:" for kind in ("entity", "fact", "relation", "type", "document")},
}
_WIKIDATA_PROPERTY = re.compile(r"P[1-9][0-9]*")


def _iri(prefix: str, name: str) -> NamedNode:
    return NamedNode(_PREFIXES[prefix] + quote(name, safe=""))


def _triples(graph: Graph) -> Iterator[Triple]:
    term = cache(_iri)
    is_a, label = term("rdf", "type"), term("rdfs", "label")
    for node in graph.nodes.values():
        entity = term("entity", node.id)
        yield Triple(entity, label, Literal(node.name))
        yield from (Triple(entity, term("skos", "altLabel"), Literal(alias)) for alias in node.aliases)
        if node.type:
            yield Triple(entity, is_a, term("type", node.type))
    statement, subject, predicate, tail_of = (term("rdf", n) for n in ("Statement", "subject", "predicate", "object"))
    confidence, known, evidence = (term("rw", name) for name in ("confidence", "known", "evidence"))
    derived_from, labels = term("prov", "wasDerivedFrom"), {}
    for edge in graph.edges:
        relation = term("wdt" if _WIKIDATA_PROPERTY.fullmatch(edge.relation) else "relation", edge.relation)
        head, tail = term("entity", edge.head), term("entity", edge.tail)
        yield Triple(head, relation, tail)
        labels[relation] = edge.label
        key = blake2b(f"{edge.head} {edge.tail} {edge.relation}".encode(), digest_size=10).hexdigest()
        fact = NamedNode(f"{_PREFIXES['fact']}f{key}")
        yield Triple(fact, is_a, statement)
        yield Triple(fact, subject, head)
        yield Triple(fact, predicate, relation)
        yield Triple(fact, tail_of, tail)
        for name, value in ((confidence, edge.confidence), (known, edge.known)):
            if value is not None:
                yield Triple(fact, name, Literal(value))
        for sentence in edge.evidence:
            yield Triple(fact, evidence, Literal(sentence))
        for document in edge.documents:
            labels[source := term("document", document)] = document
            yield Triple(fact, derived_from, source)
    yield from (Triple(thing, label, Literal(name)) for thing, name in labels.items())


def _write(kind: RdfFormat, graph: Graph, path: Path) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        serialize(_triples(graph), file, kind, prefixes=_PREFIXES)


write_turtle = partial(_write, RdfFormat.TURTLE)
write_n_triples = partial(_write, RdfFormat.N_TRIPLES)
