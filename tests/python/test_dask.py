"""On a cluster of separate processes, one of which is killed in the middle of a task."""

import os
import signal
import sys

import cloudpickle
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
import spectral_gcn as sg
import spectral_gcn.dask
from distributed import Client, LocalCluster, WorkerPlugin

X = np.random.default_rng(0).normal(size=(34, 24))


@pytest.fixture(scope="module")
def client():
    # The workers cannot import this file.
    cloudpickle.register_pickle_by_value(sys.modules[__name__])
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(processes=True, **options) as cluster, Client(cluster) as client:
        yield client


class Killer(WorkerPlugin):
    """Kills the first worker that has ended one of these tasks and starts another."""

    def __init__(self, prefix, mark):
        self.prefix, self.mark, self.started = prefix, mark, 0

    def transition(self, key, start, finish, **_):
        self.started += finish == "executing" and self.prefix in str(key).lower()
        if self.started == 2:
            try:
                self.mark.touch(exist_ok=False)
            except FileExistsError:
                return
            os.kill(os.getpid(), signal.SIGKILL)


@pytest.fixture
def killing(client, tmp_path):
    client.wait_for_workers(2)
    before = set(client.run(os.getpid).values())
    assert len(before - {os.getpid()}) == 2
    yield lambda prefix: client.register_plugin(Killer(prefix, tmp_path / "killed"), name="killer")
    client.wait_for_workers(2)
    client.unregister_worker_plugin("killer")
    assert len(before - set(client.run(os.getpid).values())) == 1


def test_a_filter_survives_a_worker(karate, killing):
    killing("filter")
    y = sg.dask.filter(karate, da.from_array(X, (10, 3)), lambda value: 0.5**value, degree=20)
    assert (y.compute() == karate.filter(X, lambda value: 0.5**value, degree=20)).all()


@pytest.mark.filterwarnings("ignore:.*no better than the baseline")
def test_a_grid_survives_a_worker(club, killing, spectral, tmp_path):
    killing("cell")
    models = {"gcn": {}, "mlp": {}, "deep": {"model": "chebyshev", "degree": 4}}
    rows = sg.dask.compare(
        {"club": club, "karate": "karate"}, models, epochs=9, runs=2, parameters=900
    )
    (tmp_path / "grid.toml").write_text("""
        datasets = [{ name = "club", path = "data/karate.csv", labels = "data/karate-factions.csv" }, "karate"]
        models = ["gcn", "mlp", { name = "deep", model = "chebyshev", degree = 4 }]
        seeds = 2
        parameters = 900
        settings.epochs = 9
    """)
    expected = spectral("compare --threads 1 --config", tmp_path / "grid.toml").reset_index()
    times = ["setup_seconds", "epoch_seconds"]
    pd.testing.assert_frame_equal(
        pd.DataFrame(rows).drop(columns=times), expected.drop(columns=times)
    )


def test_a_bank_in_a_basis_and_back(karate, client):
    spectrum = karate.spectrum()
    bands = sg.dask.filter(spectrum, da.from_array(X, (-1, 5)), "meyer:3")
    back = sg.dask.filter(spectrum, bands.rechunk((7, 2)), "meyer:3", synthesize=True)
    assert bands.shape == (34, 72) and np.allclose(back.compute(), X)


def test_mistakes_show_before_any_work(karate, club):
    x = da.from_array(X)
    for work, error in [
        (lambda: sg.dask.filter(karate, x.T, "heat:1"), ValueError),
        (lambda: sg.dask.filter(karate, x, "warm"), ValueError),
        (lambda: sg.dask.filter(karate, x, "heat:1", order=3), TypeError),
        (lambda: sg.dask.filter(karate, X, "heat:1"), TypeError),
        (lambda: sg.dask.compare({"club": club}, ["gcn", "gnn"]), ValueError),
    ]:
        with pytest.raises(error):
            work()


def random_edges(count=400, weighted=True):
    """With repeats, self-loops, and no edge at node 7."""
    generator = np.random.default_rng(1)
    sources, targets = generator.integers(count, size=(2, 5 * count))
    edges = pd.DataFrame({"source": sources, "target": targets})
    if weighted:
        edges["weight"] = 1.0 + (sources + targets) % 3
    return edges[(sources != 7) & (targets != 7)], count


def grid_edges(side=60, shuffled=False):
    names = np.arange(side * side)
    grid = (np.random.default_rng(2).permutation(names) if shuffled else names).reshape(side, side)
    sources, targets = np.r_[grid[:-1], grid.T[:-1]], np.r_[grid[1:], grid.T[1:]]
    return pd.DataFrame({"source": sources.ravel(), "target": targets.ravel()}), side * side


def both_graphs(edges, count, directed=False, **options):
    pairs = edges[["source", "target"]].to_numpy().T
    whole = sg.Graph.from_edge_index(pairs, edges.get("weight"), count, directed=directed)
    table = dd.from_pandas(edges, npartitions=3)
    return whole, sg.dask.Graph.from_edges(table, num_nodes=count, directed=directed, **options)


def assert_same(divided, whole):
    assert divided.shape == whole.shape
    assert np.abs(divided.compute() - whole).max() <= 1e-12 * max(1, np.abs(whole).max())


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (random_edges(), {"parts": 3}),
        (random_edges(weighted=False), {"division": "ranges"}),
        (grid_edges(), {}),
        (grid_edges(shuffled=True), {}),
        (grid_edges(side=2), {"parts": 5}),
    ],
)
def test_any_division_of_the_rows_gives_the_same(client, table, options):
    whole, divided = both_graphs(*table, **options)
    x = np.random.default_rng(0).normal(size=(whole.node_count, 3))
    signals = da.from_array(x, (1000, 2))
    for laplacian in ("normalized", "random-walk", "combinatorial"):
        expected = whole.filter(x, "heat:0.1", method="chebyshev", laplacian=laplacian)
        assert_same(
            divided.filter(signals[:, :2], "heat:0.1", laplacian=laplacian), expected[:, :2]
        )
    expected = whole.filter(x[:, 0], "mexican-hat:2", method="chebyshev", add_loops=1)
    assert_same(divided.filter(signals[:, 0], "mexican-hat:2", add_loops=1), expected)
    assert_same(divided.propagate(signals, hops=3), whole.propagate(x, hops=3))


def test_a_directed_graph_propagates(client):
    whole, divided = both_graphs(*random_edges(), directed=True)
    x = np.random.default_rng(0).normal(size=whole.node_count)
    for operator in ("mean", "adjacency", "gcn"):
        expected = whole.propagate(x, operator, hops=2)
        assert_same(divided.propagate(da.from_array(x), operator, hops=2), expected)


def test_a_shuffled_grid_is_divided_along_a_short_line(client):
    _, graph = both_graphs(*grid_edges(shuffled=True))
    # A straight line has 120 nodes on its two sides, and ranges have nearly all 3,600.
    assert graph.boundary < 3 * 120


def test_a_step_sends_the_boundary_once(client, monkeypatch):
    _, divided = both_graphs(*random_edges(), division="ranges")
    fetched, fetch = [], divided._halo.fetch
    monkeypatch.setattr(divided._halo, "fetch", lambda term: fetched.append(term) or fetch(term))
    divided.filter(da.ones(400), "heat:2", degree=6).compute()
    assert len(fetched) == 6


def test_signals_are_cut_to_fit_a_workers_memory(client):
    whole, divided = both_graphs(*random_edges())
    divided._team.memory_per_task = 250_000
    x = np.random.default_rng(0).normal(size=(400, 5))
    y = divided.filter(da.from_array(x), "heat:2", degree=6)
    assert y.chunks[1] == (2, 2, 1)
    expected = whole.filter(x, "heat:2", method="chebyshev", degree=6)
    assert np.abs(y.compute() - expected).max() < 1e-12


def test_divided_rows_survive_a_worker(killing):
    whole, divided = both_graphs(*random_edges(), division="ranges")
    x = np.random.default_rng(0).normal(size=(whole.node_count, 2))
    killing("stage")
    y = divided.filter(da.from_array(x), "heat:2", degree=12)
    assert_same(y, whole.filter(x, "heat:2", method="chebyshev", degree=12))


def test_bad_tables_and_signals_are_named(client):
    def build(**columns):
        return sg.dask.Graph.from_edges(dd.from_pandas(pd.DataFrame(columns), npartitions=1))

    with pytest.raises(TypeError, match="integers from 0"):
        build(source=["a"], target=["b"])
    with pytest.raises(ValueError, match="negative"):
        build(source=[0], target=[-1])
    with pytest.raises(ValueError, match="not finite"):
        build(source=[0], target=[1], weight=[np.inf])
    graph = build(source=[0, 1], target=[1, 2])
    with pytest.raises(ValueError, match="shape"):
        graph.filter(da.ones(4), "heat:1")
    with pytest.raises(ValueError, match="NaN"):
        graph.propagate(da.full(3, np.nan)).compute()


def test_graded_weights_are_warned_of(client):
    edges = pd.DataFrame({"source": [0, 1], "target": [1, 2], "weight": [1, 1e-9]})
    _, graph = both_graphs(edges, 3)
    with pytest.warns(sg.SpectralWarning, match="orders of magnitude"):
        graph.filter(da.ones(3), "heat:1", laplacian="random-walk").compute()
