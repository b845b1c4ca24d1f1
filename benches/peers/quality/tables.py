"""`train` with no flags on a generated table of accounts, beside scikit-learn's linear models."""

import io
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import f1_score, r2_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from ..harness import spectral

ACCOUNTS = 5000
POSITIVE_SHARE = 0.05
DRAWS = range(100, 110)


def accounts(seed: int, graph_helps: bool, count: int = ACCOUNTS) -> tuple[Any, Any, Any]:
    """Features, random edges, and each account's risk, to which its neighbours' may add."""
    random = np.random.default_rng(seed)
    age = random.integers(18, 80, count)
    balance = random.lognormal(8, 1, count).round(2)
    region = random.integers(0, 10, count)
    plan = random.choice(["free", "plus", "pro"], count, p=[0.6, 0.3, 0.1])
    own = (49 - age) / 18 + (balance - balance.mean()) / balance.std() + (plan == "free")
    own += random.normal(0, 0.7, 10)[region]
    table = pd.DataFrame({"age": age, "balance": balance, "plan": plan})
    table["region"] = [f"r{number}" for number in region]
    table["visits"] = random.poisson(3, count)
    table["age"] = table.age.mask(random.random(count) < 0.05)

    edges = pd.DataFrame(random.integers(0, count, (2 * count, 2)), columns=["source", "target"])
    ring = pd.DataFrame({"source": range(count), "target": np.roll(range(count), 1)})
    edges = pd.concat([edges, ring])
    links = scipy.sparse.coo_array((np.ones(len(edges)), (edges.source, edges.target)))
    links = links + links.T
    of_neighbours = links @ own / links.sum(axis=1)
    risk = own + (2.5 * of_neighbours if graph_helps else 0) + random.logistic(0, 0.7, count)
    return table, edges, risk


def prepared(model: Any) -> Any:
    """The model after the columns' usual preparation."""
    numbers = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler())
    columns = make_column_transformer(
        (numbers, ["age", "balance", "visits"]), (OneHotEncoder(), ["plan", "region"])
    )
    return make_pipeline(columns, model)


def trial(
    seed: int, graph_helps: bool, scratch: Path, *flags: object, part: str = "test"
) -> dict[str, float]:
    table, edges, risk = accounts(seed, graph_helps)
    is_fraud = risk > np.quantile(risk, 1 - POSITIVE_SHARE)
    parts = ["train", "validation", "test"]
    split = np.random.default_rng([seed, 1]).choice(parts, len(table), p=[0.6, 0.2, 0.2])
    edges.to_csv(scratch / "edges.csv", index=False)
    table.to_csv(scratch / "features.csv", index_label="node")
    for name, column in {"label": is_fraud, "risk": risk, "split": split}.items():
        pd.Series(column, name=name).to_csv(scratch / f"{name}.csv", index_label="node")

    def ours(*answers: object) -> Any:
        inputs = ["--features", scratch / "features.csv", "--split", scratch / "split.csv"]
        printed = spectral("train", scratch / "edges.csv", *inputs, *answers, *flags).stdout
        return pd.read_csv(io.StringIO(printed)).iloc[0]

    classified = ours("--labels", scratch / "label.csv")
    train = split == "train"
    scored = split == part
    logistic = prepared(LogisticRegression(max_iter=1000)).fit(table[train], is_fraud[train])
    ridge = prepared(Ridge()).fit(table[train], risk[train])
    chances = logistic.predict_proba(table[scored])[:, 1]
    return {
        "AUC": classified[f"{part}_auc"],
        "logistic regression's AUC": roc_auc_score(is_fraud[scored], chances),
        "macro-F1": classified[f"{part}_macro_f1"],
        "its macro-F1": f1_score(is_fraud[scored], chances > 0.5, average="macro"),
        "R²": ours("--targets", scratch / "risk.csv")[f"{part}_r2"],
        "ridge regression's R²": r2_score(risk[scored], ridge.predict(table[scored])),
    }


def run(data: Path | None, scratch: Path) -> None:
    for graph_helps in (False, True):
        means = pd.DataFrame(trial(seed, graph_helps, scratch) for seed in DRAWS).mean()
        figures = ", ".join(f"{name} {mean:.3f}" for name, mean in means.items())
        print(f"accounts, {'the graph helps' if graph_helps else 'it does not'}: {figures}")
