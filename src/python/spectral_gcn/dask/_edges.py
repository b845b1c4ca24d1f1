"""From a Dask table of edges to shards."""

from __future__ import annotations

from typing import Any

import dask
import numpy as np

from .._jobs import tell
from ._shards import NO_WEIGHTS, Entries, Level, Shard, dealt, shuffled
from ._team import Array, Team, even_bounds

MAX_NODES = 2**31 - 1
#: The usual headings of a column of weights, as for a table in memory.
WEIGHT_NAMES = ("weight", "weights", "edgeweight", "edge_weight", "value", "count")


def chosen_columns(
    edges: Any, source: str | None, target: str | None, weight: str | None, unweighted: bool
) -> list[Any]:
    """The columns of sources, of targets, and of weights if there is one."""
    names = list(edges.columns)
    by_spelling = {str(name).lower(): name for name in names}
    source = by_spelling.get("source") if source is None else source
    target = by_spelling.get("target") if target is None else target
    usual_weights = [by_spelling[name] for name in WEIGHT_NAMES if name in by_spelling]
    weight = next(iter(usual_weights), None) if weight is None else weight
    if source is None and target is None and len(names) == 2 + (weight is not None):
        source, target = (name for name in names if name != weight)
    if source is None or target is None:
        raise ValueError(f"give `source_column` and `target_column`, of {names}")
    columns = [source, target] if weight is None else [source, target, weight]
    for column in columns:
        if column not in names:
            raise ValueError(f"there is no column {column!r}; there are {names}")
    for column in columns[:2]:
        if edges[column].dtype.kind not in "iu":
            raise TypeError(
                f"the nodes must be the integers from 0, but {column!r} holds {edges[column].dtype}; "
                "number the names first, for example by `categorize`"
            )
    if len(names) > len(columns) and weight is None and not unweighted:
        tell([(True, "every edge has the weight 1; give `weight_column`, or `unweighted=True`")])
    return columns


def shards_of(
    team: Team,
    frames: list[Any],
    node_count: int | None,
    directed: bool,
    unweighted: bool,
    rules: tuple[str, str],
) -> Level:
    """The graph of the delayed `frames`, in ranges of equally many rows."""
    holders = [index * team.count // len(frames) for index in range(len(frames))]

    def on_each(task: Any, *arguments: Any) -> list[Any]:
        delayed = [dask.delayed(task)(frame, *arguments) for frame in frames]
        pairs = zip(delayed, holders, strict=True)
        return [team.client.compute(each, **team.placement(holder)) for each, holder in pairs]

    # The table is read twice, so that it need not be held.
    needed = max(team.client.gather(on_each(_nodes_needed)))
    if needed == 0 and node_count is None:
        raise ValueError("the table has no edges")
    node_count = needed if node_count is None else node_count
    if not max(needed, 1) <= node_count <= MAX_NODES:
        raise ValueError(
            f"the edges need {needed} nodes, and there are {node_count}; "
            f"a graph has from 1 to {MAX_NODES}"
        )
    bounds = even_bounds(node_count, team.count)
    lists = on_each(_dealt_edges, directed, unweighted, bounds)
    shards = shuffled(team, list(zip(holders, lists, strict=True)), bounds, rules)
    del lists
    if any(team.ask(_has_disagreements, shards)):
        tell([(True, f"some repeated weights disagree; took the {rules[0]} (`merge` chooses)")])
    return Level.of(team, shards, bounds)


def _nodes_needed(frame: Any) -> int:
    """Checks a part of the table, and returns its largest node plus 1."""
    if frame.isna().any(axis=None) or not np.isfinite(_weights(frame)).all():
        raise ValueError("the table has an empty cell, or a weight that is not finite")
    if len(frame) == 0:
        return 0
    ends = frame.iloc[:, :2]
    if ends.min(axis=None) < 0:
        raise ValueError("the nodes must be the integers from 0, but one is negative")
    return int(ends.max(axis=None)) + 1


def _weights(frame: Any) -> Array:
    return np.asarray(frame.iloc[:, 2], float) if frame.shape[1] > 2 else NO_WEIGHTS


def _dealt_edges(frame: Any, directed: bool, unweighted: bool, bounds: list[int]) -> list[Entries]:
    pairs = np.column_stack([np.asarray(frame.iloc[:, end], np.uint32) for end in (0, 1)])
    weights = _weights(frame)
    if unweighted and len(weights):
        # A weight of 0 says that there is no edge, whether or not weights are wanted.
        pairs, weights = pairs[weights != 0], NO_WEIGHTS
    if not directed:
        has_two_ends = pairs[:, 0] != pairs[:, 1]
        pairs = np.concatenate([pairs, pairs[has_two_ends, ::-1]])
        weights = np.r_[weights, weights[has_two_ends]] if len(weights) else weights
    return dealt((pairs, weights), bounds)


def _has_disagreements(shard: Shard) -> bool:
    return shard.disagreements > 0
