"""Divides the rows among the parts so that few edges cross, by multilevel partitioning.

1. Coarsen, on all parts at once: some nodes are roots, and the others join a root beside them.
2. Once the coarse graph is small, one worker divides it.
3. Carry that division back up, and on each level move nodes to where most of their edges lead.

A level is a graph in shards. Its weights count edges, and its self-loops count each node's members.
"""

from __future__ import annotations

import numpy as np
from distributed import Future

from .. import _native
from .._jobs import call, limits
from ._shards import NO_NODES, NO_WEIGHTS, Entries, Level, Shard, dealt, shuffled
from ._team import Array, Route, Team, distinct, places_in

#: The share of the nodes that are roots. On a mesh, nine in ten of the others then have one beside them.
ROOT_SHARE = 1 / 3
#: A part has at least about this many coarse nodes, which is enough to balance the parts with.
COARSE_NODES_PER_PART = 50
#: One worker divides a graph of this many entries in a few seconds.
MAX_COARSE_ENTRIES = 300_000
#: If coarsening stalls above this size, no division is made, since one worker would hold too much.
MAX_STALLED_ENTRIES = 10 * MAX_COARSE_ENTRIES
#: Coarsening has stalled if a level keeps more than this share of the nodes.
MAX_KEPT_SHARE = 0.95
#: The rounds of moves on each level, and how much larger than the mean they may make a part.
ROUNDS = 3
BALANCE = 0.05
NO_PARTS = np.empty(0, np.uint16)


def divide(team: Team, graph: Level) -> list[Future] | None:
    """For each part's nodes, the part that should have them. None if none is found."""
    node_count = graph.bounds[-1]
    max_group_size = node_count / team.count / COARSE_NODES_PER_PART
    if max_group_size < 1:
        return None
    levels = [
        Level(team.each(_counting, graph.shards), graph.bounds, graph.boundaries, graph.route)
    ]
    groups = []
    # No worker gets more than its share of the edges, even of a small graph.
    most_entries = min(MAX_COARSE_ENTRIES, graph.entries() // team.count)
    while levels[-1].entries() > most_entries:
        coarse, of_node = _coarsened(team, levels[-1], max_group_size, len(levels))
        if coarse.bounds[-1] > MAX_KEPT_SHARE * levels[-1].bounds[-1]:
            break
        levels.append(coarse)
        groups.append(of_node)

    coarsest = levels.pop()
    if coarsest.entries() > MAX_STALLED_ENTRIES:
        return None
    whole = team.run(0, _divided, coarsest.shards, team.count)
    parts = team.each(_own_share, team.for_all(whole), coarsest.shards)
    bounds = coarsest.bounds
    for level, of_node in zip(reversed(levels), reversed(groups), strict=True):
        coarse_nodes = team.each(distinct, of_node)
        coarse_parts = Route(team, bounds, coarse_nodes).gather(parts, NO_PARTS)
        parts = team.each(_looked_up, of_node, coarse_nodes, coarse_parts)
        for seed in range(ROUNDS):
            parts = _refined(team, level, parts, node_count, seed)
        bounds = level.bounds
    return parts


def _counting(shard: Shard) -> Shard:
    """Every edge costs the same to send across, whatever it weighs."""
    return Shard(shard.first, shard.offsets, shard.columns, NO_WEIGHTS, np.ones(len(shard)))


def _drawn(shard: Shard, seed: int) -> Array:
    """A random number for each node, which is the same if a task is run again."""
    return np.random.default_rng([seed, shard.first]).random(len(shard))


def _coarsened(
    team: Team, level: Level, max_group_size: float, seed: int
) -> tuple[Level, list[Future]]:
    """The next coarser level, and each node's number there."""
    root_scores = team.each(
        _root_scores, level.shards, team.for_all(max_group_size), team.for_all(seed)
    )
    choices = team.each(
        _chosen_entries, *level.with_boundary_values(root_scores, np.empty(0, np.float32))
    )
    bounds = [0, *np.cumsum(team.ask(_staying_count, choices)).tolist()]
    staying = team.each(_numbered, choices, bounds[:-1])
    groups = team.each(_groups, choices, *level.with_boundary_values(staying, NO_NODES))
    lists = team.each(
        _contracted, team.for_all(bounds), *level.with_boundary_values(groups, NO_NODES)
    )
    shards = shuffled(team, list(enumerate(lists)), bounds, ("sum", "once"))
    return Level.of(team, shards, bounds), groups


def _root_scores(shard: Shard, max_group_size: float, seed: int) -> Array:
    """0 for a node that is no root. A small root scores more, which keeps the groups even."""
    chance = _drawn(shard, seed)
    is_root = (chance < ROOT_SHARE) & (shard.loops <= max_group_size)
    # The chance also breaks ties.
    return (is_root * (1 + chance / 10) / shard.loops).astype(np.float32)


def _chosen_entries(shard: Shard, root_scores: Array, boundary: Array, on_boundary: Array) -> Array:
    """For each node the entry that leads to the root which it joins, or -1 if it joins none."""
    scores = shard.at_columns(root_scores, boundary, on_boundary)
    if len(shard.weights):
        scores *= shard.weights
    offers = np.flatnonzero(scores)
    rows = shard.rows()[offers]
    best = np.zeros(len(shard), np.float32)
    np.maximum.at(best, rows, scores[offers])
    is_taken = (scores[offers] == best[rows]) & (root_scores[rows] == 0)
    choices = np.full(len(shard), -1)
    choices[rows[is_taken]] = offers[is_taken]
    return choices


def _staying_count(choices: Array) -> int:
    return int(np.count_nonzero(choices < 0))


def _numbered(choices: Array, first: int) -> Array:
    """The coarse number of each node that joins none. The others' entries mean nothing."""
    return (first + np.cumsum(choices < 0) - 1).astype(np.uint32)


def _groups(
    choices: Array, shard: Shard, numbers: Array, boundary: Array, on_boundary: Array
) -> Array:
    groups = numbers.copy()
    joins = choices >= 0
    groups[joins] = shard.at_columns(numbers, boundary, on_boundary)[choices[joins]]
    return groups


def _contracted(
    bounds: list[int], shard: Shard, groups: Array, boundary: Array, on_boundary: Array
) -> list[Entries]:
    """The edges between different groups, and for each node a self-loop of its size."""
    sources = groups[shard.rows()]
    targets = shard.at_columns(groups, boundary, on_boundary)
    crosses = sources != targets
    pairs = np.column_stack([np.r_[sources[crosses], groups], np.r_[targets[crosses], groups]])
    if len(shard.weights) == 0 and np.all(shard.loops == 1):
        return dealt((pairs, NO_WEIGHTS), bounds)
    weights = shard.weights[crosses] if len(shard.weights) else np.ones(np.count_nonzero(crosses))
    return dealt((pairs, np.r_[weights, shard.loops]), bounds)


def _divided(shards: list[Shard], count: int) -> Array:
    graph = Shard.stacked(shards)
    # A directed graph's edges cost the same to cut from either end.
    pairs = np.column_stack([graph.rows(), graph.columns])
    both_ways = np.concatenate([pairs, pairs[:, ::-1]]), np.tile(graph.weights, 2)
    with limits(threads=1):
        edges, _, _ = call(_native.merge_rows, (0, len(graph)), *both_ways, ("sum", "drop"))
        sizes = graph.loops.astype(int).tolist()
        parts = call(_native.divide_rows, edges, sizes, min(count, len(graph)))
    return np.array(parts, np.uint16)


def _own_share(whole: Array, shard: Shard) -> Array:
    return whole[shard.first : shard.first + len(shard)]


def _looked_up(wanted: Array, keys: Array, values: Array) -> Array:
    found: Array = values[places_in(keys, wanted)]
    return found


def _refined(
    team: Team, level: Level, parts: list[Future], node_count: int, seed: int
) -> list[Future]:
    """One round of moves. The shards move at once, so each may fill its share of a part's room."""
    sizes = sum(team.ask(_part_sizes, level.shards, parts, team.for_all(team.count)))
    room = np.maximum((1 + BALANCE) * node_count / team.count - sizes, 0) / team.count
    return team.each(
        _moved, team.for_all(room), team.for_all(seed), *level.with_boundary_values(parts, NO_PARTS)
    )


def _part_sizes(shard: Shard, parts: Array, count: int) -> Array:
    return np.bincount(parts, shard.loops, count)


def _moved(
    room: Array, seed: int, shard: Shard, parts: Array, boundary: Array, on_boundary: Array
) -> Array:
    """Moves nodes to the part that most of their edges lead to, those that gain the most first."""
    count = len(room)
    rows = shard.rows()
    at_columns = shard.at_columns(parts, boundary, on_boundary)
    may_move = np.zeros(len(shard), bool)
    may_move[rows[at_columns != parts[rows]]] = True
    # If all moved at once, two neighbours could change places for ever.
    may_move &= _drawn(shard, seed) < 2 / 3
    candidates = np.flatnonzero(may_move)
    of_candidates = may_move[rows]
    cells = (np.cumsum(may_move) - 1)[rows[of_candidates]] * count + at_columns[of_candidates]
    weights = shard.weights[of_candidates] if len(shard.weights) else None
    connections = np.bincount(cells, weights, len(candidates) * count).reshape(-1, count)
    gains = connections.max(axis=1) - connections[np.arange(len(candidates)), parts[candidates]]
    best_parts = connections.argmax(axis=1)

    moved = parts.copy()
    for part in range(count):
        willing = np.flatnonzero((best_parts == part) & (gains > 0))
        nodes = candidates[willing[np.argsort(-gains[willing], kind="stable")]]
        moved[nodes[np.cumsum(shard.loops[nodes]) <= room[part]]] = part
    return moved


def renumbered(team: Team, graph: Level, parts: list[Future]) -> tuple[Level, Route]:
    """The graph in which each part's nodes are consecutive, and the way there from the old rows."""
    counts = np.array(team.ask(_counts, parts, team.for_all(team.count)))
    bounds = [0, *np.cumsum(counts.sum(axis=0)).tolist()]
    # Within a part the nodes keep their order, so those of earlier shards come first.
    starts = bounds[:-1] + np.cumsum(counts, axis=0) - counts
    numbers = team.each(_new_numbers, parts, list(starts))
    members = [
        [team.run(old, _members, parts[old], graph.bounds[old], new) for old in range(team.count)]
        for new in range(team.count)
    ]
    route = Route(team, graph.bounds, team.each(np.concatenate, members))
    with_new_columns = team.each(_with_new_columns, *graph.with_boundary_values(numbers, NO_NODES))
    shards = team.each(Shard.stacked, route.fetch(with_new_columns, Shard.select), bounds[:-1])
    return Level.of(team, shards, bounds), route


def _counts(parts: Array, count: int) -> Array:
    return np.bincount(parts, minlength=count)


def _new_numbers(parts: Array, starts: Array) -> Array:
    numbers = np.empty(len(parts), np.uint32)
    for part, start in enumerate(starts):
        is_member = parts == part
        numbers[is_member] = start + np.arange(np.count_nonzero(is_member))
    return numbers


def _members(parts: Array, first: int, part: int) -> Array:
    return (first + np.flatnonzero(parts == part)).astype(np.uint32)


def _with_new_columns(shard: Shard, numbers: Array, boundary: Array, on_boundary: Array) -> Shard:
    columns = shard.at_columns(numbers, boundary, on_boundary)
    return Shard(shard.first, shard.offsets, columns, shard.weights, shard.loops)
