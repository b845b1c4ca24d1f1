"""The rows on SciPy and scikit-learn."""

from pathlib import Path
from typing import Any

import numpy as np
import spectral_gcn as sg
from scipy import linalg, sparse
from scipy.sparse import csgraph
from sklearn.cluster import SpectralClustering
from sklearn.manifold import spectral_embedding
from sklearn.metrics import adjusted_rand_score

from .page import Row, checks
from .support import NODES, adjacency, common_scope, differ, same, two_components, with_signs_of


def scope(scratch: Path) -> dict[str, Any]:
    weights = adjacency(loops=True)
    graph = sg.Graph(weights)
    return common_scope() | {
        "csgraph": csgraph,
        "linalg": linalg,
        "sparse": sparse,
        "SpectralClustering": SpectralClustering,
        "spectral_embedding": spectral_embedding,
        "A": weights,
        "g": graph,
        "L": graph.matrix("normalized"),
        "I": sparse.eye_array(NODES, format="csr"),
    }


@checks("csgraph.laplacian(A, normed=True)")
def laplacian(row: Row) -> None:
    differ(row.scope["L"], row.theirs())
    isolated = sparse.block_diag([row.scope["A"], [[0]], [[2]]], "csr")
    same(row.ours(A=isolated), row.theirs())


@checks("linalg.eigh(L.toarray())")
def decomposition(row: Row) -> None:
    (values, vectors), only_values = row.theirs()
    spectrum, eigenvalues = row.ours()
    same(spectrum.eigenvalues, values)
    same(with_signs_of(spectrum.eigenvectors, vectors), vectors)
    same(eigenvalues, only_values)


@checks('sparse.linalg.eigsh(L, k, which="SM")')
def lowest(row: Row) -> None:
    values, vectors = row.theirs()
    spectrum = row.ours()
    same(spectrum.eigenvalues, values)
    same(with_signs_of(spectrum.eigenvectors, vectors), vectors)


@checks("sparse.linalg.expm_multiply(-t * L, x)", "sparse.linalg.spsolve(I + tau * L, x)")
def equal(row: Row) -> None:
    same(row.ours(), row.theirs())


@checks('SpectralClustering(k, affinity="precomputed").fit_predict(A)')
def clusters(row: Row) -> None:
    group = np.arange(100) % row.scope["k"]
    chance = np.where(group[:, None] == group, 0.6, 0.01)
    upper = np.triu(np.random.default_rng(0).random(chance.shape) < chance, 1)
    weights = (upper | upper.T).astype(float)
    theirs = row.theirs(A=weights)
    for ours in row.ours(g=sg.Graph(weights)):
        assert adjusted_rand_score(ours, theirs) == 1


@checks("spectral_embedding(A, n_components=k)")
def embedding(row: Row) -> None:
    theirs = row.theirs()
    same(with_signs_of(row.ours(), theirs), theirs)
    with_loops = row.scope["g"].embed(row.scope["k"], laplacian="random-walk")
    differ(with_signs_of(with_loops, theirs), theirs)
    theirs = row.theirs(A=two_components(row.scope["A"]))
    differ(with_signs_of(row.ours(), theirs), theirs)
