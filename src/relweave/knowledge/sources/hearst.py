"""Counts from English text by Hearst's patterns, as ProBase's were gathered. WordNet stands in for a tagger."""

import re
from collections.abc import Iterator
from itertools import chain, dropwhile, takewhile

from relweave.document import Document
from relweave.formats.files import plain_suffix
from relweave.formats.inputs import read_opened, to_documents
from relweave.formats.records import encoding_error
from relweave.knowledge.sources.context import Context
from relweave.knowledge.store import KnowledgeStore
from relweave.text.segments import segment

_TOKEN = re.compile(r"(?:[A-Z]\.)+|\w+(?:[-'’&.]\w+)*\+*|\S")
_CUE = re.compile(r"\b(such|including|especially|other|is an?|was an?)\b", re.IGNORECASE)
_FUNCTION_WORDS = frozenset(
    """a an the and or but nor of in on at to for from with by as into over under near about after before during since
    than that which who whom whose where when while if because is are was were be been being has have had do does did
    can could may might must shall should will would not no also both all any each every many most some such other
    others several few more very it its he she they we you i this these those there here his her their our your my
    one etc including especially like known based located born named called used made""".split()  # noqa: SIM905
)
_VAGUE_CONCEPTS = frozenset(["thing", "part", "member", "kind", "type", "sort", "lot", "number", "example", "result"])
_NAME_LINKS = frozenset(["of", "de", "van", "von", "&"])
_IRREGULAR = {"people": "person", "men": "man", "women": "woman", "children": "child", "species": "species"}
_PLURAL_ENDINGS = (("ies", "y"), ("sses", "ss"), ("s", ""), ("es", ""), ("men", "man"), ("ves", "f"))
_MOST_WORDS = 120
"""How far from its cue a list is followed."""


def read(lines: Iterator[str], context: Context) -> None:
    patterns = _Patterns(KnowledgeStore.load())
    if plain_suffix(context.path) in (".json", ".jsonl", ".ndjson"):
        documents = to_documents(read_opened(lines, context.path, context.on_error), context.on_error)
    else:
        documents = _paragraphs(lines, context)
    for document in documents:
        for start, end in segment(document).sentences or []:
            if _CUE.search(document.text, start, end):
                for name, concept in patterns.find(_TOKEN.findall(document.text, start, end)):
                    context.statements.is_a(name, concept, 1)


def _paragraphs(lines: Iterator[str], context: Context) -> Iterator[Document]:
    """A corpus in one file can be far larger than a document may be."""
    held: list[str] = []
    for number, line in enumerate(chain(lines, [""]), start=1):
        if error := encoding_error(line, context.name, number):
            context.on_error(error)
            line = ""
        held.append(line)
        if not line.strip() or (len(held) > 200 and line.rstrip().endswith(".")):
            yield Document(text="".join(held))
            held = []


class _Patterns:
    def __init__(self, lexicon: KnowledgeStore) -> None:
        self._lexicon = lexicon

    def find(self, words: list[str]) -> Iterator[tuple[str, str]]:
        """Each (instance, concept) that a sentence states."""
        for index, word in enumerate(words):
            if (cue := word.lower()) not in ("such", "including", "especially", "other", "is", "was"):
                continue
            before, after = words[max(index - _MOST_WORDS, 0) : index], words[index + 1 : index + _MOST_WORDS]
            concept, names = None, []
            if cue in ("including", "especially") or (cue == "such" and after[:1] == ["as"]):
                concept = self._plural_concept(before[:-1] if before[-1:] in ([","], ["("]) else before)
                names = self._listed(after[cue == "such" :], backwards=False)
            elif cue == "such" and "as" in after[1:4]:
                concept = self._plural_concept(after[: after.index("as")])
                names = self._listed(after[after.index("as") + 1 :], backwards=False)
            elif cue == "other" and before[-1:] in (["and"], ["or"]):
                phrase = _content_words(after)[:3]
                concept = next(
                    filter(None, (self._plural_concept(phrase[:n]) for n in range(1, len(phrase) + 1))), None
                )
                names = self._listed(before[:-1], backwards=True)
            elif cue in ("is", "was") and after[:1] in (["a"], ["an"]) and index <= _MOST_WORDS:
                concept, names = self._concept(_content_words(after[1:])), _subject(before)
            if concept and concept not in _VAGUE_CONCEPTS:
                yield from ((name, concept) for name in names if name.lower() != concept)

    def _is_noun(self, words: list[str]) -> bool:
        return self._lexicon.lookup(" ".join(words)) is not None

    def _concept(self, phrase: list[str]) -> str | None:
        """The last noun of a phrase, with the word before it if the two are one term."""
        while phrase and not (phrase[-1].islower() and self._is_noun(phrase[-1:])):
            phrase = phrase[:-1]
        return self._term(phrase) if phrase else None

    def _plural_concept(self, words: list[str]) -> str | None:
        plural = words[-1].lower() if words else ""
        forms = [plural.removesuffix(old) + new for old, new in _PLURAL_ENDINGS if plural.endswith(old)]
        if plural in _IRREGULAR:
            forms = [_IRREGULAR[plural]]
        elif not forms or plural in _FUNCTION_WORDS or plural.endswith(("ss", "us", "is", "'s", "’s")):
            return None
        singular = next((form for form in forms if self._is_noun([form])), forms[0])
        return self._term([*words[-2:-1], singular])

    def _term(self, words: list[str]) -> str:
        compound = len(words) > 1 and words[-2].lower() not in _FUNCTION_WORDS and self._is_noun(words[-2:])
        return " ".join(words[-2:] if compound else words[-1:]).lower()

    def _listed(self, words: list[str], *, backwards: bool) -> list[str]:
        """The items of the list that starts at one end of the words."""
        words = words[::-1] if backwards else words
        names: list[str] = []
        is_last = False
        while words := list(dropwhile(lambda word: word.lower() in (",", "the", "a", "an"), words)):
            if words[0] in ("and", "or") and names and not (is_last or backwards):
                is_last, words = True, words[1:]
                continue
            item = _name(words) or _content_words(words)
            # A list of names does not go on with common words, nor the reverse.
            if not item or (names and item[0].islower() != names[0].islower() and not backwards):
                break
            words = words[len(item) :]
            closed = not words or words[0] in (",", "and", "or", ".", ")", ";", "the")
            if item[0].islower() and (len(item) > 2 or not closed):
                # The words run on into the sentence, so only a known term or one word is safe.
                pair = item[:2][::-1] if backwards else item[:2]
                item, closed = item[: 2 if self._is_noun(pair) else 1], False
            names.append(" ".join(item[::-1] if backwards else item))
            if is_last or not closed:
                break
        return names


def _content_words(words: list[str]) -> list[str]:
    return list(takewhile(lambda word: word[0].isalnum() and word.lower() not in _FUNCTION_WORDS, words))


def _name(words: list[str]) -> list[str]:
    """The capitalised name that the words start with."""
    name = list(takewhile(lambda word: word in _NAME_LINKS or (word[0].isalpha() and not word.islower()), words))
    while name and name[-1].lower() in _FUNCTION_WORDS | _NAME_LINKS and not name[-1].isupper():
        name.pop()
    return name if name and name[0] not in _NAME_LINKS else []


def _subject(before: list[str]) -> list[str]:
    """The name that opens a sentence, if nothing but a bracket stands between it and the verb."""
    before = before[: before.index("(")] if "(" in before and before[-1] == ")" else before
    before = before[1:] if before[:1] == ["The"] else before
    return [" ".join(before)] if before and _name(before) == before and before[0].lower() not in _FUNCTION_WORDS else []
