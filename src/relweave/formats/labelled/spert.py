"""SpERT's JSON, in which SciERC, CoNLL04 and ADE are published."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from relweave.document import Document
from relweave.formats.docred import from_docred
from relweave.formats.records import checked

_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}", "``": "“", "''": "”"}


class _Entity(Struct):
    start: int
    end: int
    type: str | None = None


class _Relation(Struct):
    head: int
    tail: int
    type: str


class _Sentence(Struct):
    tokens: list[str]
    entities: list[_Entity] | None = None
    relations: list[_Relation] = []


def from_spert(fields: Mapping[str, Any], source: str) -> Document:
    sentence = checked(fields, _Sentence, "a SpERT record", source)
    record = {key: value for key, value in fields.items() if key not in _Sentence.__struct_fields__}
    record["sents"] = [[_BRACKETS.get(token, token) for token in sentence.tokens]]
    if sentence.entities is not None:
        record["vertexSet"] = [[{"sent_id": 0, "pos": [e.start, e.end], "type": e.type}] for e in sentence.entities]
    record["labels"] = [{"h": one.head, "t": one.tail, "r": one.type, "evidence": [0]} for one in sentence.relations]
    return from_docred({"id": record.get("orig_id"), **record}, source)
