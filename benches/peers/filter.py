"""A Chebyshev filter of degree 30, beside PyGSP and an in-place loop on MKL's sparse product."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pygsp
import scipy.sparse
import torch

from .graphs import block_model, grid
from .harness import agree, matrix, race, spectral, timed

DEGREE = 30
TIME = 10


def run(graphs: list[Path], scratch: Path, repeats: int) -> None:
    warnings.filterwarnings("ignore", "Sparse")
    for graph in graphs or [grid(scratch, 1000), block_model(scratch, 500_000)]:
        adjacency = matrix(graph, "adjacency", scratch)
        for signals in (16, 1):
            compare(graph, adjacency, signals, scratch, repeats)


def compare(graph: Path, adjacency: Any, signals: int, scratch: Path, repeats: int) -> None:
    n = adjacency.shape[0]
    x = np.random.default_rng(0).normal(size=(n, signals))
    np.save(scratch / "x.npy", x)
    peer = pygsp.graphs.Graph(scipy.sparse.csr_matrix(adjacency), lap_type="normalized")
    peer.estimate_lmax(method="bounds")
    heat = pygsp.filters.Filter(peer, lambda value: np.exp(-TIME * value))
    series = pygsp.filters.compute_cheby_coeff(heat, m=DEGREE)
    shifted = scipy.sparse.csr_matrix(peer.L * (2 / peer.lmax) - scipy.sparse.eye(n))
    shifted.data[abs(shifted.data) < 1e-15] = 0
    shifted.eliminate_zeros()
    starts, columns, values = map(torch.from_numpy, (shifted.indptr, shifted.indices, shifted.data))
    operator = torch.sparse_csr_tensor(starts, columns, values, size=shifted.shape)
    tensor = torch.from_numpy(x).squeeze(1)

    def loop() -> Any:
        product = torch.Tensor.addmv_ if signals == 1 else torch.Tensor.addmm_
        before, now = tensor.clone(), operator @ tensor
        y = (series[0] / 2 * before).add_(now, alpha=series[1])
        for coefficient in series[2:]:
            before, now = now, product(before, operator, now, beta=-1, alpha=2)
            y.add_(now, alpha=coefficient)
        return y.numpy().reshape(x.shape)

    def ours() -> float:
        files = ("--signal", scratch / "x.npy", "-o", scratch / "y.npy")
        response = ("--response", f"heat:{TIME}", "--degree", DEGREE)
        return spectral("filter", graph, *files, *response).compute

    def with_pygsp() -> Any:
        return pygsp.filters.cheby_op(peer, series, x.squeeze()).reshape(x.shape)

    ours()
    for theirs in (loop, with_pygsp):
        agree(np.load(scratch / "y.npy"), theirs(), 1e-9)
    peers = {"PyGSP": timed(with_pygsp), "MKL loop": timed(loop)}
    race(f"{graph.name}, {signals} signals", ours, peers, repeats)
