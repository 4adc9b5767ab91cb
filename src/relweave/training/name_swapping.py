"""Swapping rare names, so that the network reads a fact and does not recall it."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate
from random import Random

from msgspec.structs import replace

from relweave.document import Document, Mention

_WORD = re.compile(r"[^\W\d_]{3,}")
_RARE = 2


class NameSwapper:
    """Replaces words by others of the same type and initial, which keeps surnames and abbreviations linked."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._spread = Counter(word for document in documents for word in set(_WORD.findall(document.text.lower())))
        pools = defaultdict(set)
        for document in documents:
            for word, entity_type in self._rare_words(document).items():
                pools[entity_type, word[0]].add(word)
        self._pools = {key: sorted(words) for key, words in pools.items()}

    def __call__(self, document: Document, random: Random) -> Document:
        swaps = {word: random.choice(self._pools[kind, word[0]]) for word, kind in self._rare_words(document).items()}
        found = [match for match in _WORD.finditer(document.text) if match[0] in swaps]
        ends = [match.end() for match in found]
        shifts = list(accumulate((len(swaps[match[0]]) - len(match[0]) for match in found), initial=0))

        def swap(text: str) -> str:
            return _WORD.sub(lambda match: swaps.get(match[0], match[0]), text)

        def move(offset: int) -> int:
            index = bisect_right(ends, offset)
            inside_word = index < len(found) and found[index].start() < offset
            return ends[index] + shifts[index + 1] if inside_word else offset + shifts[index]

        entities = [
            replace(e, name=e.name and swap(e.name), mentions=[Mention(move(m.start), move(m.end)) for m in e.mentions])
            for e in document.entities or []
        ]
        # Facts keep their old entities: only the ids are read.
        return replace(
            document,
            text=swap(document.text),
            paragraphs=[(move(start), move(end)) for start, end in document.paragraphs or []],
            sentences=[(move(start), move(end)) for start, end in document.sentences or []],
            entities=entities,
        )

    def _rare_words(self, document: Document) -> dict[str, str | None]:
        return {
            word: entity.type
            for entity in document.entities or []
            for mention in entity.mentions
            for word in _WORD.findall(document.text[mention.start : mention.end])
            if word.istitle() and self._spread[word.lower()] <= _RARE
        }
