"""Adding relations to a model. Its own answers stand in for the labels that the new data lacks."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace as replace_fields
from itertools import accumulate, islice
from random import Random

import torch
from msgspec.structs import replace

from relweave.document import Document, Entity
from relweave.evaluation import as_entities_given
from relweave.extraction.extractor import Extractor
from relweave.extraction.folder import BUILTIN_MODEL
from relweave.extraction.manifest import Calibration, Manifest
from relweave.extraction.model import Model
from relweave.formats import read_documents
from relweave.network.network import Network
from relweave.text.names import name_key
from relweave.training.calibration import fit_on_dev
from relweave.training.corpus import Corpus, is_likely

PROSE = BUILTIN_MODEL.parent / "prose.jsonl.gz"
_ARTICLES = BUILTIN_MODEL.parent / "articles.jsonl.gz"
_REHEARSED_PROSE = 150
_TYPED = 20
_LOWEST_KEPT = 0.003
_TYPE_SYNONYMS = {
    "PER": ("person", "people", "peop"),
    "ORG": ("organization", "organisation"),
    "LOC": ("location", "place", "gpe"),
    "TIME": ("date",),
    "NUM": ("number", "cardinal"),
}


def in_known_terms(documents: Iterable[Document], known: Manifest) -> Iterator[Document]:
    """A relation or type that the model has under another spelling is not a new one."""
    relations = {name_key(name): one for one in known.relations for name in (one.label, one.id)}
    types = {word: kind for kind in known.entity_types for word in _TYPE_SYNONYMS.get(kind, ())}
    types |= {kind.lower(): kind for kind in known.entity_types}
    for document in documents:
        entities = [replace(e, type=e.type and types.get(e.type.lower(), e.type)) for e in document.entities or []]
        facts = [
            replace(fact, relation=same.id, label=same.label)
            if (same := relations.get(name_key(fact.relation)))
            else fact
            for fact in document.relations
        ]
        yield replace(document, entities=None if document.entities is None else entities, relations=facts)


def with_kept_labels(corpus: Corpus, earlier: Model, seed: int) -> Corpus:
    """The corpus with the earlier model's names and facts, and with other text on which to rehearse them."""
    before, own = earlier.manifest, corpus.manifest
    labelled = {relation.id for relation in own.relations}
    # The network's own probabilities, so that it starts with nothing to learn from them.
    teacher = Extractor(earlier.with_manifest(replace(before, entities_given=Calibration())), threshold=_LOWEST_KEPT)
    texts = [*read_documents(_ARTICLES), *Random(seed).sample(list(read_documents(PROSE)), _REHEARSED_PROSE)]
    rehearsal = [Document(text=one.text, entities=[]) for one in texts]
    known = {relation.id for relation in before.relations}
    manifest = replace(
        before,
        relations=before.relations + [relation for relation in own.relations if relation.id not in known],
        entity_types=sorted({*before.entity_types, *own.entity_types}),
        finds_entities=own.finds_entities,
        nested_mentions=before.nested_mentions or own.nested_mentions,
        whole_word_mentions=before.whole_word_mentions and own.whole_word_mentions,
        settings=own.settings,
    )
    return replace_fields(
        corpus,
        training=list(_completed(corpus.training, teacher, labelled)),
        rehearsal=list(_completed(rehearsal, teacher, set())) if before.finds_entities else [],
        manifest=manifest,
        labelled=[relation.id for relation in own.relations],
    )


def _completed(documents: Sequence[Document], teacher: Extractor, labelled: set[str]) -> Iterator[Document]:
    named: Iterable[Document] = documents
    if teacher.finds_entities:
        found = teacher.using(threshold=1).pipe(
            replace(one, entities=None, subjects=None, relations=[]) for one in named
        )
        named = map(_with_other_names, documents, found)
    for document, answer in zip(documents, teacher.pipe(map(as_entities_given, named)), strict=True):
        kept = [
            fact if is_likely(fact) else replace(fact, evidence=[])
            for fact in answer.relations
            if fact.relation not in labelled
        ]
        yield replace(answer, relations=document.relations + kept)


def _with_other_names(document: Document, found: Document) -> Document:
    """Add the found mentions that touch no labelled one. Those of a labelled entity join it."""
    entities = [replace(entity, mentions=list(entity.mentions)) for entity in document.entities or []]
    owners = {(mention.start, mention.end): entity for entity in entities for mention in entity.mentions}
    spans = sorted(owners)
    reach = list(accumulate((end for _, end in spans), max, initial=0))
    for other in found.entities or []:
        free = [m for m in other.mentions if reach[bisect_left(spans, (m.end, 0))] <= m.start]
        same: Entity | None = next(filter(None, (owners.get((m.start, m.end)) for m in other.mentions)), None)
        if same:
            same.mentions += free
        elif free:
            entities.append(replace(other, id=f"found {other.id}", mentions=free))
    return replace(document, entities=entities)


def nearest_types(corpus: Corpus, earlier: Model) -> dict[str, str]:
    """For each new entity type, the type that the earlier model mostly gives its entities."""
    nearest = {}
    for new in set(corpus.manifest.entity_types) - set(earlier.manifest.entity_types):
        votes: Counter[str | None] = Counter()
        for document in islice((d for d in corpus.training if any(e.type == new for e in d.entities or [])), _TYPED):
            untyped = [replace(entity, type=None) for entity in document.entities or [] if entity.type == new]
            answer = Extractor(earlier)(replace(as_entities_given(document), entities=untyped))
            votes.update(entity.type for entity in answer.entities or [])
        if known := votes.most_common(1)[0][0]:
            nearest[new] = known
    return nearest


def fold_calibration(network: Network, model: Model, corpus: Corpus, kept: int) -> None:
    """Rescale the new relations' logits, so that the calibration of the first `kept` relations is right for them."""
    if new := [relation.id for relation in corpus.manifest.relations[kept:]]:
        own, shared = fit_on_dev(model, corpus.dev, as_entities_given, new).calibration, corpus.manifest.entities_given
        layer = network.relation_classifier
        with torch.no_grad():
            layer.weight[kept:] *= own.scale / shared.scale
            layer.bias[kept:] = (own.scale * layer.bias[kept:] + own.shift - shared.shift) / shared.scale
