"""Prodigy's exports of spans and relations."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from relweave.document import Document
from relweave.errors import InputError
from relweave.formats.labelled.spans import NOT_KEPT, Labels, Link, Marked, same_words
from relweave.formats.records import checked


class _Span(Struct):
    start: int
    end: int
    label: str | None = None
    text: str | None = None


class _Relation(Struct):
    head_span: _Span
    child_span: _Span
    label: str


class _Task(Struct):
    text: str
    spans: list[_Span] = []
    relations: list[_Relation] = []
    answer: str = "accept"


def is_prodigy(fields: Mapping[str, Any]) -> bool:
    """`spans` alone could be anybody's field."""
    relations = fields.get("relations")
    if isinstance(relations, list) and any(isinstance(one, dict) and "child_span" in one for one in relations):
        return True
    return (
        "entities" not in fields
        and "answer" in fields
        and ("_task_hash" in fields or isinstance(fields.get("spans"), list))
    )


def from_prodigy(fields: Mapping[str, Any], source: str) -> Document:
    task = checked(fields, _Task, "a Prodigy task", source)
    own = {key: value for key, value in fields.items() if key not in ("spans", "relations", "tokens", "answer")}
    if task.answer != "accept":
        return Document.from_dict(own | {NOT_KEPT: {"labellings that were rejected or ignored": 1}}, source)
    labels = Labels(task.text)

    def key_of(span: _Span) -> Marked:
        if span.text is not None and not same_words(span.text, task.text[span.start : span.end]):
            raise InputError(f"the span {span.text[:80]!r} is not at [{span.start}, {span.end}] in the text", source)
        marked = Marked(span.start, span.end, span.label)
        return labels.spans.setdefault(marked, marked)

    by_place = {(span.start, span.end): key_of(span) for span in task.spans}
    for relation in task.relations:
        head, tail = (
            by_place.get((end.start, end.end)) or key_of(end) for end in (relation.head_span, relation.child_span)
        )
        labels.links.append(Link(head, tail, relation.label))
    return labels.to_document(own, source)
