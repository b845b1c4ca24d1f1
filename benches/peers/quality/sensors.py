"""Gaps filled over the graph and time, beside linear interpolation, and faults found by scores."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..harness import spectral

HIDDEN_SHARE = 0.2
DRAWS = 3
FAULTS = 40
DAY = 24


def denoise(graph: Path, readings: Any, scratch: Path, *options: object) -> tuple[Any, float]:
    """The command's result for a table of readings, and the seconds that it computed."""
    readings.to_csv(scratch / "readings.csv")
    output = scratch / "denoised.csv"
    done = spectral("denoise", graph, "--signal", scratch / "readings.csv", "-o", output, *options)
    return pd.read_csv(output, index_col=0).loc[readings.index], done.compute


def gaps(title: str, graph: Path, truth: Any, length: int, scratch: Path) -> None:
    """Hides a fifth of the readings in runs of this length, and compares the ways to fill them."""
    sensors, steps = truth.shape
    ratios = []
    for seed in range(DRAWS):
        runs = np.random.default_rng(seed).random((sensors, steps // length + 1)) < HIDDEN_SHARE
        hidden = runs.repeat(length, axis=1)[:, :steps]
        shown = truth.mask(hidden)
        together, seconds = denoise(graph, shown, scratch, "--time")
        lines = shown.T.interpolate(limit_direction="both").T
        ours, theirs = (np.linalg.norm((y - truth).to_numpy()[hidden]) for y in (together, lines))
        ratios.append(ours / theirs)
    print(
        f"{title}, a fifth hidden in runs of {length}: {np.mean(ratios):.3f} of interpolation's "
        f"error ({min(ratios):.3f} to {max(ratios):.3f}), in {seconds:.1f} s",
        flush=True,
    )


def faults(graph: Path, truth: Any, is_stuck: bool, scratch: Path) -> None:
    """Spoils a day at one station, and counts how often the file's highest score lies there."""
    random = np.random.default_rng(0)
    found = 0
    for _ in range(FAULTS):
        station = random.integers(len(truth))
        start = random.integers(truth.shape[1] - DAY)
        day = slice(start, start + DAY)
        readings = truth.copy()
        spoiled = truth.iloc[station, start] if is_stuck else truth.iloc[station, day] + 4
        readings.iloc[station, day] = spoiled
        denoise(graph, readings, scratch, "--time", "--scores", scratch / "scores.csv")
        scores = pd.read_csv(scratch / "scores.csv", index_col=0).loc[truth.index].to_numpy()
        found += scores[station, day].max() == scores.max()
    fault = "stuck" if is_stuck else "4 K too warm"
    print(f"Molene, a station {fault} for a day: the highest score in {found} of {FAULTS} draws")


def run(data: Path | None, scratch: Path) -> None:
    if data is None:
        print("sensors: skipped, since it needs the Molene and Los Angeles data")
        return
    folder = data / "signals"
    stations = scratch / "molene.csv"
    spectral("knn", folder / "molene-xy.csv", "-o", stations)
    temperatures = pd.read_csv(folder / "molene-temperature.csv", index_col=0)
    speeds = pd.read_csv(folder / "los_speed.csv.gz").T.reset_index(drop=True)
    speeds = speeds.rename_axis("node").add_prefix("t")
    for length in (1, 12):
        gaps("Molene", stations, temperatures, length, scratch)
        gaps("Los Angeles", folder / "los_adj.csv", speeds, length, scratch)
    for is_stuck in (False, True):
        faults(stations, temperatures, is_stuck, scratch)
