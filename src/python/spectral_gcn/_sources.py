"""Python's ways to hold a graph, each as nodes and entries."""

import os
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._jobs import tell
from ._names import Rows, is_instance, listed, text
from ._signals import numbers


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
        return _of_networkx(source, options.get("weight_column"), options.get("unweighted", False))
    if is_instance(source, "pandas", "DataFrame"):
        if source.shape[0] != source.shape[1]:
            return _of_table(source, options)
        rows, columns = ({text(label) for label in axis} for axis in source.axes)
        if rows != columns or options.get("source_column") is not None:
            return _of_table(source, options)
        if len(rows) <= 3 and all(is_instance(own, "pandas", "RangeIndex") for own in source.axes):
            raise ValueError(
                "this table may be edges or a matrix; give `source_column`, or pass .to_numpy()"
            )
        places = Rows(list(source.index)).places(source.columns)
        matrix = _of_matrix(source.iloc[:, np.argsort(places)], list(source.index))
        return matrix._replace(used=set())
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
        count = int(pairs.max(initial=-1)) + 1
    return Entries(_labels(nodes, count), _edges(pairs[0], pairs[1], weights), None, {"nodes"})


def _of_networkx(graph: Any, attribute: Hashable, unweighted: bool) -> Entries:
    rows = {node: row for row, node in enumerate(graph)}
    edges = list(graph.edges(data="weight" if attribute is None else attribute))
    if attribute is not None and edges and all(edge[2] is None for edge in edges):
        raise ValueError(f'no edge has the attribute "{attribute}"')
    sources, targets = ([rows[edge[end]] for edge in edges] for end in (0, 1))
    weights = None if unweighted else [1 if edge[2] is None else edge[2] for edge in edges]
    entries = _edges(sources, targets, weights)
    return Entries(list(rows), entries, graph.is_directed(), {"weight_column"})


def _columns(table: Any, options: Reading) -> tuple[int, int, int | None]:
    """The places of the source, the target and the weight, by the rules for a file's header."""
    header = list(table.columns)
    found = _native.usual_columns([str(name) for name in header])
    for role, option in enumerate(("source_column", "target_column", "weight_column")):
        if (name := options.get(option)) is not None:
            if name not in header:
                raise ValueError(f'there is no column "{name}"; the table has {listed(header)}')
            found = [None if own == header.index(name) else own for own in found]
            found[role] = header.index(name)
    free = (column for column in range(len(header)) if column not in found)
    source, target = (next(free, None) if own is None else own for own in found[:2])
    if source is None or target is None:
        raise ValueError("a table of edges needs a column of sources and one of targets")
    weight = next(free, None) if found == [None] * 3 else found[2]
    return source, target, weight


def _of_table(table: Any, options: Reading) -> Entries:
    import pandas as pd

    source, target, weight = _columns(table, options)
    if options.get("unweighted") and weight is not None and table.dtypes.iloc[weight].kind == "O":
        weight = None
    used = "" if weight is None else f', weighted by "{table.columns[weight]}"'
    tell(
        [(False, f'edges from column "{table.columns[source]}" to "{table.columns[target]}"{used}')]
    )
    codes, distinct = pd.factorize(pd.concat([table.iloc[:, source], table.iloc[:, target]]))
    if (codes < 0).any():
        raise ValueError(
            f"row {table.index[np.argmin(codes) % len(table)]} has no source or target"
        )
    nodes = options.get("nodes")
    labels = _sorted(distinct) if nodes is None else _labels(nodes)
    places = Rows(labels).find(distinct)
    if (places < 0).any():
        raise ValueError(f"`nodes` leaves out {listed(distinct[places < 0])}")
    sources, targets = places[codes].reshape(2, -1)
    edges = _edges(sources, targets, None if weight is None else table.iloc[:, weight])
    own = {"nodes", "source_column", "target_column", "weight_column"}
    return Entries(labels, edges, False, own)


def _sorted(distinct: Any) -> list[Any]:
    """As an edge list's nodes are: as numbers if all are integers, and otherwise as text."""
    if distinct.dtype.kind in "iu":
        return list(distinct.sort_values().tolist())
    by_text = {text(own): int(own) if text(own) != str(own) else own for own in distinct}
    names = sorted(by_text)
    if all(name.lstrip("+-").isdecimal() for name in names):
        names.sort(key=int)
    return [by_text[name] for name in names]
