"""Which worker a part's tasks run on, and how rows get from one part to another."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import getitem
from typing import Any

import numpy as np
from distributed import Client, Future
from numpy.typing import NDArray

Array = NDArray[Any]


class Team:
    """The workers of a cluster, each with some of `count` parts."""

    def __init__(self, client: Client, count: int | None) -> None:
        self.client = client
        self.workers = sorted(client.nthreads())
        self.count = count or max(len(self.workers), 1)
        known = client.scheduler_info()["workers"].values()
        limits = [each["memory_limit"] / each["nthreads"] for each in known if each["memory_limit"]]
        #: The bytes of a worker's memory limit for each task that it runs at once, if it has one.
        self.memory_per_task: float | None = min(limits, default=None)

    def placement(self, part: int) -> dict[str, Any]:
        """A part's worker is only preferred, so that another takes over if it is lost."""
        if not self.workers:
            return {}
        # Neighbouring parts have the most to exchange, and so share a worker.
        worker = self.workers[part * len(self.workers) // self.count]
        return {"workers": [worker], "allow_other_workers": True}

    def run(self, part: int, task: Callable[..., Any], *arguments: Any) -> Future:
        """Starts a task for a `part`. Futures among the `arguments` arrive as their values."""
        return self.client.submit(task, *arguments, pure=False, **self.placement(part))

    def each(self, task: Callable[..., Any], *columns: Sequence[Any]) -> list[Future]:
        """Starts a task for each part, on that part's entry of each of the `columns`."""
        rows = zip(*columns, strict=True)
        return [self.run(part, task, *arguments) for part, arguments in enumerate(rows)]

    def ask(self, task: Callable[..., Any], *columns: Sequence[Any]) -> list[Any]:
        """The same, and waits for the results, which must be small."""
        return list(self.client.gather(self.each(task, *columns)))

    def pick(self, index: int, tuples: Sequence[Future]) -> list[Future]:
        return self.each(getitem, tuples, self.for_all(index))

    def for_all(self, value: Any) -> list[Any]:
        """A column with the same `value` for each part."""
        return [value] * self.count


def even_bounds(rows: int, parts: int) -> list[int]:
    """Where each of some parts of equal size starts, and where the last ends."""
    return [rows * part // parts for part in range(parts + 1)]


class Route:
    """The way by which each part gets the rows that it wants from their owners.

    Part p owns the rows from `bounds[p]` up to `bounds[p + 1]`, and `wanted[p]` ascends. Only the
    numbers of rows reach the client.
    """

    def __init__(self, team: Team, bounds: list[int], wanted: Sequence[Future]) -> None:
        self.team = team
        self.bounds = bounds
        #: For each part, how many rows it gets from each owner.
        self.counts: list[list[int]] = team.ask(_count_by_owner, wanted, team.for_all(bounds))
        #: For each part and each owner that has some for it, the owner's own indices of those rows.
        self.indices = [
            {
                owner: team.run(taker, _owned, wanted[taker], bounds[owner], bounds[owner + 1])
                for owner, count in enumerate(counts)
                if count
            }
            for taker, counts in enumerate(self.counts)
        ]

    def fetch(
        self, blocks: Sequence[Future], take: Callable[[Any, Array], Any] = getitem
    ) -> list[list[Future]]:
        """For each part, the pieces that it wants of the owners' `blocks`, in ascending order."""
        return [
            [self.team.run(owner, take, blocks[owner], rows) for owner, rows in by_owner.items()]
            for by_owner in self.indices
        ]

    def gather(self, blocks: Sequence[Future], like: Array) -> list[Future]:
        """The same as one array for each part. One that wants nothing gets the empty `like`."""
        return self.team.each(joined, self.fetch(blocks), self.team.for_all(like))

    def send_back(self, blocks: Sequence[Future], width: int) -> list[Future]:
        """The inverse of `gather`, where every row is wanted exactly once."""
        team = self.team
        returned = []
        for owner in range(team.count):
            indices, pieces = [], []
            for taker, by_owner in enumerate(self.indices):
                if owner in by_owner:
                    start = sum(self.counts[taker][:owner])
                    end = start + self.counts[taker][owner]
                    pieces.append(team.run(taker, getitem, blocks[taker], slice(start, end)))
                    indices.append(by_owner[owner])
            shape = (self.bounds[owner + 1] - self.bounds[owner], width)
            returned.append(team.run(owner, _scattered, shape, indices, pieces))
        return returned


def _count_by_owner(wanted: Array, bounds: list[int]) -> list[int]:
    return [int(count) for count in np.diff(np.searchsorted(wanted, bounds))]


def _owned(wanted: Array, first: int, end: int) -> Array:
    start, stop = np.searchsorted(wanted, [first, end])
    return (wanted[start:stop] - first).astype(np.uint32)


def joined(pieces: list[Array], like: Array) -> Array:
    return np.concatenate([like, *pieces])


def _scattered(shape: tuple[int, int], indices: list[Array], pieces: list[Array]) -> Array:
    block = np.empty(shape)
    for rows, piece in zip(indices, pieces, strict=True):
        block[rows] = piece
    return block


def aligned(value: Any) -> Any:
    """The same, with its arrays laid out as the kernels need. One that was sent may not be."""
    if isinstance(value, dict):
        return {key: aligned(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(aligned, value))
    return np.require(value, requirements=["C", "A"]) if isinstance(value, np.ndarray) else value


def distinct(*arrays: Array) -> Array:
    """Their values, each once and in ascending order. `np.unique` hashes, which is far slower."""
    values = np.sort(np.concatenate(arrays))
    return np.concatenate([values[:1], values[1:][values[1:] != values[:-1]]])


def places_in(ascending: Array, nodes: Array) -> Array:
    """Where each of the `nodes` is among distinct `ascending` ones, as by `np.searchsorted`."""
    end = int(max(ascending.max(initial=0), nodes.max(initial=0))) + 1
    if end > len(nodes):
        return np.searchsorted(ascending, nodes)
    # A table of all nodes is no larger than the answer, and is far quicker to read than to bisect.
    below = np.zeros(end + 1, np.uint32)
    below[ascending + 1] = 1
    places: Array = np.cumsum(below, out=below)[nodes]
    return places
