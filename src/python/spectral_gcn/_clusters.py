"""The description of clusters."""

from typing import Any

from . import _native
from ._graph import Graph
from ._jobs import call
from ._names import per_row, texts


def summarize_clusters(graph: Graph, clusters: Any, labels: Any = None) -> list[dict[str, Any]]:
    """A row for each cluster: its `size`, `volume`, `conductance` and `leaders`.

    `clusters` numbers each node's cluster from 0, as `Graph.cluster` does. With known `labels`, a
    row also has the commonest `class`, its `share`, and in `classes` the nodes of each class.

    >>> graph = Graph("karate")
    >>> [row["leaders"][0] for row in summarize_clusters(graph, graph.cluster(2))]
    [0, 33]
    """
    numbers = per_row(clusters, graph._rows, "clusters")
    if any(number is None for number in numbers):
        raise ValueError("every node needs a cluster")
    known = [None] * len(numbers) if labels is None else per_row(labels, graph._rows, "labels")
    names = texts(known)
    label_called = dict(zip(names, known, strict=True))
    rows = []
    for number, found in enumerate(call(_native.summarize_clusters, graph._inner, numbers, names)):
        row = {"cluster": number} | {key: found[key] for key in ("size", "volume", "conductance")}
        row["leaders"] = [graph.nodes[node] for node in found["leaders"]]
        if labels is not None:
            classes = {label_called[name]: nodes for name, nodes in found["classes"]}
            row |= {"class": next(iter(classes), None), "share": found["share"], "classes": classes}
        rows.append(row)
    return rows
