"""What every reader takes and gives."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import msgspec

from relweave.errors import InputError

MAX_RECORD_CHARACTERS = 100_000_000

# Files are decoded with `surrogateescape`, so that a bad byte costs only its own record.
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")


class Record(NamedTuple):
    fields: Any
    source: str


Reader = Callable[[Iterator[str], str], Iterator[Record | InputError]]
"""Takes a file's lines, long ones in several pieces, and its name."""


def encoding_error(text: str, name: str, first_line: int) -> InputError | None:
    if not (found := _NOT_TEXT.search(text)):
        return None
    line = first_line + text.count("\n", 0, found.start())
    cause = "not text in the expected encoding: save it as UTF-8, or set --encoding (such as cp1252 or utf-16)"
    return InputError(cause, f"{name}:{line}")


def too_long(source: str) -> InputError:
    return InputError(f"the record is over the limit of {MAX_RECORD_CHARACTERS:,} characters", source)


def checked[T](fields: Any, kind: type[T], what: str, source: str | None) -> T:
    try:
        return msgspec.convert(fields, kind, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"not {what}: {error}", source) from None
