"""ACE 2005, as sentence-level work reads it: a record a sentence, and an entity for each mention's head."""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from relweave.document import Document, Span
from relweave.errors import InputError
from relweave.formats.labelled.spans import same_words
from relweave.formats.records import Record
from relweave.text.segments import segment

SUFFIX = ".apf.xml"

_PASSES = ("timex2norm", "adj", "fp1", "fp2")
_SYMMETRIC = ("PHYS", "PER-SOC")
_TAG = re.compile(r"<[^>]*>")
_ESCAPE = re.compile(r"&(?:amp|lt|gt|quot|apos);", re.IGNORECASE)


class _Mention(NamedTuple):
    span: Span
    id: str
    type: str | None


def without_repeats(files: list[Path]) -> list[Path]:
    """Of ACE's files, keep only each document's annotations, from its best pass. Other files stay."""

    def document(path: Path) -> tuple[Path, str]:
        return path.parent.parent if path.parent.name in _PASSES else path.parent, path.name.removesuffix(SUFFIX)

    annotations = [path for path in files if path.name.endswith(SUFFIX)]
    annotations.sort(key=lambda path: -_PASSES.index(path.parent.name) if path.parent.name in _PASSES else 0)
    best = set({document(path): path for path in annotations}.values())
    stems = {str(path).removesuffix(SUFFIX) for path in annotations}
    companion = re.compile(r"\.(apf\.xml(\.score)?|sgm|ag\.xml|tab)$")
    return [path for path in files if path in best or companion.sub("", str(path)) not in stems]


def read_ace(pieces: Iterator[str], name: str) -> Iterator[Record | InputError]:
    """Each record's `document` names its source, so that folds can keep a document whole."""
    source_file = Path(name.removesuffix(SUFFIX) + ".sgm")
    if not source_file.is_file():
        raise InputError(f"its text, {source_file.name}, is not beside it", name)
    annotations = "".join(pieces)
    try:
        root = ElementTree.fromstring(annotations)  # noqa: S314 (expat fetches nothing, and limits expansion)
        raw = _TAG.sub("", source_file.read_bytes().decode("utf-8-sig"))
        _check_offsets(root, raw)
        text, mentions = _read_mentions(root, raw)
        facts = _read_facts(root, mentions)
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(f"not usable as ACE annotations: {error}", name) from None
    ordered = sorted(mentions.values())
    joined = [m.span for m in ordered] + [(min(h.span + t.span), max(h.span + t.span)) for h, t, _ in facts]
    for number, (start, end) in enumerate(_sentences(text, joined)):
        own = [mention for mention in ordered if start <= mention.span[0] < end]
        entities = [
            {"id": m.id, "type": m.type, "mentions": [{"start": m.span[0] - start, "end": m.span[1] - start}]}
            for m in own
        ]
        relations = [
            {"head": h.id, "tail": t.id, "relation": kind, "evidence": [0]} for h, t, kind in facts if h in own
        ]
        fields: dict[str, Any] = {"id": f"{source_file.stem}#{number}", "document": source_file.stem}
        fields |= {"text": text[start:end], "sentences": [[0, end - start]]}
        yield Record(fields | {"entities": entities, "relations": relations}, f"{name}: sentence {number}")


def _check_offsets(root: ElementTree.Element, raw: str) -> None:
    """A few heads may be spelled otherwise, as those with escapes are."""
    heads = [head for head in root.iterfind(".//head/charseq") if head.text]
    found = (raw[int(head.get("START", "")) : int(head.get("END", "")) + 1] for head in heads)
    if 2 * sum(map(same_words, found, (str(head.text) for head in heads))) < len(heads):
        raise ValueError("most heads are not at their offsets: the .sgm has been changed, perhaps in its line ends")


def _read_mentions(root: ElementTree.Element, raw: str) -> tuple[str, dict[str, _Mention]]:
    # Offsets count an escape at its raw length.
    escapes = list(_ESCAPE.finditer(raw))
    ends = [match.end() for match in escapes]
    shifts = list(accumulate((len(match[0]) - 1 for match in escapes), initial=0))
    mentions = {}
    for entity in root.iter("entity"):
        for mention in entity.iter("entity_mention"):
            mention_id, head = mention.get("ID", ""), mention.find("head/charseq")
            start, end = (0, 0) if head is None else (int(head.get("START", "")), int(head.get("END", "")) + 1)
            if not 0 <= start < end <= len(raw):
                raise ValueError(f"the head of {mention_id} is missing, or lies outside the text")
            span = (start - shifts[bisect_right(ends, start)], end - shifts[bisect_right(ends, end)])
            mentions[mention_id] = _Mention(span, mention_id, entity.get("TYPE"))
    return _ESCAPE.sub(lambda match: html.unescape(match[0].lower()), raw), mentions


def _read_facts(root: ElementTree.Element, mentions: dict[str, _Mention]) -> list[tuple[_Mention, _Mention, str]]:
    """A symmetric relation always runs in the order of the text."""
    facts = []
    for relation in root.iter("relation"):
        kind = relation.get("TYPE", "")
        for stated in relation.iter("relation_mention"):
            roles = {end.get("ROLE"): end.get("REFID", "") for end in stated.iter("relation_mention_argument")}
            ends = [mentions[roles[role]] for role in ("Arg-1", "Arg-2") if roles.get(role) in mentions]
            if len(ends) != 2:
                raise ValueError(f"an end of {stated.get('ID')} is not a mention")
            head, tail = sorted(ends) if kind in _SYMMETRIC else ends
            facts.append((head, tail, kind))
    return list(dict.fromkeys(facts))


def _sentences(text: str, joined: list[Span]) -> list[Span]:
    """The text's sentences, run together where a break would part a mention or a fact."""
    sentences = segment(Document(text=text)).sentences or []
    starts = [start for start, _ in sentences]
    inside = {
        index for first, last in joined for index in range(bisect_right(starts, first), bisect_left(starts, last))
    }
    merged: list[Span] = []
    for index, (start, end) in enumerate(sentences):
        merged.append((merged.pop()[0] if index in inside and merged else start, end))
    return merged
