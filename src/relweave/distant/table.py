"""A table of known facts, held so that a document's facts are found in one step."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Self

import numpy as np

from relweave.errors import ErrorHandler, InputError, UsageError, raise_error
from relweave.extraction.manifest import Relation
from relweave.extraction.selection import RelationChoice, select_relations
from relweave.formats import rdf
from relweave.formats.facts import Alias, Columns, Triple, iri_name, read_fact_table
from relweave.formats.files import Source, display_name, list_files, open_text, plain_suffix
from relweave.running.progress import Monitor, Silent
from relweave.text.matching import match_key
from relweave.text.names import name_key, tidy_name, unqualified
from relweave.text.values import AmbiguousDateError, shows_day_first, value_key

_EVERYWHERE = -1
_OPENING_LINES = 50
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")


def table_key(name: str) -> str:
    """What two spellings of one name, date or number share."""
    try:
        return value_key(name) or match_key(name)
    except AmbiguousDateError:
        return match_key(name)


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
        rows = _Rows(on_error)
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
            if name.endswith(")") and (bare := unqualified(name)) != name:
                self._qualified[table_key(bare)].append(number)
            if name[:4].lower() == "the ":
                self._qualified[table_key(unqualified(name[4:]))].append(number)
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
        statements = (_read(path, columns or Columns(), encoding, on_error, monitor or Silent()) for path in files)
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

    def facts_among(self, names: Sequence[int], documents: Sequence[int]) -> list[list[int]]:
        """Each head, tail and relation whose ends are both among the names, and that holds in the documents."""
        if not names:
            return []
        facts = np.concatenate([self._facts[self._firsts[name] : self._firsts[name + 1]] for name in names])
        facts = facts[np.isin(facts[:, 1], names) & np.isin(facts[:, 3], [_EVERYWHERE, *documents])]
        return facts[:, :3].tolist()  # type: ignore[no-any-return]


class _Rows:
    """Statements as numbers."""

    def __init__(self, on_error: ErrorHandler) -> None:
        self._on_error = on_error
        self.facts = array("i")
        self.names: list[str] = []
        self.numbers: dict[str, int] = {}
        self.relation_ids: list[str] = []
        self.documents: dict[str, int] = {}
        self.aliases: list[Alias] = []
        self._by_spelling: dict[str, int] = {}
        self._relations: dict[str, int] = {}
        self._day_first: defaultdict[str, Counter[bool | None]] = defaultdict(Counter)

    def add_all(self, statements: Iterable[Triple | Alias]) -> None:
        undecided = []
        for statement in statements:
            if isinstance(statement, Alias):
                self.aliases.append(statement)
                continue
            try:
                self._add(statement, None)
            except AmbiguousDateError:
                undecided.append(statement)
        # 01/10/1924 is read as the same file's other dates show, if they agree.
        for triple in undecided:
            shown = self._day_first[triple.source].keys() - {None}
            try:
                self._add(triple, shown.pop() if len(shown) == 1 else None)
            except AmbiguousDateError as error:
                self._on_error(
                    InputError(str(error), f"{triple.source}:{triple.line}" if triple.line else triple.source)
                )

    def _add(self, triple: Triple, day_first: bool | None) -> None:
        head, relation, tail, document, source, _ = triple
        ends = self._number(head, source, day_first), self._number(tail, source, day_first)
        if relation not in self._relations:
            # One relation, however it is typed. The first spelling is its id.
            self._relations[relation] = self._relations.setdefault(name_key(relation), len(self.relation_ids))
            if self._relations[relation] == len(self.relation_ids):
                self.relation_ids.append(relation)
        scope = _EVERYWHERE if document is None else self.documents.setdefault(table_key(document), len(self.documents))
        self.facts.extend((*ends, self._relations[relation], scope))

    def _number(self, spelling: str, source: str, day_first: bool | None) -> int:
        number = self._by_spelling.get(spelling)
        if number is None:
            value = value_key(spelling, day_first=day_first)
            number = self.numbers.setdefault(value or match_key(spelling), len(self.names))
            if number == len(self.names):
                self.names.append(tidy_name(spelling.replace("_", " ")))
            shown = shows_day_first(spelling) if value else None
            self._day_first[source][shown] += 1
            if shown is None and day_first is None:  # the others depend on their file
                self._by_spelling[spelling] = number
        return number


def _in_words(relation: str) -> str:
    """`birthPlace` and `BIRTH_PLACE` are "birth place"."""
    words = tidy_name(_HUMP.sub(" ", relation).replace("_", " "))
    return words.lower() if words != relation else relation


def _read(
    path: Path, columns: Columns, encoding: str, on_error: ErrorHandler, monitor: Monitor
) -> Iterator[Triple | Alias]:
    name, suffix = display_name(path), plain_suffix(path)
    with open_text(path, encoding) as pieces:
        sample = list(islice(pieces, _OPENING_LINES))
        opening, lines = "".join(sample)[:10_000], chain(sample, pieces)
        turtle = suffix in (".ttl", ".turtle", ".n3") or rdf.TURTLE_OPENING.match(opening)
        if turtle or suffix == ".nt" or rdf.N_TRIPLES_OPENING.match(opening):
            if columns != Columns():
                raise UsageError(f"{name} is RDF, which has no columns to name: choose relations with --relations")
            yield from (rdf.read_turtle if turtle else rdf.read_n_triples)(lines, name, on_error)
        elif suffix in (".json", ".jsonl", ".xlsx", ".xls", ".ods", ".parquet", ".xml", ".rdf", ".owl"):
            raise InputError(f"cannot read facts from {suffix} files: save them as CSV, TSV, N-Triples or Turtle", name)
        else:
            yield from read_fact_table(lines, name, columns, on_error, monitor)
