"""Graphs of about a million nodes, as adjacency matrices with their nodes in random order."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial import Delaunay, KDTree


def finished(nodes: int, sources: Any, targets: Any, weights: Any = None) -> Any:
    """The largest component, without self-loops and repeats, in a random order."""
    apart = sources != targets
    weights = np.ones(len(sources)) if weights is None else weights
    arcs = scipy.sparse.csr_array(
        (weights[apart], (sources[apart], targets[apart])), shape=(nodes, nodes)
    )
    if (weights == 1).all():
        arcs.data[:] = 1
    adjacency = arcs.maximum(arcs.T).tocsr()
    adjacency.eliminate_zeros()
    _, components = connected_components(adjacency, directed=False)
    kept = np.flatnonzero(components == np.bincount(components).argmax())
    kept = np.random.default_rng(1).permutation(kept)
    return adjacency[kept][:, kept].tocsr()


def delaunay_edges(nodes: int) -> tuple[Any, Any, Any]:
    """Of uniform points in a 1 × 1.3 box, without the long edges along its border."""
    points = np.random.default_rng(0).random((nodes, 2)) * [1, 1.3]
    offsets, targets = Delaunay(points).vertex_neighbor_vertices
    sources = np.repeat(np.arange(nodes), np.diff(offsets))
    lengths = np.linalg.norm(points[sources] - points[targets], axis=1)
    kept = (sources < targets) & (lengths <= 10 / np.sqrt(nodes))
    return sources[kept], targets[kept], lengths[kept]


def triangulation(scale: float) -> Any:
    nodes = int(scale * 1_000_000)
    return finished(nodes, *delaunay_edges(nodes)[:2])


def roads(scale: float) -> Any:
    """The triangulation's minimum spanning tree, and a tenth of its other edges."""
    nodes = int(scale * 1_000_000)
    sources, targets, lengths = delaunay_edges(nodes)
    by_length = scipy.sparse.csr_array((lengths, (sources, targets)), shape=(nodes, nodes))
    tree = minimum_spanning_tree(by_length).tocoo()
    drawn = np.random.default_rng(2).random(len(sources)) < 0.1
    return finished(nodes, np.r_[tree.row, sources[drawn]], np.r_[tree.col, targets[drawn]])


def of_neighbours(points: Any, count: int) -> Any:
    """With the weights exp(−d² / mean(d)²), however small."""
    distances, neighbours = KDTree(points).query(points, count + 1, workers=-1)
    distances = distances[:, 1:].ravel()
    weights = np.exp(-((distances / distances.mean()) ** 2))
    sources = np.repeat(np.arange(len(points)), count)
    return finished(len(points), sources, neighbours[:, 1:].ravel(), weights)


def neighbours(scale: float) -> Any:
    return of_neighbours(np.random.default_rng(0).random((int(scale * 500_000), 3)), 10)


def cube(scale: float) -> Any:
    side = round(80 * scale ** (1 / 3))
    at = np.arange(side * (side - 1) * (side - 2)).reshape(side, side - 1, side - 2)
    sources = np.r_[at[1:].ravel(), at[:, 1:].ravel(), at[:, :, 1:].ravel()]
    targets = np.r_[at[:-1].ravel(), at[:, :-1].ravel(), at[:, :, :-1].ravel()]
    return finished(at.size, sources, targets)


def with_ends_drawn(chances: Any, edges: int) -> Any:
    generator = np.random.default_rng(0)
    sources, targets = generator.choice(len(chances), size=(2, edges), p=chances / chances.sum())
    return finished(len(chances), sources, targets)


def power_law(scale: float) -> Any:
    nodes = int(scale * 500_000)
    return with_ends_drawn((np.arange(nodes) + 10.0) ** -0.7, 3 * nodes)


def hubs() -> Any:
    """Degrees from 1 to thousands, which stretch the combinatorial Laplacian's spectrum."""
    return with_ends_drawn(np.arange(1.0, 100_001) ** -0.8, 400_000)


def outliers() -> Any:
    """Normal points in the plane, whose weights span hundreds of orders of magnitude."""
    return of_neighbours(np.random.default_rng(0).normal(size=(100_000, 2)), 8)


#: Each takes its size as a multiple of the usual one.
GRAPHS: dict[str, Callable[[float], Any]] = {
    "roads": roads,
    "triangulation": triangulation,
    "neighbours": neighbours,
    "cube": cube,
    "power-law": power_law,
}


def chosen(names: list[Path]) -> dict[str, Callable[[float], Any]]:
    """The graphs of these names, or else all."""
    return {str(name): GRAPHS[str(name)] for name in names} or GRAPHS


def saved(adjacency: Any, scratch: Path) -> Path:
    scipy.sparse.save_npz(scratch / "graph.npz", adjacency, compressed=False)
    return scratch / "graph.npz"


def laplacian_of(adjacency: Any, shift: float = 0) -> Any:
    """D − A + shift·I, with the 32-bit indices that the peers take."""
    matrix = scipy.sparse.csr_matrix(
        scipy.sparse.diags_array(adjacency.sum(axis=1) + shift) - adjacency
    )
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    return matrix
