import os
import signal
import socket
import subprocess
import sys
import time

import psutil
import pytest
from ray.cluster_utils import Cluster

from helpers import BIOGRAPHY, COMPANIES, GRIEG, parse_jsonl, write_jsonl


@pytest.fixture(scope="module")
def cluster():
    """Two nodes on loopback, of one core each."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # keeps every part of Ray on loopback
        node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "include_dashboard": False}
        nodes = Cluster(initialize_head=True, head_node_args=node)
        nodes.add_node(**node)
        yield nodes
        nodes.shutdown()


def corpus(path, count):
    # Padding makes many blocks of little work.
    records = [{"id": n, "text": f"{(GRIEG, BIOGRAPHY)[n % 2]} Note {n}.", "own": "x" * 8000} for n in range(count)]
    records[3] = {"text": GRIEG, "entities": [{"mentions": [{"start": 0, "end": 6}]}] * 1001}
    return write_jsonl(path, records)


def busy_workers():
    children = psutil.Process().children(recursive=True)
    return [one for one in children if "".join(one.as_dict(["cmdline"])["cmdline"] or []).startswith("ray::Map")]


def test_extract_on_two_nodes_gives_the_same_bytes_though_a_worker_is_killed(cluster, relweave, tmp_path):
    source = corpus(tmp_path / "corpus.jsonl", 120)
    alone = relweave("extract", source, "--relations", "P19=BORN,spouse", status=1)
    command = ["extract", source, "--relations", "P19=BORN,spouse", "--ray", cluster.address]
    with (tmp_path / "out").open("wb") as out:
        process = subprocess.Popen([sys.executable, "-m", "relweave", *command], stdout=out, stderr=subprocess.PIPE)
    while len({worker.ppid() for worker in busy_workers()}) < 2 or not (workers := busy_workers()):
        assert process.poll() is None, "it ended before both nodes were at work"
        time.sleep(0.02)
    os.kill(workers[0].pid, signal.SIGKILL)
    assert b"corpus.jsonl:4: 1,001 mentions" in process.communicate()[1]
    assert (process.returncode, (tmp_path / "out").read_text()) == (1, alone.stdout)


def test_label_on_the_cluster_gives_the_same_lines_and_summary(cluster, relweave):
    command = ["label", COMPANIES / "corpus.jsonl", "--kb", COMPANIES / "facts.csv"]
    alone, spread = relweave(*command), relweave(*command, "--ray", cluster.address)
    assert any(document["relations"] for document in parse_jsonl(alone.stdout))
    assert (spread.stdout, spread.stderr) == (alone.stdout, alone.stderr)


def test_a_wrong_address_is_refused_at_once(cluster, relweave):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        assert "cannot reach Ray" in relweave("extract", "-", "--ray", address, stdin=b"Text.", status=2).stderr


def test_a_local_ray_updates_a_file_from_an_ordinary_run(relweave, tmp_path):
    output, source = tmp_path / "facts.jsonl", tmp_path / "corpus.jsonl"
    relweave("extract", corpus(source, 6), "-o", output, status=1)
    done = relweave("extract", corpus(source, 12), "-o", output, "--update", "--ray", "local", status=1)
    assert "Extracted 6 documents, and kept 5" in done.stderr
    assert output.read_text() == relweave("extract", source, status=1).stdout
