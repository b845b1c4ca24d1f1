"""Signals and responses on their way to Rust, and results on their way back."""

import re
from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._jobs import call
from ._names import Rows, is_instance, is_missing, is_pandas

ResponseLike: TypeAlias = str | Callable[[float], float] | Sequence[float] | NDArray[Any]

_COMPLEX = ("the signals", "the coefficients")


def numbers(given: Any, what: str, is_complex: bool = False) -> NDArray[Any]:
    """An array that Rust can borrow. It is the given one, if that has the type and is contiguous."""
    if is_instance(given, "scipy.sparse", "sparray", "spmatrix"):
        given = given.toarray()
    if is_pandas(given):
        types = [given.dtype] if given.ndim == 1 else list(given.dtypes)
        if all(own.kind in "biuf" for own in types):
            given = given.to_numpy(float, na_value=np.nan)
    array = np.asarray(given)
    if array.dtype == object and array.ndim:
        items = [np.nan if is_missing(own) else own for own in array.flat]
        if all(isinstance(own, Real) for own in items):
            array = np.array(items, float).reshape(array.shape)
    if array.dtype.kind not in ("biufc" if is_complex else "biuf"):
        hint = (
            "; complex ones need `charge`" if array.dtype.kind == "c" and what in _COMPLEX else ""
        )
        raise TypeError(f"{what} must be real numbers, and not of type {array.dtype}{hint}")
    array = array.astype(complex if is_complex else float, copy=False)
    if isinstance(given, np.ma.MaskedArray):
        array = np.where(np.ma.getmaskarray(given), np.nan, array)
    return array if array.flags.forc and array.flags.aligned else array.copy("K")


class Signals:
    """The `values` have a column per signal, and their rows in order.

    Only pandas objects need the rows' labels, which for a large graph take time to make.
    """

    def __init__(self, given: Any, rows: Callable[[], Rows], is_complex: bool, what: str) -> None:
        if isinstance(given, Mapping):
            import pandas as pd

            entries, index = np.array([*given.values()]), pd.Index([*given], tupleize_cols=False)
            given = (
                pd.DataFrame(entries, index.rename(rows().what))
                if entries.ndim > 1
                else pd.Series(entries, index)
            )
        self.table: Any = rows().keyed(given) if is_pandas(given) else None
        values = numbers(given if self.table is None else self.table, what, is_complex)
        if values.ndim not in (1, 2) or 0 in values.shape[1:]:
            raise ValueError(
                f"{what} have the shape {values.shape}, and need one dimension, or two with a "
                f"row per {rows().what}"
            )
        self.is_single, self.places = values.ndim == 1, None
        self.values = values[:, None] if self.is_single else values
        if self.table is not None and not self.table.index.equals(rows().index):
            places = rows().places(self.table.index)
            kept = np.flatnonzero(places >= 0)
            self.table = self.table if len(kept) == len(places) else self.table.iloc[kept]
            self.places = places[kept]
            order = np.empty_like(kept)
            order[self.places] = kept
            self.values = self.values.take(order, axis=0)

    @property
    def names(self) -> list[Any]:
        if self.table is None:
            return []
        return [self.table.name] if self.is_single else list(self.table.columns)

    def like(self, result: object, rows: Callable[[], Rows] | None = None) -> Any:
        """A result in the form of the signals: on their index, or else on other `rows`."""
        values = np.asarray(result)
        single = self.is_single and values.shape[1] == 1
        if self.table is None:
            return values[:, 0] if single else values
        import pandas as pd

        if rows is None and self.places is not None:
            values = values.take(self.places, axis=0)
        index = self.table.index if rows is None else rows().index
        if single:
            return pd.Series(values[:, 0], index, name=self.table.name, copy=False)
        return pd.DataFrame(values, index, self._columns(values.shape[1]), copy=False)

    def _columns(self, count: int) -> Any:
        """A bank's bands are called SIGNAL.BAND."""
        names = self.names
        if count > len(names):
            stems = ["x0" if name is None else name for name in names]
            return [f"{stem}.{band}" for stem in stems for band in range(count // len(names))]
        if count < len(names):
            return [str(name).removesuffix(".0") for name in names[:: len(names) // count]]
        return self.table.columns


def grouped(bands: Any) -> Any:
    """Columns called SIGNAL.BAND, with each signal's side by side and in order."""
    if not is_instance(bands, "pandas", "DataFrame"):
        return bands
    firsts: dict[str, int] = {}

    def place(column: int) -> tuple[int, int]:
        name = bands.columns[column]
        found = re.fullmatch(r"(.*)\.(\d+)", name) if isinstance(name, str) else None
        return (firsts.setdefault(found[1], column), int(found[2])) if found else (column, 0)

    return bands.iloc[:, sorted(range(bands.shape[1]), key=place)]


def response_of(given: ResponseLike) -> _native.Response:
    if isinstance(given, str):
        return call(_native.Response, given)
    if callable(given):
        return call(
            _native.Response, lambda values: numbers([*map(given, values)], "gains").tolist()
        )
    table: Any = given
    if is_pandas(table) and table.index.dtype.kind in "iu":
        table = table.sort_index()
    gains = numbers(table, "a response that is no text or function")
    if gains.ndim != 1:
        raise ValueError(f"the gains have the shape {gains.shape}, and need one dimension")
    return call(_native.Response, gains.tolist())
