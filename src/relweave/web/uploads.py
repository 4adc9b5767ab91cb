"""A request's body as documents."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from relweave.document import Document
from relweave.errors import ErrorHandler, InputError
from relweave.formats import read_documents
from relweave.formats.jsonl import decode_record
from relweave.formats.records import encoding_error

MAX_DOCUMENTS = 10_000
_LONGEST_NAME = 60


def read_body(body: bytes, content_type: str) -> Document | list[Document]:
    """A text, a document, or a list of documents."""
    text = body.decode("utf-8-sig", "surrogateescape")
    if encoding_error(text, "body", 1):
        raise InputError("the body is not UTF-8")
    if content_type.lower().startswith("text/"):
        return Document(text=text)
    record = decode_record(text, "body")
    if isinstance(record, InputError):
        raise InputError(f"{record}. Send plain text as text/plain")
    if not isinstance(record.fields, list):
        return Document.from_dict(record.fields, "body")
    _check_count(len(record.fields))
    return [Document.from_dict(one, f"body[{index}]") for index, one in enumerate(record.fields)]


def read_file(body: bytes, name: str, max_characters: int, on_error: ErrorHandler) -> Iterator[Document]:
    """Read it as the command would a file of that name. Nothing of the folder that holds it meanwhile comes back."""
    with TemporaryDirectory() as folder:
        path = Path(folder, re.sub(r"[^\w .,()-]", "_", name)[-_LONGEST_NAME:].strip(". ") or "upload")
        path.write_bytes(body)
        prefix, characters, count = folder + os.sep, 0, 0
        errors: list[InputError] = []

        def note(error: InputError) -> None:
            errors.append(InputError(str(error).replace(prefix, "")))
            _check_count(count + len(errors))

        for count, document in enumerate(read_documents(path, on_error=note), start=1):
            _check_count(count)
            if (characters := characters + len(document.text)) > max_characters:
                raise InputError(f"it unpacks to over the limit of {max_characters:,} characters", path.name)
            own_id = document.id.removeprefix(prefix) if isinstance(document.id, str) else document.id
            yield replace(document, id=own_id, source=str(document.source).removeprefix(prefix))
        for error in errors:
            on_error(error)


def _check_count(count: int) -> None:
    if count > MAX_DOCUMENTS:
        raise InputError(f"a request can hold up to {MAX_DOCUMENTS:,} records")
