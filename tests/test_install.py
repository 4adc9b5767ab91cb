import json
import subprocess
import sys
import zipfile

import pytest

from helpers import GRIEG, ROOT

# Runs the command from the wheel's files alone, with the extras and the network out of reach.
PLAIN_INSTALL = """
import sys
sys.path.insert(0, sys.argv.pop(1))
sys.modules.update(dict.fromkeys(["torch", "transformers", "onnx", "safetensors"]))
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


def test_a_missing_extra_gives_the_install_command(installed):
    done = installed("train", "-", "-o", "model")
    assert done.returncode == 1
    assert done.stderr.startswith("relweave: this needs the `train` extra")
    assert "pip install" in done.stderr
