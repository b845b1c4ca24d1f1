"""200 and 1,000 eigenpairs of a mesh with lumped mass, beside LaPy. The files must be OBJ."""

import gzip
from pathlib import Path
from typing import Any

import lapy
import numpy as np
from scipy.spatial import ConvexHull

from .harness import agree, race, spectral, timed

SPHERE_POINTS = 35_000


def run(meshes: list[Path], scratch: Path, repeats: int) -> None:
    for mesh in meshes or [sphere(scratch)]:
        for count in (200, 1000):
            compare(mesh, count, scratch, repeats)


def sphere(scratch: Path) -> Path:
    """Evenly spread points on the golden spiral, and their hull."""
    heights = np.linspace(-1, 1, SPHERE_POINTS + 2)[1:-1]
    angles = np.pi * (3 - np.sqrt(5)) * np.arange(SPHERE_POINTS)
    radii = np.sqrt(1 - heights**2)
    points = np.column_stack([radii * np.cos(angles), radii * np.sin(angles), heights])
    with (scratch / "sphere.obj").open("w") as file:
        np.savetxt(file, points, "v %.9f %.9f %.9f")
        np.savetxt(file, ConvexHull(points).simplices + 1, "f %d %d %d")
    return scratch / "sphere.obj"


def read(path: Path) -> Any:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    rows = [line.split() for line in data.decode().splitlines() if line.startswith(("v ", "f "))]
    vertices = [row[1:4] for row in rows if row[0] == "v"]
    faces = [[corner.split("/")[0] for corner in row[1:]] for row in rows if row[0] == "f"]
    mesh = lapy.TriaMesh(np.array(vertices, float), np.array(faces, int) - 1)
    mesh.rm_free_vertices_()
    return mesh


def compare(path: Path, count: int, scratch: Path, repeats: int) -> None:
    mesh = read(path)

    def ours() -> float:
        return spectral("fourier", path, "-k", count, "-o", scratch / "values.npy").compute

    def theirs() -> None:
        values = lapy.Solver(mesh, lump=True).eigs(count)[0]
        agree(np.load(scratch / "values.npy")[:, 0], values, 1e-9 * values[-1])

    race(f"{path.name}, {count} lowest", ours, {"LaPy": timed(theirs)}, repeats)
