"""The layers, against PyTorch Geometric's and against the responses that they report."""

import copy
import pickle

import pytest
import spectral_gcn as sg
import torch
import torch_geometric.nn as pyg
from torch.testing import assert_close

NODES = 12
REVERSED = {"flow": "target_to_source"}
LAYERS = [
    ("GCNConv", (3, 4), {}),
    ("GCNConv", (3, 4), {"improved": True, "bias": False, **REVERSED}),
    ("GCNConv", (3, 4), {"normalize": False}),
    ("GCNConv", (-1, 4), {"add_self_loops": False}),
    ("SGConv", (3, 4), {"K": 3}),
    ("SGConv", (3, 2), {"K": 2, "add_self_loops": False, **REVERSED}),
    ("APPNP", (5, 0.2), {}),
    ("APPNP", (50, 0.1), {"add_self_loops": False}),
    ("ChebConv", (3, 4, 1), {}),
    ("ChebConv", (3, 4, 4), {}),
    ("ChebConv", (3, 2, 4), {}),
    ("ChebConv", (-1, 2, 2), {}),
    ("ChebConv", (3, 2, 3), {"normalization": "rw"}),
    ("ChebConv", (3, 4, 3), {"normalization": "rw", **REVERSED}),
    ("ChebConv", (3, 2, 2), {"normalization": None}),
]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def messy_edges():
    """A directed ring, more edges with repeats among them, a self-loop, and an isolated last node."""
    ring = torch.arange(NODES - 1)
    more = torch.randint(NODES - 1, (2, 20))
    more = more[:, more[0] != more[1]]
    return torch.cat(
        [torch.stack([ring, ring.roll(1)]), more, more[:, :2], torch.tensor([[3], [3]])], 1
    )


def assert_same(name, arguments, keywords, x, *graph):
    ours, theirs = (
        getattr(module, name)(*arguments, **keywords).double() for module in (sg.torch, pyg)
    )
    for layer in (ours, theirs):
        layer(x, *graph)
    for parameter in theirs.parameters():
        torch.nn.init.normal_(parameter)
    ours.load_state_dict(theirs.state_dict())
    inputs = [part for part in (x, *graph) if part is not None and part.requires_grad]

    def output_and_gradients(layer):
        y = layer(x, *graph)
        return y, torch.autograd.grad(
            y.sin().sum(), [*inputs, *layer.parameters()], materialize_grads=True
        )

    assert_close(output_and_gradients(ours), output_and_gradients(theirs))


def signals(*shape):
    return torch.randn(*shape, NODES, 3, dtype=torch.float64, requires_grad=True)


@pytest.mark.parametrize("weights", ["none", "fixed", "learned"])
@pytest.mark.parametrize("layer", LAYERS)
def test_outputs_and_gradients_are_those_of_pyg(layer, weights):
    edges = messy_edges()
    values = torch.rand(edges.size(1), dtype=torch.float64).requires_grad_(weights == "learned")
    for x in (signals(), signals(2)):
        assert_same(*layer, x, edges, None if weights == "none" else values)


def test_each_graph_of_a_batch_may_have_its_own_bound():
    half = torch.randint(NODES // 2, (2, 15))
    edges, batch = torch.cat([half, half + NODES // 2], 1), torch.arange(NODES) // (NODES // 2)
    bounds = torch.tensor([5.0, 7.0], dtype=torch.float64)
    assert_same(
        "ChebConv", (3, 4, 3), {"normalization": None}, signals(), edges, None, batch, bounds
    )


@pytest.mark.filterwarnings("ignore:Sparse")
def test_a_sparse_matrix_may_stand_for_the_edges():
    values = torch.rand(NODES, NODES, dtype=torch.float64)
    assert_same(
        "GCNConv", (3, 4), {"improved": True}, signals(), (values * (values > 0.6)).to_sparse_csr()
    )


@pytest.mark.parametrize(
    ("name", "arguments"), [("GCNConv", (3, 4)), ("SGConv", (3, 4)), ("ChebConv", (3, 4, 3))]
)
def test_a_seed_gives_the_weights_of_pyg(name, arguments):
    states = []
    for module in (sg.torch, pyg):
        torch.manual_seed(1)
        states.append(getattr(module, name)(*arguments).state_dict())
    assert_close(*states)


def test_edge_dropout_is_that_of_pyg():
    edges, x, results = messy_edges(), signals(), []
    for module in (sg.torch, pyg):
        torch.manual_seed(1)
        results.append(module.APPNP(3, 0.1, dropout=0.3)(x, edges))
    assert_close(*results)


@pytest.mark.parametrize("keywords", [{}, REVERSED])
def test_a_graph_stands_for_its_edges(karate, keywords):
    layer, x = sg.torch.ChebConv(2, 2, 3, "rw", **keywords), torch.randn(34, 2)
    assert_close(layer(x, karate), layer(x, karate.to_pyg().edge_index))


def test_a_graph_without_edges_or_nodes_passes():
    for nodes in (0, 3):
        no_edges = torch.empty(2, 0, dtype=int)
        for layer in (
            sg.torch.GCNConv(2, 4),
            sg.torch.ChebConv(2, 4, 3),
            sg.torch.PolynomialConv(2, 4),
        ):
            y = layer(torch.ones(nodes, 2), no_edges)
            assert y.shape == (nodes, 4) and y.isfinite().all()


@pytest.mark.parametrize(
    ("name", "arguments", "add_loops"),
    [
        ("PolynomialConv", (1, 1, 4), 0),
        ("ChebConv", (1, 1, 4), 0),
        ("BernsteinFilter", (), 0),
        ("Chebyshev2Filter", (), 0),
        ("JacobiFilter", (1,), 0),
        ("GPRFilter", (), 1),
        ("APPNP", (10, 0.1), 1),
        ("GCNConv", (1, 1), 1),
        ("SGConv", (1, 1, 3), 1),
    ],
)
def test_a_layer_scales_each_eigenvector_by_its_response(karate, name, arguments, add_loops):
    layer = getattr(sg.torch, name)(*arguments).double()
    for key, parameter in layer.named_parameters():
        parameter.data = (
            torch.full_like(parameter, key == "lin.weight")
            if key.startswith(("lin.", "bias"))
            else torch.rand_like(parameter)
        )
    spectrum = karate.spectrum(add_loops=add_loops)
    waves = torch.tensor(spectrum.eigenvectors).T[:, :, None]
    expected = layer.response(torch.tensor(spectrum.eigenvalues)).view(34, 1, 1) * waves
    for graph in (karate, karate.to_pyg().edge_index):
        assert_close(pickle.loads(pickle.dumps(layer))(waves, graph), expected)


@pytest.mark.parametrize("name", ["BrunaConv", "BrunaSplineConv"])
@pytest.mark.parametrize("laplacian", ["normalized", "random-walk"])
def test_the_first_generation_is_the_filter_of_its_gains(karate, name, laplacian):
    spectrum = karate.spectrum(laplacian=laplacian)
    layer = getattr(sg.torch, name)(3, 2, spectrum, per_channel=True)
    start = copy.deepcopy(layer.theta)
    layer.theta.data = torch.rand_like(layer.theta)
    x = torch.randn(34, 3)
    with torch.no_grad():
        expected = spectrum.filter(layer.lin(x)[:, 1], layer.response()[:, 1])
    assert_close(layer(x)[:, 1], expected)
    layer.reset_parameters()
    assert_close(layer.theta, start)


def test_the_splines_add_up_to_one(karate):
    layer = sg.torch.BrunaSplineConv(1, 1, karate, 6)
    torch.nn.init.ones_(layer.theta)
    assert_close(layer.response(torch.linspace(0, 2, 50)), torch.ones(50))
