"""The rules that turn weighted edges into a matrix's entries. They are PyTorch Geometric's.

An edge from j to i is the entry (i, j), so a product carries values along the edges. All of this is
differentiable in the weights.
"""

from typing import NamedTuple

import torch
from torch import Tensor

#: No eigenvalue of a normalized or random-walk Laplacian lies above this.
NORMALIZED_BOUND = 2.0
LAPLACIANS = ("normalized", "random-walk", "combinatorial")
#: For each rule that makes Â, the weight of the self-loop that a node gets if it has none.
_LOOP_WEIGHTS = {"gcn": 1.0, "gcn-improved": 2.0, "gcn-without-loops": None}


class Entries(NamedTuple):
    """A sparse matrix. Repeated entries add up."""

    rows: Tensor
    columns: Tensor
    values: Tensor


def entries_by(
    rule: str, edge_index: Tensor, weights: Tensor, lambda_max: Tensor | None, size: int
) -> Entries:
    """The matrix of a `rule`: "plain", one that makes Â, or the name of a Laplacian."""
    edges = Entries(edge_index[1], edge_index[0], weights)
    if rule == "plain":
        return edges
    if rule in LAPLACIANS:
        return _scaled_laplacian(_without_loops(edges), rule, lambda_max, size)
    loop_weight = _LOOP_WEIGHTS[rule]
    return _normalized(
        edges if loop_weight is None else _with_loops(edges, loop_weight, size), size
    )


def _without_loops(edges: Entries) -> Entries:
    is_link = edges.rows != edges.columns
    return edges if is_link.all() else Entries(*(part[is_link] for part in edges))


def _with_diagonal(links: Entries, diagonal: Tensor) -> Entries:
    nodes = torch.arange(len(diagonal), device=diagonal.device)
    return Entries(*map(torch.cat, zip(links, (nodes, nodes, diagonal), strict=True)))


def _with_loops(edges: Entries, weight: float, size: int) -> Entries:
    """Gives a self-loop of this `weight` to each node that has none."""
    is_loop = edges.rows == edges.columns
    diagonal = edges.values.new_full((size,), weight)
    diagonal[edges.rows[is_loop]] = edges.values[is_loop]
    return _with_diagonal(_without_loops(edges), diagonal)


def _degrees(ends: Tensor, weights: Tensor, size: int) -> Tensor:
    return weights.new_zeros(size).index_add(0, ends, weights)


def _inverse_power(degrees: Tensor, power: float) -> Tensor:
    """1/d^power, and 0 where d is. The inner `where` keeps NaN out of the gradient."""
    is_zero = degrees == 0
    return torch.where(is_zero, 0, torch.where(is_zero, 1, degrees) ** -power)


def _normalized(edges: Entries, size: int) -> Entries:
    """Â = D^-½ A D^-½, where a degree is the weight that comes in."""
    scale = _inverse_power(_degrees(edges.rows, edges.values, size), 0.5)
    return edges._replace(values=scale[edges.rows] * edges.values * scale[edges.columns])


def _scaled_laplacian(links: Entries, kind: str, lambda_max: Tensor | None, size: int) -> Entries:
    """L̃ = 2L/λmax − I, where a degree is the weight that goes out.

    `lambda_max` is one number, or one for each node. Without it, it is twice L's largest entry.
    """
    degrees = _degrees(links.columns, links.values, size)
    diagonal = degrees if kind == "combinatorial" else torch.ones_like(degrees)
    values = -links.values
    if kind == "normalized":
        scale = _inverse_power(degrees, 0.5)
        values = scale[links.rows] * values * scale[links.columns]
    elif kind == "random-walk":
        values = _inverse_power(degrees, 1)[links.columns] * values
    if lambda_max is None:
        lambda_max = 2 * torch.cat([values, diagonal]).max()
    factors = 2 * _inverse_power(lambda_max.to(values), 1).expand(size)
    scaled = links._replace(values=factors[links.columns] * values)
    diagonal = factors * diagonal - 1
    is_needed = diagonal.requires_grad or bool(diagonal.any())
    return _with_diagonal(scaled, diagonal) if is_needed else scaled
