"""Tables of polars and Arrow, and the rules that files share with DataFrames."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import spectral_gcn as sg
from numpy.testing import assert_allclose, assert_array_equal

PATH = [[0, 1, 0], [1, 0, 2], [0, 2, 0]]


@pytest.fixture(params=["polars.DataFrame", "pyarrow.table", "pyarrow.record_batch"])
def table(request):
    module, maker = request.param.split(".")
    return getattr(pytest.importorskip(module), maker)


def columns(result):
    return result.to_pydict() if hasattr(result, "to_pydict") else result.to_dict(as_series=False)


@pytest.mark.parametrize("nodes", [[0, 1, 2], [30, 10, 20], ["a", "b", "c"]])
def test_signals_are_joined_by_name(table, nodes):
    graph = sg.Graph(PATH, nodes=nodes)
    shuffled = [nodes[2], nodes[0], nodes[1]]
    given = table({"x": [7.0, 1.0, 4.0], "node": shuffled})
    result = graph.propagate(given, "adjacency")
    assert type(result) is type(given)
    assert columns(result) == {"node": shuffled, "x": [8, 4, 15]}
    spectrum = graph.spectrum()
    back = columns(spectrum.inverse(spectrum.transform(given)))
    assert back["node"] == nodes
    assert_allclose(back["x"], [1, 4, 7])


def test_a_table_without_names_goes_by_order(table):
    graph = sg.Graph(PATH, nodes=[2, 0, 1])
    assert_array_equal(graph.propagate(table({"x": [1.0, 4, 7]}), "adjacency"), [[4], [15], [8]])
    with pytest.raises(ValueError, match="2 rows"):
        graph.propagate(table({"x": [1.0, 4.0]}))
    with pytest.raises(ValueError, match='no node "3"'):
        graph.propagate(table({"node": [1, 2, 3], "x": [1.0, 4.0, 7.0]}))


def test_three_edges_are_no_matrix(table):
    graph = sg.Graph(table({"source": [0, 1, 2], "target": [1, 2, 3], "weight": [1, 2, 3]}))
    assert (graph.node_count, graph.edge_count, graph.is_directed) == (4, 3, False)
    assert graph.matrix().sum() == 12


def test_points_are_named(table):
    points = table({"x": [0.0, 1.0, 5.0], "y": [0.0, 0.0, 0.5], "id": [12, 10, 11]})
    assert sg.Graph.knn(points, 1).nodes == (12, 10, 11)


@pytest.mark.filterwarnings("ignore::spectral_gcn.SpectralWarning")
def test_a_data_set_is_that_of_pandas(table, karate):
    def predictions(convert):
        features, dues = (
            convert(pd.read_csv(f"tests/fixtures/table/{name}.csv").sample(frac=1, random_state=1))
            for name in ("features", "dues")
        )
        labels = convert(pd.read_csv("data/karate-factions.csv").sample(frac=1, random_state=2))
        numbers = sg.Dataset(karate, features=features, targets=dues)
        classes = sg.Dataset(karate, features=features, labels=labels)
        values = sg.train(numbers, epochs=3).predict(numbers).values
        return np.hstack([values, sg.train(classes, epochs=3).predict(classes).logits])

    def converted(frame):
        return table(frame.astype(object).where(frame.notna(), None).to_dict("list"))

    assert_array_equal(predictions(converted), predictions(lambda frame: frame))


@pytest.mark.parametrize(
    "text",
    [
        "value,id\n7.5,2\n1,0\n4,1\n",
        "value,Sensor ID\n7.5,2\n1,0\n4,1\n",
        "station,value\n2,7.5\n0,1\n1,4\n",
        "other,name,value\n0.5,2,7.5\n0.5,0,1\n0.5,1,4\n",
    ],
)
def test_the_command_and_pandas_find_the_same_nodes(spectral, tmp_path, text):
    (tmp_path / "g.csv").write_text("source,target,weight\n0,1,1\n1,2,2\n")
    (tmp_path / "x.csv").write_text(text)
    printed = spectral(
        "propagate --operator adjacency --add-loops 0",
        tmp_path / "g.csv",
        "--signal",
        tmp_path / "x.csv",
    )
    result = sg.Graph(PATH).propagate(pd.read_csv(tmp_path / "x.csv"), "adjacency").sort_index()
    assert list(printed.columns) == list(result.columns)
    assert printed["value"].tolist() == result["value"].tolist() == [4, 16, 8]


def test_identifiers_that_became_floats_are_names():
    table = pd.DataFrame({"value": [7.0, 1.0, 4.0], "id": [2.0, 0.0, 1.0]})
    assert sg.Graph(PATH).propagate(table, "adjacency").value.tolist() == [8, 4, 15]


def test_single_precision_is_symmetric_to_its_own_rounding(tmp_path):
    weights = np.random.default_rng(0).random((40, 40), np.float32)
    weights = weights + weights.T
    scale = weights.sum(1) ** np.float32(-0.5)
    matrix = scale[:, None] * weights * scale
    assert (matrix != matrix.T).any()
    np.save(tmp_path / "m.npy", matrix)
    scipy.sparse.save_npz(tmp_path / "m.npz", scipy.sparse.csr_array(matrix))
    files = tmp_path / "m.npy", tmp_path / "m.npz"
    for source in matrix, scipy.sparse.csr_array(matrix), pd.DataFrame(matrix), *files:
        assert not sg.Graph(source).is_directed
    pairs = np.nonzero(matrix)
    assert not sg.Graph.from_edge_index(pairs, matrix[pairs]).is_directed

    matrix[0, 1] *= np.float32(1.001)
    for source in matrix, [[0, 0.1], [0.1 + 1e-9, 0]], [[0, 10**6], [10**6 + 1, 0]]:
        assert sg.Graph(source).is_directed


@pytest.mark.parametrize(("made", "given"), [(4, 2), (2, 4), (4, 3)])
def test_bands_of_another_bank_are_refused(karate, signal, made, given):
    signals = pd.DataFrame({"a": signal, "b": 2 * signal, "c": -signal, "d": signal + 1})
    bands = karate.filter(signals, f"meyer:{made}", method="exact")
    for engine in karate, karate.spectrum():
        with pytest.raises(ValueError, match="give the bank that made them"):
            engine.filter(bands, f"meyer:{given}", synthesize=True)
    assert_allclose(engine.filter(bands, f"meyer:{made}", synthesize=True), signals, atol=1e-9)
