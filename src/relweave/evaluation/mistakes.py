"""What a system gets wrong, with the sentences."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from random import Random
from typing import NamedTuple

from msgspec import Struct

from relweave.document import Document, Fact
from relweave.evaluation.docred import judge
from relweave.evaluation.pairing import match_entities
from relweave.text.names import fullest_name, tidy_name
from relweave.text.segments import segment


class Shown(Struct):
    """A fact as a person reads it."""

    document: str
    head: str
    relation: str
    tail: str
    confidence: float | None
    sentences: str


class Confusion(Struct):
    gold: str
    predicted: str
    reversed: bool
    """Whether the prediction has head and tail the other way round."""
    count: int


class Mistakes(Struct):
    confusions: list[Confusion]
    missed: list[Shown]
    false: list[Shown]


class Point(NamedTuple):
    confidence: float
    recall: float
    precision: float


def shown(document: Document, fact: Fact) -> Shown:
    """Without evidence, the sentences that first name its ends."""
    text, sentences = document.text, segment(document).sentences or []
    starts = [end.mentions[0].start for end in (fact.head, fact.tail)]
    spans = [sentences[index] for index in fact.evidence if index < len(sentences)]
    spans = spans or [(first, stop) for first, stop in sentences if any(first <= one < stop for one in starts)]
    head, tail = (
        end.name or fullest_name(text[m.start : m.end] for m in end.mentions) for end in (fact.head, fact.tail)
    )
    name = next((one for one in (document.title, document.id, document.source) if one is not None), "")
    said = " ".join(tidy_name(text[start:end]) for start, end in spans)
    return Shown(str(name), head, fact.label or fact.relation, tail, fact.confidence, said)


def find_mistakes(pairs: Iterable[tuple[Document, Document]], most: int) -> Mistakes:
    """The commonest confusions, the surest false facts, and missed ones of the most missed relations in turn.

    A confusion is a false fact between two entities that have a missed one.
    """
    confusions = Counter[tuple[str, str, bool]]()
    false: list[tuple[Document, Fact]] = []
    missed: dict[str, list[tuple[Document, Fact]]] = defaultdict(list)
    for gold, predicted in pairs:
        judged, matches = list(judge(gold, predicted)), match_entities(gold, predicted)
        unfound = {(fact.head.id, fact.tail.id, fact.relation): fact for fact in gold.relations}
        for truth in (truth for _, truth in judged if truth):
            del unfound[truth.head.id, truth.tail.id, truth.relation]
        between = defaultdict(list)
        for (head, tail, relation), fact in unfound.items():
            missed[relation].append((gold, fact))
            between[head, tail].append((relation, False))
            between[tail, head].append((relation, True))
        for fact in (fact for fact, truth in judged if truth is None):
            false.append((predicted, fact))
            if fact.head.id in matches and fact.tail.id in matches:
                rivals = between[matches[fact.head.id].id, matches[fact.tail.id].id]
                confusions.update((relation, fact.relation, turned) for relation, turned in rivals)
    for own in missed.values():
        Random(0).shuffle(own)
    in_turn = [one for one in chain(*zip_longest(*sorted(missed.values(), key=len, reverse=True))) if one]
    false.sort(key=lambda one: -(one[1].confidence or 0))
    return Mistakes(
        [Confusion(*key, count) for key, count in confusions.most_common(most)],
        [shown(*one) for one in in_turn[:most]],
        [shown(*one) for one in false[:most]],
    )


def precision_recall(pairs: Sequence[tuple[Document, Document]]) -> list[Point]:
    """A point for each confidence, from the highest."""
    total = sum(len({(f.head.id, f.tail.id, f.relation) for f in gold.relations}) for gold, _ in pairs)
    judged = [
        (1.0 if f.confidence is None else f.confidence, bool(truth)) for pair in pairs for f, truth in judge(*pair)
    ]
    points, correct = {}, 0
    for count, (confidence, right) in enumerate(sorted(judged, reverse=True), start=1):
        correct += right
        points[confidence] = Point(confidence, correct / max(total, 1), correct / count)
    return list(points.values())
