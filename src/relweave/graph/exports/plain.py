"""A flat table for spreadsheets, and JSON with all that the graph holds."""

from itertools import batched, chain
from pathlib import Path

import msgspec

from relweave.formats.sheet import write_sheet
from relweave.graph.model import Graph
from relweave.running.output import replacing

_HEADER = "head relation tail confidence known head_type tail_type label documents evidence head_id tail_id"
_AT_ONCE = 10_000


def write_csv(graph: Graph, path: Path) -> None:
    rows = (
        (
            *(head.name, edge.relation, tail.name, edge.confidence, edge.known, head.type, tail.type, edge.label),
            *("\n".join(edge.documents), "\n".join(edge.evidence), head.id, tail.id),
        )
        for edge in graph.edges
        for head, tail in [(graph.nodes[edge.head], graph.nodes[edge.tail])]
    )
    write_sheet(path, chain([_HEADER.split()], rows))


def write_json(graph: Graph, path: Path) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        for opening, items in ((b'{"nodes": [\n', graph.nodes.values()), (b'],\n"edges": [\n', graph.edges)):
            file.write(opening)
            for number, some in enumerate(batched(map(msgspec.json.encode, items), _AT_ONCE)):
                file.write(b",\n" * bool(number) + b",\n".join(some))
        file.write(b"]}\n")
