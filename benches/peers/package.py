"""The Python package beside the command: a call's whole time, and what the command's Rust takes."""

from pathlib import Path

import numpy as np
import pandas as pd
import spectral_gcn as sg

from .dense import lapack
from .graphs import block_model, random_graph
from .harness import agree, matrix, race, spectral, timed


def run(graphs: list[Path], scratch: Path, repeats: int) -> None:
    small, large = graphs or [random_graph(scratch, 3000, 24_000), block_model(scratch, 500_000)]
    basis(small, scratch, repeats)
    filtering(large, scratch, repeats)
    training(small, scratch, repeats)
    for nodes in (200, 1000):
        beside_lapack(random_graph(scratch, nodes, 8 * nodes), scratch, 5 * repeats)


def beside_lapack(path: Path, scratch: Path, repeats: int) -> None:
    """In `dense` our side is a new process, with cold caches and pages. Here both are calls."""
    graph = sg.Graph(path)
    with_vectors, without = lapack(matrix(path, "normalized", scratch).toarray(order="F"))
    race(f"{path.name}, full basis", timed(graph.spectrum), with_vectors, repeats)
    race(f"{path.name}, eigenvalues", timed(graph.eigenvalues), without, repeats)


def basis(path: Path, scratch: Path, repeats: int) -> None:
    graph, files = sg.Graph(path), ("--signal", scratch / "x.npy", "-o", scratch / "y.npy")
    np.save(scratch / "x.npy", x := np.ones(graph.node_count))
    python = {"Python": timed(lambda: graph.spectrum().transform(x))}
    race("Full basis", lambda: spectral("fourier", path, *files).compute, python, repeats)


def filtering(path: Path, scratch: Path, repeats: int) -> None:
    graph, files = sg.Graph(path), ("--signal", scratch / "x.npy", "-o", scratch / "y.npy")
    np.save(scratch / "x.npy", x := np.random.default_rng(0).normal(size=(graph.node_count, 16)))
    table = pd.DataFrame(x, list(graph.nodes)).sample(frac=1, random_state=0)
    python = {
        "Python": timed(lambda: graph.filter(x, "heat:10", degree=40)),
        "a function": timed(lambda: graph.filter(x, lambda value: np.exp(-10 * value), degree=40)),
        "shuffled pandas": timed(lambda: graph.filter(table, "heat:10", degree=40)),
    }
    line = ("filter", path, *files, "--response", "heat:10", "--degree", 40)
    race("Filter", lambda: spectral(*line).compute, python, repeats)
    agree(np.load(scratch / "y.npy"), graph.filter(x, "heat:10", degree=40), 0)


def training(path: Path, scratch: Path, repeats: int) -> None:
    graph, file = sg.Graph(path), scratch / "labels.csv"
    labels = pd.Series(np.arange(graph.node_count) % 4, pd.Index(graph.nodes, name="node"))
    labels.rename("label").to_csv(file)
    python = {"Python": timed(lambda: sg.train(sg.Dataset(graph, labels=labels), epochs=2000))}
    line = ("train", path, "--labels", file, "--epochs", 2000)
    race("Training", lambda: spectral(*line).compute, python, repeats)
