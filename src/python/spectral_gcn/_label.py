"""From a few labels to all."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._jobs import call
from ._names import Rows, classes_by_name, label_array, labels_of, per_row, texts


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Labelled:
    """What `Graph.label` gives, with a row for each node."""

    #: Their names.
    nodes: Sequence[Any]
    #: Each node's class, or None if its component has no label.
    labels: NDArray[Any]
    #: The probability of that class: 1 for a given label, and NaN for a node without a class.
    confidence: NDArray[np.float64]
    #: A column for each of the `classes`.
    probabilities: NDArray[np.float64]
    #: The classes that were given.
    classes: tuple[Any, ...]
    #: "harmonic" or "poisson", whichever ran.
    method: str
    #: Its cross-validated accuracy. With too few labels it is None, and nothing is calibrated.
    accuracy: float | None
    #: What always answering the commonest class gets on the same labels.
    majority_accuracy: float | None

    def __repr__(self) -> str:
        return (
            f"<Labelled {len(self.labels)} nodes with {len(self.classes)} classes, {self.method}>"
        )


def spread(graph: _native.Graph, rows: Rows, given: Any, method: str | None, seed: int) -> Labelled:
    """Spreads the `given` labels, which are a file or values for the `rows`."""
    dataset = _native.Dataset(graph)
    objects: dict[str, Any] = {}
    if isinstance(given, str | os.PathLike):
        call(dataset.add_file, "labels", given, rows.lenient)
    else:
        labels = per_row(given, rows, "labels")
        objects = classes_by_name(labels)
        call(dataset.add_labels, texts(labels))
    fields = call(_native.label, dataset, method, seed)
    names = fields.pop("classes")
    classes = tuple([objects[name] for name in names] if objects else labels_of(names))
    indices = fields.pop("labels")
    answers = label_array([None if index is None else classes[index] for index in indices])
    confidence = np.array(fields.pop("confidence"))
    return Labelled(
        nodes=rows.labels, labels=answers, confidence=confidence, classes=classes, **fields
    )
