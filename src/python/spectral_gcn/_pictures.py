"""Pictures and the report, which a notebook shows and `save` writes."""

from __future__ import annotations

import html
import os
from pathlib import Path
from typing import Any

import numpy as np

from . import _native
from ._jobs import call
from ._names import Rows, per_row, text
from ._signals import Signals

#: More panels than this make a picture too large to read.
MAX_PANELS = 12

#: A width and a height in pixels, if any are given.
Size = tuple[int, int] | None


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


def scene_of(
    graph: _native.Graph, rows: Rows, coordinates: Any, layout: str | None
) -> _native.Scene:
    """The graph at these `coordinates`, or else in a `layout`."""
    if coordinates is not None:
        if layout is not None:
            raise TypeError("give `coordinates` or `layout`, and not both")
        coordinates = Signals(coordinates, lambda: rows, False, "the coordinates").values
    return call(_native.Scene, graph, coordinates, layout)


def class_names(rows: Rows, given: Any) -> list[str | None]:
    """Each node's label as text, if it has one."""
    labels = per_row(given, rows, "labels")
    if len(labels) != len(rows):
        raise ValueError(f"there are {len(labels)} labels for {len(rows)} nodes")
    return [None if label is None else text(label) for label in labels]


def of_signals(scene: _native.Scene, x: Signals, title: str, size: Size) -> Picture:
    count = x.values.shape[1]
    if count > MAX_PANELS:
        raise ValueError(f"there are {count} signals, and a picture takes {MAX_PANELS}")
    names = [text(name) for name in x.names if name is not None]
    names = names or [f"signal {j}" for j in range(count)]
    return Picture(scene.of_signals(names, x.values, [], title, size))


def of_spectrum(
    scene: _native.Scene, values: Any, vectors: Any, indices: list[int], title: str, size: Size
) -> Picture:
    """The eigenvalues and some eigenvectors. A complex one is drawn as its modulus and phase."""
    names = [f"Eigenvector {j}, λ = {values[j]:.3g}" for j in indices]
    shown = vectors[:, indices]
    if np.iscomplexobj(shown):
        names = [f"{name}: {part}" for name in names for part in ("modulus", "phase in degrees")]
        shown = np.stack([np.abs(shown), np.angle(shown, deg=True)], axis=2).reshape(len(shown), -1)
    return Picture(scene.of_signals(names, np.asfortranarray(shown), values.tolist(), title, size))


def report(
    scene: _native.Scene, graph: _native.Graph, signal: Signals | None, contents: dict[str, Any]
) -> Report:
    """The page that filters one `signal`, and has these further `contents`."""
    named = None
    if signal is not None:
        count = signal.values.shape[1]
        if count != 1:
            raise ValueError(f"a report takes one signal, but there are {count}")
        named = (text(next(iter(signal.names), None) or "signal"), signal.values[:, 0].tolist())
    return Report(call(scene.report, graph, contents | {"signal": named}))
