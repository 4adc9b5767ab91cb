"""The facts of many documents as one graph."""

from relweave.graph.building import build_graph
from relweave.graph.exports import write_graph
from relweave.graph.model import Edge, Graph, Node, Witness

__all__ = ["Edge", "Graph", "Node", "Witness", "build_graph", "write_graph"]
