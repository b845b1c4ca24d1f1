"""Features and targets on their way to Rust: tables whose columns may hold text, or have gaps."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._frames import is_instance
from ._names import Rows, is_missing, is_pandas, is_table, text
from ._signals import as_pandas, numbers


def is_mixed_table(given: Any) -> bool:
    """Whether this is a pandas object with a gap, or with a column of something but numbers."""
    if not is_pandas(given):
        return False
    frame = given.to_frame() if given.ndim == 1 else given
    return any(dtype.kind not in "biuf" for dtype in frame.dtypes) or bool(
        frame.isna().any(axis=None)
    )


def split_by_kind(given: Any, rows: Rows) -> tuple[_native.Table, list[tuple[str, _native.Words]]]:
    """A pandas object's columns of numbers, and the name and values of each of the others."""
    frame = rows.keyed(given.to_frame() if given.ndim == 1 else given)
    frame = frame.iloc[rows.join(frame.index).row_of_label]
    names = []
    columns = []
    categories = []
    for name, column in frame.items():
        values = _as_numbers(column, text(name))
        if values is None:
            words = [None if is_missing(value) else text(value) for value in column]
            categories.append((text(name), words))
        else:
            names.append(text(name))
            columns.append(values)
    matrix = np.column_stack(columns) if columns else np.empty((len(frame), 0))
    return (matrix, names), categories


def _as_numbers(column: Any, name: str) -> NDArray[Any] | None:
    """A column's numbers, or None if it holds categories."""
    if is_instance(column.dtype, "pandas", "CategoricalDtype"):
        return None
    if column.dtype.kind in "mM":
        raise TypeError(f'the feature "{name}" holds times; make numbers of them, or leave it out')
    try:
        return numbers(column, name)
    except TypeError:
        pass
    # `read_csv` makes text of a whole column of numbers if one cell is mistyped.
    import pandas as pd

    present = column.dropna()
    is_word = pd.to_numeric(present.astype(str), errors="coerce").isna()
    if is_word.any() and 2 * is_word.sum() <= len(present):
        raise ValueError(
            f'the feature "{name}" holds numbers, but also "{present[is_word].iloc[0]}"; correct '
            'that, or make the column a category with astype("category")'
        )
    return None


def targets_of(given: Any, rows: Rows) -> tuple[list[str], NDArray[Any]]:
    """The targets' names, and a row for each example with NaN for what is not known."""
    if isinstance(given, Mapping):
        given = as_pandas(given, rows.what)
    table = rows.keyed(given) if is_table(given) else None
    values = numbers(given if table is None else table, "the targets")
    if values.ndim not in (1, 2):
        raise ValueError(
            f"the targets have the shape {values.shape}, and need one dimension or two"
        )
    values = values[:, None] if values.ndim == 1 else values
    names = ["target"] if values.shape[1] == 1 else [f"target{j}" for j in range(values.shape[1])]
    if table is None:
        return names, values
    headings = [table.name] if table.ndim == 1 else list(table.columns)
    row_of_example = rows.join(table.index, complete=False).row_of_label
    is_listed = row_of_example >= 0
    joined = np.full((len(rows), values.shape[1]), np.nan)
    joined[is_listed] = values[row_of_example[is_listed]]
    return names if headings == [None] else [text(name) for name in headings], joined
