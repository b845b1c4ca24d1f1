"""Chebyshev's recurrence on signals of the shape (…, nodes, channels), on any device.

On the CPU it is Rust's fused kernel. Torch's own products take over on another device, in half
precision, and where the matrix itself needs a gradient.
"""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import torch
from torch import Tensor

from . import _kernels
from ._operator import Operator, entries_of

_Product: TypeAlias = Callable[[Tensor], Tensor]
_FULL_PRECISION = (torch.float32, torch.float64)


def _is_learned(operator: Operator) -> bool:
    parts = (operator.edge_weight, operator.lambda_max)
    return torch.is_grad_enabled() and any(
        part is not None and part.requires_grad for part in parts
    )


def _is_fused(operator: Operator, x: Tensor) -> bool:
    is_supported = x.device.type == "cpu" and x.dtype in _FULL_PRECISION
    return is_supported and x.numel() > 0 and not _is_learned(operator)


def _plain_product(operator: Operator, x: Tensor) -> _Product:
    """X ↦ MX in torch's own operations."""
    size = x.size(0)
    if x.numel() == 0:
        return lambda x: x
    rows, columns, values = entries_of(operator, size, x)
    if _is_learned(operator) or x.dtype not in _FULL_PRECISION:
        # A sparse product's gradient for the matrix would be dense.
        return lambda x: torch.zeros_like(x).index_add(
            0, rows, values[:, None] * x.index_select(0, columns)
        )
    indices = torch.stack([rows, columns])
    matrix = torch.sparse_coo_tensor(
        indices, values, (size, size), check_invariants=True
    ).coalesce()
    return lambda x: torch.sparse.mm(matrix, x)


def _plain_terms(operator: Operator, x: Tensor, count: int) -> Iterator[Tensor]:
    times = _plain_product(operator, x)
    previous, current = x, x
    yield x
    for k in range(1, count):
        previous, current = current, times(current) if k == 1 else 2 * times(current) - previous
        yield current


def _by_node(operator: Operator, x: Tensor) -> Tensor:
    """The signals with their nodes first. The rest is flattened by the caller."""
    if x.dim() < 2 or not x.is_floating_point():
        raise ValueError(
            f"the signals are {x.dtype} of the shape {tuple(x.shape)}, and need floats of the shape "
            "(…, nodes, channels)"
        )
    lambda_max = operator.lambda_max
    if lambda_max is not None and lambda_max.numel() not in (1, x.size(-2)):
        raise ValueError(
            f"the signals have {x.size(-2)} rows, and the graph {lambda_max.numel()} nodes"
        )
    return x.movedim(-2, 0)


def power(operator: Operator, x: Tensor, hops: int = 1) -> Tensor:
    """Mʰᵒᵖˢ X."""
    by_node = _by_node(operator, x)
    y = by_node.flatten(1)
    plain = None if _is_fused(operator, x) else _plain_product(operator, y)
    for _ in range(hops):
        y = _kernels.product(y, *operator) if plain is None else plain(y)
    return y.view(by_node.shape).movedim(0, -2)


def series(operator: Operator, x: Tensor, c: Tensor) -> Tensor:
    """Σₖ Tₖ(M)X·diag(cₖ), where `c` has a row for each term, and one column or one per channel."""
    by_node = _by_node(operator, x)
    flat = by_node.flatten(1)
    if c.size(1) not in (1, x.size(-1)):
        raise ValueError(
            f"the filter is for {c.size(1)} channels, and the signals have {x.size(-1)}"
        )
    c = c.to(x).expand(*by_node.shape[1:-1], len(c), x.size(-1)).movedim(-2, 0).flatten(1)
    if len(c) > 1 and _is_fused(operator, x):
        y = _kernels.sweep(flat, c, None, True, *operator)[0]
    else:
        y = sum(
            row * term for row, term in zip(c, _plain_terms(operator, flat, len(c)), strict=True)
        )
    return y.view(by_node.shape).movedim(0, -2)


def stack(operator: Operator, x: Tensor, count: int) -> Tensor:
    """The first `count` of Tₖ(M)X, in the shape (…, nodes, terms, channels)."""
    by_node = _by_node(operator, x)
    flat = by_node.flatten(1)
    if count > 1 and _is_fused(operator, x):
        terms = _kernels.terms(flat, count, *operator)
    else:
        terms = torch.stack(list(_plain_terms(operator, flat, count)), 1)
    return terms.view(len(flat), count, *by_node.shape[1:]).movedim((0, 1), (-3, -2))


def combine(operator: Operator, z: Tensor) -> Tensor:
    """Σₖ Tₖ(M)Zₖ for Z in the shape that `stack` gives."""
    shape = _by_node(operator, z[..., 0, :]).shape
    flat = z.movedim((-3, -2), (0, 1)).flatten(2)
    if flat.size(1) > 1 and _is_fused(operator, z):
        y = _kernels.combine(flat, *operator)
    else:
        y = _clenshaw(_plain_product(operator, flat[:, 0]), flat.unbind(1))
    return y.reshape(shape).movedim(0, -2)


def _clenshaw(times: _Product, z: tuple[Tensor, ...]) -> Tensor:
    """bₖ = Zₖ + 2M·bₖ₊₁ − bₖ₊₂ from the last k down, with M in place of 2M for b₀."""
    current, later = z[-1], torch.zeros_like(z[-1])
    for k in reversed(range(len(z) - 1)):
        current, later = z[k] + (2 if k else 1) * times(current) - later, current
    return current
