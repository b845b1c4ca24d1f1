"""The states that objects are pickled as. Each version must open in every later release."""

from typing import Any

import numpy as np

#: Version 2 adds targets, and features with gaps or categories, to a data set, and a mesh's areas
#: to a graph.
VERSION = 2


def packed(*parts: Any) -> tuple[Any, ...]:
    """The state of an object that is made of these parts."""
    return VERSION, *parts


def unpacked(state: tuple[Any, ...]) -> tuple[Any, ...]:
    """The parts of a state, unless a newer release wrote it."""
    version = state[0]
    if version > VERSION:
        raise ValueError(f"the pickle has version {version}, which needs a newer spectral_gcn")
    return state[1:]


def aligned(arguments: Any) -> Any:
    """The same nested tuples, with each array aligned, contiguous and in native byte order.

    Dask leaves an array at any address inside its message, where Rust cannot borrow it.
    """
    if isinstance(arguments, np.ndarray):
        return np.require(arguments, arguments.dtype.newbyteorder("="), ["C", "A"])
    return tuple(map(aligned, arguments)) if isinstance(arguments, tuple) else arguments
