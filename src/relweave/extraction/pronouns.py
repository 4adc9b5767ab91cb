"""What the pronouns of a long document mean, as its windows go by."""

import re
from collections import defaultdict, deque
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from relweave.document import Document, Span
from relweave.extraction.manifest import Manifest
from relweave.extraction.model import Participant
from relweave.features.tokens import Tokens, Window
from relweave.text.names import VALUE_TYPES, is_person_type
from relweave.text.subjects import Named, opening_subject

_PERSONAL = re.compile(r"\b(?:(?P<she>[Ss]he|[Hh]er)|(?P<he>[Hh]e|[Hh]is|[Hh]im))\b")
_OBJECT = re.compile(r"him|her(?:[.,;]| (?:in|to|at|as|on|for|from|with|an?|the)\b)")
_IMPERSONAL = re.compile(r"Its?\b|The ([a-z]+)(?= )")
# What follows the name in "Ada Fenn (born 1961) is an engineer".
_INTRODUCTION = re.compile(
    r"(?:[^()]|\([^()]{0,400}\)){0,80}?\b(?:is|was|are|were) (?:an?|the|one)\b|,? (?:\(|was born)"
)
_REMEMBERED = 8
_DESCRIBING_CHARACTERS = 500


class Subject(NamedTuple):
    """An entity, as the subject of one sentence."""

    entity: int
    seen_as: Participant
    sentence: int
    is_person: bool


class Reference(NamedTuple):
    span: Span
    subject: Subject
    sure: bool
    """Whether it can mean nobody else."""


class _Pronoun(NamedTuple):
    kind: str
    span: Span
    noun: str | None = None
    """The "company" of "The company"."""


class Pronouns:
    """A pronoun means its paragraph's latest subject that it fits, or else a topic.

    Topics are the document's first subject, and later ones that a paragraph introduces.
    """

    def __init__(self, manifest: Manifest, document: Document, tokens: Tokens) -> None:
        self._manifest, self._document, self._tokens = manifest, document, tokens
        self._read = -1
        self._paragraph = -1
        self._in_paragraph: list[Subject] = []
        self._pronouns: dict[int, str] = {}
        self._topics: dict[str, Subject] = {}
        self._newest_topic: Subject | None = None
        self._meant: deque[Reference] = deque()

    def read(self, window: Window, present: dict[int, Participant]) -> list[Reference]:
        """The references in the next window."""
        sentences = range(self._tokens.sentences[window.start], self._tokens.sentences[window.stop - 1] + 1)
        self._follow(sentences, present)
        while self._meant and self._meant[0].span[0] < self._tokens.starts[window.start]:
            self._meant.popleft()
        return list(takewhile(lambda one: one.span[0] < self._tokens.ends[window.stop - 1], self._meant))

    def _follow(self, sentences: range, present: dict[int, Participant]) -> None:
        tokens, manifest = self._tokens, self._manifest
        named = defaultdict(list)
        for index, one in present.items():
            if manifest.type_name(one.type_index) not in VALUE_TYPES:
                for first, stop in one.spans.tolist():
                    named[tokens.sentences[first]].append(Named(tokens.starts[first], tokens.ends[stop - 1], index))
        for sentence in range(max(self._read + 1, sentences.start), sentences.stop):
            span = (self._document.sentences or [])[sentence]
            opens_paragraph = self._enter(span[0])
            subject = opening_subject(self._document.text, span, sorted(named[sentence]))
            if subject:
                self._note(subject, present[subject.entity], sentence, opens_paragraph)
            for pronoun in self._pronouns_in(*span, has_subject=subject is not None):
                self._meant += self._resolve(pronoun, sentence)
            self._read = sentence

    def _enter(self, offset: int) -> bool:
        """Whether a new paragraph starts here."""
        paragraphs, before = self._document.paragraphs or [], self._paragraph
        while self._paragraph + 1 < len(paragraphs) and paragraphs[self._paragraph + 1][0] <= offset:
            self._paragraph += 1
            self._in_paragraph.clear()
        return self._paragraph != before

    def _note(self, named: Named, entity: Participant, sentence: int, opens_paragraph: bool) -> None:
        [place] = np.flatnonzero(self._tokens.starts[entity.spans[:, 0]] == named.start)[-1:]
        is_person = is_person_type(self._manifest.type_name(entity.type_index))
        subject = Subject(named.entity, entity._replace(spans=entity.spans[place : place + 1]), sentence, is_person)
        self._in_paragraph = [*self._in_paragraph[-_REMEMBERED:], subject]
        end = (self._document.sentences or [])[sentence][1]
        if self._newest_topic is None or (opens_paragraph and _INTRODUCTION.match(self._document.text, named.end, end)):
            self._newest_topic = subject

    def _pronouns_in(self, start: int, end: int, *, has_subject: bool) -> list[_Pronoun]:
        text = self._document.text
        found = [_Pronoun(str(match.lastgroup), match.span()) for match in _PERSONAL.finditer(text, start, end)]
        if not has_subject and (match := _IMPERSONAL.match(text, start, end)):
            found.insert(0, _Pronoun("it", match.span(), match[1]))
        return found

    def _resolve(self, pronoun: _Pronoun, sentence: int) -> list[Reference]:
        nearest = next((one for one in reversed(self._in_paragraph) if self._fits(one, pronoun)), None)
        if nearest and nearest.sentence == sentence and _OBJECT.match(self._document.text, pronoun.span[0]):
            nearest = None  # in "Berg hired her", she is not Berg
        newest = self._newest_topic if self._newest_topic and self._fits(self._newest_topic, pronoun) else None
        if pronoun.kind == "it":
            return [Reference(pronoun.span, meant, True)] if (meant := nearest or newest) else []
        # A name does not tell its pronoun, so a topic takes the first that can mean nobody else.
        if newest and (nearest.entity == newest.entity if nearest else pronoun.kind not in self._topics):
            self._pronouns[newest.entity] = pronoun.kind
            self._topics[pronoun.kind] = newest
        topic = self._topics.get(pronoun.kind)
        if nearest and topic and nearest.entity != topic.entity:
            return [Reference(pronoun.span, one, False) for one in (nearest, topic)]
        return [Reference(pronoun.span, meant, True)] if (meant := topic or nearest) else []

    def _fits(self, subject: Subject, pronoun: _Pronoun) -> bool:
        if pronoun.kind != "it":
            return subject.is_person and self._pronouns.get(subject.entity, pronoun.kind) == pronoun.kind
        start, end = (self._document.sentences or [])[subject.sentence]
        said = self._document.text[start : min(end, start + _DESCRIBING_CHARACTERS)]
        return not subject.is_person and (pronoun.noun is None or pronoun.noun in re.findall(r"\w+", said.lower()))
