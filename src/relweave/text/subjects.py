"""Which entity each sentence is about, whether it says so or not. These are rules, with no fitted weights."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from relweave.document import Document, Span
from relweave.text.korean import HANGUL
from relweave.text.names import FUNCTION_WORDS, TITLES

_ASIDE = r"[》〉」』’”\"']?(?: ?\((?:[^()]|\([^()]{0,200}\)){0,400}\))?[》〉」』’”\"']?"
# A name may be followed by a rank or a kind before its particle, as in "카터 대통령은".
_TOPIC = re.compile(
    rf"{_ASIDE}(?: (?:대통령|장군|교수|선생|박사|씨|왕|총리|회장|감독|선수|목사))?(?:[은는]|에게는|이?란)(?!\w)"
)
_REST_OF_TOPIC = re.compile(r"(?!\w)(?:[^()]|\([^()]{0,200}\)){0,60}?[)》〉」』’”][은는](?!\w)| 또는 ")
_NOMINATIVE = re.compile(rf"{_ASIDE}(?:[이가]|께서는?)(?!\w)")
_KOREAN = re.compile(f"[{HANGUL}]")
_OPENERS = (
    "in|on|at|by|after|before|during|since|from|as|with|when|while|although|though|following|under|for|born|between"
    "|until|upon|despite|according|however|later|then|today|now|also|meanwhile|originally|currently|[a-z]+ing|[a-z]+ed"
)
_OPENING_PHRASE = re.compile(
    rf"(?:{_OPENERS})\b(?:[^,]|,(?= ?\d)){{0,200}},\s*|(?:in|by|since) \d{{4}}\s+", re.IGNORECASE
)
_BEFORE_NAME = re.compile(rf"\W*(?:(?:the|{'|'.join(sorted(TITLES))})\b\W*)*", re.IGNORECASE)
_PERSONAL_PRONOUN = re.compile(r"(?:He|She|His|Her)\b")
_NEXT_WORDS = re.compile(r"(\w+)(?: (\w))?")


class Named(NamedTuple):
    """A mention that could be a subject, as a date cannot."""

    start: int
    end: int
    entity: int


class _Stated(NamedTuple):
    entity: int | None
    """None for a name that is not one of the entities."""
    sure: bool = True


def find_subjects(document: Document, mentions: Sequence[Sequence[Named]], title: int | None) -> list[int | None]:
    """Each sentence's subject, from its mentions in order.

    The document's own subject is its title, or else the first that it states. A sentence that states none gets that
    one in Korean, and in English the one before it in the paragraph. But after "B bought A", an "it" is still
    the document's own A.
    """
    text, paragraph_starts = document.text, [start for start, _ in document.paragraphs or []]
    own = previous = title
    paragraph, just_named = 0, set[int]()
    subjects = []
    for sentence, named in zip(document.sentences or [], mentions, strict=True):
        if paragraph != (paragraph := bisect_right(paragraph_starts, sentence[0])) and title is not None:
            previous = title
        if _KOREAN.search(text, *sentence):
            stated = _korean(text, sentence, named, own)
            previous = own if own is not None else previous
        else:
            stated = _english(text, sentence, named)
            previous = own if own in just_named and not _PERSONAL_PRONOUN.match(text, *sentence) else previous
        if stated:
            previous = stated.entity
            own = previous if own is None and stated.sure else own
        elif previous is None and own is None and named:
            previous = named[0].entity
        subjects.append(previous)
        just_named = {one.entity for one in named}
    return subjects


def _korean(text: str, sentence: Span, named: Sequence[Named], own: int | None) -> _Stated | None:
    """The topic particle marks a sentence's subject. The nominative more often marks that of an inner clause."""
    start, end = sentence
    topic = next((one for one in named if _TOPIC.match(text, one.end, end)), None)
    if own is None and named and _opens_topic_phrase(text, sentence, named[0]):
        return _Stated(named[0].entity)
    if topic:
        # In "덩샤오핑의 개혁은", the document's subject owns the topic.
        return _Stated(own if any(one.entity == own and one <= topic for one in named) else topic.entity)
    nominatives = [one for one in named if _NOMINATIVE.match(text, one.end, end)]
    if nominatives and own is None:
        return _Stated(nominatives[0].entity, sure=nominatives[0].start == start)
    return None


def _opens_topic_phrase(text: str, sentence: Span, named: Named) -> bool:
    """As in "A 또는 B는" and "A 유한회사(...)는": the name is followed by more of its phrase, and not by a particle."""
    start, end = sentence
    return not any(map(str.isalnum, text[start : named.start])) and bool(_REST_OF_TOPIC.match(text, named.end, end))


def opening_subject(text: str, sentence: Span, named: Sequence[Named]) -> Named | None:
    """In English, the subject opens the sentence, or follows an opening phrase."""
    for clause, first in _clause_openings(text, sentence):
        if opening := next((one for one in named if clause <= one.start <= first), None):
            return opening
    return None


def _clause_openings(text: str, sentence: Span) -> list[Span]:
    """Where the main clause may start, and where its first word after any article or title does."""
    start, end = sentence
    phrase = _OPENING_PHRASE.match(text, start, end)
    leads = (_BEFORE_NAME.match(text, clause, end) for clause in (start, *([phrase.end()] if phrase else [])))
    return [lead.span() for lead in leads if lead]


def _english(text: str, sentence: Span, named: Sequence[Named]) -> _Stated | None:
    if opening := opening_subject(text, sentence, named):
        return _Stated(opening.entity)
    *after_phrase, (_, first) = _clause_openings(text, sentence)
    words = _NEXT_WORDS.match(text, first, sentence[1])
    # Any word has a capital at the start of a sentence, so there it takes two to show a name.
    if (
        words
        and words[1].istitle()
        and words[1].lower() not in FUNCTION_WORDS
        and (after_phrase or (words[2] or "").isupper())
    ):
        return _Stated(None)
    return None
