"""The lowest eigenpairs of a user's own matrix."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._jobs import call
from ._signals import numbers

_Compressed: TypeAlias = tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64]]

#: An operator of up to this many rows is written out, which costs less than iterating.
_MAX_ROWS_TO_WRITE_OUT = 500
#: An operator's largest eigenvalue is estimated to the first share, and raised by the second to
#: make a bound. The solver tests that bound.
_NORM_TOLERANCE = 1e-3
_NORM_MARGIN = 0.05


def eigsh(
    A: Any, k: int = 6, M: Any = None, *, tol: float = 1e-10
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The `k` lowest eigenvalues of Ax = λMx, ascending, and their vectors as columns.

    `A` is real and symmetric: a SciPy or NumPy matrix, or a `LinearOperator`. `M` is a positive
    definite matrix, or the entries of a diagonal one. The vectors are orthonormal in xᵀMy. No copy
    of a repeated eigenvalue is skipped, and the residual is checked to be within `tol` times a
    bound on the eigenvalues.

    `A` must have no negative eigenvalue if it is an operator, or if `M` is not diagonal.

    >>> values, vectors = eigsh([[2, -1], [-1, 2]], 2)
    >>> values.round(9).tolist()
    [1.0, 3.0]
    """
    from scipy.sparse.linalg import LinearOperator

    mass = None if M is None else _compressed(M, "`M`", may_be_diagonal=True)
    if isinstance(A, LinearOperator) and max(A.shape) <= _MAX_ROWS_TO_WRITE_OUT:
        A = A @ np.eye(A.shape[1])
    if isinstance(A, LinearOperator):
        _check_count(k, _rows(A.shape, "`A`"))
        values, vectors = call(_native.eigsh_of_operator, _described(A), mass, k, tol)
    else:
        matrix = _compressed(A, "`A`")
        _check_count(k, len(matrix[0]) - 1)
        values, vectors = call(_native.eigsh_of_matrix, matrix, mass, k, tol)
    return np.array(values), vectors


def _check_count(k: int, rows: int) -> None:
    if not 1 <= k <= rows:
        raise ValueError(f"`k` is {k}, and must be from 1 to the matrix's {rows} rows")


def _rows(shape: tuple[int, ...], what: str) -> int:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError(f"{what} has the shape {shape}, and must be square")
    return shape[0]


def _compressed(given: Any, what: str, may_be_diagonal: bool = False) -> _Compressed:
    """The compressed rows of a square matrix."""
    import scipy.sparse
    from scipy.sparse.linalg import LinearOperator

    if isinstance(given, LinearOperator):
        raise TypeError(f"{what} must be a matrix, and not an operator")
    if not scipy.sparse.issparse(given):
        given = numbers(given, what)
        if may_be_diagonal and given.ndim == 1:
            given = scipy.sparse.diags_array(given)
    _rows(given.shape, what)
    matrix = scipy.sparse.csr_array(given)
    offsets, columns = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64)
    return offsets, columns, numbers(matrix.data, what)


def _described(operator: Any) -> tuple[int, float, Any]:
    """An operator's size, a bound on its eigenvalues, and its product with a flattened block."""
    import scipy.sparse.linalg

    size = operator.shape[0]

    def multiply(entries: NDArray[np.float64]) -> NDArray[np.float64]:
        block = entries.reshape(size, -1)
        return numbers(operator.matmat(block), "the products of `A`").reshape(block.shape)

    start = multiply(np.random.default_rng(0).standard_normal(size)).ravel()
    if not np.isfinite(start).all():
        raise ValueError("`A` gives NaN or infinity")
    if not start.any():
        return size, 1.0, multiply
    [largest] = scipy.sparse.linalg.eigsh(
        operator, 1, v0=start, tol=_NORM_TOLERANCE, return_eigenvectors=False
    )
    return size, (1 + _NORM_MARGIN) * abs(largest), multiply
