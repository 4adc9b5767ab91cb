"""WikiExtractor's output: `<doc>` blocks or JSON Lines, with a paragraph a line, and links if it kept them."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import unquote

from relweave.document import MAX_CHARACTERS
from relweave.errors import InputError
from relweave.formats.jsonl import whole_lines
from relweave.formats.linked_text import LinkMarks, article_record
from relweave.formats.records import Record, encoding_error

OPENING = re.compile(r'\s*<doc id="')

_HEADER = re.compile(r'<doc id="([^"]*)"(?: \w+="[^"]*")*? title="(.*)">\s*$')
_ANCHOR = re.compile(r'<a href="([^"]*)">([^<]*)</a>')
_JSON_KEYS = {"id", "revid", "url", "title", "text"}


def read_wikiextractor(pieces: Iterator[str], name: str) -> Iterator[Record | InputError]:
    lines: list[str] = []
    first = size = 0
    for number, line in enumerate(whole_lines(pieces), start=1):
        opens, closes = (line is not None and line.lstrip("\ufeff").startswith(tag) for tag in ("<doc ", "</doc>"))
        if (opens or closes) and lines:
            yield _article(lines, size, name, first, closed=closes)
            lines, size = [], 0
        if not closes and (lines or line is None or line.strip()):
            first = first if lines else number
            size += MAX_CHARACTERS + 1 if line is None else len(line)
            if size <= MAX_CHARACTERS or not lines:
                lines.append(line or "")
    if lines:
        yield _article(lines, size, name, first, closed=False)


def _article(lines: list[str], size: int, name: str, number: int, *, closed: bool) -> Record | InputError:
    source = f"{name}:{number}"
    if size > MAX_CHARACTERS:
        return InputError(f"the article is over the limit of {MAX_CHARACTERS:,} characters", source)
    if error := encoding_error("".join(lines), name, number):
        return error
    if not (header := _HEADER.match(lines[0].lstrip("\ufeff"))):
        return InputError('a malformed article: it does not start with <doc id="..." title="...">', source)
    if not closed:
        return InputError("a cut-off article: it has no </doc>", source)
    return Record(_record(header[1], header[2], lines[1:]), source)


def is_json(fields: Any) -> bool:
    if not (isinstance(fields, Mapping) and _JSON_KEYS - {"revid"} <= fields.keys() <= _JSON_KEYS):
        return False
    return all(isinstance(fields[key], str) for key in ("url", "title", "text")) and "?curid=" in fields["url"]


def from_json(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {**fields, **_record(fields["id"], fields["title"], fields["text"].splitlines())}


def _record(identifier: str, title: str, lines: Iterable[str]) -> dict[str, Any]:
    marks = LinkMarks()

    def mark(anchor: re.Match[str]) -> str:
        return anchor[2] if "://" in (target := unquote(anchor[1])) else marks.mark(anchor[2], target)

    title = html.unescape(title)
    texts = [text for line in lines if (text := html.unescape(line).strip())]
    prose = texts[1:] if texts[:1] == [title] else texts
    return article_record(identifier, title, (marks.paragraph(_ANCHOR.sub(mark, text)) for text in prose))
