"""SemEval-2010 Task 8: a sentence with two marked nominals, and then its label."""

import re
from collections.abc import Iterator
from typing import Any

from relweave.errors import InputError
from relweave.formats.records import Record, encoding_error

OPENING = re.compile(r'\s*\d+\t".*<e[12]>')

_SENTENCE = re.compile(r'(\d+)\t"(.*)"')
_NOMINAL = re.compile(r"<e([12])>(.*?)</e\1>")
_LABEL = re.compile(r"Other|([\w-]+)\(e([12]),\s*e(?!\2)([12])\)")


def read_semeval(pieces: Iterator[str], name: str) -> Iterator[Record | InputError]:
    """A sentence with no label, as in the unlabelled test file, has no facts."""
    waiting: Record | None = None
    for number, line in enumerate(map(str.strip, pieces), start=1):
        if not line or line.startswith("Comment:"):
            continue
        if label := _LABEL.fullmatch(line):
            if waiting and label[1]:
                fact = {"head": int(label[2]) - 1, "tail": int(label[3]) - 1, "relation": label[1], "evidence": [0]}
                waiting.fields["relations"] = [fact]
            yield from [waiting] if waiting else []
            waiting = None
            continue
        sentence = _SENTENCE.fullmatch(line)
        # Anything else where a label should be must not pass for "Other".
        yield from [waiting] if waiting and line[0].isdigit() else []
        fields = _fields(sentence) if sentence else None
        error = encoding_error(line, name, number)
        waiting = Record(fields, f"{name}:{number}") if fields and not error else None
        if not waiting:
            yield error or InputError("neither a label nor a sentence with <e1> and <e2>", f"{name}:{number}")
    yield from [waiting] if waiting else []


def _fields(sentence: re.Match[str]) -> dict[str, Any] | None:
    marked = list(_NOMINAL.finditer(sentence[2]))
    if sorted(match[1] for match in marked) != ["1", "2"]:
        return None
    mentions = {}
    for before, match in enumerate(marked):
        start = match.start() - before * len("<e1></e1>")
        mentions[match[1]] = {"start": start, "end": start + len(match[2])}
    text = _NOMINAL.sub(r"\2", sentence[2])
    entities = [{"mentions": [mentions[number]]} for number in "12"]
    return {"id": int(sentence[1]), "text": text, "sentences": [[0, len(text)]], "entities": entities}
