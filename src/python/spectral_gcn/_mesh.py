"""A mesh's vertices and faces on their way to Rust."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._signals import numbers


def mesh_arrays(
    vertices: ArrayLike, faces: Any
) -> tuple[NDArray[np.float64], NDArray[np.int64], NDArray[np.int64]]:
    """The points in three dimensions, all faces' corners end to end, and the faces' sizes."""
    points = numbers(vertices, "the vertices")
    if points.ndim != 2 or points.shape[1] not in (2, 3):
        raise ValueError(f"the vertices have the shape {points.shape}, and need 2 or 3 columns")
    points = np.pad(points, ((0, 0), (0, 3 - points.shape[1])))
    if hasattr(faces, "shape"):
        table = np.asarray(faces)
        if table.ndim != 2:
            raise ValueError(f"the faces have the shape {table.shape}, and need a row each")
        corners, sizes = table.ravel(), np.full(len(table), table.shape[1])
    else:
        faces = list(faces)
        corners = np.array([corner for face in faces for corner in face])
        sizes = np.array([len(face) for face in faces])
    if corners.size and (corners.dtype.kind not in "iu" or corners.min() < 0):
        raise ValueError("the faces must hold the vertices' positions, as whole numbers from 0")
    return points, corners.astype(np.int64), sizes.astype(np.int64)
