"""Positional encodings as PyTorch Geometric's transforms, under their names there."""

import copy
import inspect
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

from .._positional import positional_encoding, return_probabilities


class _Encoder:
    """Adds encodings to a `Data` or a `Batch`, as `attr_name`, or with None as columns of `x`.

    In `x`, a complex vector takes two columns.
    """

    attr_name: str | None

    def _encode(self, edge_index: Tensor, edge_weight: Tensor | None, batch: Tensor) -> Tensor:
        raise NotImplementedError

    def __call__(self, data: Any) -> Any:
        return self.all([data])[0]

    def all(self, dataset: Iterable[Any]) -> list[Any]:
        """Transforms each graph of a data set, in one parallel call."""
        graphs = [copy.copy(data) for data in dataset]
        if not graphs:
            return []
        encodings = self._encode(*_side_by_side(graphs))
        for data, rows in zip(
            graphs, encodings.split([data.num_nodes for data in graphs]), strict=True
        ):
            if self.attr_name is None and rows.is_complex():
                rows = torch.view_as_real(rows).flatten(1)
            if self.attr_name is not None:
                # A view would carry the whole data set's encodings into each graph's file.
                data[self.attr_name] = rows.clone()
            elif data.x is None:
                data.x = rows.clone()
            else:
                data.x = torch.cat([data.x.view(len(rows), -1), rows.to(data.x)], 1)
        return graphs

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({settings})"


def _side_by_side(graphs: list[Any]) -> tuple[Tensor, Tensor, Tensor]:
    """The `edge_index`, `edge_weight` and `batch` of all, of which each may be a batch itself."""
    edges, weights, batches = [], [], []
    first_node = first_graph = 0
    for data in graphs:
        edge_index, weight, batch = data.edge_index, data.edge_weight, data.batch
        if edge_index is None:
            raise ValueError("the Data has no `edge_index`")
        edges.append(edge_index + first_node)
        weights.append(torch.ones(edge_index.size(1)) if weight is None else weight.cpu())
        nodes = data.num_nodes
        batches.append(
            torch.full((nodes,), first_graph) if batch is None else batch.cpu() + first_graph
        )
        first_node += nodes
        first_graph += 1 if batch is None else int(batch.max()) + 1
    return torch.cat(edges, 1), torch.cat(weights), torch.cat(batches)


class AddLaplacianEigenvectorPE(_Encoder):
    """`positional_encoding`'s `k` vectors, for its `options`.

    Unlike PyG's it flips no sign at random, and takes graphs of fewer than k + 1 nodes. Direction
    is dropped whatever `is_undirected` says, unless there is a `charge`.
    """

    def __init__(
        self,
        k: int,
        attr_name: str | None = "laplacian_eigenvector_pe",
        is_undirected: bool = False,
        **options: Any,
    ) -> None:
        # A wrong keyword fails here, and not at the first graph.
        inspect.signature(positional_encoding).bind(None, k, **options)
        self.k = k
        self.attr_name = attr_name
        self.options = options

    def _encode(self, edge_index: Tensor, edge_weight: Tensor | None, batch: Tensor) -> Tensor:
        found = positional_encoding(
            edge_index, self.k, batch, edge_weight=edge_weight, **self.options
        )
        return torch.as_tensor(found.vectors)


class AddRandomWalkPE(_Encoder):
    """`return_probabilities` for `walk_length` steps."""

    def __init__(self, walk_length: int, attr_name: str | None = "random_walk_pe") -> None:
        self.walk_length = walk_length
        self.attr_name = attr_name

    def _encode(self, edge_index: Tensor, edge_weight: Tensor | None, batch: Tensor) -> Tensor:
        return torch.as_tensor(
            return_probabilities(edge_index, self.walk_length, batch, edge_weight=edge_weight)
        )
