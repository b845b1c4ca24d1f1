"""One graph across Dask workers, beside one process. Needs the package with its extra `dask`.

The parts are `time`, `memory` and `traffic`.
"""

import multiprocessing
import re
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import dask.array
import dask.dataframe
import numpy as np
import pandas as pd
import spectral_gcn as sg
import spectral_gcn.dask
from distributed import Client, LocalCluster, wait

from .harness import agree, race, timed

SIGNALS = 16
DEGREE = 20
#: A mesh of side s has s² nodes and nearly 3s² edges.
SIDE_FOR_TEN_MILLION = 1827
SIDE_FOR_MEMORY = 4000
MEMORY_LIMIT = "2GB"


def run(parts: list[Path], scratch: Path, repeats: int) -> None:
    names = [part.name for part in parts] or ["time", "memory", "traffic"]
    if "time" in names:
        beside_two_threads(scratch, repeats)
    if "memory" in names:
        beside_one_memory(scratch)
    if "traffic" in names:
        boundaries(scratch)


def write_mesh(folder: Path, side: int, shuffled: bool = False) -> Path:
    """A grid with one diagonal in each square, as Parquet files."""
    folder.mkdir()
    count = side * side
    names = np.random.default_rng(0).permutation(count) if shuffled else np.arange(count)
    grid = names.reshape(side, side)
    for index, rows in enumerate(np.array_split(np.arange(side), 32)):
        above = rows[rows < side - 1]
        sources = grid[rows, :-1], grid[above], grid[above, :-1]
        targets = grid[rows, 1:], grid[above + 1], grid[above + 1, 1:]
        ends = [np.concatenate(each, axis=None) for each in (sources, targets)]
        table = pd.DataFrame({"source": ends[0], "target": ends[1]})
        table.to_parquet(folder / f"{index:02}.parquet")
    return folder


def cluster_of(workers: int, memory_limit: str | None = None) -> Any:
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        memory_limit=memory_limit,
        host="127.0.0.1",
        dashboard_address=None,
    )


def in_one_process(folder: Path) -> sg.Graph:
    return sg.Graph.from_edge_index(pd.read_parquet(folder).to_numpy().T, directed=False)


def signals_for(graph: sg.dask.Graph, columns_each: int = SIGNALS) -> Any:
    chunks = (graph.chunks, columns_each)
    return dask.array.random.default_rng(0).normal(size=(graph.node_count, SIGNALS), chunks=chunks)


def beside_two_threads(scratch: Path, repeats: int) -> None:
    folder = write_mesh(scratch / "mesh", SIDE_FOR_TEN_MILLION)
    whole = in_one_process(folder)
    with cluster_of(2) as cluster, Client(cluster):
        start = time.perf_counter()
        divided = sg.dask.Graph.from_edges(dask.dataframe.read_parquet(folder))
        print(f"{divided}: built in {time.perf_counter() - start:.1f} s")
        signals = signals_for(divided).persist()
        x = signals.compute()

        def on_workers() -> Any:
            result = divided.filter(signals, "heat:2", degree=DEGREE).persist()
            wait(result)
            return result

        def alone() -> Any:
            with sg.limits(threads=2):
                return whole.filter(x, "heat:2", method="chebyshev", degree=DEGREE)

        agree(on_workers().compute(), alone(), 1e-12)
        race("two workers", timed(on_workers), {"two threads": timed(alone)}, repeats)


def peak_memory() -> float:
    """This process's, in GB."""
    kibibytes = re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0]
    return 1024 * int(kibibytes) / 1e9


def peaks_of_one_process(folder: Path) -> str:
    graph = in_one_process(folder)
    for_the_graph = peak_memory()
    x = np.random.default_rng(0).normal(size=(graph.node_count, SIGNALS))
    graph.filter(x, "heat:2", method="chebyshev", degree=DEGREE)
    return f"{for_the_graph:.2f} GB for the graph, and {peak_memory():.2f} with the filter"


def beside_one_memory(scratch: Path) -> None:
    folder = write_mesh(scratch / "large", SIDE_FOR_MEMORY)
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as fresh:
        print("one process:", fresh.submit(peaks_of_one_process, folder).result())
    with cluster_of(4, MEMORY_LIMIT) as cluster, Client(cluster) as client:
        start = time.perf_counter()
        graph = sg.dask.Graph.from_edges(dask.dataframe.read_parquet(folder))
        built = time.perf_counter()
        print(f"{graph}: built in {built - start:.1f} s, with", peaks_of_workers(client))
        graph.filter(signals_for(graph, 4), "heat:2", degree=DEGREE).sum().compute()
        print(f"  filtered in {time.perf_counter() - built:.1f} s, with", peaks_of_workers(client))


def peaks_of_workers(client: Any) -> str:
    return ", ".join(f"{peak:.2f}" for peak in client.run(peak_memory).values()) + " GB"


def boundaries(scratch: Path) -> None:
    folder = write_mesh(scratch / "shuffled", 1000, shuffled=True)
    with cluster_of(4) as cluster, Client(cluster) as client:
        for division in ("ranges", "auto"):
            start = time.perf_counter()
            edges = dask.dataframe.read_parquet(folder)
            graph = sg.dask.Graph.from_edges(edges, division=division)
            seconds = time.perf_counter() - start
            print(f"{graph}, {division}: a boundary of {graph.boundary}, in {seconds:.1f} s")
            print(f"  a filter sends {traffic(graph, client) / 1e6:.0f} MB")


def traffic(graph: sg.dask.Graph, client: Any) -> int:
    """The bytes that the workers send each other for one filter, by Dask's own count."""

    def sent_so_far() -> int:
        each = client.run(lambda dask_worker: dask_worker.transfer_outgoing_bytes_total)
        return sum(each.values())

    signals = signals_for(graph).persist()
    wait(signals)
    before = sent_so_far()
    wait(graph.filter(signals, "heat:2", degree=DEGREE).persist())
    return sent_so_far() - before
