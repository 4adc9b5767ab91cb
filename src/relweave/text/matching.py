"""Finding known names in a text, whatever their case, spacing and Unicode form."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from ahocorasick_rs import AhoCorasick, Implementation

from relweave.text.korean import HANGUL, are_particles
from relweave.text.names import WORD_BREAK, name_key, without_word_breaks

UNSPACED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"
"""Scripts that put no space between words."""

_PLAIN = str.maketrans("‘“”‐‑–—−", '\'""-----', " \u00ad\u200b\u200e\u200f")
_CLUSTER = re.compile(".[\u0300-\u036f\u1160-\u11ff\u3099\u309a]*", re.DOTALL)
_WORD_CHARACTER = rf"(?:[^\W_{UNSPACED}]|[\u0300-\u036f])"
_WORD = re.compile(f"{_WORD_CHARACTER}+")
_HANGUL_WORD = re.compile(rf"[{HANGUL}]{{1,24}}(?!\w)")


def match_key(name: str) -> str:
    """Like `name_key`, with no spaces at all: Korean writes one name with and without them."""
    return name_key(name).translate(_PLAIN)


class _Folded(dict[str, str]):
    def __missing__(self, cluster: str) -> str:
        folded = match_key(cluster)
        if len(cluster) == 1:
            self[cluster] = folded
        return folded


_FOLDED = _Folded()


class SearchText:
    """A text as `match_key` has it, with the way back to its offsets."""

    def __init__(self, text: str) -> None:
        self.text = text
        composed = unicodedata.is_normalized("NFC", text)
        clusters = text if composed else _CLUSTER.findall(text)
        folded = list(map(_FOLDED.__getitem__, clusters))
        edges = np.arange(len(text) + 1) if composed else np.cumsum([0, *map(len, clusters)])
        breaks = [match.span() for match in WORD_BREAK.finditer(text)] if without_word_breaks(text) != text else []
        for first, stop in np.searchsorted(edges, breaks).tolist():
            folded[first:stop] = [""] * (stop - first)
        self.folded = "".join(folded)
        owners = np.repeat(np.arange(len(folded)), np.fromiter(map(len, folded), dtype=np.int64, count=len(folded)))
        self.starts, self.ends = edges[owners], edges[owners + 1]
        words = np.array([match.span() for match in _WORD.finditer(text)], dtype=np.int64).reshape(-1, 2)
        steps = np.bincount(words[:, 0] + 1, minlength=len(text) + 1) - np.bincount(
            words[:, 1], minlength=len(text) + 1
        )
        self.inside_word = steps.cumsum() > 0
        """For each offset, whether there are letters or digits of one word on both sides."""
        for start, end in breaks:
            self.inside_word[start : end + 1] = text[start] in "-\xad"

    def ends_word(self, offset: int) -> bool:
        """Whether a name can end here: at the end of a word, or before its particles."""
        if not self.inside_word[offset]:
            return True
        rest = _HANGUL_WORD.match(self.text, offset)
        return bool(rest and are_particles(self.text[offset - 1], rest[0]))


class NameSearch:
    def __init__(self, keys: Sequence[str]) -> None:
        self._keys = keys
        self._automaton = AhoCorasick(keys, implementation=Implementation.ContiguousNFA) if keys else None

    def __reduce__(self) -> tuple[Any, ...]:
        return NameSearch, (self._keys,)

    def find(self, text: SearchText) -> Iterator[tuple[int, int, str]]:
        """The span and key of every match that keeps to word edges. They may overlap."""
        if not (found := self._automaton and self._automaton.find_matches_as_indexes(text.folded, overlapping=True)):
            return
        keys, firsts, stops = np.array(found, dtype=np.int64).T
        starts, ends = text.starts[firsts], text.ends[stops - 1]
        at_edge = ~text.inside_word[starts]
        for key, start, end in zip(*(part[at_edge].tolist() for part in (keys, starts, ends)), strict=True):
            if text.ends_word(end):
                yield start, end, self._keys[key]
