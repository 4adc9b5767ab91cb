"""Wikitext as plain paragraphs with their links."""

import re
from collections.abc import Iterator
from typing import Any

import mwparserfromhell
from mwparserfromhell.nodes import ExternalLink, HTMLEntity, Tag, Text, Wikilink

from relweave.formats.linked_text import LinkMarks, Paragraph

_DROPPED_TAGS = {"ref", "references", "table", "gallery", "imagemap", "math", "timeline", "score", "syntaxhighlight"}
_HEADING = re.compile(r"^=+[^=\n].*=[ \t]*$", re.MULTILINE)
_NOT_PROSE = re.compile(r"^[*#:;|!{].*$|__[A-Z]+__|'{2,}", re.MULTILINE)
_LEFT_BY_TEMPLATES = re.compile(r" ?\([\s,;]*\)|(?<=\()[\s,;]+")
_PICTURE = re.compile(r"\.(jpe?g|png|svg|gif|tiff?|og[gv]|webm)\s*$", re.IGNORECASE)
_LANGUAGE_LINK = re.compile(r"[a-z]{2,3}(-[a-z]+)*|simple")


def paragraphs(wikitext: str, media_prefixes: frozenset[str]) -> Iterator[Paragraph]:
    """The prose of a page, lazily by section: no templates, tables, references, captions or lists."""
    marks = LinkMarks()
    for section in _HEADING.split(wikitext):
        text = _plain(mwparserfromhell.parse(section, skip_style_tags=True), media_prefixes, marks)
        for paragraph in re.split(r"\n\s*\n", _NOT_PROSE.sub("", text)):
            if tidy := " ".join(_LEFT_BY_TEMPLATES.sub("", paragraph).split()):
                yield marks.paragraph(tidy)


def _is_text(link: Wikilink, media_prefixes: frozenset[str]) -> bool:
    """Files, categories and other languages are not. A wiki has more words for "File" than its dump lists."""
    prefix, colon, rest = str(link.title).partition(":")
    to_language = _LANGUAGE_LINK.fullmatch(prefix) and not link.text
    return not (colon and (prefix.strip().lower() in media_prefixes or to_language or _PICTURE.search(rest)))


def _plain(code: Any, media_prefixes: frozenset[str], marks: LinkMarks) -> str:
    parts = []
    for node in code.nodes if code else ():
        if isinstance(node, Text):
            parts.append(node.value)
        elif isinstance(node, HTMLEntity):
            parts.append(node.normalize())
        elif isinstance(node, Wikilink):
            if _is_text(node, media_prefixes):
                target = _plain(node.title, media_prefixes, marks)
                words = _plain(node.text, media_prefixes, marks) if node.text else target
                parts.append(marks.mark(words.lstrip(":"), target))
        elif isinstance(node, ExternalLink):
            parts.append(_plain(node.title if node.brackets else node.url, media_prefixes, marks))
        elif isinstance(node, Tag) and str(node.tag).lower() not in _DROPPED_TAGS:
            # A list's marker stays, so that its line is dropped.
            parts.append(_plain(node.contents, media_prefixes, marks) or ("*" if node.wiki_markup else " "))
    return "".join(parts)
