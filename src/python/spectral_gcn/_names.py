"""Python's labels as the text that Rust names things by, and joining by them.

The rules are the library's, in `src/data/join.rs` and `src/data/table`. This looks labels up with
pandas, and words the errors.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._frames import as_data_frame, is_columnar, is_instance
from ._jobs import tell
from ._tensors import untensored

#: How many names a message lists before it only counts the rest, as in the library's messages.
_LISTED_NAMES = 5


def is_pandas(value: object) -> bool:
    """Whether this is a Series or a DataFrame."""
    return is_instance(value, "pandas", "Series", "DataFrame")


def is_table(value: object) -> bool:
    """Whether this is a Series, or a table of pandas, polars or Arrow."""
    return is_pandas(value) or is_columnar(value)


def holds_numbers(table: Any) -> bool:
    """Whether every column of a Series or a DataFrame has a type of real numbers or truth values."""
    dtypes = [table.dtype] if table.ndim == 1 else table.dtypes
    return all(dtype.kind in "biuf" for dtype in dtypes)


def header_of(table: Any) -> list[str]:
    """The names of a DataFrame's columns, as a file would have them."""
    return [str(name) for name in table.columns]


def text(label: Hashable) -> str:
    """A label as a name. 7.0 is "7", since pandas makes floats of a column with a gap."""
    if isinstance(label, float | np.floating) and label.is_integer():
        return str(int(label))
    return str(label)


def is_missing(label: Any) -> bool:
    """Whether this is None, NaN, the empty string, or one of pandas' marks for a gap."""
    if is_instance(label, "pandas.api.typing", "NAType", "NaTType"):
        return True
    if isinstance(label, float | np.floating):
        return bool(np.isnan(label))
    return label is None or (isinstance(label, str) and not label)


def labels_of(names: int | list[str]) -> Sequence[Any]:
    """The labels for Rust's names, or for a count of them: integers if all are spelled as such."""
    if isinstance(names, int):
        return range(names)
    try:
        numbers = [int(name) for name in names]
    except ValueError:
        return names
    return numbers if list(map(str, numbers)) == names else names


def label_array(labels: Sequence[Any]) -> NDArray[Any]:
    """The labels as an array of their one scalar type, or else of objects."""
    if len(set(map(type, labels))) == 1 and np.isscalar(labels[0]):
        return np.array(labels)
    return np.fromiter(labels, object)


def listed(labels: Iterable[Any]) -> str:
    """The first few labels in quotes, and how many more there are."""
    quoted = [f'"{text(label)}"' for label in labels]
    shown = ", ".join(quoted[:_LISTED_NAMES])
    more = len(quoted) - _LISTED_NAMES
    return f"{shown} and {more} more" if more > 0 else shown


def reindexed(table: Any) -> Any:
    """An index that `to_csv` saved, and `read_csv` made a column, is the index again."""
    if table.shape[1] > 1 and table.columns[0] in ("Unnamed: 0", ""):
        return table.set_index(table.columns[0]).rename_axis(None)
    return table


class Joined(NamedTuple):
    """How the rows of a table and some labels belong together. -1 stands for none."""

    label_of_row: NDArray[np.intp]
    row_of_label: NDArray[np.intp]


class Rows:
    """The labels of a signal's rows, in order: nodes, frequencies or examples."""

    def __init__(self, labels: Sequence[Any], what: str = "node", lenient: bool = False) -> None:
        self.labels = labels
        #: What a label stands for, in messages and as the heading of a column of them.
        self.what = what
        #: Whether other names are skipped, as they are once components have been dropped.
        self.lenient = lenient

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def index(self) -> Any:
        """The labels as a pandas Index."""
        import pandas as pd

        return pd.Index(self.labels, name=self.what, tupleize_cols=False)

    def keyed(self, table: Any) -> Any:
        """The table with its rows' names as its index. `read_csv` leaves them in a column."""
        if is_columnar(table):
            return self._keyed_columnar(as_data_frame(table))
        if table.ndim == 1:
            return table
        table = reindexed(table)
        if table.shape[1] < 2:
            return table
        column, rival = _native.name_column(
            header_of(table),
            _Columns(table, self),
            index_name=None if table.index.name is None else str(table.index.name),
            index_is_integers=table.index.dtype.kind == "i",
            noun=self.what,
            skip_unknown_nodes=self.lenient,
        )
        if rival is not None:
            doubt = f'"{table.columns[rival]}" looks like names, but is read as values'
            remedy = f'if it is names, make it the index or head it "{self.what}"'
            tell([(True, f"{doubt}; {remedy}")])
        return table if column is None else table.set_index(table.columns[column])

    def _keyed_columnar(self, frame: Any) -> Any:
        """`keyed` for a table that had no index. Without a column of names it goes by order."""
        keyed = self.keyed(frame)
        has_names = keyed.shape != frame.shape or type(frame.index).__name__ != "RangeIndex"
        if has_names or frame.index.name is not None or not len(self):
            return keyed
        if len(frame) != len(self):
            raise ValueError(
                f"the table has {len(frame)} rows and no column of names, where {len(self)} are "
                f'needed; add a column "{self.what}"'
            )
        return frame.set_axis(self.index)

    def join(self, names: Any, complete: bool = True) -> Joined:
        """Joins rows with these names to the labels. If `complete`, every label needs a row."""
        label_of_row = self.find(names)
        join = _native.Join(label_of_row, len(self))
        faults = []
        if join.unknown_rows.size and not self.lenient:
            faults.append(f"there is no {self.what} {listed(names[join.unknown_rows])}")
        if join.repeated_rows.size:
            repeated = self.index[np.unique(label_of_row[join.repeated_rows])]
            faults.append(f"there is more than one row for {self.what} {listed(repeated)}")
        if join.absent_nodes.size and complete:
            absent = self.index[join.absent_nodes]
            faults.append(f"there is no row for {self.what} {listed(absent)}")
        if faults:
            remedy = "tables are joined by name; to go by order, pass .to_numpy()"
            raise ValueError("; ".join([*faults, remedy]))
        return Joined(label_of_row, join.row_of_node)

    def places(self, index: Any, complete: bool = True) -> NDArray[np.intp]:
        """The position of each name among the labels, or -1 if it is skipped. See `join`."""
        return self.join(index, complete).label_of_row

    def find(self, names: Any) -> NDArray[np.intp]:
        """The position of the label that is spelled like each name, or -1 if there is none."""
        if not len(self):
            return np.full(len(names), -1, np.intp)
        # Values of one type are equal just when their spellings are, so pandas can look them up.
        if names.dtype == self.index.dtype and names.dtype != object and self.index.is_unique:
            return np.ascontiguousarray(self.index.get_indexer(names), np.intp)
        return np.fromiter((self._position_of_text.get(text(name), -1) for name in names), np.intp)

    @cached_property
    def _position_of_text(self) -> dict[str, int]:
        return {text(label): position for position, label in enumerate(self.labels)}


def per_row(given: Any, rows: Rows, what: str) -> list[Any]:
    """A label or None for each of the rows: by name from pandas or a dict, and else by order."""
    if isinstance(given, Mapping):
        import pandas as pd

        given = pd.Series(list(given.values()), pd.Index(list(given), tupleize_cols=False), object)
    if isinstance(given, np.ma.MaskedArray):
        given = given.tolist()
    table = rows.keyed(given) if is_table(given) else None
    # Objects keep a list's mixed types apart. A PyTorch tensor is converted with its own type.
    dtype = None if hasattr(given, "numpy") else object
    values = np.asarray(untensored(given) if table is None else table, dtype)
    if values.ndim == 0 or values.size != len(values):
        raise ValueError(
            f"`{what}` has the shape {values.shape}, and needs one for each {rows.what}"
        )
    labels = [None if is_missing(label) else label for label in values.ravel().tolist()]
    if table is None:
        return labels
    by_row = dict(zip(rows.places(table.index, complete=False).tolist(), labels, strict=True))
    return [by_row.get(row) for row in range(len(rows))]


def texts(labels: list[Any]) -> list[str | None]:
    """Each label as a name, or None."""
    return [None if label is None else text(label) for label in labels]


def classes_by_name(labels: list[Any], may_mark_unlabelled: bool = True) -> dict[str, Any]:
    """The user's object for each class's name."""
    classes = {text(label): label for label in labels if label is not None}
    # scikit-learn marks an unlabelled example with -1, beside classes that start at 0.
    if may_mark_unlabelled and "-1" in classes and "0" in classes:
        tell([(True, "the label -1 is a class; None or NaN leaves an example unlabelled")])
    return classes


class _Columns:
    """Answers the library's questions about a DataFrame's columns, as it looks for the names."""

    def __init__(self, table: Any, rows: Rows) -> None:
        self._table = table
        self._rows = rows
        self.node_count = len(rows)

    def kind(self, column: int) -> str:
        """NumPy's letter for the kind of the column's type."""
        return str(self._table.iloc[:, column].dtype.kind)

    def is_distinct(self, column: int) -> bool:
        """Whether no value comes twice."""
        return bool(self._table.iloc[:, column].is_unique)

    def nodes(self, column: int) -> NDArray[np.intp]:
        """The node that each value names, or -1."""
        return self._rows.find(self._table.iloc[:, column])
