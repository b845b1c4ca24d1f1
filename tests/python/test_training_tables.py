import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import spectral_gcn as sg
from numpy.testing import assert_allclose, assert_array_equal

TABLE = Path("tests/fixtures/table")
pytestmark = pytest.mark.filterwarnings("ignore::spectral_gcn.SpectralWarning")


def test_a_data_frame_gives_what_its_file_gives(karate):
    from_files = sg.Dataset(karate, features=TABLE / "features.csv", targets=TABLE / "dues.csv")
    features = pd.read_csv(TABLE / "features.csv").sample(frac=1, random_state=0)
    from_frames = sg.Dataset(karate, features=features, targets=pd.read_csv(TABLE / "dues.csv"))
    datasets = [from_files, from_frames, pickle.loads(pickle.dumps(from_frames))]
    first, *others = (sg.train(dataset, epochs=5).predict(dataset).values for dataset in datasets)
    assert first.shape == (34, 1)
    for other in others:
        assert_array_equal(other, first)


def test_a_model_scores_itself(karate):
    dues = pd.read_csv(TABLE / "dues.csv", index_col="node").dues
    dataset = sg.Dataset(karate, features=TABLE / "features.csv", targets=dues)
    model = sg.train(dataset, epochs=20)
    errors = pd.Series(model.predict(dataset).values[:, 0], dataset.examples) - dues
    assert (model.targets, model.classes) == (("dues",), ())
    assert_allclose(model.score(dataset)["rmse"], np.sqrt((errors**2).mean()), rtol=1e-6)


def test_a_mark_leaves_examples_unlabelled(karate):
    labels = [0, 1, -1] * 11 + [0]
    assert sg.train(sg.Dataset(karate, labels=labels, unlabelled=-1), epochs=1).classes == (0, 1)


def test_a_word_among_numbers_is_refused(karate):
    features = pd.DataFrame({"age": ["31"] * 33 + ["3l"]}, pd.Index(karate.nodes, name="node"))
    with pytest.raises(ValueError, match="3l"):
        sg.Dataset(karate, features=features)
    assert sg.Dataset(karate, features=features.astype("category")).task == "nodes"


def test_version_2_opens():
    dataset, model, values = pickle.loads((TABLE / "python-v2.pickle").read_bytes())
    assert_allclose(model.predict(dataset).values, values, atol=1e-3)
