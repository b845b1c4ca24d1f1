"""What a graph keeps from one call to the next, and the prepared filter."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any, TypeVar

from numpy.typing import ArrayLike

from . import _native
from ._jobs import Note, call, call_costing, memory_limit, noted, tell
from ._records import Filtering
from ._signals import Signals

R = TypeVar("R")

#: A graph keeps so many Laplacians, matrices and filters, which covers a loop over a few responses.
_MAX_KEPT = 8
#: The basis of this many nodes takes 8 MB. A larger one is kept only in a `Filter` that is asked for.
_MAX_NODES_OF_KEPT_BASIS = 1000


class Kept:
    """The results of the last calls on one graph. One that is found again repeats its notes."""

    def __init__(self, node_count: int) -> None:
        self._keeps_bases = node_count <= _MAX_NODES_OF_KEPT_BASIS
        #: From the least recently used.
        self._results: dict[tuple[Any, ...], tuple[Any, list[Note]]] = {}
        self._lock = threading.Lock()

    def get(self, make: Callable[..., R], *arguments: Any, **unkeyed: Any) -> R:
        """As `call(make, …)`. The `unkeyed` arguments must not change the result."""
        key = (make, memory_limit(), *arguments)
        try:
            with self._lock:
                found = self._results.pop(key, None)
        except TypeError:
            # An argument cannot be hashed.
            return call(make, *arguments, **unkeyed)
        result: R
        result, notes = found or noted(make, *arguments, **unkeyed)
        if self._keeps_bases or not (isinstance(result, _native.Filter) and result.has_basis()):
            with self._lock:
                self._results[key] = result, notes
                if len(self._results) > _MAX_KEPT:
                    del self._results[next(iter(self._results))]
        tell(notes)
        return result


def filter_for(
    job: _native.Job,
    laplacian: _native.Laplacian,
    response: str | _native.Response,
    filtering: Filtering,
    signals: _native.Array | None,
) -> _native.Filter:
    """Prepares a filter. If the `signals` are wrong, that shows before the work."""
    if isinstance(response, str):
        response = _native.Response(job, response)
    if signals is not None:
        laplacian.check(job, signals)
    return _native.Filter(job, laplacian, response, filtering)


def apply(prepared: _native.Filter, graph: _native.Graph, x: Signals) -> Any:
    """Filters the signals, and gives the result their form."""
    degree, _ = prepared.accuracy()
    nodes = graph.node_count()
    # Without a polynomial it is the basis, or a solver that takes less than the basis would.
    cost = nodes * nodes if degree is None else (degree + 1) * (nodes + graph.edge_count())
    return x.like(call_costing(cost * x.values.shape[1], prepared.apply, x.values))


class Filter:
    """A filter from `Graph.prepare`. Call it on signals, which are given as to `Graph.filter`."""

    _inner: _native.Filter
    _graph: _native.Graph
    _signals: Callable[[ArrayLike], Signals]

    def __init__(self) -> None:
        raise TypeError("a Filter comes from Graph.prepare")

    @classmethod
    def _of(
        cls, inner: _native.Filter, graph: _native.Graph, signals: Callable[[ArrayLike], Signals]
    ) -> Filter:
        prepared = cls.__new__(cls)
        prepared._inner = inner
        prepared._graph = graph
        prepared._signals = signals
        return prepared

    def __call__(self, signals: ArrayLike) -> Any:
        return apply(self._inner, self._graph, self._signals(signals))

    @property
    def degree(self) -> int | None:
        """The polynomial's degree, or None if the basis or a solver is used."""
        return self._inner.accuracy()[0]

    @property
    def error(self) -> float:
        """The largest error of a gain."""
        return self._inner.accuracy()[1]

    def __repr__(self) -> str:
        engine = "without a polynomial" if self.degree is None else f"of degree {self.degree}"
        return f"<Filter {engine} on {self._graph.node_count()} nodes>"

    def __reduce__(self) -> Any:
        raise TypeError("a Filter does not pickle; send the graph, and prepare it there")
