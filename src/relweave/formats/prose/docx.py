"""Word's documents: the body with its tables and text boxes, and then the notes."""

from collections.abc import Iterator
from typing import IO
from xml.etree import ElementTree

from relweave.errors import InputError
from relweave.formats.files import open_zip
from relweave.formats.records import Record

_PARTS = ("word/document.xml", "word/footnotes.xml", "word/endnotes.xml")
_CHARACTERS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_REPEATED = ("Fallback", "moveFrom")


def read_docx(content: bytes, name: str) -> Iterator[Record | InputError]:
    with open_zip(content, name, "a Word document") as archive:
        parts = [_PARTS[0], *(part for part in _PARTS[1:] if part in archive.namelist())]
        paragraphs = [paragraph for part in parts for paragraph in _paragraphs(archive.open(part))]
    yield Record({"id": name, "text": "\n\n".join(filter(None, paragraphs))}, name)


def _paragraphs(xml: IO[bytes]) -> Iterator[str]:
    """A text box's paragraph lies inside another, and comes before it."""
    unfinished: list[list[str]] = [[]]
    repeated = 0
    for event, element in ElementTree.iterparse(xml, ("start", "end")):  # noqa: S314 (expat limits expansion)
        tag = element.tag.rpartition("}")[2]
        if tag in _REPEATED:
            repeated += 1 if event == "start" else -1
        elif tag == "p" and event == "start":
            unfinished.append([])
        elif tag == "p":
            yield "".join(unfinished.pop()).strip()
        elif event == "end" and not repeated:
            unfinished[-1].append(element.text or "" if tag == "t" else _CHARACTERS.get(tag, ""))
        if event == "end":
            element.clear()
