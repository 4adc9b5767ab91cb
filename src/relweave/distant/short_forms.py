"""Later mentions by one word of a name: "Grieg" for Edvard Grieg, and "Nordvind" for Nordvind Energy."""

import re

from relweave.text.korean import is_hangul
from relweave.text.matching import match_key
from relweave.text.names import FUNCTION_WORDS, TITLES

_MOST_WORDS = 4
_WORD_BEFORE = re.compile(r"(\w+)[ -]$")
_WORD_AFTER = re.compile(r"[ -](\w+)")
_BEFORE_PLACES = frozenset(["the", "a", "an", "in", "near"])


def short_forms(name: str, *, is_title: bool) -> list[str]:
    """Their keys. Korean has no capitals to show a proper name, so there only the title has one."""
    words = name.split()
    if not 1 < len(words) <= _MOST_WORDS:
        return []
    if is_hangul(words[-1][-1]):
        chosen = words[-1:] if is_title else []
    else:
        proper = all(word[0].isupper() or word in ("de", "van", "von", "der", "da", "du") for word in words)
        chosen = [words[0], words[-1]] if proper else []
    return [match_key(w) for w in chosen if len(w) > 1 and w[-1].isalpha() and w.lower() not in FUNCTION_WORDS | TITLES]


def stands_alone(text: str, start: int, end: int) -> bool:
    """Whether a word is used as a whole name, and not within another, as a place or as a common noun."""
    if is_hangul(text[end - 1]):
        return text[end : end + 1] in ("은", "는", "이", "가", "의")
    before, after = _WORD_BEFORE.search(text, max(start - 40, 0), start), _WORD_AFTER.match(text, end)
    beside = [match[1] for match in (before, after) if match and match[1].lower() not in FUNCTION_WORDS | TITLES]
    if before and before[1].lower() in _BEFORE_PLACES:
        return False
    return text[start].isupper() and not any(word[0].isupper() for word in beside)
