"""Bringing what a pronoun stands for into a window that has not named it."""

from dataclasses import replace

import numpy as np

from relweave.document import Document
from relweave.extraction.facts import Reading
from relweave.extraction.model import Encoded, Model, Participant
from relweave.extraction.pronouns import Pronouns, Reference, Subject
from relweave.features.tokens import Array, Tokens, Window

_NAMING_TOKENS = 32
_SUBJECTS = ("he", "she", "it", "the")
_POSSESSIVES = ("His", "Her", "Its")


class SubjectCarrier:
    """Reads such a window again, behind the sentence that named the subject, and with the name for sure pronouns."""

    def __init__(self, model: Model, document: Document, tokens: Tokens) -> None:
        self._model, self._text, self._tokens = model, document.text, tokens
        self._pronouns = Pronouns(model.manifest, document, tokens)
        self._read_up_to = 0
        ending = model.tokenizer(Document(text="x's"))
        self._possessive = list(zip(ending.ids[1:], ending.shapes[1:], strict=True))

    def carry(self, encoded: Encoded, present: dict[int, Participant]) -> Reading:
        """Give it each window in turn."""
        window, read_before = encoded.window, self._read_up_to
        dangling = [one for one in self._pronouns.read(window, present) if self._dangles(one, window, present)]
        self._read_up_to = self._tokens.ends[window.stop - 1]
        # Those in the overlap have had their turn, and do not alone justify a second pass.
        if dangling and dangling[-1].span[0] >= read_before:
            places, subjects = self._with_namings(window, dangling)
            namings = {index: subject.sentence for index, subject in subjects.items()}
            return Reading(*self._rewritten(places, subjects, dangling, present), namings)
        return Reading(encoded, present, {})

    def _dangles(self, reference: Reference, window: Window, present: dict[int, Participant]) -> bool:
        subject, starts = reference.subject, self._tokens.starts
        named = subject.entity in present and starts[present[subject.entity].spans[0, 0]] <= reference.span[0]
        return not named and bool(subject.seen_as.spans[0, 1] <= window.start)

    def _with_namings(self, window: Window, dangling: list[Reference]) -> tuple[Array, dict[int, Subject]]:
        """The tokens to read, and the subjects that there is room for."""
        places, subjects = np.arange(window.start, window.stop), {}
        for subject in (one.subject for one in dangling):
            first, stop = subject.seen_as.spans[0].tolist()
            room = self._model.manifest.features.window_tokens - len(places)
            if subject.entity not in subjects and stop - first <= room:
                end = int(np.searchsorted(self._tokens.sentences, subject.sentence, side="right"))
                places = np.union1d(places, np.arange(first, max(stop, min(end, first + min(_NAMING_TOKENS, room)))))
                subjects[subject.entity] = subject
        return places, subjects

    def _rewritten(
        self, places: Array, subjects: dict[int, Subject], dangling: list[Reference], present: dict[int, Participant]
    ) -> tuple[Encoded, dict[int, Participant]]:
        tokens = self._tokens
        entities = {index: subject.seen_as for index, subject in subjects.items()} | present
        spans = {index: one.spans.tolist() for index, one in present.items()}
        for index, subject in subjects.items():
            spans[index] = [*subject.seen_as.spans.tolist(), *spans.get(index, [])]
        taken = {place for own in spans.values() for span in own for place in range(*span)}
        read_as = {place: self._pieces(place, place + 1) for place in places.tolist()}
        room = self._model.manifest.features.window_tokens - len(places)
        for span, subject, sure in dangling:
            [[first, stop]], word = tokens.covering([span]).tolist(), self._text[slice(*span)].split()[0]
            ending = self._possessive if word in _POSSESSIVES else []
            fits = stop in read_as and first not in taken and not (ending and stop in taken)
            if sure and fits and subject.entity in subjects and (ending or word.lower() in _SUBJECTS):
                name = self._pieces(*subjects[subject.entity].seen_as.spans[0])
                if (room := room - len(name + ending)) >= 0:
                    read_as |= {place: [] for place in range(first, stop)} | {first: name, stop: ending + read_as[stop]}
                    spans[subject.entity].append([first, stop])
        origins = np.repeat(places, [len(own) for own in read_as.values()])
        ids, shapes = np.array([piece for own in read_as.values() for piece in own]).T
        rewritten = replace(tokens.take(origins), ids=ids, shapes=shapes)
        moved = {
            index: entities[index]._replace(spans=np.searchsorted(origins, sorted(own))) for index, own in spans.items()
        }
        return self._model.encode(rewritten, Window(0, len(origins), len(origins))), moved

    def _pieces(self, first: int, stop: int) -> list[tuple[int, int]]:
        return list(zip(self._tokens.ids[first:stop], self._tokens.shapes[first:stop], strict=True))
