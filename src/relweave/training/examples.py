"""One window of a labelled document as the network's inputs and targets, varied at random."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import ceil
from random import Random
from typing import NamedTuple

import numpy as np

from relweave.document import Document
from relweave.features.anchors import add_anchors
from relweave.features.descriptions import description_ids, gather_descriptions
from relweave.features.entities import EntitySpans, entity_name
from relweave.features.pairs import link_inputs, relate_inputs, window_sentences
from relweave.features.tokens import Array, Arrays, TextTokenizer, Tokens, Window
from relweave.knowledge import KnowledgeStore
from relweave.training.collage import Collage
from relweave.training.corpus import Corpus
from relweave.training.settings import Settings
from relweave.training.variation import Variation

_TYPE_DROPOUT = 0.05
_SHORT_CHARACTERS = 400
_MANY_SHORT = 1000
_LEAST_REHEARSED = 40
_MOST_RELATION_WEIGHT = 2
_UNLABELLED_WEIGHT = 0.1
"""Rehearsed text seldom states a new relation, but nobody has checked."""


class Draw(NamedTuple):
    """Names an example. The same draw always gives the same example."""

    document: int
    window: int | None
    """None for an excerpt of a few sentences."""
    seed: int


@dataclass
class Example:
    inputs: dict[str, Arrays]
    """By stage, for the stages that the example trains. `encode anchored` is a second pass, for facts alone."""
    targets: Arrays
    seed: int
    description_ids: Array = field(init=False)
    knowledge_slots: Array = field(init=False)


def _is_short(document: Document) -> bool:
    return len(document.text) < _SHORT_CHARACTERS


class Examples:
    def __init__(self, corpus: Corpus, tokenizer: TextTokenizer, store: KnowledgeStore, settings: Settings) -> None:
        self._documents = corpus.training + corpus.rehearsal
        self._window_counts = corpus.window_counts + [1] * len(corpus.rehearsal)
        self._first_rehearsed = len(corpus.training)
        self._has_partial = any(document.partial for document in corpus.training)
        short = sum(map(_is_short, self._documents))
        self.batch_size = settings.batch_size or (8 if short >= max(_MANY_SHORT, len(self._documents) / 2) else 4)
        self._manifest = corpus.manifest
        self._tokenizer = tokenizer
        self._store = store
        self._settings = settings
        self._vary, self._vary_rehearsed = Variation(corpus.training, settings), Variation(corpus.rehearsal, settings)
        self._relations = {relation.id: index for index, relation in enumerate(corpus.manifest.relations)}
        # A weight on a relation's true and false cases alike gives rare ones more of the network, and biases none.
        counts = np.array([relation.training_count for relation in corpus.manifest.relations], dtype=np.float32).clip(1)
        self._relation_weights = np.minimum((counts.mean() / counts) ** settings.balancing, _MOST_RELATION_WEIGHT)
        self._labelled = np.isin(list(self._relations), corpus.labelled or list(self._relations))

    def batches(self, epoch: int) -> list[list[Draw]]:
        random = Random(f"{self._settings.seed} {epoch}")
        places: list[tuple[int, int | None]] = [
            (index, window)
            for index, count in enumerate(self._window_counts[: self._first_rehearsed])
            for window in range(count)
            for _ in range(self._repeats(index))
        ]
        if self._settings.long_share < 1:
            long = [place for place in places if not _is_short(self._documents[place[0]])]
            places = [place for place in places if _is_short(self._documents[place[0]])]
            places += random.sample(long, ceil(self._settings.long_share * len(long)))
        if rehearsed := range(self._first_rehearsed, len(self._documents)):
            places += [(index, 0) for index in random.choices(rehearsed, k=max(len(places) // 3, _LEAST_REHEARSED))]
        places += [(index, None) for index, _ in random.sample(places, round(self._settings.excerpts * len(places)))]
        random.shuffle(places)
        draws = [Draw(*place, random.getrandbits(63)) for place in places]
        size = self.batch_size
        return [draws[start : start + size] for start in range(0, len(draws), size)]

    def _repeats(self, index: int) -> int:
        document = self._documents[index]
        repeats = self._settings.complete_repeats if self._has_partial and not document.partial else 1
        return repeats * (self._settings.short_repeats if _is_short(document) else 1)

    def length(self, draw: Draw) -> int:
        """Roughly how many characters a draw has."""
        whole = len(self._documents[draw.document].text) // self._window_counts[draw.document]
        return whole if draw.window is not None else min(2 * whole, _SHORT_CHARACTERS)

    def build(self, draw: Draw) -> Example:
        random = Random(draw.seed)
        (document, origins), tokens, window = self._choose_text(draw, random)
        present = EntitySpans(document.entities or [], tokens).within(window)

        example = Example({}, {}, draw.seed)
        finding = self._settings.finding
        if finding == 1 or random.random() < finding:
            self._add_spans(example, document, tokens, window, list(present.values()))
            if present:
                self._add_links(example, document, tokens, window, present)
        if len(present) > 1:
            self._add_entities(example, document, tokens, window, present, random)
            self._add_facts(example, Collage(document, origins), window_sentences(tokens, window), list(present))
            if draw.document >= self._first_rehearsed:
                example.targets["fact_weights"][..., self._labelled] *= _UNLABELLED_WEIGHT
        return example

    def _choose_text(self, draw: Draw, random: Random) -> tuple[Collage, Tokens, Window]:
        document = self._documents[draw.document]
        vary = self._vary if draw.document < self._first_rehearsed else self._vary_rehearsed
        # Varying a longer document would move its windows, so a variation must fit in one.
        if draw.window is None or self._window_counts[draw.document] == 1:
            varied = vary(document, random, excerpt=draw.window is None)
            tokens = self._tokenizer(varied.document)
            if len(windows := tokens.windows(self._manifest.features)) == 1:
                return varied, tokens, windows[0]
        tokens = self._tokenizer(document)
        return Collage(document, {}), tokens, tokens.windows(self._manifest.features)[draw.window or 0]

    def _add_spans(
        self, example: Example, document: Document, tokens: Tokens, window: Window, entities: Sequence[Array]
    ) -> None:
        width = self._manifest.features.mention_tokens
        candidates = tokens.mention_candidates(window, width, whole_words=self._manifest.whole_word_mentions)
        spans = np.zeros(candidates.shape, dtype=np.float32)
        unlabelled = np.full(len(spans), self._settings.unlabelled_name_weight if document.partial else 1.0)
        for first, stop in (span for mentions in entities for span in mentions - window.start):
            unlabelled[first:stop] = 1
            if stop - first <= width:
                spans[first, stop - first - 1] = 1
        example.inputs["encode"] = tokens.encoder_inputs(window)
        example.targets |= {"spans": spans, "span_weights": (candidates * unlabelled[:, None]).astype(np.float32)}

    def _add_links(
        self, example: Example, document: Document, tokens: Tokens, window: Window, present: dict[int, Array]
    ) -> None:
        entities = document.entities or []
        spans = np.concatenate(list(present.values()))
        owners = np.repeat(list(present), [len(mentions) for mentions in present.values()])
        names = [document.text[tokens.starts[first] : tokens.ends[stop - 1]] for first, stop in spans]
        example.inputs["link"] = link_inputs(tokens, window, spans, names, self._store)
        example.targets["types"] = np.array([self._manifest.type_index(entities[owner].type) for owner in owners])
        example.targets["links"] = (owners[:, None] == owners).astype(np.float32)

    def _add_entities(
        self,
        example: Example,
        document: Document,
        tokens: Tokens,
        window: Window,
        present: dict[int, Array],
        random: Random,
    ) -> None:
        entities = [(document.entities or [])[index] for index in present]
        names = [entity_name(entity, document.text) for entity in entities]
        # Users' names are mostly unknown to the store, so the network must also learn to do without.
        profiles = [
            None if random.random() < self._settings.knowledge_dropout else self._store.lookup(name, entity.type)
            for name, entity in zip(names, entities, strict=True)
        ]
        descriptions = gather_descriptions(profiles, self._store, self._manifest.features)
        types = [0 if random.random() < _TYPE_DROPOUT else self._manifest.type_index(e.type) for e in entities]
        example.description_ids = description_ids(descriptions.texts, self._tokenizer, self._manifest.features)
        example.knowledge_slots = descriptions.slots
        features, spans = self._manifest.features, list(present.values())
        if features.anchors:
            # Shuffled, so that an anchor says nothing of an entity's place in the text.
            anchors = random.sample(range(max(features.anchors, len(spans))), len(spans))
            tokens, window, spans = add_anchors(tokens, window, spans, anchors, features)
        example.inputs["encode anchored" if features.anchors else "encode"] = tokens.encoder_inputs(window)
        example.inputs["relate"] = relate_inputs(tokens, window, spans, names, self._store, features) | {
            "types": np.array(types, dtype=np.int64),
            "knowledge_weights": descriptions.weights,
        }

    def _add_facts(self, example: Example, collage: Collage, sentences: list[int], present: list[int]) -> None:
        document, origins = collage
        places = {(document.entities or [])[index].id: place for place, index in enumerate(present)}
        facts = np.zeros((len(places), len(places), len(self._relations)), dtype=np.float32)
        weights = np.ones_like(facts)
        evidence = np.zeros((len(places), len(places), len(sentences)), dtype=np.float32)
        for fact in document.relations:
            if fact.head.id in places and fact.tail.id in places:
                head, tail, relation = places[fact.head.id], places[fact.tail.id], self._relations[fact.relation]
                shown = [sentences.index(index) for index in fact.evidence if index in sentences]
                facts[head, tail, relation] = 1 if fact.confidence is None else fact.confidence
                evidence[head, tail, shown] = 1
                # A fact whose evidence lies elsewhere is neither stated here nor false.
                weights[head, tail, relation] = bool(shown) or not fact.evidence
        weights[np.diag_indices(len(places))] = 0
        example.targets |= {"facts": facts, "fact_weights": weights * self._relation_weights, "evidence": evidence}
        if document.partial:
            unsure = [[not origins or bool(origins[one] & origins[other]) for other in places] for one in places]
            example.targets["may_be_missed"] = np.array(unsure, dtype=np.float32)[..., None] * self._labelled
