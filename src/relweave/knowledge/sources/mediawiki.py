"""A MediaWiki dump: each article's first two paragraphs, and its redirects. This is MIUK's ProBase_Desp."""

import re
from collections.abc import Iterator
from itertools import islice

from relweave.formats.mediawiki import Page, paragraphs, read_pages
from relweave.knowledge.sources.context import Context
from relweave.running.workers import ordered_map

_PAGES_AT_ONCE = 32
_DISAMBIGUATION = re.compile(r"\{\{\s*(disambig|disambiguation|dab|hndis|geodis)\s*[|}]", re.IGNORECASE)
_QUALIFIER = re.compile(r" \([^()]*\)$")


def read(lines: Iterator[str], context: Context) -> None:
    def articles() -> Iterator[Page]:
        for page in read_pages(lines, context.name):
            if page.redirect:
                context.statements.alias(page.title, page.redirect.partition("#")[0])
            else:
                yield page

    pages = articles()
    batches = iter(lambda: list(islice(pages, _PAGES_AT_ONCE)), [])
    for described in ordered_map(_describe, batches, processes=True):
        for title, description in described:
            context.statements.describe(title, description)
            if (bare := _QUALIFIER.sub("", title)) != title:
                context.statements.alias(bare, title)


def _describe(pages: list[Page]) -> list[tuple[str, str]]:
    articles = (page for page in pages if not _DISAMBIGUATION.search(page.wikitext))
    return [(page.title, " ".join(islice(paragraphs(page), 2))) for page in articles]
