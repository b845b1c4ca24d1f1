"""An epoch of a deep or a wide GCN: one training step and one validation pass, on both sides."""

import csv
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
import torch
from torch import nn
from torch.nn import functional
from torch_geometric.nn import GCNConv
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import to_torch_csr_tensor, to_undirected

from .harness import race, spectral

EPOCHS = 5
NORMS = {"batch": nn.BatchNorm1d, "layer": nn.LayerNorm, "none": nn.Identity}


@dataclass
class Recipe:
    layers: int
    hidden: int
    norm: str
    skip: str
    dropout: float


RECIPES = [
    Recipe(12, 64, "batch", "linear", 0.2),
    Recipe(4, 256, "layer", "linear", 0.5),
    Recipe(12, 64, "none", "none", 0.2),
    Recipe(4, 256, "none", "none", 0.5),
]


class Network(nn.Module):  # type: ignore[misc, unused-ignore]
    """Each layer is norm(GCNConv(h) + Linear(h)), ReLU and dropout. A linear classifier follows."""

    def __init__(self, recipe: Recipe, features: int, classes: int) -> None:
        super().__init__()
        inputs = [features] + [recipe.hidden] * (recipe.layers - 1)
        self.recipe = recipe
        self.convs = nn.ModuleList(GCNConv(n, recipe.hidden, normalize=False) for n in inputs)
        self.skips = nn.ModuleList(
            nn.Linear(n, recipe.hidden) for n in inputs if recipe.skip == "linear"
        )
        self.norms = nn.ModuleList(NORMS[recipe.norm](recipe.hidden) for _ in inputs)
        self.head = nn.Linear(recipe.hidden, classes)

    def forward(self, h: Any, adjacency: Any) -> Any:
        for i, (conv, norm) in enumerate(zip(self.convs, self.norms, strict=True)):
            y = conv(h, adjacency)
            if self.skips:
                y = y + self.skips[i](h)
            h = functional.dropout(norm(y).relu_(), self.recipe.dropout, self.training)
        return self.head(h)


def read(path: Path) -> tuple[Any, Any, Any]:
    """The features, the labels and Â, from the layout of Platonov et al. or of Shchur et al."""
    arrays = np.load(path)
    if "edges" in arrays:
        x, labels, edges = arrays["node_features"], arrays["node_labels"], arrays["edges"].T
    else:

        def matrix(name: str) -> Any:
            parts = tuple(arrays[f"{name}_{part}"] for part in ("data", "indices", "indptr"))
            return scipy.sparse.csr_array(parts, shape=arrays[f"{name}_shape"])

        x, labels = matrix("attr").toarray(), arrays["labels"]
        edges = np.array(matrix("adj").nonzero())
    index, weights = gcn_norm(to_undirected(torch.tensor(edges).long()), num_nodes=len(x))
    adjacency = to_torch_csr_tensor(index, weights, size=len(x))
    return torch.tensor(x).float(), torch.tensor(labels).long(), adjacency


def peer_epoch(recipe: Recipe, x: Any, labels: Any, adjacency: Any) -> float:
    """PyG's seconds for an epoch. The first is not counted, since it warms up."""
    network = Network(recipe, x.shape[1], int(labels.max()) + 1)
    optimizer = torch.optim.Adam(network.parameters(), lr=0.01, fused=True)
    train, validation = torch.randperm(len(x)).chunk(2)
    starts = []
    for _ in range(EPOCHS + 1):
        starts.append(time.perf_counter())
        network.train()
        optimizer.zero_grad()
        loss: Any = functional.cross_entropy(network(x, adjacency)[train], labels[train])
        loss.backward()
        optimizer.step()
        network.eval()
        with torch.no_grad():
            functional.cross_entropy(network(x, adjacency)[validation], labels[validation]).item()
    return (time.perf_counter() - starts[1]) / EPOCHS


def own_epoch(path: Path, recipe: Recipe) -> float:
    """Our seconds for an epoch, with its share of the run's start and of its final scores."""
    epochs = 8 * EPOCHS
    settings = {**vars(recipe), "head": 1, "input-dropout": 0, "epochs": epochs, "patience": 0}
    flags = [text for name, value in settings.items() for text in (f"--{name}", value)]
    rows = csv.DictReader(spectral("train", path, *flags).stdout.splitlines())
    return float(next(rows)["seconds"]) / epochs


def compare(path: Path, recipe: Recipe, repeats: int) -> None:
    data = read(path)
    title = f"{path.stem}, {recipe.layers}×{recipe.hidden}, norm {recipe.norm}, skip {recipe.skip}"
    race(
        title, lambda: own_epoch(path, recipe), {"PyG": lambda: peer_epoch(recipe, *data)}, repeats
    )
