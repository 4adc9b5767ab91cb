"""Which entities each sentence and paragraph names, and so what each is about."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby

from relweave.distant.entities import is_value
from relweave.document import Document
from relweave.features.entities import entity_name
from relweave.text.subjects import Named, find_subjects


class Sentences:
    """Entities are known by their place in the document's list."""

    def __init__(self, document: Document) -> None:
        self._document = document
        spans, entities = document.sentences or [], document.entities or []
        starts = [start for start, _ in spans]
        self.mentions: list[list[Named]] = [[] for _ in spans]
        """Each sentence's, in order."""
        self.naming: list[set[int]] = [set() for _ in entities]
        """The sentences that name each entity."""
        for named in sorted(Named(m.start, m.end, place) for place, one in enumerate(entities) for m in one.mentions):
            index = bisect_right(starts, named.start) - 1
            if index >= 0 and named.start < spans[index][1]:
                self.mentions[index].append(named)
                self.naming[named.entity].add(index)
        edges = [start for start, _ in document.paragraphs or []]
        grouped = groupby(range(len(spans)), key=lambda index: bisect_right(edges, starts[index]))
        self.paragraphs = [list(indices) for _, indices in grouped]
        """The sentences of each."""

    def mentions_within(self, sentence: int, start: int, stop: int) -> list[Named]:
        mentions = self.mentions[sentence]
        return mentions[bisect_left(mentions, (start,)) : bisect_left(mentions, (stop,))]

    def subjects(self, title: int | None) -> list[int | None]:
        values = [is_value(entity_name(one, self._document.text)) for one in self._document.entities or []]
        named = [[one for one in own if not values[one.entity] or one.entity == title] for own in self.mentions]
        return find_subjects(self._document, named, title)

    def pivots(self, facts: Iterable[tuple[int, int]]) -> list[int | None]:
        """Each sentence's is its paragraph's entity with the most facts towards the others, and the first of equals."""
        tails = defaultdict(list)
        for head, tail in facts:
            tails[head].append(tail)
        pivots: list[int | None] = []
        for paragraph in self.paragraphs:
            present = dict.fromkeys(named.entity for index in paragraph for named in self.mentions[index])
            degrees = {entity: sum(tail in present for tail in tails.get(entity, ())) for entity in present}
            pivots += [max(degrees, key=degrees.__getitem__) if any(degrees.values()) else None] * len(paragraph)
        return pivots
