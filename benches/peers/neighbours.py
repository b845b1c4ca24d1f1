"""The graph of nearest neighbours in 128 dimensions, beside scikit-learn's exact search."""

from pathlib import Path

import numpy as np
from sklearn.neighbors import kneighbors_graph

from .harness import matrix, race, spectral, timed

NEIGHBOURS = 10


def run(_: list[Path], scratch: Path, repeats: int) -> None:
    for count in (10_000, 100_000):
        compare(count, scratch, repeats)


def compare(count: int, scratch: Path, repeats: int) -> None:
    points = np.random.default_rng(0).normal(size=(count, 128))
    file, graph = scratch / "points.npy", scratch / "graph.csv"
    np.save(file, points)
    found = {}

    def theirs() -> None:
        found["edges"] = kneighbors_graph(points, NEIGHBOURS, mode="distance", n_jobs=-1) > 0

    def ours() -> float:
        return spectral("knn", file, "-k", NEIGHBOURS, "-o", graph).compute

    race(f"{count} points", ours, {"scikit-learn": timed(theirs)}, repeats)
    if ((matrix(graph, "adjacency", scratch) > 0) != found["edges"] + found["edges"].T).nnz:
        raise RuntimeError("the neighbours differ")
