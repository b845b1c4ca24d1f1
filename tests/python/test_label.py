"""From a few labels to all."""

import numpy as np
import pandas as pd
import pytest
import spectral_gcn as sg

LEADERS = "data/karate-leaders.csv"


def test_every_form_of_labels_gives_the_commands_answer(karate, spectral):
    printed = spectral(f"label data/karate.csv --labels {LEADERS} --probabilities")
    in_order = ["Mr. Hi", *[None] * 32, "Officer"]
    for given in (LEADERS, pd.read_csv(LEADERS), {33: "Officer", 0: "Mr. Hi"}, in_order):
        result = karate.label(given)
        assert result.labels.tolist() == printed.label.tolist()
        assert np.allclose(result.confidence, printed.confidence)
        assert np.allclose(result.probabilities, printed.iloc[:, 2:])
        assert result.classes == ("Mr. Hi", "Officer")
        assert (result.method, result.accuracy) == ("poisson", None)


def test_the_harmonic_solution_keeps_the_classes_types_and_invents_none():
    path = np.diag([1.0, 1.0, 1.0, 0.0], 1)
    with pytest.warns(sg.SpectralWarning, match="without a label"):
        result = sg.Graph(path + path.T).label({0: 7, 3: 9}, method="harmonic")
    assert result.labels.tolist() == [7, 7, 9, 9, None]
    assert np.allclose(result.probabilities[:, 1], [0, 1 / 3, 2 / 3, 1, np.nan], equal_nan=True)


def test_enough_labels_are_cross_validated(karate):
    result = karate.label(pd.read_csv("data/karate-factions.csv"))
    assert result.accuracy > 0.8
    assert result.majority_accuracy == 0.5


@pytest.mark.filterwarnings("ignore:.*no better than the baseline")
def test_it_is_compared_and_not_trained(karate, club):
    with pytest.warns(sg.SpectralWarning, match="mlp does not beat label"):
        rows = sg.compare(club, ["mlp", "label"], split="per-class:3/3", runs=1)
    assert [row["model"] for row in rows] == ["mlp", "label"]
    with pytest.raises(ValueError, match="no weights"):
        sg.train(club, "label")
    with pytest.raises(ValueError, match="harmonic, poisson"):
        karate.label(LEADERS, method="magic")
