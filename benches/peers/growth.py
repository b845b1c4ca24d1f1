"""How the time of the 16 lowest eigenpairs and of one solve grows with the graph, and two hard graphs."""

import statistics
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from .harness import spectral
from .large_graphs import chosen, hubs, outliers, saved
from .million import lowest

#: The sizes, as multiples of those of the `million` suite.
SCALES = (0.1, 1, 10)


def median(work: Callable[[], float], repeats: int) -> float:
    return statistics.median(work() for _ in range(repeats))


def on_noise(verb: str, graph: Path, nodes: int, scratch: Path) -> float:
    np.save(scratch / "b.npy", np.random.default_rng(0).standard_normal(nodes))
    return spectral(verb, graph, "--signal", scratch / "b.npy", "-o", scratch / "x.npy").compute


def run(names: list[Path], scratch: Path, repeats: int) -> None:
    if not names:
        hard_graphs(scratch)
    for name, make in chosen(names).items():
        for scale in SCALES:
            adjacency = make(scale)
            nodes, graph = adjacency.shape[0], saved(adjacency, scratch)
            del adjacency
            pairs = median(partial(lowest, graph, scratch), repeats)
            solve = median(partial(on_noise, "solve", graph, nodes, scratch), repeats)
            print(
                f"{name}, {nodes} nodes: 16 lowest {pairs:.2f} s, solve {solve:.2f} s", flush=True
            )


def hard_graphs(scratch: Path) -> None:
    ten_lowest = ("-k", 10, "-o", scratch / "values.npy")
    graph = saved(hubs(), scratch)
    seconds = spectral("fourier", graph, "--laplacian", "combinatorial", *ten_lowest).compute
    print(f"hubs, 10 lowest of D − A: {seconds:.2f} s")
    adjacency = outliers()
    graph = saved(adjacency, scratch)
    print(f"outliers, 10 lowest: {spectral('fourier', graph, *ten_lowest).compute:.2f} s")
    print(f"outliers, denoise: {on_noise('denoise', graph, adjacency.shape[0], scratch):.2f} s")
