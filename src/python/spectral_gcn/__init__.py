"""Spectral graph analysis and graph convolutional networks.

>>> import spectral_gcn as sg
>>> graph = sg.Graph("karate")
>>> graph.spectrum().eigenvalues[:3].round(4).tolist()
[0.0, 0.1323, 0.287]

A signal is an array with a row per node, or a pandas Series or DataFrame, which is joined by name
and comes back as one. Keywords have the names of the `spectral` command's flags. What the command
says as a warning is a `SpectralWarning`, and its notes go to the logger "spectral_gcn".
"""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from . import _native
from ._circuits import Resistances
from ._clusters import summarize_clusters
from ._dataset import Dataset, download
from ._density import Density
from ._eigsh import eigsh
from ._generate import Generated, generate
from ._graph import Graph, Spectrum
from ._jobs import SpectralWarning, limits
from ._label import Labelled
from ._model import Model, Prediction, compare, train
from ._pictures import Picture, Report
from ._positional import PositionalEncoding, positional_encoding, return_probabilities
from ._prepared import Filter

if TYPE_CHECKING:
    from . import dask as dask
    from . import sklearn as sklearn
    from . import torch as torch

__version__: str = _native.VERSION
__all__ = [
    "Dataset",
    "Density",
    "Filter",
    "Generated",
    "Graph",
    "Labelled",
    "Model",
    "Picture",
    "PositionalEncoding",
    "Prediction",
    "Report",
    "Resistances",
    "SpectralWarning",
    "Spectrum",
    "compare",
    "download",
    "eigsh",
    "generate",
    "limits",
    "positional_encoding",
    "return_probabilities",
    "summarize_clusters",
    "train",
]

# Pickles name a class by its module, and only this one is promised to stay.
for _name in __all__:
    globals()[_name].__module__ = __name__


def __getattr__(name: str) -> ModuleType:
    """Imports a module that needs an extra when it is first used."""
    if name not in ("dask", "sklearn", "torch"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module(f".{name}", __name__)
