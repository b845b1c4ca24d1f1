"""Bad input raises Python's errors, which name the cause in Python's terms."""

import logging

import numpy as np
import pandas as pd
import pytest
import spectral_gcn as sg

ONES = np.ones(34)
NAN = np.r_[np.nan, ONES[1:]]


@pytest.mark.parametrize(
    "work, error, words",
    [
        (lambda g: sg.Graph(None), TypeError, "NoneType"),
        (lambda g: sg.Graph(np.ones((3, 2))), ValueError, "square"),
        (lambda g: sg.Graph(np.ones((0, 0))), ValueError, "at least one node"),
        (lambda g: sg.Graph([[0, np.nan], [1, 0]], unweighted=True), ValueError, "NaN"),
        (lambda g: sg.Graph([["a"]]), TypeError, "real numbers"),
        (lambda g: sg.Graph([[1j]]), TypeError, "real numbers"),
        (lambda g: sg.Graph(np.eye(2), nodes=[1, "1"]), ValueError, "twice"),
        (lambda g: sg.Graph(np.eye(2), header=True), TypeError, "does not apply"),
        (lambda g: sg.Graph("karate", dircted=True), TypeError, "no option"),
        (lambda g: sg.Graph("absent.csv"), FileNotFoundError, "absent.csv"),
        (lambda g: sg.Graph(pd.DataFrame({"source": [1, None], "target": 2})), ValueError, "row 1"),
        (lambda g: sg.Graph(pd.DataFrame(np.eye(3))), ValueError, "edges or a matrix"),
        (lambda g: sg.Graph.from_edge_index([[0], [-1]]), ValueError, "index -1"),
        (lambda g: sg.Graph.from_edge_index([[0.5], [1]]), TypeError, "integers"),
        (lambda g: sg.Graph.from_edge_index([[0], [1]], [1, 2]), ValueError, "2 weights for 1"),
        (lambda g: sg.Graph.from_edge_index([[0], [2**50]]), MemoryError, "check the indices"),
        (lambda g: sg.Graph.knn(NAN[:, None]), ValueError, "NaN"),
        (lambda g: g.spectrum(0), ValueError, "at least 1"),
        (lambda g: g.spectrum(-1), ValueError, "out of range"),
        (lambda g: g.spectrum(1.5), TypeError, "integer"),
        (lambda g: g.spectrum(3, tol=np.nan), ValueError, "choose a `tol`"),
        (lambda g: g.spectrum(laplacian="--odd"), ValueError, '"--odd" is not one of'),
        (lambda g: g.spectrum().transform(ONES[1:]), ValueError, "34 nodes"),
        (lambda g: g.spectrum().transform(np.ones((34, 1, 1))), ValueError, "shape"),
        (lambda g: g.spectrum().inverse(NAN), ValueError, "NaN"),
        (lambda g: g.spectrum().convolve(ONES, np.ones((34, 2))), ValueError, "one signal"),
        (lambda g: g.filter(np.ones((34, 0)), "heat:1"), ValueError, "shape"),
        (lambda g: g.filter(np.ma.masked_equal(ONES, 1), "heat:1"), ValueError, "NaN"),
        (lambda g: g.filter(ONES * 1j, "heat:1"), TypeError, "`charge`"),
        (lambda g: g.filter(ONES, "warm"), ValueError, "malformed"),
        (lambda g: g.filter(ONES, None), TypeError, "response"),
        (lambda g: g.filter(ONES, [1, 2]), ValueError, "2 gains for 34"),
        (lambda g: g.filter(ONES, lambda value: np.nan), ValueError, "undefined"),
        (lambda g: g.filter(ONES, lambda value: "x"), TypeError, "real numbers"),
        (lambda g: g.filter(ONES, lambda value: 10.0**400), OverflowError, "range"),
        (lambda g: sg.train("karate", split="split.csv"), TypeError, "Dataset"),
        (lambda g: g.filter(ONES, lambda value: 1 // 0), ZeroDivisionError, "zero"),
        (
            lambda g: g.filter(pd.Series(ONES, range(1, 35)), "heat:1"),
            ValueError,
            'no node "34".*node "0"',
        ),
        (
            lambda g: g.filter(pd.Series(1, [0, *range(34)]), "heat:1"),
            ValueError,
            "more than one row",
        ),
        (lambda g: g.denoise(ONES * np.inf), ValueError, "infinit"),
        (lambda g: g.cluster(0), ValueError, "from 1 to 34"),
        (lambda g: sg.Graph("karate", nodes=[1]), TypeError, "the path of another"),
        (lambda g: sg.Graph("karate", source_column=0), TypeError, "`source_column` cannot be"),
        (lambda g: sg.Graph(np.eye(2), nodes={1, 2}), TypeError, "in order"),
        (
            lambda g: sg.Graph(pd.DataFrame({"a": [1], "b": 2}), nodes=[1, 2, 2]),
            ValueError,
            "twice",
        ),
        (lambda g: sg.Graph.from_edge_index([[2**64 - 1], [2**63]]), ValueError, "node|index"),
        (lambda g: sg.Dataset(g, split="random:60/20/20"), TypeError, "`train`"),
        (lambda g: sg.train("karate", runs=-1), ValueError, "`runs` cannot be"),
        (lambda g: g.cluster(99), ValueError, "99"),
        (lambda g: sg.Dataset(g, labels=[1, 2]), ValueError, "2 rows of labels"),
        (lambda g: sg.Dataset(g, features=NAN), ValueError, "NaN"),
        (lambda g: sg.Dataset(g, split={"train": [0], "test": [0]}), ValueError, "overlap"),
        (lambda g: sg.Dataset(g, split={"train": [34]}), ValueError, "no mask or positions"),
        (lambda g: sg.Dataset(g, split={"train": [0], "val": [1]}), ValueError, "validation"),
        (lambda g: sg.train(g), TypeError, "Dataset"),
        (lambda g: sg.train("karate", "gnn"), ValueError, "not one of"),
        (lambda g: sg.train("karate", epoch=3), TypeError, "no setting"),
        (lambda g: sg.train("karate", weight_decay=np.nan), ValueError, "`weight_decay`"),
        (lambda g: sg.train("karate", runs=0), ValueError, "run"),
    ],
)
def test_bad_input(karate, work, error, words):
    with pytest.raises(error, match=words):
        work(karate)


def test_a_files_name_is_not_taken_for_an_option(tmp_path):
    path = tmp_path / "edges --directed.csv"
    path.write_text("source,target,weight\n0,1,heavy\n")
    with pytest.raises(ValueError, match="edges --directed.csv"):
        sg.Graph(path)


def test_work_past_the_limit_is_refused(karate):
    with sg.limits(max_memory=1000), pytest.raises(MemoryError, match="with `k`"):
        karate.spectrum()
    assert len(karate.spectrum().eigenvalues) == 34


def test_warnings_point_at_the_caller_and_notes_are_logged(caplog):
    edges = pd.DataFrame({"source": [0, 1], "target": [1, 0], "weight": [1, 2]})
    with (
        caplog.at_level(logging.INFO, "spectral_gcn"),
        pytest.warns(sg.SpectralWarning, match=r"\(`merge` chooses\)") as caught,
    ):
        sg.Graph(edges)
    assert caught[0].filename == __file__
    assert "merged 1 repeated edge" in caplog.text
