"""Python's ways to hold a graph, each as nodes and entries."""

import os
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._jobs import tell
from ._names import Rows, is_instance, listed
from ._signals import numbers
from ._tables import as_matrix, coded, edge_columns, in_order


class Reading(TypedDict, total=False):
    """How a graph is read. `Graph` describes each."""

    directed: bool | None
    merge: str
    self_loops: str
    unweighted: bool
    largest_component: bool
    nodes: Sequence[Hashable] | str | os.PathLike[str] | None
    source_column: Hashable
    target_column: Hashable
    weight_column: Hashable
    format: str | None
    header: bool | None
    relation_column: str | None
    time_column: str | None
    period: float | None


_DEFAULTS = dict.fromkeys(Reading.__annotations__) | {
    "merge": "mean",
    "self_loops": "once",
    "unweighted": False,
    "largest_component": False,
}
_SHARED = {"directed", "merge", "self_loops", "unweighted", "largest_component"}


def completed(options: Reading, own: set[str] | None = None) -> dict[str, Any]:
    """What Rust takes. A source in memory applies its `own` options itself, and has no others."""
    for name, value in options.items():
        if name not in _DEFAULTS:
            raise TypeError(f"there is no option `{name}`")
        if own is not None and name not in _SHARED | own and value is not None:
            raise TypeError(f"`{name}` does not apply to this kind of graph")
    if own is None and not isinstance(options.get("nodes"), str | os.PathLike | None):
        raise TypeError("where the graph is a file, `nodes` is the path of another")
    return _DEFAULTS | {k: v for k, v in options.items() if own is None or k in _SHARED}


class Entries(NamedTuple):
    labels: Sequence[Any]
    edges: "_native.Triplets"
    #: None for a matrix, which is directed unless it is symmetric.
    directed: bool | None
    #: The options that were applied.
    used: set[str]


def entries_of(source: Any, options: Reading) -> Entries:
    if is_instance(source, "networkx", "Graph"):
        return _of_networkx(source, options)
    if is_instance(source, "pandas", "DataFrame"):
        if (matrix := as_matrix(source, options)) is None:
            return _of_table(source, options)
        return _of_matrix(matrix, list(matrix.index))._replace(used=set())
    return _of_matrix(source, options.get("nodes"))


def _edges(sources: ArrayLike, targets: ArrayLike, weights: Any) -> "_native.Triplets":
    ends = [np.require(own, np.int64, ["C", "A"]) for own in (sources, targets)]
    weights = np.ones(len(ends[0])) if weights is None else numbers(weights, "the weights")
    if weights.ndim != 1:
        raise ValueError(f"the weights have the shape {weights.shape}, and need one dimension")
    return ends[0], ends[1], weights


def _labels(nodes: Any, count: int | None = None) -> Sequence[Any]:
    if nodes is None:
        return range(count or 0)
    if isinstance(nodes, str | os.PathLike):
        raise TypeError("`nodes` is a file only where the graph is one; give a list")
    if isinstance(nodes, set | frozenset) or getattr(nodes, "ndim", 1) != 1:
        raise TypeError(f"`nodes` is a list of names in order, and no {type(nodes).__name__}")
    labels = nodes.tolist() if hasattr(nodes, "tolist") else list(nodes)
    if count not in (None, len(labels)):
        raise ValueError(f"`nodes` has {len(labels)} names for {count} nodes")
    return labels


def _of_matrix(source: Any, nodes: Any) -> Entries:
    is_sparse = is_instance(source, "scipy.sparse", "sparray", "spmatrix")
    if not is_sparse and not (hasattr(source, "__array__") or isinstance(source, list | tuple)):
        raise TypeError(
            "a graph is a path, a matrix, a NetworkX graph or a pandas table of edges, and not "
            f"{type(source).__name__}"
        )
    matrix: Any = source if is_sparse else numbers(source, "the matrix's entries")
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(
            f"the matrix has the shape {matrix.shape}, and only a square one is a graph; "
            "for pairs of indices use Graph.from_edge_index"
        )
    if is_sparse:
        matrix = canonical(matrix).tocoo(copy=False)
        edges = _edges(matrix.row, matrix.col, matrix.data)
    else:
        rows, columns = np.nonzero(matrix)
        edges = _edges(rows, columns, matrix[rows, columns])
    return Entries(_labels(nodes, matrix.shape[0]), edges, None, {"nodes"})


def canonical(matrix: Any) -> Any:
    """Compressed rows, with repeated entries added up as SciPy means them."""
    matrix = matrix.tocsr()
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return matrix


def of_edge_index(edge_index: Any, weights: Any, count: int | None, nodes: Any) -> Entries:
    pairs = np.asarray(edge_index)
    if pairs.ndim != 2 or len(pairs) != 2:
        raise ValueError(f"`edge_index` has the shape {pairs.shape}, and needs (2, edges)")
    if pairs.size and pairs.dtype.kind not in "iu":
        raise TypeError(f"`edge_index` must hold integers, and not {pairs.dtype}")
    if count is None and nodes is None:
        count = int(pairs.astype(np.int64, copy=False).max(initial=-1)) + 1
    return Entries(_labels(nodes, count), _edges(pairs[0], pairs[1], weights), None, {"nodes"})


def _of_networkx(graph: Any, options: Reading) -> Entries:
    attribute = options.get("weight_column")
    if options.get("directed") and not graph.is_directed():
        graph = graph.to_directed(as_view=True)
    if graph.is_multigraph() and "merge" not in options and len(set(graph.edges())) < graph.size():
        tell([(True, 'parallel edges are averaged; `merge="sum"` adds them up, as NetworkX does')])
    rows = {node: row for row, node in enumerate(graph)}
    edges = list(graph.edges(data="weight" if attribute is None else attribute))
    if attribute is not None and edges and all(edge[2] is None for edge in edges):
        raise ValueError(f'no edge has the attribute "{attribute}"')
    sources, targets = ([rows[edge[end]] for edge in edges] for end in (0, 1))
    weights = [1 if edge[2] is None else edge[2] for edge in edges]
    if options.get("unweighted"):
        weights = [weight != 0 for weight in weights]
    entries = _edges(sources, targets, weights)
    return Entries(list(rows), entries, graph.is_directed(), {"weight_column"})


def _of_table(table: Any, options: Reading) -> Entries:
    sources, targets, weights = edge_columns(table, options)
    (codes, distinct), nodes = coded(sources, targets), options.get("nodes")
    labels = in_order(distinct) if nodes is None else _labels(nodes)
    places = Rows(labels).find(distinct)
    if (places < 0).any():
        raise ValueError(f"`nodes` leaves out {listed(distinct[places < 0])}")
    own = {"nodes", "source_column", "target_column", "weight_column"}
    return Entries(labels, _edges(places[codes[0]], places[codes[1]], weights), False, own)
