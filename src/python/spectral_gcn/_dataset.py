"""A graph with features, labels and splits."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _native, _pyg
from ._columns import is_mixed_table, split_by_kind, targets_of
from ._frames import is_columnar, is_instance, opened
from ._graph import Graph, names_of
from ._jobs import call, tell
from ._names import Rows, classes_by_name, is_pandas, labels_of, per_row, text, texts
from ._pickles import aligned, packed, unpacked
from ._signals import Signals, numbers
from ._sources import Reading, canonical
from ._tensors import untensored

if TYPE_CHECKING:
    from typing_extensions import Unpack

_PARTS = ("train", "validation", "test")
#: How the rules begin that a user may mistake for the name of a split's file.
_RULES = ("random:", "balanced:", "per-class:")


class Dataset:
    """What a model learns from, or classifies.

    `source` is a `Graph`, or whatever makes one with the `options`. A file, a data set's name,
    and PyTorch Geometric's `Data` or data set bring their own features, labels and splits, which
    those given here replace. Each of these goes by order, or by name if it is a table or a dict.
    The first four may also be files, or the names of a NetworkX graph's attributes.

    - `features`: a row per node, dense or sparse. Without any, each node is its own. A DataFrame
      may have gaps, and columns of text or of pandas' categories.
    - `labels`: a class for each example. None, NaN or absence leaves one unlabelled, and so does
      the mark, or any of the marks, in `unlabelled`.
    - `targets`: in place of labels, one or several numbers to predict for each example.
    - `split`: "train", "validation", "test" or None for each example, or a dict from those three
      words to masks, positions, or pandas' names. Masks with columns are as many splits.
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
        targets: Any = None,
        unlabelled: Any = None,
        **options: Unpack[Reading],
    ) -> None:
        if isinstance(source, Graph) and options:
            raise TypeError(f"`{next(iter(options))}` does not apply to a Graph that is made")
        if task is not None and graphs is None:
            raise TypeError("`task` goes with `graphs`")
        if labels is not None and tags is not None:
            raise TypeError("give `labels` or `tags`, and not both")
        if targets is not None and (labels is not None or tags is not None):
            raise TypeError("`targets` take the place of `labels` and `tags`")
        if signals is not None and (features is not None or graphs is not None):
            raise TypeError("`signals` take the place of `features` and `graphs`")
        if isinstance(split, str) and split.startswith(_RULES):
            raise TypeError("a rule for the `split` goes to `train` or `compare`")
        source = _pyg.as_data(opened(source))
        features, labels, targets, split = map(opened, (features, labels, targets, split))
        if _pyg.is_data(source):
            own = _pyg.parts_of(source)
            if features is None and signals is None:
                features = own["features"]
            if labels is None and tags is None and targets is None:
                labels, tags, targets = map(own.get, ("labels", "tags", "targets"))
            if graphs is None:
                graphs, task = own["graphs"], own.get("task")
            split = own["split"] if split is None else split
        if is_instance(source, "networkx", "Graph"):
            features = _attribute_or_given(source, features)
            labels = _attribute_or_given(source, labels)
            targets = _attribute_or_given(source, targets)
            split = _attribute_or_given(source, split)
        #: The given labels, by the names of their classes.
        self._classes: dict[str, Any] = {}

        self._start(source, options)
        if features is not None:
            self._add_features(features)
        # Graphs and signals decide what the examples are, so they come before what describes those.
        if graphs is not None:
            self._add_graphs(graphs, task or ("graphs" if tags is None else "nodes"))
        if signals is not None:
            self._add_signals(signals)
        if tags is not None:
            call(self._inner.add_tags, _table(tags, self._examples(), "the tags"))
        if labels is not None:
            self._add_labels(labels, unlabelled)
        if targets is not None:
            self._add_targets(targets)
        if unlabelled is not None:
            marks = [text(mark) for mark in np.ravel(np.array(unlabelled, object))]
            call(self._inner.forget, marks)
        if split is not None:
            self._add_split(split)

    def _start(self, source: Any, options: Reading) -> None:
        """Takes the graph and, from a file, whatever comes with it."""
        if isinstance(source, str | os.PathLike):
            self.graph = Graph.__new__(Graph)
            self._inner = self.graph._read(source, options)
        else:
            self.graph = source if isinstance(source, Graph) else Graph(source, **options)
            self._inner = _native.Dataset(self.graph._inner)

    def _add_features(self, features: Any) -> None:
        if isinstance(features, str | os.PathLike):
            self._add_file("features", features)
            return
        if is_columnar(features):
            features = self.graph._rows.keyed(features)
        if is_mixed_table(features):
            call(self._inner.add_table, *split_by_kind(features, self.graph._rows))
        else:
            call(self._inner.add_features, _table(features, self.graph._rows, "the features"))

    def _add_graphs(self, graphs: Any, task: str) -> None:
        call(self._inner.add_graphs, texts(per_row(graphs, self.graph._rows, "graphs")), task)

    def _add_signals(self, signals: Any) -> None:
        x = self.graph._signals(signals)
        names = names_of(x.names or range(x.values.shape[1]))
        call(self._inner.add_signals, names, (x.values.T, []))

    def _add_labels(self, given: Any, unlabelled: Any) -> None:
        if isinstance(given, str | os.PathLike):
            self._add_file("labels", given)
            return
        labels = per_row(given, self._examples(), "labels")
        self._classes = classes_by_name(labels, may_mark_unlabelled=unlabelled is None)
        call(self._inner.add_labels, texts(labels))

    def _add_targets(self, given: Any) -> None:
        if isinstance(given, str | os.PathLike):
            self._add_file("targets", given)
        else:
            call(self._inner.add_targets, *targets_of(given, self._examples()))

    def _add_split(self, split: Any) -> None:
        if isinstance(split, str | os.PathLike):
            self._add_file("split", split)
            return
        is_published = False
        rows = self._examples()
        call(
            self._inner.add_splits,
            [(texts(_parts(one, rows)), is_published) for one in _each_split(split)],
        )

    def _add_file(self, part: str, path: str | os.PathLike[str]) -> None:
        call(self._inner.add_file, part, path, self.graph._is_part)

    def _examples(self) -> Rows:
        """The rows of labels, tags and splits, for joining tables by name."""
        if self.task == "nodes":
            return self.graph._rows
        return Rows(labels_of(self._inner.examples()), self.task.removesuffix("s"))

    @property
    def task(self) -> str:
        """What is classified: "nodes", "graphs", "signals" or "edges"."""
        return self._inner.task()

    @property
    def examples(self) -> tuple[Any, ...]:
        """The names of what is classified, in the order of labels and predictions."""
        return tuple(self._examples().labels)

    def to_pyg(self) -> Any:
        """PyTorch Geometric's `Data`, with `x`, `y`, and masks that have a column for each split.

        A class is its place in the list `data.classes`, and an example without one has −1.
        """
        data = self.graph.to_pyg()
        _pyg.fill(data, self._inner.state())
        return data

    def __repr__(self) -> str:
        return f"<Dataset of {len(self._examples())} {self.task}>"

    def __getstate__(self) -> tuple[Any, ...]:
        return packed(self.graph, self._classes, self._inner.state())

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.graph, self._classes, parts = unpacked(state)
        self._inner = _native.Dataset(self.graph._inner)
        for part, arguments in parts.items():
            call(getattr(self._inner, f"add_{part}"), *aligned(arguments))


def download(name: str, *, mirror: str | None = None) -> Path:
    """Fetches a published data set, such as "cora", which can then be read by that name.

    It returns the folder. `mirror`, or else SPECTRAL_MIRROR, is another address for the files.
    """
    return call(_native.download, name, mirror or os.environ.get("SPECTRAL_MIRROR") or None)


def _attribute_or_given(graph: Any, given: Any) -> Any:
    """The values of a NetworkX graph's node attribute, if `given` names one, and else `given`."""
    found = graph.nodes(data=given) if isinstance(given, str) else ()
    return {node: value for node, value in found if value is not None} or given


def _table(given: Any, rows: Rows, what: str) -> _native.Table:
    """A dense or sparse matrix as Rust takes it, with its columns' names if it has any."""
    if is_instance(given, "scipy.sparse", "sparray", "spmatrix") and given.ndim == 2:
        coo = canonical(given).tocoo(copy=False)
        entries = coo.row.astype(np.int64), coo.col.astype(np.int64), numbers(coo.data, what)
        return (coo.shape, entries), []
    x = Signals(given, lambda: rows, False, what)
    return x.values, [text(name) for name in x.names if name is not None]


def _each_split(split: Any) -> list[Any]:
    """A split for each column of the masks. A mask without columns belongs to them all."""
    if not isinstance(split, Mapping) or not any(key in _PARTS for key in split):
        return [split]
    split = {part: untensored(given) for part, given in split.items()}
    wide = {
        part: mask
        for part, mask in split.items()
        if isinstance(mask, np.ndarray) and mask.ndim == 2
    }
    counts = {mask.shape[1] for mask in wide.values()} or {1}
    if len(counts) > 1:
        raise ValueError("the split's masks have different numbers of columns")
    return [split | {part: mask[:, j] for part, mask in wide.items()} for j in range(counts.pop())]


def _parts(split: Any, rows: Rows) -> list[Any]:
    """Each example's part or None, from the same or from a dict of each part's members."""
    lists_members = isinstance(split, Mapping) and any(key in _PARTS for key in split)
    if not lists_members:
        return per_row(split, rows, "split")
    parts = np.full(len(rows), None)
    for part, given in split.items():
        members = _members(given, rows, part)
        for other in parts[members]:
            if other:
                raise ValueError(f'the split\'s "{other}" and "{part}" overlap')
        parts[members] = part
    return list(parts)


def _members(given: Any, rows: Rows, part: str) -> NDArray[np.intp]:
    """The positions of a part's examples, from a mask, from positions, or from pandas' names."""
    if is_instance(given, "pandas", "Series") and given.dtype.kind == "b":
        given = given.fillna(False).astype(bool)
    values = np.asarray(given)
    if _is_mask(values):
        if is_pandas(given):
            return np.flatnonzero(np.array(per_row(given, rows, part), bool))
        if values.shape == (len(rows),):
            return np.flatnonzero(values)
    elif is_instance(given, "pandas", "Index", "Series"):
        places = rows.places(given.array, complete=False)
        return places[places >= 0]
    elif _are_positions(values, len(rows)):
        if _could_be_taken_for_positions(rows.labels):
            doubt = f'the split\'s "{part}" is read as positions; give names as a pandas Index'
            tell([(True, doubt)])
        return values.astype(np.intp)
    raise ValueError(f'the split\'s "{part}" is no mask or positions of {len(rows)} examples')


def _is_mask(values: NDArray[Any]) -> bool:
    """Booleans are a mask. So are more than two 0s and 1s, which as positions would repeat."""
    return values.dtype.kind == "b" or bool(values.size > 2 and np.isin(values, (0, 1)).all())


def _are_positions(values: NDArray[Any], count: int) -> bool:
    # NumPy makes floats of an empty list.
    are_integers = values.dtype.kind in "iu" or not values.size
    return values.ndim == 1 and are_integers and bool(((values >= 0) & (values < count)).all())


def _could_be_taken_for_positions(labels: Sequence[Any]) -> bool:
    """Whether the names are integers, but not 0, 1, … in order."""
    are_integers = all(isinstance(label, int) for label in labels)
    return are_integers and list(labels) != list(range(len(labels)))
