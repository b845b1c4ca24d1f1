"""Training, comparing and predicting."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._dataset import Dataset
from ._jobs import call
from ._names import label_array, labels_of
from ._pickles import packed, unpacked
from ._pictures import Picture, Size
from ._pyg import as_data, is_data
from ._records import Training

#: A row of one of the command's tables, by the names of its columns.
Row: TypeAlias = dict[str, Any]


def setting_texts(settings: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Each setting's name and value as text. One that is None keeps its default, and is left out."""
    known = [name.replace("-", "_") for name in _native.Model.setting_names()]
    for name in settings:
        if name not in known:
            raise TypeError(f"there is no setting `{name}`; there are {', '.join(known)}")
    return [(name, _text_of(value)) for name, value in settings.items() if value is not None]


def _text_of(value: Any) -> str:
    """A setting's value as the library parses it: in lower case, with commas in a list."""
    items = np.ravel(np.array(value, object))
    return ",".join(str(item).lower() for item in items)


def _value_of(name: str, text: str) -> Any:
    """The inverse of `_text_of`: a number, a switch, the list of widths, or else the text."""
    try:
        return json.loads(f"[{text}]" if name == "hidden" else text)
    except ValueError:
        return text


def split_rule(split: object) -> str | None:
    """The `split`, if it is a rule or None."""
    if split is None or (isinstance(split, str) and ":" in split):
        return split
    raise TypeError('`split` is a rule here, such as "random:60/20/20"; give others to the Dataset')


def as_dataset(dataset: Dataset | str | os.PathLike[str]) -> Dataset:
    """The data set itself, or the one that a path, a name or PyG's data leads to."""
    dataset = as_data(dataset)
    if isinstance(dataset, str | os.PathLike) or is_data(dataset):
        return Dataset(dataset)
    if not isinstance(dataset, Dataset):
        raise TypeError(f"expected a Dataset or a path, and not {type(dataset).__name__}")
    return dataset


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Prediction:
    """A model's verdict, with a row for each example.

    A model of targets gives `values`, and leaves the labels and their probabilities empty.
    """

    #: Their names.
    examples: Sequence[Any]
    #: The most probable class.
    labels: NDArray[Any]
    #: Where an example may have many labels, a column per class that says whether it applies.
    tags: NDArray[np.bool_] | None
    #: The label's probability. With tags, that of the least certain verdict.
    confidence: NDArray[np.float64]
    #: A column for each of the model's `classes`.
    probabilities: NDArray[np.float64]
    #: The same before the softmax or the sigmoid.
    logits: NDArray[np.float64]
    #: A column for each of the model's `targets`, if it has any.
    values: NDArray[np.float64] | None = None

    def __repr__(self) -> str:
        return f"<Prediction for {len(self.examples)} examples>"


class Model:
    """Learned weights, with all that is needed to apply them. It comes from `train` or `load`."""

    _inner: _native.Model
    #: The classes that it tells apart. A file holds them as text, and gives integers if all can be.
    classes: tuple[Any, ...]
    #: The rows that `spectral train` prints, one for each run or fold. A loaded model has none.
    runs: list[Row]

    def __init__(self) -> None:
        raise TypeError("a Model comes from train or Model.load")

    @classmethod
    def _of(cls, inner: _native.Model, runs: list[Row], labels: Mapping[str, Any]) -> Model:
        """`labels` has the user's object for each class's name, unless they came from a file."""
        model = cls.__new__(cls)
        model._inner = inner
        model.runs = runs
        names = inner.classes()
        model.classes = tuple([labels[name] for name in names] if labels else labels_of(names))
        return model

    @classmethod
    def load(cls, path: str | os.PathLike[str], **settings: Any) -> Model:
        """Reads a ".safetensors" file: a saved model, or a `state_dict` of PyG's layers.

        The layers may be a stack of GCNConv, ChebConv or SGConv. `settings` supply what their file
        does not hold, such as `scale_features`.
        """
        return cls._of(call(_native.Model.load, path, setting_texts(settings)), [], {})

    @property
    def kind(self) -> str:
        """Which layers it has, such as "gcn"."""
        return self._inner.kind()

    @property
    def targets(self) -> tuple[str, ...]:
        """The names of the numbers that it predicts. A model of classes has none."""
        return tuple(self._inner.targets())

    @property
    def settings(self) -> dict[str, Any]:
        """The value of every setting that it was trained with, and of those that its kind ignores."""
        texts = self._inner.settings()
        return {name.replace("-", "_"): _value_of(name, text) for name, text in texts}

    @property
    def history(self) -> list[Row]:
        """A row for each epoch of its run. A model that was loaded or unpickled has none."""
        rows = []
        for epoch, (loss, figures) in enumerate(self._inner.history(), 1):
            validation = {f"validation_{name}": value for name, value in figures}
            rows.append({"epoch": epoch, "train_loss": loss} | validation)
        return rows

    def response(self) -> dict[str, NDArray[np.float64]]:
        """The learned g(λ), as the columns of `--save-response`: `eigenvalue`, and one per layer."""
        found = self._inner.response()
        if found is None:
            raise ValueError("only a model of filters has a response, and only as `train` gives it")
        eigenvalues, names, gains = found
        return {"eigenvalue": np.array(eigenvalues)} | dict(zip(names, gains.T, strict=True))

    def plot(self, *, title: str = "", size: Size = None) -> Picture:
        """Draws its `history` and its `response`."""
        svg = self._inner.picture(title, size)
        if svg is None:
            raise ValueError("a model that was loaded or unpickled has no history to draw")
        return Picture(svg)

    def state_dict(self) -> dict[str, NDArray[np.float32]]:
        """Its weights as arrays, under the keys of its saved file. They expect scaled features."""
        return {name: values.reshape(shape) for name, shape, values in self._inner.tensors()}

    def hidden(self, dataset: Dataset | str | os.PathLike[str]) -> NDArray[np.float64]:
        """For each example, the values that enter the network's head, or else its last layer."""
        return call(self._inner.hidden, as_dataset(dataset)._inner)

    def predict(self, dataset: Dataset | str | os.PathLike[str]) -> Prediction:
        """Predicts for every example. A model that works in the basis refuses another graph."""
        dataset = as_dataset(dataset)
        prediction = call(self._inner.predict, dataset._inner)
        return Prediction(
            examples=dataset.examples,
            labels=label_array(self.classes)[prediction.labels],
            tags=prediction.tags,
            confidence=prediction.confidence,
            probabilities=prediction.probabilities,
            logits=prediction.logits,
            values=prediction.values,
        )

    def score(
        self, dataset: Dataset | str | os.PathLike[str], *, split_index: int | None = None
    ) -> dict[str, float]:
        """How well it meets the data set's labels or targets, and how well the baseline does.

        All labelled examples count, or with `split_index` the test part of that split of the data.
        The model does not keep its training labels, so this baseline is fitted to those examples.
        """
        return dict(call(self._inner.score, as_dataset(dataset)._inner, split_index))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a ".safetensors" file, which the command reads too."""
        call(self._inner.save, path)

    def __repr__(self) -> str:
        if self.targets:
            return f"<Model {self.kind} of the targets {', '.join(self.targets)}>"
        return f"<Model {self.kind} of {len(self.classes)} classes>"

    def __getstate__(self) -> tuple[Any, ...]:
        return packed(self._inner.state(), self.classes, self.runs)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        file, self.classes, self.runs = unpacked(state)
        self._inner = call(_native.Model.restore, file)


def train(
    dataset: Dataset | str | os.PathLike[str],
    model: str = "gcn",
    *,
    split: str | None = None,
    split_index: int | None = None,
    folds: int | None = None,
    runs: int = 1,
    seed: int = 0,
    budget: float | None = None,
    **settings: Any,
) -> Model:
    """Trains a network, and returns that of the run with the lowest validation loss.

    `model` is "bruna", "spline", "polynomial", "chebyshev", "gcn", "sgc", "mlp", "appnp", "gpr",
    "bernstein", "chebyshev2", "jacobi", "magnet" or "gated". "auto" picks one and its settings by
    validation, within a `budget` of seconds. By default that is 120, or more if many splits need
    it to try every model.

    The data set's own split is used, or else a stratified one. `split` is a rule in its place,
    such as "random:60/20/20" or "per-class:20/30", `split_index` picks one of several, and `folds`
    cross-validates. The `settings` change the model's recipe, and are the flags of
    `spectral train`: `degree`, `hidden`, `layers`, `dropout`, `lr`, `weight_decay`, `epochs`, ….

    >>> model = train("karate", "chebyshev", degree=3)
    >>> model.predict("karate").probabilities.shape
    (34, 2)
    """
    if budget is not None and model != "auto":
        raise TypeError('`budget` goes with the model "auto"')
    training = Training(split_rule(split), split_index, folds, runs, seed, setting_texts(settings))
    dataset = as_dataset(dataset)
    inner, rows = call(_native.Model.train, dataset._inner, model, training, budget)
    return Model._of(inner, rows, dataset._classes)


def compare(
    dataset: Dataset | str | os.PathLike[str],
    models: Sequence[str] | Mapping[str, Mapping[str, Any]] | None = None,
    *,
    split: str | None = None,
    split_index: int | None = None,
    folds: int | None = None,
    runs: int = 3,
    seed: int = 0,
    **settings: Any,
) -> list[Row]:
    """Trains the generations of GCN, or other `models`, on the same splits.

    Each takes those of the settings that apply to it. The result has the rows that
    `spectral compare` prints, ready for `pandas.DataFrame`. Among the `models`, "label" is
    `Graph.label` on the training labels, the baseline that a network should beat.

    `models` may also map a row's name to its own settings, with "model" among them if the name is
    no model's. The settings that are given here must then apply to every network.

    >>> rows = compare("karate", {"gcn": {}, "deep": {"model": "gcn", "layers": 3}}, runs=1)
    >>> [row["model"] for row in rows]
    ['gcn', 'deep']
    """
    training = Training(split_rule(split), split_index, folds, runs, seed, setting_texts(settings))
    inner = as_dataset(dataset)._inner
    if not isinstance(models, Mapping):
        kinds = [models] if isinstance(models, str) else models
        return call(_native.Model.compare, inner, kinds, training)
    # A misspelt setting fails here, before any work.
    plans = {}
    for name, given in models.items():
        # Labelling trains nothing, so it takes no setting.
        own = dict(given) if given.get("model", name) == "label" else settings | dict(given)
        plans[name] = own.pop("model", name), training._replace(settings=setting_texts(own))
    return [
        call(_native.Model.compare, inner, [kind], plan)[0] | {"model": name}
        for name, (kind, plan) in plans.items()
    ]
