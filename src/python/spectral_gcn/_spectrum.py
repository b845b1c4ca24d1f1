"""A Fourier basis, and what it does to signals."""

from __future__ import annotations

import os
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._jobs import call, noted
from ._names import Rows, is_pandas
from ._pickles import packed, unpacked
from ._signals import ResponseLike, Signals, grouped, response_of

if TYPE_CHECKING:
    from ._graph import Graph

#: Which one, the weight of added self-loops, and the charge.
Laplacian: TypeAlias = tuple[str, float, float | None]


class Spectrum:
    """A graph's Fourier basis, from `Graph.spectrum`.

    It is canonical: its signs, and its choice within a repeated eigenvalue, depend only on the
    named graph.

    >>> from spectral_gcn import Graph
    >>> spectrum = Graph([[0, 1], [1, 0]]).spectrum()
    >>> spectrum.inverse(spectrum.transform([3, 1])).round(9).tolist()
    [3.0, 1.0]
    """

    _own: _native.Spectrum
    _laplacian: Laplacian
    #: The graph, whose nodes are the eigenvectors' rows.
    graph: Graph

    def __init__(self) -> None:
        raise TypeError("a Spectrum comes from Graph.spectrum")

    @classmethod
    def _of(cls, own: _native.Spectrum, graph: Graph, laplacian: Laplacian) -> Spectrum:
        spectrum = cls.__new__(cls)
        spectrum._own, spectrum.graph, spectrum._laplacian = own, graph, laplacian
        return spectrum

    @property
    def eigenvalues(self) -> NDArray[np.float64]:
        """The eigenvalues in ascending order. Copies of a repeated one are exactly equal."""
        return np.asarray(self._own.eigenvalues())

    @property
    def eigenvectors(self) -> NDArray[Any]:
        """A row per node and a column per eigenvalue. It is no copy, and cannot be written."""
        return np.asarray(self._own.eigenvectors())

    @property
    def residual(self) -> float:
        """‖LU − UΛ‖ over ‖L‖, as it was checked."""
        return self._own.checks()[0]

    @property
    def orthogonality(self) -> float:
        """‖UᴴU − I‖, as it was checked."""
        return self._own.checks()[1]

    @cached_property
    def _frequencies(self) -> Rows:
        return Rows(range(len(self.eigenvalues)), "index")

    @property
    def _is_complex(self) -> bool:
        return self._laplacian[2] is not None

    def transform(self, signals: ArrayLike) -> Any:
        """x̂ = Uᴴx for each signal, with a row per frequency. For random-walk it is UᴴDx."""
        x = self.graph._signals(signals, self._is_complex)
        return x.like(call(self._own.transform, x.values), lambda: self._frequencies)

    def inverse(self, coefficients: ArrayLike) -> Any:
        """x = Ux̂ for each column of coefficients, with a row per node.

        The table that `spectral fourier` prints will do, if its eigenvalues are these.
        """
        table: Any = coefficients
        if is_pandas(table) and table.ndim == 2 and "eigenvalue" in table.columns:
            table = self._frequencies.keyed(table)
            own = self.eigenvalues[self._frequencies.places(table.index)]
            if not np.allclose(table["eigenvalue"], own, rtol=0, atol=1e-6 * own.max()):
                raise ValueError("the table's eigenvalues are not those of this spectrum")
            coefficients = table.drop(columns="eigenvalue")
        x = Signals(coefficients, lambda: self._frequencies, self._is_complex, "the coefficients")
        return x.like(call(self._own.inverse, x.values), lambda: self.graph._rows)

    def convolve(self, signals: ArrayLike, kernel: ArrayLike) -> Any:
        """h ∗ x = U((Uᴴh) ⊙ (Uᴴx)), for one `kernel` h. Unlike a filter, it depends on the basis."""
        x, h = (self.graph._signals(own, self._is_complex) for own in (signals, kernel))
        if h.values.shape[1] != 1:
            raise ValueError(f"a kernel is one signal, but there are {h.values.shape[1]}")
        return x.like(call(self._own.convolve, x.values, h.values))

    def filter(
        self, signals: ArrayLike, response: ResponseLike, *, synthesize: bool = False
    ) -> Any:
        """U g(Λ) Uᴴx in this basis, for a response as in `Graph.filter`."""
        x = self.graph._signals(grouped(signals) if synthesize else signals, self._is_complex)
        return x.like(call(self._own.filter, x.values, response_of(response), synthesize))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes ".npz" for `Graph.spectrum(basis=…)`, or the eigenvectors as ".npy" or ".csv"."""
        call(self._own.save, path)

    def __repr__(self) -> str:
        count, nodes = len(self.eigenvalues), self.graph.node_count
        return f"<Spectrum of {count} frequencies on {nodes} nodes, {self._laplacian[0]}>"

    def __getstate__(self) -> tuple[Any, ...]:
        return packed(self.graph, self._laplacian, self._own.state())

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.graph, self._laplacian, file = unpacked(state)
        matrix, _ = noted(_native.Laplacian, self.graph._own, *self._laplacian)
        self._own = call(matrix.restore, file)
