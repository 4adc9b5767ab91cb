"""Writing a graph, a format a file."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path

from relweave.errors import UsageError
from relweave.graph.exports.graphml import write_graphml
from relweave.graph.exports.neo4j import csv_files, write_neo4j
from relweave.graph.exports.plain import write_csv, write_json
from relweave.graph.exports.rdf import write_n_triples, write_turtle
from relweave.graph.model import Graph
from relweave.graph.viewer import write_html

Writer = Callable[[Graph, Path], None]

_WRITERS: dict[str, Writer] = {
    ".ttl": write_turtle,
    ".nt": write_n_triples,
    ".graphml": write_graphml,
    ".csv": write_csv,
    ".json": write_json,
    ".cypher": write_neo4j,
    ".html": write_html,
}


def writer_for(path: Path) -> Writer:
    if path.suffix.lower() not in _WRITERS:
        raise UsageError(f"{path}: the suffix picks the format, and is one of {', '.join(_WRITERS)}")
    return _WRITERS[path.suffix.lower()]


def files_written(path: Path) -> list[Path]:
    return [path, *(csv_files(path) if writer_for(path) is write_neo4j else [])]


def write_graph(graph: Graph, path: str | PathLike[str]) -> None:
    """The suffix picks the format. If this fails, an existing file stays whole."""
    writer_for(Path(path))(graph, Path(path))
