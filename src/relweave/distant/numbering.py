"""Facts as numbers, with one number for all spellings of a name."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable

from relweave.errors import ErrorHandler, InputError
from relweave.formats.facts import Alias, Triple
from relweave.text.matching import match_key
from relweave.text.names import name_key, tidy_name
from relweave.text.values import AmbiguousDateError, shows_day_first, value_key

EVERYWHERE = -1
"""The document of a fact that is confined to none."""
_SERIAL_DATE = re.compile(r"[1-6]\d{4}(\.0)?")
_OF_A_DATE = re.compile(r"(?<![a-z])(?i:date|born|died|dob|birthday|founded|established|inception)(?![a-z])|Date")


def table_key(name: str) -> str:
    """What two spellings of one name, date or number share."""
    try:
        return value_key(name) or match_key(name)
    except AmbiguousDateError:
        return match_key(name)


class NumberedFacts:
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
        if _SERIAL_DATE.fullmatch(tail) and _OF_A_DATE.search(relation):
            raise AmbiguousDateError(f"{tail} looks like a spreadsheet's number for a date: write it as YYYY-MM-DD")
        ends = self._number(head, source, day_first), self._number(tail, source, day_first)
        if relation not in self._relations:
            # One relation, however it is typed. The first spelling is its id.
            self._relations[relation] = self._relations.setdefault(name_key(relation), len(self.relation_ids))
            if self._relations[relation] == len(self.relation_ids):
                self.relation_ids.append(relation)
        scope = EVERYWHERE if document is None else self.documents.setdefault(table_key(document), len(self.documents))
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
