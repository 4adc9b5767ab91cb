"""Plain text: one document a file."""

from collections.abc import Iterator

from relweave.document import MAX_CHARACTERS
from relweave.errors import InputError
from relweave.formats.records import Record, encoding_error


def read_plain(pieces: Iterator[str], name: str, limit: int = MAX_CHARACTERS) -> Iterator[Record | InputError]:
    parts, size = [], 0
    for piece in pieces:
        parts.append(piece)
        size += len(piece)
        if size > limit:
            yield InputError(f"the text is over the limit of {limit:,} characters: split it", name)
            return
    text = "".join(parts)
    yield encoding_error(text, name, 1) or Record({"id": name, "text": text}, name)
