import numpy as np
import pandas as pd
import pytest
import spectral_gcn as sg


def test_each_point_may_have_its_own_sigma():
    weights = sg.Graph.knn([[0], [1], [3], [11]], 1, sigma="local").matrix().diagonal(1)
    assert np.allclose(weights, np.exp([-1, -2, -4]))


def test_the_cosine_ignores_lengths():
    graph = sg.Graph.knn([[1, 0], [4, 3], [0, 2]], 1, sigma=1, metric="cosine")
    assert np.allclose(graph.matrix().diagonal(1), np.exp([-0.04, -0.16]))


def test_a_column_that_swamps_the_others_is_named_and_can_be_standardised():
    values = np.random.default_rng(0).normal(size=(40, 3)) * [1, 500, 2]
    points = pd.DataFrame(values, columns=["age", "income", "height"])
    with pytest.warns(sg.SpectralWarning, match='"income" swamps.*`standardize`'):
        sg.Graph.knn(points, 20)
    expected = sg.Graph.knn((values - values.mean(0)) / values.std(0), 20).matrix()
    actual = sg.Graph.knn(points, 20, standardize=True).matrix()
    assert np.allclose(actual.toarray(), expected.toarray())


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"sigma": "wide"}, "local"),
        ({"metric": "manhattan"}, "cosine"),
        ({"geographic": True, "standardize": True}, "`geographic`"),
    ],
)
def test_bad_options_are_refused(options, words):
    with pytest.raises(ValueError, match=words):
        sg.Graph.knn([[1, 0], [4, 3], [0, 2]], 1, **options)


def test_a_charge_embeds_the_direction(spectral):
    expected = spectral("embed data/directed.csv --charge 0.25").to_numpy()
    actual = sg.Graph("data/directed.csv", directed=True).embed(2, charge=0.25)
    assert np.allclose(actual, expected[:, ::2] + 1j * expected[:, 1::2])
