"""`cluster` on real networks, beside plain spectral clustering, Leiden and METIS."""

import random
from pathlib import Path
from typing import Any

import igraph
import numpy as np
import pandas as pd
import pymetis
import scipy.sparse

from ..harness import matrix, spectral

NETWORKS = [
    "large/facebook.csv.gz",
    "formats/CA-GrQc.txt",
    "large/pubmed.csv",
    "formats/cora.csv",
    "formats/out.opsahl-powergrid",
]
BALANCED_PARTS = 16
IMBALANCE = 0.03


def run(data: Path | None, scratch: Path) -> None:
    if data is None:
        print("skipped: it needs the folder of real graphs")
        return
    for name in NETWORKS:
        network(data / name, scratch)
    blogs(data / "formats/polblogs.gml", scratch)
    balanced(data / "large/wing.graph", scratch)


def largest_component(graph: Path, scratch: Path) -> tuple[Path, Any]:
    """As a file, and as an adjacency matrix in the same order."""
    path = scratch / "component.mtx"
    spectral("convert", graph, "--undirected", "--largest-component", "-o", path)
    return path, matrix(path, "adjacency", scratch)


def cluster(graph: Path, scratch: Path, *flags: object) -> tuple[Any, float]:
    """The labels, and the seconds that computing them took."""
    done = spectral("cluster", graph, *flags, "-o", scratch / "labels.npy")
    return np.load(scratch / "labels.npy")[:, 0].astype(int), done.compute


def modularity(adjacency: Any, labels: Any) -> float:
    entries = adjacency.tocoo()
    total = entries.data.sum()
    inside = entries.data[labels[entries.row] == labels[entries.col]].sum()
    volumes = np.bincount(labels[entries.row], entries.data)
    return float(inside / total - ((volumes / total) ** 2).sum())


def leiden(adjacency: Any) -> Any:
    """igraph's, run until it stops improving."""
    random.seed(0)
    upper = scipy.sparse.triu(adjacency).tocoo()
    graph = igraph.Graph(adjacency.shape[0], np.c_[upper.row, upper.col].tolist())
    found = graph.community_leiden("modularity", weights=upper.data.tolist(), n_iterations=-1)
    return np.array(found.membership)


def network(graph: Path, scratch: Path) -> None:
    path, adjacency = largest_component(graph, scratch)
    print(graph.name)
    for flags in (["-k", "10", "--objective", "cut"], ["-k", "10"], []):
        labels, seconds = cluster(path, scratch, *flags)
        describe(" ".join(flags) or "no flags", adjacency, labels, f", {seconds:.2f} s")
    describe("Leiden", adjacency, leiden(adjacency))


def describe(title: str, adjacency: Any, labels: Any, more: str = "") -> None:
    sizes = np.bincount(labels)
    print(
        f"  {title:22} modularity {modularity(adjacency, labels):.4f}, {len(sizes)} clusters, "
        f"the largest {sizes.max() / len(labels):.0%}{more}",
        flush=True,
    )


def blogs(graph: Path, scratch: Path) -> None:
    for objective in ("cut", "modularity"):
        flags = ("--largest-component", "-k", 2, "--objective", objective, "--labels", "value")
        spectral("cluster", graph, *flags, "--summary", scratch / "summary.csv")
        summary = pd.read_csv(scratch / "summary.csv")
        agreement = np.average(summary["share"], weights=summary["size"])
        print(f"{graph.name} -k 2 --objective {objective}: {agreement:.1%} agree with the leaning")


def balanced(graph: Path, scratch: Path) -> None:
    path, adjacency = largest_component(graph, scratch)
    ours, seconds = cluster(path, scratch, "-k", BALANCED_PARTS, "--balance", IMBALANCE)
    # METIS's k-way method allows the same 3% by default.
    neighbors = pymetis.CSRAdjacency(adjacency.indptr, adjacency.indices)
    theirs = np.array(pymetis.part_graph(BALANCED_PARTS, neighbors, recursive=False)[1])
    entries = adjacency.tocoo()
    for name, labels in ((f"spectral ({seconds:.2f} s)", ours), ("METIS", theirs)):
        cut = (labels[entries.row] != labels[entries.col]).sum() // 2
        largest = np.bincount(labels).max() * BALANCED_PARTS / len(labels)
        print(f"{graph.name}, {name}: cuts {cut} edges, the largest part {largest:.3f} of the mean")
