"""Runs both sides in turn, and reports the medians."""

import os
import re
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse

RELEASE = Path(__file__).resolve().parents[2] / "target" / "release" / "spectral"
BINARY = Path(os.environ.get("SPECTRAL", RELEASE))

#: Each peer by its name. A call does the work once, and returns the seconds that it took.
Peers = dict[str, Callable[[], float]]


@dataclass
class Run:
    """What one run of the command reported."""

    read: float
    compute: float
    write: float
    stdout: str


def spectral(*arguments: object) -> Run:
    command = [str(BINARY), *map(str, arguments), "--timings", "--quiet"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr)
    seconds = dict(re.findall(r"^time (\w+) (\S+)$", done.stderr, re.MULTILINE))
    read, compute, write = (float(seconds[phase]) for phase in ("read", "compute", "write"))
    return Run(read, compute, write, done.stdout)


def matrix(graph: Path, operator: str, scratch: Path) -> Any:
    """One of a graph's matrices, so that the peers work on exactly the same one."""
    spectral("matrix", graph, "--undirected", "--operator", operator, "-o", scratch / "m.mtx")
    return scipy.sparse.csr_array(scipy.io.mmread(scratch / "m.mtx"))


def timed(work: Callable[[], object]) -> Callable[[], float]:
    def run() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return run


def agree(ours: Any, theirs: Any, tolerance: float) -> None:
    error = np.abs(np.asarray(ours) - np.asarray(theirs)).max()
    if not error <= tolerance:
        raise RuntimeError(f"the answers differ by {error:.1e}")


def race(title: str, ours: Callable[[], float], peers: Peers, repeats: int) -> None:
    """Each side returns the seconds it took. They alternate, so that drift hits all alike."""
    sides = {"spectral": ours, **peers}
    seconds: dict[str, list[float]] = {name: [] for name in sides}
    for _ in range(repeats):
        for name, side in sides.items():
            # A BLAS library's threads spin for a while after its work, and would slow the next side.
            time.sleep(0.3)
            seconds[name].append(side())
    median = {name: statistics.median(times) for name, times in seconds.items()}
    own = median.pop("spectral")
    ratios = ", ".join(f"{name} {peer:.3g} s ({peer / own:.2f}x)" for name, peer in median.items())
    print(f"{title}: spectral {own:.3g} s; {ratios}", flush=True)
