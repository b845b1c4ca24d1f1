"""16 clusters, beside each of scikit-learn's solvers, with the modularity that each reaches."""

import warnings
from functools import partial
from pathlib import Path

import numpy as np
import scipy.sparse
from sklearn.cluster import spectral_clustering

from .graphs import block_model
from .harness import matrix, race, spectral, timed
from .quality.clusters import describe

COUNT = 16


def run(graphs: list[Path], scratch: Path, repeats: int) -> None:
    warnings.filterwarnings("ignore")
    for graph in graphs or [block_model(scratch, 4000)]:
        compare(graph, scratch, repeats)


def compare(graph: Path, scratch: Path, repeats: int) -> None:
    adjacency = scipy.sparse.csr_matrix(matrix(graph, "adjacency", scratch))
    found = {}

    def theirs(solver: str) -> None:
        labels = spectral_clustering(
            adjacency, n_clusters=COUNT, eigen_solver=solver, random_state=0
        )
        found[solver] = labels

    def ours() -> float:
        done = spectral("cluster", graph, "-k", COUNT, "-o", scratch / "labels.npy")
        found["spectral"] = np.load(scratch / "labels.npy")[:, 0]
        return done.compute

    solvers = ("lobpcg", "amg", "arpack")
    race(graph.name, ours, {name: timed(partial(theirs, name)) for name in solvers}, repeats)
    for name, labels in found.items():
        describe(name, adjacency, labels.astype(int))
