"""Graphs by rule and by chance."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._graph import Graph
from ._jobs import call

#: The keywords of each family. Of two sets, either will do.
_KEYWORDS = {
    "path": ["nodes"],
    "ring": ["nodes"],
    "star": ["nodes"],
    "complete": ["nodes"],
    "grid": ["rows columns"],
    "torus": ["rows columns"],
    "hypercube": ["dimension"],
    "random": ["nodes probability", "nodes edges"],
    "sbm": ["nodes blocks inside between"],
    "sensor": ["nodes neighbors"],
}


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Generated:
    """What `generate` gives: a graph, and the truth behind it."""

    graph: Graph
    #: Each node's x and y, for a grid, a torus or sensors.
    coordinates: NDArray[np.float64] | None
    #: Each node's block, for a block model.
    blocks: NDArray[np.int64] | None

    def __repr__(self) -> str:
        return (
            f"<Generated graph of {self.graph.node_count} nodes and {self.graph.edge_count} edges>"
        )


def generate(family: str, *, seed: int = 0, **sizes: float) -> Generated:
    """The graph that `spectral generate` makes. A `family` needs all of its keywords:

    - "path", "ring", "star", "complete": `nodes`;
    - "grid", "torus": `rows` and `columns`;
    - "hypercube": `dimension`;
    - "random": `nodes`, and an edge's `probability` or the number of `edges`;
    - "sbm": `nodes`, `blocks`, and the probabilities of an edge `inside` one and `between` two;
    - "sensor": `nodes`, and the number of `neighbors` that each is joined to.

    >>> generate("grid", rows=3, columns=4).graph
    <Graph of 12 nodes and 17 edges>
    """
    if family not in _KEYWORDS:
        raise ValueError(f"there is no family {family!r}; there are {', '.join(_KEYWORDS)}")
    if all(sizes.keys() != set(keywords.split()) for keywords in _KEYWORDS[family]):
        choices = " or else ".join(keywords.replace(" ", ", ") for keywords in _KEYWORDS[family])
        raise TypeError(f'"{family}" takes the keywords {choices}')
    graph = Graph.__new__(Graph)
    graph._inner, coordinates, blocks = call(_native.generate, family, sizes, seed)
    return Generated(
        graph=graph, coordinates=coordinates, blocks=None if blocks is None else np.array(blocks)
    )
