"""Work for which each worker holds a copy of the whole graph: signals and models are spread.

The graph travels as a task, so that the work of a worker that is lost can be done again.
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

from .. import _native
from .._dataset import Dataset
from .._graph import Graph, Spectrum
from .._jobs import Note, call, limits, noted, tell
from .._model import Row, as_dataset, setting_texts, split_rule
from .._records import Grid, GridModel, Training
from .._signals import ResponseLike, numbers, response_of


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
    # A wrong keyword fails here, and not later on a worker.
    inspect.signature(graph.filter).bind(signals, response, **options)
    if isinstance(graph, Graph):
        nodes = graph.node_count
        is_complex = options.get("charge") is not None
    else:
        nodes = graph.graph.node_count
        is_complex = graph._is_complex()
    if signals.ndim != 2 or len(signals) != nodes:
        raise ValueError(f"the signals have the shape {signals.shape}, and need ({nodes}, signals)")
    dtype = numbers(np.empty(0, signals.dtype), "the signals", is_complex).dtype

    # Each signal has so many columns in the input and in the result.
    bands = response_of(response).bands()
    width_in = bands if options.get("synthesize") else 1
    width_out = 1 if options.get("synthesize") else bands
    counts = _signals_per_chunk(signals, width_in)
    signals = signals.rechunk((-1, tuple(width_in * count for count in counts)))
    return dask.array.map_blocks(
        _Filter(response, threads, options),
        signals,
        dask.delayed(graph, traverse=False),
        chunks=(nodes, tuple(width_out * count for count in counts)),
        meta=np.empty((0, 0), dtype),
    )


def _signals_per_chunk(array: Any, width: int) -> list[int]:
    """Chunks near those of the `array`, but which never cut a signal of `width` columns in two."""
    columns = array.shape[1]
    if columns == 0 or columns % width != 0:
        raise ValueError(f"{columns} columns do not make signals of {width} each")
    column_borders = np.cumsum([0, *array.chunks[1]])
    signal_borders = np.unique(column_borders // width)
    return [int(count) for count in np.diff(signal_borders)]


class _Filter:
    """The task for one chunk. It hides its arguments, which Dask would search for tasks and keys."""

    def __init__(self, response: ResponseLike, threads: int, options: dict[str, Any]) -> None:
        self.response = response
        self.threads = threads
        self.options = options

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
    training = Training(split_rule(split), split_index, folds, runs, seed, setting_texts(settings))
    grid = Grid(list(datasets), _grid_models(models), parameters)
    dataset_of_cell = call(_native.grid_cells, grid, training)

    sent = {}
    for name, dataset in datasets.items():
        sent[name] = dask.delayed(as_dataset(dataset), traverse=False)
    tasks = []
    for index, name in enumerate(dataset_of_cell):
        tasks.append(dask.delayed(_Cell(grid, training, index, threads))(sent[name]))

    outcomes = []
    notes = []
    for outcome, cell_notes in dask.compute(*tasks, scheduler=client):
        outcomes.append(outcome)
        notes += cell_notes
    # Cells on one data set have many notes in common, and each is shown once.
    tell(dict.fromkeys(notes))
    return _native.grid_rows(grid, outcomes)


def _grid_models(models: Sequence[str] | Mapping[str, Mapping[str, Any]]) -> list[GridModel]:
    if not isinstance(models, Mapping):
        models = {name: {} for name in models}
    entries = []
    for name, given in models.items():
        settings = dict(given)
        kind = settings.pop("model", name)
        entries.append(GridModel(name, kind, setting_texts(settings)))
    return entries


class _Cell:
    """The task for one model on one data set. Like `_Filter`, it hides its arguments from Dask."""

    def __init__(self, grid: Grid, training: Training, index: int, threads: int) -> None:
        self.grid = grid
        self.training = training
        self.index = index
        self.threads = threads

    def __call__(self, dataset: Dataset) -> tuple[_native.Outcome, list[Note]]:
        with limits(threads=self.threads):
            return noted(
                _native.run_grid_cell, self.grid, self.training, self.index, dataset._inner
            )
