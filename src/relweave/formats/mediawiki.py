"""MediaWiki XML dumps, and wikitext as plain paragraphs."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError, XMLPullParser

import mwparserfromhell
from mwparserfromhell.nodes import ExternalLink, HTMLEntity, Tag, Text, Wikilink

from relweave.errors import InputError

_MEDIA_NAMESPACES = ("-2", "6", "14")
_DROPPED_TAGS = {"ref", "references", "table", "gallery", "imagemap", "math", "timeline", "score", "syntaxhighlight"}
_HEADING = re.compile(r"^=+[^=\n].*=[ \t]*$", re.MULTILINE)
_REDIRECT = re.compile(r"\s*#REDIRECT\s*:?\s*\[\[([^\]|#]+)", re.IGNORECASE)
_NOT_PROSE = re.compile(r"^[*#:;|!{].*$|__[A-Z]+__|'{2,}", re.MULTILINE)
_LEFT_BY_TEMPLATES = re.compile(r" ?\([\s,;]*\)|(?<=\()[\s,;]+")
_LANGUAGE_LINK = re.compile(r"[a-z]{2,3}(-[a-z]+)*|simple")


class Page(NamedTuple):
    title: str
    redirect: str | None
    wikitext: str
    media_prefixes: frozenset[str]
    """What this wiki calls files and categories, whose links are not text."""


def read_pages(lines: Iterator[str], name: str) -> Iterator[Page]:
    """The articles and redirects of a dump, each in its last revision."""
    namespaces: dict[str, str | None] = {}
    media = frozenset(["file", "image", "media", "category"])
    fields: dict[str, str] = {}
    root = None
    for event, element in _events(lines, name):
        root = element if root is None else root
        if event != "end":
            continue
        tag, text = element.tag.rpartition("}")[2], element.text or ""
        if tag == "namespace":
            namespaces[text] = element.get("key")
            media |= {text.lower()} if element.get("key") in _MEDIA_NAMESPACES else set()
        elif tag in ("title", "ns", "text", "redirect"):
            fields[tag] = element.get("title", text)
            element.clear()
        elif tag == "page":
            title, wikitext = fields.get("title", ""), fields.get("text", "")
            # Old dumps give a page's namespace and a redirect's target only in the title and the text.
            if fields.get("ns", namespaces.get(title.partition(":")[0], "0") if ":" in title else "0") == "0":
                written = _REDIRECT.match(wikitext)
                yield Page(title, fields.get("redirect") or (written[1] if written else None), wikitext, media)
            fields = {}
            root.clear()


def _events(lines: Iterator[str], name: str) -> Iterator[Any]:
    parser: Any = XMLPullParser(("start", "end"))
    try:
        for line in lines:
            parser.feed(line)
            yield from parser.read_events()
        parser.close()
        yield from parser.read_events()
    except ParseError as error:
        raise InputError(f"not a whole MediaWiki dump: {error.msg}", f"{name}:{error.position[0]}") from None


def paragraphs(page: Page) -> Iterator[str]:
    """The prose of a page, lazily by section: no templates, tables, references, captions or lists."""
    for section in _HEADING.split(page.wikitext):
        text = _plain(mwparserfromhell.parse(section, skip_style_tags=True), page.media_prefixes)
        for paragraph in re.split(r"\n\s*\n", _NOT_PROSE.sub("", text)):
            if tidy := " ".join(_LEFT_BY_TEMPLATES.sub("", paragraph).split()):
                yield tidy


def _plain(code: Any, media_prefixes: frozenset[str]) -> str:
    parts = []
    for node in code.nodes if code else ():
        if isinstance(node, Text):
            parts.append(node.value)
        elif isinstance(node, HTMLEntity):
            parts.append(node.normalize())
        elif isinstance(node, Wikilink):
            prefix, colon, _ = str(node.title).partition(":")
            if not (
                colon
                and (prefix.strip().lower() in media_prefixes or (_LANGUAGE_LINK.fullmatch(prefix) and not node.text))
            ):
                parts.append(_plain(node.text or node.title, media_prefixes).lstrip(":"))
        elif isinstance(node, ExternalLink):
            parts.append(_plain(node.title if node.brackets else node.url, media_prefixes))
        elif isinstance(node, Tag) and str(node.tag).lower() not in _DROPPED_TAGS:
            # A list's marker stays, so that its line is dropped.
            parts.append(_plain(node.contents, media_prefixes) or ("*" if node.wiki_markup else " "))
    return "".join(parts)
