"""Gives each part its *halo*: the other parts' nodes within some hops of its own.

A halo of s hops lets a part take s steps of a recurrence between two exchanges, for a little work
done twice. So it grows for as long as it stays thin.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from distributed import Future

from .. import _native
from .._jobs import call, limits
from ._shards import NO_NODES, NO_WEIGHTS, Level, Shard
from ._team import Array, Route, Team, aligned, distinct, places_in

#: More hops than most filters' degree would only be work done twice.
MAX_HOPS = 32
#: The halos grow only while together they have at most this share of the nodes.
MAX_HALO_SHARE = 0.15


class LocalRows:
    """A part's rows and its halo's, ready for the kernels."""

    def __init__(self, contents: dict[str, Any]) -> None:
        with limits(threads=1):
            self.native = call(_native.LocalRows, aligned(contents))
        arrays = (*contents["edges"], contents["outflows"], contents["loops"])
        self.bytes = sum(array.nbytes for array in arrays)

    def __sizeof__(self) -> int:
        return int(self.bytes)

    def __reduce__(self) -> tuple[Any, ...]:
        return LocalRows, (self.native.contents(),)


def with_halos(team: Team, graph: Level, directed: bool) -> tuple[list[Future], Route, int]:
    """Each part's `LocalRows`, the way to the values on its halo, and the halo's hops."""
    halos, route = graph.boundaries, graph.route
    layer, layer_route = halos, route
    size = graph.boundary_size()
    largest_size = MAX_HALO_SHARE * graph.bounds[-1]
    hops = 1
    while hops < MAX_HOPS and 0 < size <= largest_size:
        rows_of_layer = layer_route.fetch(graph.shards, Shard.select)
        layer = team.each(_next_layer, rows_of_layer, halos, graph.bounds[:-1], graph.bounds[1:])
        layer_route = Route(team, graph.bounds, layer)
        size += sum(map(sum, layer_route.counts))
        # Beside a hub, one more layer can be most of the graph.
        if size > largest_size:
            break
        halos = team.each(distinct, halos, layer)
        hops += 1
    if hops > 1:
        route = Route(team, graph.bounds, halos)
    # With one hop, the halo's values are only read, and its rows could be most of the graph.
    halo_rows = route.fetch(graph.shards, _with_outflows if hops > 1 else _only_outflows)
    rows = team.each(_local_rows, graph.shards, halos, halo_rows, team.for_all(directed))
    return rows, route, hops if size else MAX_HOPS


def _next_layer(rows: list[Shard], halo: Array, first: int, end: int) -> Array:
    columns = np.concatenate([NO_NODES, *(shard.columns for shard in rows)])
    return np.setdiff1d(
        distinct(columns[(columns < first) | (columns >= end)]), halo, assume_unique=True
    )


def _with_outflows(shard: Shard, rows: Array) -> tuple[Shard, Array]:
    selected = shard.select(rows)
    return selected, selected.outflows()


def _only_outflows(shard: Shard, rows: Array) -> tuple[Shard, Array]:
    empty = Shard(0, np.zeros(len(rows) + 1, int), NO_NODES, NO_WEIGHTS, shard.loops[rows])
    return empty, shard.outflows()[rows]


def _local_rows(
    shard: Shard, halo: Array, pieces: list[tuple[Shard, Array]], directed: bool
) -> LocalRows:
    """The local nodes keep the order of the whole graph, and so any band that it has."""
    below = int(np.searchsorted(halo, shard.first))
    pieces_below = int(
        np.searchsorted(np.cumsum([len(rows) for rows, _ in pieces]), below, "right")
    )
    pieces = [*pieces[:pieces_below], (shard, shard.outflows()), *pieces[pieces_below:]]
    local = Shard.stacked([rows for rows, _ in pieces])

    columns, offsets, weights = local.columns, local.offsets, local.weights
    foreign = np.flatnonzero((columns < shard.first) | (columns >= shard.first + len(shard)))
    nodes = columns[foreign]
    places = places_in(halo, nodes)
    # Those of the halo may wrap around here, and are replaced next.
    columns -= np.uint32(shard.first - below)
    columns[foreign] = np.where(places < below, places, places + len(shard))
    # The outermost rows have edges that lead out of the halo.
    beyond = foreign[halo[np.minimum(places, len(halo) - 1)] != nodes]
    if len(beyond):
        columns = np.delete(columns, beyond)
        weights = np.delete(weights, beyond) if len(weights) else weights
        offsets = offsets - np.searchsorted(beyond, offsets)
    return LocalRows(
        {
            "edges": (offsets, columns, weights),
            "order": None,
            "outflows": np.concatenate([outflows for _, outflows in pieces]),
            "loops": local.loops,
            "own": (below, below + len(shard)),
            "directed": directed,
        }
    )
