"""GCN, evaluated after each epoch, beside PyG with a cached Â."""

import csv
import statistics
import subprocess
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn import functional
from torch_geometric.io import read_planetoid_data
from torch_geometric.nn import GCNConv
from torch_geometric.utils import to_torch_csr_tensor

from . import large
from .graphs import block_model
from .harness import BINARY, race, spectral, timed
from .scale import PEAK


def run(inputs: list[Path], scratch: Path, repeats: int) -> None:
    """Races Kipf's GCN on each Planetoid folder, and deep and wide ones on each .npz file.

    Without either, measures how an epoch grows with the edges.
    """
    warnings.filterwarnings("ignore")
    for path in inputs:
        if path.suffix == ".npz":
            for recipe in large.RECIPES:
                large.compare(path, recipe, repeats)
        else:
            compare(path, repeats)
    for nodes in [] if inputs else [11_104, 111_104, 1_111_104]:
        epoch(block_model(scratch, nodes), nodes, scratch, repeats)


def compare(folder: Path, repeats: int) -> None:
    data = read_planetoid_data(str(folder), next(folder.glob("ind.*.graph")).suffixes[0][1:])
    x = functional.normalize(data.x, p=1).to_sparse_csr()
    adjacency = to_torch_csr_tensor(data.edge_index, size=data.num_nodes)
    peers = {
        "PyG, edge index": timed(lambda: train(data, x, data.edge_index)),
        "PyG, CSR": timed(lambda: train(data, x, adjacency)),
    }
    race(folder.name, lambda: spectral("train", folder).compute, peers, repeats)
    output = subprocess.check_output([sys.executable, "-c", PEAK, BINARY, "train", folder, "-q"])
    print(f"peak memory {int(output.split()[-1]) * 1024 / 1e6:.0f} MB")


def train(data: Any, x: Any, edges: Any) -> None:
    first = GCNConv(x.shape[1], 16, cached=True)
    second = GCNConv(16, int(data.y.max()) + 1, cached=True)
    groups = [{"params": first.parameters(), "weight_decay": 5e-4}, {"params": second.parameters()}]
    optimizer = torch.optim.Adam(groups, lr=0.01, fused=True)

    def loss(mask: Any, training: bool) -> Any:
        values = functional.dropout(x.values(), 0.5, training)
        dropped = torch.sparse_csr_tensor(x.crow_indices(), x.col_indices(), values, x.shape)
        hidden = functional.dropout(first(dropped, edges).relu(), 0.5, training)
        return functional.cross_entropy(second(hidden, edges)[mask], data.y[mask])

    for _ in range(200):
        optimizer.zero_grad()
        loss(data.train_mask, True).backward()
        optimizer.step()
        with torch.no_grad():
            loss(data.val_mask, False).item()


def epoch(graph: Path, nodes: int, scratch: Path, repeats: int) -> None:
    random = np.random.default_rng(0)
    np.save(scratch / "x.npy", random.normal(size=(nodes, 16)).astype(np.float32))
    np.save(scratch / "y.npy", random.integers(4, size=nodes))
    command = ["train", graph, "--features", scratch / "x.npy", "--labels", scratch / "y.npy"]
    runs = (spectral(*command, "--epochs", 20).stdout for _ in range(repeats))
    rows = (next(csv.DictReader(run.splitlines())) for run in runs)
    seconds = statistics.median(float(row["seconds"]) / 20 for row in rows)
    edges = int(spectral("info", graph).stdout.splitlines()[2].split(",")[1])
    print(f"{edges} edges: {seconds:.4f} s an epoch, {1e9 * seconds / edges:.0f} ns an edge")
