"""Bases of polynomials. Each is a small matrix that takes its coefficients to Chebyshev's.

All are written in t = 2λ/λmax − 1, which runs from −1 to 1.
"""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from ._entries import NORMALIZED_BOUND

_NAMES = "chebyshev, monomial, gpr, bernstein, chebyshev2 and jacobi:a,b"


def _chebyshev_values(t: Tensor, degree: int) -> Tensor:
    """T₀(t), …, T_degree(t) along a new last dimension."""
    values = [torch.ones_like(t), t]
    for _ in range(degree - 1):
        values.append(2 * t * values[-1] - values[-2])
    return torch.stack(values[: degree + 1], -1)


def _interpolation(degree: int) -> tuple[Tensor, Tensor]:
    """Chebyshev's nodes in ascending order, and the matrix from values there to coefficients."""
    k = torch.arange(degree + 1, dtype=torch.float64, device="cpu")
    angles = math.pi * (degree - k + 0.5) / (degree + 1)
    weights = (2 - (k == 0).double()) / (degree + 1)
    return angles.cos(), weights[:, None] * torch.outer(k, angles).cos()


def _jacobi_values(x: Tensor, degree: int, a: float, b: float) -> Tensor:
    """Jacobi's polynomials, by the textbook's three-term recurrence."""
    values = [torch.ones_like(x), (a - b) / 2 + (a + b + 2) * x / 2]
    for k in range(2, degree + 1):
        s = 2 * k + a + b
        from_last = (s - 1) * (s * (s - 2) * x + a * a - b * b) * values[-1]
        from_second_last = 2 * (k + a - 1) * (k + b - 1) * s * values[-2]
        values.append((from_last - from_second_last) / (2 * k * (k + a + b) * (s - 2)))
    return torch.stack(values[: degree + 1], -1)


def conversion(basis: str, degree: int, lambda_max: float | Tensor = NORMALIZED_BOUND) -> Tensor:
    """The matrix whose column j is polynomial j of the `basis`, as a Chebyshev series."""
    if degree < 0:
        raise ValueError(f"the degree is {degree}, and must be at least 0")
    t, from_values = _interpolation(degree)
    j = torch.arange(degree + 1, device="cpu")
    share = (t[:, None] + 1) / 2
    name, _, parameters = basis.partition(":")
    if basis == "chebyshev":
        return torch.eye(degree + 1, dtype=torch.float64, device="cpu")
    if basis == "chebyshev2":
        return from_values
    if basis == "monomial":
        return from_values @ (share * lambda_max) ** j
    if basis == "gpr":
        return from_values @ (-t[:, None]) ** j
    if basis == "bernstein":
        binomials = t.new_tensor([float(math.comb(degree, i)) for i in range(degree + 1)])
        return from_values @ (binomials * share**j * (1 - share) ** (degree - j))
    if name == "jacobi":
        a, b = (float(number) for number in (parameters or "1,1").split(","))
        return from_values @ _jacobi_values(-t, degree, a, b)
    raise ValueError(f"there is no basis {basis!r}; there are {_NAMES}")


def convert(matrix: Tensor, coefficients: Tensor) -> Tensor:
    """The Chebyshev series for these `coefficients`. The sums cancel, so they are taken in double."""
    return (matrix @ coefficients.cpu().double()).to(coefficients)


def chebyshev_coefficients(
    response: Callable[[Tensor], Tensor],
    degree: int,
    lambda_max: float = NORMALIZED_BOUND,
    *,
    like: Tensor | None = None,
) -> Tensor:
    """The series of this `degree` that interpolates g(λ) from 0 to `lambda_max`, for `filter`.

    `response` gets a column of eigenvalues, and gives one column of gains or one for each channel.
    Gradients reach the parameters that it uses. The eigenvalues are `float64` on the CPU, or else
    `like` that tensor. For D − A and on a mesh, `lambda_max` must be the `Operator`'s `bound()`.

    >>> chebyshev_coefficients(lambda eigenvalues: 3 * eigenvalues, 1).flatten().round().tolist()
    [3.0, 3.0]
    """
    t, from_values = _interpolation(degree)
    eigenvalues = (t[:, None] + 1) * lambda_max / 2
    return convert(from_values, response(eigenvalues if like is None else eigenvalues.to(like)))


def gains(series: Tensor, eigenvalues: Tensor, lambda_max: float = NORMALIZED_BOUND) -> Tensor:
    """A Chebyshev series at the `eigenvalues`. Its terms lie along the first dimension."""
    t = 2 * torch.as_tensor(eigenvalues).to(series) / lambda_max - 1
    return torch.tensordot(_chebyshev_values(t, len(series) - 1), series, 1)
