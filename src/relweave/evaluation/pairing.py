"""What a system is shown of a gold document, and how its answer is lined up with the gold."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator

import msgspec

from relweave.document import Document, Entity, EntityId, Span
from relweave.errors import ErrorHandler, InputError, raise_error


def as_entities_given(gold: Document) -> Document:
    return msgspec.structs.replace(gold, relations=[], subjects=None)


def as_raw_text(gold: Document) -> Document:
    return Document(id=gold.id, title=gold.title, text=gold.text, source=gold.source)


def pair_documents(
    gold: Iterable[Document], predictions: Iterable[Document], on_error: ErrorHandler = raise_error
) -> Iterator[tuple[Document, Document]]:
    """Pair each gold document with the prediction for the same text, or with an empty one."""
    by_text: dict[str, deque[Document]] = defaultdict(deque)
    for prediction in predictions:
        by_text[prediction.text].append(prediction)
    for document in gold:
        waiting = by_text[document.text]
        yield document, waiting.popleft() if waiting else as_raw_text(document)
    for left in (prediction for waiting in by_text.values() for prediction in waiting):
        on_error(InputError("no gold document has this prediction's text, so it cannot be scored", left.source))


def mention_spans(entity: Entity) -> frozenset[Span]:
    return frozenset((mention.start, mention.end) for mention in entity.mentions)


def match_entities(gold: Document, predicted: Document, *, strict: bool = False) -> dict[EntityId, Entity]:
    """For each predicted entity, the gold entity with which it shares most exact mention spans.

    With `strict`, the two must have all their mentions and their type in common.
    """
    entities = gold.entities or []
    spans = [mention_spans(entity) for entity in entities]
    owners = defaultdict(list)
    for index, own in enumerate(spans):
        for span in own:
            owners[span].append(index)
    matches = {}
    for entity in predicted.entities or []:
        found = mention_spans(entity)
        shared = Counter(index for span in found for index in owners.get(span, ()))
        # DocRED has entities that share every span. Only their ids tell them apart.
        ranked = [(count, spans[i] == found, entities[i].id == entity.id, -i) for i, count in shared.items()]
        if ranked:
            _, same_spans, _, negated_index = max(ranked)
            match = entities[-negated_index]
            if not strict or (same_spans and match.type in (None, entity.type)):
                matches[entity.id] = match
    return matches


def match_evidence(gold: Document, predicted: Document, evidence: list[int]) -> set[int]:
    """Predicted sentences as the gold sentences with which they mostly overlap."""
    if gold.sentences is None or predicted.sentences in (None, gold.sentences):
        return set(evidence)
    return {
        index
        for start, end in ((predicted.sentences or [])[found] for found in evidence)
        for index, (gold_start, gold_end) in enumerate(gold.sentences)
        if 2 * (min(end, gold_end) - max(start, gold_start)) > min(end - start, gold_end - gold_start)
    }
