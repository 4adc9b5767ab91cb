"""Precision without gold labels: a sample across confidence bands, for a person to judge in a spreadsheet."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from math import sqrt
from os import PathLike
from pathlib import Path
from random import Random

from msgspec import Struct

from relweave.document import Document
from relweave.errors import ErrorHandler, InputError, ignore_error, raise_error
from relweave.evaluation.mistakes import shown
from relweave.formats.files import plain_suffix
from relweave.formats.sheet import write_sheet
from relweave.formats.table import read_table
from relweave.formats.workbook import WORKBOOK_SUFFIXES, open_parts
from relweave.text.names import name_key

_BANDS = 5
_BAND, _POPULATION, _CORRECT = "band", "facts in band", "correct"
_HEADER = ("head", "relation", "tail", _CORRECT, "sentences", "document", "confidence", _BAND, _POPULATION)
_VERDICTS = dict.fromkeys(["y", "yes", "1", "t", "true", "right", "correct", "✓"], True)
_VERDICTS |= dict.fromkeys(["n", "no", "0", "f", "false", "wrong", "incorrect", "✗"], False)
_Z = 1.96


class Band(Struct):
    band: str
    facts: int
    judged: int
    correct: int
    precision: float | None
    low: float
    high: float
    """With `low`, a 95% interval."""


def write_sample(documents: Iterable[Document], path: str | PathLike[str], *, per_band: int = 20, seed: int = 0) -> int:
    """Write up to `per_band` facts of each band, drawn evenly and shuffled. Returns how many."""
    random, counts = Random(seed), Counter[str]()
    drawn: dict[str, dict[int, tuple[object, ...]]] = defaultdict(dict)
    for document in documents:
        for fact in document.relations:
            counts[band := _band_of(fact.confidence)] += 1
            place = counts[band] - 1 if counts[band] <= per_band else random.randrange(counts[band])
            if place < per_band:
                one = shown(document, fact)
                drawn[band][place] = one.head, one.relation, one.tail, "", one.sentences, one.document, one.confidence
    rows = [(*row, band, counts[band]) for band, own in drawn.items() for row in own.values()]
    if not rows:
        raise InputError("there are no facts to sample: give the output of `extract` or `label`")
    random.shuffle(rows)
    write_sheet(Path(path), [_HEADER, *rows])
    return len(rows)


def _band_of(confidence: float | None) -> str:
    """In words, which a spreadsheet does not take for a date."""
    if confidence is None:
        return "no confidence"
    lowest = min(int(round(confidence * _BANDS, 6)), _BANDS - 1)
    return f"{lowest / _BANDS:.1f} to {(lowest + 1) / _BANDS:.1f}"


def _is_header(cells: list[str]) -> bool:
    return {_BAND, _POPULATION, _CORRECT} <= set(map(name_key, cells))


def is_sample(path: Path, encoding: str = "utf-8") -> bool:
    return plain_suffix(path) in (".csv", ".tsv", *WORKBOOK_SUFFIXES) and any(
        read_table(lines, name, _is_header, ignore_error).header for name, lines in open_parts(path, encoding)
    )


def score_sample(
    path: str | PathLike[str], *, encoding: str = "utf-8", on_error: ErrorHandler = raise_error
) -> list[Band]:
    """Precision by band, from the highest, and last over all the facts that were sampled from."""
    facts, verdicts = {}, defaultdict[str, list[bool]](list)
    for band, population, verdict in _judgements(Path(path), encoding, on_error):
        facts[band] = population
        verdicts[band] += [] if verdict is None else [verdict]
    if not any(verdicts.values()):
        raise InputError(f"no row has been judged: put yes or no in the column `{_CORRECT}`", str(path))
    bands = [_scored(band, facts[band], verdicts[band]) for band in sorted(facts, reverse=True)]
    return [*bands, _overall(bands)]


def _judgements(path: Path, encoding: str, on_error: ErrorHandler) -> Iterator[tuple[str, int, bool | None]]:
    for name, lines in open_parts(path, encoding):
        header, _, rows = read_table(lines, name, _is_header, on_error)
        for number, cells in rows if header else ():
            row = dict(zip(map(name_key, header or []), cells, strict=False))
            verdict, population = name_key(row.get(_CORRECT, "")), row.get(_POPULATION, "").removesuffix(".0")
            if verdict and verdict not in _VERDICTS:
                on_error(InputError(f"`{_CORRECT}` takes yes or no, not {row[_CORRECT]!r}", f"{name}:{number}"))
            elif not (population.isdecimal() and int(population) and row.get(_BAND)):
                on_error(
                    InputError(f"`{_BAND}` and `{_POPULATION}` must stay as they were written", f"{name}:{number}")
                )
            else:
                yield row[_BAND], int(population), _VERDICTS.get(verdict)


def _scored(band: str, facts: int, verdicts: list[bool]) -> Band:
    """With Wilson's interval."""
    count, correct = len(verdicts), sum(verdicts)
    if not count:
        return Band(band, facts, 0, 0, None, 0, 1)
    middle = (correct + _Z**2 / 2) / (count + _Z**2)
    margin = _Z * sqrt(correct * (count - correct) / count + _Z**2 / 4) / (count + _Z**2)
    return Band(band, facts, count, correct, correct / count, max(middle - margin, 0), min(middle + margin, 1))


def _overall(bands: list[Band]) -> Band:
    """Bands count by their facts, and their margins add in squares. An unjudged band could be anything."""
    total = sum(one.facts for one in bands)
    judged = [(one.facts / total, one.precision, one) for one in bands if one.precision is not None]
    unknown = sum(one.facts for one in bands if one.precision is None) / total
    mean = sum(share * precision for share, precision, _ in judged)
    low = mean - sqrt(sum((share * (precision - one.low)) ** 2 for share, precision, one in judged))
    high = mean + unknown + sqrt(sum((share * (one.high - precision)) ** 2 for share, precision, one in judged))
    counts = sum(one.judged for one in bands), sum(one.correct for one in bands)
    return Band("all", total, *counts, None if unknown else mean, max(low, 0), min(high, 1))
