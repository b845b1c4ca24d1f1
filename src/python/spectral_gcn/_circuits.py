"""Pairs of nodes, and their effective resistances."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._jobs import call
from ._names import Rows, is_table, listed, text


class Resistances(NamedTuple):
    """Pairs of nodes and their effective resistances, as the columns of the command's table."""

    #: One node of each pair, by its name.
    source: NDArray[Any]
    #: The other.
    target: NDArray[Any]
    #: It is infinite between components.
    resistance: NDArray[np.float64]

    def __repr__(self) -> str:
        return f"<Resistances of {len(self.resistance)} pairs>"


def resistances(graph: _native.Graph, rows: Rows, pairs: Any, tol: float, seed: int) -> Resistances:
    """Those of the `pairs`, or else of every edge."""
    ends = None if pairs is None else _positions(pairs, rows)
    sources, targets, values = call(graph.resistances, ends, tol, seed)
    labels = rows.labels
    are_integers = all(isinstance(label, int | np.integer) for label in labels)
    names = np.array(labels) if are_integers else np.fromiter(labels, object, len(labels))
    return Resistances(names[sources], names[targets], values)


def _positions(pairs: Any, rows: Rows) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The rows of the nodes in a list of pairs, or in a table's `source` and `target`."""
    if is_table(pairs):
        pairs = zip(pairs["source"], pairs["target"], strict=True)
    pairs = [
        tuple(pair) if np.iterable(pair) and not isinstance(pair, str) else () for pair in pairs
    ]
    if any(len(pair) != 2 for pair in pairs):
        raise ValueError("`pairs` must hold pairs of nodes, such as [(0, 1), (0, 2)]")
    names = [name for pair in pairs for name in pair]
    row_of = {text(label): row for row, label in enumerate(rows.labels)}
    found = np.array([row_of.get(text(name), -1) for name in names], np.int64)
    unknown = [name for name, row in zip(names, found, strict=True) if row < 0]
    if unknown:
        raise ValueError(f"there is no node {listed(unknown)}")
    return found[::2].copy(), found[1::2].copy()
