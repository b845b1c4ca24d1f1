"""The dense decomposition, beside LAPACK's divide and conquer in OpenBLAS and in MKL."""

from pathlib import Path
from typing import Any

import numpy as np
import scipy.linalg
import torch

from .graphs import random_graph
from .harness import Peers, agree, matrix, race, spectral, timed


def run(graphs: list[Path], scratch: Path, repeats: int) -> None:
    for graph in graphs or [random_graph(scratch, n, 8 * n) for n in (200, 1000, 5000)]:
        compare(graph, scratch, repeats)


def compare(graph: Path, scratch: Path, repeats: int) -> None:
    laplacian = matrix(graph, "normalized", scratch).toarray(order="F")
    signal, result = scratch / "x.npy", scratch / "y.npy"
    np.save(signal, np.ones(len(laplacian)))

    def ours(*options: object) -> float:
        return spectral("fourier", graph, "--undirected", "-o", result, *options).compute

    expected = np.linalg.eigvalsh(laplacian)
    for options in [("--signal", signal), ()]:
        ours(*options)
        agree(np.load(result)[:, 0], expected, 1e-12)
    with_vectors, without = lapack(laplacian)
    race(f"{graph.name}, full basis", lambda: ours("--signal", signal), with_vectors, repeats)
    race(f"{graph.name}, eigenvalues", ours, without, repeats)


def lapack(laplacian: Any) -> tuple[Peers, Peers]:
    """The peers with eigenvectors, and without."""
    tensor = torch.from_numpy(laplacian)
    with_vectors = {
        "OpenBLAS": timed(lambda: scipy.linalg.eigh(laplacian, driver="evd", check_finite=False)),
        "MKL": timed(lambda: torch.linalg.eigh(tensor)),
    }
    without = {
        "OpenBLAS": timed(lambda: np.linalg.eigvalsh(laplacian)),
        "MKL": timed(lambda: torch.linalg.eigvalsh(tensor)),
    }
    return with_vectors, without
