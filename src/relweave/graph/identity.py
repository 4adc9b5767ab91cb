"""Which entities of different documents are one."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from hashlib import blake2b

from relweave.distant.numbering import table_key
from relweave.graph.model import Node
from relweave.graph.places import is_local_institution, place_of_adjective
from relweave.knowledge import KnowledgeStore
from relweave.text.names import LEGAL_FORM, TITLES, VALUE_TYPES, is_person_type, parse_name, personal_words

_ARTICLE = re.compile(r"^the\s+", re.IGNORECASE)
_TITLE = re.compile(rf"^(?:(?:{'|'.join(TITLES - {'mrs', 'lady'})})\.?\s+)+(?=\S+\s+\S)", re.IGNORECASE)
_DOTTED = re.compile(r"(?<=\b[^\W\d])\.")
_FEW_DOCUMENTS = 10
"""Sharing a name that is in more documents, as "United States" is, says nothing of two others."""


class Identities:
    """Numbers names by their plain form and type, and later joins short forms to their full ones."""

    def __init__(self, store: KnowledgeStore) -> None:
        self._store = store
        self._by_spelling: dict[tuple[str, str | None], int] = {}
        self._numbers: dict[tuple[str, str | None], int] = {}
        self._keys: list[tuple[str, str | None]] = []
        self._spellings: Counter[tuple[int, str]] = Counter()
        self._usual: dict[int, str] = {}
        self._local: set[int] = set()
        self._documents: list[tuple[int, ...]] = []

    def add_document(self, entities: Sequence[tuple[str, str | None]], mention_counts: Sequence[int]) -> list[int]:
        """The number of each name and type."""
        numbers = [self._by_spelling[one] if one in self._by_spelling else self._number(*one) for one in entities]
        if not self._local.isdisjoint(numbers):
            numbers = self._in_their_place(numbers, mention_counts)
        self._spellings.update((number, name) for number, (name, _) in zip(numbers, entities, strict=True))
        self._documents.append(
            tuple({n for n, (_, kind) in zip(numbers, entities, strict=True) if kind not in VALUE_TYPES})
        )
        return numbers

    def _number(self, name: str, kind: str | None) -> int:
        is_local = kind == "ORG" and is_local_institution(name)
        usual = place_of_adjective(name, self._store) if kind == "LOC" else None
        if not (usual or is_local or kind in VALUE_TYPES):
            usual = self._store.usual_name(name, kind)
        number = self._by_spelling[name, kind] = self._number_of((_plain(usual or name, kind), kind))
        if usual:
            self._usual[number] = usual
        if is_local:
            self._local.add(number)
        return number

    def _number_of(self, key: tuple[str, str | None]) -> int:
        number = self._numbers.setdefault(key, len(self._keys))
        if number == len(self._keys):
            self._keys.append(key)
        return number

    def _in_their_place(self, numbers: list[int], mention_counts: Sequence[int]) -> list[int]:
        """A "Senate" is that of the place which its document mentions most."""
        places = Counter[str]()
        for (name, kind), count in zip(map(self._keys.__getitem__, numbers), mention_counts, strict=True):
            places[name] += count * (kind == "LOC")
        [(place, count)] = places.most_common(1)
        return [
            self._number_of((f"{self._keys[n][0]}\n{place}", "ORG")) if count and n in self._local else n
            for n in numbers
        ]

    def nodes(self) -> list[Node]:
        """By number. Those that were joined share one."""
        spellings: list[list[str]] = [[] for _ in self._keys]
        for (number, name), _ in sorted(self._spellings.items(), key=lambda item: (-item[1], item[0][1])):
            spellings[number].append(name)
        spellings = [names or [key[0]] for names, key in zip(spellings, self._keys, strict=True)]  # if only ever local
        full_forms = dict(self._full_forms([names[0] for names in spellings]))
        for short, full in full_forms.items():
            spellings[full] += spellings[short]
        nodes = []
        for number, (key, names) in enumerate(zip(self._keys, spellings, strict=True)):
            name = self._usual[number] if self._usual.get(number) in names and not is_person_type(key[1]) else names[0]
            identifier = "e" + blake2b(repr(key).encode(), digest_size=8).hexdigest()
            nodes.append(Node(identifier, name, key[1], tuple(sorted({*names} - {name}))))
        return [nodes[full_forms.get(number, number)] for number in range(len(nodes))]

    def _full_forms(self, names: Sequence[str]) -> Iterator[tuple[int, int]]:
        """A surname or abbreviation joins the one full name that fits it and has other names around it in common."""
        shorts = {
            (parse_name(name).words[-1], kind): number
            for number, (name, (_, kind)) in enumerate(zip(names, self._keys, strict=True))
            if _is_short(name, kind)
        }
        if not shorts:
            return
        kinds, fitting = {kind for _, kind in shorts}, defaultdict(list)
        for number, (name, (_, kind)) in enumerate(zip(names, self._keys, strict=True)):
            if kind in kinds and not _is_short(name, kind):
                parsed = parse_name(name)
                for form in personal_words(parsed)[-1:] if is_person_type(kind) else parsed.initials:
                    if (form, kind) in shorts:
                        fitting[shorts[form, kind]].append(number)
        pairs = [(short, fits[0]) for short, fits in fitting.items() if len(fits) == 1]
        wanted, counts = {end for pair in pairs for end in pair}, Counter(n for own in self._documents for n in own)
        around: dict[int, list[set[int]]] = defaultdict(list)
        for numbers in self._documents:
            if present := wanted.intersection(numbers):
                rare = {number for number in numbers if counts[number] <= _FEW_DOCUMENTS}
                for number in present:
                    around[number].append(rare)
        for short, full in pairs:
            company = set().union(*around[full]) - {short, full}
            # Each use must agree, or one stranger's surname would bring in all the others'.
            if all(full in own or not company.isdisjoint(own) for own in around[short]):
                yield short, full


def _plain(name: str, kind: str | None) -> str:
    name = _ARTICLE.sub("", name)
    if kind not in VALUE_TYPES:
        name = _DOTTED.sub("", (_TITLE if is_person_type(kind) else LEGAL_FORM).sub("", name))
    return table_key(name)


def _is_short(name: str, kind: str | None) -> bool:
    if is_person_type(kind):
        return name.count(" ") <= 1 and len(personal_words(parse_name(name))) == 1
    return name.isupper() and " " not in name and kind not in VALUE_TYPES
