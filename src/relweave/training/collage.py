"""Pieces of several documents as one. Users' texts are often short, and seldom about their first name alone."""

from collections.abc import Sequence
from typing import NamedTuple

from relweave.document import Document, Entity, EntityId, Fact, Mention, Span
from relweave.features.entities import entity_name
from relweave.text.names import name_key

_GAP = "\n\n"
ELSEWHERE = -1
"""Stands for a sentence of evidence that the collage leaves out."""


class Piece(NamedTuple):
    document: Document
    span: Span


class Collage(NamedTuple):
    document: Document
    origins: dict[EntityId, set[int]]
    """The documents that each entity comes from. Entities with none in common are certainly unrelated here."""


def join_pieces(pieces: Sequence[Piece]) -> Collage:
    """Each piece becomes a paragraph. Entities of different documents merge if they have one name and type."""
    text = ""
    paragraphs: list[Span] = []
    sentences: list[Span] = []
    entities: list[Entity] = []
    origins: dict[EntityId, set[int]] = {}
    by_name: dict[tuple[str, str | None], Entity] = {}
    by_origin: dict[tuple[int, EntityId], Entity] = {}
    renumbered: dict[tuple[int, int], int] = {}
    for document, (start, end) in pieces:
        origin, shift = id(document), len(text) - start
        paragraphs.append((start + shift, end + shift))
        text += document.text[start:end] + _GAP
        for index, (first, last) in enumerate(document.sentences or []):
            if first < end and start < last:
                renumbered[origin, index] = len(sentences)
                sentences.append((max(first, start) + shift, min(last, end) + shift))
        for entity in document.entities or []:
            inside = [
                Mention(m.start + shift, m.end + shift) for m in entity.mentions if start <= m.start < m.end <= end
            ]
            if not inside:
                continue
            if (origin, entity.id) not in by_origin:
                name = entity_name(entity, document.text)
                joined = by_name.get((name_key(name), entity.type))
                if joined is None or origin in origins[joined.id]:
                    joined = Entity(id=len(entities), name=name, type=entity.type, mentions=[])
                    entities.append(joined)
                by_name[name_key(name), entity.type] = by_origin[origin, entity.id] = joined
                origins.setdefault(joined.id, set()).add(origin)
            by_origin[origin, entity.id].mentions += inside
    facts = [
        Fact(
            by_origin[origin, fact.head.id],
            by_origin[origin, fact.tail.id],
            fact.relation,
            confidence=fact.confidence,
            evidence=[renumbered.get((origin, index), ELSEWHERE) for index in fact.evidence],
        )
        for origin, document in {id(piece.document): piece.document for piece in pieces}.items()
        for fact in document.relations
        if (origin, fact.head.id) in by_origin and (origin, fact.tail.id) in by_origin
    ]
    partial = any(piece.document.partial for piece in pieces)
    return Collage(
        Document(
            text=text, paragraphs=paragraphs, sentences=sentences, entities=entities, relations=facts, partial=partial
        ),
        origins,
    )
