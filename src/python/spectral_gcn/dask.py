"""Filters and experiments on a Dask cluster. It needs the extra `spectral-gcn[dask]`.

Signals and models are spread over the workers, and the graph is not: each worker holds all of it.
It travels as a task, so that the work of a worker that is lost can be done again.
"""

from __future__ import annotations

import inspect
import os
from collections.abc import Mapping, Sequence
from typing import Any

import dask
import dask.array
import numpy as np
from numpy.typing import NDArray

from . import _native
from ._dataset import Dataset
from ._graph import Graph
from ._jobs import Note, call, limits, noted, tell
from ._model import Row, Training, data, rule, spelled
from ._signals import ResponseLike, numbers, response_of
from ._spectrum import Spectrum

__all__ = ["compare", "filter"]


def filter(
    graph: Graph | Spectrum,
    signals: Any,
    response: ResponseLike,
    *,
    threads: int = 1,
    **options: Any,
) -> Any:
    """`graph.filter` on a Dask array with a row per node, as a lazy one.

    Each chunk of columns is a task on so many `threads`, and its rows are brought together. Where
    the filter needs the basis, pass a `Spectrum`, or each task would compute it. Each task
    meets `tol` by the engine that is cheaper for its chunk. Warnings appear on the workers.
    """
    if not isinstance(graph, Graph | Spectrum) or not isinstance(signals, dask.array.Array):
        raise TypeError("expected a Graph or a Spectrum, and a Dask array")
    inspect.signature(graph.filter).bind(signals, response, **options)
    if isinstance(graph, Graph):
        nodes, is_complex = graph.node_count, options.get("charge") is not None
    else:
        nodes, is_complex = graph.graph.node_count, graph._is_complex
    if signals.ndim != 2 or len(signals) != nodes:
        raise ValueError(f"the signals have the shape {signals.shape}, and need ({nodes}, signals)")
    dtype = numbers(np.empty(0, signals.dtype), "the signals", is_complex).dtype

    # A signal's bands stay together, in the result or in the input.
    bands = response_of(response).bands()
    given, made = (bands, 1) if options.get("synthesize") else (1, bands)
    if signals.shape[1] % given or not signals.shape[1]:
        raise ValueError(f"{signals.shape[1]} columns do not make signals of {given} each")
    ends = np.unique(np.cumsum([0, *signals.chunks[1]]) // given)
    counts = np.diff(ends).tolist()
    signals = signals.rechunk((-1, tuple(given * count for count in counts)))
    return dask.array.map_blocks(
        _Filter(response, threads, options),
        signals,
        dask.delayed(graph, traverse=False),
        chunks=(nodes, tuple(made * count for count in counts)),
        meta=np.empty((0, 0), dtype),
    )


class _Filter:
    """Holds the arguments, which Dask would otherwise search for tasks and keys."""

    def __init__(self, response: ResponseLike, threads: int, options: dict[str, Any]) -> None:
        self.response, self.threads, self.options = response, threads, options

    def __call__(self, signals: NDArray[Any], graph: Graph | Spectrum) -> Any:
        with limits(threads=self.threads):
            return graph.filter(signals, self.response, **self.options)


def compare(
    datasets: Mapping[str, Dataset | str | os.PathLike[str]],
    models: Sequence[str] | Mapping[str, Mapping[str, Any]],
    *,
    client: Any = None,
    threads: int = 1,
    parameters: int | None = None,
    split: str | None = None,
    split_index: int | None = None,
    folds: int | None = None,
    runs: int = 3,
    seed: int = 0,
    **settings: Any,
) -> list[Row]:
    """Trains each model on each data set, and returns the rows of `spectral compare --config`.

    `datasets` maps names to data sets, which are read here and sent to the workers. `models` are
    names, or map a row's name to its own settings, with "model" among them if the name is none.
    `parameters` is a budget that each hidden width is chosen to meet. The rest is as for `train`.

    Each pair is a task on so many `threads`, on the `client` or else on Dask's current scheduler.
    """
    if not isinstance(datasets, Mapping) or isinstance(models, str):
        raise TypeError("expected a dict of data sets, and a list or a dict of models")
    training = Training(rule(split), split_index, folds, runs, seed, spelled(settings))
    named = models if isinstance(models, Mapping) else {name: {} for name in models}
    recipes = [
        (name, own.get("model", name), spelled({k: v for k, v in own.items() if k != "model"}))
        for name, own in named.items()
    ]
    for _, model, own in recipes:
        call(_native.Model.check, model, own, training)
    sent = {name: dask.delayed(data(dataset), traverse=False) for name, dataset in datasets.items()}
    tasks = [
        dask.delayed(_Cell(((data_name, name), model, own), training, parameters, threads))(dataset)
        for data_name, dataset in sent.items()
        for name, model, own in recipes
    ]
    results = dask.compute(*tasks, scheduler=client)
    tell(dict.fromkeys(note for _, notes in results for note in notes))
    rows = [row for own, _ in results for row in own]
    columns = dict.fromkeys(column for row in rows for column in row)
    return [columns | row for row in rows]


class _Cell:
    def __init__(
        self, cell: _native.Cell, training: Training, parameters: int | None, threads: int
    ) -> None:
        self.arguments, self.threads = (cell, training, parameters), threads

    def __call__(self, dataset: Dataset) -> tuple[list[Row], list[Note]]:
        with limits(threads=self.threads):
            return noted(_native.Model.experiment, dataset._own, *self.arguments)
