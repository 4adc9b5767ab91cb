"""Paragraphs and sentences, found the same way however the lines are wrapped."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise

import msgspec
import sentencex

from relweave.document import Document, Span

_LINE_END = r"(?>\r\n|[\r\n\x85\u2028])"
_PARAGRAPH_BREAK = re.compile(rf"{_LINE_END}[^\S\r\n]*+{_LINE_END}|[\f\u2029]")
LIST_MARKER = re.compile(r"(?:[-*•]|\d{1,2}[.)])[ \t]")
_LIST_ITEM = re.compile(rf"^[ \t]*+{LIST_MARKER.pattern}", re.MULTILINE)
_WORD = re.compile(r"\S+")


def segment(document: Document) -> Document:
    """Return the document with paragraphs and sentences. Given ones are kept."""
    text, paragraphs, sentences = document.text, document.paragraphs, document.sentences
    if paragraphs is None:
        paragraphs = _find_paragraphs(text, sentences or [])
    if sentences is None:
        # Text between given paragraphs is read too, so it needs sentences.
        blocks = _cut(text, [0, *(edge for span in paragraphs for edge in span), len(text)])
        sentences = [span for block in blocks for item in _list_items(text, block) for span in _sentences(text, item)]
    return msgspec.structs.replace(document, paragraphs=paragraphs, sentences=sentences)


def _find_paragraphs(text: str, sentences: list[Span]) -> list[Span]:
    starts = [start for start, _ in sentences]

    def inside_sentence(offset: int) -> bool:
        index = bisect_right(starts, offset) - 1
        return index >= 0 and offset < sentences[index][1]

    breaks = [match.start() for match in _PARAGRAPH_BREAK.finditer(text) if not inside_sentence(match.start())]
    return list(_cut(text, [0, *breaks, len(text)]))


def _list_items(text: str, block: Span) -> Iterator[Span]:
    items = [match.start() for match in _LIST_ITEM.finditer(text, *block)]
    # One marker alone is more likely a dash or a number that wrapping put at the start of a line.
    return _cut(text, [block[0], *(items if len(items) > 1 else []), block[1]])


def _sentences(text: str, block: Span) -> Iterator[Span]:
    start, end = block
    original = text[start:end]
    unwrapped = " ".join(original.split())
    cuts = [found["start_index"] for found in sentencex.get_sentence_boundaries("en", unwrapped)]
    marker = LIST_MARKER.match(unwrapped)
    cuts = [cut for cut in cuts if cut > (marker.end() if marker else 0)]
    if len(unwrapped) != len(original):
        words = [match.span() for match in _WORD.finditer(original)]
        moved = list(accumulate((last - first + 1 for first, last in words), initial=0))
        indices = [bisect_right(moved, cut) - 1 for cut in cuts]
        cuts = [words[index][0] + cut - moved[index] for cut, index in zip(cuts, indices, strict=True)]
    return _cut(text, [start, *(start + cut for cut in cuts), end])


def _cut(text: str, edges: list[int]) -> Iterator[Span]:
    """The pieces between the edges, without the white space around them."""
    for start, end in pairwise(edges):
        piece = text[start:end]
        if stripped := piece.strip():
            first = start + len(piece) - len(piece.lstrip())
            yield first, first + len(stripped)
