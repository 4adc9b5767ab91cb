"""HTML and Markdown."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from relweave.errors import InputError
from relweave.formats.plain import read_plain
from relweave.formats.records import MAX_RECORD_CHARACTERS, Record

_BLOCKS = (
    "address,article,aside,blockquote,button,caption,dd,details,div,dl,dt,fieldset,figcaption,figure,footer,form,h1,h2,"
    "h3,h4,h5,h6,header,hr,legend,li,main,nav,ol,option,p,pre,section,summary,table,tr,ul"
)
_PARAGRAPH, _LINE = "\ufdd0", "\ufdd1"  # Unicode keeps these for a program's own use
_NESTING_TAG = re.compile(
    r"<(/?)(?!(?:a|br|hr|img|input|link|meta|p|li|d[dt]|t[dhr]|option|col|wbr|source|area)\b)[a-z][^<>]{0,2000}+(?<!/)>",
    re.IGNORECASE,
)
_HTML_DEPTH, _MARKDOWN_DEPTH = 10_000, 40
_FRONT_MATTER = re.compile(r"---[ \t]*\r?\n((?:[\w-]+:.*\n)(?:[\w-]+:.*\n|[ \t#-].*\n|\r?\n)*?)---[ \t]*(?:\r?\n|$)")
_TITLE = re.compile(r"^title:[ \t]*[\"']?(.+?)[\"']?[ \t\r]*$", re.MULTILINE)


def _from_html(html: str) -> tuple[str, str]:
    from selectolax.lexbor import LexborHTMLParser  # slow to import

    depth = 0
    for tag in _NESTING_TAG.finditer(html):  # parsing takes time by the square of the depth
        if (depth := max(depth + (-1 if tag[1] else 1), 0)) > _HTML_DEPTH:
            raise InputError(f"elements are nested past the limit of {_HTML_DEPTH:,} levels")
    tree = LexborHTMLParser(html)
    title = " ".join(found.text().split()) if (found := tree.css_first("head > title")) else ""
    tree.strip_tags(["script", "style", "title", "iframe"], recursive=True)
    for node in tree.css(_BLOCKS):
        node.insert_before(_PARAGRAPH)
        node.insert_after(_PARAGRAPH)
    for selector, mark in (("br", _LINE), (":is(td, th) + :is(td, th)", " | ")):
        for node in tree.css(selector):
            node.insert_before(mark)
    paragraphs = (" ".join(part.split()) for part in (tree.body.text() if tree.body else "").split(_PARAGRAPH))
    return title, "\n\n".join(filter(None, (re.sub(f" ?{_LINE} ?", "\n", one).strip() for one in paragraphs)))


def _from_markdown(text: str) -> tuple[str, str]:
    from markdown_it import MarkdownIt  # slow to import

    front = _FRONT_MATTER.match(text)
    title = front and _TITLE.search(front[1])
    parser = MarkdownIt("commonmark", {"maxNesting": _MARKDOWN_DEPTH + 1}).enable(["table", "strikethrough"])
    tokens = parser.parse(text[front.end() if front else 0 :])
    if any(token.level >= _MARKDOWN_DEPTH for token in tokens):  # past it, the parser drops text
        raise InputError(f"lists and quotes are nested past the limit of {_MARKDOWN_DEPTH} levels")
    return title[1] if title else "", _from_html(parser.renderer.render(tokens, parser.options, {}))[1]


def _read(convert: Callable[[str], tuple[str, str]], pieces: Iterator[str], name: str) -> Iterator[Record | InputError]:
    for item in read_plain(pieces, name, MAX_RECORD_CHARACTERS):
        if isinstance(item, Record):
            try:
                title, text = convert(item.fields["text"])
            except InputError as error:
                raise InputError(str(error), name) from None
            yield Record({"id": name, "title": title or None, "text": text}, name)
        else:
            yield item


read_html = partial(_read, _from_html)
read_markdown = partial(_read, _from_markdown)
