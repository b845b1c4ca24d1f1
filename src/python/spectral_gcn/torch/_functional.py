"""The differentiable filter, and the stack of its terms."""

from torch import Tensor

from . import _recurrence
from ._bases import conversion, convert
from ._operator import GraphLike, Operator, bound_of, scaled_laplacian


def filter(
    graph: GraphLike,
    x: Tensor,
    coefficients: Tensor,
    *,
    basis: str = "chebyshev",
    edge_weight: Tensor | None = None,
    laplacian: str | None = None,
) -> Tensor:
    """Σⱼ cⱼPⱼ(L)x, with gradients for `x`, the `coefficients` and any `edge_weight`.

    `graph` is a `Graph` or an `edge_index`, whose `laplacian` is taken as by `Operator.laplacian`,
    or else an `Operator`. `x` has the shape (nodes) or (…, nodes, channels). The `coefficients`
    have a row for each degree from 0, and may have a column for each channel.

    With t = 2λ/λmax − 1 and the degree K, the `basis` Pⱼ is one of:

    - "chebyshev": Tⱼ(t);
    - "monomial": λʲ;
    - "gpr": (−t)ʲ, which is (1 − λ)ʲ for the normalized Laplacian;
    - "bernstein": C(K, j)·sʲ(1 − s)ᴷ⁻ʲ with s = λ/λmax;
    - "chebyshev2": 1 at Chebyshev's node j, and 0 at the others;
    - "jacobi:a,b": Jacobi's polynomials of −t.

    The matrix of `Operator.matrix` is t itself. All bases run as Chebyshev's, which on a directed
    graph loses digits past a degree of about 20.
    """
    operator = scaled_laplacian(graph, edge_weight, laplacian)
    signals = x[:, None] if x.dim() == 1 else x
    if not isinstance(coefficients, Tensor):
        coefficients = x.new_tensor(coefficients)
    c = coefficients[:, None] if coefficients.dim() == 1 else coefficients
    if c.dim() != 2 or len(c) == 0 or c.size(1) not in (1, signals.size(-1)):
        raise ValueError(
            f"the coefficients have the shape {tuple(coefficients.shape)}, and need (terms) or "
            f"(terms, {signals.size(-1)}) for signals of the shape {tuple(x.shape)}"
        )
    if basis != "chebyshev":
        c = convert(_conversion(basis, len(c) - 1, operator, signals), c.to(x))
    y = _recurrence.series(operator, signals, c)
    return y[:, 0] if x.dim() == 1 else y


def terms(
    graph: GraphLike,
    x: Tensor,
    degree: int,
    *,
    basis: str = "chebyshev",
    edge_weight: Tensor | None = None,
    laplacian: str | None = None,
) -> Tensor:
    """P₀(L)x, …, P_degree(L)x along a new first dimension, for arguments as in `filter`."""
    operator = scaled_laplacian(graph, edge_weight, laplacian)
    signals = x[:, None] if x.dim() == 1 else x
    matrix = _conversion(basis, degree, operator, signals)
    stack = _recurrence.stack(operator, signals, degree + 1)
    if basis != "chebyshev":
        stack = matrix.T.to(stack) @ stack
    stack = stack.movedim(-2, 0)
    return stack[..., 0] if x.dim() == 1 else stack


def _conversion(basis: str, degree: int, operator: Operator, x: Tensor) -> Tensor:
    if basis != "monomial":
        return conversion(basis, degree)
    bound = bound_of(operator, x.size(-2))
    return conversion(basis, degree, bound.max().cpu() if isinstance(bound, Tensor) else bound)
