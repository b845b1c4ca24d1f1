"""From points to clusters: `knn` and then `cluster -k N`, beside k-means on the same points."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits, load_wine, make_moons
from sklearn.metrics.cluster import contingency_matrix

from ..harness import spectral

LOCAL = ("--sigma", "local")
COSINE = ("--metric", "cosine")


class Case(NamedTuple):
    title: str
    points: Any
    groups: Any
    standardize: bool = False


def cases() -> Iterator[Case]:
    groups = np.repeat([0, 1], 2000)
    blobs = np.random.default_rng(0).normal(size=(len(groups), 2)) + np.outer(groups, [5, 0])
    yield Case("two blobs", blobs, groups)
    yield Case("two moons", *make_moons(2000, noise=0.1, random_state=0))
    wine, cultivars = load_wine(return_X_y=True)
    yield Case("wine", wine, cultivars)
    yield Case("wine, --standardize", wine, cultivars, standardize=True)
    yield Case("digits", *load_digits(return_X_y=True))


def agreement(groups: Any, clusters: Any) -> float:
    """The share of the points that are right, when clusters and groups are best paired."""
    table = contingency_matrix(groups, clusters)
    return float(table[linear_sum_assignment(table, maximize=True)].sum() / len(groups))


def ours(case: Case, options: tuple[str, ...], scratch: Path) -> float:
    points, graph = scratch / "points.npy", scratch / "neighbours.csv"
    np.save(points, case.points)
    scaling = ["--standardize"] if case.standardize else []
    spectral("knn", points, *options, *scaling, "-o", graph)
    printed = spectral("cluster", graph, "-k", len(set(case.groups))).stdout
    nodes, clusters = np.loadtxt(io.StringIO(printed), int, delimiter=",", skiprows=1).T
    return agreement(case.groups[nodes], clusters)


def k_means(case: Case) -> float:
    points = case.points / case.points.std(axis=0) if case.standardize else case.points
    model = KMeans(len(set(case.groups)), n_init=10, random_state=0)
    return agreement(case.groups, model.fit_predict(points))


def run(data: Path | None, scratch: Path) -> None:
    """The points are generated or come with scikit-learn, so `data` is not needed."""
    for case in cases():
        figures = {"default": ours(case, (), scratch), "local": ours(case, LOCAL, scratch)}
        # In the plane the cosine leaves only an angle.
        if case.points.shape[1] > 2:
            figures["cosine"] = ours(case, COSINE, scratch)
            figures["cosine and local"] = ours(case, COSINE + LOCAL, scratch)
        figures["k-means"] = k_means(case)
        shares = ", ".join(f"{name} {share:.1%}" for name, share in figures.items())
        print(f"knn and cluster, {case.title}: {shares}", flush=True)
