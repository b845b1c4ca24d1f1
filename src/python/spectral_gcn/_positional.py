"""Positional encodings of many graphs at once."""

from __future__ import annotations

import operator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._jobs import call, tell
from ._pyg import as_data, is_data
from ._sources import of_edge_index
from ._tensors import tensor_like, untensored


class _Convention(NamedTuple):
    laplacian: str
    #: How many of the lowest pairs are left out.
    skipped: int
    #: What stands where a graph has too few pairs.
    padding: float


_CONVENTIONS = {
    "pyg": _Convention("normalized", 1, 0.0),
    "graphgps": _Convention("combinatorial", 0, np.nan),
}


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class PositionalEncoding:
    """What `positional_encoding` gives: arrays, or tensors if the edges were one."""

    #: A row for each node, and a column for each of its graph's eigenvectors.
    vectors: Any
    #: A row for each graph.
    eigenvalues: Any
    #: A row for each graph, which is False where it is too small to have that eigenvector.
    mask: Any

    def __repr__(self) -> str:
        graphs, k = self.mask.shape
        return f"<PositionalEncoding of {k} vectors, in a batch of {graphs}>"


def _batch(
    edge_index: Any, batch: Any, edge_weight: Any, num_nodes: int | None
) -> tuple[_native.Batch, Any]:
    """The graphs as Rust takes them, and the pairs of indices as they were given."""
    edge_index = as_data(edge_index)
    if is_data(edge_index):
        data = edge_index
        batch = data.batch if batch is None else batch
        edge_weight = data.edge_weight if edge_weight is None else edge_weight
        edge_index, num_nodes = data.edge_index, data.num_nodes
    graph_of = None if batch is None else np.asarray(untensored(batch))
    if graph_of is not None:
        if (
            graph_of.ndim != 1
            or graph_of.dtype.kind not in "iu"
            or num_nodes not in (None, len(graph_of))
        ):
            raise ValueError("`batch` must hold an integer for each node, the number of its graph")
        num_nodes = len(graph_of)
    entries = of_edge_index(edge_index, edge_weight, num_nodes, None)
    if graph_of is None:
        graph_of = np.zeros(len(entries.labels), np.int64)
    return _native.Batch(np.require(graph_of, np.int64, ["C", "A"]), entries.edges), edge_index


def _positive(count: int, name: str) -> int:
    if operator.index(count) < 1:
        raise ValueError(f"`{name}` is {count}, and must be at least 1")
    return count


def positional_encoding(
    edge_index: Any,
    k: int,
    batch: Any = None,
    *,
    edge_weight: Any = None,
    num_nodes: int | None = None,
    convention: str = "pyg",
    laplacian: str | None = None,
    charge: float | None = None,
) -> PositionalEncoding:
    """`k` of the lowest eigenvectors of each graph, all in one parallel call.

    `batch` numbers each node's graph from 0. PyG's `Data` or data set may stand for the edges.

    With the `convention` "pyg" they are of the normalized Laplacian, past the first, and padded
    with 0. With "graphgps" they are of D − A, from the first, and padded with NaN. `laplacian`
    chooses another. A `charge`, usually 0.25, keeps direction, in complex vectors from the first.

    No graph's result depends on its batch. **Renumbering a graph's nodes can flip signs**, and turn
    the vectors of a repeated eigenvalue, so flip them at random in training or use a network that
    does not see them.

    >>> positional_encoding([[0, 1], [1, 0]], 2).mask.tolist()
    [[True, False]]
    """
    if convention not in _CONVENTIONS:
        raise ValueError(f'`convention` is {convention!r}, and must be "pyg" or "graphgps"')
    usual, skipped, padding = _CONVENTIONS[convention]
    graphs, given = _batch(edge_index, batch, edge_weight, num_nodes)
    skipped = skipped if charge is None else 0
    vectors, values, counts = call(
        graphs.eigenvectors, laplacian or usual, charge, skipped, _positive(k, "k")
    )
    mask = np.arange(k) < np.array(counts, int)[:, None]
    if k + skipped > 1 and (split := np.count_nonzero(mask[:, -1] & (values[:, -1] == 0))):
        doubt = f"in {split} of the graphs all {k} vectors only mark components"
        tell(
            [(True, f"{doubt}; give each component its own number in `batch`, or use Graph.embed")]
        )
    if padding:
        vectors[~mask[graphs.graph_of()]] = padding
        values[~mask] = padding
    return PositionalEncoding(
        vectors=tensor_like(given, np.ascontiguousarray(vectors)),
        eigenvalues=tensor_like(given, np.ascontiguousarray(values)),
        mask=tensor_like(given, mask),
    )


def return_probabilities(
    edge_index: Any,
    steps: int,
    batch: Any = None,
    *,
    edge_weight: Any = None,
    num_nodes: int | None = None,
) -> Any:
    """For each node and t = 1…`steps`, the chance that a random walk from it is back after t steps.

    The graphs are given as for `positional_encoding`. The result has no signs to flip. A graph
    takes time in proportion to its nodes times its edges.

    >>> return_probabilities([[0, 1], [1, 0]], 3).tolist()
    [[0.0, 1.0, 0.0], [0.0, 1.0, 0.0]]
    """
    graphs, given = _batch(edge_index, batch, edge_weight, num_nodes)
    chances = call(graphs.return_probabilities, _positive(steps, "steps"))
    return tensor_like(given, np.ascontiguousarray(chances))
