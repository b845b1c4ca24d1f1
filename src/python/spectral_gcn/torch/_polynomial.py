"""Learned polynomial filters Σⱼ αⱼPⱼ(L). They differ in the basis P, and in what α may be."""

import torch
from torch import Tensor, nn

from ._bases import chebyshev_coefficients, conversion, convert, gains
from ._entries import NORMALIZED_BOUND
from ._gcn import a_hat
from ._layer import glorot, plus, reset, zero_bias
from ._operator import GraphLike, Operator, scaled_laplacian
from ._recurrence import series


class _Filter(nn.Module):
    """A polynomial of the normalized Laplacian, or of an `Operator`. It mixes no channels."""

    def __init__(self, to_chebyshev: Tensor, start: Tensor) -> None:
        super().__init__()
        # These two are no buffers, so that they stay in double precision.
        self._to_chebyshev = to_chebyshev
        self._start = start
        self.alpha = nn.Parameter(torch.empty(start.shape))
        self.alpha.data.copy_(start)

    def reset_parameters(self) -> None:
        self.alpha.data.copy_(self._start)

    def coefficients(self) -> Tensor:
        """The coefficients in the filter's own basis, with a row for each degree."""
        return self.alpha

    def _series(self) -> Tensor:
        return convert(self._to_chebyshev, self.coefficients())

    def _operator(self, graph: GraphLike, edge_weight: Tensor | None) -> Operator:
        return scaled_laplacian(graph, edge_weight)

    def forward(
        self, x: Tensor, edge_index: GraphLike, edge_weight: Tensor | None = None
    ) -> Tensor:
        c = self._series()
        return series(self._operator(edge_index, edge_weight), x, c.view(len(c), -1))

    def response(self, eigenvalues: Tensor, lambda_max: float = NORMALIZED_BOUND) -> Tensor:
        """g(λ), with a column for each channel if each has its own."""
        return gains(self._series(), eigenvalues, lambda_max)

    def extra_repr(self) -> str:
        return f"degree={len(self.alpha) - 1}"


class PolynomialConv(_Filter):
    """Σⱼ αⱼPⱼ(L)XW + b, the second generation: one polynomial for all channels.

    P is a `basis` of `filter`'s, on the spectrum 0…2, and all give the same filters. "monomial" is
    the textbook's Σⱼ αⱼLʲ. It is not the default, because a step in αⱼ moves the highest gain 2ʲ
    times as far, and training then easily ends in a high-pass filter. It starts as (1 − λ/2)ᴷ.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        degree: int = 2,
        *,
        basis: str = "chebyshev",
        bias: bool = True,
    ) -> None:
        to_chebyshev = conversion(basis, degree)
        low_pass = chebyshev_coefficients(lambda values: (1 - values / 2) ** degree, degree)
        super().__init__(to_chebyshev, torch.linalg.solve(to_chebyshev, low_pass[:, 0]))
        self.lin = glorot(in_channels, out_channels)
        self.bias = zero_bias(out_channels, bias)

    def reset_parameters(self) -> None:
        super().reset_parameters()
        reset(self.bias, self.lin)

    def forward(
        self, x: Tensor, edge_index: GraphLike, edge_weight: Tensor | None = None
    ) -> Tensor:
        return plus(super().forward(self.lin(x), edge_index, edge_weight), self.bias)


class GPRFilter(_Filter):
    """Σⱼ αⱼÂʲX, from the weights of personalised PageRank with this `alpha` (Chien et al. 2021).

    An `Operator` stands for Â itself.
    """

    def __init__(self, degree: int = 10, alpha: float = 0.1) -> None:
        j = torch.arange(degree + 1, dtype=torch.float64, device="cpu")
        # The last weight is the sum of all that would follow, so that they add up to 1.
        start = (1 - alpha) ** j
        start[:-1] *= alpha
        # The basis "gpr" has the powers of −M, and here M is Â.
        super().__init__(conversion("gpr", degree) * (-1) ** j, start)

    def _operator(self, graph: GraphLike, edge_weight: Tensor | None) -> Operator:
        if isinstance(graph, Operator):
            return super()._operator(graph, edge_weight)
        return a_hat(graph, edge_weight)

    def response(self, eigenvalues: Tensor, lambda_max: float = NORMALIZED_BOUND) -> Tensor:
        """g(λ) = Σⱼ αⱼ(1 − λ)ʲ."""
        # Â is −L̃, so its series runs from the other end.
        return super().response(lambda_max - torch.as_tensor(eigenvalues), lambda_max)


class BernsteinFilter(_Filter):
    """Σⱼ relu(αⱼ)·C(K, j)(L/2)ʲ(I − L/2)ᴷ⁻ʲX, whose response is never negative (He et al. 2021)."""

    def __init__(self, degree: int = 10) -> None:
        super().__init__(conversion("bernstein", degree), torch.ones(degree + 1))

    def coefficients(self) -> Tensor:
        return self.alpha.relu()


class Chebyshev2Filter(_Filter):
    """The polynomial whose gain is relu(αⱼ) at Chebyshev's node j (He et al. 2022)."""

    def __init__(self, degree: int = 10) -> None:
        super().__init__(conversion("chebyshev2", degree), torch.ones(degree + 1))

    def coefficients(self) -> Tensor:
        return self.alpha.relu()


class JacobiFilter(_Filter):
    """Σⱼ γ₁⋯γⱼ·Pⱼ^(a,b)(I − L)X·diag(αⱼ), a filter for each channel (Wang and Zhang 2022).

    Each γ = `limit`·tanh η is learned, and damps all higher degrees.
    """

    def __init__(
        self, channels: int, degree: int = 10, a: float = 1.0, b: float = 1.0, limit: float = 1.0
    ) -> None:
        super().__init__(conversion(f"jacobi:{a},{b}", degree), torch.ones(degree + 1, channels))
        self.limit = limit
        self.eta = nn.Parameter(torch.empty(degree))
        self.reset_parameters()

    def reset_parameters(self) -> None:
        super().reset_parameters()
        # No γ then starts above 1.
        nn.init.constant_(self.eta, min(1 / self.limit, 1))

    def coefficients(self) -> Tensor:
        factors = torch.cat([self.eta.new_ones(1), self.limit * self.eta.tanh()])
        return factors.cumprod(0)[:, None] * self.alpha
