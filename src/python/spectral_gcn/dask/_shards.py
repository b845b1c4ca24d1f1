"""A graph as *shards*: each part has a range of the rows, with columns from the whole graph."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from operator import getitem

import numpy as np
from distributed import Future

from .. import _native
from .._jobs import call, limits
from ._team import Array, Route, Team, distinct, places_in

#: Entries of a matrix: a row of (row, column) for each, and their weights, or none if all are 1.
Entries = tuple[Array, Array]
NO_WEIGHTS = np.empty(0)
NO_NODES = np.empty(0, np.uint32)


@dataclass
class Shard:
    """Compressed rows without their diagonal, of the nodes from `first` on."""

    first: int
    offsets: Array
    columns: Array
    #: Empty if all are 1.
    weights: Array
    loops: Array
    #: The places whose repeated weights differed.
    disagreements: int = 0

    def __len__(self) -> int:
        return len(self.loops)

    def __sizeof__(self) -> int:
        """What Dask counts it as, when it places tasks and spills to disk."""
        return sum(part.nbytes for part in (self.offsets, self.columns, self.weights, self.loops))

    def rows(self) -> Array:
        """The row of each entry, counted from the shard's first."""
        return np.repeat(np.arange(len(self), dtype=np.uint32), np.diff(self.offsets))

    def is_foreign(self) -> Array:
        """For each entry, whether its column is another part's."""
        foreign: Array = (self.columns < self.first) | (self.columns >= self.first + len(self))
        return foreign

    def boundary(self) -> Array:
        """The other parts' nodes that its rows read, in ascending order."""
        return distinct(self.columns[self.is_foreign()])

    def at_columns(self, own: Array, boundary: Array, on_boundary: Array) -> Array:
        """For each entry its column's value, from those of the `own` nodes and the `boundary`."""
        foreign = self.is_foreign()
        values = np.empty(len(self.columns), own.dtype)
        values[foreign] = on_boundary[places_in(boundary, self.columns[foreign])]
        values[~foreign] = own[self.columns[~foreign] - self.first]
        return values

    def outflows(self) -> Array:
        """What each row's weights add up to, by size."""
        if len(self.weights) == 0:
            return np.diff(self.offsets).astype(float)
        return np.bincount(self.rows(), np.abs(self.weights), len(self)).astype(float)

    def select(self, rows: Array) -> Shard:
        """Some of the `rows`, counted from the first."""
        starts = self.offsets[rows]
        lengths = self.offsets[rows + 1] - starts
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        entries = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
        weights = self.weights[entries] if len(self.weights) else NO_WEIGHTS
        return Shard(0, offsets, self.columns[entries], weights, self.loops[rows])

    @staticmethod
    def stacked(shards: Sequence[Shard], first: int = 0) -> Shard:
        """The rows of all `shards`, one below the other."""
        lengths = [np.diff(shard.offsets) for shard in shards]
        return Shard(
            first,
            np.concatenate([[0], *lengths]).cumsum(),
            np.concatenate([NO_NODES, *(shard.columns for shard in shards)]),
            joined_weights([(shard.columns, shard.weights) for shard in shards]),
            np.concatenate([np.empty(0), *(shard.loops for shard in shards)]),
        )


@dataclass
class Level:
    """A whole graph in shards, of which part p has the rows from `bounds[p]` on."""

    shards: list[Future]
    bounds: list[int]
    #: Each part's boundary, and the way to the values there.
    boundaries: list[Future]
    route: Route

    @classmethod
    def of(cls, team: Team, shards: list[Future], bounds: list[int]) -> Level:
        boundaries = team.each(Shard.boundary, shards)
        return cls(shards, bounds, boundaries, Route(team, bounds, boundaries))

    def entries(self) -> int:
        return sum(self.route.team.ask(_entry_count, self.shards))

    def boundary_size(self) -> int:
        """The rows that cross from one part to another in a product."""
        return sum(map(sum, self.route.counts))

    def with_boundary_values(self, values: list[Future], like: Array) -> tuple[list[Future], ...]:
        """The arguments of `Shard.at_columns`, for these `values` of each part's nodes."""
        return self.shards, values, self.boundaries, self.route.gather(values, like)


def _entry_count(shard: Shard) -> int:
    return len(shard.columns)


def joined_weights(pieces: Sequence[Entries]) -> Array:
    """The weights of some pieces, each of which has them all or has none."""
    if all(len(weights) == 0 for _, weights in pieces):
        return NO_WEIGHTS
    return np.concatenate(
        [weights if len(weights) else np.ones(len(entries)) for entries, weights in pieces]
    )


def dealt(entries: Entries, bounds: list[int]) -> list[Entries]:
    """The `entries` for each part, which owns the rows from its bound on."""
    pairs, weights = entries
    owners = (np.searchsorted(bounds, pairs[:, 0], "right") - 1).astype(np.uint16)
    order = np.argsort(owners, kind="stable")
    by_owner = np.split(order, np.cumsum(np.bincount(owners, minlength=len(bounds) - 1))[:-1])
    return [(pairs[own], weights[own] if len(weights) else NO_WEIGHTS) for own in by_owner]


def shuffled(
    team: Team, lists: Sequence[tuple[int, Future]], bounds: list[int], rules: tuple[str, str]
) -> list[Future]:
    """Each part's shard, from `lists` that have been `dealt`, each beside the part that holds it.

    The `rules` are those for merging and for self-loops.
    """
    shards = []
    for part in range(team.count):
        pieces = [team.run(holder, getitem, each, part) for holder, each in lists]
        shards.append(team.run(part, _merged, pieces, bounds[part], bounds[part + 1], rules))
    return shards


def _merged(pieces: list[Entries], first: int, end: int, rules: tuple[str, str]) -> Shard:
    pairs = np.concatenate([pairs for pairs, _ in pieces])
    with limits(threads=1):
        (offsets, columns, weights), loops, disagreements = call(
            _native.merge_rows, (first, end), pairs, joined_weights(pieces), rules
        )
    weights = NO_WEIGHTS if np.all(weights == 1) else weights
    return Shard(first, offsets, columns, weights, loops, disagreements)
