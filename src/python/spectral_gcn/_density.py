"""The spectral density."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Density(NamedTuple):
    """An estimated histogram of the eigenvalues, as the columns of `spectral fourier --density`."""

    #: The middle of each bin.
    eigenvalue: NDArray[np.float64]
    density: NDArray[np.float64]
    #: The density's standard error.
    error: NDArray[np.float64]
    cumulative: NDArray[np.float64]

    def __repr__(self) -> str:
        return f"<Density in {len(self.density)} bins>"
