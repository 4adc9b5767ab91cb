"""The one format of input, output and training data, and its validation."""

import unicodedata
from collections.abc import Mapping
from itertools import pairwise
from typing import Annotated, Any, Self

import msgspec
from msgspec import Meta, Struct, field

from relweave.errors import InputError

MAX_CHARACTERS = 10_000_000
MAX_NESTING = 100
MAX_ITEMS = 1_000_000
"""Of entities or facts in a document, or mentions of an entity."""

Span = tuple[int, int]
EntityId = int | str


class _Part(Struct, kw_only=True, repr_omit_defaults=True):
    extra: dict[str, Any] = field(default_factory=dict)
    """Fields that relweave does not know. They are written back as they came."""


class Mention(_Part):
    """A place where the text names an entity, in code points, end exclusive."""

    start: int
    end: int


class Concept(_Part):
    name: str
    weight: float


class Entity(_Part, kw_only=True):
    id: EntityId
    name: str | None = None
    type: str | None = None
    mentions: list[Mention]
    concepts: list[Concept] | None = None


class Subject(_Part):
    """The entity that a sentence is about."""

    sentence: int
    entity: EntityId


class Fact(_Part):
    head: Entity
    tail: Entity
    relation: Annotated[str, Meta(min_length=1)]
    label: str | None = None
    confidence: Annotated[float, Meta(ge=0, le=1)] | None = None
    evidence: list[int] = field(default_factory=list)


class Document(_Part, kw_only=True):
    """A text and what is known of it. A list that is None was not given, and extraction finds it."""

    id: str | int | None = None
    title: str | None = None
    text: str
    paragraphs: list[Span] | None = None
    sentences: list[Span] | None = None
    entities: list[Entity] | None = None
    subjects: list[Subject] | None = None
    relations: list[Fact] = field(default_factory=list)
    partial: bool | None = None
    source: str | None = None
    """Where the document was read, as `FILE:LINE`, for messages. It is not part of the format."""

    @classmethod
    def from_dict(cls, record: Mapping[str, Any], source: str | None = None) -> Self:
        """Build and validate a document from one decoded line of JSON Lines."""
        try:
            document = _parse_document(cls, record)
        except msgspec.ValidationError as error:
            raise InputError(str(error), source) from None
        document.source = source
        document.validate()
        return document

    def to_dict(self) -> dict[str, Any]:
        return _to_record(self)

    def validate(self) -> None:
        """Raise `InputError` if a span or a reference points nowhere."""
        try:
            _check_text(self.text)
            _check_segments("paragraph", self.paragraphs or [], self.text)
            _check_segments("sentence", self.sentences or [], self.text)
            _check_entities(self.entities or [], self.text)
            _check_composition(self.entities or [], self.text)
            _check_references(self)
        except msgspec.ValidationError as error:
            raise InputError(str(error), self.source) from None


_Invalid = msgspec.ValidationError
_NOT_WRITTEN = ("extra", "source")


def _parse[P: _Part](kind: type[P], record: Any, where: str, **parsed: Any) -> P:
    known: dict[str, Any] = {}
    extra: dict[str, Any] = {}
    for key, value in _object(record, where).items():
        if key not in kind.__struct_fields__ or key in _NOT_WRITTEN:
            extra[key] = value
        elif value is not None:
            known[key] = value
    try:
        part = msgspec.convert(known | parsed, kind, strict=False)  # data frames write 3 as 3.0 or "3"
    except _Invalid as error:
        raise _Invalid(f"{where}: {error}".replace("`$.", "`")) from None
    if extra:
        _check_nesting(extra, where)
        part.extra = extra
    return part


def _check_nesting(extra: dict[str, Any], where: str) -> None:
    level: list[Any] = [extra]
    for _ in range(MAX_NESTING + 1):
        inner = (value for item in level for value in (item.values() if isinstance(item, dict) else item))
        if not (level := [value for value in inner if isinstance(value, dict | list)]):
            return
    raise _Invalid(f"{where}: a field is nested more than {MAX_NESTING} deep")


def _object(record: Any, where: str) -> Mapping[str, Any]:
    if type(record) is not dict and not isinstance(record, Mapping):  # the second test is slow
        raise _Invalid(f"{where} must be an object, not {type(record).__name__}")
    return record


def _items(record: Any, key: str, where: str) -> list[tuple[Any, str]]:
    items = _object(record, where).get(key)
    if not isinstance(items, list | tuple | None):
        raise _Invalid(f"{where}: `{key}` must be a list")
    if items and len(items) > MAX_ITEMS:
        raise _Invalid(f"{where} has {len(items):,} {key}, and the limit is {MAX_ITEMS:,}: split it")
    prefix = "" if where == "document" else f"{where}."
    return [(item, f"{prefix}{key}[{index}]") for index, item in enumerate(items or ())]


def _parse_lists(record: Any, where: str, **kinds: type[_Part]) -> dict[str, list[_Part]]:
    return {
        key: [_parse(kind, *item) for item in _items(record, key, where)]
        for key, kind in kinds.items()
        if _object(record, where).get(key) is not None
    }


def _parse_document[P: _Part](kind: type[P], record: Any) -> P:
    parsed: dict[str, Any] = _parse_lists(record, "document", subjects=Subject)
    entities = []
    for index, (item, where) in enumerate(_items(record, "entities", "document")):
        lists = _parse_lists(item, where, mentions=Mention, concepts=Concept)
        entities.append(_parse(Entity, {"id": index, **item}, where, **lists))
    if record.get("entities") is not None:
        parsed["entities"] = entities
    by_id = {entity.id: entity for entity in entities}
    parsed["relations"] = []
    for item, where in _items(record, "relations", "document"):
        ends = {}
        for end in ("head", "tail"):
            entity_id = _object(item, where).get(end)
            if type(entity_id) not in (int, float, str) or entity_id not in by_id:
                raise _Invalid(f"{where}: the {end}, {entity_id!r}, is not the id of an entity")
            ends[end] = by_id[entity_id]
        parsed["relations"].append(_parse(Fact, item, where, **ends))
    return _parse(kind, record, "document", **parsed)


def _to_record(part: _Part) -> dict[str, Any]:
    record = {}
    for key in part.__struct_fields__:
        value = getattr(part, key)
        if value is None or key in _NOT_WRITTEN:
            continue
        if isinstance(value, Entity):
            value = value.id
        elif isinstance(value, list):
            value = [_to_record(x) if isinstance(x, _Part) else list(x) if isinstance(x, tuple) else x for x in value]
        record[key] = value
    return record | part.extra


def _check_text(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise _Invalid(f"the text has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}: split it")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise _Invalid(f"the text has a lone surrogate at offset {error.start}") from None


def _check_span(what: str, start: int, end: int, text: str) -> None:
    if start < 0 or end > len(text):
        raise _Invalid(f"{what} [{start}, {end}] lies outside the text, which has {len(text)} characters")
    if start > end:
        raise _Invalid(f"{what} [{start}, {end}] ends before it starts")


def _check_segments(what: str, spans: list[Span], text: str) -> None:
    for start, end in spans:
        _check_span(what, start, end, text)
    for before, after in pairwise(spans):
        if after[0] < before[1]:
            raise _Invalid(f"{what} {list(after)} starts before {what} {list(before)} ends")


def _check_entities(entities: list[Entity], text: str) -> None:
    seen = set()
    for entity in entities:
        if entity.id in seen:
            raise _Invalid(f"two entities have the id {entity.id!r}")
        seen.add(entity.id)
        if not entity.mentions:
            raise _Invalid(f"entity {entity.id!r} has no mentions")
        for mention in entity.mentions:
            _check_span(f"entity {entity.id!r}: mention", mention.start, mention.end, text)
            if not text[mention.start : mention.end].strip():
                raise _Invalid(f"entity {entity.id!r}: mention [{mention.start}, {mention.end}] covers no text")


def _check_composition(entities: list[Entity], text: str) -> None:
    """A tool that splits "é" into two code points moves the text from under its offsets."""

    def cut_words(text: str) -> int:
        edges = (edge for entity in entities for mention in entity.mentions for edge in (mention.start, mention.end))
        return sum(edge > len(text) or (0 < edge < len(text) and text[edge - 1 : edge + 1].isalnum()) for edge in edges)

    composed = unicodedata.normalize("NFC", text) if entities else text
    if composed != text and cut_words(text) and not cut_words(composed):
        raise _Invalid("the mentions fit the text only with its accents composed: save it in Unicode form NFC")


def _check_references(document: Document) -> None:
    ids = {entity.id for entity in document.entities or []}
    subjects = document.subjects or []
    ends = [end.id for fact in document.relations for end in (fact.head, fact.tail)]
    for entity_id in ends + [subject.entity for subject in subjects]:
        if entity_id not in ids:
            raise _Invalid(f"{entity_id!r} is not the id of an entity")
    for index in [i for fact in document.relations for i in fact.evidence] + [s.sentence for s in subjects]:
        if index < 0 or (document.sentences is not None and index >= len(document.sentences)):
            raise _Invalid(f"there is no sentence {index}")
