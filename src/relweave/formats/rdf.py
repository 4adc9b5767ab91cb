"""Facts in N-Triples and Turtle."""

import re
from collections.abc import Iterator
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, parse

from relweave.errors import ErrorHandler, InputError
from relweave.formats.facts import Alias, Triple, iri_name
from relweave.formats.jsonl import whole_lines
from relweave.formats.records import encoding_error, too_long

N_TRIPLES_OPENING = re.compile(r"(?:\s*+#.*+)*+\s*+(<[^\s>]+>|_:\S+) +<[^\s>]+> +.*\.\s*(\n|$)")
TURTLE_OPENING = re.compile(r"(?:\s*+#.*+)*+\s*+@?(prefix\s+\S*:|base)\s*<", re.IGNORECASE)

_NAMING = re.compile(
    r"https?://(www\.w3\.org/(2000/01/rdf-schema#label|2004/02/skos/core#(pref|alt)Label)"
    r"|xmlns\.com/foaf/0\.1/name|schema\.org/(name|alternateName)|lexvo\.org/ontology#label)"
)
_REDIRECT = re.compile(r"http://dbpedia\.org/(ontology/wikiPageRedirects|property/redirect)")
_SERIAL = re.compile(r"[A-Za-z]?[-_]?\d+|[A-Za-z]*[-_]?\d{5,}|[\da-fA-F-]{32,36}")
_BASE = "http://relweave.invalid/"


def read_n_triples(pieces: Iterator[str], name: str, on_error: ErrorHandler) -> Iterator[Triple | Alias]:
    # Line by line, since an open quote would swallow the rest.
    for number, line in enumerate(whole_lines(pieces), start=1):
        source = f"{name}:{number}"
        if unread := too_long(source) if line is None else encoding_error(line.replace("\0", ""), name, number):
            on_error(unread)
            continue
        try:
            # Real dumps have IRIs that are not valid.
            quads = list(parse(str(line).lstrip("\ufeff"), RdfFormat.N_TRIPLES, lenient=True))
        except SyntaxError as error:
            on_error(_malformed(error, source))
        else:
            for quad in quads:
                yield from _statement(quad, name, number, on_error)


def read_turtle(pieces: Iterator[str], name: str, on_error: ErrorHandler) -> Iterator[Triple | Alias]:
    quads = parse(_Bytes(pieces, name), RdfFormat.TURTLE, base_iri=_BASE)  # type: ignore[arg-type]
    while True:
        try:
            yield from _statement(next(quads), name, None, on_error)
        except StopIteration:
            return
        except SyntaxError as error:
            on_error(_malformed(error, f"{name}:{error.lineno}"))


class _Bytes:
    def __init__(self, pieces: Iterator[str], name: str) -> None:
        self._pieces, self._name = enumerate(pieces, start=1), name
        self._held = b""

    def read(self, size: int) -> bytes:
        while not self._held and (numbered := next(self._pieces, None)):
            if error := encoding_error(numbered[1].replace("\0", ""), self._name, numbered[0]):
                raise error
            self._held = numbered[1].encode()
        part, self._held = self._held[:size], self._held[size:]
        return part


def _malformed(error: SyntaxError, source: str) -> InputError:
    cause = error.msg.partition(": ")[2] or error.msg
    return InputError(f"not valid RDF: {cause}", source)


def _statement(quad: Any, name: str, line: int | None, on_error: ErrorHandler) -> Iterator[Triple | Alias]:
    head, tail, predicate = _name(quad.subject, name), _name(quad.object, name), quad.predicate.value
    if head is None or tail is None:
        on_error(InputError("a statement about a statement cannot be a fact", f"{name}:{line}" if line else name))
    elif _NAMING.fullmatch(predicate):
        yield Alias(tail, head)
    elif _REDIRECT.fullmatch(predicate):
        yield Alias(head, tail)
    else:
        yield Triple(head, iri_name(predicate) or predicate, tail, None, name, line)


def _name(term: Any, file: str) -> str | None:
    """A node that only has a serial number is named `<...>`, which no text holds. Its labels find it."""
    if isinstance(term, Literal):
        return term.value
    if isinstance(term, BlankNode):
        return f"<{file} {term.value}>"
    if not isinstance(term, NamedNode):
        return None
    name = iri_name(term.value)
    serial = _SERIAL.fullmatch(name) and not re.search(r"dbpedia\.org/|wikipedia\.org/", term.value)
    return f"<{term.value}>" if serial or not name else name
