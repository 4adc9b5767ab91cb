"""Label Studio's JSON tasks."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct

from relweave.document import Document
from relweave.errors import InputError
from relweave.formats.json_file import write_array
from relweave.formats.labelled.spans import SAME, Labels, Link, Marked, same_words
from relweave.formats.records import checked
from relweave.running.output import replacing

UNLABELLED = "related"


class _Value(Struct):
    start: int
    end: int
    text: str | None = None
    labels: list[str] = []


class _Result(Struct):
    type: str
    id: str | None = None
    value: dict[str, Any] = {}
    from_id: str | None = None
    to_id: str | None = None
    direction: str = "right"
    labels: list[str] | None = None


class _Labelling(Struct):
    result: list[_Result] = []
    was_cancelled: bool = False
    ground_truth: bool = False


class _Task(Struct):
    data: dict[str, Any]
    id: int | str | None = None
    annotations: list[_Labelling] = []
    predictions: list[_Labelling | int] = []
    """An export gives only their ids."""


def from_label_studio(fields: Mapping[str, Any], source: str) -> Document:
    task = checked(fields, _Task, "a Label Studio task", source)
    texts = [
        key for key, value in task.data.items() if isinstance(value, str) and (key == "text" or "text" not in task.data)
    ]
    if len(texts) != 1:
        raise InputError("the task's `data` needs its text under `text`, or as its only string", source)
    labels = Labels(task.data[texts[0]])
    own = {"id": task.id} | {key: value for key, value in task.data.items() if key != texts[0]}
    done = sorted((one for one in task.annotations if not one.was_cancelled), key=lambda one: one.ground_truth)
    predicted = [] if task.annotations else [one for one in task.predictions if isinstance(one, _Labelling)]
    if not (done or predicted):
        return Document.from_dict(own | {"text": labels.text}, source)
    labels.lost["other annotations of a task (the ground truth, or else the last, is used)"] += len(done[1:])
    labels.lost["the mark that a task has only predictions (they are read as its labels)"] += not done
    for result in (done or predicted)[-1].result:
        _add(labels, result, source)
    return labels.to_document(own, source)


def _add(labels: Labels, result: _Result, source: str) -> None:
    if result.type == "labels":
        value = checked(result.value, _Value, "a span of text", source)
        labels.spans[result.id or len(labels.spans)] = Marked(
            *_place(labels.text, value, source), next(iter(value.labels), None)
        )
        labels.lost["further labels of a span"] += len(value.labels[1:])
    elif result.type == "relation":
        ends = [(result.from_id, result.to_id), (result.to_id, result.from_id)]
        ends = {"left": ends[1:], "bi": ends}.get(result.direction, ends[:1])
        labels.links += [Link(*pair, relation) for pair in ends for relation in result.labels or [UNLABELLED]]
        labels.lost[f"the lack of a label on a relation (it is read as `{UNLABELLED}`)"] += not result.labels
    else:
        labels.lost[f"results of the type {result.type}"] += 1


def _place(text: str, value: _Value, source: str) -> tuple[int, int]:
    """Some versions count UTF-16 units."""
    expected = None if value.text is None else value.text.replace("\\n", "\n")
    if expected is None or any(same_words(text[value.start : value.end], one) for one in (expected, value.text or "")):
        return value.start, value.end
    start, end = (
        len(text.encode("utf-16-le")[: 2 * edge].decode("utf-16-le", "ignore")) for edge in (value.start, value.end)
    )
    if not same_words(text[start:end], expected):
        raise InputError(f"the span {expected[:80]!r} is not at [{value.start}, {value.end}] in the text", source)
    return start, end


def settings_file(path: Path) -> Path:
    return path.with_name(f"{path.name}.xml")


def write_label_studio(documents: Iterable[Document], path: Path) -> Counter[str]:
    """Beside the tasks goes the labelling interface for their labels."""
    from xml.sax.saxutils import quoteattr  # slow to import

    lost, types, relations = Counter[str](), set[str](), {SAME}

    def tasks() -> Iterator[dict[str, Any]]:
        for document in documents:
            labels = Labels.of(document)
            lost.update(labels.lost)
            types.update(str(one.type) for one in labels.spans.values())
            relations.update(one.relation for one in labels.links)
            named = {key: value for key, value in (("id", document.id), ("title", document.title)) if value is not None}
            kind = "predictions" if any(f.confidence is not None for f in document.relations) else "annotations"
            results = {} if document.entities is None else {kind: [{"result": list(_results(labels))}]}
            yield {"data": {"text": document.text, **named}, **results}

    write_array(tasks(), path)
    interface = [
        *("<View>", "<Relations>", *(f"  <Relation value={quoteattr(one)}/>" for one in sorted(relations))),
        *("</Relations>", '<Labels name="label" toName="text">'),
        *(f"  <Label value={quoteattr(one)}/>" for one in sorted(types)),
        *("</Labels>", '<Text name="text" value="$text"/>', "</View>", ""),
    ]
    with replacing(settings_file(path)) as draft:
        draft.write_text("\n".join(interface), encoding="utf-8")
    return lost


def _results(labels: Labels) -> Iterator[dict[str, Any]]:
    for number, (start, end, kind) in labels.spans.items():
        value = {"start": start, "end": end, "text": labels.text[start:end], "labels": [kind]}
        yield {"id": f"s{number}", "type": "labels", "from_name": "label", "to_name": "text", "value": value}
    for head, tail, relation in labels.links:
        yield {
            "type": "relation",
            "from_id": f"s{head}",
            "to_id": f"s{tail}",
            "direction": "right",
            "labels": [relation],
        }
