"""MediaWiki XML dumps. Each page is parsed on its own, so that a malformed one costs no other."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError, fromstring

from relweave.errors import InputError
from relweave.formats.linked_text import article_record
from relweave.formats.records import MAX_RECORD_CHARACTERS, Record, encoding_error, too_long

OPENING = re.compile(r"\s*(<[?!][^>]*>\s*)*<mediawiki\b")

_MEDIA_NAMESPACES = ("-2", "6", "14")
_NAMESPACE = re.compile(r'<namespace key="(-?\d+)"[^<>]*(?<!/)>([^<]*)')
_EDGE = re.compile(r"(<page>|</page>|<revision>|</mediawiki>)")
_REDIRECT = re.compile(r"\s*#REDIRECT\s*:?\s*\[\[([^\]|#]+)", re.IGNORECASE)


class Page(NamedTuple):
    id: str | None
    title: str
    redirect: str | None
    wikitext: str
    media_prefixes: frozenset[str]
    """What this wiki calls files and categories, whose links are not text."""


def article(page: Page) -> dict[str, Any]:
    from relweave.formats.wikitext import paragraphs  # slow to import

    return article_record(page.id, page.title, paragraphs(page.wikitext, page.media_prefixes))


def read_dump(pieces: Iterator[str], name: str) -> Iterator[Record | InputError]:
    """The articles and redirects of a dump as `Page`s, each in its last revision. Raises if the dump is cut off."""
    elements = _elements(pieces, name)
    head, _ = next(elements)
    if error := encoding_error(head or "", name, 1):
        raise error
    if not OPENING.match(head or ""):
        raise InputError("not a MediaWiki dump, which is the only XML that can be read", name)
    namespaces = {prefix: key for key, prefix in _NAMESPACE.findall(head or "")}
    media = frozenset(["file", "image", "media", "category"])
    media |= {prefix.lower() for prefix, key in namespaces.items() if key in _MEDIA_NAMESPACES}
    for xml, line in elements:
        source = f"{name}:{line}"
        if xml is None:
            yield too_long(source)
            continue
        try:
            page = _page(fromstring(xml), namespaces, media)  # noqa: S314 (a page cannot declare entities)
        except (ParseError, ValueError) as error:
            cause = str(error).partition(":")[0]
            yield encoding_error(xml, name, line) or InputError(f"a malformed page: {cause}", source)
        else:
            if page:
                yield Record(page, source)


def _page(element: Element, namespaces: dict[str, str], media: frozenset[str]) -> Page | None:
    title, wikitext = element.findtext("title", "").strip(), element.findtext("revision/text", "")
    if not title:
        raise ValueError("it has no title")
    # Old dumps give a page's namespace and a redirect's target only in the title and the text.
    if element.findtext("ns", namespaces.get(title.partition(":")[0], "0") if ":" in title else "0") != "0":
        return None
    written = _REDIRECT.match(wikitext)
    target = next((one.get("title") for one in element.iter("redirect")), None) or (written and written[1])
    return Page(element.findtext("id"), title, target.partition("#")[0] if target else None, wikitext, media)


def _elements(pieces: Iterator[str], name: str) -> Iterator[tuple[str | None, int]]:
    """What comes before the first page, and then each page, with its line. None stands for one that is too long."""
    parts: list[str] | None = []
    line = first_line = 1
    size, revision, ended = 0, None, False
    for piece in _whole_tags(pieces):
        for part in _EDGE.split(piece) if "<" in piece else (piece,):
            if part in ("<page>", "</page>", "</mediawiki>"):
                if parts is not None:
                    closing = part if part == "</page>" else ""
                    yield "".join(parts) + closing if size <= MAX_RECORD_CHARACTERS else None, first_line
                parts, first_line, size, revision = [] if part == "<page>" else None, line, 0, None
                ended = part == "</mediawiki>"
            elif part == "<revision>" and parts is not None:
                revision, size = revision or len(parts), 0
                del parts[revision:]
            size += len(part)
            if parts is not None and size <= MAX_RECORD_CHARACTERS:
                parts.append(part)
        line += piece.count("\n")
    if first_line == 1 and parts is not None and not OPENING.match(head := "".join(parts)):
        yield head, 1
    if not ended:
        raise InputError("not a whole MediaWiki dump: it ends too soon", f"{name}:{line}")


def _whole_tags(pieces: Iterator[str]) -> Iterator[str]:
    """A very long line comes in pieces, whose ends may fall inside a tag."""
    held = ""
    for piece in pieces:
        piece, held = held + piece, ""
        if piece[-1:] != "\n" and (cut := re.search(r"<[/\w]{0,12}$", piece[-13:])):
            piece, held = piece[: -len(cut[0])], cut[0]
        yield piece
    yield held
