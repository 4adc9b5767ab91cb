"""Finding names in raw text, by the look of their words and of those around them."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import batched, pairwise

import numpy as np

from relweave.distant.short_forms import short_forms, stands_alone
from relweave.document import Document, Span
from relweave.formats.linked_text import Link
from relweave.linear.hashed import Hashed, HashedWeights, Part
from relweave.linear.words import TOKEN, pieces, shape
from relweave.text.korean import are_particles, is_hangul
from relweave.text.matching import match_key
from relweave.text.names import FUNCTION_WORDS, tidy_name

MOST_TOKENS = 8
_MOST_HANGUL_WORDS = 4
_LONGEST_PARTICLES = 6
_SPANS_AT_ONCE = 20_000


def name_candidates(text: str, sentence: Span) -> Iterator[tuple[Span, list[Part]]]:
    """Each run of tokens that could be a name, with its features. A Korean word may end before its particles."""
    tokens = list(TOKEN.finditer(text, *sentence))
    words = ["|", *(token[0] for token in tokens), "|"]
    looks = [word.lower() if word.lower() in FUNCTION_WORDS else shape(word) for word in words[1:]]
    within = [word[-1] if is_hangul(word[-1]) else look for word, look in zip(words[1:], looks, strict=True)]
    endings = [_endings(word, after) for word, after in pairwise(words[1:])]
    for first, token in enumerate(tokens):
        if not token[0].isalnum():
            continue
        opening = _opening(words[first], token[0])
        most = _MOST_HANGUL_WORDS if is_hangul(token[0][-1]) else MOST_TOKENS
        for last in range(first, min(first + most, len(tokens))):
            inner = " ".join(within[first:last])
            for length, ending in endings[last]:
                start, end = token.start(), tokens[last].start() + length
                whole = (f"={text[start:end].lower()}", f"#{last - first}", f"~{inner} {looks[last]}")
                yield (start, end), [opening, ending, whole]


@lru_cache(maxsize=1 << 14)
def _opening(before: str, word: str) -> Part:
    own = (f"( {piece}" for piece in pieces(word))
    return (
        *own,
        f"(~ {shape(word)}",
        f"(< {before.lower()}",
        f"(<- {before[-1]}",
        f"(<~ {shape(before)} {shape(word)}",
    )


@lru_cache(maxsize=1 << 14)
def _endings(word: str, after: str) -> list[tuple[int, Part]]:
    if not word.isalnum():
        return []
    cuts = range(max(len(word) - _LONGEST_PARTICLES, 1), len(word)) if is_hangul(word[-1]) else ()
    endings = []
    for length in (*(cut for cut in cuts if are_particles(word[cut - 1], word[cut:])), len(word)):
        stem, rest = word[:length], word[length:]
        own = (f") {piece}" for piece in pieces(stem))
        follows = (
            f")+ {rest} {len(stem) > 1}",
            f")> {rest or after.lower()}",
            f")>~ {shape(stem)} {shape(after)} {bool(rest)}",
        )
        endings.append((length, (*own, f")~ {shape(stem)}", *follows)))
    return endings


def find_names(document: Document, weights: HashedWeights) -> list[Link]:
    """The likeliest names that do not overlap, each as a link to itself. Short forms are left to their full names."""
    text, found = document.text, []
    candidates = (one for sentence in document.sentences or [] for one in name_candidates(text, sentence))
    for some in batched(candidates, _SPANS_AT_ONCE):
        logits = weights.logits(Hashed.of(parts for _, parts in some))[:, 0]
        found += [(-logits[index], some[index][0]) for index in np.flatnonzero(logits > 0)]
    taken, links = bytearray(len(text)), []
    for _, (start, end) in sorted(found):
        if taken.find(1, start, end) < 0:
            taken[start:end] = b"\1" * (end - start)
            links.append(Link(start, end, tidy_name(text[start:end])))
    names = {link.target for link in links}
    bearers = Counter(form for name in names for form in short_forms(name, is_title=name == document.title))
    return sorted(one for one in links if bearers[match_key(one.target)] != 1 or not stands_alone(text, *one[:2]))
