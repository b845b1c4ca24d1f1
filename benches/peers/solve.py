"""One and 16 solves with D − A to 1e-8, set-up included, beside apxchol and PyAMG."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import apxchol
import numpy as np
import pyamg

from .harness import race, spectral, timed
from .large_graphs import chosen, laplacian_of, saved

TOLERANCE = 1e-8
#: PyAMG needs a definite matrix. This is far below the tolerance.
SHIFT = 1e-13
#: The graphs and counts at which it has a chance. It breaks down on the roads, its levels fill in on
#: the power law, and elsewhere each further solve takes it several times as long as apxchol.
WITH_PYAMG = [("triangulation", 1), ("neighbours", 1), ("cube", 1), ("cube", 16)]


def by_apxchol(adjacency: Any, b: Any) -> Any:
    solver = apxchol.factorize(laplacian_of(adjacency), keep_factor=False)
    return np.column_stack([solver.solve(column, TOLERANCE).x for column in b.T])


def by_pyamg(adjacency: Any, b: Any) -> Any:
    hierarchy = pyamg.smoothed_aggregation_solver(laplacian_of(adjacency, SHIFT))
    return np.column_stack([hierarchy.solve(column, tol=TOLERANCE, accel="cg") for column in b.T])


def run(names: list[Path], scratch: Path, repeats: int) -> None:
    for name, make in chosen(names).items():
        adjacency = make(1)
        for count in (1, 16):
            compare(name, adjacency, count, scratch, repeats)


def compare(name: str, adjacency: Any, count: int, scratch: Path, repeats: int) -> None:
    graph = saved(adjacency, scratch)
    laplacian = laplacian_of(adjacency)
    b = np.asfortranarray(np.random.default_rng(0).standard_normal((adjacency.shape[0], count)))
    b -= b.mean(axis=0)
    np.save(scratch / "b.npy", b)

    def check(x: Any) -> None:
        residual = (np.linalg.norm(b - laplacian @ x, axis=0) / np.linalg.norm(b, axis=0)).max()
        if not residual <= 2 * TOLERANCE:
            raise RuntimeError(f"a residual of {residual:.1e} is left")

    def ours() -> float:
        done = spectral("solve", graph, "--signal", scratch / "b.npy", "-o", scratch / "x.npy")
        check(np.load(scratch / "x.npy"))
        return done.compute

    def theirs(solver: Callable[[Any, Any], Any]) -> float:
        solutions = []
        seconds = timed(lambda: solutions.append(solver(adjacency, b)))()
        check(solutions[0])
        return seconds

    peers: dict[str, Callable[[], float]] = {"apxchol": partial(theirs, by_apxchol)}
    if (name, count) in WITH_PYAMG:
        peers["PyAMG"] = partial(theirs, by_pyamg)
    race(f"{name}, {count} to solve", ours, peers, repeats)
