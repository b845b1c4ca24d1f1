"""The matrix that a filter is a polynomial of."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

import numpy as np
import torch
from torch import Tensor

from .. import _native
from .._graph import Graph
from .._tensors import unwrapped
from ._entries import LAPLACIANS, NORMALIZED_BOUND, Entries, entries_by


class Operator(NamedTuple):
    """A square matrix M, from `Operator.laplacian` or `Operator.matrix`. Its fields are private.

    Of an `edge_index` it holds only the tensors and a rule. The entries are made at its first use,
    and are found again by the content of those tensors.
    """

    edge_index: Tensor
    edge_weight: Tensor | None
    lambda_max: Tensor | None
    rule: str
    transposed: bool = False

    @staticmethod
    def laplacian(
        graph: Graph | Tensor,
        edge_weight: Tensor | None = None,
        *,
        kind: str | None = None,
        lambda_max: float | Tensor | None = None,
    ) -> Operator:
        """L̃ = 2L/λmax − I, for the "normalized", "combinatorial" or "random-walk" Laplacian.

        A `Graph` has the Laplacian of its own `filter`, and by default the same proven bound as
        λmax. An `edge_index` has that of PyTorch Geometric: direction is kept, self-loops are
        dropped, and an isolated node has 1 on a normalized diagonal.
        """
        if isinstance(graph, Graph):
            _refuse_weights(edge_weight)
            return _laplacian_of(graph, kind, lambda_max)
        kind = kind or "normalized"
        if kind not in LAPLACIANS:
            raise ValueError(f"there is no Laplacian {kind!r}; there are {', '.join(LAPLACIANS)}")
        # Degrees are summed at an edge's source, so I − D⁻¹A has the source as the entry's row.
        transposed = kind == "random-walk"
        return of_edges(graph, edge_weight, kind, lambda_max)._replace(transposed=transposed)

    @staticmethod
    def matrix(graph: Graph | Tensor, values: Tensor | str | None = None) -> Operator:
        """Any matrix, which need not be symmetric. It is not scaled.

        With an `edge_index`, the edge from j to i puts its entry of `values` at (i, j). With a
        `Graph`, `values` names one of its matrices, such as "mean". The default is "gcn".
        """
        if isinstance(graph, Graph) and not isinstance(values, Tensor):
            return _matrix_of(graph, values or "gcn")
        if isinstance(graph, Graph) or isinstance(values, str):
            raise TypeError(
                "`values` is a matrix's name for a Graph, and a tensor for an edge_index"
            )
        return of_edges(graph, values, "plain")

    def bound(self) -> float:
        """The λmax of a Laplacian, as `chebyshev_coefficients` needs it."""
        size = int(self.edge_index.max()) + 1 if self.edge_index.numel() else 1
        return float(_as_tensor(bound_of(self, size)).detach().max())

    def __repr__(self) -> str:
        return f"<Operator of {self.edge_index.size(1)} edges>"

    @property
    def T(self) -> Operator:
        """The transpose."""
        return self._replace(transposed=not self.transposed)


GraphLike: TypeAlias = Graph | Tensor | Operator


def _refuse_weights(edge_weight: Tensor | None) -> None:
    if edge_weight is not None:
        raise TypeError("`edge_weight` goes with an edge_index, and this graph has its own weights")


def of_edges(
    edge_index: Tensor,
    edge_weight: Tensor | None,
    rule: str,
    lambda_max: float | Tensor | None = None,
) -> Operator:
    """The matrix of a `rule`, once the edges are known to have the right form."""
    if not isinstance(edge_index, Tensor) or edge_index.layout != torch.strided:
        raise TypeError(
            f"expected an edge_index of pairs, and not this {type(edge_index).__name__}"
        )
    if edge_index.dim() != 2 or len(edge_index) != 2:
        raise ValueError(
            f"`edge_index` has the shape {tuple(edge_index.shape)}, and needs (2, edges)"
        )
    if edge_index.is_floating_point():
        raise TypeError(f"`edge_index` must hold integers, and not {edge_index.dtype}")
    if edge_weight is not None:
        if edge_weight.numel() != edge_index.size(1):
            raise ValueError(
                f"there are {edge_weight.numel()} weights for {edge_index.size(1)} edges"
            )
        edge_weight = edge_weight.reshape(-1)
    if lambda_max is not None:
        lambda_max = _as_tensor(lambda_max)
    return Operator(unwrapped(edge_index).long(), edge_weight, lambda_max, rule)


def _as_tensor(number: float | Tensor) -> Tensor:
    return number if isinstance(number, Tensor) else torch.tensor(number, dtype=torch.float64)


def scaled_laplacian(
    graph: GraphLike, edge_weight: Tensor | None, kind: str | None = None
) -> Operator:
    """An operator as it is, and of anything else its scaled Laplacian."""
    if not isinstance(graph, Operator):
        return Operator.laplacian(graph, edge_weight, kind=kind)
    _refuse_weights(edge_weight)
    if kind is not None:
        raise TypeError("an Operator is a matrix already, so it takes no `laplacian`")
    return graph


def entries_of(operator: Operator, size: int, like: Tensor) -> Entries:
    """The entries on `size` nodes, with the type and the device of the tensor `like`."""
    edge_index = operator.edge_index.to(like.device)
    if operator.edge_weight is None:
        weights = like.new_ones(edge_index.size(1))
    else:
        weights = operator.edge_weight.to(like)
    rows, columns, values = entries_by(
        operator.rule, edge_index, weights, operator.lambda_max, size
    )
    return Entries(columns, rows, values) if operator.transposed else Entries(rows, columns, values)


def bound_of(operator: Operator, size: int) -> float | Tensor:
    """The λmax by which a Laplacian is scaled. Any other matrix M counts as L̃ with L = M + I."""
    if operator.lambda_max is not None:
        return operator.lambda_max
    if operator.rule != "combinatorial":
        return NORMALIZED_BOUND
    sources, targets = operator.edge_index
    weights = (sources != targets).double()
    if operator.edge_weight is not None:
        weights = weights * operator.edge_weight
    return 2 * weights.new_zeros(size).index_add(0, sources, weights).max()


@torch.compiler.disable
def _laplacian_of(graph: Graph, kind: str | None, lambda_max: float | Tensor | None) -> Operator:
    if isinstance(lambda_max, Tensor):
        raise TypeError("with a Graph, `lambda_max` is a number")
    return graph._kept.get(
        _scale, graph._laplacian(graph._options(kind)), graph.node_count, lambda_max
    )


def _scale(
    _: _native.Job, laplacian: _native.Laplacian, size: int, lambda_max: float | None
) -> Operator:
    return _plain(*laplacian.scaled(lambda_max), size)


@torch.compiler.disable
def _matrix_of(graph: Graph, name: str) -> Operator:
    return graph._kept.get(_unscaled, graph._matrix(name, None, None), graph.node_count)


def _unscaled(_: _native.Job, matrix: _native.GraphMatrix, size: int) -> Operator:
    return _plain(matrix.triplets(), NORMALIZED_BOUND, size)


def _plain(entries: _native.Triplets, bound: float, size: int) -> Operator:
    """The matrix of these entries. λmax is given for each node, which also tells their number."""
    rows, columns, values = entries
    # What is kept must serve outside the mode in which it was first asked for.
    with torch.inference_mode(False):
        edge_index = torch.from_numpy(np.stack([columns, rows]))
        lambda_max = _as_tensor(bound).expand(size)
        return Operator(edge_index, torch.from_numpy(values), lambda_max, "plain")
