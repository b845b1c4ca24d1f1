"""The differentiable filter, against dense polynomials and finite differences."""

import doctest
import runpy

import numpy as np
import pytest
import scipy.special
import spectral_gcn as sg
import torch
from spectral_gcn.torch import Operator, _recurrence
from torch.autograd import gradcheck, gradgradcheck
from torch.testing import assert_close

NODES = 7


def random(*shape):
    return torch.randn(shape, dtype=torch.float64, requires_grad=True)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture(params=["fused", "plain"])
def either_engine(request, monkeypatch):
    """The plain engine is the one that other devices get."""
    if request.param == "plain":
        monkeypatch.setattr(_recurrence, "_is_fused", lambda *_: False)


def directed(nodes=NODES):
    """A matrix with repeated entries and no symmetry, and the same as a sparse tensor."""
    edges = torch.randint(nodes, (2, 3 * nodes))
    values = torch.rand(3 * nodes, dtype=torch.float64) / 3
    matrix = torch.sparse_coo_tensor(edges.flip(0), values, (nodes, nodes), check_invariants=True)
    return Operator.matrix(edges, values), matrix


def chebyshev_terms(matrix, x, degree):
    terms = [x, matrix @ x]
    for _ in range(degree - 1):
        terms.append(2 * (matrix @ terms[-1]) - terms[-2])
    return torch.stack(terms[: degree + 1])


@pytest.mark.parametrize("degree", [0, 1, 2, 5])
@pytest.mark.parametrize("shape", [(NODES, 1), (NODES, 37), (2, 3, NODES, 5)])
def test_it_is_the_polynomial_of_a_directed_matrix(either_engine, degree, shape):
    operator, matrix = directed()
    x, c = random(*shape), random(degree + 1, shape[-1])
    terms = chebyshev_terms(matrix.to_dense(), x, degree)
    assert_close(sg.torch.terms(operator, x, degree), terms)
    expected = torch.einsum("k...c,kc->...c", terms, c)
    assert_close(sg.torch.filter(operator, x, c), expected)
    assert_close(sg.torch.filter(operator, x.float(), c), expected.float(), atol=1e-4, rtol=1e-4)
    assert_close(sg.torch.filter(operator, x, c[:, 0]), torch.tensordot(c[:, 0], terms, 1))


def test_a_graph_that_is_reordered_inside_gives_the_same():
    nodes = 40_000
    ring = torch.randperm(nodes)
    edges = torch.stack([ring.repeat(2), torch.cat([ring.roll(1), ring.roll(-2)])])
    values = torch.rand(2 * nodes, dtype=torch.float64) / 2
    matrix = torch.sparse_coo_tensor(edges.flip(0), values, check_invariants=True)
    operator, x, c = Operator.matrix(edges, values), random(nodes, 33), random(5, 33)
    terms = chebyshev_terms(matrix, x, 4)
    results = [
        (sg.torch.terms(operator, x, 4), terms, [x]),
        (sg.torch.filter(operator, x, c), (c[:, None] * terms).sum(0), [x, c]),
    ]
    for ours, theirs, inputs in results:
        assert_close(ours, theirs)
        direction = torch.randn_like(theirs)
        expected = torch.autograd.grad(theirs, inputs, direction, retain_graph=True)
        assert_close(torch.autograd.grad(ours, inputs, direction), expected)


@pytest.mark.parametrize("check", [gradcheck, gradgradcheck])
def test_gradients_meet_finite_differences(either_engine, check):
    operator, _ = directed()
    x = random(NODES, 2)
    for c in (random(4), random(3, 2), random(2)):
        assert check(lambda x, c: sg.torch.filter(operator, x, c), (x, c))
    assert check(lambda c: sg.torch.filter(operator, x.detach(), c, basis="bernstein"), random(4))
    assert check(lambda x: sg.torch.terms(operator, x, 3), x)
    assert check(lambda x: _recurrence.power(operator, x, 2), x)
    assert check(lambda z: _recurrence.combine(operator, z), random(NODES, 3, 2))
    weights = operator.edge_weight.clone().requires_grad_()
    edges = operator.edge_index
    assert check(lambda x, w: sg.torch.filter(edges, x, [1, 2, 3], edge_weight=w), (x, weights))


@pytest.mark.parametrize("laplacian", ["normalized", "combinatorial", "random-walk"])
def test_a_graph_and_its_edges_give_the_filter_of_the_library(karate, laplacian):
    x = random(34, 3).detach()
    for basis, response in [("chebyshev", "chebyshev"), ("monomial", "polynomial")]:
        expected = karate.filter(x, f"{response}:1,-0.5,0.25", laplacian=laplacian)
        for graph in (karate, karate.to_pyg().edge_index):
            assert_close(
                sg.torch.filter(graph, x, [1, -0.5, 0.25], basis=basis, laplacian=laplacian),
                expected,
            )
    assert_close(
        sg.torch.filter(Operator.matrix(karate, "mean"), x, [0, 1]), karate.propagate(x, "mean")
    )


NODES_OF_CHEBYSHEV = 1 - np.cos(np.pi * (np.arange(5) + 0.5) / 5)


@pytest.mark.parametrize(
    ("basis", "third_of_degree_four"),
    [
        ("gpr", lambda v: (1 - v) ** 3),
        ("bernstein", lambda v: 4 * (v / 2) ** 3 * (1 - v / 2)),
        ("jacobi:0.5,2", lambda v: scipy.special.eval_jacobi(3, 0.5, 2, 1 - v)),
        ("chebyshev2", np.polynomial.Polynomial.fit(NODES_OF_CHEBYSHEV, np.eye(5)[3], 4)),
    ],
)
def test_each_basis_has_its_polynomials(karate, basis, third_of_degree_four):
    x = random(34).detach()
    expected = karate.filter(x, third_of_degree_four)
    assert_close(sg.torch.filter(karate, x, [0, 0, 0, 1, 0], basis=basis), expected)
    assert_close(sg.torch.terms(karate, x, 4, basis=basis)[3], expected)


def test_the_way_back_keeps_no_terms(karate):
    x, saved = random(34, 100), []
    with torch.autograd.graph.saved_tensors_hooks(lambda t: saved.append(t.numel()), lambda _: x):
        sg.torch.filter(karate, x, random(11))
    assert sum(saved) < 2 * x.numel()


def test_it_compiles_as_one_graph():
    edges = torch.randint(NODES, (2, 20))
    layers = [sg.torch.ChebConv(3, 4, 3), sg.torch.GCNConv(4, 3), sg.torch.ChebConv(3, 2, 3)]

    def loss(x, c):
        for layer in layers:
            x = layer(x, edges)
        return sg.torch.filter(edges, x, c, basis="bernstein").square().sum()

    inputs = torch.randn(NODES, 3, requires_grad=True), torch.randn(4, requires_grad=True)
    compiled = torch.compile(loss, fullgraph=True, backend="aot_eager")
    assert_close(
        torch.autograd.grad(compiled(*inputs), inputs), torch.autograd.grad(loss(*inputs), inputs)
    )


def test_edges_that_change_in_place_are_seen():
    edges, weights = torch.tensor([[0], [1]]), torch.tensor([2.0])
    operator, x = Operator.matrix(edges, weights), torch.tensor([1.0, 0, 0])
    assert sg.torch.filter(operator, x, [0, 1]).tolist() == [0, 2, 0]
    # A write through NumPy leaves no trace in the tensor's version.
    edges.numpy()[1] = 2
    assert sg.torch.filter(operator, x, [0, 1]).tolist() == [0, 0, 2]
    weights.numpy()[0] = 3
    assert sg.torch.filter(operator, x, [0, 1]).tolist() == [0, 0, 3]


@pytest.mark.parametrize(
    ("graph", "x", "c", "message"),
    [
        ([[0], [5]], torch.ones(3), [1, 1], "nodes from 0 to 5"),
        ([[0], [-1]], torch.ones(3), [1, 1], "nodes from -1"),
        ([[0, 1, 2]], torch.ones(3), [1, 1], "shape"),
        ([[0], [1]], torch.ones(3, 2), [[1, 1, 1]], "coefficients"),
        ([[0], [1]], torch.ones(3, dtype=int), [1, 1], "floats"),
        ("karate", torch.ones(35), [1, 1], "35 rows"),
    ],
)
def test_bad_input_is_refused(graph, x, c, message):
    with pytest.raises(ValueError, match=message):
        sg.torch.filter(sg.Graph(graph) if graph == "karate" else torch.tensor(graph), x, c)


def test_the_examples_run():
    assert runpy.run_path("docs/examples/new_filter.py")["accuracy"] > 0.9
    results = [doctest.testmod(sg.torch), doctest.testfile("docs/torch.md", module_relative=False)]
    assert all(result.attempted and not result.failed for result in results)
