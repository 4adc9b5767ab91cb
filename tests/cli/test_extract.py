import gzip
import json
import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from helpers import BIOGRAPHY, GRIEG, parse_jsonl, write_jsonl

COMMAND = [sys.executable, "-m", "relweave", "extract"]


@pytest.fixture
def notes(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text(GRIEG)
    return path


def on_terminal(*arguments):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen([*COMMAND, *arguments], stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        with os.fdopen(ours, "rb", buffering=0) as screen:
            try:
                while piece := screen.read(4096):
                    shown += piece
            except OSError:  # how Linux ends a terminal
                pass
    return shown.decode()


def test_a_pipe_gets_the_same_documents_as_python(relweave, extractor, notes):
    done = relweave("extract", notes)
    assert parse_jsonl(done.stdout) == [{"id": str(notes), **extractor(GRIEG).to_dict()}]
    assert done.stderr == ""


def test_a_terminal_gets_a_bar_and_a_table_in_which_text_stays_text(tmp_path):
    shown = on_terminal(write_jsonl(tmp_path / "a.jsonl", [{"title": "[red]x\x1b]0;pwned\x07", "text": GRIEG}]))
    [row] = [line for line in shown.splitlines() if "place of birth" in line]
    assert row.split()[:2] == ["Edvard", "Grieg"]
    assert "[1] He was born in Bergen." in shown
    assert "documents" in shown
    assert "[red]x" in shown
    assert "\x1b]0;" not in shown


@pytest.mark.parametrize(
    "stdin",
    [GRIEG.encode(), json.dumps({"text": GRIEG}).encode(), gzip.compress(json.dumps([{"text": GRIEG}]).encode())],
    ids=["text", "jsonl", "compressed array"],
)
def test_standard_input(relweave, stdin):
    [record] = parse_jsonl(relweave("extract", "-", stdin=stdin).stdout)
    assert (record["text"], record["relations"][0]["relation"]) == (GRIEG, "P19")


def test_a_result_comes_while_the_input_is_still_open():
    with subprocess.Popen([*COMMAND, "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(json.dumps({"text": GRIEG}).encode() + b"\n")
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["text"] == GRIEG


def test_a_closed_pipe_ends_quietly(tmp_path):
    path = write_jsonl(tmp_path / "a.jsonl", [{"text": BIOGRAPHY}] * 500)
    with subprocess.Popen([*COMMAND, path], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 1


def test_good_records_come_through_beside_bad_ones(relweave, tmp_path):
    outside = {"text": "x", "entities": [{"mentions": [{"start": 0, "end": 5}]}]}
    path = write_jsonl(tmp_path / "a.jsonl", [{"id": 1, "text": GRIEG}, outside, "?", {"id": 4, "text": ""}])
    done = relweave("extract", tmp_path / "gone.txt", path, "-o", tmp_path / "out.jsonl", status=1)
    assert [record["id"] for record in parse_jsonl((tmp_path / "out.jsonl").read_text())] == [1, 4]
    assert [line.split(": ")[0] for line in done.stderr.splitlines()] == [
        f"{tmp_path}/gone.txt",
        f"{path}:2",
        f"{path}:3",
    ]


def test_the_output_can_be_read_again(relweave, notes, tmp_path):
    relweave("extract", notes, "-o", tmp_path / "new" / "out.jsonl.gz")
    [first] = parse_jsonl(gzip.decompress((tmp_path / "new" / "out.jsonl.gz").read_bytes()).decode())
    [second] = parse_jsonl(relweave("extract", tmp_path / "new").stdout)
    assert second["entities"] == first["entities"]


def test_no_file_is_lost_to_a_slip(relweave, notes, tmp_path):
    assert "is also an input" in relweave("extract", notes, "-o", notes, status=2).stderr
    assert "is also an input" in relweave("extract", tmp_path, "-o", notes, status=2).stderr
    relweave("extract", tmp_path / "mistyped.txt", "-o", notes, status=1)
    assert notes.read_text() == GRIEG


def test_options_take_effect(relweave, tmp_path):
    path = tmp_path / "a.log"
    path.write_text(BIOGRAPHY, encoding="utf-16")
    options = ["--format", "text", "--encoding", "utf-16", "--relations", "spouse", "--relations", "P19=BORN_IN"]
    [record] = parse_jsonl(relweave("extract", path, *options).stdout)
    assert {fact["relation"] for fact in record["relations"]} == {"P26", "BORN_IN"}
    assert parse_jsonl(relweave("extract", path, *options, "--threshold", "1").stdout)[0]["relations"] == []


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        (["--relations", "spuse"], 2, "Nearest: spouse"),
        (["--threshold", "nan"], 2, "between 0 and 1"),
        (["--encoding", "klingon"], 2, "unknown encoding"),
        (["--no-such-option"], 2, "No such option"),
        (["--model", "gone"], 1, "no such model folder"),
        (["--knowledge", "gone"], 1, "no such knowledge store"),
        (["-o", "."], 2, "is a folder"),
    ],
)
def test_a_wrong_call_names_its_cause(relweave, notes, options, status, cause):
    done = relweave("extract", notes, *options, status=status)
    assert cause in done.stderr
    assert done.stdout == ""


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no device that is always full")
def test_a_full_disk_ends_with_one_line(relweave, notes):
    assert relweave("extract", notes, "-o", "/dev/full", status=1).stderr.strip().endswith("No space left on device")
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run([sys.executable, "-m", "relweave", "extract", notes], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)


def test_ctrl_c_ends_quietly():
    command = [sys.executable, "-m", "relweave", "extract", "-"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    # A shell starts a background job with the signal ignored.
    process = subprocess.Popen(command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **pipes)
    process.stdin.write(b'{"text": "Ada."}\n')
    process.stdin.flush()
    assert b"Ada." in process.stdout.readline()
    process.send_signal(signal.SIGINT)
    assert (process.wait(60), process.stderr.read()) == (130, b"")
