"""A DataFrame as a graph: a matrix or a list of edges.

The rules are the library's, in `src/data/table`. This describes a DataFrame to them.
"""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._jobs import tell
from ._names import Rows, header_of, holds_numbers, listed, reindexed, text


def as_matrix(table: Any, options: Mapping[str, Any]) -> Any:
    """The table with the same names in the same order on both axes, or None if it lists edges."""
    if options.get("source_column") is not None or options.get("target_column") is not None:
        return None
    table = reindexed(table)
    if not table.size:
        return None
    # `read_csv` leaves the names of a matrix's rows in its first column.
    if table.shape[1] == len(table) + 1 and _same_names(table.iloc[:, 0], table.columns[1:]):
        table = table.set_index(table.columns[0])

    axes = _axes(table)
    is_numeric = holds_numbers(table)
    entries = None
    if is_numeric and axes in ("rows named", "columns named"):
        entries = table.to_numpy(float, na_value=np.nan)
    is_labelled = table.columns.name is not None or table.index.dtype.kind not in "iu"
    kind = _native.table_kind(header_of(table), axes, is_numeric, is_labelled, entries)

    if kind == "edges":
        return None
    if kind == "ambiguous":
        remedy = "give a matrix the same names on both axes"
        if axes == "default":
            remedy = "pass .to_numpy()"
        raise ValueError(f"this table may be edges or a matrix; give `source_column`, or {remedy}")
    if axes in ("default", "same"):
        return table.iloc[:, Rows(list(table.index)).join(table.columns).row_of_label]
    names = table.index if axes == "rows named" else table.columns
    return table.set_axis(names, axis=0).set_axis(names, axis=1)


def _axes(table: Any) -> str:
    """How the index relates to the header, as one of the library's `Axes`."""
    if table.shape[1] != len(table):
        return "unrelated"
    if _same_names(table.index, table.columns):
        is_default = all(type(axis).__name__ == "RangeIndex" for axis in table.axes)
        return "default" if is_default else "same"
    if _counts_from_zero(table.index):
        return "columns named"
    if _counts_from_zero(table.columns):
        return "rows named"
    return "unrelated"


def _same_names(rows: Any, columns: Any) -> bool:
    return {text(label) for label in rows} == {text(label) for label in columns}


def _counts_from_zero(axis: Any) -> bool:
    return axis.dtype.kind == "i" and np.array_equal(axis, range(len(axis)))


class EdgeColumns(NamedTuple):
    """The Series that make a list of edges."""

    sources: Any
    targets: Any
    #: None if every edge has the weight 1.
    weights: Any


def edge_columns(table: Any, options: Mapping[str, Any]) -> EdgeColumns:
    """The columns that the options choose, or else those that would be read from a file."""
    source_name = options.get("source_column")
    target_name = options.get("target_column")
    # A saved index stays a column if the user chose it for one end of the edges.
    if not {source_name, target_name} & set(table.columns[:1]):
        table = reindexed(table)
    header = list(table.columns)
    source, target, weight = _native.edge_columns(
        header_of(table),
        _position(header, source_name),
        _position(header, target_name),
        _position(header, options.get("weight_column")),
    )
    weights = None if weight is None else table.iloc[:, weight]
    if options.get("unweighted") and weights is not None:
        # Weights that are not wanted may be text or missing, but 0 still means no edge.
        weights = None if weights.dtype.kind == "O" else weights.fillna(1)
    weighted = "" if weights is None else f', weighted by "{weights.name}"'
    tell([(False, f'edges from column "{header[source]}" to "{header[target]}"{weighted}')])
    return EdgeColumns(table.iloc[:, source], table.iloc[:, target], weights)


def _position(header: list[Hashable], name: Hashable | None) -> int | None:
    """The position of the column that the user chose, if any."""
    if name is None:
        return None
    if name not in header:
        raise ValueError(f'there is no column "{name}"; the table has {listed(header)}')
    return header.index(name)


class CodedEnds(NamedTuple):
    """The ends of edges, as positions among their names."""

    #: An Index of the different names.
    names: Any
    sources: NDArray[np.intp]
    targets: NDArray[np.intp]


def coded_ends(sources: Any, targets: Any) -> CodedEnds:
    """Finds the different names in two Series, and trims them as a file's cells are trimmed."""
    import pandas as pd

    if sources.dtype.kind != targets.dtype.kind:
        # A common type of two kinds of number would round large ones.
        sources = sources.astype(object)
        targets = targets.astype(object)
    ends = pd.concat([sources, targets])
    codes, names = pd.factorize(ends)
    if (codes < 0).any():
        raise ValueError(f"row {ends.index[np.argmin(codes)]} has no source or target")
    if names.dtype.kind == "O":
        trimmed = [name.strip() if isinstance(name, str) else name for name in names]
        names = pd.Index(trimmed, object, tupleize_cols=False)
    return CodedEnds(names, codes[: len(sources)], codes[len(sources) :])


def in_node_order(names: Any) -> list[Any]:
    """The labels of an Index, in the order of an edge list's nodes. Those spelled alike are one."""
    if names.dtype.kind in "iu":
        # The library sorts integers by value too, so they need not be spelled out.
        return list(names.sort_values().tolist())
    label_of_text = {}
    for label in names:
        spelling = text(label)
        is_whole_float = spelling != str(label)
        label_of_text[spelling] = int(label) if is_whole_float else label
    labels = list(label_of_text.values())
    return [labels[position] for position in _native.node_order(list(label_of_text))]
