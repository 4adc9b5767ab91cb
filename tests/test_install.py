import json
import subprocess
import sys
import zipfile

import pytest

from helpers import COMPANIES, GRIEG, ROOT

# Runs the command from the wheel's files alone, with the extras and the network out of reach.
PLAIN_INSTALL = """
import sys
sys.path.insert(0, sys.argv.pop(1))
sys.modules.update(dict.fromkeys("torch transformers onnx safetensors sklearn scipy gensim matplotlib".split()))
sys.modules.update(dict.fromkeys("ray fastapi uvicorn spacy networkx pandas pyarrow".split()))
def no_network(event, _):
    assert event not in ("socket.connect", "socket.getaddrinfo")
sys.addaudithook(no_network)
import relweave.cli
assert relweave.__file__.startswith(sys.path[0])
relweave.cli.main()
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")

    def run(*arguments):
        command = [sys.executable, "-c", PLAIN_INSTALL, folder / "site", *arguments]
        return subprocess.run(command, input=GRIEG, cwd=folder, capture_output=True, text=True)

    return run


def test_the_wheel_extracts_without_pytorch_or_a_network(installed):
    assert json.loads(installed("extract", "-").stdout)["relations"][0]["label"] == "place of birth"


def test_the_wheel_labels_and_runs_a_linear_model_without_any_extra(installed, relweave, tmp_path):
    labelled = installed("label", COMPANIES / "corpus.jsonl", "--kb", COMPANIES / "facts.csv").stdout
    relweave("train", "-", "-o", tmp_path, "--preset", "linear", stdin=labelled.encode())
    assert json.loads(installed("extract", COMPANIES / "new.txt", "--model", tmp_path).stdout)["relations"]


@pytest.mark.parametrize(("preset", "extra"), [("default", "train"), ("linear", "linear"), ("paragraph", "paragraph")])
def test_a_missing_extra_gives_the_install_command(installed, preset, extra):
    done = installed("train", "-", "-o", "model", "--preset", preset)
    assert done.returncode == 1
    assert done.stderr.startswith(f"relweave: this needs the `{extra}` extra")
    assert ("Python 3.13" if extra == "paragraph" and sys.version_info >= (3, 14) else "pip install") in done.stderr


@pytest.mark.parametrize(("command", "extra"), [(["serve"], "serve"), (["extract", "-", "--ray", "local"], "ray")])
def test_so_does_a_missing_server_or_ray(installed, command, extra):
    assert installed(*command).stderr.startswith(f"relweave: this needs the `{extra}` extra")


def test_the_wheel_holds_the_viewer(installed, tmp_path):
    (tmp_path / "facts.jsonl").write_text(installed("extract", "-").stdout)
    assert installed("graph", tmp_path / "facts.jsonl", "-o", tmp_path / "graph.html").returncode == 0
    assert "force-graph" in (tmp_path / "graph.html").read_text()
