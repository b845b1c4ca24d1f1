"""Positional encodings, against dense decompositions and PyTorch Geometric's transforms."""

import numpy as np
import pytest
import spectral_gcn as sg
import torch
from torch.testing import assert_close
from torch_geometric import transforms
from torch_geometric.data import Batch, Data


@pytest.fixture
def graphs():
    sensors = [sg.generate("sensor", nodes=n, neighbors=6, seed=n).graph for n in (12, 30, 150)]
    rings = [sg.generate("ring", nodes=n).graph for n in (3, 20)]
    return [
        Data(edge_index=graph.to_pyg().edge_index, num_nodes=graph.node_count)
        for graph in sensors + rings
    ]


def test_the_transforms_give_what_those_of_pyg_do(graphs):
    walks = sg.torch.AddRandomWalkPE(7).all(graphs)
    for data, ours in zip(graphs, walks, strict=True):
        assert_close(ours.random_walk_pe, transforms.AddRandomWalkPE(7)(data).random_walk_pe)
    for data in graphs[:3]:
        ours, theirs = (
            module.AddLaplacianEigenvectorPE(4, None, True)(data).x
            for module in (sg.torch, transforms)
        )
        assert_close(ours.abs(), theirs.abs(), atol=1e-3, rtol=0)
        assert data.x is None


@pytest.mark.parametrize("laplacian", ["normalized", "combinatorial", "random-walk"])
@pytest.mark.parametrize("k", [3, 15, 40])
def test_they_are_the_pairs_of_the_spectrum(laplacian, k):
    graphs = [sg.generate("sensor", nodes=n, neighbors=5, seed=n).graph for n in (9, 16, 41, 130)]
    for graph in [*graphs, sg.generate("path", nodes=50).graph]:
        matrix, spectrum = graph.matrix().tocoo(), graph.spectrum(laplacian=laplacian)
        found = sg.positional_encoding(
            matrix.coords, k, edge_weight=matrix.data, laplacian=laplacian
        )
        has = found.mask[0]
        np.testing.assert_allclose(
            found.eigenvalues[0, has], spectrum.eigenvalues[1 : k + 1], atol=1e-12
        )
        np.testing.assert_allclose(
            found.vectors[:, has], spectrum.eigenvectors[:, 1 : k + 1], atol=1e-8
        )


def test_a_repeated_edge_adds_up_and_one_way_is_enough():
    for edges, weight in [([[0], [1]], 1), ([[0, 1, 0, 1], [1, 0, 1, 0]], 2)]:
        found = sg.positional_encoding(edges, 1, laplacian="combinatorial")
        assert found.eigenvalues.item() == pytest.approx(2 * weight)


def test_vectors_that_only_mark_components_get_a_warning():
    with pytest.warns(sg.SpectralWarning, match="only mark components"):
        sg.positional_encoding([[0, 2, 4], [1, 3, 5]], 2)


def test_isolated_nodes_have_the_eigenvalue_one():
    found = sg.positional_encoding([[1, 2], [2, 1]], 2, num_nodes=100_000)
    assert found.eigenvalues.tolist() == [[1, 1]]
    assert np.argwhere(found.vectors).tolist() == [[0, 0], [3, 1]]


def test_no_graph_depends_on_its_batch(graphs):
    batch = Batch.from_data_list(graphs)
    together = sg.positional_encoding(batch, 5)
    for index, data in enumerate(graphs):
        alone = sg.positional_encoding(data.edge_index, 5)
        assert torch.equal(together.vectors[batch.batch == index], alone.vectors)
        assert torch.equal(together.eigenvalues[index], alone.eigenvalues[0])
    assert together.mask.sum(1).tolist() == [5, 5, 5, 2, 5]


def test_graphgps_keeps_the_first_vector_and_pads_with_nan():
    found = sg.positional_encoding([[0, 1], [1, 0]], 3, [0, 0, 1], convention="graphgps")
    np.testing.assert_allclose(found.eigenvalues, [[0, 2, np.nan], [0, np.nan, np.nan]])
    half = 0.5**0.5
    np.testing.assert_allclose(
        abs(found.vectors), [[half, half, np.nan]] * 2 + [[1, np.nan, np.nan]]
    )


def test_direction_is_kept_by_a_charge_and_by_walks():
    ring = [np.arange(5), np.roll(np.arange(5), -1)]
    found = sg.positional_encoding(ring, 3, charge=0.13)
    spectrum = sg.Graph.from_edge_index(ring).spectrum(3, charge=0.13)
    np.testing.assert_allclose(found.vectors, spectrum.eigenvectors, atol=1e-12)
    assert sg.return_probabilities(ring, 6).tolist() == [[0, 0, 0, 0, 1, 0]] * 5


@pytest.mark.parametrize(
    ("batch", "message"), [([0, 1], "within one graph"), ([0, -1], None), ([0.0, 0.0], "integer")]
)
def test_a_wrong_batch_is_refused(batch, message):
    with pytest.raises(ValueError, match=message):
        sg.positional_encoding([[0], [1]], 1, batch)
