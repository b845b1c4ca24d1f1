"""Learning five filters from images on a grid, by the protocol of He et al. (2021).

Each image gets a model of its own. Its score is the sum of squared errors on the pixels that it
was trained on, which are all but a border of two.
"""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..harness import spectral

SIDE = 100
BORDER = 2
FILTERS: dict[str, Callable[[Any], Any]] = {
    "low": lambda x: np.exp(-10 * x**2),
    "high": lambda x: 1 - np.exp(-10 * x**2),
    "band": lambda x: np.exp(-10 * (x - 1) ** 2),
    "reject": lambda x: 1 - np.exp(-10 * (x - 1) ** 2),
    "comb": lambda x: np.abs(np.sin(np.pi * x)),
}
FLAGS = "--model chebyshev --layers 1 --degree 10 --scale-features none --weight-decay 0"
FLAGS += " --lr 0.3 --halve-every 1800 --epochs 2000"


def write_grid(scratch: Path) -> Any:
    """Writes the grid's edges and its split, and returns which pixels are trained on."""
    pixels = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)
    sources = np.concatenate([pixels[:, :-1].ravel(), pixels[:-1].ravel()])
    targets = np.concatenate([pixels[:, 1:].ravel(), pixels[1:].ravel()])
    edges = pd.DataFrame({"source": sources, "target": targets})
    edges.to_csv(scratch / "grid.csv", index=False)
    inner = pixels[BORDER:-BORDER, BORDER:-BORDER].ravel()
    pd.DataFrame({"node": inner, "split": "train"}).to_csv(scratch / "inner.csv", index=False)
    return inner


def run(data: Path | None, scratch: Path) -> None:
    if data is None:
        print("learned filters: skipped, since there is no data folder")
        return
    images = np.load(data / "signals" / "grid100-images.npy") / 255
    inner = write_grid(scratch)
    grid = scratch / "grid.csv"
    # The comb has a kink, so only the full basis gives its exact answer.
    spectral("fourier", grid, "--save-basis", scratch / "basis.npz", "-o", scratch / "values.csv")
    basis = np.load(scratch / "basis.npz")
    eigenvalues, vectors = basis["eigenvalues"], basis["eigenvectors"]
    coefficients = vectors.T @ images
    for name, response in FILTERS.items():
        filtered = vectors @ (response(eigenvalues)[:, None] * coefficients)
        errors = []
        for image, target in zip(images.T, filtered.T, strict=True):
            np.save(scratch / "x.npy", image)
            np.save(scratch / "y.npy", target)
            inputs = ["--features", scratch / "x.npy", "--targets", scratch / "y.npy"]
            done = spectral(
                "train", grid, *inputs, "--split", scratch / "inner.csv", *FLAGS.split()
            )
            errors.append(len(inner) * pd.read_csv(io.StringIO(done.stdout)).train_rmse[0] ** 2)
        print(f"learned filter, {name}: sum of squared errors {np.mean(errors):.4f}", flush=True)
