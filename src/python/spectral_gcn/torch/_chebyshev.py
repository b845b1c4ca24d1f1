"""The Chebyshev layer, with the arguments and the `state_dict` of PyTorch Geometric's."""

from typing import Any

import torch
from torch import Tensor, nn

from .._graph import Graph
from ._bases import gains
from ._entries import NORMALIZED_BOUND
from ._layer import flow_of, glorot, plus, reset, zero_bias
from ._operator import Operator
from ._recurrence import combine, stack

_LAPLACIANS = {"sym": "normalized", "rw": "random-walk", None: "combinatorial"}


class ChebConv(nn.Module):
    """Σₖ Tₖ(L̃)XΘₖ + b (Defferrard et al. 2016). `K` counts the terms, so the degree is K − 1."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        K: int,
        normalization: str | None = "sym",
        bias: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__()
        if K < 1 or normalization not in _LAPLACIANS:
            raise ValueError('`K` must be at least 1, and `normalization` "sym", "rw" or None')
        self.in_channels = in_channels
        self.out_channels = out_channels
        self.normalization = normalization
        self.flow = flow_of(**kwargs)
        self.lins: Any = nn.ModuleList([glorot(in_channels, out_channels) for _ in range(K)])
        self.bias = zero_bias(out_channels, bias)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        reset(self.bias, *self.lins)

    def forward(
        self,
        x: Tensor,
        edge_index: Graph | Tensor,
        edge_weight: Tensor | None = None,
        batch: Tensor | None = None,
        lambda_max: float | Tensor | None = None,
    ) -> Tensor:
        operator = self._operator(edge_index, edge_weight, batch, lambda_max)
        if isinstance(self.lins[0], nn.LazyLinear):
            for linear in self.lins:
                linear(x[..., :0, :])
        thetas = [linear.weight for linear in self.lins]
        # The recurrence runs on whichever side of Θ has fewer channels.
        if x.size(-1) <= self.out_channels:
            terms = stack(operator, x, len(thetas)).flatten(-2)
            return nn.functional.linear(terms, torch.cat(thetas, 1), self.bias)
        mixed = nn.functional.linear(x, torch.cat(thetas)).unflatten(
            -1, (len(thetas), self.out_channels)
        )
        return plus(combine(operator, mixed), self.bias)

    def _operator(
        self,
        graph: Graph | Tensor,
        edge_weight: Tensor | None,
        batch: Tensor | None,
        lambda_max: float | Tensor | None,
    ) -> Operator:
        kind = _LAPLACIANS[self.normalization]
        if isinstance(lambda_max, Tensor) and lambda_max.numel() > 1:
            if batch is None:
                raise ValueError("a `lambda_max` for each graph needs `batch`")
            lambda_max = lambda_max[batch]
        operator = Operator.laplacian(graph, edge_weight, kind=kind, lambda_max=lambda_max)
        # Along the edges, PyG multiplies by the transpose of I − D⁻¹A.
        is_reversed = self.flow == "target_to_source"
        return operator.T if is_reversed != (kind == "random-walk") else operator

    def response(self, eigenvalues: Tensor, lambda_max: float = NORMALIZED_BOUND) -> Tensor:
        """g(λ) for each pair of channels, in the shape (eigenvalues, outputs, inputs)."""
        return gains(torch.stack([linear.weight for linear in self.lins]), eigenvalues, lambda_max)

    def extra_repr(self) -> str:
        return f"K={len(self.lins)}, normalization={self.normalization}"
