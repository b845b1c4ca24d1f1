"""On a cluster of separate processes, one of which is killed in the middle of a task."""

import os
import signal
import sys

import cloudpickle
import dask.array as da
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
