"""Python's ways to hold a graph, each as nodes and entries."""

import os
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._frames import as_data_frame, is_instance
from ._jobs import tell
from ._names import Rows, listed
from ._pyg import as_data, edge_index_of, is_data
from ._signals import numbers
from ._tables import as_matrix, coded_ends, edge_columns, in_node_order
from ._tensors import untensored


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
    "self_loops": "once",
    "unweighted": False,
    "largest_component": False,
}
#: The options that Rust applies to a graph from any source.
_COMMON = {"directed", "merge", "self_loops", "unweighted", "largest_component"}


def completed(options: Reading, applied: set[str] | None = None) -> dict[str, Any]:
    """The options as Rust takes them, with the defaults filled in.

    A file may have any. A source in memory may have the common ones, and those that were `applied`
    as it was turned into entries.
    """
    for name, value in options.items():
        if name not in _DEFAULTS:
            raise TypeError(f"there is no option `{name}`")
        if applied is not None and name not in _COMMON | applied and value is not None:
            raise TypeError(f"`{name}` does not apply to this kind of graph")
    if applied is not None:
        return _DEFAULTS | {name: value for name, value in options.items() if name in _COMMON}
    if not isinstance(options.get("nodes"), str | os.PathLike | None):
        raise TypeError("where the graph is a file, `nodes` is the path of another")
    return _DEFAULTS | dict(options)


class Entries(NamedTuple):
    """A graph in memory, as Rust builds it."""

    #: The nodes, in order.
    labels: Sequence[Any]
    #: The positions of each edge's ends among the labels, and its weight.
    edges: "_native.Triplets"
    #: None for a matrix, which is directed unless it is symmetric.
    directed: bool | None
    #: The options that were applied.
    used: set[str]


def entries_of(source: Any, options: Reading) -> Entries:
    """The entries of a NetworkX graph, PyG's `Data`, a DataFrame or a matrix."""
    source = as_data(source)
    if is_data(source):
        return of_edge_index(
            edge_index_of(source), source.edge_weight, source.num_nodes, options.get("nodes")
        )
    if is_instance(source, "networkx", "Graph"):
        return _of_networkx(source, options)
    source = as_data_frame(source)
    if not is_instance(source, "pandas", "DataFrame"):
        return _of_matrix(source, options.get("nodes"))
    matrix = as_matrix(source, options)
    if matrix is None:
        return _of_table(source, options)
    # The index names the nodes, so the option `nodes` does not apply.
    return _of_matrix(matrix, list(matrix.index))._replace(used=set())


def _edges(sources: ArrayLike, targets: ArrayLike, weights: Any) -> "_native.Triplets":
    """Arrays that Rust can borrow. Without `weights`, each is 1."""
    rows = np.require(sources, np.int64, ["C_CONTIGUOUS", "ALIGNED"])
    columns = np.require(targets, np.int64, ["C_CONTIGUOUS", "ALIGNED"])
    weights = np.ones(len(rows)) if weights is None else numbers(weights, "the weights")
    if weights.ndim != 1:
        raise ValueError(f"the weights have the shape {weights.shape}, and need one dimension")
    return rows, columns, weights


def _labels(nodes: Any, count: int | None = None) -> Sequence[Any]:
    """The option `nodes` as a list, of `count` labels if that is known. By default they count."""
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
    """The entries of a square matrix, dense or sparse."""
    is_sparse = is_instance(source, "scipy.sparse", "sparray", "spmatrix")
    if not is_sparse and not (hasattr(source, "__array__") or isinstance(source, list | tuple)):
        raise TypeError(
            "a graph is a path, a matrix, a NetworkX graph or a table of edges, and not "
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
    """The entries of PyTorch Geometric's pairs of indices, among `count` nodes if that is given."""
    if not (hasattr(edge_index, "__array__") or isinstance(edge_index, Sequence)):
        raise TypeError(f"`edge_index` is two rows of indices, and no {type(edge_index).__name__}")
    pairs = np.asarray(untensored(edge_index))
    if pairs.ndim != 2 or len(pairs) != 2:
        raise ValueError(f"`edge_index` has the shape {pairs.shape}, and needs (2, edges)")
    if pairs.size and pairs.dtype.kind not in "iu":
        raise TypeError(f"`edge_index` must hold integers, and not {pairs.dtype}")
    if count is None and nodes is None:
        count = int(pairs.astype(np.int64, copy=False).max(initial=-1)) + 1
    return Entries(_labels(nodes, count), _edges(pairs[0], pairs[1], weights), None, {"nodes"})


def _of_networkx(graph: Any, options: Reading) -> Entries:
    """The entries of a NetworkX graph. An edge without a weight has 1."""
    attribute = options.get("weight_column")
    if options.get("directed") and not graph.is_directed():
        graph = graph.to_directed(as_view=True)
    if graph.is_multigraph() and "merge" not in options and len(set(graph.edges())) < graph.size():
        tell([(True, 'parallel edges are averaged; `merge="sum"` adds them up, as NetworkX does')])
    rows = {node: row for row, node in enumerate(graph)}
    edges = list(graph.edges(data="weight" if attribute is None else attribute))
    if attribute is not None and edges and all(weight is None for _, _, weight in edges):
        raise ValueError(f'no edge has the attribute "{attribute}"')
    sources = [rows[source] for source, _, _ in edges]
    targets = [rows[target] for _, target, _ in edges]
    weights = [1 if weight is None else weight for _, _, weight in edges]
    if options.get("unweighted"):
        weights = [weight != 0 for weight in weights]
    entries = _edges(sources, targets, weights)
    return Entries(list(rows), entries, graph.is_directed(), {"weight_column"})


def _of_table(table: Any, options: Reading) -> Entries:
    """The entries of a DataFrame with a row per edge."""
    columns = edge_columns(table, options)
    ends = coded_ends(columns.sources, columns.targets)
    nodes = options.get("nodes")
    labels = in_node_order(ends.names) if nodes is None else _labels(nodes)
    node_of_name = Rows(labels).find(ends.names)
    if (node_of_name < 0).any():
        raise ValueError(f"`nodes` leaves out {listed(ends.names[node_of_name < 0])}")
    edges = _edges(node_of_name[ends.sources], node_of_name[ends.targets], columns.weights)
    applied = {"nodes", "source_column", "target_column", "weight_column"}
    return Entries(labels, edges, False, applied)
