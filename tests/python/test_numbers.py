"""Python gives the command's numbers, bit for bit."""

import numpy as np
import pandas as pd
import pytest
import spectral_gcn as sg
from numpy.testing import assert_allclose, assert_array_equal

KARATE = "data/karate.csv --signal data/karate-signal.csv"
CLUB = "data/karate.csv --labels data/karate-factions.csv"


@pytest.mark.parametrize("laplacian", ["normalized", "combinatorial", "random-walk"])
def test_fourier(spectral, karate, signal, laplacian):
    expected = spectral(f"fourier {KARATE} --laplacian {laplacian}")
    spectrum = karate.spectrum(laplacian=laplacian)
    assert_array_equal(spectrum.eigenvalues, expected.eigenvalue)
    assert_array_equal(spectrum.transform(signal), expected.faction)
    assert_allclose(spectrum.inverse(expected.faction[::-1]), signal, atol=1e-13)
    assert_allclose(spectrum.inverse(expected.reset_index()), signal.to_frame(), atol=1e-13)
    assert_allclose(karate.eigenvalues(laplacian=laplacian), expected.eigenvalue, atol=1e-13)


def test_a_charge_makes_it_complex(spectral):
    expected = spectral("fourier data/directed.csv --charge 0.25 --signal data/directed-signal.csv")
    spectrum = sg.Graph("data/directed.csv", directed=True).spectrum(charge=0.25)
    x = pd.read_csv("data/directed-signal.csv")
    coefficients = spectrum.transform(x)
    assert_array_equal(coefficients.to_numpy().real, expected.filter(like="_re"))
    assert_array_equal(coefficients.to_numpy().imag, expected.filter(like="_im"))
    assert_allclose(spectrum.inverse(coefficients), x.iloc[:, 1:], atol=1e-13)


@pytest.mark.parametrize("response", ["heat:2", "lowpass:0.5", "meyer:3"])
def test_filter(spectral, karate, signal, response):
    expected = spectral(f"filter {KARATE} --response {response}")
    pd.testing.assert_frame_equal(
        karate.filter(signal.to_frame(), response), expected, rtol=0, atol=0
    )


def test_functions_gains_and_banks(karate, signal):
    spectrum, exact = karate.spectrum(), karate.filter(signal, "heat:2", method="exact")
    for y in (
        karate.filter(signal, lambda value: np.exp(-2 * value), method="chebyshev", tol=1e-12),
        spectrum.filter(signal, lambda value: np.exp(-2 * value)),
        spectrum.filter(signal, np.exp(-2 * spectrum.eigenvalues)),
    ):
        assert_allclose(y, exact, atol=1e-11)
    bands = spectrum.filter(signal, "mexican-hat:4")
    assert_allclose(spectrum.filter(bands, "mexican-hat:4", synthesize=True).faction, signal)


def test_the_other_verbs(spectral, karate, signal):
    kernel = pd.read_csv("data/karate-kernel.csv")
    for ours, line in [
        (
            karate.spectrum().convolve(signal, kernel),
            f"convolve {KARATE} --kernel data/karate-kernel.csv",
        ),
        (karate.propagate(signal, hops=35), f"propagate {KARATE} --hops 35"),
        (karate.denoise(signal), f"denoise {KARATE}"),
        (karate.cluster(3, seed=2), "cluster data/karate.csv -k 3 --seed 2"),
        (karate.embed(3), "embed data/karate.csv -k 3"),
        (karate.matrix("gcn").toarray(), "matrix data/karate.csv --operator gcn"),
    ]:
        assert_array_equal(ours, spectral(line).squeeze(), err_msg=line)


def test_gaps_on_a_graph_of_neighbours(spectral, tmp_path):
    spectral("knn data/sensors.csv -k 6").to_csv(tmp_path / "g.csv")
    expected = spectral(
        "denoise --signal data/sensors-readings.csv --strength 2", tmp_path / "g.csv"
    )
    graph = sg.Graph.knn(pd.read_csv("data/sensors.csv").iloc[:, ::-1], 6)
    readings = pd.read_csv("data/sensors-readings.csv").convert_dtypes()
    assert readings.isna().any(axis=None)
    assert_allclose(graph.denoise(readings, strength=2).loc[expected.index], expected, rtol=1e-9)


def test_pandas_is_joined_by_name(karate, signal):
    expected, shuffled = (
        karate.filter(signal.to_numpy(), "heat:1"),
        signal.sample(frac=1, random_state=0),
    )
    for given in (shuffled, shuffled.rename(str), shuffled.rename(float), shuffled.to_dict()):
        assert_array_equal(karate.filter(given, "heat:1"), expected[shuffled.index])
    for name in ("node", "member"):
        y = karate.filter(
            shuffled.rename_axis(name).reset_index().sample(frac=1, random_state=1), "heat:1"
        )
        assert_array_equal(y.faction.sort_index(), expected)


def test_any_layout_in_memory(karate):
    x = np.random.default_rng(0).normal(size=(34, 6))
    for given in (
        np.asfortranarray(x),
        np.repeat(x, 2, 1)[:, ::2],
        x[::-1].copy()[::-1],
        x.tolist(),
    ):
        assert_array_equal(
            karate.filter(given, "heat:1", degree=9), karate.filter(x, "heat:1", degree=9)
        )


def test_training_and_prediction(spectral, club, tmp_path):
    line = f"train {CLUB} --model chebyshev --degree 3 --hidden 8,4 --layers 3 --no-bias --runs 2 --save"
    expected = spectral(line, tmp_path / "theirs.safetensors").drop(columns="seconds")
    model = sg.train(club, "chebyshev", degree=3, hidden=[8, 4], layers=3, no_bias=True, runs=2)
    assert_array_equal(pd.DataFrame(model.runs)[expected.columns], expected)
    model.save(tmp_path / "ours.safetensors")
    expected = spectral("predict data/karate.csv --load", tmp_path / "ours.safetensors")
    for copy in (model, sg.Model.load(tmp_path / "theirs.safetensors")):
        prediction = copy.predict(sg.Dataset(club.graph))
        assert prediction.labels.tolist() == expected.label.tolist()
        assert_array_equal(prediction.confidence, expected.confidence)


def test_compare(spectral, club):
    expected = spectral(f"compare {CLUB} --models bruna,gcn --epochs 10 --split random:50/20/30")
    ours = pd.DataFrame(sg.compare(club, ["bruna", "gcn"], epochs=10, split="random:50/20/30"))
    assert list(ours.columns) == ["model", *expected.columns]
    assert_array_equal(ours.test_accuracy, expected.test_accuracy)


def test_a_data_set_from_arrays_is_the_one_from_files(karate, tmp_path):
    import scipy.sparse

    x, y = karate.embed(4).clip(0), karate.cluster(2)
    part = np.array(["train", "validation", "test"])[np.arange(34) % 3]
    for name, values in {"features": x, "labels": y, "split": part}.items():
        pd.DataFrame(values).add_prefix("c").rename_axis("node").to_csv(tmp_path / f"{name}.csv")
    datasets = [
        sg.Dataset(karate, **{file.stem: file for file in tmp_path.iterdir()}),
        sg.Dataset(karate, features=x, labels=y, split=part),
        sg.Dataset(
            karate,
            features=scipy.sparse.csc_array(x),
            labels=dict(enumerate(y)),
            split={name: part == name for name in part},
        ),
        sg.Dataset(
            karate,
            features=pd.DataFrame(x)[::-1],
            labels=pd.Series(y * 1.0)[::-1],
            split={name: np.flatnonzero(part == name) for name in part},
        ),
    ]
    first, *others = (sg.train(dataset, epochs=5).predict(dataset) for dataset in datasets)
    for other in others:
        assert_array_equal(other.logits, first.logits)
        assert_array_equal(other.labels, first.labels)


def test_parts_and_labels_in_each_form():
    graph = sg.Graph(np.ones((4, 4)), nodes=range(4, 0, -1))
    labels = np.ma.array([5, 6, 7, 8], mask=[0, 0, 1, 0])
    for train in (
        [1, 0, 0, 1],
        pd.Index([1, 4]),
        pd.Series([4, 1]),
        pd.Series({1: True, 2: False, 4: True}),
    ):
        state = sg.Dataset(graph, labels=labels, split={"train": train})._inner.state()
        assert state["splits"][0][0][0] == ["train", None, None, "train"]
        assert state["labels"][0] == ["5", "6", None, "8"]
    with pytest.warns(sg.SpectralWarning, match="read as positions"):
        state = sg.Dataset(graph, split={"train": [0, 3]})._inner.state()
    assert state["splits"][0][0][0] == ["train", None, None, "train"]


@pytest.mark.filterwarnings("ignore:.*no better than the baseline")
def test_other_tasks(karate):
    rng = np.random.default_rng(0)
    pairs = sg.Graph(np.kron(np.eye(20), [[0, 1], [1, 0]]))
    for dataset, task, shape in [
        (sg.Dataset(pairs, graphs=np.arange(40) // 2, labels=[True, False] * 10), "graphs", (20,)),
        (
            sg.Dataset(karate, signals=rng.random((34, 40)), labels=["a", "b"] * 20),
            "signals",
            (40,),
        ),
        (sg.Dataset(karate, tags=rng.random((34, 3)) < 0.5), "nodes", (34, 3)),
    ]:
        prediction = sg.train(dataset, epochs=2).predict(dataset)
        labels = prediction.labels if prediction.tags is None else prediction.tags
        assert (dataset.task, len(prediction.examples), labels.shape) == (task, shape[0], shape)


def test_auto_picks_a_model(club):
    assert sg.train(club, "auto", budget=3, epochs=3, degree=2).settings["degree"] == 2
