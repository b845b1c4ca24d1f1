import numpy as np
import pandas as pd
import pytest
import spectral_gcn as sg


@pytest.mark.parametrize(
    "keywords", [{"objective": "cut"}, {"resolution": 0.5}, {"balance": 0.1}, {"seed": 3}]
)
def test_each_option_gives_the_commands_clusters(spectral, keywords):
    flags = " ".join(f"--{name} {value}" for name, value in keywords.items())
    expected = spectral(f"cluster data/karate.csv -k 3 {flags}").cluster
    assert sg.Graph("data/karate.csv").cluster(3, **keywords).tolist() == expected.tolist()


def test_a_summary_joins_labels_by_name():
    graph = sg.Graph(pd.DataFrame({"source": list("abacded"), "target": list("bccdeff")}))
    labels = pd.Series({"f": 7, "c": 7, "b": 5, "a": 5})
    first, second = sg.summarize_clusters(graph, np.array([0, 0, 0, 1, 1, 1]), labels)
    assert first == {
        "cluster": 0,
        "size": 3,
        "volume": 7,
        "conductance": 1 / 7,
        "leaders": ["a", "b", "c"],
        "class": 5,
        "share": 2 / 3,
        "classes": {5: 2, 7: 1},
    }
    assert second["classes"] == {7: 1}


def test_refusals_name_the_keyword():
    with pytest.raises(ValueError, match="`balance` needs the number of parts; give `k`"):
        sg.Graph("karate").cluster(balance=0.1)
