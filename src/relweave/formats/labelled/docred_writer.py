"""Documents to DocRED's records, which hold tokens and no text."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any

from relweave.document import Document
from relweave.formats.json_file import write_array
from relweave.text.segments import segment

_TOKEN = re.compile(r"['’]s\b|\d+(?:[.,]\d+)+|\w+|\S")


def write_docred(documents: Iterable[Document], path: Path) -> Counter[str]:
    lost = Counter[str]()
    write_array((_record(segment(one), number, lost) for number, one in enumerate(documents, start=1)), path)
    return lost


def _record(document: Document, number: int, lost: Counter[str]) -> dict[str, Any]:
    text, entities = document.text, document.entities or []
    mentions = [mention for entity in entities for mention in entity.mentions]
    # A mention starts and ends with a token, and lies in one sentence.
    inside = {place for mention in mentions for place in range(mention.start + 1, mention.end)}
    openings = [0, *(start for start, _ in (document.sentences or [])[1:] if start not in inside)]
    edges = sorted({*openings, len(text), *(edge for mention in mentions for edge in (mention.start, mention.end))})
    tokens = [token for start, end in pairwise(edges) for token in _TOKEN.finditer(text, start, end)]
    starts = [token.start() for token in tokens]
    firsts = [bisect_left(starts, opening) for opening in openings]

    def placed(start: int, end: int, kind: str | None) -> dict[str, Any]:
        sentence = bisect_right(openings, start) - 1
        place = [bisect_left(starts, edge) - firsts[sentence] for edge in (start, end)]
        return {"name": text[start:end], "sent_id": sentence, "pos": place, "type": kind}

    def evidence(indices: list[int]) -> list[int]:
        sentences = document.sentences or []
        return sorted({bisect_right(openings, sentences[index][0]) - 1 for index in indices if index < len(sentences)})

    places = {entity.id: place for place, entity in enumerate(entities)}
    lost["marks that labels are partial"] += bool(document.partial)
    record: dict[str, Any] = {
        "title": str(document.title or document.id or number),
        "sents": [[token[0] for token in tokens[first:stop]] for first, stop in pairwise([*firsts, len(tokens)])],
    }
    if document.entities is not None:
        record["vertexSet"] = [[placed(m.start, m.end, entity.type) for m in entity.mentions] for entity in entities]
        record["labels"] = [
            {
                "h": places[fact.head.id],
                "t": places[fact.tail.id],
                "r": fact.relation,
                "evidence": evidence(fact.evidence),
            }
            for fact in document.relations
        ]
    return record
