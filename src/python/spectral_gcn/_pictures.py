"""Pictures and the report, which a notebook shows and `save` writes."""

from __future__ import annotations

import html
import os
from pathlib import Path
from typing import Any

import numpy as np

from . import _native
from ._jobs import call
from ._names import Rows, classes_by_name, per_row, text
from ._signals import Signals

#: More panels than this make a picture too large to read.
MAX_PANELS = 12


class _Page:
    _suffix: str

    def __init__(self, source: str) -> None:
        #: The file's text.
        self.source = source

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes it to a file."""
        if Path(path).suffix.lower() != self._suffix:
            raise ValueError(f'the file\'s name must end in "{self._suffix}"')
        Path(path).write_text(self.source, "utf-8")

    def __repr__(self) -> str:
        return f'<{type(self).__name__}; .save("name{self._suffix}") writes it>'


class Picture(_Page):
    """A figure, as SVG."""

    _suffix = ".svg"

    def _repr_svg_(self) -> str:
        return self.source


class Report(_Page):
    """The page of `spectral report`, as HTML."""

    _suffix = ".html"

    def _repr_html_(self) -> str:
        # A frame keeps the page's style and script apart from the notebook's.
        return f'<iframe srcdoc="{html.escape(self.source)}" width="100%" height="800"></iframe>'


def scene_of(graph: _native.Graph, rows: Rows, coordinates: Any) -> _native.Scene:
    """The graph at these `coordinates`, or else in a layout."""
    if coordinates is not None:
        coordinates = Signals(coordinates, lambda: rows, False, "the coordinates").values
    return call(_native.Scene, graph, coordinates)


def of_signals(scene: _native.Scene, x: Signals, title: str) -> Picture:
    count = x.values.shape[1]
    if count > MAX_PANELS:
        raise ValueError(f"there are {count} signals, and a picture takes {MAX_PANELS}")
    names = [text(name) for name in x.names if name is not None]
    titles = (
        [title]
        if title and count == 1
        else names or [f"{title or 'signal'} {j}" for j in range(count)]
    )
    return Picture(scene.of_signals(titles, x.values, []))


def of_labels(scene: _native.Scene, rows: Rows, given: Any, title: str) -> Picture:
    labels = per_row(given, rows, "labels")
    if len(labels) != len(rows):
        raise ValueError(f"there are {len(labels)} labels for {len(rows)} nodes")
    # Shorter names first puts numbers in order.
    names = sorted(classes_by_name(labels, False), key=lambda name: (len(name), name))
    numbers = {name: number for number, name in enumerate(names)}
    classes = [len(names) if label is None else numbers[text(label)] for label in labels]
    return Picture(scene.of_classes(title, classes, names))


def of_spectrum(scene: _native.Scene, values: Any, vectors: Any, indices: list[int]) -> Picture:
    titles = [f"Eigenvector {j}, λ = {values[j]:.3g}" for j in indices]
    return Picture(
        scene.of_signals(titles, np.asfortranarray(vectors[:, indices].real), values.tolist())
    )
