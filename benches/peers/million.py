"""The 16 lowest eigenpairs to 1e-8 of graphs of about a million nodes, each beside its fastest peer.

CHOLMOD is conda-forge's scikit-sparse. Without it, shift-invert runs on SuperLU.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import apxchol
import numpy as np
import pyamg
import scipy.sparse
from scipy.sparse.linalg import LinearOperator, eigsh, lobpcg, splu

from .harness import agree, race, spectral, timed
from .large_graphs import chosen, laplacian_of, saved

COUNT = 16
TOLERANCE = 1e-8
SHIFT = 1e-9


def normalized(adjacency: Any) -> Any:
    """D^-½ A D^-½."""
    scale = scipy.sparse.diags_array(adjacency.sum(axis=1) ** -0.5)
    return scipy.sparse.csr_array(scale @ adjacency @ scale)


def normalized_laplacian(adjacency: Any) -> Any:
    return scipy.sparse.csr_array(
        scipy.sparse.eye_array(adjacency.shape[0]) - normalized(adjacency)
    )


def shift_invert(adjacency: Any) -> Any:
    laplacian = normalized_laplacian(adjacency)
    shifted = scipy.sparse.csc_array(laplacian + SHIFT * scipy.sparse.eye_array(laplacian.shape[0]))
    try:
        from sksparse.cholmod import cho_factor

        factor = cho_factor(shifted, order="amd")
    except ImportError:
        print("scikit-sparse is missing, so this is SuperLU")
        symmetric = {"diag_pivot_thresh": 0, "options": {"SymmetricMode": True}}
        factor = splu(shifted, permc_spec="MMD_AT_PLUS_A", **symmetric)
    inverse = LinearOperator(shifted.shape, factor.solve, dtype=float)
    return eigsh(laplacian, COUNT, sigma=-SHIFT, OPinv=inverse, tol=TOLERANCE)[0]


def preconditioned(adjacency: Any, inverse: Callable[[Any], Any]) -> Any:
    """LOBPCG beside the null vector, for an approximate `inverse` of D − A on one vector."""
    roots = np.sqrt(adjacency.sum(axis=1))
    preconditioner = LinearOperator(
        adjacency.shape, lambda x: roots * inverse(roots * x.ravel()), dtype=float
    )
    # The one pair to spare completes a cluster of eigenvalues, and so saves steps.
    start = np.random.default_rng(0).standard_normal((len(roots), COUNT))
    null = (roots / np.linalg.norm(roots))[:, None]
    laplacian = normalized_laplacian(adjacency)
    values, _ = lobpcg(
        laplacian, start, M=preconditioner, Y=null, tol=TOLERANCE, maxiter=300, largest=False
    )
    return np.r_[0, np.sort(values)[:-1]]


def lobpcg_with_apxchol(adjacency: Any) -> Any:
    factor = apxchol.factorize(laplacian_of(adjacency), keep_factor=False)
    return preconditioned(adjacency, factor.apply)


def lobpcg_with_pyamg(adjacency: Any) -> Any:
    hierarchy = pyamg.smoothed_aggregation_solver(laplacian_of(adjacency, SHIFT))
    return preconditioned(adjacency, hierarchy.aspreconditioner().matvec)


def arpack(adjacency: Any) -> Any:
    return 1 - eigsh(normalized(adjacency), COUNT, which="LA", tol=TOLERANCE)[0]


PEERS = {
    "roads": shift_invert,
    "triangulation": shift_invert,
    "neighbours": lobpcg_with_apxchol,
    "cube": lobpcg_with_pyamg,
    "power-law": arpack,
}


def lowest(graph: Path, scratch: Path, *flags: object) -> float:
    values = scratch / "values.npy"
    return spectral("fourier", graph, "-k", COUNT, "--tol", TOLERANCE, *flags, "-o", values).compute


def run(names: list[Path], scratch: Path, repeats: int) -> None:
    for name, make in chosen(names).items():
        compare(name, make(1), scratch, repeats)


def compare(name: str, adjacency: Any, scratch: Path, repeats: int) -> None:
    graph = saved(adjacency, scratch)

    def theirs() -> None:
        agree(np.load(scratch / "values.npy")[:, 0], np.sort(PEERS[name](adjacency)), 1e-9)

    peers = {PEERS[name].__name__: timed(theirs)}
    race(f"{name}, {COUNT} lowest", lambda: lowest(graph, scratch), peers, repeats)
