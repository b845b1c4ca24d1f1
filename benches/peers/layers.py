"""The PyTorch filter and layers, positional encodings and small calls, beside their peers.

The files are a graph for the filter, a graph to train on, and the folder of a TU data set.
"""

import ctypes
import multiprocessing
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
import spectral_gcn as sg
import torch
import torch_geometric
from torch import Tensor

from .graphs import block_model, random_graph
from .harness import agree, race, timed

DEGREE = 10
CHANNELS = 64
EPOCHS = 20


def run(files: list[Path], scratch: Path, repeats: int) -> None:
    social, citations = files[:2] or [random_graph(scratch, 20_000, 100_000)] * 2
    for path in (social, block_model(scratch, 500_000)):
        filtering(path, repeats)
    for terms in (3, DEGREE + 1):
        training(citations, terms, repeats)
    encodings(small_graphs(files[2:]), repeats)
    small_calls(sg.Graph("karate"), 1000, repeats)
    small_calls(read(citations), 500, repeats)


def read(path: Path) -> sg.Graph:
    return sg.Graph(path, directed=False, self_loops="drop")


def scaled_laplacian(graph: sg.Graph) -> Any:
    matrix = scipy.sparse.csr_array(
        graph.matrix("normalized") - scipy.sparse.eye_array(graph.node_count)
    )
    matrix.eliminate_zeros()
    return matrix


class SymmetricProduct(torch.autograd.Function):
    """`torch.sparse.mm`, spared the transposition that its own backward pass repeats each time."""

    @staticmethod
    def forward(ctx: Any, matrix: Tensor, x: Tensor) -> Any:
        ctx.matrix = matrix
        return torch.sparse.mm(matrix, x)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor]:
        return None, torch.sparse.mm(ctx.matrix, gradient)


def series(times: Callable[[Any], Any], x: Any, c: Any) -> Any:
    previous, current = x, times(x)
    y = c[0] * previous + c[1] * current
    for coefficient in c[2:]:
        previous, current = current, 2 * times(current) - previous
        y = y + coefficient * current
    return y


def filter_steps(path: Path) -> dict[str, Callable[[], Tensor]]:
    """Each side's forward and backward pass, which returns the signals' gradient."""
    graph = read(path)
    csr = scaled_laplacian(graph).astype(np.float32)
    offsets, columns, values = map(torch.from_numpy, (csr.indptr, csr.indices, csr.data))
    matrix = torch.sparse_csr_tensor(offsets, columns, values, csr.shape)
    x = torch.randn(graph.node_count, CHANNELS, requires_grad=True)
    c = torch.randn(DEGREE + 1, requires_grad=True)
    direction = torch.randn_like(x)

    def step(apply: Callable[[Tensor, Tensor], Tensor]) -> Tensor:
        return torch.autograd.grad(apply(x, c), (x, c), direction)[0]

    return {
        "spectral": partial(step, partial(sg.torch.filter, graph)),
        "torch.sparse.mm": partial(step, partial(series, partial(torch.sparse.mm, matrix))),
        "without transposing": partial(
            step, partial(series, partial(SymmetricProduct.apply, matrix))
        ),
    }


def added_megabytes(path: Path, side: str) -> float:
    """How far a step raises the resident memory, once the graph is prepared. It needs Linux."""

    def kilobytes(field: str) -> int:
        return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])

    step = filter_steps(path)[side]
    step()
    # This hands back the memory that the allocator has kept.
    ctypes.CDLL("libc.so.6").malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = kilobytes("VmRSS")
    step()
    return (kilobytes("VmHWM") - before) / 1000


def filtering(path: Path, repeats: int) -> None:
    steps = filter_steps(path)
    ours = steps.pop("spectral")
    agree(ours(), steps["torch.sparse.mm"](), 1e-3)
    race(
        f"{path.name}, filter",
        timed(ours),
        {name: timed(step) for name, step in steps.items()},
        repeats,
    )
    for side in ("spectral", "without transposing"):
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            print(f"  {side}: {pool.apply(added_megabytes, (path, side)):.0f} MB", flush=True)


def training(path: Path, terms: int, repeats: int) -> None:
    data = read(path).to_pyg()
    x = torch.randn(data.num_nodes, CHANNELS)
    labels = torch.randint(3, (data.num_nodes,))

    def train(module: Any) -> float:
        torch.manual_seed(0)
        first, second = (
            module.ChebConv(CHANNELS, CHANNELS, terms),
            module.ChebConv(CHANNELS, 3, terms),
        )
        optimizer = torch.optim.Adam([*first.parameters(), *second.parameters()], 0.01)
        for _ in range(EPOCHS):
            optimizer.zero_grad()
            logits = second(first(x, data.edge_index).relu(), data.edge_index)
            loss: Any = torch.nn.functional.cross_entropy(logits, labels)
            loss.backward()
            optimizer.step()
        return float(loss.detach())

    ours, theirs = partial(train, sg.torch), partial(train, torch_geometric.nn)
    agree(ours(), theirs(), 1e-3)
    race(
        f"{path.name}, {EPOCHS} epochs of K = {terms}", timed(ours), {"PyG": timed(theirs)}, repeats
    )


def small_graphs(folders: list[Path]) -> list[Any]:
    if not folders:
        sizes = np.random.default_rng(0).integers(10, 70, 1000).tolist()
        graphs = [
            sg.generate("sensor", nodes=n, neighbors=4, seed=seed).graph
            for seed, n in enumerate(sizes)
        ]
        return [
            torch_geometric.data.Data(
                edge_index=graph.to_pyg().edge_index, num_nodes=graph.node_count
            )
            for graph in graphs
        ]
    whole = sg.Dataset(folders[0]).to_pyg()
    edge_lists = torch_geometric.utils.unbatch_edge_index(whole.edge_index, whole.batch)
    counts = whole.batch.bincount().tolist()
    return [
        torch_geometric.data.Data(edge_index=edges, num_nodes=n)
        for edges, n in zip(edge_lists, counts, strict=True)
    ]


def encodings(graphs: list[Any], repeats: int) -> None:
    # PyG fails on a graph with too few eigenvectors.
    graphs = [data for data in graphs if data.num_nodes > 8]
    batch = torch_geometric.data.Batch.from_data_list(graphs)

    def compare(name: str, ours: Callable[[], object], *arguments: Any) -> None:
        theirs = getattr(torch_geometric.transforms, name)(*arguments)
        transform = getattr(sg.torch, name)(*arguments)
        peers = {
            "PyG": timed(lambda: [theirs(data) for data in graphs]),
            "our transform": timed(lambda: transform.all(graphs)),
        }
        race(f"{len(graphs)} graphs, {name}", timed(ours), peers, repeats)

    compare("AddLaplacianEigenvectorPE", lambda: sg.positional_encoding(batch, 8), 8, "pe", True)
    compare("AddRandomWalkPE", lambda: sg.return_probabilities(batch, 20), 20)


def small_calls(graph: sg.Graph, calls: int, repeats: int) -> None:
    x = np.random.default_rng(0).normal(size=graph.node_count)
    matrix, gcn = scaled_laplacian(graph), graph.matrix("gcn")
    degree = graph.prepare("heat:5", method="chebyshev").degree or 0
    c = sg.torch.chebyshev_coefficients(lambda values: torch.exp(-5 * values), degree)[
        :, 0
    ].tolist()
    pairs: dict[str, tuple[Callable[[], Any], Callable[[], Any]]] = {
        f"filter of degree {degree}": (
            lambda: graph.filter(x, "heat:5"),
            lambda: series(matrix.dot, x, c),
        ),
        "propagate": (lambda: graph.propagate(x), lambda: gcn @ x),
    }

    def repeat(work: Callable[[], object]) -> None:
        for _ in range(calls):
            work()

    for name, (ours, theirs) in pairs.items():
        agree(ours(), theirs(), 1e-6)
        title = f"{graph.node_count} nodes, {calls} times {name}"
        race(
            title, timed(partial(repeat, ours)), {"SciPy": timed(partial(repeat, theirs))}, repeats
        )
