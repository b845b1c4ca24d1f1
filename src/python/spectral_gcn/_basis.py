"""A Fourier basis, and what it does to signals. It needs to know only the names of its rows."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._frames import as_data_frame, is_columnar, like
from ._jobs import call
from ._names import Rows, is_pandas
from ._signals import ResponseLike, Signals, response_of

#: How far a table's eigenvalues may be from the basis's, over the largest. It is a judgement, which
#: allows for a file that was rounded to seven digits.
_EIGENVALUE_TOLERANCE = 1e-6


class Basis(ABC):
    """The part of a `Spectrum` that does not depend on its graph."""

    _inner: _native.Spectrum

    @abstractmethod
    def _nodes(self) -> Rows:
        """The rows of a signal."""

    @abstractmethod
    def _is_complex(self) -> bool:
        """Whether the basis is that of a magnetic Laplacian."""

    @cached_property
    def _frequencies(self) -> Rows:
        """The rows of a table of coefficients."""
        return Rows(range(len(self.eigenvalues)), "index")

    def _signals(self, given: ArrayLike, are_bands: bool = False) -> Signals:
        return Signals(given, self._nodes, self._is_complex(), "the signals", are_bands=are_bands)

    @property
    def eigenvalues(self) -> NDArray[np.float64]:
        """The eigenvalues in ascending order. Copies of a repeated one are exactly equal."""
        return np.asarray(self._inner.eigenvalues())

    @property
    def eigenvectors(self) -> NDArray[Any]:
        """A row per node and a column per eigenvalue. It is no copy, and cannot be written."""
        return self._inner.eigenvectors()

    @property
    def residual(self) -> float:
        """‖LU − UΛ‖ over ‖L‖, as it was checked."""
        return self._inner.residual()

    @property
    def orthogonality(self) -> float:
        """‖UᴴU − I‖, as it was checked."""
        return self._inner.orthogonality()

    def transform(self, signals: ArrayLike) -> Any:
        """x̂ = Uᴴx for each signal, with a row per frequency. For random-walk it is UᴴDx."""
        x = self._signals(signals)
        return x.like(call(self._inner.transform, x.values), lambda: self._frequencies)

    def inverse(self, coefficients: ArrayLike) -> Any:
        """x = Ux̂ for each column of coefficients, with a row per node.

        The table that `spectral fourier` prints will do, if its eigenvalues are these.
        """
        given = self._without_eigenvalues(coefficients)
        x = Signals(given, lambda: self._frequencies, self._is_complex(), "the coefficients")
        return x.like(call(self._inner.inverse, x.values), self._nodes)

    def _without_eigenvalues(self, table: Any) -> Any:
        """Checks and drops a DataFrame's column of eigenvalues. Anything else stays as it is."""
        if is_columnar(table) and "eigenvalue" in as_data_frame(table):
            return like(table, self._without_eigenvalues(self._frequencies.keyed(table)))
        if not (is_pandas(table) and table.ndim == 2 and "eigenvalue" in table.columns):
            return table
        table = self._frequencies.keyed(table)
        expected = self.eigenvalues[self._frequencies.places(table.index)]
        tolerance = _EIGENVALUE_TOLERANCE * expected.max()
        if not np.allclose(table["eigenvalue"], expected, rtol=0, atol=tolerance):
            raise ValueError("the table's eigenvalues are not those of this spectrum")
        return table.drop(columns="eigenvalue")

    def convolve(self, signals: ArrayLike, kernel: ArrayLike) -> Any:
        """h ∗ x = U((Uᴴh) ⊙ (Uᴴx)), for one `kernel` h. Unlike a filter, it depends on the basis."""
        x = self._signals(signals)
        h = self._signals(kernel)
        if h.values.shape[1] != 1:
            raise ValueError(f"a kernel is one signal, but there are {h.values.shape[1]}")
        return x.like(call(self._inner.convolve, x.values, h.values))

    def filter(
        self, signals: ArrayLike, response: ResponseLike, *, synthesize: bool = False
    ) -> Any:
        """U g(Λ) Uᴴx in this basis, for a response as in `Graph.filter`."""
        x = self._signals(signals, are_bands=synthesize)
        gain = response_of(response)
        if synthesize:
            x.check_bands(gain)
        return x.like(call(self._inner.filter, x.values, gain, synthesize))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes ".npz" for `Graph.spectrum(basis=…)`, or the eigenvectors as ".npy" or ".csv"."""
        call(self._inner.save, path)
