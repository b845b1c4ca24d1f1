"""Layers on Â = D^-½(A + I)D^-½, with the arguments and the `state_dict` of PyTorch Geometric's.

`cached` is taken and changes nothing, since a graph is always prepared once, and again as soon as
its edges differ. A response is a function of λ = 1 − Â's eigenvalue.
"""

from typing import Any

import torch
from torch import Tensor, nn

from .._graph import Graph
from ._layer import flow_of, glorot, plus, reset, zero_bias
from ._operator import Operator, entries_of, of_edges
from ._recurrence import power


def a_hat(
    graph: Graph | Tensor,
    edge_weight: Tensor | None,
    loop_weight: float = 1.0,
    normalize: bool = True,
    flow: str = "source_to_target",
) -> Operator:
    """Â of an `edge_index`, of a sparse Aᵀ or of a `Graph`. A `loop_weight` is 0, 1 or 2."""
    reverse = flow == "target_to_source"
    if isinstance(graph, Graph):
        if edge_weight is not None or (loop_weight, normalize, reverse) != (1, True, False):
            raise TypeError(
                "a Graph gives its own Â; for other options or weights pass an edge_index"
            )
        return Operator.matrix(graph, "gcn")
    if isinstance(graph, Tensor) and graph.layout != torch.strided:
        graph, edge_weight = _edges_of_sparse(graph, loop_weight if normalize else 0)
        loop_weight = 0
    elif reverse:
        graph = graph.flip(0)
    if not normalize:
        return of_edges(graph, edge_weight, "plain")
    if not loop_weight:
        return of_edges(graph, edge_weight, "gcn-without-loops")
    # PyG adds its loops before it makes up the weights, so without weights `improved` does nothing.
    is_improved = loop_weight == 2 and edge_weight is not None
    return of_edges(graph, edge_weight, "gcn-improved" if is_improved else "gcn")


def _edges_of_sparse(transpose: Tensor, loop_weight: float) -> tuple[Tensor, Tensor]:
    """The edges of Aᵀ, and one more self-loop at every node, which is what PyG gives a matrix."""
    matrix = transpose.to_sparse_coo().coalesce()
    nodes = torch.arange(len(matrix) if loop_weight else 0, device=matrix.device)
    edge_index = torch.cat([matrix.indices().flip(0), nodes.expand(2, -1)], 1)
    loops = matrix.values().new_full(nodes.shape, loop_weight)
    return edge_index, torch.cat([matrix.values(), loops])


class GCNConv(nn.Module):
    """ÂXW + b (Kipf and Welling 2017)."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        improved: bool = False,
        cached: bool = False,
        add_self_loops: bool | None = None,
        normalize: bool = True,
        bias: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__()
        if add_self_loops and not normalize:
            raise ValueError("`add_self_loops` needs `normalize`")
        self.in_channels = in_channels
        self.out_channels = out_channels
        self.improved = improved
        self.cached = cached
        self.add_self_loops = normalize if add_self_loops is None else add_self_loops
        self.normalize = normalize
        self.flow = flow_of(**kwargs)
        self.lin = glorot(in_channels, out_channels)
        self.bias = zero_bias(out_channels, bias)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        reset(self.bias, self.lin)

    def forward(
        self, x: Tensor, edge_index: Graph | Tensor, edge_weight: Tensor | None = None
    ) -> Tensor:
        loop_weight = (2 if self.improved else 1) if self.add_self_loops else 0
        operator = a_hat(edge_index, edge_weight, loop_weight, self.normalize, self.flow)
        return plus(power(operator, self.lin(x)), self.bias)

    def response(self, eigenvalues: Tensor) -> Tensor:
        """g(λ) = 1 − λ."""
        return 1 - torch.as_tensor(eigenvalues)


class SGConv(nn.Module):
    """ÂᴷXW + b (Wu et al. 2019)."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        K: int = 1,
        cached: bool = False,
        add_self_loops: bool = True,
        bias: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__()
        self.in_channels = in_channels
        self.out_channels = out_channels
        self.K = K
        self.cached = cached
        self.add_self_loops = add_self_loops
        self.flow = flow_of(**kwargs)
        is_lazy = in_channels < 0
        self.lin = (
            nn.LazyLinear(out_channels, bias)
            if is_lazy
            else nn.Linear(in_channels, out_channels, bias)
        )
        self.reset_parameters()

    def reset_parameters(self) -> None:
        self.lin.reset_parameters()

    def forward(
        self, x: Tensor, edge_index: Graph | Tensor, edge_weight: Tensor | None = None
    ) -> Tensor:
        operator = a_hat(edge_index, edge_weight, int(self.add_self_loops), flow=self.flow)
        # The products are taken on whichever side of W has fewer channels.
        if self.lin.in_features <= self.out_channels:
            return self.lin(power(operator, x, self.K))
        return plus(power(operator, x @ self.lin.weight.T, self.K), self.lin.bias)

    def response(self, eigenvalues: Tensor) -> Tensor:
        """g(λ) = (1 − λ)ᴷ."""
        return (1 - torch.as_tensor(eigenvalues)) ** self.K

    def extra_repr(self) -> str:
        return f"K={self.K}"


class APPNP(nn.Module):
    """K steps of Y ← (1 − α)ÂY + αX (Gasteiger et al. 2019). It has no parameters."""

    def __init__(
        self,
        K: int,
        alpha: float,
        dropout: float = 0.0,
        cached: bool = False,
        add_self_loops: bool = True,
        normalize: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__()
        self.K = K
        self.alpha = alpha
        self.dropout = dropout
        self.cached = cached
        self.add_self_loops = add_self_loops
        self.normalize = normalize
        self.flow = flow_of(**kwargs)

    def reset_parameters(self) -> None:
        """There is nothing to reset."""

    def forward(
        self, x: Tensor, edge_index: Graph | Tensor, edge_weight: Tensor | None = None
    ) -> Tensor:
        operator = a_hat(
            edge_index, edge_weight, int(self.add_self_loops), self.normalize, self.flow
        )
        y = x
        for _ in range(self.K):
            if self.training and self.dropout > 0:
                rows, columns, values = entries_of(operator, x.size(-2), x)
                kept = nn.functional.dropout(values, self.dropout)
                operator = Operator.matrix(torch.stack([columns, rows]), kept)
            y = torch.lerp(power(operator, y), x, self.alpha)
        return y

    def response(self, eigenvalues: Tensor) -> Tensor:
        """g(λ) = Σⱼ α(1 − α)ʲ(1 − λ)ʲ, cut off at K."""
        factor = (1 - self.alpha) * (1 - torch.as_tensor(eigenvalues))
        gains = torch.ones_like(factor)
        for _ in range(self.K):
            gains = factor * gains + self.alpha
        return gains

    def extra_repr(self) -> str:
        return f"K={self.K}, alpha={self.alpha}"
