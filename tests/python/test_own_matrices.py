import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.linalg
import scipy.sparse
import spectral_gcn as sg
from numpy.testing import assert_allclose
from scipy.sparse.linalg import LinearOperator, aslinearoperator

OCTAHEDRON = "tests/fixtures/meshes/octahedron.obj"


def tridiagonal(n, diagonal, beside):
    return scipy.sparse.diags_array([beside, diagonal, beside], offsets=[-1, 0, 1], shape=(n, n))


@pytest.mark.parametrize("given", [lambda a: a, lambda a: a.toarray(), aslinearoperator])
@pytest.mark.parametrize("mass", ["none", "diagonal", "sparse"])
def test_eigsh_gives_lapacks_pairs(given, mass):
    n = 520
    diagonal = 1 + np.arange(n) % 3
    matrix = tridiagonal(n, 2.0, -1.0) + scipy.sparse.diags_array(np.linspace(0, 9, n))
    full = tridiagonal(n, 4.0, 1.0)
    masses = {
        "none": (None, np.eye(n)),
        "diagonal": (diagonal, np.diag(diagonal)),
        "sparse": (full, full.toarray()),
    }
    m, dense = masses[mass]
    values, vectors = sg.eigsh(given(matrix), 3, m)
    assert_allclose(values, scipy.linalg.eigvalsh(matrix.toarray(), dense)[:3], rtol=1e-10)
    assert_allclose(vectors.T @ dense @ vectors, np.eye(3), atol=1e-12)
    assert_allclose(matrix @ vectors, dense @ vectors * values, atol=1e-8)


def test_eigsh_refuses_what_it_cannot_solve():
    for arguments, cause in [
        ((np.triu(np.ones((3, 3))), 1), "not symmetric"),
        ((np.ones((2, 3)), 1), "square"),
        ((np.eye(3), 4), "`k` is 4"),
        ((np.eye(3), 1, [1, 0, 1]), "positive definite"),
    ]:
        with pytest.raises(ValueError, match=cause):
            sg.eigsh(*arguments)


def test_a_split_eigenvalue_is_named_as_it_is():
    with pytest.warns(sg.SpectralWarning, match="eigenvalue -1.000000"):
        sg.eigsh(np.ones((3, 3)) - np.eye(3), 1)


def test_an_operators_exception_comes_through():
    def broken(_):
        raise KeyError("mine")

    def on_blocks(x):
        return x if x.shape[1] == 1 else broken(x)

    scale = np.arange(1.0, 601)
    operator = LinearOperator(
        (600, 600), lambda x: scale * x.ravel(), matmat=on_blocks, dtype=float
    )
    with pytest.raises(KeyError, match="mine"):
        sg.eigsh(operator, 2)


def test_a_mesh_from_arrays_is_that_of_its_file():
    rows = [line.split()[1:] for line in Path(OCTAHEDRON).read_text().splitlines()]
    vertices, faces = np.array([[9, 9, 9], *rows[:6]], float), np.array(rows[6:], int)
    graph = sg.Graph.from_mesh(vertices, faces)
    assert graph.nodes == (1, 2, 3, 4, 5, 6)
    for mesh in (graph, sg.Graph(OCTAHEDRON), pickle.loads(pickle.dumps(graph))):
        assert_allclose(mesh.eigenvalues(), [0, 2, 2, 2, 3, 3], atol=1e-12)
        assert_allclose(mesh.areas, 2 / np.sqrt(3))


def test_solve_and_resistance_are_the_commands(spectral, karate, signal):
    expected = spectral("solve data/karate.csv --signal data/karate-signal.csv")
    assert_allclose(karate.solve(signal[::-1]).sort_index(), expected.iloc[:, 0], atol=1e-14)
    table = pd.DataFrame(karate.resistance()._asdict())
    pd.testing.assert_frame_equal(table, spectral("resistance data/karate.csv").reset_index())
    assert table.resistance.sum() == pytest.approx(33)
    assert_allclose(karate.resistance(table[::-1]).resistance, table.resistance[::-1])
    with pytest.raises(ValueError, match='no node "99"'):
        karate.resistance([(0, 99)])
