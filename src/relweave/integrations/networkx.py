"""Conversion to NetworkX."""

from relweave.errors import needs_extra
from relweave.graph import Graph

with needs_extra("networkx"):
    import networkx


def to_networkx(graph: Graph) -> "networkx.MultiDiGraph[str]":
    """Nodes are known by their ids, and edges by their relations. The attributes are those of the GraphML export."""
    converted: networkx.MultiDiGraph[str] = networkx.MultiDiGraph()
    converted.add_nodes_from((node.id, {"label": node.name, **node.properties()}) for node in graph.nodes.values())
    converted.add_edges_from((edge.head, edge.tail, edge.relation, edge.properties()) for edge in graph.edges)
    return converted
