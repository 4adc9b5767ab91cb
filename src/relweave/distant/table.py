"""A table of known facts, held so that a document's facts are found in one step."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Self

import numpy as np

from relweave.distant.numbering import EVERYWHERE, NumberedFacts, table_key
from relweave.errors import ErrorHandler, UsageError, raise_error
from relweave.extraction.manifest import Relation
from relweave.extraction.selection import RelationChoice, select_relations
from relweave.formats.fact_files import read_facts
from relweave.formats.facts import Alias, Columns, Triple, iri_name
from relweave.formats.files import Source, list_files
from relweave.running.progress import Monitor, Silent
from relweave.text.names import looser_names, tidy_name

_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")


class FactTable:
    """Facts between names. A name is known by its number, and a text may call it by an alias or without qualifier."""

    def __init__(
        self,
        statements: Iterable[Triple | Alias] = (),
        *,
        relations: RelationChoice | None = None,
        min_count: int = 1,
        labels: Mapping[str, str] | None = None,
        on_error: ErrorHandler = raise_error,
    ) -> None:
        """`relations` selects and renames, and `labels` gives names in words to relations such as P19."""
        rows = NumberedFacts(on_error)
        rows.add_all(statements)
        facts = np.unique(np.frombuffer(rows.facts, dtype=np.int32).reshape(-1, 4), axis=0)
        labels = {**(labels or {}), **{iri_name(name.strip("<>")): alias for alias, name in rows.aliases[::-1]}}
        counts = np.bincount(facts[:, 2], minlength=len(rows.relation_ids)).tolist()
        known = [
            Relation(one, labels.get(one) or _in_words(one), n)
            for one, n in zip(rows.relation_ids, counts, strict=True)
        ]
        chosen = select_relations(known, relations, owner="table")
        self.relations = {index: one for index, one in chosen.items() if one.training_count >= min_count}
        """By their number in `facts`."""
        if known and not self.relations:
            raise UsageError(f"no chosen relation has {min_count:,} facts in the table")
        self._facts = facts[np.isin(facts[:, 2], list(self.relations))]
        self._firsts = np.searchsorted(self._facts[:, 0], np.arange(len(rows.names) + 1))
        self.names = rows.names
        self.documents = rows.documents
        """The number of each document that facts are confined to, by its key."""
        # Names of relations that were left out still tell where the names in a text are.
        self._numbers = rows.numbers
        self._aliases: dict[str, list[int]] = defaultdict(list)
        self._qualified: dict[str, list[int]] = defaultdict(list)
        for number, name in enumerate(self.names):
            for key in {table_key(looser) for looser in looser_names(name)}:
                self._qualified[key].append(number)
        self.add_synonyms(rows.aliases)

    @classmethod
    def read(
        cls,
        *sources: Source,
        columns: Columns | None = None,
        relations: RelationChoice | None = None,
        min_count: int = 1,
        labels: Mapping[str, str] | None = None,
        encoding: str = "utf-8",
        on_error: ErrorHandler = raise_error,
        monitor: Monitor | None = None,
    ) -> Self:
        """Read CSV, TSV, N-Triples or Turtle. A malformed fact goes to `on_error`. An unreadable file raises."""
        files = list_files(sources, raise_error)
        statements = (read_facts(path, columns or Columns(), encoding, on_error, monitor or Silent()) for path in files)
        return cls(
            chain.from_iterable(statements), relations=relations, min_count=min_count, labels=labels, on_error=on_error
        )

    def __len__(self) -> int:
        return len(self._facts)

    def add_synonyms(self, groups: Iterable[Sequence[str]]) -> None:
        """In each group of names, the others become aliases of those that the table has."""
        for group in groups:
            keys = list(dict.fromkeys(map(table_key, group)))
            for key, number in (
                (key, self._numbers[other]) for key in keys for other in keys if other in self._numbers
            ):
                if key and number not in self.exactly(key):
                    self._aliases[key].append(number)

    def spellings(self) -> set[str]:
        """The key of each way in which a text may name something."""
        return {*self._numbers, *self._aliases, *self._qualified} - {""}

    def exactly(self, key: str) -> list[int]:
        """The names that a link or a title stands for."""
        number = self._numbers.get(key)
        return ([] if number is None else [number]) + self._aliases.get(key, [])

    def loosely(self, key: str) -> list[int]:
        """The names that words in a text may stand for: "Mercury" may be "Mercury (planet)"."""
        return self.exactly(key) + self._qualified.get(key, [])

    def between(self, heads: Collection[int], tails: Collection[int]) -> Iterator[int]:
        """The relation of each fact from one of the heads to one of the tails, in any document."""
        for head in heads if tails else ():
            own = self._facts[self._firsts[head] : self._firsts[head + 1]]
            for tail in tails:
                yield from own[slice(*own[:, 1].searchsorted([tail, tail + 1])), 2].tolist()

    def facts_among(self, names: Sequence[int], documents: Sequence[int]) -> list[list[int]]:
        """Each head, tail and relation whose ends are both among the names, and that holds in the documents."""
        if not names:
            return []
        facts = np.concatenate([self._facts[self._firsts[name] : self._firsts[name + 1]] for name in names])
        facts = facts[np.isin(facts[:, 1], names) & np.isin(facts[:, 3], [EVERYWHERE, *documents])]
        return facts[:, :3].tolist()  # type: ignore[no-any-return]


def _in_words(relation: str) -> str:
    """`birthPlace` and `BIRTH_PLACE` are "birth place"."""
    words = tidy_name(_HUMP.sub(" ", relation).replace("_", " "))
    return words.lower() if words != relation else relation
