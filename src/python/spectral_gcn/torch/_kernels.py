"""Rust's recurrence as PyTorch operations, on contiguous CPU tensors with a row for each node.

Each takes an `Operator`'s fields last. Each gradient is again one of these operations, so they can
be differentiated any number of times, and none keeps a term for the way back.
"""

from __future__ import annotations

import threading
from collections import OrderedDict
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .. import _native
from .._jobs import new_job
from ._operator import Operator, entries_of

#: So many matrices are kept. A model seldom has more kinds of layer and graphs than that at a time.
_MAX_KEPT = 8
#: The most edges that they have together, which take about 0.5 GB. The two newest stay anyway.
_MAX_KEPT_EDGES = 1 << 25

#: Prepared matrices and their numbers of edges, from the least recently used.
_kept: OrderedDict[tuple[Any, ...], tuple[_native.TwoWayMatrix, int]] = OrderedDict()
_lock = threading.Lock()


def clear_cache() -> None:
    """Frees the prepared graphs. Results never depend on this."""
    with _lock:
        _kept.clear()


def _flat(tensor: Tensor) -> _native.Array:
    """The tensor's own memory, if it is contiguous."""
    return tensor.detach().contiguous().numpy().reshape(-1)


def _fingerprint(tensor: Tensor | None) -> tuple[Any, ...] | None:
    """It tells tensors apart by content. Their identity and version would miss a write by NumPy."""
    if tensor is None:
        return None
    return tensor.dtype, tensor.numel(), _native.fingerprint(_flat(tensor).view(np.uint8))


def _prepared(
    job: _native.Job, operator: Operator, x: Tensor, for_series: bool
) -> _native.TwoWayMatrix:
    key = (*map(_fingerprint, operator[:3]), operator.rule, len(x), x.dtype, for_series)
    with _lock:
        if key in _kept:
            _kept.move_to_end(key)
            return _kept[key][0]
    edge_index = _flat(operator.edge_index)
    if edge_index.size and not 0 <= edge_index.min() <= edge_index.max() < len(x):
        raise ValueError(
            f"`edge_index` has nodes from {edge_index.min()} to {edge_index.max()}, but there are "
            f"{len(x)} rows of values"
        )
    with torch.no_grad():
        entries = entries_of(operator._replace(transposed=False), len(x), x)
    rows, columns, values = map(_flat, entries)
    matrix = _native.TwoWayMatrix(job, len(x), rows, columns, values, for_series)
    with _lock:
        _kept[key] = matrix, len(values)
        while len(_kept) > _MAX_KEPT or (
            len(_kept) > 2 and sum(edges for _, edges in _kept.values()) > _MAX_KEPT_EDGES
        ):
            _kept.popitem(last=False)
    return matrix


def _run(operation: str, operator: Operator, inputs: list[Tensor], outputs: list[Tensor]) -> None:
    job = new_job(torch.get_num_threads())
    matrix = _prepared(job, operator, inputs[0], for_series=operation != "product")
    matrix.run(job, operation, operator.transposed, [*map(_flat, inputs)], [*map(_flat, outputs)])


_FIELDS = "Tensor edge_index, Tensor? edge_weight, Tensor? lambda_max, str rule, bool transposed"
#: The gradients for those.
_NONE_FOR_FIELDS = (None,) * len(Operator._fields)


def _operation(name: str, arguments: str, results: str = "Tensor") -> Any:
    schema = f"({arguments}, {_FIELDS}) -> {results}"
    return torch.library.custom_op(
        f"spectral_gcn::{name}", mutates_args=(), device_types="cpu", schema=schema
    )


def _save(ctx: Any, inputs: tuple[Any, ...], *tensors: Tensor | None) -> None:
    """Keeps the operator among an operation's `inputs`, and some more `tensors`."""
    operator = Operator(*inputs[-len(Operator._fields) :])
    ctx.save_for_backward(*operator[:3], *tensors)
    ctx.rule, ctx.transposed = operator.rule, operator.transposed


def _saved_operator(ctx: Any) -> Operator:
    edge_index, edge_weight, lambda_max = ctx.saved_tensors[:3]
    return Operator(edge_index, edge_weight, lambda_max, ctx.rule, ctx.transposed)


def _save_operator(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
    _save(ctx, inputs)


def _empty_product(x: Tensor, *_: Any) -> Tensor:
    return x.new_empty(x.shape)


@_operation("product", "Tensor x")
def product(x: Tensor, *operator: Any) -> Tensor:
    """MX."""
    y = _empty_product(x)
    _run("product", Operator(*operator), [x], [y])
    return y


def _product_backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
    return product(gradient, *_saved_operator(ctx).T), *_NONE_FOR_FIELDS


def _empty_stack(x: Tensor, count: int, *_: Any) -> Tensor:
    return x.new_empty(x.size(0), count, x.size(1))


@_operation("terms", "Tensor x, SymInt count")
def terms(x: Tensor, count: int, *operator: Any) -> Tensor:
    """The first `count` of TₖX, at least two, in the shape (nodes, terms, channels)."""
    stack = _empty_stack(x, count)
    _run("terms", Operator(*operator), [x], [stack])
    return stack


def _terms_backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
    return combine(gradient, *_saved_operator(ctx).T), None, *_NONE_FOR_FIELDS


def _empty_combination(stack: Tensor, *_: Any) -> Tensor:
    return stack.new_empty(stack.size(0), stack.size(2))


@_operation("combine", "Tensor stack")
def combine(stack: Tensor, *operator: Any) -> Tensor:
    """Σₖ TₖZₖ, for a stack of Zₖ in the shape that `terms` gives."""
    y = _empty_combination(stack)
    _run("combine", Operator(*operator), [stack], [y])
    return y


def _save_combine(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
    _save(ctx, inputs)
    ctx.count = inputs[0].size(1)


def _combine_backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
    return terms(gradient, ctx.count, *_saved_operator(ctx).T), *_NONE_FOR_FIELDS


def _empty_sweep(
    x: Tensor, c: Tensor, z: Tensor | None, wants_sum: bool, *_: Any
) -> tuple[Tensor, Tensor]:
    return x.new_empty(x.shape if wants_sum else 0), c.new_empty(0 if z is None else c.shape)


@_operation("sweep", "Tensor x, Tensor c, Tensor? z, bool wants_sum", "(Tensor, Tensor)")
def sweep(
    x: Tensor, c: Tensor, z: Tensor | None, wants_sum: bool, *operator: Any
) -> tuple[Tensor, Tensor]:
    """The sum Σₖ TₖX·diag(cₖ), and given Z each column's moments ⟨Z, TₖX⟩. Either may be empty."""
    total, moments = _empty_sweep(x, c, z, wants_sum)
    _run("sweep", Operator(*operator), [x, c, x.new_empty(0) if z is None else z], [total, moments])
    return total, moments


def _save_sweep(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
    x, c, z, ctx.has_sum = inputs[:4]
    _save(ctx, inputs, x, c, z)


def _sweep_backward(ctx: Any, of_sum: Tensor, of_moments: Tensor) -> tuple[Tensor | None, ...]:
    """With G the sum's gradient, that of X is Σₖ TₖᵀG·diag(cₖ), and that of cₖ is ⟨X, TₖᵀG⟩.

    One sweep gives both. The moments are bilinear in X and Z, so each of their gradients is a sum.
    """
    operator = _saved_operator(ctx)
    x, c, z = ctx.saved_tensors[3:]
    wants_x, wants_c, wants_z = ctx.needs_input_grad[:3]
    of_x = of_c = of_z = None
    if ctx.has_sum and (wants_x or wants_c):
        total, moments = sweep(of_sum, c, x if wants_c else None, wants_x, *operator.T)
        of_x = total if wants_x else None
        of_c = moments if wants_c else None
    if z is not None and wants_x:
        through_moments = sweep(z, of_moments, None, True, *operator.T)[0]
        of_x = through_moments if of_x is None else of_x + through_moments
    if z is not None and wants_z:
        of_z = sweep(x, of_moments, None, True, *operator)[0]
    return of_x, of_c, of_z, None, *_NONE_FOR_FIELDS


for _kernel, _empty, _backward, _setup in (
    (product, _empty_product, _product_backward, _save_operator),
    (terms, _empty_stack, _terms_backward, _save_operator),
    (combine, _empty_combination, _combine_backward, _save_combine),
    (sweep, _empty_sweep, _sweep_backward, _save_sweep),
):
    _kernel.register_fake(_empty)
    _kernel.register_autograd(_backward, setup_context=_setup)
