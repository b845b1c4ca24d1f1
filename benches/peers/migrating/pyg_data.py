"""The rows on PyTorch Geometric's data and matrices."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
import spectral_gcn as sg
import torch
from torch_geometric.data import Data
from torch_geometric.datasets import Amazon, Coauthor, Planetoid
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.transforms import AddLaplacianEigenvectorPE
from torch_geometric.utils import get_laplacian, to_scipy_sparse_matrix

from .page import Row, checks
from .pyg_support import LOGIT_TOLERANCE, edge_index_of, gcn, loaded, pyg_scope
from .support import NODES, adjacency, differ, same, two_components, with_signs_of

#: PyG's matrices are in single precision, and its eigenvectors lose some more digits.
MATRIX_TOLERANCE, VECTOR_TOLERANCE = 1e-6, 1e-4


def scope(scratch: Path) -> dict[str, Any]:
    theirs = (Data, Amazon, Coauthor, Planetoid, gcn_norm, get_laplacian, AddLaplacianEigenvectorPE)
    return pyg_scope(scratch) | {"root": str(scratch)} | {thing.__name__: thing for thing in theirs}


def same_data(dataset: sg.Dataset, data: Any, path: Path, scaling: str = "none") -> None:
    """The edges are equal, and so are the features and labels, as far as a network can tell."""
    edges = to_scipy_sparse_matrix(data.edge_index, num_nodes=data.num_nodes)
    assert abs(dataset.graph.matrix() - edges).max() == 0
    network = gcn(data.num_features, int(data.y.max()) + 1)
    model = loaded(network, path, scale_features=scaling)
    logits = network(data.x, data.edge_index)
    prediction = model.predict(dataset)
    same(prediction.logits, logits, LOGIT_TOLERANCE)
    same(model.score(dataset)["accuracy"], np.mean(prediction.labels == data.y.numpy()))


def same_test_part(dataset: sg.Dataset, data: Any, path: Path) -> None:
    model = loaded(gcn(data.num_features, int(data.y.max()) + 1), path)
    is_right = model.predict(dataset).labels == data.y.numpy()
    same(model.score(dataset, split_index=0)["accuracy"], is_right[data.test_mask.numpy()].mean())


def share_files(name: str, row: Row, folder: str) -> None:
    """Gives PyG the files that were fetched for us, so that it fetches none."""
    shutil.copytree(sg.download(name), Path(row.scope["root"], folder, "raw"))


@checks("Data(x, edge_index, y=y)")
def data_set(row: Row) -> None:
    data = row.theirs()
    same_data(row.ours(), data, row.scope["path"])
    same_data(row.ours(edge_index=data.edge_index.repeat(1, 2)), data, row.scope["path"])


@checks("data.train_mask")
def masks(row: Row) -> None:
    data = row.scope["data"]
    part = torch.arange(data.num_nodes) // 11
    data.train_mask, data.val_mask, data.test_mask = part == 0, part == 1, part == 2
    dataset = row.ours()
    model = sg.train(dataset)
    is_right = model.predict(dataset).labels == data.y.numpy()
    for name, mask in zip(("train", "validation", "test"), row.theirs(), strict=True):
        same(model.runs[0][f"{name}_accuracy"], is_right[mask.numpy()].mean())


@checks('Planetoid(root, "Cora")')
def cora(row: Row) -> None:
    _, dataset = row.ours()
    share_files("cora", row, "Cora")
    data = row.theirs()[0]
    same_data(dataset, data, row.scope["path"])
    same_test_part(dataset, data, row.scope["path"])


@checks('Amazon(root, "Photo")')
def photo_and_cs(row: Row) -> None:
    share_files("photo", row, "Photo")
    share_files("cs", row, "CS")
    for ours, theirs in zip(row.ours(), row.theirs(), strict=True):
        same_data(ours, theirs[0], row.scope["path"], "binary")


def _matrix(entries: Any) -> Any:
    return to_scipy_sparse_matrix(*entries)


@checks("gcn_norm(edge_index)")
def propagation(row: Row) -> None:
    for loops in (False, True):
        edge_index = edge_index_of(adjacency(loops=loops))
        theirs = _matrix(row.theirs(edge_index=edge_index))
        ours = row.ours(g=sg.Graph.from_edge_index(edge_index))
        if loops:
            differ(ours, theirs)
        else:
            same(ours, theirs, MATRIX_TOLERANCE)


@checks('get_laplacian(edge_index, normalization="sym")')
def laplacian(row: Row) -> None:
    first_is_isolated = scipy.sparse.block_diag([[[0]], adjacency(loops=True)], "csr")
    theirs = _matrix(row.theirs(edge_index=edge_index_of(first_is_isolated)))
    same(row.ours() + np.diag([1] + [0] * NODES), theirs, MATRIX_TOLERANCE)


@checks("AddLaplacianEigenvectorPE(k, is_undirected=True)(data)")
def positions(row: Row) -> None:
    def both(matrix: Any) -> tuple[Any, Any]:
        edge_index = edge_index_of(matrix)
        data = Data(edge_index=edge_index, num_nodes=matrix.shape[0])
        theirs = row.theirs(data=data).laplacian_eigenvector_pe
        return with_signs_of(row.ours(edge_index=edge_index), theirs), theirs

    same(*both(adjacency(loops=True)), VECTOR_TOLERANCE)
    differ(*both(two_components(adjacency())))
