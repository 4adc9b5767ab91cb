"""A document's tokens, and the windows in which they are read."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from relweave.document import Document, Span
from relweave.features.settings import FeatureSettings
from relweave.text.names import WORD_BREAK, without_word_breaks
from relweave.text.segments import LIST_MARKER

Array = NDArray[Any]
Arrays = dict[str, Array]

_CASES = 5
SHAPE_COUNT = 2 * _CASES
"""A token's shape is its letter case, which an uncased encoder cannot see, and whether it starts a sentence."""
# The tokenizer holds 170 bytes for each character, so a long text goes through it in parts, cut between words.
_PART = re.compile(r".{1,100000}\S{0,100000}", re.DOTALL)
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")


class Window(NamedTuple):
    """A range of tokens that is encoded in one pass."""

    start: int
    stop: int
    settled: int
    """Mentions that start here or later may be cut by the window's end, and are left to the next window."""


@dataclass(frozen=True)
class Tokens:
    ids: Array
    shapes: Array
    starts: Array
    ends: Array
    word_edges: Array
    """Whether a word starts at each token, and one more for the end of the text."""
    sentences: Array
    lines: Array
    """Tokens with different values lie in different paragraphs or list items, and cannot share a mention."""
    markers: tuple[int, int]

    def __len__(self) -> int:
        return len(self.ids)

    def covering(self, spans: Sequence[Span]) -> Array:
        """The range of tokens that each span of characters touches: at least one token, the nearest."""
        offsets = np.array(spans, dtype=np.int64).reshape(-1, 2)
        first = np.minimum(np.searchsorted(self.ends, offsets[:, 0], side="right"), len(self) - 1)
        return np.stack([first, np.maximum(np.searchsorted(self.starts, offsets[:, 1]), first + 1)], axis=1)

    def take(self, places: Array) -> "Tokens":
        """The tokens at these places, as a text of their own."""
        arrays = {name: value[places] for name, value in vars(self).items() if name != "markers"}
        return Tokens(**arrays | {"word_edges": np.append(arrays["word_edges"], True)}, markers=self.markers)

    def encoder_inputs(self, window: Window) -> Arrays:
        inside = slice(window.start, window.stop)
        return {
            "token_ids": np.concatenate(([self.markers[0]], self.ids[inside], [self.markers[1]])),
            "shapes": np.concatenate(([0], self.shapes[inside], [0])),
        }

    def mention_candidates(self, window: Window, width: int, *, whole_words: bool) -> Array:
        """Whether the span that starts at each token of the window, 1 to `width` tokens long, can be a mention."""
        first = np.arange(window.start, window.stop)[:, None]
        last = first + np.arange(width)
        allowed: Array = (last < window.stop) & (first < window.settled)
        last = np.minimum(last, window.stop - 1)
        allowed &= self.lines[first] == self.lines[last]
        return allowed & self.word_edges[first] & self.word_edges[last + 1] if whole_words else allowed

    def windows(self, settings: FeatureSettings) -> list[Window]:
        """Windows that hold every token. They split no paragraph that fits in one, and overlap where there is room."""
        if len(self) <= settings.window_tokens:
            return [Window(0, len(self), len(self))] if len(self) else []
        size = settings.window_tokens * 3 // 4  # nearer the length of training documents, and quicker by the token
        longest = settings.window_tokens * 7 // 8  # the rest is for a carried subject
        overlap = size // 4
        edges = np.flatnonzero(np.diff(self.sentences)) + 1
        breaks = np.concatenate([[0], np.intersect1d(edges, np.flatnonzero(np.diff(self.lines)) + 1), [len(self)]])

        def paragraph_at(place: int) -> tuple[int, int]:
            after = np.searchsorted(breaks, place, side="right")
            return int(breaks[after - 1]), int(breaks[after])

        windows, start, stop = [], 0, 0
        while start + size < len(self):
            first, end = paragraph_at(start + size)
            if end - start <= longest and first <= stop:
                stop = settled = end
            elif first > stop and end - first <= longest:
                stop = settled = first
            elif len(ends := _within(edges, start + size // 2, start + size)):
                stop = settled = int(ends[-1])
            else:
                stop = start + size
                settled = stop - min(settings.mention_tokens, overlap // 2)
            windows.append(Window(start, stop, settled))
            if stop == len(self):
                return windows
            first, end = paragraph_at(stop)
            earliest = max(stop - overlap, start + 1, end - longest if end - first <= longest else 0)
            starts = _within(edges, earliest, settled - (first != stop))
            start = int(starts[0]) if len(starts) else earliest
        return [*windows, Window(start, len(self), len(self))]


def _within(ordered: Array, low: int, high: int) -> Array:
    return ordered[np.searchsorted(ordered, low) : np.searchsorted(ordered, high, side="right")]


class TextTokenizer:
    """The encoder's tokenizer, set to read all of a text and to take all of it as text."""

    def __init__(self, definition: str) -> None:
        self.definition = definition
        self._tokenizer = Tokenizer.from_str(definition)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        first, *_, last = self._tokenizer.encode("").ids
        self.markers = (first, last)
        self._tokenizer.encode_special_tokens = True

    def ids(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids) or [self.markers[1]]

    def __call__(self, document: Document) -> Tokens:
        """Tokenize a document that has its sentences."""
        text = document.text.translate(_PLAIN_QUOTES)
        text, origins = _unbroken(text)
        parts = [self._encode(part[0], part.start()) for part in _PART.finditer(text)] or [self._encode("", 0)]
        ids, starts, ends, cases, starts_word = map(np.concatenate, zip(*parts, strict=True))
        if origins is not None:
            starts, ends = origins[starts], origins[ends - 1] + 1
        sentences = document.sentences or []
        sentence_of = np.searchsorted([start for start, _ in sentences[1:]], ends).astype(np.int64)
        line_starts = [start for start, _ in document.paragraphs or []]
        line_starts += [start for start, _ in sentences if LIST_MARKER.match(document.text, start)]
        return Tokens(
            ids=ids,
            shapes=cases + _CASES * (np.diff(sentence_of, prepend=-1) > 0),
            starts=starts,
            ends=ends,
            word_edges=np.append(starts_word, True),
            sentences=sentence_of,
            lines=np.searchsorted(sorted(line_starts), ends),
            markers=self.markers,
        )

    def _encode(self, text: str, offset: int) -> tuple[Array, ...]:
        """Each token's id, start, end, letter case, and whether it starts a word."""
        # The batch call releases the GIL.
        [encoding] = self._tokenizer.encode_batch([text], add_special_tokens=False)
        spans = encoding.offsets
        pieces = [text[start:end] for start, end in spans]
        if not unicodedata.is_normalized("NFC", text):
            spans = _with_accents(text, spans)
            pieces = [unicodedata.normalize("NFC", piece) for piece in pieces]
        starts, ends = np.array(spans, dtype=np.int64).reshape(-1, 2).T + offset
        cases = np.array([_letter_case(piece) for piece in pieces], dtype=np.int64)
        starts_word = np.diff(np.array(encoding.word_ids, dtype=np.int64), prepend=-1) != 0
        return np.array(encoding.ids, dtype=np.int64), starts, ends, cases, starts_word


def _unbroken(text: str) -> tuple[str, Array | None]:
    """The text with its hyphenated words whole, and where each character was, if any has moved."""
    if len(whole := without_word_breaks(text)) == len(text):
        return text, None
    kept = np.ones(len(text) + 1, dtype=bool)
    for match in WORD_BREAK.finditer(text):
        kept[slice(*match.span())] = False
    return whole, np.flatnonzero(kept)


def _with_accents(text: str, offsets: list[Span]) -> list[Span]:
    """A tokenizer that strips accents leaves a combining one outside the token that it belongs to."""
    extended = []
    for (start, end), (following, _) in pairwise([*offsets, (len(text), 0)]):
        while end < following and unicodedata.combining(text[end]):
            end += 1
        extended.append((start, end))
    return extended


def _letter_case(piece: str) -> int:
    if piece.islower():
        return 1
    if piece.istitle():
        return 2
    if piece.isupper():
        return 3
    return 0 if piece.lower() == piece else 4
