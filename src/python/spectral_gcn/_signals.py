"""Signals and responses on their way to Rust, and results on their way back."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._bands import in_band_order, result_names
from ._frames import is_columnar, is_instance, like
from ._jobs import call
from ._names import Rows, holds_numbers, is_missing, is_pandas, is_table
from ._tensors import tensor_like, untensored

ResponseLike: TypeAlias = str | Callable[[Any], Any] | Sequence[float] | NDArray[Any]

#: The values that may be complex, if the Laplacian has a charge.
_MAY_BE_COMPLEX = ("the signals", "the coefficients")
#: Vector and scalar arithmetic may round apart, but by far less than this share.
_SAME_GAIN = 1e-10


def numbers(given: Any, what: str, is_complex: bool = False) -> NDArray[Any]:
    """An array that Rust can borrow. It is the given one, if that has the type and is contiguous.

    Missing values become NaN. `what` names the values in an error.
    """
    array = _as_array(given)
    if array.dtype.kind not in ("biufc" if is_complex else "biuf"):
        message = f"{what} must be real numbers, and not of type {array.dtype}"
        if array.dtype.kind == "c" and what in _MAY_BE_COMPLEX:
            message += "; complex ones need `charge`"
        raise TypeError(message)
    array = array.astype(complex if is_complex else float, copy=False)
    if isinstance(given, np.ma.MaskedArray):
        array = np.where(np.ma.getmaskarray(given), np.nan, array)
    is_contiguous = array.flags.c_contiguous or array.flags.f_contiguous
    return array if is_contiguous and array.flags.aligned else array.copy("K")


def _as_array(given: Any) -> NDArray[Any]:
    """A dense array, which is of a type of numbers if it holds only numbers and gaps."""
    if type(given) is np.ndarray and given.dtype != object:
        return given
    if is_instance(given, "scipy.sparse", "sparray", "spmatrix"):
        given = given.toarray()
    if is_pandas(given) and holds_numbers(given):
        given = given.to_numpy(float, na_value=np.nan)
    array = np.asarray(untensored(given))
    if array.dtype == object and array.ndim:
        items = [np.nan if is_missing(item) else item for item in array.flat]
        if all(isinstance(item, Real) for item in items):
            return np.array(items, float).reshape(array.shape)
    return array


def as_pandas(given: Mapping[Any, Any], what: str) -> Any:
    """A dict of numbers as a Series, and one of vectors as a DataFrame."""
    import pandas as pd

    entries = np.array(list(given.values()))
    index = pd.Index(list(given), tupleize_cols=False)
    if entries.ndim > 1:
        # A named index keeps a first column of integers from being taken for the names.
        return pd.DataFrame(entries, index.rename(what))
    return pd.Series(entries, index)


class Signals:
    """Signals as Rust takes them, and what is needed to give a result the same form.

    `rows` is a function, because only pandas objects need the rows' labels, which for a large graph
    take time to make.
    """

    def __init__(
        self,
        given: Any,
        rows: Callable[[], Rows],
        is_complex: bool,
        what: str,
        *,
        are_bands: bool = False,
    ) -> None:
        self._given = given
        if isinstance(given, Mapping):
            given = as_pandas(given, rows().what)
        #: The Series or DataFrame with the names as its index, or None for an array.
        self.table: Any = rows().keyed(given) if is_table(given) else None
        #: The given table, if it is of polars or Arrow.
        self._columnar = given if is_columnar(given) else None
        #: Whether results are arrays. A table without an index or a column of names is like one.
        self._is_nameless = self.table is None or (
            self._columnar is not None and self.table.shape == given.shape
        )
        if are_bands:
            self.table = in_band_order(self.table)
        values = numbers(given if self.table is None else self.table, what, is_complex)
        if values.ndim not in (1, 2) or 0 in values.shape[1:]:
            raise ValueError(
                f"{what} have the shape {values.shape}, and need one dimension, or two with a "
                f"row per {rows().what}"
            )
        #: Whether one signal was given, with one dimension.
        self.is_single = values.ndim == 1
        #: A column per signal, with the rows in the order of their labels.
        self.values = values[:, None] if self.is_single else values
        #: The row of `values` for each row of the table, unless the two are in the same order.
        self.places: NDArray[np.intp] | None = None
        if self.table is not None and not self.table.index.equals(rows().index):
            self._reorder(rows())

    def _reorder(self, rows: Rows) -> None:
        """Puts the values in the order of the labels, and drops the rows that are skipped."""
        label_of_row, row_of_label = rows.join(self.table.index)
        self.values = self.values.take(row_of_label, axis=0)
        self.places = label_of_row
        if len(label_of_row) > len(row_of_label):
            kept = np.flatnonzero(label_of_row >= 0)
            self.table = self.table.iloc[kept]
            self.places = label_of_row[kept]

    @property
    def names(self) -> list[Any]:
        """The signals' names, of which an array has none."""
        if self.table is None:
            return []
        return [self.table.name] if self.is_single else list(self.table.columns)

    def like(self, result: object, rows: Callable[[], Rows] | None = None) -> Any:
        """A result in the form of the signals: on their index, or else on other `rows`."""
        values = np.asarray(result)
        is_single = self.is_single and values.shape[1] == 1
        if self._is_nameless:
            return tensor_like(self._given, values[:, 0] if is_single else values)
        import pandas as pd

        if rows is None and self.places is not None:
            values = values.take(self.places, axis=0)
        index = self.table.index if rows is None else rows().index
        if is_single:
            return pd.Series(values[:, 0], index, name=self.table.name, copy=False)
        frame = pd.DataFrame(values, index, self._columns(values.shape[1]), copy=False)
        return frame if self._columnar is None else like(self._columnar, frame)

    def check_bands(self, bank: _native.Response) -> None:
        """Fails if the columns are named as bands, and are not those of this `bank`."""
        bank.check_bands([name if isinstance(name, str) else "" for name in self.names])

    def _columns(self, count: int) -> Any:
        """The names of a result's `count` columns, which a filter bank changes."""
        names = self.names
        return self.table.columns if count == len(names) else result_names(names, count)


def _gains_at(function: Callable[[Any], Any], eigenvalues: NDArray[np.float64]) -> NDArray[Any]:
    """Calls the function on all eigenvalues at once, or on each if it is not made for an array."""
    try:
        gains = numbers(function(eigenvalues.copy()), "gains")
    except Exception:  # noqa: BLE001
        # A fault that is not about the array is raised again below.
        gains = np.empty(0)
    if gains.shape != eigenvalues.shape or _mixes_entries(function, eigenvalues, gains):
        gains = numbers([function(eigenvalue) for eigenvalue in eigenvalues.tolist()], "gains")
    if gains.shape != eigenvalues.shape:
        raise TypeError("the response must give one number for each eigenvalue")
    return gains


def _mixes_entries(
    function: Callable[[Any], Any], eigenvalues: NDArray[np.float64], gains: NDArray[Any]
) -> bool:
    """Whether the largest of the `gains` differs when its eigenvalue comes alone.

    A function of one number may take a mean of a list, say, and would then average over the array.
    """
    place = np.abs(gains).argmax()
    try:
        return not np.allclose(function(eigenvalues[place].item()), gains[place], _SAME_GAIN, 0)
    except Exception:  # noqa: BLE001
        # It takes only arrays.
        return False


def response_of(given: ResponseLike) -> _native.Response:
    """A response from its text, from a function of eigenvalues, or from a gain per frequency."""
    if isinstance(given, str):
        return call(_native.Response, given)
    if callable(given):
        return call(_native.Response, partial(_gains_at, given))
    table: Any = given
    if is_pandas(table) and table.index.dtype.kind in "iu":
        # An index of integers numbers the frequencies.
        table = table.sort_index()
    gains = numbers(table, "a response that is no text or function")
    if gains.ndim != 1:
        raise ValueError(f"the gains have the shape {gains.shape}, and need one dimension")
    return call(_native.Response, gains.tolist())
