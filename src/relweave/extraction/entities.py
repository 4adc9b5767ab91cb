"""A document's entities, given or found, as the windows go by."""

from collections import defaultdict
from dataclasses import dataclass, field
from math import exp, log1p
from typing import Protocol

import msgspec
import numpy as np

from relweave.document import Concept, Document, Entity, Mention, Span
from relweave.errors import InputError
from relweave.extraction.manifest import Manifest
from relweave.extraction.mentions import find_mentions, group_mentions
from relweave.extraction.model import Encoded, Model, Participant
from relweave.features.entities import EntitySpans, entity_name
from relweave.features.tokens import Array, Tokens
from relweave.knowledge import KnowledgeStore
from relweave.text.names import different_people, fullest_name, is_person_type, name_key, parse_name, personal_words

MAX_MENTIONS_PER_WINDOW = 1000
_TYPED_AT_ONCE = 128


class EntityTracker(Protocol):
    def read(self, encoded: Encoded) -> dict[int, Participant]:
        """The entities in the next window, by their place in the final list."""

    def entities(self) -> list[Entity]: ...

    def doubt(self, index: int) -> float:
        """Minus the log of the chance that the entity's surest mention is a name."""


class GivenEntities:
    """Keeps the user's entities. The network chooses a type where the given one is missing or not one of its own."""

    def __init__(self, model: Model, document: Document, tokens: Tokens) -> None:
        self._model = model
        self._source = document.source
        self._given = document.entities or []
        self._names = [entity_name(entity, document.text) for entity in self._given]
        self._spans = EntitySpans(self._given, tokens)
        self._known_types = [model.manifest.type_index(entity.type) for entity in self._given]
        choices = len(model.manifest.entity_types) if model.manifest.finds_entities else 0
        self._votes = np.zeros((len(self._given), choices))

    def read(self, encoded: Encoded) -> dict[int, Participant]:
        present = self._spans.within(encoded.window)
        if (count := sum(map(len, present.values()))) > MAX_MENTIONS_PER_WINDOW:
            cause = f"{count:,} mentions lie in one window of text, and the limit is {MAX_MENTIONS_PER_WINDOW:,}"
            raise InputError(cause, self._source)
        owners = [index for index, spans in present.items() if not self._known_types[index] for _ in spans]
        if owners and self._votes.size:
            spans = np.concatenate([present[index] for index in dict.fromkeys(owners)])
            # The stage also links every two mentions, so its memory grows with the square of their number.
            for start in range(0, len(owners), _TYPED_AT_ONCE):
                some = slice(start, start + _TYPED_AT_ONCE)
                outputs = self._model.link(encoded, spans[some], [self._names[index] for index in owners[some]])
                np.add.at(self._votes, owners[some], outputs["type_logits"][:, 1:])
        return {i: Participant(spans, self._names[i], self._type_index(i)) for i, spans in present.items()}

    def entities(self) -> list[Entity]:
        return [
            completed(self._model.manifest, self._model.store, entity, self._names[index], self._type_index(index))
            for index, entity in enumerate(self._given)
        ]

    def doubt(self, index: int) -> float:
        return 0.0

    def _type_index(self, index: int) -> int:
        return self._known_types[index] or _best_type(self._votes[index])


@dataclass
class _Draft:
    votes: Array
    name: str = ""
    spans: list[Span] = field(default_factory=list)
    best_logit: float = -np.inf


class FoundEntities:
    """Finds mentions and groups them. A group joins an earlier entity by a shared mention or by its name."""

    def __init__(self, model: Model, document: Document, tokens: Tokens) -> None:
        if not model.manifest.finds_entities:
            raise InputError("this model was not trained to find entities, so they must be given", document.source)
        self._model = model
        self._text = document.text
        self._tokens = tokens
        self._drafts: list[_Draft] = []
        self._by_name: dict[tuple[str, int], int] = {}
        self._by_short_form: dict[tuple[str, int], int] = {}
        self._recent: dict[Span, int] = {}
        self._read_up_to = 0
        types = enumerate(model.manifest.entity_types, start=1)
        self._person_types = {index for index, name in types if is_person_type(name)}

    def read(self, encoded: Encoded) -> dict[int, Participant]:
        window = encoded.window
        # Where windows overlap, the earlier one's mentions stand.
        inherited = {span: index for span, index in self._recent.items() if span[0] >= window.start}
        new = find_mentions(encoded, self._model.manifest, self._read_up_to)
        self._read_up_to = max([window.settled, *(stop for _, stop in new)])
        self._recent = inherited | (self._assign(encoded, inherited, new) if new else {})
        for first, stop in new:
            draft = self._drafts[self._recent[first, stop]]
            logit = encoded.outputs["span_logits"].item(first - window.start, stop - first - 1)
            draft.best_logit = max(draft.best_logit, logit)
        present = defaultdict(list)
        for span, index in sorted(self._recent.items()):
            present[index].append(span)
        return {
            index: Participant(np.array(spans), self._drafts[index].name, _best_type(self._drafts[index].votes))
            for index, spans in present.items()
        }

    def entities(self) -> list[Entity]:
        entities = []
        for index, draft in enumerate(self._drafts):
            mentions = [Mention(*self._characters(span)) for span in sorted(draft.spans)]
            entity = Entity(id=index, mentions=mentions)
            entities.append(
                completed(
                    self._model.manifest, self._model.store, entity, self._usual_name(draft), _best_type(draft.votes)
                )
            )
        return entities

    def doubt(self, index: int) -> float:
        return log1p(exp(-self._drafts[index].best_logit))

    def _usual_name(self, draft: _Draft) -> str:
        """The fullest name, but "Norway" and not "Norwegian" where the text has both."""
        profile = self._model.store.lookup(draft.name, self._model.manifest.type_name(_best_type(draft.votes)))
        written = (self._text[slice(*self._characters(span))] for span in draft.spans)
        if profile and len(parse_name(draft.name).words) == 1 and profile.name in written:
            return profile.name
        return draft.name

    def _assign(self, encoded: Encoded, inherited: dict[Span, int], new: list[Span]) -> dict[Span, int]:
        spans = [*inherited, *new]
        owners = [*inherited.values()]
        names = [self._text[slice(*self._characters(span))] for span in spans]
        outputs = self._model.link(encoded, np.array(spans), names)
        votes = outputs["type_logits"][:, 1:]
        fullest = [self._drafts[owner].name for owner in owners] + names[len(owners) :]

        def apart(one: int, other: int) -> bool:
            if max(one, other) < len(owners):
                return True
            people = _best_type(votes[one] + votes[other]) in self._person_types
            return people and different_people(parse_name(fullest[one]), parse_name(fullest[other]))

        seeds = defaultdict(list)
        for position in range(len(spans)):
            seeds[owners[position] if position < len(owners) else -1 - position].append(position)
        assigned: dict[Span, int] = {}
        for group in group_mentions(outputs["link_logits"], list(seeds.values()), apart):
            if fresh := [position for position in group if position >= len(owners)]:
                name, group_votes = fullest_name(names[position] for position in fresh), votes[fresh].sum(axis=0)
                index = owners[group[0]] if group[0] < len(owners) else self._entity_for(name, group_votes)
                self._extend(index, name, group_votes, [spans[position] for position in fresh])
                assigned |= {spans[position]: index for position in fresh}
        for index in assigned.values():
            self._note_short_forms(index)
        return assigned

    def _entity_for(self, name: str, votes: Array) -> int:
        type_index = _best_type(votes)
        index = self._by_name.get((_plain(name), type_index))
        if short := self._as_short_form(name, type_index):
            index = self._by_short_form.get((short, type_index), index)
        if index is None:
            self._drafts.append(_Draft(np.zeros_like(votes)))
            return len(self._drafts) - 1
        return index

    def _extend(self, index: int, name: str, votes: Array, spans: list[Span]) -> None:
        draft = self._drafts[index]
        draft.spans += spans
        draft.votes = draft.votes + votes
        draft.name = fullest_name([draft.name, name])
        self._by_name[_plain(name), _best_type(votes)] = index

    def _as_short_form(self, name: str, type_index: int) -> str | None:
        parsed = parse_name(name)
        if type_index in self._person_types and len(words := personal_words(parsed)) == 1:
            return words[0]
        return parsed.abbreviation

    def _note_short_forms(self, index: int) -> None:
        """In later windows, a surname or an abbreviation means the entity that last bore it."""
        draft = self._drafts[index]
        type_index, parsed = _best_type(draft.votes), parse_name(draft.name)
        for short in [*parsed.initials, *(personal_words(parsed)[-1:] if type_index in self._person_types else [])]:
            self._by_short_form[short, type_index] = index

    def _characters(self, span: Span) -> Span:
        return int(self._tokens.starts[span[0]]), int(self._tokens.ends[span[1] - 1])


def _plain(name: str) -> str:
    return name_key(name).removeprefix("the ")


def _best_type(votes: Array) -> int:
    return int(votes.argmax()) + 1 if len(votes) else 0


def completed(manifest: Manifest, store: KnowledgeStore, entity: Entity, name: str, type_index: int) -> Entity:
    """A copy of the entity with the name, type and concepts that it lacks."""
    entity_type = manifest.type_name(type_index)
    concepts = entity.concepts
    if concepts is None:
        profile = store.lookup(name, entity_type)
        best = profile.top_concepts(manifest.features.top_concepts) if profile else []
        concepts = [Concept(concept.name, round(concept.weight, 4)) for concept in best]
    return msgspec.structs.replace(entity, name=name, type=entity.type or entity_type, concepts=concepts)
