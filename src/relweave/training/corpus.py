"""Training documents: their labels, and an account of what cannot be used."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random

import msgspec
from msgspec.structs import replace

from relweave.document import Document, Fact
from relweave.errors import InputError
from relweave.extraction.manifest import Manifest, Relation
from relweave.features.entities import EntitySpans, entity_name
from relweave.features.tokens import TextTokenizer
from relweave.formats.labelled.spans import not_kept
from relweave.text.segments import segment
from relweave.training.rules import apply_rules, learn_rules
from relweave.training.settings import Settings

_DEV_SHARE = 0.1
_MOST_DEV_DOCUMENTS = 200
_NEARLY_ALL = 0.9
_RARE_NESTING = 0.005
_RARE_PART_WORDS = 0.02
"""Such mentions below these shares are taken for slips, and the model does not produce them."""


@dataclass
class Corpus:
    training: list[Document]
    window_counts: list[int]
    dev: list[Document]
    manifest: Manifest
    facts_from_rules: int
    unusable: dict[str, list[str]] = field(default_factory=dict)
    """For each cause, where each case is."""
    labelled: list[str] | None = None
    """When adding to a model, the relations that the data labels. The others are that model's own answers."""
    rehearsal: list[Document] = field(default_factory=list)
    """Texts of one window that hold only such answers."""

    def account(self) -> list[str]:
        """What was read, in sentences."""
        relations = [one for one in self.manifest.relations if self.labelled is None or one.id in self.labelled]
        by_relation = Counter(fact.relation for one in self.training for fact in one.relations if is_likely(fact))
        facts = sum(by_relation[relation.id] for relation in relations)
        partial = sum(bool(document.partial) for document in self.training)
        lines = [
            f"Training on {len(self.training):,} documents ({partial:,} partly labelled) with {facts:,} facts, "
            f"{len(relations)} relations and {len(self.manifest.entity_types)} entity types.",
            f"Tuning and calibrating on {len(self.dev):,} dev documents.",
            _overlap(self.training, self.dev),
        ]
        if self.labelled is not None:
            lines.append(
                f"Keeping {len(self.manifest.relations) - len(relations)} other relations, as the starting model finds "
                f"them and their names in these documents and in {len(self.rehearsal):,} other texts."
            )
        if self.facts_from_rules:
            lines.append(f"Rules learned from the fully labelled documents gave {self.facts_from_rules:,} of those.")
        lines += [f"Not kept: {kind}: {count:,}." for kind, count in not_kept([*self.training, *self.dev]).items()]
        types = Counter(entity.type for one in self.training for entity in one.entities or [] if entity.type)
        for what, counts in (
            ("Entities", types.most_common()),
            ("Facts", [(r.id, by_relation[r.id]) for r in relations]),
        ):
            lines += [f"{what}: {', '.join(f'{name} {count:,}' for name, count in counts)}."] if counts else []
        return lines + [f"Not used: {len(cases):,} {cause}." for cause, cases in self.unusable.items()]


def is_likely(fact: Fact) -> bool:
    return fact.confidence is None or fact.confidence >= 0.5


def _overlap(training: Sequence[Document], dev: Sequence[Document]) -> str:
    def named(documents: Sequence[Document]) -> list[tuple[str, ...]]:
        return [
            (fact.relation, *(entity_name(end, one.text).lower() for end in (fact.head, fact.tail)))
            for one in documents
            for fact in filter(is_likely, one.relations)
        ]

    seen, wanted = set(named(training)), named(dev)
    return f"Overlap: {sum(fact in seen for fact in wanted):,} of {len(wanted):,} dev facts are training facts too."


def prepare_corpus(
    documents: Iterable[Document],
    dev: Iterable[Document] | None,
    tokenizer: TextTokenizer,
    settings: Settings,
    labels: Mapping[str, str],
) -> Corpus:
    training, held_out, unusable = split_documents(documents, dev, settings.seed)
    if not settings.soft_labels:
        training = [replace(one, relations=[replace(f, confidence=None) for f in one.relations]) for one in training]
    shapes: dict[str, list[str]] = defaultdict(list)
    window_counts = [_survey(document, tokenizer, settings, unusable, shapes) for document in training]
    nests = len(shapes["nested"]) > _RARE_NESTING * len(shapes["all"])
    whole_words = len(shapes["part-word"]) <= _RARE_PART_WORDS * len(shapes["all"])
    for shape, dropped in (("nested", not nests), ("part-word", whole_words)):
        if dropped and shapes[shape] and settings.finding:
            unusable[f"{shape} mentions, as too rare for finding names (their facts are used)"] = shapes[shape]
    manifest = Manifest(
        relations=list_relations(training, labels, _single_valued(training) if settings.network.extensions else ()),
        entity_types=sorted({entity.type for d in training for entity in d.entities or [] if entity.type}),
        finds_entities=settings.finding > 0,
        nested_mentions=nests,
        whole_word_mentions=whole_words,
        features=settings.features,
        settings=msgspec.to_builtins(settings),
    )
    added = 0
    if any(document.partial for document in training):
        rules = learn_rules([document for document in training if not document.partial])
        training = [apply_rules(document, rules) if document.partial and rules else document for document in training]
        given = sum(relation.training_count for relation in manifest.relations)
        added = max(sum(is_likely(fact) for document in training for fact in document.relations) - given, 0)
    return Corpus(training, window_counts, held_out, manifest, added, dict(unusable))


def split_documents(
    documents: Iterable[Document], dev: Iterable[Document] | None, seed: int
) -> tuple[list[Document], list[Document], dict[str, list[str]]]:
    """The documents to train on and to tune on, and where each unusable one is, by cause."""
    unusable: dict[str, list[str]] = defaultdict(list)
    training = _labelled(documents, unusable)
    held_out = _cut_dev(training, seed) if dev is None else _labelled(dev, unusable)
    dev_texts = {document.text for document in held_out}
    dev_objects = set(map(id, held_out)) if dev is None else set()
    for document in training:
        if document.text in dev_texts and id(document) not in dev_objects:
            unusable["training documents that are also in the dev data"].append(_where(document))
    training = [document for document in training if document.text not in dev_texts]
    if not any(document.relations for document in training):
        raise InputError("there are no facts to train on: the training documents need `entities` and `relations`")
    if not any(document.relations for document in held_out):
        raise InputError("the dev documents have no facts, so the model cannot be chosen or calibrated")
    return training, held_out, unusable


def list_relations(
    documents: Sequence[Document], labels: Mapping[str, str], single_valued: Container[str] = ()
) -> list[Relation]:
    facts = [fact for document in documents for fact in document.relations]
    names = {**labels, **{fact.relation: fact.label for fact in facts if fact.label}}
    counts = Counter(dict.fromkeys((fact.relation for fact in facts), 0))
    counts.update(fact.relation for fact in facts if is_likely(fact))
    return [Relation(one, names.get(one, one), count, one in single_valued) for one, count in counts.most_common()]


def place_of(document: Document, fact: Fact) -> str:
    return f"{_where(document)}: {fact.head.id!r} {fact.relation} {fact.tail.id!r}"


def _single_valued(documents: Sequence[Document]) -> set[str]:
    tails_per_head = defaultdict(list)
    for document in documents:
        heads = Counter((fact.relation, fact.head.id) for fact in document.relations if is_likely(fact))
        for (relation, _), count in heads.items():
            tails_per_head[relation].append(count)
    return {relation for relation, counts in tails_per_head.items() if counts.count(1) >= _NEARLY_ALL * len(counts)}


def _where(document: Document) -> str:
    return document.source or f"document {document.id!r}"


def _labelled(documents: Iterable[Document], unusable: dict[str, list[str]]) -> list[Document]:
    usable = []
    for document in documents:
        document.validate()
        if document.entities is None:
            unusable["documents without `entities`"].append(_where(document))
        elif not document.text.strip():
            unusable["documents without text"].append(_where(document))
        else:
            usable.append(segment(document))
    return usable


def _cut_dev(documents: Sequence[Document], seed: int) -> list[Document]:
    if sum(bool(document.relations) for document in documents) < 2:
        raise InputError("training needs at least two documents with `entities` and `relations`, or dev data")
    complete = [document for document in documents if not document.partial]
    pool = complete if sum(bool(document.relations) for document in complete) >= 2 else list(documents)
    Random(seed).shuffle(pool)
    # However few there are, dev gets a document with facts.
    pool.insert(0, pool.pop(next(index for index, document in enumerate(pool) if document.relations)))
    return pool[: min(max(round(_DEV_SHARE * len(pool)), 1), _MOST_DEV_DOCUMENTS)]


def _survey(
    document: Document,
    tokenizer: TextTokenizer,
    settings: Settings,
    unusable: dict[str, list[str]],
    shapes: dict[str, list[str]],
) -> int:
    """Note the shapes of a document's mentions and what of it cannot be learned. Return its number of windows."""
    entities = document.entities or []
    tokens = tokenizer(document)
    windows = tokens.windows(settings.features)
    if not windows:
        unusable["documents without text"].append(_where(document))
        return 0
    characters = sorted({(m.start, m.end) for entity in entities for m in entity.mentions}, key=lambda s: (s[0], -s[1]))
    longest = settings.features.mention_tokens
    reach = 0
    for (start, end), (first, stop) in zip(characters, tokens.covering(characters), strict=True):
        place = f"{_where(document)}: mention [{start}, {end}]"
        whole = tokens.word_edges[first] and tokens.word_edges[stop]
        for shape, has_it in (("all", True), ("nested", end <= reach), ("part-word", not whole)):
            shapes[shape] += [place] * has_it
        reach = max(reach, end)
        if stop - first > longest:
            unusable[f"mentions over {longest} tokens, for finding names (their facts are used)"].append(place)
        elif tokens.starts[first] < start or tokens.ends[stop - 1] > end:
            unusable["mention edges inside a token (the whole token is used)"].append(place)

    spans = EntitySpans(entities, tokens)
    seen_in = defaultdict(set)
    for number, window in enumerate(windows):
        for index in spans.within(window):
            seen_in[entities[index].id].add(number)
    for fact in filter(is_likely, document.relations):
        place = place_of(document, fact)
        if fact.head.id == fact.tail.id:
            unusable["facts from an entity to itself"].append(place)
        elif seen_in[fact.head.id].isdisjoint(seen_in[fact.tail.id]):
            unusable["facts whose ends never share a window"].append(place)
        if any(index >= len(document.sentences or []) for index in fact.evidence):
            unusable["evidence lists that name a sentence which is not there"].append(place)
    return len(windows)
