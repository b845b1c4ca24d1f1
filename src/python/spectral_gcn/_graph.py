"""The graph, with a method for each of the command's verbs."""

from __future__ import annotations

import os
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._jobs import call, tell
from ._names import Rows, is_pandas, labels_of, text
from ._pickles import aligned, packed, unpacked
from ._signals import ResponseLike, Signals, grouped, numbers, response_of
from ._sources import Entries, Reading, completed, entries_of, of_edge_index
from ._spectrum import Laplacian, Spectrum

if TYPE_CHECKING:
    from typing_extensions import Unpack


def names_of(labels: Sequence[Any]) -> int | list[str]:
    return len(labels) if labels == range(len(labels)) else [text(label) for label in labels]


class Graph:
    """Named nodes and weighted edges, which never change.

    `source` is one of:

    - a path to any file that the command reads, or a data set's name;
    - an adjacency matrix: SciPy's, NumPy's, or a DataFrame with names on one axis or both.
      It is directed unless it is symmetric;
    - a NetworkX graph;
    - a DataFrame of edges, whose columns are found and whose nodes are sorted as a file's are.

    The options are:

    - `directed`: whether edges have a direction, whatever the source says;
    - `merge`: how a repeated edge's weights combine: "mean", "sum", "max" or "min";
    - `self_loops`: how often one counts: "once", "twice" or "drop";
    - `unweighted`, `largest_component`: give each edge the weight 1, and keep one component;
    - `nodes`: the nodes' names in order. They name a matrix's rows, and add isolated nodes to a
      table. For a file, this is the path of another;
    - `source_column`, `target_column`, `weight_column`: a table's columns, or the attribute that
      holds NetworkX's weights;
    - `format`, `header`: for a file, its format, and whether its first row is a header.

    >>> graph = Graph([[0, 2], [2, 0]], nodes=["a", "b"])
    >>> graph.eigenvalues(laplacian="combinatorial").round(9).tolist()
    [0.0, 4.0]
    """

    _own: _native.Graph
    _labels: Sequence[Any] | None = None
    _is_part = False

    def __init__(self, source: Any, **options: Unpack[Reading]) -> None:
        if isinstance(source, str | os.PathLike):
            self._read(source, options)
        else:
            self._build(entries_of(source, options), options)

    def _read(self, path: str | os.PathLike[str], options: Reading) -> _native.Dataset:
        dataset = call(_native.Dataset.read, path, completed(options))
        self._own, self._is_part = dataset.graph(), options.get("largest_component", False)
        return dataset

    def _build(self, entries: Entries, options: Reading) -> None:
        labels, edges, directed, used = entries
        reading = completed(options, used)
        self._own = call(_native.Graph.of, names_of(labels), edges, directed, reading)
        self._labels, self._is_part = labels, self.node_count < len(labels)
        if self._is_part:
            by_text = {text(label): label for label in labels}
            self._labels = [by_text[str(name)] for name in labels_of(self._own.names())]

    @classmethod
    def from_edge_index(
        cls,
        edge_index: ArrayLike,
        edge_weight: ArrayLike | None = None,
        num_nodes: int | None = None,
        **options: Unpack[Reading],
    ) -> Graph:
        """PyTorch Geometric's graph. It is directed unless each edge is listed both ways.

        Give `num_nodes` if the last nodes may be isolated.
        """
        graph = cls.__new__(cls)
        graph._build(
            of_edge_index(edge_index, edge_weight, num_nodes, options.get("nodes")), options
        )
        return graph

    @classmethod
    def knn(
        cls,
        points: ArrayLike,
        k: int | None = None,
        *,
        sigma: float | None = None,
        geographic: bool = False,
    ) -> Graph:
        """Joins each row of `points` to its `k` nearest, 8 by default, with weights exp(−d²/σ²).

        A DataFrame's `node` or `id` column, or else its index, names the nodes. Distances are along
        the Earth if columns are called latitude and longitude, or if `geographic` says so.
        """
        table: Any = Rows(()).keyed(points) if is_pandas(points) else None
        graph, values = cls.__new__(cls), numbers(points if table is None else table, "the points")
        if values.ndim != 2:
            raise ValueError(f"the points have the shape {values.shape}, and need two dimensions")
        graph._labels = range(len(values)) if table is None else list(table.index)
        named = names_of(graph._labels), values, [] if table is None else [*map(str, table.columns)]
        graph._own = call(_native.Graph.knn, named, k, sigma, geographic)
        return graph

    @cached_property
    def _rows(self) -> Rows:
        labels = labels_of(self._own.names()) if self._labels is None else self._labels
        return Rows(labels, lenient=self._is_part)

    @cached_property
    def nodes(self) -> tuple[Hashable, ...]:
        """The nodes, in the order of every array's rows. A file's are integers if all can be."""
        return tuple(self._rows.labels)

    @property
    def node_count(self) -> int:
        """The number of nodes."""
        return self._own.counts()[0]

    @property
    def edge_count(self) -> int:
        """The number of edges without self-loops: pairs, or arcs if the graph is directed."""
        return self._own.counts()[1]

    @property
    def is_directed(self) -> bool:
        """Whether edges have a direction."""
        return self._own.counts()[2]

    def _signals(
        self, given: ArrayLike, is_complex: bool = False, what: str = "the signals"
    ) -> Signals:
        return Signals(given, lambda: self._rows, is_complex, what)

    def _laplacian(self, laplacian: Laplacian) -> _native.Laplacian:
        if laplacian[2] is not None and not self.is_directed:
            tell([(True, "`charge` changes nothing on an undirected graph; give `directed=True`")])
        return call(_native.Laplacian, self._own, *laplacian)

    def matrix(
        self,
        operator: str = "adjacency",
        *,
        add_loops: float | None = None,
        charge: float | None = None,
    ) -> Any:
        """One of the graph's matrices, as SciPy's `csr_array`. It keeps direction.

        `operator` is "adjacency", "degree", "in-degree", "combinatorial", "normalized",
        "random-walk", "mean", "two-sided" or "gcn". The last three add self-loops of weight 1,
        unless `add_loops` gives another.
        """
        import scipy.sparse

        rows, columns, values = call(self._own.matrix, operator, add_loops, charge)
        return scipy.sparse.csr_array((values, (rows, columns)), shape=(self.node_count,) * 2)

    def propagate(
        self,
        signals: ArrayLike,
        operator: str = "gcn",
        *,
        hops: int = 1,
        add_loops: float | None = None,
        charge: float | None = None,
    ) -> Any:
        """Multiplies signals by a `matrix`, once per hop."""
        x = self._signals(signals, charge is not None)
        return x.like(call(self._own.matrix, operator, add_loops, charge, (x.values, hops)))

    def spectrum(
        self,
        k: int | None = None,
        *,
        laplacian: str = "normalized",
        add_loops: float = 0.0,
        charge: float | None = None,
        tol: float = 1e-10,
        basis: str | os.PathLike[str] | None = None,
    ) -> Spectrum:
        """The Fourier basis L = U·Λ·Uᴴ, or its `k` lowest frequencies to the residual `tol`.

        `laplacian` is "normalized", "combinatorial" or "random-walk", of the graph with self-loops
        of the weight `add_loops`. Direction is dropped unless a `charge`, usually 0.25, keeps it as
        a phase. `basis` is a file from `Spectrum.save`, which is checked and used in place of a new
        one. All of the basis takes O(n³) time and O(n²) memory.
        """
        matrix = self._laplacian(which := (laplacian, add_loops, charge))
        own = call(matrix.spectrum, k, tol) if basis is None else call(matrix.load, basis, k)
        return Spectrum._of(own, self, which)

    def eigenvalues(
        self,
        k: int | None = None,
        *,
        laplacian: str = "normalized",
        add_loops: float = 0.0,
        charge: float | None = None,
        tol: float = 1e-10,
    ) -> NDArray[np.float64]:
        """Those of `spectrum`, in less time and memory."""
        return np.array(call(self._laplacian((laplacian, add_loops, charge)).eigenvalues, k, tol))

    def filter(
        self,
        signals: ArrayLike,
        response: ResponseLike,
        *,
        method: str = "auto",
        degree: int | None = None,
        tol: float = 1e-8,
        synthesize: bool = False,
        laplacian: str = "normalized",
        add_loops: float = 0.0,
        charge: float | None = None,
    ) -> Any:
        """y = g(L)x for each signal x.

        `response` is g: a function of one eigenvalue, a gain for each frequency, or one of
        "heat:t", "tikhonov:τ", "ppr:α", "lowpass:c", "highpass:c", "bandpass:a,b",
        "polynomial:α0,α1,…" and "chebyshev:c0,c1,…". The banks "mexican-hat:J" and "meyer:J" give
        each signal's J bands side by side, and `synthesize` puts those together again.

        `method` is "exact", "chebyshev", or "auto" for the cheaper that meets `tol`. A `degree`
        asks for that polynomial, whatever its error. A polynomial is fitted to some thousands of a
        function's values, so a peak narrower than a thousandth of the spectrum needs "exact". The
        rest is as for `spectrum`.

        >>> Graph([[0, 1], [1, 0]]).filter([1, 0], lambda value: 1 - value / 2).round(9).tolist()
        [0.5, 0.5]
        """
        x = self._signals(grouped(signals) if synthesize else signals, charge is not None)
        gain, matrix = response_of(response), self._laplacian((laplacian, add_loops, charge))
        return x.like(call(matrix.filter, x.values, gain, synthesize, (method, degree, tol)))

    def denoise(
        self,
        signals: ArrayLike,
        *,
        strength: float | None = None,
        noise: float | None = None,
        laplacian: str = "combinatorial",
        seed: int = 0,
    ) -> Any:
        """The y that minimises Σ (yᵢ − xᵢ)² + τ·yᵀLy. NaN is a gap, which is filled.

        τ is the `strength`. Without one it is chosen from the data, and from the standard
        deviation of the `noise` if that is known.
        """
        x, matrix = self._signals(signals), self._laplacian((laplacian, 0.0, None))
        return x.like(call(matrix.denoise, x.values, strength, noise, seed))

    def cluster(self, k: int | None = None, *, seed: int = 0) -> NDArray[np.int64]:
        """Each node's cluster, of `k` or of as many as the spectrum suggests.

        Stray small components do not count: each gets a label of its own, after the clusters'.
        """
        return np.array(call(self._own.cluster, k, seed), np.int64)

    def embed(self, k: int = 2, *, laplacian: str = "normalized") -> NDArray[np.float64]:
        """`k` coordinates for each node, from its component's eigenvectors past the constant one."""
        return np.asarray(call(self._laplacian((laplacian, 0.0, None)).embed, k))

    def save(self, path: str | os.PathLike[str], *, format: str | None = None) -> None:
        """Writes the graph in a `format`, or else in that of the path's extension."""
        call(self._own.save, path, format)

    def __repr__(self) -> str:
        nodes, edges, directed = self._own.counts()
        return f"<Graph of {nodes} nodes and {edges} {'directed ' if directed else ''}edges>"

    def __getstate__(self) -> tuple[Any, ...]:
        return packed(self._own.state(), self._labels, self._is_part)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        own, self._labels, self._is_part = unpacked(state)
        self._own = call(_native.Graph.restore, *aligned(own))
