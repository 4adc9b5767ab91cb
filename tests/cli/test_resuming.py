import subprocess
import sys
import time

import pytest

from helpers import GRIEG, write_jsonl

RECORDS = [{"id": number, "text": f"{GRIEG} It was {1800 + number}."} for number in range(300)]


def extracted(done):
    return int(done.stderr.split("Extracted ")[1].split()[0])


def test_a_killed_run_resumes_to_the_bytes_of_an_unbroken_one(relweave, tmp_path):
    corpus, output = write_jsonl(tmp_path / "a.jsonl", RECORDS), tmp_path / "out.jsonl.gz"
    journal = tmp_path / ".out.jsonl.gz.relweave" / "journal"
    output.write_bytes(b"earlier")
    command = [sys.executable, "-m", "relweave", "extract", "-", "-o", output]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as run:
        run.stdin.write(b"".join(corpus.read_bytes().splitlines(keepends=True)[:200]))
        run.stdin.flush()
        while not journal.exists() or journal.read_bytes().count(b"\n") <= 200:
            time.sleep(0.05)
        run.kill()
    journal.write_bytes(journal.read_bytes()[:-9])
    assert output.read_bytes() == b"earlier"

    assert (
        "differs in its threshold"
        in relweave("extract", corpus, "-o", output, "--resume", "--threshold", 0.9, status=2).stderr
    )
    assert extracted(relweave("extract", corpus, "-o", output, "--resume")) == 101
    relweave("extract", corpus, "-o", tmp_path / "whole" / output.name)
    assert output.read_bytes() == (tmp_path / "whole" / output.name).read_bytes()
    assert [path.name for path in journal.parent.iterdir()] == ["index"]
    assert extracted(relweave("extract", corpus, "-o", output, "--resume")) == 0


def test_an_update_extracts_only_new_and_changed_documents(relweave, tmp_path):
    corpus, output = write_jsonl(tmp_path / "a.jsonl", RECORDS[:6]), tmp_path / "out.jsonl"
    relweave("extract", corpus, "-o", output)
    write_jsonl(corpus, [RECORDS[9], RECORDS[4], RECORDS[0] | {"text": "Oslo is in Norway."}, RECORDS[1], RECORDS[1]])
    assert extracted(relweave("extract", corpus, "-o", output, "--update")) == 2
    assert output.read_text() == relweave("extract", corpus).stdout


@pytest.mark.parametrize(
    ("edit", "options", "cause"), [(True, [], "has been edited"), (False, ["--relations", "P19"], "relations")]
)
def test_an_update_that_would_lose_or_mix_results_is_refused(relweave, tmp_path, edit, options, cause):
    corpus, output = write_jsonl(tmp_path / "a.jsonl", RECORDS[:2]), tmp_path / "out.jsonl"
    relweave("extract", corpus, "-o", output)
    content = output.read_text().replace("Bergen", "Oslo" if edit else "Bergen")
    output.write_text(content)
    assert cause in relweave("extract", corpus, "-o", output, "--update", *options, status=2).stderr
    assert output.read_text() == content


def test_resuming_needs_a_file(relweave):
    assert "-o" in relweave("extract", "-", "--resume", status=2).stderr
