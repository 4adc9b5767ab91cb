"""The time and peak memory of a whole command."""

import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

# A child starts with its parent's peak memory, so a small process stands between.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def measure(*arguments: str | Path, repeats: int = 1) -> Cost:
    """Run `relweave` with these arguments, and give the run of median time."""
    command = [sys.executable, "-c", _LAUNCHER, sys.executable, "-m", "relweave", *arguments]
    costs = []
    for _ in range(repeats):
        seconds, peak = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.split()
        costs.append(Cost(float(seconds), int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6))
    return sorted(costs)[repeats // 2]
