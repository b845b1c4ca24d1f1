"""Tensors, PyG's `Data`, Parquet, scikit-learn, what a model tells of itself, and pictures."""

import math
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import spectral_gcn as sg
import torch
from sklearn.datasets import make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import check_estimator
from torch_geometric.data import Data


def test_a_tensor_comes_back_as_one(karate):
    x = torch.arange(34.0)
    y = karate.filter(x, "heat:1")
    assert y.dtype == torch.float32 and np.allclose(y, karate.filter(x.numpy(), "heat:1"))
    with pytest.raises(TypeError, match="sg.torch.filter"):
        karate.filter(x.requires_grad_(), "heat:1")


def test_data_goes_in_and_out_with_its_columns_of_masks(karate):
    part = (torch.arange(34)[:, None] + torch.arange(2)) % 2
    is_tested = torch.arange(34) % 5 == 0
    masks = {
        name: (part == i) & ~is_tested[:, None] for i, name in enumerate(["train_mask", "val_mask"])
    }
    data = Data(
        torch.rand(34, 3),
        karate.to_pyg().edge_index,
        y=torch.arange(34) // 3,
        test_mask=is_tested,
        **masks,
    )
    back = sg.Dataset(data).to_pyg()
    for key in ("x", "y", "edge_index", "train_mask", "val_mask"):
        assert torch.equal(back[key], data[key])
    assert torch.equal(back.test_mask[:, 1], is_tested)


def test_a_list_of_graphs_is_a_task_on_graphs():
    graphs = [
        Data(torch.ones(3, 1), torch.tensor([[0, 1], [1, 0]]), y=torch.tensor([i % 2]))
        for i in range(12)
    ]
    dataset = sg.Dataset(graphs)
    assert repr(dataset) == "<Dataset of 12 graphs>"
    assert dataset.to_pyg().batch.tolist() == [i // 3 for i in range(36)]


def test_data_is_taken_by_train_and_tells_what_is_ignored(club):
    data = club.to_pyg()
    assert sg.train(data).predict(data).labels.shape == (34,)
    data.edge_attr, data.edge_weight = torch.ones(data.num_edges), None
    with pytest.warns(sg.SpectralWarning, match="edge_attr"):
        sg.Graph(data)


def test_parquet_is_read_as_its_csv_is(karate, club, tmp_path):
    for name in ("karate", "karate-factions"):
        pd.read_csv(f"data/{name}.csv").to_parquet(tmp_path / f"{name}.parquet")
    dataset = sg.Dataset(tmp_path / "karate.parquet", labels=tmp_path / "karate-factions.parquet")
    assert (dataset.graph.matrix() != karate.matrix()).nnz == 0
    assert torch.equal(dataset.to_pyg().y, club.to_pyg().y)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["SpectralClustering", "SpectralEmbedding"])
def test_the_estimators_pass_the_checks_of_scikit_learn(name):
    check_estimator(getattr(sg.sklearn, name)())


def test_the_moons_are_told_apart():
    points, moon = make_moons(300, noise=0.05, random_state=0)
    assert adjusted_rand_score(sg.sklearn.SpectralClustering(2).fit_predict(points), moon) == 1


@pytest.mark.parametrize("kind", ["gcn", "chebyshev", "bruna", "sgc", "gpr"])
def test_a_models_settings_train_it_again(club, kind):
    model = sg.train(club, kind)
    again = sg.train(club, kind, **model.settings)
    np.testing.assert_equal(again.state_dict(), model.state_dict())


def test_a_model_tells_how_it_learned(club, karate):
    model = sg.train(club, "gcn", scale_features="none")
    assert len(model.history) == model.runs[0]["epochs"]
    assert model.history[-1]["train_loss"] < model.history[0]["train_loss"]
    weights = model.state_dict()
    logits = (
        karate.propagate(model.hidden(club) @ weights["conv2.lin.weight"].T) + weights["conv2.bias"]
    )
    np.testing.assert_allclose(logits, model.predict(club).logits, atol=1e-4)
    response = sg.train(club, "appnp").response()
    assert response["eigenvalue"][0] == 0 and list(response.values())[1][0] == pytest.approx(
        1, 1e-5
    )


def test_each_model_of_a_comparison_has_its_own_settings(club):
    rows = sg.compare(club, {"gcn": {}, "wide": {"model": "gcn", "hidden": 32}}, runs=1, hidden=8)
    assert [(row["model"], row["parameters"]) for row in rows] == [("gcn", 298), ("wide", 1186)]


def test_a_response_is_called_once_and_may_take_only_numbers():
    ring, x, calls = sg.generate("ring", nodes=500).graph, np.arange(500.0) % 7, []
    y = ring.filter(x, lambda values: calls.append(values) or np.exp(-values))
    assert [np.ndim(values) for values in calls] == [1, 0]
    mixture = ring.filter(x, lambda value: value * np.mean([value, 3 * value]))
    np.testing.assert_allclose(mixture, ring.filter(x, "polynomial:0,0,2"), atol=1e-9)
    np.testing.assert_allclose(ring.filter(x, lambda value: math.exp(-value)), y, atol=1e-12)
    np.testing.assert_allclose(ring.filter(x, lambda value: 2), 2 * x, atol=1e-9)
    np.testing.assert_allclose(ring.prepare("heat:1")(x), y, atol=1e-7)


def test_a_narrow_peak_is_found():
    path = sg.generate("path", nodes=300).graph
    spectrum = path.spectrum()
    wave, frequency = spectrum.eigenvectors[:, 140], spectrum.eigenvalues[140]
    y = path.filter(wave, lambda values: 1 + np.exp(-(((values - frequency) / 5e-5) ** 2)))
    np.testing.assert_allclose(y, 2 * wave, atol=1e-7)


def test_a_file_of_gains_is_read_each_time(karate, tmp_path):
    for gain in (1, 2):
        np.save(tmp_path / "gains.npy", np.full(34, float(gain)))
        y = karate.filter(np.eye(34), f"theta:{tmp_path / 'gains.npy'}")
        np.testing.assert_allclose(y, gain * np.eye(34), atol=1e-12)


def test_what_is_kept_warns_each_time(karate):
    for _ in range(2):
        with pytest.warns(sg.SpectralWarning, match="error"):
            karate.filter(np.eye(34), "heat:50", degree=2)


def test_generators_and_the_density_are_those_of_the_command(spectral, karate):
    edges = spectral("generate random -n 50 --edges 200 --seed 3").reset_index()
    graph = sg.generate("random", nodes=50, edges=200, seed=3).graph
    assert (graph.matrix() != sg.Graph(edges).matrix()).nnz == 0
    np.testing.assert_allclose(
        karate.density().density, spectral("fourier data/karate.csv --density").density
    )


def test_pictures_show_in_a_notebook_and_keep_text_as_text(karate, club, signal, tmp_path):
    pictures = [karate.plot(), karate.plot(signal), karate.spectrum().plot(), sg.train(club).plot()]
    pictures.append(karate.plot(labels={0: "<b>", 33: "&"}))
    assert all(
        ElementTree.fromstring(picture._repr_svg_()).tag.endswith("svg") for picture in pictures
    )
    report = karate.report(signal, title="<club>")
    report.save(tmp_path / "club.html")
    assert "&lt;club&gt;" in (tmp_path / "club.html").read_text("utf-8")
    assert "<script" not in report._repr_html_()


def test_pictures_take_a_title_a_size_and_a_layout(karate):
    for drawn in (karate, karate.spectrum()):
        picture = drawn.plot(title="Club", size=(800, 500), layout="stress")
        assert ">Club<" in picture.source and 'width="800" height="500"' in picture.source
        assert picture.source != drawn.plot(title="Club", size=(800, 500)).source
    assert '"classes":["x","y"]' in karate.report(labels={0: "x", 33: "y"}).source
    with pytest.raises(ValueError, match="100 to 8000"):
        karate.plot(size=(10, 10))


def test_a_mesh_is_drawn_as_a_surface():
    mesh = sg.Graph.from_mesh([[0, 0], [3, 0], [0, 2]], [[0, 1, 2]])
    assert "<image" in mesh.plot().source and "<image" in mesh.spectrum().plot().source
