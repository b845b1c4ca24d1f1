"""Python's labels as the text that Rust names things by, and joining by them."""

import re
import sys
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._jobs import tell

#: What else a column of names is called, in lower case and without punctuation.
_IDENTIFIER = re.compile("id|name|(node|station|sensor|site|point)(id)?")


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


def reindexed(table: Any) -> Any:
    """An index that `to_csv` saved, and `read_csv` made a column, is the index again."""
    if table.shape[1] > 1 and table.columns[0] in ("Unnamed: 0", ""):
        return table.set_index(table.columns[0]).rename_axis(None)
    return table


def _folded(name: Hashable) -> str:
    return re.sub(r"[\W_]", "", str(name)).lower()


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
        if table.ndim == 1:
            return table
        table = reindexed(table)
        key = None if table.shape[1] < 2 else self._key(table)
        return table if key is None else table.set_index(table.columns[key])

    def _key(self, table: Any) -> int | None:
        header, is_named = [_folded(name) for name in table.columns], table.index.name is not None
        if self.what in header and _folded(table.index.name) != self.what:
            key = header.index(self.what)
            return None if is_named and not table.iloc[:, key].is_unique else key
        # Sorting or filtering leaves row numbers behind, which name nothing.
        if is_named or table.index.dtype.kind != "i":
            return None
        first = table.iloc[:, 0]
        if first.dtype.kind == "O" or self._in(first):
            return 0
        for key in (j for j, name in enumerate(header) if _IDENTIFIER.fullmatch(name)):
            column = table.iloc[:, key]
            if column.dtype.kind in "iuO" and (key == 0 or column.is_unique):
                return key
        is_telling = first.dtype.kind in "iu" and len(first) > 10
        if is_telling and len(np.unique(self.find(first))) > 0.9 * len(first):
            doubt = f'"{first.name}" looks like names, but is read as values'
            tell([(True, f"{doubt}; if it is names, make it the index")])
        return None

    def _in(self, column: Any) -> bool:
        """Whether these integers are exactly the labels, but for those that are skipped."""
        if column.dtype.kind not in "iu" or not (column.is_unique and self.labels):
            return False
        known = np.count_nonzero(self.find(column) >= 0)
        return bool(known == len(self) and (self.lenient or known == len(column)))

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
        if names.dtype == self.index.dtype and names.dtype != object and self.index.is_unique:
            return np.asarray(self.index.get_indexer(names))
        return np.fromiter((self._by_text.get(text(name), -1) for name in names), np.intp)

    @cached_property
    def _by_text(self) -> dict[str, int]:
        return {text(label): row for row, label in enumerate(self.labels)}
