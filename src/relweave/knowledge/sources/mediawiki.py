"""A MediaWiki dump: each article's first two paragraphs, and its redirects. This is MIUK's ProBase_Desp."""

import re
from collections.abc import Iterable, Iterator
from itertools import batched, islice

from relweave.errors import InputError
from relweave.formats.mediawiki import Page, read_dump
from relweave.formats.wikitext import paragraphs
from relweave.knowledge.sources.context import Context
from relweave.running.workers import ordered_map
from relweave.text.names import unqualified

_PAGES_AT_ONCE = 32
_DISAMBIGUATION = re.compile(r"\{\{\s*(disambig|disambiguation|dab|hndis|geodis)\s*[|}]", re.IGNORECASE)


def read(lines: Iterator[str], context: Context) -> None:
    def articles() -> Iterator[Page]:
        for record in read_dump(lines, context.name):
            if isinstance(record, InputError):
                context.on_error(record)
            elif (page := record.fields).redirect:
                context.statements.alias(page.title, page.redirect)
            else:
                yield page

    for described in ordered_map(_describe, batched(articles(), _PAGES_AT_ONCE), processes=True):
        for title, description in described:
            context.statements.describe(title, description)
            if (bare := unqualified(title)) != title:
                context.statements.alias(bare, title)


def _describe(pages: Iterable[Page]) -> list[tuple[str, str]]:
    articles = (page for page in pages if not _DISAMBIGUATION.search(page.wikitext))
    openings = ((page.title, islice(paragraphs(page.wikitext, page.media_prefixes), 2)) for page in articles)
    return [(title, " ".join(paragraph.text for paragraph in opening)) for title, opening in openings]
