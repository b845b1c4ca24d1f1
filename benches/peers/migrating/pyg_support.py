"""A small data set in PyTorch Geometric's form, and networks that both sides can run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors.torch
import spectral_gcn as sg
import torch
from torch_geometric import nn
from torch_geometric.data import Data

from .support import NODES, adjacency, common_scope

FEATURES, CLASSES = 6, 3
#: For sums of some tens of numbers in single precision.
LOGIT_TOLERANCE = 1e-4


def edge_index_of(matrix: Any) -> Any:
    return torch.tensor([indices.tolist() for indices in matrix.nonzero()])


def pyg_scope(scratch: Path) -> dict[str, Any]:
    """Its graph has self-loops and an isolated node, and its features have both signs."""
    torch.manual_seed(0)
    edge_index = edge_index_of(adjacency(loops=True))
    x = 2 * torch.randn(NODES + 1, FEATURES) + 1
    y = torch.arange(NODES + 1) % CLASSES
    graph = sg.Graph.from_edge_index(edge_index, num_nodes=len(x))
    return common_scope() | {
        "x": x,
        "y": y,
        "edge_index": edge_index,
        "g": graph,
        "data": Data(x, edge_index, y=y),
        "dataset": sg.Dataset(graph, features=x, labels=y),
        "path": scratch / "model.safetensors",
    }


def stack(layers: Mapping[str, Any]) -> Any:
    """The layers in their order, with ReLU between. Its keys start with their names."""
    network = torch.nn.ModuleDict(dict(layers))

    def forward(x: Any, edge_index: Any) -> Any:
        for number, layer in enumerate(network.values()):
            x = layer(x.relu() if number else x, edge_index)
        return x

    network.forward = forward  # type: ignore[method-assign, unused-ignore]
    return network


def gcn(features: int = FEATURES, classes: int = CLASSES) -> Any:
    return stack({"conv1": nn.GCNConv(features, 16), "conv2": nn.GCNConv(16, classes)})


def weights_of(model: sg.Model, path: Path) -> Any:
    model.save(path)
    return safetensors.torch.load_file(path)


def loaded(network: Any, path: Path, **settings: Any) -> sg.Model:
    """Our model from the bare `state_dict` of theirs."""
    safetensors.torch.save_file(network.state_dict(), path)
    return sg.Model.load(path, **settings)
