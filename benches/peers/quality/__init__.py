"""The answers of each job on real data, beside simple baselines. Give it the folder of the data."""

import importlib
from pathlib import Path

PARTS = ["clusters", "knn", "label", "sensors", "tables", "learned_filters"]


def run(folders: list[Path], scratch: Path, repeats: int) -> None:
    """Without a folder, only the parts on generated data and on scikit-learn's run."""
    for part in PARTS:
        print(f"\n{part}", flush=True)
        importlib.import_module(f".{part}", __package__).run(
            folders[0] if folders else None, scratch
        )
