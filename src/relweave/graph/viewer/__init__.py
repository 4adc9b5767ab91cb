"""The page that shows a graph: a file of its own, or the front of `serve`."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path
from string import Template
from typing import Any

import msgspec

from relweave.document import Document
from relweave.features.entities import entity_name
from relweave.graph.building import document_name
from relweave.graph.model import Graph
from relweave.running.output import replacing
from relweave.text.names import tidy_name

_FOLDER = Path(__file__).parent
_SCRIPTS = ("vendor/force-graph.min.js", "canvas.js", "panels.js", "viewer.js")


def view(graph: Graph, documents: Sequence[Document] = ()) -> dict[str, Any]:
    """What the page draws. `documents` are extracted ones, whose text it shows."""
    ids = graph.ids_by_document() if documents else {}
    texts = [
        {"title": one.title or one.id, "sentences": list(_sentences(one, ids[document_name(one, place)]))}
        for place, one in enumerate(documents, start=1)
    ]
    return {"nodes": list(graph.nodes.values()), "edges": graph.edges, "documents": texts}


def _sentences(document: Document, ids: dict[tuple[str, str | None], str]) -> Iterator[list[Any]]:
    """Each sentence, and each gap, as pieces of text with their entity. A browser counts offsets differently."""
    text, marks = document.text, []
    for entity in document.entities or []:
        node = ids.get((tidy_name(entity_name(entity, text)), entity.type))
        marks += [(mention.start, mention.end, entity.type or "", node) for mention in entity.mentions]
    marks.sort(key=lambda mark: (mark[0], -mark[1]), reverse=True)
    done = 0
    for stop in [*(edge for span in document.sentences or [] for edge in span), len(text)]:
        pieces: list[Any] = []
        while marks and marks[-1][0] < stop:
            start, end, *entity_of = marks.pop()
            if start >= done:  # of nested mentions, the outer one is marked
                pieces += [text[done:start], [text[start : min(end, stop)], *entity_of]]
                done = min(end, stop)
        yield [*pieces, text[done:stop]]
        done = stop


def page(content: dict[str, Any] | None) -> str:
    """With no content, the page asks its server for some. Its policy rules out other scripts and other hosts."""
    script = "\n".join((_FOLDER / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    return Template((_FOLDER / "page.html").read_text(encoding="utf-8")).substitute(
        style=(_FOLDER / "viewer.css").read_text(encoding="utf-8"),
        script=script,
        digest=b64encode(sha256(script.encode()).digest()).decode(),
        connect="'self'" if content is None else "'none'",
        content=msgspec.json.encode(content).decode().replace("<", "\\u003c"),
    )


def write_html(graph: Graph, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_text(page(view(graph)), encoding="utf-8")
