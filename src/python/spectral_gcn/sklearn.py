"""Estimators for scikit-learn's pipelines. It needs the extra `spectral-gcn[sklearn]`.

With the `affinity` "nearest_neighbors", each row of X is joined to its `n_neighbors` nearest, with
weights that adapt to the density. With "precomputed", X is an adjacency matrix.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data

from ._graph import Graph

__all__ = ["SpectralClustering", "SpectralEmbedding"]


class _OnGraph(BaseEstimator):
    affinity: str
    n_neighbors: int

    def _graph_of(self, X: Any) -> Graph:
        if self.affinity not in ("nearest_neighbors", "precomputed"):
            raise ValueError(
                f'`affinity` is {self.affinity!r}, and must be "nearest_neighbors" or "precomputed"'
            )
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, ensure_min_samples=2)
        if self.affinity == "precomputed":
            return Graph(X, self_loops="drop")
        points = X.toarray() if issparse(X) else X
        return Graph.knn(points, min(self.n_neighbors, len(points) - 1), sigma="local")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = self.affinity == "precomputed"
        return tags


class SpectralClustering(ClusterMixin, _OnGraph):
    """`Graph.cluster`. With `n_clusters=None` it chooses their number.

    After `fit`, `labels_` has each row's cluster. A stray small component that is left out of the
    `n_clusters` has −1, as noise does in scikit-learn.
    """

    def __init__(
        self,
        n_clusters: int | None = 8,
        *,
        affinity: str = "nearest_neighbors",
        n_neighbors: int = 10,
        objective: str = "modularity",
        random_state: Any = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.affinity = affinity
        self.n_neighbors = n_neighbors
        self.objective = objective
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> SpectralClustering:
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(1 << 30)
        labels = self._graph_of(X).cluster(
            self.n_clusters, seed=int(seed), objective=self.objective
        )
        self.labels_ = (
            labels if self.n_clusters is None else np.where(labels < self.n_clusters, labels, -1)
        )
        return self


class SpectralEmbedding(_OnGraph):
    """`Graph.embed` with the random-walk Laplacian. After `fit`, `embedding_` has the coordinates.

    The result is canonical, so `random_state` is taken and changes nothing.
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        affinity: str = "nearest_neighbors",
        n_neighbors: int = 10,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.affinity = affinity
        self.n_neighbors = n_neighbors
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> SpectralEmbedding:
        self.embedding_ = self._graph_of(X).embed(self.n_components, laplacian="random-walk")
        return self

    def fit_transform(self, X: Any, y: Any = None) -> NDArray[np.float64]:
        return self.fit(X).embedding_
