"""The graph, with a method for each of the command's verbs, and its spectrum."""

from __future__ import annotations

import os
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native, _pictures, _pyg
from ._basis import Basis
from ._circuits import Resistances, resistances
from ._density import Density
from ._frames import opened
from ._jobs import call, call_costing, noted, tell
from ._label import Labelled, spread
from ._mesh import mesh_arrays
from ._names import Rows, is_table, labels_of, text
from ._pickles import aligned, packed, unpacked
from ._pictures import Picture, Report, Size
from ._prepared import Filter, Kept, apply, filter_for
from ._records import Filtering
from ._signals import ResponseLike, Signals, numbers, response_of
from ._sources import Entries, Reading, completed, entries_of, of_edge_index

if TYPE_CHECKING:
    from typing_extensions import Unpack


class _LaplacianOptions(NamedTuple):
    """Which Laplacian of a graph is meant."""

    kind: str
    add_loops: float = 0.0
    charge: float | None = None


def names_of(labels: Sequence[Any]) -> int | list[str]:
    """The labels as Rust's names: their texts, or only their number if they are a range from 0."""
    return len(labels) if labels == range(len(labels)) else [text(label) for label in labels]


class Graph:
    """Named nodes and weighted edges, which never change.

    `source` is one of:

    - a path to any file that the command reads, or a data set's name;
    - an adjacency matrix: SciPy's, NumPy's, or a DataFrame with names on one axis or both.
      It is directed unless it is symmetric;
    - a NetworkX graph, or PyTorch Geometric's `Data`;
    - a table of edges, of pandas, polars or Arrow or in a Parquet file, whose columns are found and
      whose nodes are sorted as a CSV file's are.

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

    _inner: _native.Graph
    #: The user's objects that name the nodes. A file has only text, which Rust holds.
    _labels: Sequence[Any] | None = None
    #: Whether components were dropped, so that a table may name nodes that are no longer here.
    _is_part = False

    def __init__(self, source: Any, **options: Unpack[Reading]) -> None:
        source = opened(source)
        if isinstance(source, str | os.PathLike):
            self._read(source, options)
        else:
            self._build(entries_of(source, options), options)

    def _read(self, path: str | os.PathLike[str], options: Reading) -> _native.Dataset:
        """Makes this the graph of a file, and returns all that came with it."""
        dataset = call(_native.Dataset.read, path, completed(options))
        self._inner = dataset.graph()
        self._is_part = options.get("largest_component", False)
        return dataset

    def _build(self, entries: Entries, options: Reading) -> None:
        """Makes this the graph of a matrix, a table or a NetworkX graph."""
        labels, edges, directed, used = entries
        reading = completed(options, used)
        self._inner = call(_native.Graph.from_entries, names_of(labels), edges, directed, reading)
        self._labels = labels
        self._is_part = self.node_count < len(labels)
        if self._is_part:
            by_text = {text(label): label for label in labels}
            self._labels = [by_text[str(name)] for name in labels_of(self._inner.names())]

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
    def from_mesh(cls, vertices: ArrayLike, faces: Any) -> Graph:
        """A surface with its cotangent weights and lumped mass.

        `vertices` has a row of two or three coordinates for each, and each of the `faces` lists
        its corners among them. Vertices that no triangle uses are left out, and the others keep
        their numbers, so `x[list(graph.nodes)]` is a signal on the graph.

        >>> Graph.from_mesh([[0, 0], [3, 0], [0, 2]], [[0, 1, 2]]).areas.tolist()
        [1.0, 1.0, 1.0]
        """
        points, corners, sizes = mesh_arrays(vertices, faces)
        graph = cls.__new__(cls)
        graph._inner = call(_native.Graph.from_mesh, points, corners, sizes)
        graph._is_part = graph.node_count < len(points)
        return graph

    @classmethod
    def knn(
        cls,
        points: ArrayLike,
        k: int | None = None,
        *,
        sigma: float | Literal["local"] | None = None,
        metric: str = "euclidean",
        standardize: bool = False,
        geographic: bool = False,
    ) -> Graph:
        """Joins each row of `points` to its `k` nearest, 8 by default, with weights exp(−d²/σ²).

        A DataFrame's `node` or `id` column, or else its index, names the nodes. Distances are along
        the Earth if columns are called latitude and longitude, or if `geographic` says so.

        `sigma` is by default the mean distance to a neighbour. With "local" each point has its own,
        the distance to its farthest neighbour, which suits uneven density. `metric` is "euclidean",
        or "cosine" for d = 1 − cos θ. `standardize` first gives each column the mean 0 and the
        standard deviation 1. With either of those, no column's name has a meaning.
        """
        is_local = isinstance(sigma, str)
        if is_local and sigma != "local":
            raise ValueError(f'`sigma` is {sigma!r}, and must be a number or "local"')
        joining = {
            "k": k,
            "sigma": None if is_local else sigma,
            "local_sigma": is_local,
            "metric": metric,
            "standardize": standardize,
            "geographic": geographic,
        }
        table: Any = Rows(()).keyed(points) if is_table(points) else None
        values = numbers(points if table is None else table, "the points")
        if values.ndim != 2:
            raise ValueError(f"the points have the shape {values.shape}, and need two dimensions")
        labels = range(len(values)) if table is None else list(table.index)
        columns = [] if table is None else [str(name) for name in table.columns]
        graph = cls.__new__(cls)
        graph._labels = labels
        graph._inner = call(_native.Graph.knn, values, names_of(labels), columns, joining)
        return graph

    @cached_property
    def _rows(self) -> Rows:
        """The rows of a signal, for joining tables by name."""
        labels = labels_of(self._inner.names()) if self._labels is None else self._labels
        return Rows(labels, lenient=self._is_part)

    @cached_property
    def _kept(self) -> Kept:
        return Kept(self.node_count)

    @cached_property
    def nodes(self) -> tuple[Hashable, ...]:
        """The nodes, in the order of every array's rows. A file's are integers if all can be."""
        return tuple(self._rows.labels)

    @property
    def node_count(self) -> int:
        """The number of nodes."""
        return self._inner.node_count()

    @property
    def edge_count(self) -> int:
        """The number of edges without self-loops: pairs, or arcs if the graph is directed."""
        return self._inner.edge_count()

    @property
    def is_directed(self) -> bool:
        """Whether edges have a direction."""
        return self._inner.is_directed()

    @property
    def areas(self) -> NDArray[np.float64] | None:
        """The area that belongs to each node, if the graph is that of a mesh."""
        areas = self._inner.areas()
        return None if areas is None else np.array(areas)

    def _signals(
        self,
        given: ArrayLike,
        is_complex: bool = False,
        what: str = "the signals",
        are_bands: bool = False,
    ) -> Signals:
        return Signals(given, lambda: self._rows, is_complex, what, are_bands=are_bands)

    def _options(
        self, kind: str | None, add_loops: float = 0.0, charge: float | None = None
    ) -> _LaplacianOptions:
        usual = self._inner.usual_laplacian()
        return _LaplacianOptions(usual if kind is None else kind, add_loops, charge)

    def _laplacian(self, options: _LaplacianOptions) -> _native.Laplacian:
        if options.charge is not None and not self.is_directed:
            tell([(True, "`charge` changes nothing on an undirected graph; give `directed=True`")])
        return self._kept.get(_native.Laplacian, self._inner, *options)

    def _matrix(
        self, operator: str, add_loops: float | None, charge: float | None
    ) -> _native.GraphMatrix:
        return self._kept.get(_native.GraphMatrix, self._inner, operator, add_loops, charge)

    def _filter(
        self,
        response: ResponseLike,
        options: _LaplacianOptions,
        filtering: Filtering,
        signals: NDArray[Any] | None = None,
    ) -> _native.Filter:
        """It is kept unless the response is an array, a function or a file, which may change."""
        laplacian = self._laplacian(options)
        if isinstance(response, str) and not response.startswith("theta:"):
            return self._kept.get(filter_for, laplacian, response, filtering, signals=signals)
        return call(filter_for, laplacian, response_of(response), filtering, signals)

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

        rows, columns, values = self._matrix(operator, add_loops, charge).triplets()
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
        matrix = self._matrix(operator, add_loops, charge)
        cost = hops * (self.node_count + self.edge_count) * x.values.shape[1]
        return x.like(call_costing(cost, matrix.propagate, x.values, hops))

    def spectrum(
        self,
        k: int | None = None,
        *,
        laplacian: str | None = None,
        add_loops: float = 0.0,
        charge: float | None = None,
        tol: float = 1e-10,
        basis: str | os.PathLike[str] | None = None,
    ) -> Spectrum:
        """The Fourier basis L = U·Λ·Uᴴ, or its `k` lowest frequencies to the residual `tol`.

        `laplacian` is "normalized", "combinatorial" or "random-walk", of the graph with self-loops
        of the weight `add_loops`. The default is the first, and on a mesh the last. Direction is
        dropped unless a `charge`, usually 0.25, keeps it as a phase. `basis` is a file from
        `Spectrum.save`, which is checked and used in place of a new one. All of the basis takes
        O(n³) time and O(n²) memory.
        """
        options = self._options(laplacian, add_loops, charge)
        matrix = self._laplacian(options)
        if basis is None:
            return Spectrum._of(call(matrix.spectrum, k, tol), self, options)
        return Spectrum._of(call(matrix.load_spectrum, basis, k), self, options)

    def eigenvalues(
        self,
        k: int | None = None,
        *,
        laplacian: str | None = None,
        add_loops: float = 0.0,
        charge: float | None = None,
        tol: float = 1e-10,
    ) -> NDArray[np.float64]:
        """Those of `spectrum`, in less time and memory."""
        matrix = self._laplacian(self._options(laplacian, add_loops, charge))
        return np.array(call(matrix.eigenvalues, k, tol))

    def density(
        self,
        bins: int = 100,
        *,
        degree: int = 200,
        samples: int = 16,
        seed: int = 0,
        laplacian: str | None = None,
        charge: float | None = None,
    ) -> Density:
        """How the eigenvalues are spread, from a polynomial of this `degree` on random `samples`.

        It needs no basis, and takes time linear in the edges.
        """
        matrix = self._laplacian(self._options(laplacian, charge=charge))
        return Density(*map(np.array, call(matrix.density, bins, degree, samples, seed)))

    def filter(
        self,
        signals: ArrayLike,
        response: ResponseLike,
        *,
        method: str = "auto",
        degree: int | None = None,
        tol: float = 1e-8,
        synthesize: bool = False,
        laplacian: str | None = None,
        add_loops: float = 0.0,
        charge: float | None = None,
    ) -> Any:
        """y = g(L)x for each signal x.

        `response` is g: a function of eigenvalues, a gain for each frequency, or one of
        "heat:t", "tikhonov:τ", "ppr:α", "lowpass:c", "highpass:c", "bandpass:a,b",
        "polynomial:α0,α1,…" and "chebyshev:c0,c1,…". The banks "mexican-hat:J" and "meyer:J" give
        each signal's J bands side by side, and `synthesize` puts those together again.

        `method` is "exact", "chebyshev", or "auto" for the cheaper that meets `tol`. A `degree`
        asks for that polynomial, whatever its error. A function is called on an array of 32,769
        eigenvalues, or on each if it takes no array, so a peak narrower than a ten-thousandth of
        the spectrum needs "exact". The rest is as for `spectrum`.

        >>> Graph([[0, 1], [1, 0]]).filter([1, 0], lambda value: 1 - value / 2).round(9).tolist()
        [0.5, 0.5]
        """
        x = self._signals(signals, charge is not None, are_bands=synthesize)
        if synthesize:
            x.check_bands(response_of(response))
        filtering = Filtering(synthesize, method, degree, tol, x.values.shape[1])
        prepared = self._filter(
            response, self._options(laplacian, add_loops, charge), filtering, x.values
        )
        return apply(prepared, self._inner, x)

    def prepare(
        self,
        response: ResponseLike,
        *,
        method: str = "auto",
        degree: int | None = None,
        tol: float = 1e-8,
        laplacian: str | None = None,
        add_loops: float = 0.0,
        charge: float | None = None,
    ) -> Filter:
        """`filter` with all but its signals given, to call many times.

        >>> Graph([[0, 1], [1, 0]]).prepare("polynomial:1,-0.5")([1, 0]).round(9).tolist()
        [0.5, 0.5]
        """
        filtering = Filtering(False, method, degree, tol, None)
        prepared = self._filter(response, self._options(laplacian, add_loops, charge), filtering)
        return Filter._of(prepared, self._inner, lambda x: self._signals(x, charge is not None))

    def denoise(
        self,
        signals: ArrayLike,
        *,
        strength: float | None = None,
        noise: float | None = None,
        time: bool = False,
        scores: bool = False,
        laplacian: str = "combinatorial",
        seed: int = 0,
    ) -> Any:
        """The y that minimises Σ (yᵢ − xᵢ)² + τ·yᵀLy. NaN is a gap, which is filled.

        τ is the `strength`. Without one it is chosen from the data, and from the standard
        deviation of the `noise` if that is known. A strength of 0 only fills the gaps.

        With `time`, the columns are consecutive, evenly spaced times, and are smoothed over the
        graph and time together. With `scores`, the result is a pair: y, and in the same form how
        unexpected each reading is, in standard deviations, with NaN in the gaps.
        """
        x = self._signals(signals)
        matrix = self._laplacian(self._options(laplacian))
        names = [str(name) for name in x.names]
        y, scored = call(matrix.denoise, x.values, names, strength, noise, time, scores, seed)
        return x.like(y) if scored is None else (x.like(y), x.like(scored))

    def solve(
        self, signals: ArrayLike, *, laplacian: str = "combinatorial", tol: float = 1e-8
    ) -> Any:
        """x = L⁺b for each signal b, to the relative residual `tol`.

        L is singular, so b's mean on each component is taken out first, and x has none either.

        >>> Graph([[0, 1], [1, 0]]).solve([1, -1]).round(9).tolist()
        [0.5, -0.5]
        """
        b = self._signals(signals)
        return b.like(call(self._laplacian(self._options(laplacian)).solve, b.values, tol))

    def resistance(self, pairs: Any = None, *, tol: float = 0.2, seed: int = 0) -> Resistances:
        """The effective resistance of every edge, or of `pairs` of nodes.

        `pairs` is a list, or a table with the columns `source` and `target`. The values are exact
        where that is affordable, and otherwise all within the relative error `tol`.

        >>> Graph([[0, 4], [4, 0]]).resistance().resistance.tolist()
        [0.25]
        """
        return resistances(self._inner, self._rows, pairs, tol, seed)

    def cluster(
        self,
        k: int | None = None,
        *,
        seed: int = 0,
        objective: str = "modularity",
        resolution: float | None = None,
        balance: float | None = None,
        charge: float | None = None,
    ) -> NDArray[np.int64]:
        """Each node's cluster, of `k` or of as many as give the highest modularity.

        `objective="cut"` is plain spectral clustering. A `resolution` below 1 prefers clean cuts to
        even sizes. `balance` makes `k` parts with the least weight between them, none above
        1 + `balance` times the mean size. `charge` groups by the edges' direction too.
        Stray small components do not count: each gets a label of its own, after the clusters'.
        """
        keywords = {
            "k": k,
            "seed": seed,
            "objective": objective,
            "resolution": resolution,
            "balance": balance,
            "charge": charge,
        }
        return np.array(call(_native.cluster, self._inner, keywords), np.int64)

    def embed(
        self, k: int = 2, *, laplacian: str | None = None, charge: float | None = None
    ) -> NDArray[Any]:
        """`k` coordinates for each node, from its component's eigenvectors past the constant one.

        A `charge`, usually 0.25, keeps direction. The coordinates are then complex, and start at
        the lowest eigenvector, whose phase falls along the edges.
        """
        return call(self._laplacian(self._options(laplacian, charge=charge)).embed, k)

    def label(self, labels: Any, *, method: str | None = None, seed: int = 0) -> Labelled:
        """Spreads the `labels` of some nodes to all, with no training. The given ones stay.

        `labels` is a dict or a pandas object, which is joined by name, a file, or a class for each
        node in order, with None or NaN for no label. `method` is "poisson" or "harmonic". By
        default it is the first, unless the second does clearly better in cross-validation.

        >>> Graph("karate").label({0: "instructor", 33: "officer"}).labels[[1, 32]].tolist()
        ['instructor', 'officer']
        """
        return spread(self._inner, self._rows, labels, method, seed)

    def plot(
        self,
        signals: Any = None,
        *,
        labels: Any = None,
        coordinates: Any = None,
        title: str = "",
        size: Size = None,
        layout: str | None = None,
    ) -> Picture:
        """Draws the graph, coloured by `signals` or by `labels`, at `coordinates` or in a layout.

        `size` is (width, height) in pixels, and `layout` is "auto", "force" or "stress".
        """
        if signals is not None and labels is not None:
            raise TypeError("give `signals` or `labels`, and not both")
        scene = _pictures.scene_of(self._inner, self._rows, coordinates, layout)
        if signals is not None:
            return _pictures.of_signals(scene, self._signals(signals), title, size)
        if labels is not None:
            return Picture(scene.of_classes(_pictures.class_names(self._rows, labels), title, size))
        return Picture(scene.of_graph(title, size))

    def report(
        self,
        signal: Any = None,
        *,
        coordinates: Any = None,
        title: str = "Graph",
        laplacian: str | None = None,
        seed: int = 0,
        labels: Any = None,
        size: Size = None,
        layout: str | None = None,
    ) -> Report:
        """The page of `spectral report`, which filters one `signal`, or else one of its own.

        The `laplacian` is by default the random-walk one. `labels` get a drawing of their own.
        """
        x = None if signal is None else self._signals(signal)
        contents = {
            "title": title,
            "laplacian": self._options(laplacian or "random-walk").kind,
            "seed": seed,
            "labels": None if labels is None else _pictures.class_names(self._rows, labels),
            "size": size,
        }
        scene = _pictures.scene_of(self._inner, self._rows, coordinates, layout)
        return _pictures.report(scene, self._inner, x, contents)

    def to_pyg(self) -> Any:
        """PyTorch Geometric's `Data`, whose node i is `nodes[i]`."""
        return _pyg.data_of(self._inner, self._matrix("adjacency", None, None).triplets())

    def save(self, path: str | os.PathLike[str], *, format: str | None = None) -> None:
        """Writes the graph in a `format`, or else in that of the path's extension."""
        call(self._inner.save, path, format)

    def __repr__(self) -> str:
        edges = "directed edges" if self.is_directed else "edges"
        return f"<Graph of {self.node_count} nodes and {self.edge_count} {edges}>"

    def __getstate__(self) -> tuple[Any, ...]:
        return packed(self._inner.state(), self._labels, self._is_part)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        arguments, self._labels, self._is_part = unpacked(state)
        self._inner = call(_native.Graph.restore, *aligned(arguments))


class Spectrum(Basis):
    """A graph's Fourier basis, from `Graph.spectrum`.

    It is canonical: its signs, and its choice within a repeated eigenvalue, depend only on the
    named graph.

    >>> spectrum = Graph([[0, 1], [1, 0]]).spectrum()
    >>> spectrum.inverse(spectrum.transform([3, 1])).round(9).tolist()
    [3.0, 1.0]
    """

    _options: _LaplacianOptions
    #: The graph, whose nodes are the eigenvectors' rows.
    graph: Graph

    def __init__(self) -> None:
        raise TypeError("a Spectrum comes from Graph.spectrum")

    @classmethod
    def _of(cls, inner: _native.Spectrum, graph: Graph, options: _LaplacianOptions) -> Spectrum:
        spectrum = cls.__new__(cls)
        spectrum._inner = inner
        spectrum.graph = graph
        spectrum._options = options
        return spectrum

    def _nodes(self) -> Rows:
        return self.graph._rows

    def _is_complex(self) -> bool:
        return self._options.charge is not None

    def plot(
        self,
        indices: Sequence[int] = (1, 2, 3),
        *,
        coordinates: Any = None,
        title: str = "",
        size: Size = None,
        layout: str | None = None,
    ) -> Picture:
        """Draws the eigenvalues, and those eigenvectors that it has of these `indices`."""
        scene = _pictures.scene_of(self.graph._inner, self.graph._rows, coordinates, layout)
        shown = [index for index in indices if index < len(self.eigenvalues)]
        return _pictures.of_spectrum(scene, self.eigenvalues, self.eigenvectors, shown, title, size)

    def __repr__(self) -> str:
        size = f"{len(self.eigenvalues)} frequencies on {self.graph.node_count} nodes"
        return f"<Spectrum of {size}, {self._options.kind}>"

    def __getstate__(self) -> tuple[Any, ...]:
        # A plain tuple, so that the pickle names no private class.
        return packed(self.graph, tuple(self._options), self._inner.state())

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.graph, options, file = unpacked(state)
        self._options = _LaplacianOptions(*options)
        # The Laplacian's notes were shown when the spectrum was first made.
        matrix, _ = noted(_native.Laplacian, self.graph._inner, *self._options)
        self._inner = call(matrix.restore_spectrum, file)
