"""Whether a DataFrame is a matrix or a list of edges, and what its columns mean."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._jobs import tell
from ._names import Rows, listed, reindexed, text

_ENDS = ("source_column", "target_column")


def as_matrix(table: Any, options: Mapping[str, Any]) -> Any:
    """The table with the same names in the same order on both axes, or None if it lists edges."""
    table = reindexed(table)
    if any(options.get(end) is not None for end in _ENDS) or not table.size:
        return None
    if table.shape[1] == len(table) + 1 and _alike(table.iloc[:, 0], table.columns[1:]):
        table = table.set_index(table.columns[0])
    n, counting = len(table), [_counts(axis) for axis in table.axes]
    if table.shape[1] == n and _alike(*table.axes):
        if n <= 3 and all(type(axis).__name__ == "RangeIndex" for axis in table.axes):
            raise ValueError(
                "this table may be edges or a matrix; give `source_column`, or pass .to_numpy()"
            )
        return table.iloc[:, np.argsort(Rows(list(table.index)).places(table.columns))]
    if None not in _usual(table)[:2] or any(own.kind not in "biuf" for own in table.dtypes):
        return None
    if table.shape[1] == n and any(counting) and (n > 2 or not counting[0]):
        values, names = table.to_numpy(float, na_value=np.nan), table.axes[counting[0]]
        if not values.diagonal().any() or np.allclose(values, values.T, rtol=1e-12, atol=0):
            return table.set_axis(names, axis=0).set_axis(names, axis=1)
    if table.shape[1] > 3 or table.columns.name is not None or table.index.dtype.kind not in "iu":
        raise ValueError(
            "this table may be edges or a matrix; give `source_column`, or give a matrix the same "
            "names on both axes"
        )
    return None


def _alike(rows: Any, columns: Any) -> bool:
    return {text(label) for label in rows} == {text(label) for label in columns}


def _counts(axis: Any) -> bool:
    return axis.dtype.kind == "i" and np.array_equal(axis, range(len(axis)))


def _usual(table: Any) -> list[int | None]:
    return list(_native.usual_columns([str(name).strip() for name in table.columns]))


def edge_columns(table: Any, options: Mapping[str, Any]) -> tuple[Any, Any, Any]:
    """The sources, the targets and the weights if there are any, by the rules for a file."""
    if not {options.get(end) for end in _ENDS} & set(table.columns[:1]):
        table = reindexed(table)
    header, found = list(table.columns), _usual(table)
    for role, option in enumerate((*_ENDS, "weight_column")):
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
    weights = None if weight is None else table.iloc[:, weight]
    if options.get("unweighted") and weights is not None:
        weights = None if weights.dtype.kind == "O" else weights.fillna(1)
    used = "" if weights is None else f', weighted by "{weights.name}"'
    tell([(False, f'edges from column "{header[source]}" to "{header[target]}"{used}')])
    return table.iloc[:, source], table.iloc[:, target], weights


def coded(sources: Any, targets: Any) -> tuple[NDArray[np.intp], Any]:
    """The distinct names, trimmed as in a file, and before them each end's place among those."""
    import pandas as pd

    # A common type of two kinds of number would round large ones.
    mixed = sources.dtype.kind != targets.dtype.kind
    ends = pd.concat([own.astype(object) if mixed else own for own in (sources, targets)])
    codes, distinct = pd.factorize(ends)
    if (codes < 0).any():
        raise ValueError(f"row {ends.index[np.argmin(codes)]} has no source or target")
    if distinct.dtype.kind == "O":
        trimmed = [own.strip() if isinstance(own, str) else own for own in distinct]
        distinct = pd.Index(trimmed, object, tupleize_cols=False)
    return codes.reshape(2, -1), distinct


def in_order(distinct: Any) -> list[Any]:
    """As an edge list's nodes are: as numbers if all are integers, and otherwise as text."""
    if distinct.dtype.kind in "iu":
        return list(distinct.sort_values().tolist())
    by_text = {text(own): int(own) if text(own) != str(own) else own for own in distinct}
    names = sorted(by_text)
    if all(name.lstrip("+-").isdecimal() for name in names):
        names.sort(key=int)
    return [by_text[name] for name in names]
