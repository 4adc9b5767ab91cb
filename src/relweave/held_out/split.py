"""Half of all entity pairs, and a corpus without their facts."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b

from msgspec.structs import replace

from relweave.document import Document, Entity
from relweave.linear.pairs import Instance, Reading, entity_key


@dataclass(frozen=True)
class Split:
    """By the two names in either order, since many facts share their pair with another or with its reverse."""

    seed: int

    def withholds(self, one: str, other: str) -> bool:
        digest = blake2b(repr((self.seed, sorted([one, other]))).encode(), digest_size=4).digest()
        return bool(digest[-1] & 1)

    def __call__(self, one: Entity, other: Entity, text: str) -> bool:
        return self.withholds(entity_key(one, text), entity_key(other, text))

    def trains_on(self, reading: Reading, instance: Instance) -> bool:
        return not self.withholds(*reading.pair(instance))


@dataclass
class Halves:
    readings: list[Reading]
    """With the facts of the training half alone."""
    withheld: dict[tuple[str, str], set[str]]
    """The relations of each withheld pair."""

    @classmethod
    def of(cls, documents: Iterable[Document], split: Split) -> "Halves":
        readings, withheld = [], defaultdict(set)
        for document in documents:
            kept = []
            for fact in document.relations:
                pair = entity_key(fact.head, document.text), entity_key(fact.tail, document.text)
                if split.withholds(*pair):
                    withheld[pair].add(fact.relation)
                else:
                    kept.append(fact)
            readings.append(Reading(replace(document, relations=kept)))
        return cls(readings, dict(withheld))

    def relations(self) -> list[str]:
        """Those that the training half has."""
        return sorted({fact.relation for reading in self.readings for fact in reading.document.relations})
