"""brat's standoff format: `NAME.ann` beside `NAME.txt`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from relweave.document import Document
from relweave.errors import InputError, UsageError
from relweave.formats.files import display_name, open_text
from relweave.formats.labelled.spans import SAME, Labels, Link, Marked, same_words
from relweave.formats.plain import read_plain
from relweave.formats.records import Record

_SPAN = re.compile(r"(T\S*)\t(\S+) (\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)\t(.*)")
_RELATION = re.compile(r"R\S*\t(\S+) [^\s:]+:(\S+) [^\s:]+:(\S+)(?:\s.*)?")
_EQUIVALENCE = re.compile(r"\*\t\S+((?: \S+){2,})(?:\s.*)?")
_OTHER = {"E": "events", "A": "attributes", "M": "attributes", "N": "normalisations", "#": "notes"}


def _beside(path: Path, suffix: str) -> Path | None:
    return next((one for one in map(path.with_suffix, (suffix, suffix.upper())) if one.is_file()), None)


def without_companions(files: list[Path]) -> list[Path]:
    """A text with annotations is read through them, and brat's settings are not documents."""
    annotated = {path.with_suffix("") for path in files if path.suffix.lower() == ".ann"}
    return [
        path
        for path in files
        if not (
            annotated
            and (path.suffix == ".conf" or (path.suffix.lower() == ".txt" and path.with_suffix("") in annotated))
        )
    ]


def read_brat(path: Path, encoding: str) -> Iterator[Record | InputError]:
    name = display_name(path)
    if not (text_file := _beside(path, ".txt")):
        raise InputError(f"its text, {path.stem}.txt, is not beside it", name)
    text, lines = _whole(text_file, encoding), re.split(r"\r\n?|\n", _whole(path, encoding))
    # Tools and version control change line ends and add byte-order marks, after the offsets are written.
    readings = (text, text.replace("\r\n", "\n"), re.sub("\r?\n", "\r\n", text), f"\ufeff{text}")
    failures = []
    for reading in dict.fromkeys(readings):
        try:
            yield Record(_labels(reading, lines, name).to_document({"id": path.stem}, name), name)
            return
        except InputError as error:
            failures.append(error)
    raise failures[0]


def _whole(path: Path, encoding: str) -> str:
    with open_text(path, encoding) as pieces:
        [item] = read_plain(pieces, display_name(path))
    if isinstance(item, InputError):
        raise item
    return str(item.fields["text"])


def _labels(text: str, lines: list[str], name: str) -> Labels:
    labels = Labels(text)
    for number, line in enumerate(lines, start=1):
        if span := _SPAN.fullmatch(line):
            parts = sorted((int(start), int(end)) for start, end in map(str.split, span[3].split(";")))
            if not same_words(found := " ".join(text[start:end] for start, end in parts), span[4]):
                raise InputError(
                    f"{span[1]} is {span[4][:80]!r}, but the text there is {found[:80]!r}", f"{name}:{number}"
                )
            if span[1] in labels.spans:
                raise InputError(f"two spans are called {span[1]}", f"{name}:{number}")
            labels.spans[span[1]] = Marked(parts[0][0], parts[-1][1], span[2])
            gaps = (text[before[1] : after[0]].strip() for before, after in pairwise(parts))
            labels.lost["gaps in split spans (each is read as one span)"] += sum(map(bool, gaps))
        elif relation := _RELATION.fullmatch(line):
            _link(labels, Link(relation[2], relation[3], relation[1]))
        elif equivalence := _EQUIVALENCE.fullmatch(line):
            for one, other in pairwise(equivalence[1].split()):
                _link(labels, Link(one, other, SAME))
        elif line[:1] in _OTHER and "\t" in line:
            labels.lost[_OTHER[line[0]]] += 1
        elif line.strip():
            raise InputError("not a line of brat's format", f"{name}:{number}")
    return labels


def _link(labels: Labels, link: Link) -> None:
    if any(str(end).startswith("E") for end in link[:2]):
        labels.lost["relations of events"] += 1
    else:
        labels.links.append(link)


def write_brat(documents: Iterable[Document], folder: Path) -> Counter[str]:
    """A new folder, with the settings that let brat edit these labels."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is in use: name a new folder")
    folder.parent.mkdir(parents=True, exist_ok=True)
    lost, types, relations, stems = Counter[str](), set[str](), dict[str, str](), set[str]()
    with TemporaryDirectory(dir=folder.parent, prefix=".relweave-") as scratch:
        (draft := Path(scratch, "draft")).mkdir()
        for number, document in enumerate(documents, start=1):
            stem = re.sub(r"[^\w-]+", "_", str(document.id or document.title or number))[-50:]
            while stem.casefold() in stems:
                stem += f"-{number}"
            stems.add(stem.casefold())
            labels = Labels.of(document)
            (draft / f"{stem}.txt").write_text(document.text, encoding="utf-8", newline="")
            (draft / f"{stem}.ann").write_text("".join(_lines(labels)), encoding="utf-8", newline="")
            names = [*(str(one.type) for one in labels.spans.values()), *(one.relation for one in labels.links)]
            lost += labels.lost + Counter(
                {"labels' spaces and signs (each becomes _)": sum(n != _word(n) for n in names)}
            )
            types |= {_word(str(one.type)) for one in labels.spans.values()}
            relations |= {_word(fact.relation): _word(fact.label or fact.relation) for fact in document.relations}
        _write_settings(draft, sorted(types), relations)
        draft.replace(folder)
    return lost


def _word(label: str) -> str:
    return re.sub(r"[^\w-]", "_", label)


def _lines(labels: Labels) -> Iterator[str]:
    for number, (start, end, kind) in labels.spans.items():
        # A span cannot cross a line end.
        parts = list(re.finditer(r"[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+", labels.text[start:end]))
        offsets = ";".join(f"{start + part.start()} {start + part.end()}" for part in parts)
        yield f"T{number}\t{_word(str(kind))} {offsets}\t{' '.join(part[0] for part in parts)}\n"
    for number, (head, tail, relation) in enumerate(labels.links, start=1):
        yield (
            f"*\t{SAME} T{head} T{tail}\n"
            if relation == SAME
            else f"R{number}\t{_word(relation)} Arg1:T{head} Arg2:T{tail}\n"
        )


def _write_settings(folder: Path, types: list[str], relations: dict[str, str]) -> None:
    ends = "Arg1:<ENTITY>, Arg2:<ENTITY>"
    rules = [
        *("[entities]", *types, "[relations]", *(f"{relation}\t{ends}" for relation in sorted(relations))),
        *(f"{SAME}\t{ends}, <REL-TYPE>:symmetric-transitive", f"<OVERLAP>\t{ends}, <OVL-TYPE>:<ANY>"),
        *("[events]", "[attributes]", ""),
    ]
    looks = ["[labels]", *(f"{relation} | {label}" for relation, label in sorted(relations.items())), "[drawing]", ""]
    (folder / "annotation.conf").write_text("\n".join(rules), encoding="utf-8")
    (folder / "visual.conf").write_text("\n".join(looks), encoding="utf-8")
