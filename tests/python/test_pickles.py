import pickle
from pathlib import Path

import pandas as pd
import pytest
import spectral_gcn as sg
from numpy.testing import assert_allclose, assert_array_equal

FIXTURES = Path("tests/fixtures")


def again(value):
    """With its arrays at odd addresses, as Dask may leave them."""
    arrays = []
    data = pickle.dumps(value, 5, buffer_callback=arrays.append)
    return pickle.loads(data, buffers=[memoryview(b"x" + bytes(array))[1:] for array in arrays])


def test_a_graph_keeps_its_conventions():
    edges = pd.DataFrame({"source": list("abc"), "target": list("bac"), "weight": [1, 5, 2]})
    graph = sg.Graph(edges, directed=True, merge="max", self_loops="twice", nodes=list("dcba"))
    copy = again(graph)
    assert (copy.nodes, copy.is_directed) == (graph.nodes, True)
    assert_array_equal(copy.matrix().toarray(), graph.matrix().toarray())
    assert_allclose(copy.eigenvalues(laplacian="combinatorial"), [0, 0, 0, 10], atol=1e-12)


@pytest.mark.parametrize(
    "options", [{"k": 2}, {"charge": 0.1}, {"laplacian": "random-walk", "add_loops": 2}]
)
def test_a_spectrum(options, tmp_path):
    graph = sg.Graph("data/directed.csv", directed=True)
    spectrum, x = graph.spectrum(**options), range(graph.node_count)
    spectrum.save(tmp_path / "basis.npz")
    for copy in (again(spectrum), graph.spectrum(**options, basis=tmp_path / "basis.npz")):
        assert_array_equal(copy.transform(x), spectrum.transform(x))


@pytest.mark.filterwarnings("ignore::spectral_gcn.SpectralWarning")
@pytest.mark.parametrize(
    "name",
    ["bitcoin/soc-sign-bitcoinotc.csv", "entities", "linqs", "mnist", "planetoid", "ppi", "tu"],
)
def test_a_data_set_of_each_kind(name):
    dataset = sg.Dataset(FIXTURES / name)
    copy = again(dataset)
    assert (copy.task, copy.examples) == (dataset.task, dataset.examples)
    assert pickle.dumps(copy._inner.state()) == pickle.dumps(dataset._inner.state())


def test_a_model_and_its_data(club):
    model = sg.train(club, "bruna", epochs=5)
    copy = again(model)
    assert (copy.runs, copy.classes, copy.settings) == (model.runs, model.classes, model.settings)
    for other in (copy, sg.train(again(club), "bruna", epochs=5)):
        assert_array_equal(other.predict(again(club)).logits, model.predict(club).logits)


def test_version_1_opens(karate):
    spectrum, dataset, model, logits = pickle.loads((FIXTURES / "python-v1.pickle").read_bytes())
    assert spectrum.graph.nodes == karate.nodes
    assert_allclose(spectrum.eigenvectors, karate.spectrum(3).eigenvectors, atol=1e-12)
    assert_allclose(model.predict(dataset).logits, logits, atol=1e-5)
