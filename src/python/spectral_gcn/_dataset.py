"""A graph with features, labels and splits."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._graph import Graph, names_of
from ._jobs import call, tell
from ._names import Rows, is_instance, is_missing, is_pandas, labels_of, text
from ._pickles import aligned, packed, unpacked
from ._signals import Signals, numbers
from ._sources import Reading, canonical

if TYPE_CHECKING:
    from typing_extensions import Unpack

_PARTS = ("train", "validation", "test")


class Dataset:
    """What a model learns from, or classifies.

    `source` is a `Graph`, or whatever makes one with the `options`. A file or a data set's name
    brings its own features, labels and splits, which those given here replace. Each of these goes
    by order, or by name if it is a pandas object or a dict. The first three may also be files,
    or the names of a NetworkX graph's attributes.

    - `features`: a row per node, dense or sparse. Without any, each node is its own.
    - `labels`: a class for each example. None, NaN or absence leaves one unlabelled.
    - `split`: "train", "validation", "test" or None for each example, or a dict from those three
      words to masks, positions, or pandas' names.
    - `tags`: in place of labels, a column for each of many, with 1 where it applies.
    - `graphs`: each node's graph, where many lie side by side. The examples are then the graphs,
      unless `task` is "nodes".
    - `signals`: a column per signal. The examples are then these.

    A file's edges may also have a `relation_column`, or a `time_column` and a `period`.

    >>> Dataset([[0, 1], [1, 0]], labels=["left", "right"])
    <Dataset of 2 nodes>
    """

    #: The graph.
    graph: Graph

    def __init__(
        self,
        source: Any,
        *,
        features: Any = None,
        labels: Any = None,
        split: Any = None,
        tags: Any = None,
        graphs: Any = None,
        task: str | None = None,
        signals: Any = None,
        **options: Unpack[Reading],
    ) -> None:
        if isinstance(source, Graph) and options:
            raise TypeError(f"`{next(iter(options))}` does not apply to a Graph that is made")
        if task is not None and graphs is None:
            raise TypeError("`task` goes with `graphs`")
        if labels is not None and tags is not None:
            raise TypeError("give `labels` or `tags`, and not both")
        if signals is not None and (features is not None or graphs is not None):
            raise TypeError("`signals` take the place of `features` and `graphs`")
        if isinstance(split, str) and split.startswith(("random:", "balanced:", "per-class:")):
            raise TypeError("a rule for the `split` goes to `train` or `compare`")
        if is_instance(source, "networkx", "Graph"):
            features, labels, split = (_attribute(source, own) for own in (features, labels, split))
        if isinstance(source, str | os.PathLike):
            self.graph = Graph.__new__(Graph)
            self._own = self.graph._read(source, options)
        else:
            self.graph = source if isinstance(source, Graph) else Graph(source, **options)
            self._own = _native.Dataset(self.graph._own)
        #: The given labels, by the names of their classes.
        self._classes: dict[str, Any] = {}

        if features is not None and not self._add_file("features", features):
            call(self._own.add_features, _table(features, self.graph._rows, "the features"))
        if graphs is not None:
            task = task or ("graphs" if tags is None else "nodes")
            call(self._own.add_graphs, _texts(_words(graphs, self.graph._rows, "graphs")), task)
        if signals is not None:
            x = self.graph._signals(signals)
            names = names_of(x.names or range(x.values.shape[1]))
            call(self._own.add_signals, names, (x.values.T, []))
        if tags is not None:
            call(self._own.add_tags, _table(tags, self._examples(), "the tags"))
        if labels is not None and not self._add_file("labels", labels):
            words = _words(labels, self._examples(), "labels")
            self._classes = {text(word): word for word in words if word is not None}
            if {"-1", "0"} <= self._classes.keys():
                tell([(True, "the label -1 is a class; None or NaN leaves an example unlabelled")])
            call(self._own.add_labels, _texts(words))
        if split is not None and not self._add_file("split", split):
            call(self._own.add_splits, [(_texts(_parts(split, self._examples())), False)])

    def _add_file(self, part: str, given: Any) -> bool:
        if not isinstance(given, str | os.PathLike):
            return False
        call(self._own.add_file, part, given, self.graph._is_part)
        return True

    def _examples(self) -> Rows:
        if self.task == "nodes":
            return self.graph._rows
        return Rows(labels_of(self._own.examples()), self.task.removesuffix("s"))

    @property
    def task(self) -> str:
        """What is classified: "nodes", "graphs", "signals" or "edges"."""
        return self._own.task()

    @property
    def examples(self) -> tuple[Any, ...]:
        """The names of what is classified, in the order of labels and predictions."""
        return tuple(self._examples().labels)

    def __repr__(self) -> str:
        return f"<Dataset of {len(self._examples())} {self.task}>"

    def __getstate__(self) -> tuple[Any, ...]:
        return packed(self.graph, self._classes, self._own.state())

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.graph, self._classes, parts = unpacked(state)
        self._own = _native.Dataset(self.graph._own)
        for part, arguments in parts.items():
            call(getattr(self._own, f"add_{part}"), *aligned(arguments))


def download(name: str, *, mirror: str | None = None) -> Path:
    """Fetches a published data set, such as "cora", which can then be read by that name.

    It returns the folder. `mirror`, or else SPECTRAL_MIRROR, is another address for the files.
    """
    return call(_native.download, name, mirror or os.environ.get("SPECTRAL_MIRROR") or None)


def _attribute(graph: Any, given: Any) -> Any:
    """The values of the nodes' attribute, if that is what is named."""
    found = graph.nodes(data=given) if isinstance(given, str) else ()
    return {node: value for node, value in found if value is not None} or given


def _table(given: Any, rows: Rows, what: str) -> _native.Table:
    if is_instance(given, "scipy.sparse", "sparray", "spmatrix") and given.ndim == 2:
        own = canonical(given).tocoo(copy=False)
        entries = own.row.astype(np.int64), own.col.astype(np.int64), numbers(own.data, what)
        return (own.shape, entries), []
    x = Signals(given, lambda: rows, False, what)
    return x.values, [text(name) for name in x.names if name is not None]


def _words(given: Any, rows: Rows, what: str) -> list[Any]:
    """A label or None for each of the rows."""
    if isinstance(given, Mapping):
        import pandas as pd

        given = pd.Series(list(given.values()), pd.Index(list(given), tupleize_cols=False), object)
    if isinstance(given, np.ma.MaskedArray):
        given = given.tolist()
    table = rows.keyed(given) if is_pandas(given) else None
    values = np.asarray(
        given if table is None else table, dtype=None if hasattr(given, "numpy") else object
    )
    if values.ndim == 0 or values.size != len(values):
        raise ValueError(
            f"`{what}` has the shape {values.shape}, and needs one for each {rows.what}"
        )
    words = [None if is_missing(word) else word for word in values.ravel().tolist()]
    if table is None:
        return words
    placed = dict(zip(rows.places(table.index, complete=False).tolist(), words, strict=True))
    return [placed.get(row) for row in range(len(rows))]


def _texts(words: list[Any]) -> list[str | None]:
    return [None if word is None else text(word) for word in words]


def _parts(split: Any, rows: Rows) -> list[Any]:
    if not (isinstance(split, Mapping) and any(key in _PARTS for key in split)):
        return _words(split, rows, "split")
    parts = np.full(len(rows), None)
    for part, given in split.items():
        chosen = _chosen(given, rows, part)
        if other := next(filter(None, parts[chosen]), None):
            raise ValueError(f'the split\'s "{other}" and "{part}" overlap')
        parts[chosen] = part
    return list(parts)


def _chosen(given: Any, rows: Rows, part: str) -> NDArray[np.intp]:
    """The positions of a part that is a mask, positions, or in pandas names."""
    if is_instance(given, "pandas", "Series") and given.dtype.kind == "b":
        given = given.fillna(False).astype(bool)
    values = np.asarray(given)
    is_mask = values.dtype.kind == "b" or (values.size > 2 and np.isin(values, (0, 1)).all())
    if is_mask and is_pandas(given):
        return np.flatnonzero(np.array(_words(given, rows, part), bool))
    if is_instance(given, "pandas", "Index", "Series") and not is_mask:
        places = rows.places(given.array, complete=False)
        return places[places >= 0]
    if is_mask and values.shape == (len(rows),):
        return np.flatnonzero(values)
    whole = values.ndim == 1 and not is_mask and (values.dtype.kind in "iu" or not values.size)
    if not (whole and ((values >= 0) & (values < len(rows))).all()):
        raise ValueError(f'the split\'s "{part}" is no mask or positions of {len(rows)} examples')
    if all(isinstance(own, int) for own in rows.labels) and list(rows.labels) != [
        *range(len(rows))
    ]:
        tell([(True, f'the split\'s "{part}" is read as positions; give names as a pandas Index')])
    return values.astype(np.intp)
