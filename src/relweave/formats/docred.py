"""DocRED's records."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from relweave.document import Document, Span
from relweave.errors import InputError
from relweave.formats.records import checked
from relweave.text.names import fullest_name

_CLOSING = frozenset([*",.;:!?)]}%”’…", "...", "..", "'s", "’s", "'S", "n't", "n’t", "'m", "'re", "'ve", "'ll", "'d"])
_OPENING = frozenset([*"([{“‘$£€#", "US$"])
_JOINING = frozenset("-/")


class _Mention(Struct):
    sent_id: int
    pos: tuple[int, int]
    name: str | None = None
    type: str | None = None


class _Label(Struct):
    h: int
    t: int
    r: str
    evidence: list[int] = []


class _Record(Struct, rename={"entities": "vertexSet"}):
    sents: list[list[str]]
    entities: list[list[_Mention]] | None = None
    title: str | None = None
    labels: list[_Label] = []


def from_docred(raw: Mapping[str, Any], source: str | None = None) -> Document:
    """Convert one DocRED record. Its tokens are joined as people type them."""
    record = checked(raw, _Record, "a DocRED record", source)
    text, sentences, tokens = _join(record.sents)
    converted = {key: value for key, value in raw.items() if key not in ("sents", "vertexSet", "labels")}
    converted = {"id": record.title, **converted, "text": text, "sentences": sentences}
    if record.entities is not None:
        converted["entities"] = [_entity(mentions, text, tokens, source) for mentions in record.entities]
    converted["relations"] = [
        {"head": x.h, "tail": x.t, "relation": x.r, "evidence": x.evidence} for x in record.labels
    ]
    return Document.from_dict(converted, source)


def _entity(mentions: list[_Mention], text: str, tokens: list[list[Span]], source: str | None) -> dict[str, Any]:
    converted: list[dict[str, Any]] = []
    names = []
    for mention in mentions:
        first, last = mention.pos
        if not (0 <= mention.sent_id < len(tokens) and 0 <= first < last <= len(tokens[mention.sent_id])):
            raise InputError(f"mention {list(mention.pos)} lies outside sentence {mention.sent_id}", source)
        spans = tokens[mention.sent_id][first:last]
        spans = [span for span in spans if span[0] < span[1]] or spans
        start, end = spans[0][0], spans[-1][1]
        names.append(text[start:end])
        converted.append({"start": start, "end": end})
        if mention.name not in (None, names[-1]):
            converted[-1]["name"] = mention.name  # Ign F1 compares DocRED's own spelling
    types = Counter(mention.type for mention in mentions).most_common(1)
    return {"name": fullest_name(names or [""]), "type": types[0][0] if types else None, "mentions": converted}


def _join(sentences: list[list[str]]) -> tuple[str, list[Span], list[list[Span]]]:
    text = ""
    sentence_spans, token_spans = [], []
    in_double_quotes = False
    for sentence in sentences:
        spans = []
        words = [token.strip() for token in sentence]
        attached = in_single_quotes = False
        for index, word in enumerate(words):
            closes, opens = word in _CLOSING, word in _OPENING
            if word == '"':
                closes = index > 0 and (in_double_quotes or index == len(words) - 1)
                opens = in_double_quotes = not closes
            elif word == "'":
                opens = in_single_quotes = not in_single_quotes and "'" in words[index + 1 :]
                closes = not opens
            elif word in _JOINING or (word == "–" and _between_numbers(words, index)):
                closes = opens = index > 0
            if word and text and not attached and not (closes and index):
                text += " "
            spans.append((len(text), len(text) + len(word)))
            text += word
            attached = opens if word else attached
        written = [span for span in spans if span[0] < span[1]]
        sentence_spans.append((written[0][0] if written else len(text), len(text)))
        token_spans.append(spans)
    return text, sentence_spans, token_spans


def _between_numbers(words: list[str], index: int) -> bool:
    return 0 < index < len(words) - 1 and words[index - 1].isdigit() and words[index + 1].isdigit()
