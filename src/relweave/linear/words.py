"""Words, their pieces and their looks, in any script and with no tagger."""

import re
from functools import lru_cache

from relweave.text.korean import is_hangul
from relweave.text.matching import UNSPACED

TOKEN = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+|\S")

_RUNS = re.compile(r"(.)\1+")
_LONGEST_SHAPE = 12


@lru_cache(maxsize=1 << 16)
def pieces(word: str) -> tuple[str, ...]:
    """A word, its start and its end. In Korean these are about its stem and its particle."""
    word = re.sub(r"\d", "0", word.lower())
    if is_hangul(word[-1]):
        return tuple(dict.fromkeys([word, f"{word[:1]}-", f"{word[:2]}-", f"-{word[-1:]}", f"-{word[-2:]}"]))
    return (word, f"{word[:4]}-", f"-{word[-3:]}") if len(word) > 3 else (word,)


@lru_cache(maxsize=1 << 16)
def shape(words: str) -> str:
    """For "Edvard Grieg" it is `Aa Aa`, and for "1843" it is `04`: digits, and four of them."""
    digits = sum(map(str.isdigit, words))
    return _RUNS.sub(r"\1", "".join(map(_kind, words)))[:_LONGEST_SHAPE] + (str(min(digits, 9)) if digits else "")


def _kind(character: str) -> str:
    if character.isalpha():
        return "A" if character.isupper() else "a" if character.islower() else "x"
    return "0" if character.isdigit() else character
