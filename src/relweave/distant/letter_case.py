"""Letter case shows which matches of a name are ordinary words, or parts of longer names."""

import re
from collections.abc import Sequence

from relweave.document import Span
from relweave.text.names import FUNCTION_WORDS, TITLES
from relweave.text.values import MONTH

_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
_WORD_BEFORE = re.compile(r"[\w,]\s+(\w+)\s+$")
_WORD_AFTER = re.compile(r"[ \t]*+\r?\n?[ \t]*+(?<=\s)(\w+)")
_BESIDE_NAMES = re.compile(
    "(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|Inc|Corp|Corporation|Ltd|Limited|Chancellor|Minister|Secretary|Governor"
    "|Mayor|King|Queen|Emperor|Pope|Bishop|Judge|Captain|Colonel|Admiral|Coach|Chairman|Director|Founder"
)
_SHORT_WORD = 3
_LOOK_BACK = 40


class CaseCheck:
    def __init__(self, text: str, matches: Sequence[Span]) -> None:
        self._text = text
        self._starts, self._ends = {start for start, _ in matches}, {end for _, end in matches}
        within_sentences = (text[start:end] for start, end in matches if text[max(start - 2, 0) : start - 1].islower())
        self._with_capitals = {words.lower() for words in within_sentences if not words.islower()}

    def allows(self, start: int, end: int, name: str) -> bool:
        """Whether the words can be a mention of `name`."""
        words = self._text[start:end]
        lower = words.lower()
        if "\n" in words and _PARAGRAPH_BREAK.search(words):
            return False
        if lower == words.upper():  # a script without case
            return True
        if lower in FUNCTION_WORDS:
            return words.isupper()
        first, *rest = words.split()
        # The name is also found without its article.
        if rest and (first == "the" or (first == "The" and name.startswith("the "))):
            return False
        if words.islower():
            return name == words or not (len(words) <= _SHORT_WORD or lower in self._with_capitals)
        return bool(rest) or not self._within_longer_name(start, end)

    def _within_longer_name(self, start: int, end: int) -> bool:
        before = _WORD_BEFORE.search(self._text, max(start - _LOOK_BACK, 0), start)
        if before and _is_name(before[1]) and before.end(1) not in self._ends and "\n\n" not in before[0]:
            return True
        after = _WORD_AFTER.match(self._text, end)
        return bool(
            after and _is_name(after[1]) and after.start(1) not in self._starts and self._text[end - 1].islower()
        )


def _is_name(word: str) -> bool:
    known = word.lower() in FUNCTION_WORDS or word.lower() in TITLES or _BESIDE_NAMES.fullmatch(word)
    return word.istitle() and not known and not MONTH.fullmatch(word)
