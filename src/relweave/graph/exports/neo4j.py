"""Neo4j: CSVs for its bulk importer, and a Cypher script for a running database."""

import csv
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from itertools import batched
from pathlib import Path

from relweave.graph.model import Graph
from relweave.running.output import replacing

_AT_ONCE = 1000
_LABEL = "Entity"


def csv_files(script: Path) -> list[Path]:
    return [script.with_suffix(f".{part}.csv") for part in ("nodes", "relationships")]


def relationship_type(label: str) -> str:
    """PLACE_OF_BIRTH for "place of birth"."""
    return _word(label).upper()


def _word(name: str) -> str:
    """A label or type cannot be a parameter, so nothing that Cypher or the importer could act on stays in it."""
    return re.sub(r"\W+", "_", name).strip("_") or "_"


def write_neo4j(graph: Graph, path: Path) -> None:
    with ExitStack() as files:
        script, nodes, relationships = (
            files.enter_context(files.enter_context(replacing(one)).open("w", encoding="utf-8", newline=""))
            for one in (path, *csv_files(path))
        )
        script.writelines(_statements(graph))
        csv.writer(nodes).writerows(_node_rows(graph))
        csv.writer(relationships).writerows(_relationship_rows(graph))


def _labels(node_type: str | None) -> list[str]:
    return [_LABEL, *([_word(node_type)] if node_type else [])]


def _node_rows(graph: Graph) -> Iterator[Iterable[object]]:
    yield "id:ID", "name", ":LABEL", "type", "aliases"
    for node in graph.nodes.values():
        values = node.properties()
        yield node.id, node.name, ";".join(_labels(node.type)), values.get("type"), values.get("aliases")


def _relationship_rows(graph: Graph) -> Iterator[Iterable[object]]:
    columns = ("relation", "label", "confidence:double", "known:boolean", "documents", "evidence")
    names = [column.partition(":")[0] for column in columns]
    yield ":START_ID", ":END_ID", ":TYPE", *columns
    for edge in graph.edges:
        yield edge.head, edge.tail, relationship_type(edge.label), *map(edge.properties().get, names)


def _statements(graph: Graph) -> Iterator[str]:
    """The script holds its data, since LOAD CSV misreads a backslash before a quote, and needs files on the server."""
    yield f"CREATE CONSTRAINT relweave_entity IF NOT EXISTS FOR (n:{_LABEL}) REQUIRE n.id IS UNIQUE;\n"
    by_type, by_relation = defaultdict(list), defaultdict(list)
    for node in graph.nodes.values():
        by_type[node.type].append(node)
    for edge in graph.edges:
        by_relation[relationship_type(edge.label)].append(edge)
    for node_type, nodes in by_type.items():
        labels = "".join(f", n:`{label}`" for label in _labels(node_type)[1:])
        yield from _unwound(
            ({"id": node.id, "name": node.name, **node.properties()} for node in nodes),
            f"MERGE (n:{_LABEL} {{id: row.id}}) SET {_copied('n', 'name type aliases')}{labels}",
        )
    for kind, edges in by_relation.items():
        yield from _unwound(
            ({"head": edge.head, "tail": edge.tail, **edge.properties()} for edge in edges),
            f"MERGE (h:{_LABEL} {{id: row.head}}) MERGE (t:{_LABEL} {{id: row.tail}}) "
            f"MERGE (h)-[r:`{kind}` {{relation: row.relation}}]->(t) "
            f"SET {_copied('r', 'label confidence known documents evidence')}",
        )


def _copied(variable: str, names: str) -> str:
    return ", ".join(f"{variable}.{name} = row.{name}" for name in names.split())


def _unwound(rows: Iterable[Mapping[str, object]], action: str) -> Iterator[str]:
    maps = ("{" + ", ".join(f"{key}: {_literal(value)}" for key, value in row.items()) + "}" for row in rows)
    for some in batched(maps, _AT_ONCE):
        yield "UNWIND [\n" + ",\n".join(some) + f"\n] AS row\n{action};\n"


def _literal(value: object) -> str:
    """JSON's escapes are Cypher's. Some versions decode `\\u` before they read strings, so a text's own is split."""
    if not isinstance(value, str):
        return json.dumps(value)
    return " + ".join(json.dumps(part, ensure_ascii=False) for part in re.split(r"(?<=\\)(?=u)", value))
