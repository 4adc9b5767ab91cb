"""A PDF's text layer. It has lines and no paragraphs, so those are told from where lines end."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from threading import Lock

from relweave.document import MAX_CHARACTERS
from relweave.errors import InputError, MissingExtraError, needs_extra
from relweave.formats.records import Record
from relweave.text.names import without_word_breaks

_PDFIUM = Lock()  # it is not safe in threads
_SHORT_LINE = 0.7
_RUNNING_PAGES = 3
_PAGE_NUMBER = re.compile(r"\W*(?:page )?\d{1,4}(?: (?:of|/) \d+)?\W*", re.IGNORECASE)


def read_pdf(content: bytes, name: str) -> Iterator[Record | InputError]:
    try:
        with _PDFIUM:
            pages, pictures = _pages(content, name)
    except MissingExtraError as error:
        raise InputError(str(error), name) from None
    if not any(pages):
        raise InputError("the PDF has no text: if it is a scan, run OCR on it first", name)
    if pictures:
        yield InputError(f"these pages are pictures with no text, and need OCR: {', '.join(map(str, pictures))}", name)
    yield Record({"id": name, "text": _flowed(_without_margins(pages))}, name)


def _pages(content: bytes, name: str) -> tuple[list[list[str]], list[int]]:
    """Each page's lines, and the numbers of the pages that show something and have none."""
    with needs_extra("pdf"):
        import pypdfium2

    pages, pictures, size = [], [], 0
    try:
        with pypdfium2.PdfDocument(content) as document:
            for number, page in enumerate(document, start=1):
                # PDFium joins the lines of a hyphenated word, and leaves a mark for the hyphen.
                text = re.sub("[\x02\ufffe]", "-\n", page.get_textpage().get_text_range()).replace("\0", "")
                pages.append([line.strip() for line in text.splitlines() if line.strip()])
                pictures += [number] if not pages[-1] and any(page.get_objects()) else []
                page.close()
                if (size := size + len(text)) > MAX_CHARACTERS:
                    raise InputError(f"the text is over the limit of {MAX_CHARACTERS:,} characters: split it", name)
    except pypdfium2.PdfiumError as error:
        raise InputError(f"cannot be read as a PDF: {error}", name) from None
    return pages, pictures


def _without_margins(pages: list[list[str]]) -> list[str]:
    """Page numbers and running heads would land inside sentences. A running head is kept once."""
    at_edges = Counter(_form(line) for page in pages for line in {*page[:1], *page[-1:]})
    running = {form for form, count in at_edges.items() if count >= max(_RUNNING_PAGES, len(pages) // 3)}
    lines, seen = [], set()
    for page in pages:
        for place, line in enumerate(page):
            at_edge = place in (0, len(page) - 1) and len(page) > 1
            if not (at_edge and (_PAGE_NUMBER.fullmatch(line) or _form(line) in seen)):
                lines.append(line)
                seen |= {_form(line)} & running if at_edge else set()
    return lines


def _form(line: str) -> str:
    return re.sub(r"^\d+ | \d+(?: of \d+)?$", "", line)


def _flowed(lines: list[str]) -> str:
    full = sorted(map(len, lines))[len(lines) * 9 // 10]
    parts = lines[:1]
    for before, line in pairwise(lines):
        ends_paragraph = len(before) < _SHORT_LINE * full and not line[0].islower() and before[-1] not in ",-"
        parts += ["\n\n" if ends_paragraph else "\n", line]
    return re.sub(r"(?<!\n)\n(?!\n)", " ", without_word_breaks("".join(parts)))
