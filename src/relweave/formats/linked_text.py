"""Text with links, as wikis have it, and articles made of such paragraphs."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

# While markup is tidied away, a link is three characters that XML cannot hold, and so no dump does.
_LINK = re.compile("\x01([0-9]+)\x02([^\x01\x03]*)\x03")
_STRAY = re.compile("\x01[0-9]*\x02|[\x01-\x03]")
_TRAIL = re.compile("\x03([a-z]+)")


class Link(NamedTuple):
    start: int
    end: int
    target: str


class Paragraph(NamedTuple):
    text: str
    links: list[Link]


class LinkMarks:
    """Marks links in a text, and finds them again once the text has been tidied."""

    def __init__(self) -> None:
        self._targets: list[str] = []

    def mark(self, text: str, target: str) -> str:
        if not (target := target.partition("#")[0].replace("_", " ").strip(" :")) or not (words := text.strip()):
            return text
        self._targets.append(target)
        return text.replace(words, f"\x01{len(self._targets) - 1}\x02{_STRAY.sub('', words)}\x03")

    def paragraph(self, marked: str) -> Paragraph:
        """Lower-case letters after a link are part of it, as in "[[fjord]]s"."""
        text, *rest = _LINK.split(_TRAIL.sub("\\1\x03", marked))
        parts, links = [_STRAY.sub("", text)], []
        length = len(parts[0])
        for number, words, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            if words.strip() and int(number) < len(self._targets):
                links.append(Link(length, length + len(words), self._targets[int(number)]))
            parts.append(words + _STRAY.sub("", after))
            length += len(parts[-1])
        return Paragraph("".join(parts), links)


def article_record(identifier: str | None, title: str, paragraphs: Iterable[Paragraph]) -> dict[str, Any]:
    """The text opens with the title, since an article need not name its own subject."""
    texts, links, length = [], [], 0
    for text, own in (Paragraph(title, []), *paragraphs):
        texts.append(text)
        links += [{"start": length + start, "end": length + end, "target": target} for start, end, target in own]
        length += len(text) + 2
    return {"id": identifier, "title": title, "text": "\n\n".join(texts)} | ({"links": links} if links else {})
