"""A graph, and choosing a part of it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from msgspec import Struct
from msgspec.structs import replace

from relweave.distant.numbering import table_key
from relweave.distant.table import FactTable
from relweave.errors import UsageError
from relweave.text.names import name_key


class Node(Struct, gc=False):
    id: str
    name: str
    type: str | None
    aliases: tuple[str, ...]
    """The other names that were merged into it."""
    concepts: tuple[tuple[str, float], ...] = ()
    """Names and weights, best first."""

    def properties(self) -> dict[str, object]:
        """Flat values for a property graph. A list has an item a line, and what is missing is left out."""
        return {key: value for key, value in (("type", self.type), ("aliases", "\n".join(self.aliases))) if value}


class Witness(Struct, gc=False, frozen=True):
    """One document's statement of a fact."""

    document: str
    confidence: float | None
    sentences: tuple[str, ...]


class Edge(Struct, gc=False):
    head: str
    tail: str
    relation: str
    label: str
    confidence: float | None
    witnesses: list[Witness]
    """Surest first."""
    known: bool | None = None
    """Whether a table of known facts has it, if there was one."""

    @property
    def documents(self) -> list[str]:
        return list(dict.fromkeys(witness.document for witness in self.witnesses))

    @property
    def evidence(self) -> list[str]:
        return list(dict.fromkeys(sentence for witness in self.witnesses for sentence in witness.sentences))

    def properties(self) -> dict[str, object]:
        """As `Node.properties`."""
        values = {"relation": self.relation, "label": self.label, "confidence": self.confidence, "known": self.known}
        values |= {"documents": "\n".join(self.documents), "evidence": "\n".join(self.evidence)}
        return {key: value for key, value in values.items() if value is not None}


@dataclass
class Graph:
    nodes: dict[str, Node]
    """By id. Each is an end of some edge."""
    edges: list[Edge]

    def above(self, threshold: float) -> "Graph":
        """The facts whose combined confidence is at least this. Labels, which have none, stay."""
        if not 0 <= threshold <= 1:
            raise UsageError(f"the threshold must be between 0 and 1, not {threshold}")
        return self.with_edges([edge for edge in self.edges if edge.confidence is None or edge.confidence >= threshold])

    def about(self, *names: str) -> "Graph":
        """The facts of the nodes that have one of these names, aliases or ids."""
        chosen = set()
        for name in names:
            key = name_key(name)
            own = {one.id for one in self.nodes.values() if key in map(name_key, (one.id, one.name, *one.aliases))}
            if not own:
                raise UsageError(f"no fact of the graph is about {name!r}")
            chosen |= own
        return self.with_edges([edge for edge in self.edges if edge.head in chosen or edge.tail in chosen])

    def marked(self, table: FactTable) -> "Graph":
        """A copy in which each fact says if the table has it, under any of its ends' names."""
        senses = {
            node.id: {sense for name in (node.name, *node.aliases) for sense in table.loosely(table_key(name))}
            for node in self.nodes.values()
        }
        spellings = {number: {name_key(one.id), name_key(one.label)} for number, one in table.relations.items()}

        def is_known(edge: Edge) -> bool:
            wanted = name_key(edge.relation), name_key(edge.label)
            return any(not spellings[n].isdisjoint(wanted) for n in table.between(senses[edge.head], senses[edge.tail]))

        return Graph(self.nodes, [replace(edge, known=is_known(edge)) for edge in self.edges])

    def ids_by_document(self) -> dict[str, dict[tuple[str, str | None], str]]:
        """For each document's name, the nodes of its facts by name and type. Two documents' namesakes can differ."""
        found: dict[str, dict[tuple[str, str | None], str]] = defaultdict(dict)
        ends = {(one, end) for edge in self.edges for one in edge.documents for end in (edge.head, edge.tail)}
        for document, end in sorted(ends):
            node = self.nodes[end]
            found[document] |= {(name, node.type): end for name in (node.name, *node.aliases)}
        return found

    def with_edges(self, edges: Iterable[Edge]) -> "Graph":
        """These edges, and the nodes at their ends."""
        edges = list(edges)
        ends = {end for edge in edges for end in (edge.head, edge.tail)}
        return Graph({key: node for key, node in self.nodes.items() if key in ends}, edges)
