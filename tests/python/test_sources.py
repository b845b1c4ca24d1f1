"""Every way to hold a graph gives the same graph."""

from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
import spectral_gcn as sg

A = np.array([[0, 2, 0, 0], [2, 1, 3, 0], [0, 3, 0, 0], [0, 0, 0, 0]])
EDGES = pd.DataFrame({"to": [1, 1, 2], "note": list("xyz"), "From": [0, 1, 1], "weight": [2, 1, 3]})


def dense(graph):
    return graph.matrix().toarray()


@pytest.mark.parametrize(
    "make",
    [
        lambda: sg.Graph(A),
        lambda: sg.Graph(A.tolist()),
        lambda: sg.Graph(A.astype(">f4")),
        *(
            lambda kind=kind: sg.Graph(kind(A))
            for kind in (sp.csr_array, sp.csc_matrix, sp.lil_array, sp.dok_array, sp.dia_array)
        ),
        lambda: sg.Graph(sp.coo_array(A / 2) + sp.coo_array(A / 2)),
        lambda: sg.Graph(nx.from_numpy_array(A)),
        lambda: sg.Graph(EDGES, nodes=range(4)),
        lambda: sg.Graph(pd.DataFrame(A).iloc[:, ::-1]),
        lambda: sg.Graph.from_edge_index(np.array(A.nonzero()), A[A.nonzero()], 4),
    ],
)
def test_sources_agree(make):
    graph = make()
    assert (graph.nodes, graph.edge_count, graph.is_directed) == ((0, 1, 2, 3), 2, False)
    assert (dense(graph) == A).all()


def test_repeated_entries_add_up_as_in_scipy_and_leave_the_matrix_alone():
    matrix = sp.csr_array(([1.0, 2.0], [1, 1], [0, 2, 2]), shape=(2, 2))
    assert dense(sg.Graph(matrix)).tolist() == [[0, 3], [0, 0]]
    assert matrix.nnz == 2


def test_direction():
    one_way = [[0, 1], [0, 0]]
    assert sg.Graph(one_way).is_directed and sg.Graph.from_edge_index([[0], [1]]).is_directed
    assert sg.Graph(nx.DiGraph([(0, 1), (1, 0)])).is_directed
    assert dense(sg.Graph(one_way, directed=False)).tolist() == [[0, 1], [1, 0]]
    assert dense(sg.Graph(EDGES, directed=True))[1].tolist() == [0, 1, 3]


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame({"source": ["10", "9", "9"], "target": ["9", "2", "-1"]}),
        pd.DataFrame({"a": ["é", "NA", "b"], "b": ["Z", "é", "007"], "c": [1.5, 2, 0]}),
        pd.DataFrame({"src": [5, 3], "dst": [3, 40], "year": [1999, 2000]}).astype("category"),
    ],
)
def test_a_table_is_read_as_its_file_is(table, tmp_path):
    table.to_csv(tmp_path / "g.csv", index=False)
    ours, file = sg.Graph(table), sg.Graph(tmp_path / "g.csv", header=True)
    assert list(map(str, ours.nodes)) == list(map(str, file.nodes))
    assert (dense(ours) == dense(file)).all()


def test_labels_stay_what_they_were():
    grid = nx.grid_2d_graph(2, 2)
    grid.add_node("alone")
    graph = sg.Graph(grid, largest_component=True)
    assert graph.nodes == ((0, 0), (0, 1), (1, 0), (1, 1))
    y = graph.propagate({node: float(node == (0, 0)) for node in grid}, "adjacency")
    assert y.to_dict() == {(0, 0): 0, (0, 1): 1, (1, 0): 1, (1, 1): 0}


def test_a_saved_graph_opens(karate, tmp_path):
    karate.save(tmp_path / "g.graphml")
    assert (dense(sg.Graph(Path(tmp_path / "g.graphml"))) == dense(karate)).all()
    karate.save(tmp_path / "g.any", format="gml")
    assert (dense(sg.Graph(tmp_path / "g.any", format="gml")) == dense(karate)).all()


def test_networkx_means_what_it_does_there():
    assert dense(sg.Graph(nx.path_graph(2), directed=True)).tolist() == [[0, 1], [1, 0]]
    twice = nx.MultiGraph([(0, 1), (0, 1)])
    with pytest.warns(sg.SpectralWarning, match="parallel edges"):
        sg.Graph(twice)
    assert (dense(sg.Graph(twice, merge="sum")) == nx.to_numpy_array(twice)).all()
    zero = nx.Graph([(0, 1, {"weight": 0}), (1, 2, {"weight": 5})])
    assert dense(sg.Graph(zero, unweighted=True))[1].tolist() == [0, 0, 1]


@pytest.mark.filterwarnings("ignore:.*no better than the baseline")
def test_networkx_attributes_are_labels():
    model = sg.train(sg.Dataset(nx.karate_club_graph(), labels="club"), epochs=1)
    assert sorted(model.classes) == ["Mr. Hi", "Officer"]
