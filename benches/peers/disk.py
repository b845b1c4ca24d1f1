"""Graphs on disk: how fast one opens and filters, and the memory for 10⁸ and 10⁹ edges.

The parts are `cached`, `limited` and `billion`. The last needs 35 GB in the temporary folder.
"""

import re
import statistics
import subprocess
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np
import polars as pl

from .graphs import block_model, grid
from .harness import BINARY, agree, race, spectral

EDGES_AT_ONCE = 1_000_000
FILTER = ["--response", "heat:2", "--method", "chebyshev", "--degree", "20"]


def run(parts: list[Path], scratch: Path, repeats: int) -> None:
    names = [part.name for part in parts] or ["cached", "limited"]
    if "cached" in names:
        beside_memory(grid(scratch, 2237), 2237**2, scratch, repeats)
        beside_memory(block_model(scratch, 1_112_000), 1_112_000, scratch, repeats)
    if "limited" in names:
        from_a_pipe(5_000_000, 100_000_000, ["--max-memory", "1G"], scratch)
    if "billion" in names:
        from_a_pipe(50_000_000, 1_000_000_000, [], scratch)


def beside_memory(edges: Path, nodes: int, scratch: Path, repeats: int) -> None:
    mapped = scratch / "g.sgraph"
    spectral("convert", edges, "-o", mapped)
    opening = statistics.median(spectral("info", mapped).read for _ in range(repeats))
    print(f"{edges.name}: {mapped.stat().st_size / 1e6:.0f} MB, opens in {1000 * opening:.0f} ms")

    def filtered(graph: Path, output: str) -> float:
        """A mapped graph's time includes reading the signals and writing the results."""
        done = spectral("filter", graph, "--signal", signals, *FILTER, "-o", scratch / output)
        return done.compute + done.write

    signals = scratch / "x.npy"
    for width in (1, 16):
        np.save(signals, np.random.default_rng(0).normal(size=(nodes, width)))
        in_memory = {"in memory": lambda: filtered(edges, "z.npy")}
        race(f"  {width} signals", lambda: filtered(mapped, "y.npy"), in_memory, repeats)
        agree(np.load(scratch / "y.npy"), np.load(scratch / "z.npy"), 1e-12)


def random_edges(nodes: int, edges: int) -> Iterator[pl.DataFrame]:
    """Uniform ones, which no order can bring into the cache. A ring ensures that each node occurs."""
    generator = np.random.default_rng(0)
    for first in range(0, edges, EDGES_AT_ONCE):
        sources, targets = generator.integers(nodes, size=(2, EDGES_AT_ONCE), dtype=np.uint32)
        if first < nodes:
            sources = np.arange(first, first + EDGES_AT_ONCE, dtype=np.uint32)
            targets = (sources + 1) % nodes
        yield pl.DataFrame({"source": sources, "target": targets})


def from_a_pipe(nodes: int, edges: int, limit: list[str], scratch: Path) -> None:
    mapped, signal, result = scratch / "g.sgraph", scratch / "x.npy", scratch / "y.npy"
    print(f"{edges:.0e} edges on {nodes:.0e} nodes", *limit, flush=True)
    watched(["convert", "-", "-o", mapped, *limit], random_edges(nodes, edges))
    print(f"  the file has {mapped.stat().st_size / 1e9:.2f} GB", flush=True)
    watched(["info", mapped, *limit])
    x = np.random.default_rng(0).normal(size=nodes)
    np.save(signal, x)
    watched(["filter", mapped, "--signal", signal, *FILTER, "-o", result, *limit])

    # Nearly all eigenvalues of such a graph are close to 1, so e^(−2λ) scales noise by about e⁻².
    gain = np.linalg.norm(np.load(result)) / np.linalg.norm(x)
    agree(gain, np.exp(-2), 0.03)


def watched(arguments: list[object], tables: Iterator[pl.DataFrame] | None = None) -> None:
    """Runs a verb on the `tables`, and prints its time and the peaks of its memory."""
    start = time.perf_counter()
    command = [str(BINARY), *map(str, arguments), "--quiet"]
    child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
    threading.Thread(target=feed, args=(child.stdin, tables or []), daemon=True).start()
    # The first counts the pages of mapped files too, which the system can drop.
    peaks = {"VmHWM": 0, "RssAnon": 0}
    while child.poll() is None:
        status = Path(f"/proc/{child.pid}/status").read_text()
        for name, kibibytes in re.findall(r"(VmHWM|RssAnon):\s+(\d+)", status):
            peaks[name] = max(peaks[name], 1024 * int(kibibytes))
        time.sleep(0.01)
    if child.returncode:
        raise RuntimeError(f"{arguments[0]} failed")
    print(
        f"  {arguments[0]}: {time.perf_counter() - start:.1f} s, {peaks['VmHWM'] / 1e9:.2f} GB "
        f"resident, and {peaks['RssAnon'] / 1e9:.2f} GB without the files' pages",
        flush=True,
    )


def feed(pipe: IO[bytes], tables: Iterator[pl.DataFrame]) -> None:
    with pipe:
        for table in tables:
            table.write_csv(pipe, include_header=False)
