"""The states that objects are pickled as. Each version must open in every later release."""

from typing import Any

import numpy as np

VERSION = 1


def packed(*parts: Any) -> tuple[Any, ...]:
    return VERSION, *parts


def unpacked(state: tuple[Any, ...]) -> tuple[Any, ...]:
    if state[0] > VERSION:
        raise ValueError(f"the pickle has version {state[0]}, which needs a newer spectral_gcn")
    return state[1:]


def aligned(arguments: Any) -> Any:
    """Dask leaves an array at any address inside its message, where Rust cannot borrow it."""
    if isinstance(arguments, np.ndarray):
        return np.require(arguments, arguments.dtype.newbyteorder("="), ["C", "A"])
    return tuple(map(aligned, arguments)) if isinstance(arguments, tuple) else arguments
