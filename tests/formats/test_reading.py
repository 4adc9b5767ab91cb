import bz2
import gzip
import json
import lzma

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import mention_texts
from relweave import Document, InputError, UsageError, read_documents, write_documents

LINES = '{"id": 1, "text": "Café one."}\n{"id": 2, "text": "Two."}\n'
DOCRED = {
    "title": "Ana",
    "sents": [
        ["Ana", "Ruiz", "(", "1950", "–", "2001", ")", "co", "-", "wrote", '"', "Rain", '"', "."],
        ["Ruiz", "'s", "\xa0", "book", "cost", "$", "5", ",", "or", "10", "%", "more", "."],
    ],
    "vertexSet": [
        [
            {"name": "Ana Ruiz", "sent_id": 0, "pos": [0, 2], "type": "PER"},
            {"name": "Ruiz", "sent_id": 1, "pos": [0, 1], "type": "PER"},
        ],
        [{"name": "Rain", "sent_id": 0, "pos": [11, 12], "type": "MISC"}],
    ],
    "labels": [{"h": 1, "t": 0, "r": "P50", "evidence": [0]}],
}


def read(*paths, **options):
    errors = []
    documents = list(read_documents(*paths, on_error=errors.append, **options))
    return [document.text for document in documents], [str(error) for error in errors]


def saved(folder, name, content):
    path = folder / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", LINES),
        ("A.JSONL", "\ufeff" + LINES.replace("\n", "\r\n\r\n  \r\n")),
        ("a.ndjson", LINES.replace("\n", "\r").strip()),
        ("a.json", LINES),
        ("no-suffix", "\n" + LINES),
        ("a.jsonl.gz", gzip.compress(LINES.encode())),
        ("a.jsonl.bz2", bz2.compress(LINES.encode())),
        ("a.jsonl.XZ", lzma.compress(LINES.encode())),
        ("array.json", json.dumps([{"text": "Café one."}, {"text": "Two."}], indent=1)),
        ("array.jsonl", json.dumps([{"text": "Café one."}, {"text": "Two."}], indent=1)),
        ("array", json.dumps([{"text": "Café one."}, {"text": "Two."}])),
        ("indented.json", '{\n "text": "Café one."\n}\n{\n "text": "Two."\n}'),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_records_read_the_same_however_they_are_saved(tmp_path, name, content):
    assert read(saved(tmp_path, name, content)) == (["Café one.", "Two."], [])


@pytest.mark.parametrize("text", ["", "One.\r\n\r\nTwo.\n", "{{Infobox}} Text.", "[1] A note.", "[ ] A task."])
@pytest.mark.parametrize("name", ["notes.txt", "notes"])
def test_a_text_file_is_one_unchanged_document(tmp_path, name, text):
    assert read(saved(tmp_path, name, text)) == ([text], [])


def test_a_bad_line_is_named_and_costs_no_other(tmp_path):
    lines = [b'{"text": "a"}', b'{"text": ', b"[]", b'{"text": "\xe9"}', b"[" * 100_000, b'{"text": "b"}']
    path = saved(tmp_path, "a.jsonl", b"\n".join(lines))
    texts, errors = read(path)
    assert texts == ["a", "b"]
    causes = [
        "2: not valid JSON",
        "3: document must be an object",
        "4: not text in the expected encoding",
        "5: the JSON",
    ]
    assert [error.startswith(f"{path}:{cause}") for error, cause in zip(errors, causes, strict=True)] == [True] * 4


def test_by_default_a_bad_line_raises(tmp_path):
    with pytest.raises(InputError, match=r"a\.jsonl:3: not valid JSON"):
        list(read_documents(saved(tmp_path, "a.jsonl", LINES + "oops")))


def test_a_cut_array_gives_what_came_before_the_cut(tmp_path):
    texts, [error] = read(saved(tmp_path, "a.json", '[{"text": "a"},\n{"text": 1},\n{"text": "b"}]'))
    assert texts == ["a", "b"]
    assert "a.json:2: record 2" in error
    texts, [error] = read(saved(tmp_path, "a.json", '[{"text": "a"},\n{"te'))
    assert texts == ["a"]
    assert "a.json:2: not valid JSON" in error
    texts, [error] = read(saved(tmp_path, "a.json", '[{"text": "a"}]\n{"text": "b"}'))
    assert (texts, "a.json:2: not valid JSON" in error) == (["a"], True)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("name", ["a.txt", "a.jsonl", "a.json"])
def test_another_encoding_is_refused_or_read_when_named(tmp_path, encoding, name):
    content = {"a.txt": "Café one.", "a.jsonl": LINES, "a.json": '[{"text": "Café one."}]'}[name]
    path = saved(tmp_path, name, content.encode(encoding))
    texts, errors = read(path)
    assert set(texts) <= {"Two."}
    assert {"--encoding" in error for error in errors} == {True}
    assert read(path, encoding=encoding)[0][0] == "Café one."


def test_a_folder_is_read_in_order_and_what_cannot_be_read_is_listed(tmp_path):
    for name in ("b.txt", "a/z.txt", "c.png", ".hidden", ".git/x.txt"):
        saved(tmp_path, name, name)
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    texts, [error] = read(tmp_path)
    assert texts == ["a/z.txt", "b.txt"]
    assert "c.png: cannot read .png files" in error


def test_missing_damaged_and_empty_inputs_are_named(tmp_path):
    (tmp_path / "empty").mkdir()
    cut = [
        saved(tmp_path, f"cut.txt.{suffix}", packer.compress(b"text")[:-6])
        for suffix, packer in [("gz", gzip), ("xz", lzma)]
    ]
    texts, errors = read(tmp_path / "gone.txt", *cut, tmp_path / "empty", saved(tmp_path, "ok.txt", "ok"))
    assert texts == ["ok"]
    assert "gone.txt: cannot be read: No such file" in errors[0]
    assert "cut.txt.gz: cannot be read" in errors[1]
    assert "cut.txt.xz: cannot be read" in errors[2]
    assert "the folder has no files" in errors[3]


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_corrupt_compressed_data_is_named(tmp_path, suffix):
    path = tmp_path / f"a.jsonl.{suffix}"
    write_documents([Document(text="some text")], path)
    path.write_bytes(path.read_bytes()[:10] + b"\xff" * 80)
    assert f"a.jsonl.{suffix}: cannot be read" in read(path)[1][0]


def test_format_overrides_the_suffix(tmp_path):
    path = saved(tmp_path, "a.log", LINES)
    assert read(path, format="text") == ([LINES], [])
    with pytest.raises(UsageError, match="unknown encoding"):
        read(path, encoding="klingon")


def test_docred_is_punctuated_as_people_type(tmp_path):
    [document] = read_documents(saved(tmp_path, "a.json", json.dumps([DOCRED])))
    assert [document.text[start:end] for start, end in document.sentences] == [
        'Ana Ruiz (1950–2001) co-wrote "Rain".',
        "Ruiz's book cost $5, or 10% more.",
    ]
    assert mention_texts(document) == [["Ana Ruiz", "Ruiz"], ["Rain"]]
    [fact] = document.relations
    assert (fact.head.name, fact.relation, fact.tail.type, fact.evidence) == ("Rain", "P50", "PER", [0])


def test_a_docred_mention_outside_its_sentence_is_refused(tmp_path):
    record = DOCRED | {"vertexSet": [[{"sent_id": 0, "pos": [13, 15]}]], "labels": []}
    assert "mention [13, 15] lies outside sentence 0" in read(saved(tmp_path, "a.json", json.dumps([record])))[1][0]


@given(texts=st.lists(st.text(), max_size=4), suffix=st.sampled_from(["", ".gz"]))
def test_what_is_written_reads_back(tmp_path_factory, texts, suffix):
    path = tmp_path_factory.mktemp("written") / f"out.jsonl{suffix}"
    write_documents((Document(text=text) for text in texts), path)
    assert read(path) == (texts, [])


def test_a_failed_write_leaves_the_old_file_whole(tmp_path):
    def failing():
        yield Document(text="new")
        raise RuntimeError

    path = saved(tmp_path, "out.jsonl", LINES)
    with pytest.raises(RuntimeError):
        write_documents(failing(), path)
    assert path.read_bytes() == LINES.encode()
    assert list(tmp_path.iterdir()) == [path]


def test_an_array_that_is_nested_too_deeply_is_refused_but_brackets_in_text_are_not(tmp_path):
    text = '\\"' + "[" * 5000 + "\\"
    path = tmp_path / "deep.json"
    path.write_text(f'[{json.dumps({"text": text})},\n{{"text": "a", "x": {"[" * 10**6}{"]" * 10**6}}}]')
    errors = []
    assert [one.text for one in read_documents(path, on_error=errors.append)] == [text]
    assert [str(error) for error in errors] == [
        f"{path}:2: the JSON is nested too deeply, so the rest of the file is not read"
    ]
