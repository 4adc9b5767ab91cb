"""Where given or labelled entities lie among the tokens."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from relweave.document import Entity
from relweave.features.tokens import Array, Tokens, Window
from relweave.text.names import fullest_name


def entity_name(entity: Entity, text: str) -> str:
    return entity.name or fullest_name(text[mention.start : mention.end] for mention in entity.mentions)


class EntitySpans:
    def __init__(self, entities: Sequence[Entity], tokens: Tokens) -> None:
        mentions = sorted({(m.start, m.end, index) for index, entity in enumerate(entities) for m in entity.mentions})
        self._spans = tokens.covering([(start, end) for start, end, _ in mentions])
        self._starts = self._spans[:, 0].copy()
        self._owners = [index for _, _, index in mentions]

    def within(self, window: Window) -> dict[int, Array]:
        """The token ranges of the mentions that start in the window, by their entity's place in the list."""
        positions = defaultdict(list)
        for position in range(*np.searchsorted(self._starts, [window.start, window.settled])):
            positions[self._owners[position]].append(position)
        return {index: self._spans[own] for index, own in positions.items()}
