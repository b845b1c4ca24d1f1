"""`label` from a few labels a class, beside the harmonic solution, scikit-learn and a GCN."""

import io
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits
from sklearn.semi_supervised import LabelSpreading

from ..harness import spectral

DRAWS = 20
NEIGHBOURS = 10


def draw(classes: Any, per_class: int, seed: int) -> Any:
    """The positions of so many random examples of each class."""
    random = np.random.default_rng(seed)
    members = [np.flatnonzero(classes == name) for name in np.unique(classes)]
    return np.concatenate([random.choice(some, per_class, replace=False) for some in members])


def digits(scratch: Path) -> None:
    """The accuracy on the images whose labels were not given."""
    points, classes = load_digits(return_X_y=True)
    graph = scratch / "digits-graph.csv"
    labels = scratch / "digits-labels.csv"
    pd.DataFrame(points).add_prefix("pixel").to_csv(scratch / "digits.csv", index_label="node")
    spectral("knn", scratch / "digits.csv", "-k", NEIGHBOURS, "-o", graph)
    for per_class in (1, 5):
        trials = []
        for seed in range(DRAWS):
            given = draw(classes, per_class, seed)
            hidden = np.setdiff1d(np.arange(len(classes)), given)
            pd.DataFrame({"node": given, "label": classes[given]}).to_csv(labels, index=False)
            trial = {}
            for name, flags in (("spectral", []), ("harmonic", ["--method", "harmonic"])):
                printed = spectral("label", graph, "--labels", labels, *flags).stdout
                answers = pd.read_csv(io.StringIO(printed), index_col="node").loc[hidden]
                trial[name] = np.mean(answers.label == classes[hidden])
                trial[f"{name}'s confidence"] = answers.confidence.mean()
            marked = classes.copy()
            marked[hidden] = -1
            peer = LabelSpreading("knn", n_neighbors=NEIGHBOURS).fit(points, marked)
            trial["LabelSpreading"] = np.mean(peer.transduction_[hidden] == classes[hidden])
            trials.append(trial)
        means = pd.DataFrame(trials).mean()
        figures = ", ".join(f"{name} {mean:.1%}" for name, mean in means.items())
        print(f"label, digits, {per_class} a class: {figures}", flush=True)


def run(data: Path | None, scratch: Path) -> None:
    digits(scratch)
    if data is None:
        print("label, Cora and CiteSeer: skipped, since there is no data folder")
        return
    for name in ("cora", "citeseer"):
        printed = spectral("compare", data / "planetoid" / name, "--models", "label,gcn").stdout
        accuracies = pd.read_csv(io.StringIO(printed), index_col="model").test_accuracy
        figures = ", ".join(f"{model} {accuracy:.1%}" for model, accuracy in accuracies.items())
        print(f"label, {name}: {figures}", flush=True)
