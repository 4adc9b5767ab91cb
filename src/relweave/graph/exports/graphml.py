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
            data = _data("node", {"label": node.name, **node.properties()})
            file.write(f'<node id="{node.id}">{data}</node>\n')
        for number, edge in enumerate(graph.edges):
            data = _data("edge", edge.properties())
            file.write(f'<edge id="f{number}" source="{edge.head}" target="{edge.tail}">{data}</edge>\n')
        file.write("</graph>\n</graphml>\n")


def _data(owner: str, values: Mapping[str, object]) -> str:
    texts = {key: str(value).lower() if isinstance(value, bool) else str(value) for key, value in values.items()}
    given = (f'<data key="{owner}_{key}">{escape(text)}</data>' for key, text in texts.items())
    return _NOT_IN_XML.sub("\ufffd", "".join(given))
