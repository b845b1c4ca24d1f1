"""PyTorch Geometric's `Data`, in and out."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._frames import is_instance
from ._jobs import tell
from ._names import labels_of
from ._tensors import untensored

#: PyG's name for the mask of each part of a split.
_MASKS = {"train": "train_mask", "validation": "val_mask", "test": "test_mask"}


def is_data(value: object) -> bool:
    """Whether this is a `Data`, or a `Batch` of them."""
    return is_instance(value, "torch_geometric.data", "Data")


def as_data(source: Any) -> Any:
    """One of PyG's data sets, or a list of graphs, as one `Data`. Anything else stays as it is."""
    is_list = isinstance(source, list | tuple) and len(source) > 0 and is_data(source[0])
    if not is_list and not is_instance(source, "torch_geometric.data", "Dataset"):
        return source
    from torch_geometric.data import Batch

    return source[0] if len(source) == 1 else Batch.from_data_list(list(source))


def edge_index_of(data: Any) -> Any:
    """A `Data`'s pairs of indices, with a word on what else it says of its edges."""
    if data.edge_index is None:
        raise ValueError(
            "the Data has no `edge_index`; for a mesh use Graph.from_mesh(data.pos, data.face.T)"
        )
    if "edge_type" in data:
        tell([(True, "`edge_type` is ignored; typed edges come from a file, by `relation_column`")])
    if data.edge_attr is not None and data.edge_weight is None:
        may_be_weights = data.edge_attr.numel() == data.num_edges
        tell([(may_be_weights, "`edge_attr` is ignored; weights go in `edge_weight`")])
    return data.edge_index


def parts_of(data: Any) -> dict[str, Any]:
    """What a `Data` holds besides its graph, as the keywords of `Dataset`."""
    parts = {"features": untensored(data.x), "graphs": untensored(data.batch)}
    y = untensored(data.y)
    if data.batch is not None:
        parts["task"] = "nodes" if y is not None and len(y) == data.num_nodes else "graphs"
    if y is not None:
        has_columns = y.ndim == 2 and y.shape[1] > 1
        if has_columns and np.isin(y, (0, 1)).all():
            parts["tags"] = y
        else:
            parts["targets" if has_columns or y.dtype.kind == "f" else "labels"] = y
    masks = {part: untensored(data[name]) for part, name in _MASKS.items() if name in data}
    return parts | {"split": masks or None}


def data_of(graph: _native.Graph, adjacency: _native.Triplets) -> Any:
    """A `Data` with each edge in both directions unless it has one, and with weights if any differ."""
    import torch
    from torch_geometric.data import Data

    if graph.areas() is not None:
        tell(
            [
                (
                    True,
                    "a Data has no place for a mesh's areas, so it keeps only the cotangent weights",
                )
            ]
        )
    sources, targets, weights = adjacency
    data = Data(
        edge_index=torch.from_numpy(np.stack([sources, targets])), num_nodes=graph.node_count()
    )
    if (weights != 1).any():
        data.edge_weight = _floats(weights)
    return data


def fill(data: Any, state: dict[str, tuple[Any, ...]]) -> None:
    """Adds the parts in a data set's `state`. Classes become numbers, in the order of `classes`."""
    import torch

    if foreign := state.keys() & {"table", "signals", "events", "relations"}:
        what = "features with gaps or categories" if "table" in foreign else min(foreign)
        raise ValueError(f"the data set has {what}, which a Data has no place for")
    if "features" in state:
        data.x = _floats(_dense(*state["features"]))
    if "graphs" in state:
        numbers: dict[str, int] = {}
        data.batch = torch.tensor(
            [numbers.setdefault(name, len(numbers)) for name in state["graphs"][0]]
        )
    if "labels" in state:
        words = state["labels"][0]
        data.classes = sorted(labels_of(list({word for word in words if word is not None})))
        numbers = {str(label): number for number, label in enumerate(data.classes)}
        data.y = torch.tensor([numbers.get(word, -1) for word in words])
    if "tags" in state:
        data.y = _floats(_dense(*state["tags"]))
    if "targets" in state:
        data.y = _floats(state["targets"][1])
    splits = np.array([words for words, _ in state["splits"][0]], object).T
    for part, name in _MASKS.items() if splits.size else ():
        data[name] = torch.from_numpy(np.ascontiguousarray(splits == part)).squeeze(1)


def _floats(values: NDArray[Any]) -> Any:
    import torch

    return torch.tensor(values, dtype=torch.get_default_dtype()).contiguous()


def _dense(table: tuple[Any, list[str]]) -> NDArray[Any]:
    """A table of a data set's state, which is always sparse, as an array."""
    (shape, (rows, columns, entries)), _ = table
    dense = np.zeros(shape)
    dense[rows, columns] = entries
    return dense
