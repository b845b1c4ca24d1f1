"""Layouts beside Graphviz's sfdp, a million edges, and the report. Needs sfdp and chromium."""

import re
import shutil
import subprocess
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright
from scipy.spatial import KDTree

from .graphs import block_model, grid, random_graph
from .harness import race, spectral, timed

NEAREST = 10
#: The milliseconds from a slider's move to the next frame on the screen, for each of its places.
SLIDE = """async slider => {
    const times = [];
    for (let value = 2; value < 10; value++) {
        const start = performance.now();
        slider.value = value;
        slider.dispatchEvent(new Event("input"));
        await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
        times.push(performance.now() - start);
    }
    return times;
}"""


def run(graphs: list[Path], scratch: Path, repeats: int) -> None:
    for graph in graphs or [block_model(scratch, 10_000)]:
        names, places = browse(graph, scratch)
        beside_sfdp(graph, names, places, scratch, repeats)
    large = {
        "block model": block_model(scratch, 112_000),
        "random graph": random_graph(scratch, 500_000, 1_000_000),
        "grid": grid(scratch, 708),
    }
    for name, graph in large.items():
        start = time.perf_counter()
        spectral("info", graph, "--plot", scratch / "large.png")
        print(f"{name} of a million edges, as PNG: {time.perf_counter() - start:.1f} s", flush=True)


def browse(graph: Path, scratch: Path) -> tuple[list[str], Any]:
    """Times the report, and returns its nodes' names and places."""
    file = scratch / "report.html"
    spectral("report", graph, "-o", file)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for density in (1, 2):
            page = browser.new_page(device_scale_factor=density)
            start = time.perf_counter()
            page.goto(file.as_uri())
            page.wait_for_function("() => Boolean(views[0].picture)")
            opening = time.perf_counter() - start
            times = []
            for figure in ("#vectors", "#filters"):
                page.locator(f"{figure} canvas").scroll_into_view_if_needed()
                page.wait_for_timeout(1000)
                times += page.locator(f"{figure} input").evaluate(SLIDE)
            print(
                f"{graph.name}, report at {density}x: opens in {opening:.2f} s, and a slider "
                f"takes {np.median(times):.0f} ms, at worst {max(times):.0f}"
            )
        names, xs, ys = page.evaluate("[names, Array.from(graph.xs), Array.from(graph.ys)]")
    return names, np.column_stack([xs, ys])


def beside_sfdp(graph: Path, names: list[str], places: Any, scratch: Path, repeats: int) -> None:
    def table(verb: str) -> Any:
        spectral(verb, graph, "--undirected", "--raw-names", "-o", scratch / "table.csv")
        return pd.read_csv(scratch / "table.csv", dtype=str, keep_default_na=False)

    number = {name: i for i, name in enumerate(names)}
    clusters = table("cluster").set_index("node")["cluster"][names].to_numpy()
    edges = table("convert").query("source != target and target != ''")
    lines = [f"{i};" for i in number.values()]
    lines += [f"{number[a]}--{number[b]};" for a, b in zip(edges.source, edges.target, strict=True)]
    (scratch / "g.dot").write_text("graph { node [shape=point];\n" + "\n".join(lines) + "}")

    # Plain text is sfdp's quickest output, and removing overlaps would only add to its time.
    command = ["sfdp", "-Goverlap=true", "-Tplain", "-o", f"{scratch}/g.txt", f"{scratch}/g.dot"]
    ours = timed(lambda: spectral("info", graph, "--plot", scratch / "g.svg"))
    theirs = timed(lambda: subprocess.run(command, check=True))
    race(f"{graph.name}, from the file to the drawing", ours, {"sfdp": theirs}, repeats)

    rows = re.findall(r"^node \d+ (\S+) (\S+)", (scratch / "g.txt").read_text(), re.MULTILINE)
    for side, points in {"spectral": places, "sfdp": np.array(rows, float)}.items():
        alike = clusters[KDTree(points).query(points, NEAREST + 1)[1][:, 1:]] == clusters[:, None]
        print(f"  {side}: {alike.mean():.1%} of the {NEAREST} nearest dots are in the same cluster")
