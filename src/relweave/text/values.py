"""Dates and numbers, however they are spelled.

A key is the same for every spelling: `1924-10-01`, `1924-10`, `--10-01` and `--10` for dates, and `1924` or `280.2`.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?)\b"
)
MONTH = re.compile(_MONTH, re.IGNORECASE)
_DAY = r"(?:[12]\d|3[01]|0?[1-9])"
_ORDINAL = r"(?:st|nd|rd|th)?(?![\d:]|[.,]\d(?!\d{3}\b))"
_IN_FIGURES = r"(?:1[0-2]|0?[1-9])"
_BEFORE_YEAR = r"(?:\s*\.)?(?:\s*,\s*|\s+|-)"
_SPELLINGS = [
    rf"(?P<y>\d{{4}})[-./] ?(?P<m>{_IN_FIGURES})[-./] ?(?P<d>{_DAY})(?!\d)",
    rf"(?P<a>{_DAY})[-./](?P<b>{_DAY})[-./](?P<y>\d{{4}})",
    r"(?P<y>\d{4})-(?P<m>0[1-9]|1[0-2])(?![\d-])",
    rf"(?:(?P<y>\d{{1,4}})\s?[년年]\s*)?(?P<m>{_IN_FIGURES})\s?[월月](?:\s*(?P<d>{_DAY})\s?[일日])?",
    r"(?P<y>\d{1,4})[년年]",
    rf"(?P<d>{_DAY}){_ORDINAL}\.?(?:\s+of\s+|\s+|-)(?P<m>{_MONTH})(?:{_BEFORE_YEAR}(?P<y>\d{{3,4}})\b)?",
    rf"(?P<m>{_MONTH})\.?\s+(?P<d>{_DAY}){_ORDINAL}(?:{_BEFORE_YEAR}(?P<y>\d{{3,4}})\b)?",
    rf"(?P<m>{_MONTH}){_BEFORE_YEAR}(?P<y>\d{{4}})",
    r"(?P<n>(?:[1-9]\d{0,2}(?:,\d{3}){1,9}|[1-9]\d{0,29}|0)(?:\.\d{1,30})?)(?![.,]?\d)",
]
_PATTERNS = [re.compile(spelling, re.IGNORECASE) for spelling in _SPELLINGS]
_ANY = re.compile(
    r"(?<![\w.,])(?=[\djfmasond])(?:" + "|".join(re.sub(r"\?P<\w>", "?:", one) for one in _SPELLINGS) + ")",
    re.IGNORECASE,
)
_TIME = re.compile(r"(?<=\d)(?:[T ]\d\d?:\d\d[\d:.]*(?: ?[AP]M)?(?:Z|[+-]\d\d:?\d\d)?|Z|[+-]\d\d:\d\d)$")
_EXPONENT = re.compile(r"\d{1,3}(\.\d{1,30})?[eE][+-]?\d\d?")
_SHORT_YEAR = re.compile(rf"{_DAY}([-/]){_DAY}\1\d\d|{_DAY}[- ]{_MONTH}[- ]\d\d|\d\d\.\d\d\.\d\d", re.IGNORECASE)
_LONGEST = 80


class Value(NamedTuple):
    start: int
    end: int
    keys: list[str]
    """What it may mean, the most exact first. A date also means its year."""


class AmbiguousDateError(ValueError):
    pass


def value_key(name: str, *, day_first: bool | None = None) -> str | None:
    """The key of a name that is one date or number. `day_first` says how to read 01/10/1924."""
    if len(name) > _LONGEST or not any(map(str.isdigit, name)):
        return None
    name = _TIME.sub("", name.replace("_", " ").strip()).removeprefix("+").removesuffix(".")
    if _EXPONENT.fullmatch(name):
        return _number(name)
    if _SHORT_YEAR.fullmatch(name):
        raise AmbiguousDateError(f"the date {name!r} has no century: write it as YYYY-MM-DD")
    if not (parts := _parts(name)):
        return None
    if "a" in parts and len(readings := _readings(parts)) > 1:
        if day_first is None and "." not in name:
            raise AmbiguousDateError(f"the date {name!r} may have its day or its month first: write it as YYYY-MM-DD")
        return readings[day_first is False]
    return next(iter(_keys(parts)), None)


def shows_day_first(name: str) -> bool | None:
    """Whether a date such as 25/10/1924 has its day first. None if it does not show."""
    parts = _PATTERNS[1].match(name)
    if not parts or (int(parts["a"]) > len(_MONTHS)) == (int(parts["b"]) > len(_MONTHS)):
        return None
    return int(parts["a"]) > len(_MONTHS)


def find_values(text: str) -> Iterator[Value]:
    for match in _ANY.finditer(text):
        if keys := _keys(_parts(match[0])):
            yield Value(*match.span(), keys)


def date_parts(text: str, value: Value) -> Iterator[Value]:
    """The year and the rest of a Korean, Chinese or Japanese date, which wikis link apart."""
    year = _PATTERNS[4].match(text, value.start, value.end)
    if year and year.end() < value.end:
        yield Value(*year.span(), _keys(year.groupdict()))
        rest = text[year.end() : value.end].lstrip()
        yield Value(value.end - len(rest), value.end, _keys(_parts(rest)))
    else:
        yield value


def _parts(spelling: str) -> dict[str, str]:
    match = next(filter(None, (pattern.fullmatch(spelling) for pattern in _PATTERNS)), None)
    return {name: part for name, part in match.groupdict().items() if part} if match else {}


def _readings(parts: dict[str, str]) -> list[str]:
    orders = dict.fromkeys([(int(parts["b"]), int(parts["a"])), (int(parts["a"]), int(parts["b"]))])
    return [f"{parts['y']}-{month:02}-{day:02}" for month, day in orders if month <= len(_MONTHS)]


def _keys(parts: dict[str, str]) -> list[str]:
    if "n" in parts:
        return [_number(parts["n"])]
    if "a" in parts:
        return [*readings, parts["y"]] if (readings := _readings(parts)) else []
    year = str(int(parts["y"])) if "y" in parts else ""
    # Most small numbers are not years, so such a year has a key of its own as well.
    years = [] if not year else [year] if len(year) == 4 else [f"{year}년", year]
    if "m" not in parts:
        return years
    month = int(parts["m"]) if parts["m"].isdigit() else _MONTHS.index(parts["m"][:3].casefold()) + 1
    rest = f"{month:02}-{int(parts['d']):02}" if "d" in parts else f"{month:02}"
    if not year:
        return [f"--{rest}"]
    return list(dict.fromkeys([f"{year:0>4}-{rest}", f"{year:0>4}-{month:02}", *years, f"--{rest}"]))


def _number(spelling: str) -> str:
    plain = f"{Decimal(spelling.replace(',', '')):f}"
    return plain.rstrip("0").removesuffix(".") if "." in plain else plain
