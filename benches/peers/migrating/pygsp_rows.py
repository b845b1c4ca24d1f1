"""The rows on PyGSP."""

from pathlib import Path
from typing import Any

import numpy as np
import spectral_gcn as sg
from pygsp import filters, graphs, learning

from .page import Row, checks
from .support import NODES, adjacency, common_scope, differ, same, with_signs_of


def scope(scratch: Path) -> dict[str, Any]:
    weights = adjacency(loops=True)
    theirs = graphs.Graph(weights)
    theirs.compute_fourier_basis()
    ours = sg.Graph(weights)
    return common_scope() | {
        "graphs": graphs,
        "filters": filters,
        "learning": learning,
        "W": weights,
        "G": theirs,
        "g": ours,
        "s": ours.spectrum(laplacian="combinatorial"),
        "f": lambda value: np.exp(-value / 2),
        "K": 30,
        "J": 4,
    }


@checks("G = graphs.Graph(W)")
def graph(row: Row) -> None:
    same(row.ours().matrix(), row.theirs().W)


@checks("graphs.NNGraph(points, k=6)")
def neighbours(row: Row) -> None:
    theirs = row.theirs(points=np.random.default_rng(0).normal(size=(60, 3))).W.toarray()
    ours = row.ours().matrix().toarray()
    assert np.array_equal(ours > 0, theirs > 0)
    differ(ours, theirs)


@checks(
    "G.L",
    "filters.Heat(G, scale=t).filter(x)",
    "filters.Filter(G, f).filter(x, order=K)",
    'filters.Filter(G, f).filter(x, method="exact")',
)
def equal(row: Row) -> None:
    same(row.ours(), row.theirs())


@checks("G.compute_fourier_basis()")
def basis(row: Row) -> None:
    _, their_values, their_vectors = row.theirs(G=graphs.Graph(row.scope["W"]))
    _, values, vectors = row.ours()
    same(values, their_values)
    same(with_signs_of(vectors, their_vectors), their_vectors)


@checks("G.compute_fourier_basis(n_eigenvectors=k)")
def partial_basis(row: Row) -> None:
    theirs = graphs.Graph(row.scope["W"])
    row.theirs(G=theirs)
    ours = row.ours()
    same(ours.eigenvalues, theirs.e)
    same(with_signs_of(ours.eigenvectors, theirs.U), theirs.U)


@checks("G.gft(x)")
def transforms(row: Row) -> None:
    signs = np.sign((row.scope["s"].eigenvectors * row.scope["G"].U).sum(0))
    coefficients = np.linspace(-1, 2, NODES)
    their_transform, their_inverse = row.theirs(c=coefficients)
    transform, inverse = row.ours(c=signs * coefficients)
    same(signs * transform, their_transform)
    same(inverse, their_inverse)


@checks("G.estimate_lmax()")
def bound(row: Row) -> None:
    row.theirs(G=graphs.Graph(row.scope["W"]))
    # T₁ is 2λ/b − 1, which stays below 1 at the highest frequency only if b is a bound.
    highest = row.scope["G"].U[:, -1]
    gain = highest @ row.scope["g"].filter(highest, "chebyshev:0,1", laplacian="combinatorial")
    assert -1 < gain <= 1


@checks("filters.MexicanHat(G, Nf=J).filter(x)")
def banks(row: Row) -> None:
    for ours, theirs in zip(row.ours(), row.theirs(), strict=True):
        differ(ours, theirs)


@checks('bank.inverse().synthesize(bands, method="exact")')
def synthesis(row: Row) -> None:
    x, count = row.scope["x"], row.scope["J"]
    bank = filters.Meyer(row.scope["G"], Nf=count)
    same(row.theirs(bank=bank, bands=bank.filter(x, method="exact")), x)
    same(row.ours(bands=row.scope["g"].filter(x, f"meyer:{count}")).ravel(), x)


@checks("learning.regression_tikhonov(G, x, known, tau)")
def denoising(row: Row) -> None:
    ours = row.ours(known=np.arange(NODES) % 4 > 0)
    # PyGSP stops its conjugate gradients at a relative residual of 1e-5.
    same(ours, row.theirs(), 1e-4)
