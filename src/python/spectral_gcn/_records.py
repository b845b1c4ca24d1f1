"""Options that Rust reads by the names of their fields."""

from typing import NamedTuple


class Filtering(NamedTuple):
    """How a filter is to be applied."""

    synthesize: bool
    method: str
    degree: int | None
    tol: float
    #: The number of signals, if the engine is to be the cheaper for a single call.
    columns: int | None


class Training(NamedTuple):
    """The keywords that `train` and `compare` share."""

    split: str | None
    split_index: int | None
    folds: int | None
    runs: int
    seed: int
    settings: list[tuple[str, str]]


class GridModel(NamedTuple):
    """One model of a grid: what its rows call it, its kind of layers, and its own settings."""

    name: str
    kind: str
    settings: list[tuple[str, str]]


class Grid(NamedTuple):
    """Each of some models on each of some data sets, perhaps at an equal number of parameters."""

    datasets: list[str]
    models: list[GridModel]
    parameters: int | None
