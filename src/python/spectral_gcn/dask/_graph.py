"""One graph whose rows are divided among a cluster's workers."""

from __future__ import annotations

from typing import Any

import dask.array
import numpy as np
from distributed import Client, Future, get_client, wait

from .. import _native
from .._jobs import call, limits, tell
from .._signals import ResponseLike, response_of
from ._division import divide, renumbered
from ._edges import chosen_columns, shards_of
from ._halo import LocalRows, with_halos
from ._shards import Level, Shard
from ._team import Array, Route, Team, aligned

#: Ranges of rows are kept as they are if their boundary has less than this share of the nodes.
SMALL_BOUNDARY = 0.02
#: Another division is taken if its boundary is below this share of theirs, since signals must then
#: be sent to their owners and back.
WORTH_RENUMBERING = 0.8
#: Weights that span more than this can make the random-walk Laplacian magnify a filter's error.
GRADED_SPREAD = 1e4
#: The share of a worker's memory for a stage. Dask spills stored arrays at 60%, and pauses at 80%.
STAGE_MEMORY_SHARE = 0.2
LAPLACIANS = ("normalized", "combinatorial", "random-walk")
#: The matrices that have a self-loop of weight 1 by default, and the others.
LOOPED_OPERATORS = ("gcn", "mean", "two-sided")
OPERATORS = (*LOOPED_OPERATORS, "adjacency", "degree", *LAPLACIANS)


class Graph:
    """A graph of which no process holds more than its own rows. `from_edges` makes one.

    Its nodes are the integers from 0, and node i has row i of a signal.
    """

    #: The numbers of nodes, and of edges without self-loops.
    node_count: int
    edge_count: int
    is_directed: bool
    #: The rows of each chunk of a result. Signals in such chunks need not be cut anew.
    chunks: tuple[int, ...]
    #: The rows that the workers send each other for one product.
    boundary: int

    _team: Team
    #: Each part's `LocalRows`, the way to the values on their halos, and the hops that those reach.
    _rows: list[Future]
    _halo: Route
    _hops: int
    #: The way from the signals' chunks to the parts, if those are not the same.
    _to_parts: Route | None
    #: Each part's outflows and self-loops, which bound the spectrum.
    _degrees: list[Future]
    #: The largest weight over the smallest, by size.
    _weight_spread: float

    @classmethod
    def from_edges(
        cls,
        edges: Any,
        *,
        source_column: str | None = None,
        target_column: str | None = None,
        weight_column: str | None = None,
        unweighted: bool = False,
        directed: bool = False,
        merge: str = "mean",
        self_loops: str = "once",
        num_nodes: int | None = None,
        parts: int | None = None,
        division: str = "auto",
        client: Client | None = None,
    ) -> Graph:
        """Builds the graph of a Dask table with a row per edge, and waits until that is done.

        The columns are by default "source", "target" and, if it is there, "weight". The rules for
        them are those of `sg.Graph`. Give `num_nodes` if the last nodes may be isolated.

        There are so many `parts`, by default one for each worker. More parts take less memory at a
        time. With `division="ranges"` each gets consecutive nodes, and "auto" looks for a division
        with a smaller boundary.
        """
        if not hasattr(edges, "to_delayed") or not hasattr(edges, "columns"):
            raise TypeError("expected a Dask DataFrame; for a table in memory use sg.Graph")
        if division not in ("auto", "ranges"):
            raise ValueError(f'`division` is {division!r}, and must be "auto" or "ranges"')
        if parts is not None and not 1 <= parts < 2**16:
            raise ValueError(f"there cannot be {parts} parts")
        columns = chosen_columns(edges, source_column, target_column, weight_column, unweighted)
        graph = cls.__new__(cls)
        team = graph._team = Team(client or get_client(), parts)
        frames = edges[columns].to_delayed()
        level = shards_of(team, frames, num_nodes, directed, unweighted, (merge, self_loops))

        graph.is_directed = directed
        graph.node_count = level.bounds[-1]
        graph.chunks = tuple(np.diff(level.bounds).tolist())
        graph.edge_count = level.entries() // (1 if directed else 2)
        graph._to_parts = None
        if division == "auto" and level.boundary_size() > SMALL_BOUNDARY * graph.node_count:
            level = graph._with_smaller_boundary(level)
        graph.boundary = level.boundary_size()
        graph._rows, graph._halo, graph._hops = with_halos(team, level, directed)
        graph._degrees = team.each(_outflows_and_loops, level.shards)
        least, most = zip(*team.ask(_weight_range, level.shards), strict=True)
        graph._weight_spread = max(most) / min(least)
        del level
        wait(graph._rows)
        return graph

    def _with_smaller_boundary(self, ranges: Level) -> Level:
        parts = divide(self._team, ranges)
        if parts is None:
            return ranges
        divided, to_parts = renumbered(self._team, ranges, parts)
        if divided.boundary_size() >= WORTH_RENUMBERING * ranges.boundary_size():
            return ranges
        self._to_parts = to_parts
        return divided

    def filter(
        self,
        signals: Any,
        response: ResponseLike,
        *,
        degree: int | None = None,
        tol: float = 1e-8,
        laplacian: str = "normalized",
        add_loops: float = 0.0,
        threads: int = 1,
    ) -> Any:
        """y = g(L)x for a Dask array of signals, as by `sg.Graph.filter` with `method="chebyshev"`.

        The work starts at once, in tasks of so many `threads`, and its result stays on the workers.
        """
        if self.is_directed:
            raise ValueError("a filter needs an undirected graph; build it with `directed=False`")
        _check_name(laplacian, LAPLACIANS)
        if laplacian == "random-walk" and self._weight_spread > GRADED_SPREAD:
            doubt = (
                "the weights span many orders of magnitude, so nodes of tiny degree may miss `tol`"
            )
            tell([(True, f"{doubt}; lower it, or take the normalized Laplacian")])
        bounds = self._bounds(laplacian, add_loops)
        series = call(_native.chebyshev_series, response_of(response), bounds, degree, tol)
        bands = series[0]
        steps = {"operator": laplacian, "loop_weight": add_loops, "series": series}
        # Even a constant takes one step, since the sums are made on the way.
        return self._run(signals, steps, max(len(bands[0]) - 1, 1), len(bands), threads)

    def propagate(
        self,
        signals: Any,
        operator: str = "gcn",
        *,
        hops: int = 1,
        add_loops: float | None = None,
        threads: int = 1,
    ) -> Any:
        """Multiplies a Dask array of signals by a matrix, once per hop, as `sg.Graph` does."""
        _check_name(operator, OPERATORS)
        if hops < 0:
            raise ValueError(f"there cannot be {hops} hops")
        loop_weight = float(operator in LOOPED_OPERATORS) if add_loops is None else add_loops
        steps = {"operator": operator, "loop_weight": loop_weight, "series": None}
        return self._run(signals, steps, hops, 1, threads)

    def _bounds(self, laplacian: str, add_loops: float) -> tuple[float, float]:
        """The conventional bound on the eigenvalues, and the tightest that the diagonal proves."""
        team = self._team
        arguments = team.for_all(laplacian), team.for_all(add_loops)
        degree, diagonal = np.max(team.ask(_largest, self._degrees, *arguments), axis=0)
        bound = 1.0 if degree == 0 else 2 * degree if laplacian == "combinatorial" else 2.0
        return bound, min(2 * diagonal or 1.0, bound)

    def _run(
        self, signals: Any, steps: dict[str, Any], count: int, bands: int, threads: int
    ) -> Any:
        """Takes `count` of these `steps` on each chunk of columns. A signal gives so many `bands`."""
        if not isinstance(signals, dask.array.Array) or signals.dtype.kind not in "biuf":
            raise TypeError(
                "expected a Dask array of real numbers; `dask.array.from_array` makes one"
            )
        if signals.ndim not in (1, 2) or len(signals) != self.node_count or signals.size == 0:
            raise ValueError(
                f"the signals have the shape {signals.shape}, and need ({self.node_count}, signals)"
            )
        if not np.isfinite(steps["loop_weight"]):
            raise ValueError(f"the weight of added self-loops is {steps['loop_weight']}")
        if count == 0:
            return signals.astype(float)
        matrix = signals[:, None] if signals.ndim == 1 else signals
        matrix = matrix.rechunk((self.chunks, self._widths_that_fit(matrix.chunks[1], bands)))
        team = self._team
        columns = []
        for chunks, width in zip(matrix.to_delayed().T, matrix.chunks[1], strict=True):
            given = [
                team.client.compute(chunk, **team.placement(part))
                for part, chunk in enumerate(chunks)
            ]
            blocks = self._on_chunk(team.each(_checked, given), width, steps, count, bands, threads)
            pairs = zip(blocks, self.chunks, strict=True)
            columns.append(
                [
                    dask.array.from_delayed(block, (rows, width * bands), float)
                    for block, rows in pairs
                ]
            )
        result = dask.array.block([list(row) for row in zip(*columns, strict=True)])
        return result[:, 0] if signals.ndim == 1 and bands == 1 else result

    def _widths_that_fit(self, widths: tuple[int, ...], bands: int) -> tuple[int, ...]:
        """Splits the chunks of columns whose stages would overfill a worker."""
        if self._team.memory_per_task is None:
            return widths
        rows = max(self.chunks) + max(map(sum, self._halo.counts))
        # A stage holds two terms and each band's sum, both while it works and in its outcome.
        bytes_per_column = 2 * (2 + bands) * rows * np.dtype(float).itemsize
        widest = max(int(STAGE_MEMORY_SHARE * self._team.memory_per_task / bytes_per_column), 1)
        return tuple(
            min(widest, width - first) for width in widths for first in range(0, width, widest)
        )

    def _on_chunk(
        self,
        blocks: list[Future],
        width: int,
        steps: dict[str, Any],
        count: int,
        bands: int,
        threads: int,
    ) -> list[Future]:
        """The recurrence on `width` signals: stages of as many steps as the halo has hops."""
        team = self._team
        if self._to_parts:
            blocks = self._to_parts.gather(blocks, np.empty((0, width)))
        terms = [blocks]
        result = team.for_all(None)
        for first in range(0, count, self._hops):
            end = min(first + self._hops, count)
            stage = _Stage(steps | {"steps": (first, end), "is_last": end == count}, width, threads)
            latest, *earlier = terms
            # A single step reads the term before the latest only at a part's own rows.
            extended = self._with_halo if end - first > 1 else self._with_blank_halo
            given = zip(self._with_halo(latest), *map(extended, earlier), strict=True)
            outcomes = team.each(stage, self._rows, [list(pieces) for pieces in given], result)
            result = team.pick(0, outcomes)
            term_count = 0 if end == count else 2 if steps["series"] else 1
            terms = [team.pick(1 + index, outcomes) for index in range(term_count)]
        return self._to_parts.send_back(result, width * bands) if self._to_parts else result

    def _with_halo(self, blocks: list[Future]) -> list[list[Future]]:
        """For each part the pieces of a term, in the order of its local rows."""
        with_own = []
        for part, pieces in enumerate(self._halo.fetch(blocks)):
            below = sum(owner < part for owner in self._halo.indices[part])
            with_own.append([*pieces[:below], blocks[part], *pieces[below:]])
        return with_own

    def _with_blank_halo(self, blocks: list[Future]) -> list[list[Future | int]]:
        """The same without any traffic. A number stands for so many rows of zeros."""
        return [
            [sum(counts[:part]), blocks[part], sum(counts[part:])]
            for part, counts in enumerate(self._halo.counts)
        ]

    def __repr__(self) -> str:
        size = f"{self.node_count} nodes and {self.edge_count} edges"
        return f"<dask.Graph of {size}, in {len(self.chunks)} parts>"


class _Stage:
    """The task for one part's steps. It hides its arguments, which Dask would search for keys."""

    __name__ = "stage"

    def __init__(self, steps: dict[str, Any], width: int, threads: int) -> None:
        self.steps = steps
        self.width = width
        self.threads = threads

    def __call__(
        self, rows: LocalRows, terms: list[list[Array | int]], so_far: Array | None
    ) -> list[Any]:
        """The result so far, and then the terms for the next stage."""
        arrays = [[self._as_array(piece) for piece in pieces] for pieces in terms]
        with limits(threads=self.threads):
            result, next_terms = call(rows.native.run, self.steps, aligned(arrays), self.width)
        series = self.steps["series"]
        result = result.reshape(-1, self.width * (len(series[0]) if series else 1))
        if series and so_far is not None:
            result += so_far
        if self.steps["is_last"] and not _is_finite(result):
            raise ArithmeticError("the result overflows; divide the signals by a common factor")
        return [result, *(term.reshape(-1, self.width) for term in next_terms)]

    def _as_array(self, piece: Array | int) -> Array:
        return np.zeros((piece, self.width)) if isinstance(piece, int) else piece


def _check_name(name: str, names: tuple[str, ...]) -> None:
    if name not in names:
        raise ValueError(f"{name!r} is not one of {', '.join(names)}")


def _is_finite(block: Array) -> bool:
    return bool(np.isfinite(block).all())


def _checked(block: Array) -> Array:
    if not _is_finite(block):
        raise ValueError("the signals hold NaN or infinity")
    return np.ascontiguousarray(block, float)


def _outflows_and_loops(shard: Shard) -> tuple[Array, Array]:
    return shard.outflows(), shard.loops


def _weight_range(shard: Shard) -> tuple[float, float]:
    sizes = np.abs(shard.weights) if len(shard.weights) else np.ones(min(len(shard.columns), 1))
    return sizes.min(initial=np.inf), sizes.max(initial=0)


def _largest(degrees: tuple[Array, Array], laplacian: str, add_loops: float) -> tuple[float, float]:
    """A part's largest degree, and the largest entry on the diagonal of its Laplacian."""
    outflows, loops = degrees[0], degrees[1] + add_loops
    degree = outflows + np.abs(loops)
    diagonal = outflows + (np.abs(loops) - loops)
    if laplacian != "combinatorial":
        diagonal /= np.where(degree == 0, 1, degree)
    return degree.max(initial=0), diagonal.max(initial=0)
