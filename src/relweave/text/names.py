"""How names are normalised, and how two names resemble each other."""

import re
import unicodedata
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

MINOR_WORDS = frozenset(["the", "of", "and", "for", "in", "on", "at", "a", "an", "de", "du", "la", "s"])
FUNCTION_WORDS = MINOR_WORDS | frozenset(
    re.findall(
        r"\w+",
        """i you he she it we they me him her us them my your his its our their this that these those there here who
        what which when where why how is are was were be been has have had do does did will would can could may might
        must to by with from as after before during since while until although however but or if so not no yes all
        both each some many most other one then now later today also born""",
    )
)
_MALE_TITLES = frozenset(["mr", "sir", "lord"])
_FEMALE_TITLES = frozenset(["mrs", "ms", "miss", "dame", "lady"])
TITLES = _MALE_TITLES | _FEMALE_TITLES | {"dr", "prof", "professor", "rev", "president", "senator", "general"}
_GENERATIONS = frozenset(["jr", "sr", "ii", "iii", "iv"])
_DOTTED_LETTERS = re.compile(r"\b(?:\w\.)+\w\b\.?")
_WORD = re.compile(r"\w+")
_ACCENT = re.compile("[\u0300-\u036f]")
_QUALIFIER = re.compile(r"(?<=\S) \((?:[^()]|\([^()]*\))*\)$")
LEGAL_FORM = re.compile(r"(?<=\w),?\s(?:inc|corp|corporation|ltd|limited|llc|plc|gmbh)\.?$", re.IGNORECASE)
_REGION = re.compile(r"(?<=\w), [A-Z][\w.]*( [A-Z]\w*){0,2}$")
STEM_LENGTH = 4
VALUE_TYPES = ("TIME", "NUM")
_WRAP = r"[ \t]*+(?>\r\n|[\r\n])[ \t]*+"
WORD_BREAK = re.compile(
    rf"-(?<=[^\W\d]-){_WRAP}(?=[a-zß-ÿ])(?!(?:and|or) )|(?<=\w-){_WRAP}(?=\w)(?!(?:and|or) )|\xad(?:{_WRAP})?"
)
"""What wrapping has put into a word. Before a capital or a digit the hyphen is the word's own, and stays."""


def without_word_breaks(text: str) -> str:
    return WORD_BREAK.sub("", text) if "\n" in text or "\r" in text or "\xad" in text else text


def tidy_name(name: str) -> str:
    """The name on one line."""
    return " ".join(without_word_breaks(name).split())


def name_key(name: str) -> str:
    """The form in which names are looked up: case, underscores, spacing and Unicode form do not count."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").replace("’", "'").split())


def unqualified(title: str) -> str:
    """A title such as "Mercury (planet)" as a text would have it."""
    return _QUALIFIER.sub("", title)


def looser_names(name: str) -> set[str]:
    """Without a qualifier, article, legal form or region, as "Palo Alto" is for "Palo Alto, California"."""
    bare = unqualified(name)
    shortest = _REGION.sub("", LEGAL_FORM.sub("", bare)) if " " in bare else bare
    return {bare, shortest, *(one[4:] for one in (bare, shortest) if one[:4].lower() == "the ")} - {name}


def fullest_name(names: Iterable[str]) -> str:
    """The first of the longest names."""
    return max(map(tidy_name, names), key=lambda name: len(name.removeprefix("the ")))


class Name(NamedTuple):
    words: tuple[str, ...]
    """Without accents, punctuation and minor words."""
    initials: frozenset[str]
    """The abbreviations that could stand for this name."""
    abbreviation: str | None
    """The name itself, if it is written as an abbreviation."""


@lru_cache(maxsize=8192)
def parse_name(name: str) -> Name:
    undotted = _DOTTED_LETTERS.sub(lambda match: match[0].replace(".", ""), name)
    every = _WORD.findall(_ACCENT.sub("", unicodedata.normalize("NFD", name_key(undotted))))
    words = tuple(word for word in every if word not in MINOR_WORDS) or tuple(every) or (name,)
    initials = {"".join(word[0] for word in form) for form in (words, every) if len(words) > 1}
    capitals = sum(map(str.isupper, name))
    return Name(words, frozenset(initials), words[0] if len(words) == 1 and capitals > 1 else None)


class Likeness(IntEnum):
    """What one name is to another. The network learns how much each says."""

    NONE = 0
    SAME = 1
    ABBREVIATES = 2
    ABBREVIATED_BY = 3
    ENDS = 4
    ENDED_BY = 5
    STARTS = 6
    STARTED_BY = 7
    WITHIN = 8
    AROUND = 9
    SAME_ENDS = 10
    SAME_LAST_WORD = 11
    SHARED_WORD = 12
    SHARED_STEM = 13
    SYNONYM = 14


def likeness(one: Name, other: Name) -> Likeness:
    if one.words == other.words:
        return Likeness.SAME
    if short := _short_form(one, other):
        return short
    if short := _short_form(other, one):
        return Likeness(short + 1)
    if one.words[-1] == other.words[-1]:
        return Likeness.SAME_ENDS if one.words[0][:3] == other.words[0][:3] else Likeness.SAME_LAST_WORD
    if not set(one.words).isdisjoint(other.words):
        return Likeness.SHARED_WORD
    return Likeness.SHARED_STEM if one.words[0][:STEM_LENGTH] == other.words[0][:STEM_LENGTH] else Likeness.NONE


def _short_form(short: Name, long: Name) -> Likeness:
    count = len(short.words)
    if short.abbreviation in long.initials:
        return Likeness.ABBREVIATES
    if count >= len(long.words):
        return Likeness.NONE
    if long.words[-count:] == short.words:
        return Likeness.ENDS
    if long.words[:count] == short.words:
        return Likeness.STARTS
    return Likeness.WITHIN if set(short.words) <= set(long.words) else Likeness.NONE


def personal_words(name: Name) -> list[str]:
    """A person's given names and surname."""
    return [word for word in name.words if word not in TITLES and word not in _GENERATIONS]


def different_people(one: Name, other: Name) -> bool:
    """Whether two names cannot be one person's: other given names, Jr. and Sr., or Mr and Mrs."""
    ours, theirs = set(one.words), set(other.words)
    if ours & _GENERATIONS and theirs & _GENERATIONS and not ours & theirs & _GENERATIONS:
        return True
    if (ours & _MALE_TITLES and theirs & _FEMALE_TITLES) or (ours & _FEMALE_TITLES and theirs & _MALE_TITLES):
        return True
    short, long = sorted((personal_words(one), personal_words(other)), key=len)
    if len(short) < 2:
        return False
    if len(short) == len(long) > 2 and any(
        ours[0] != theirs[0] for ours, theirs in zip(short[1:-1], long[1:-1], strict=True)
    ):
        return True
    given = short[0]
    initials = "".join(word[0] for word in long[:-1])
    # "Chris" can stand for "Christopher", but "Paul" does not for "Paula".
    clipped = any(
        whole.startswith(part) and (len(part) == 1 or len(whole) - len(part) > 2)
        for part, whole in ((given, long[0]), (long[0], given))
    )
    return not (given in long or given == initials or clipped)


def is_person_type(entity_type: str | None) -> bool:
    return entity_type is not None and entity_type.lower() in ("per", "person")
