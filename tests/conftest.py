import subprocess
import sys

import pytest
from hypothesis import settings

from relweave import Extractor

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def extractor():
    return Extractor.load()


@pytest.fixture(scope="session")
def relweave():
    """Runs the command, and fails on any traceback."""

    def run(*arguments, stdin=b"", status=0):
        command = [sys.executable, "-m", "relweave", *map(str, arguments)]
        done = subprocess.run(command, input=stdin, capture_output=True, timeout=900)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    return run
