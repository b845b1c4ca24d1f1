"""The graphs that the rows are tried on, and ways to compare answers."""

from typing import Any

import numpy as np
import scipy.sparse
import spectral_gcn as sg

NODES = 30


def adjacency(*, loops: bool = False, weighted: bool = True, seed: int = 0) -> Any:
    """A ring with random chords, so that it is connected and no eigenvalue is repeated."""
    random = np.random.default_rng(seed)
    upper = np.triu(random.random((NODES, NODES)) < 0.12, 1) | np.eye(NODES, k=1, dtype=bool)
    upper[0, -1] = True
    weights = upper * (random.uniform(0.5, 2, upper.shape) if weighted else 1.0)
    diagonal = np.diag(np.arange(NODES) % 3 == 0) * float(loops)
    return scipy.sparse.csr_matrix(weights + weights.T + diagonal)


def two_components(matrix: Any) -> Any:
    return scipy.sparse.block_diag([matrix, adjacency(weighted=False, seed=1)], "csr")


def common_scope() -> dict[str, Any]:
    """What spectral offers, and the numbers that rows use."""
    x = np.random.default_rng(2).normal(size=NODES)
    names = {name: getattr(sg, name) for name in ("Graph", "Dataset", "Model", "train", "download")}
    return names | {"np": np, "x": x, "k": 4, "t": 3.0, "tau": 0.7}


def _dense(values: Any) -> Any:
    if hasattr(values, "detach"):
        return values.detach().numpy()
    return values.toarray() if scipy.sparse.issparse(values) else np.asarray(values)


def distance(ours: Any, theirs: Any) -> float:
    ours, theirs = _dense(ours), _dense(theirs)
    assert ours.shape == theirs.shape, f"the shapes are {ours.shape} and {theirs.shape}"
    return float(np.abs(ours - theirs).max())


def same(ours: Any, theirs: Any, tolerance: float = 1e-7) -> None:
    """The default is a few times the error that a filter is allowed."""
    error = distance(ours, theirs)
    assert error <= tolerance, f"the answers differ by {error:.1e}"


def differ(ours: Any, theirs: Any) -> None:
    """For a difference that the page states. It must be far above any rounding."""
    assert distance(ours, theirs) > 1e-2, "the answers are the same"


def with_signs_of(vectors: Any, others: Any) -> Any:
    return _dense(vectors) * np.sign((_dense(vectors) * _dense(others)).sum(0))
