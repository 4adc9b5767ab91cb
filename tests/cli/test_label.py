import re
import shlex
import subprocess
import sys

import pytest

from helpers import COMPANIES, ROOT, parse_jsonl, wiki_dump, write_jsonl

PAGES = {"Ada Fenn": "She was born in [[Christiania]].", "Bo": "He sang.", "Christiania": "#REDIRECT [[Oslo]]"}


@pytest.fixture
def facts(tmp_path):
    (tmp_path / "facts.csv").write_text("head,relation,tail\nAda Fenn,P19,Oslo\n")
    return tmp_path / "facts.csv"


def stated(output):
    return [[(fact["label"], fact["evidence"]) for fact in one["relations"]] for one in parse_jsonl(output)]


def test_a_link_follows_a_later_redirect_from_a_file_or_a_pipe(relweave, facts, tmp_path):
    (tmp_path / "wiki.xml").write_text(wiki_dump(PAGES))
    done = relweave("label", tmp_path / "wiki.xml", "--kb", facts, "--links-only")
    assert stated(done.stdout) == [[("place of birth", [1])], []]
    assert re.search(r"P19 +1 +1", done.stderr)
    assert relweave("label", "-", "--kb", facts, "--links-only", stdin=wiki_dump(PAGES).encode()).stdout == done.stdout


def test_a_cut_off_dump_keeps_what_was_read_and_fails(relweave, facts, tmp_path):
    (tmp_path / "wiki.xml").write_text(wiki_dump(PAGES)[:-30])
    done = relweave("label", tmp_path / "wiki.xml", "--kb", facts, "-o", tmp_path / "out.jsonl", status=1)
    assert "not a whole MediaWiki dump" in done.stderr
    assert [one["title"] for one in parse_jsonl((tmp_path / "out.jsonl").read_text())] == ["Ada Fenn", "Bo"]


def test_many_documents_keep_their_order_past_bad_lines(relweave, facts, tmp_path):
    records = [{"id": number, "text": "Ada Fenn left Oslo. " * 9} if number % 400 else {} for number in range(1, 1001)]
    done = relweave("label", write_jsonl(tmp_path / "a.jsonl", records), "--kb", facts, "--workers", 3, status=1)
    assert [one["id"] for one in parse_jsonl(done.stdout)] == [record["id"] for record in records if record]
    assert re.findall(r"a.jsonl:(\d+): ", done.stderr) == ["400", "800"]


def test_workers_that_are_started_afresh_give_the_same_labels(relweave):
    arguments = ["label", COMPANIES / "corpus.jsonl", "--kb", COMPANIES / "facts.csv"]
    script = "import multiprocessing, relweave.cli; multiprocessing.set_start_method('spawn'); relweave.cli.main()"
    spawned = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, check=True)
    assert spawned.stdout.decode() == relweave(*arguments).stdout


def test_aliases_come_from_a_knowledge_store(relweave, facts, tmp_path):
    (tmp_path / "names.csv").write_text("name,concept,aliases\nKristiania,city,Oslo|Tigerstaden\n")
    relweave("knowledge", "build", tmp_path / "names.csv", "-o", tmp_path / "store")
    text = b"Ada Fenn was born in Tigerstaden."
    assert stated(relweave("label", "-", "--kb", facts, stdin=text).stdout) == [[]]
    done = relweave("label", "-", "--kb", facts, "--knowledge", tmp_path / "store", stdin=text)
    assert stated(done.stdout) == [[("place of birth", [0])]]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("Nobody came.", [], "'Ada Fenn', 'Oslo', were found 0 times"),
        ("Ada Fenn left Oslo.", ["--links-only"], "leave out --links-only"),
        ("Ada Fenn sang. She left Oslo.", ["--subject", "none"], "never in one sentence: try --subject auto"),
        ("Ada Fenn sang. She left Oslo.", ["--subject", "title"], "1 documents have no title"),
    ],
)
def test_it_says_why_it_finds_little(relweave, facts, text, options, cause):
    assert cause in relweave("label", "-", "--kb", facts, *options, stdin=text.encode()).stderr


def test_a_document_column_names_a_file_and_its_strays_are_reported(relweave, tmp_path):
    (tmp_path / "notes.txt").write_text("Ada Fenn left Oslo.")
    (tmp_path / "facts.csv").write_text(
        "subject,predicate,object,document\nAda Fenn,left,Oslo,notes\nAda Fenn,in,Oslo,x"
    )
    done = relweave("label", tmp_path / "notes.txt", "--kb", tmp_path / "facts.csv")
    assert stated(done.stdout) == [[("left", [0])]]
    assert "1 of the 2 values of the `document` column, such as 'x'" in done.stderr


@pytest.mark.parametrize("encoding", ["cp949", "utf-16"])
def test_a_table_can_have_an_encoding_of_its_own(relweave, tmp_path, encoding):
    (tmp_path / "facts.csv").write_text("head,relation,tail\n민수,고향,서울\n", encoding=encoding)
    arguments, text = ["label", "-", "--kb", tmp_path / "facts.csv"], "민수는 서울에서 태어났다.".encode()
    assert "--kb-encoding" in relweave(*arguments, stdin=text, status=1).stderr
    assert stated(relweave(*arguments, "--kb-encoding", encoding, stdin=text).stdout) == [[("고향", [0])]]


def test_nothing_is_overwritten_by_a_mistake(relweave, facts, tmp_path):
    relweave("label", "-", "--kb", facts, "-o", facts, status=2)
    (tmp_path / "out").write_text("kept")
    relweave("label", tmp_path / "missing.txt", "--kb", facts, "-o", tmp_path / "out", status=1)
    relweave("label", "-", "--kb", tmp_path / "missing.csv", "-o", tmp_path / "out", status=1)
    assert (tmp_path / "out").read_text() == "kept"


def test_the_tutorial_finds_the_facts_that_it_shows(relweave, tmp_path, monkeypatch):
    tutorial = (ROOT / "docs" / "tutorial.md").read_text()
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    *_, last = (relweave(*shlex.split(line)) for line in re.findall(r"^relweave (.*)", tutorial, re.MULTILINE))
    [document] = parse_jsonl(last.stdout)
    names = [entity["name"] for entity in document["entities"]]
    found = {(names[fact["head"]], fact["label"], names[fact["tail"]]) for fact in document["relations"]}
    shown = re.findall(r"^(\w.*?)  +(\w+)  +(\w.*?)  +[01]\.\d\d ", tutorial, re.MULTILINE)
    assert found == set(shown)
    assert len(shown) >= 3
    assert not any(name in (COMPANIES / "corpus.jsonl").read_text() for name in names)
