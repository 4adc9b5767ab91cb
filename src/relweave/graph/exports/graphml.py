"""GraphML, for Gephi, Cytoscape, yEd and NetworkX."""

import re
from collections.abc import Mapping
from pathlib import Path
from xml.sax.saxutils import escape

from relweave.graph.model import Graph
from relweave.running.output import replacing

_KEYS = {
    "node": {"label": "string", "type": "string", "aliases": "string"},
    "edge": {"relation": "string", "label": "string", "confidence": "double", "known": "boolean"}
    | {"documents": "string", "evidence": "string"},
}
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_graphml(graph: Graph, path: Path) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
        for owner, keys in _KEYS.items():
            for name, kind in keys.items():
                file.write(f'<key id="{owner}_{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>\n')
        file.write('<graph edgedefault="directed">\n')
        for node in graph.nodes.values():
            data = _data("node", {"label": node.name, "type": node.type, "aliases": "\n".join(node.aliases) or None})
            file.write(f'<node id="{node.id}">{data}</node>\n')
        for number, edge in enumerate(graph.edges):
            values = {"relation": edge.relation, "label": edge.label, "confidence": edge.confidence}
            values["known"] = None if edge.known is None else str(edge.known).lower()
            values |= {"documents": "\n".join(edge.documents), "evidence": "\n".join(edge.evidence)}
            file.write(
                f'<edge id="f{number}" source="{edge.head}" target="{edge.tail}">{_data("edge", values)}</edge>\n'
            )
        file.write("</graph>\n</graphml>\n")


def _data(owner: str, values: Mapping[str, object]) -> str:
    given = (
        f'<data key="{owner}_{key}">{escape(str(value))}</data>' for key, value in values.items() if value is not None
    )
    return _NOT_IN_XML.sub("\ufffd", "".join(given))
