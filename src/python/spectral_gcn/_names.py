"""Python's labels as the text that Rust names things by, and joining by them."""

import sys
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray


def is_instance(value: object, module: str, *types: str) -> bool:
    """`isinstance`, without importing a package that the user has not."""
    found = sys.modules.get(module)
    return found is not None and isinstance(value, tuple(getattr(found, own) for own in types))


def is_pandas(value: object) -> bool:
    return is_instance(value, "pandas", "Series", "DataFrame")


def text(label: Hashable) -> str:
    """A whole number is spelled as one, since pandas makes floats of a column with a gap."""
    if isinstance(label, float | np.floating) and label.is_integer():
        return str(int(label))
    return str(label)


def is_missing(label: Any) -> bool:
    if is_instance(label, "pandas.api.typing", "NAType", "NaTType"):
        return True
    if isinstance(label, float | np.floating):
        return bool(np.isnan(label))
    return label is None or (isinstance(label, str) and not label)


def labels_of(names: int | list[str]) -> Sequence[Any]:
    """What stands for Rust's names: integers if all are spelled as such."""
    if isinstance(names, int):
        return range(names)
    try:
        numbers = [int(name) for name in names]
    except ValueError:
        return names
    return numbers if list(map(str, numbers)) == names else names


def listed(labels: Iterable[Any]) -> str:
    shown = [f'"{text(label)}"' for label in labels]
    return ", ".join(shown[:5]) + (f" and {len(shown) - 5} more" if len(shown) > 5 else "")


class Rows:
    """The labels of a signal's rows, in order: nodes, frequencies or examples."""

    def __init__(self, labels: Sequence[Any], what: str = "node", lenient: bool = False) -> None:
        self.labels, self.what = labels, what
        #: Whether other names are skipped, as they are once components have been dropped.
        self.lenient = lenient

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def index(self) -> Any:
        import pandas as pd

        return pd.Index(self.labels, name=self.what, tupleize_cols=False)

    def keyed(self, table: Any) -> Any:
        """A table as pandas reads it from a file has its names in a column."""
        if table.ndim == 1 or table.shape[1] < 2 or table.index.name is not None:
            return table
        if self.what in table.columns:
            return table.set_index(self.what)
        # Sorting or filtering leaves row numbers behind, which name nothing.
        first, numbered = table.iloc[:, 0], table.index.dtype.kind == "i"
        exactly = first.dtype.kind in "iu" and len(first) == len(self) and first.is_unique
        if numbered and (first.dtype.kind == "O" or (exactly and (self.find(first) >= 0).all())):
            return table.set_index(table.columns[0])
        return table

    def places(self, index: Any, complete: bool = True) -> NDArray[np.intp]:
        """The row of each of the index's names, or -1 for one that is skipped."""
        places = self.find(index)
        counts = np.bincount(places[places >= 0], minlength=len(self))
        faults = {
            f"there is no {self.what}": [] if self.lenient else index[places < 0],
            f"there is more than one row for {self.what}": self.index[counts > 1],
            f"there is no row for {self.what}": self.index[counts == 0] if complete else [],
        }
        if found := [f"{fault} {listed(names)}" for fault, names in faults.items() if len(names)]:
            remedy = "pandas objects are joined by name; to go by order, pass .to_numpy()"
            raise ValueError("; ".join([*found, remedy]))
        return places

    def find(self, names: Any) -> NDArray[np.intp]:
        if names.dtype == self.index.dtype and names.dtype != object:
            return np.asarray(self.index.get_indexer(names))
        return np.fromiter((self._by_text.get(text(name), -1) for name in names), np.intp)

    @cached_property
    def _by_text(self) -> dict[str, int]:
        return {text(label): row for row, label in enumerate(self.labels)}
