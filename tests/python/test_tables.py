"""A DataFrame means what its file does, or is refused."""

import io

import numpy as np
import pandas as pd
import pytest
import spectral_gcn as sg

NAMES = list("abcd")
PATH = np.eye(4, k=1) + np.eye(4, k=-1)
NAMED = pd.DataFrame(PATH, NAMES, NAMES)


def reread(table):
    return pd.read_csv(io.StringIO(table.to_csv()))


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame(PATH, columns=NAMES),
        pd.DataFrame(PATH, index=NAMES),
        reread(NAMED),
        reread(NAMED.rename_axis("node")),
        reread(pd.DataFrame({"one": list("abc"), "other": list("bcd")})),
        pd.read_csv(io.StringIO("source, target\na, b\nb, c\nc, d\n")),
        pd.DataFrame({"from": list("abc"), "to": list("bcd"), "weight": np.ones(3, object)}),
    ],
)
def test_each_is_the_path(table):
    graph = sg.Graph(table)
    assert list(graph.nodes) == NAMES and (graph.matrix().toarray() == PATH).all()


@pytest.mark.parametrize(
    "table",
    [
        pd.crosstab(pd.Series([1, 2, 3], name="a"), pd.Series([2, 3, 4], name="b")),
        NAMED.iloc[:, :3],
        pd.DataFrame(np.arange(16).reshape(4, 4) + 1, columns=NAMES),
    ],
)
def test_what_may_be_edges_or_a_matrix_is_refused(table):
    with pytest.raises(ValueError, match="edges or a matrix"):
        sg.Graph(table)


def test_large_names_of_two_types_stay_apart():
    a, b, c = (2**60 + odd for odd in (1, 3, 5))
    table = pd.DataFrame({"source": [a, b], "target": np.array([b, c], "uint64")})
    assert sg.Graph(table).nodes == (a, b, c)


def test_an_ignored_weight_may_be_missing():
    table = pd.DataFrame({"source": [0, 1], "target": [1, 2], "weight": [np.nan, 0]})
    assert sg.Graph(table, unweighted=True).edge_count == 1


@pytest.mark.parametrize(
    "change",
    [
        lambda table: table,
        lambda table: table.rename(columns={"id": "Node"}),
        lambda table: table.rename(columns={"id": "paper"}),
        lambda table: table.rename(columns={"id": "node"}).rename_axis("row"),
        lambda table: table[["v", "id"]],
        reread,
        lambda table: reread(table.set_index("id").rename_axis(None)),
    ],
)
def test_a_column_of_integers_names_the_nodes(change):
    edges = pd.DataFrame({"source": [0, 2, 3, 4], "target": [1, 3, 4, 5]})
    table = change(pd.DataFrame({"id": [5, 4, 3, 2, 1, 0], "v": [50.0, 40, 30, 20, 10, 0]}))
    same = sg.Graph(edges, largest_component=True).propagate(table, hops=0)
    assert same.to_dict() == {"v": {2: 20, 3: 30, 4: 40, 5: 50}}


def test_wrong_names_are_not_taken_for_values(karate):
    names = [99, *range(1, 34)]
    with pytest.raises(ValueError, match='no node "99"'):
        karate.propagate(pd.DataFrame({"ID": names, "v": 1.0}))
    with pytest.warns(sg.SpectralWarning, match="looks like names"):
        karate.propagate(pd.DataFrame({"member": names, "v": 1.0}))


@pytest.mark.parametrize("name", ["id", "Node", "station_id"])
def test_the_names_of_points_are_no_coordinate(name, tmp_path, spectral):
    points = pd.DataFrame({name: [300, 100, 200, 0], "x": [3, 1, 2, 0], "y": [0, 1, 5, 3]})
    points.to_csv(tmp_path / "points.csv", index=False)
    graph, edges = sg.Graph.knn(points, 1), spectral("knn -k 1", tmp_path / "points.csv")
    expected = sg.Graph(edges.reset_index(), nodes=graph.nodes).matrix().toarray()
    assert graph.nodes == (300, 100, 200, 0) and np.allclose(graph.matrix().toarray(), expected)


def test_bands_and_gains_go_by_name(karate):
    x = pd.DataFrame(np.random.default_rng(0).normal(size=(34, 2)), columns=["a", "b"])
    bands = karate.filter(x, "meyer:3")[["a.2", "b.2", "a.1", "b.1", "a.0", "b.0"]]
    for source in (karate, karate.spectrum()):
        pd.testing.assert_frame_equal(
            source.filter(bands, "meyer:3", synthesize=True), x, atol=1e-6
        )
    gains = pd.Series(np.linspace(1, 0, 34))
    assert karate.filter(x, gains[::-1]).equals(karate.filter(x, gains.to_numpy()))


def test_dicts_lists_and_masks_may_have_vectors_and_gaps(karate):
    features, labels = np.random.default_rng(0).normal(size=(34, 3)), np.arange(34) % 2
    mask = pd.Series([True] * 20 + [False] * 13 + [None], dtype="boolean")
    plain = sg.Dataset(karate, features=features, labels=labels, split={"train": range(20)})
    vectors = {node: features[node] for node in reversed(range(34))}
    named = sg.Dataset(karate, features=vectors, labels=labels, split={"train": mask})
    logits = [sg.train(dataset, epochs=2).predict(dataset).logits for dataset in (plain, named)]
    assert (logits[0] == logits[1]).all()
    assert np.allclose(karate.denoise([None, *[1] * 33], strength=1), 1)


def test_a_label_that_may_mean_none_gets_a_warning():
    with pytest.warns(sg.SpectralWarning, match="-1 is a class"):
        sg.Dataset(PATH, labels=[0, 1, -1, -1])
