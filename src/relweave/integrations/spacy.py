"""A spaCy component, `relweave`, which sets `doc._.facts`."""

from collections.abc import Iterable, Iterator
from itertools import tee
from typing import NamedTuple

from relweave.document import Document, Entity, Mention
from relweave.errors import needs_extra
from relweave.extraction.extractor import Extractor
from relweave.text.names import is_person_type, name_key, parse_name, personal_words

with needs_extra("spacy"):
    from spacy.language import Language
    from spacy.tokens import Doc, Span


class SpanFact(NamedTuple):
    head: Span
    tail: Span
    relation: str
    label: str | None
    confidence: float | None
    evidence: list[Span]


class RelweaveComponent:
    def __init__(self, extractor: Extractor, *, use_entities: bool) -> None:
        self._extractor = extractor
        self._use_entities = use_entities

    def __call__(self, doc: Doc) -> Doc:
        doc._.relweave = self._extractor(self._document(doc)).to_dict()
        return doc

    def pipe(self, docs: Iterable[Doc], batch_size: int | None = None) -> Iterator[Doc]:
        ahead, behind = tee(docs)
        for result, doc in zip(self._extractor.pipe(map(self._document, ahead)), behind, strict=True):
            doc._.relweave = result.to_dict()
            yield doc

    def _document(self, doc: Doc) -> Document:
        given = self._use_entities and doc.has_annotation("ENT_IOB")
        return Document(text=doc.text, entities=_entities(doc.ents) if given else None)


def _entities(spans: Iterable[Span]) -> list[Entity]:
    """spaCy has only mentions. Those with one id or name are an entity, and a surname joins its latest bearer."""
    entities: list[Entity] = []
    known: dict[tuple[str, str], Entity] = {}
    for span in (span for span in spans if span.text.strip()):
        words = personal_words(parse_name(span.text)) if is_person_type(span.label_) else []
        linked = span.kb_id_ if span.kb_id_ not in ("", "NIL") else span.id_
        key = span.label_, linked or (words[0] if len(words) == 1 else name_key(span.text))
        if key not in known:
            known[key] = Entity(id=len(entities), type=span.label_, mentions=[])
            entities.append(known[key])
        known[key].mentions.append(Mention(span.start_char, span.end_char))
        if words:
            known[span.label_, words[-1]] = known[key]
    return entities


def _facts(doc: Doc) -> list[SpanFact]:
    """Built when asked for, from plain data that survives `DocBin` and `n_process`."""
    if doc._.relweave is None:
        return []
    document = Document.from_dict(doc._.relweave)
    sentences = document.sentences or []

    def span(start: int, end: int, label: str | None = None) -> Span:
        found = doc.char_span(start, end, label or "", alignment_mode="expand")
        return doc[:0] if found is None else found

    def named(entity: Entity, evidence: list[int]) -> Span:
        shown = [m for m in entity.mentions if any(sentences[i][0] <= m.start < sentences[i][1] for i in evidence)]
        fullest = max(shown or entity.mentions, key=lambda mention: mention.end - mention.start)
        return span(fullest.start, fullest.end, entity.type)

    return [
        SpanFact(
            named(fact.head, fact.evidence),
            named(fact.tail, fact.evidence),
            fact.relation,
            fact.label,
            fact.confidence,
            [span(*sentences[index]) for index in fact.evidence],
        )
        for fact in document.relations
    ]


@Language.factory(
    "relweave",
    default_config={"model": None, "knowledge": None, "relations": None, "threshold": None, "use_entities": True},
    assigns=["doc._.relweave", "doc._.facts"],
)
def create_component(
    nlp: Language,
    name: str,
    model: str | None,
    knowledge: str | None,
    relations: str | list[str] | dict[str, str] | None,
    threshold: float | None,
    use_entities: bool,
) -> RelweaveComponent:
    # Not at import: spaCy imports this file in every program, and another may have its own `facts`.
    Doc.set_extension("relweave", default=None, force=True)
    Doc.set_extension("facts", getter=_facts, force=True)
    extractor = Extractor.load(model, knowledge=knowledge, relations=relations, threshold=threshold)
    return RelweaveComponent(extractor, use_entities=use_entities)
