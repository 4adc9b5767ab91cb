"""ConceptNet's IsA assertions, with their weights."""

from collections.abc import Iterator
from typing import Annotated

import msgspec

from relweave.errors import InputError
from relweave.formats.records import encoding_error
from relweave.knowledge.sources.context import Context


class _Details(msgspec.Struct):
    weight: Annotated[float, msgspec.Meta(ge=0)]


def read(lines: Iterator[str], context: Context) -> None:
    prefix = f"/c/{context.language}/"
    for number, line in enumerate(lines, start=1):
        cells = line.split("\t")
        if line.strip() and len(cells) != 5:
            context.on_error(InputError(f"expected 5 columns, and found {len(cells)}", f"{context.name}:{number}"))
        elif cells[1:2] == ["/r/IsA"] and cells[2].startswith(prefix) and cells[3].startswith(prefix):
            if error := encoding_error(line, context.name, number):
                context.on_error(error)
                continue
            try:
                weight = msgspec.json.decode(cells[4], type=_Details).weight
            except msgspec.DecodeError as error:
                context.on_error(InputError(f"no usable weight: {error}", f"{context.name}:{number}"))
            else:
                context.statements.is_a(cells[2].split("/")[3], cells[3].split("/")[3], weight)
