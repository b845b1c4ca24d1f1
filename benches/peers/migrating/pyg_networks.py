"""The rows on PyTorch Geometric's networks. The same weights must give the same logits."""

import warnings
from functools import partial
from pathlib import Path
from typing import Any

import safetensors.torch
import spectral_gcn as sg
import torch
from torch_geometric.data import Data
from torch_geometric.nn import APPNP, ChebConv, GATConv, GCNConv, SAGEConv, SGConv, SSGConv, TAGConv
from torch_geometric.transforms import NormalizeFeatures

from .page import Row, checks
from .pyg_support import (
    CLASSES,
    FEATURES,
    LOGIT_TOLERANCE,
    gcn,
    loaded,
    pyg_scope,
    stack,
    weights_of,
)
from .support import differ, same


def scope(scratch: Path) -> dict[str, Any]:
    theirs = (APPNP, ChebConv, GCNConv, SGConv, NormalizeFeatures)
    return (
        pyg_scope(scratch)
        | {"safetensors": safetensors}
        | {thing.__name__: thing for thing in theirs}
    )


def their_logits(row: Row, network: Any, model: sg.Model, x: Any) -> Any:
    """What their `network` gives with the weights of our `model`."""
    network.load_state_dict(weights_of(model, row.scope["path"]))
    return network(x, row.scope["edge_index"])


def our_logits(row: Row, model: sg.Model) -> Any:
    return model.predict(row.scope["dataset"]).logits


def two_layers(row: Row) -> Any:
    return stack({"conv1": row.theirs(m=FEATURES, n=16), "conv2": row.theirs(m=16, n=CLASSES)})


@checks("GCNConv(m, n)", "ChebConv(m, n, K=3)", "SGConv(m, n, K=2)")
def layers(row: Row) -> None:
    model = row.ours()
    is_single = model.kind == "sgc"
    network = stack({"conv1": row.theirs(m=FEATURES, n=CLASSES)}) if is_single else two_layers(row)
    theirs = their_logits(row, network, model, row.scope["x"])
    same(our_logits(row, model), theirs, LOGIT_TOLERANCE)
    same(our_logits(row, loaded(network, row.scope["path"])), theirs, LOGIT_TOLERANCE)


@checks('ChebConv(m, n, K=3, normalization="rw", flow="target_to_source")')
def random_walk(row: Row) -> None:
    model = row.ours()
    network = two_layers(row)
    same(our_logits(row, model), their_logits(row, network, model, row.scope["x"]), LOGIT_TOLERANCE)
    assert is_refused(network, row.scope["path"], laplacian="random-walk")
    default_flow = network_of(partial(ChebConv, K=3, normalization="rw"), ["conv1", "conv2"], [16])
    differ(our_logits(row, model), their_logits(row, default_flow, model, row.scope["x"]))


@checks("APPNP(K=10, alpha=0.1)")
def page_rank(row: Row) -> None:
    model = row.ours()
    weights = sorted(weights_of(model, row.scope["path"]).items())
    first, second = (tensor for _, tensor in weights if tensor.ndim == 2)
    first_bias, second_bias = (tensor for name, tensor in weights if name.endswith("bias"))
    hidden = (row.scope["x"] @ first.T + first_bias).relu()
    theirs = row.theirs()(hidden @ second.T + second_bias, row.scope["edge_index"])
    same(our_logits(row, model), theirs, LOGIT_TOLERANCE)


@checks("NormalizeFeatures()(data).x")
def normalized_features(row: Row) -> None:
    signed = row.scope["x"]
    counts = signed.relu().floor()
    for x, is_as_rows in [
        (counts, True),
        (signed, False),
        (counts / 50, False),
        (counts + 1, False),
    ]:
        dataset = sg.Dataset(row.scope["g"], features=x, labels=row.scope["y"])
        model = row.ours(dataset=dataset)
        network = gcn()
        theirs = their_logits(row, network, model, row.theirs(data=Data(x.clone())))
        same(our_logits(row, model), theirs, LOGIT_TOLERANCE)
        by_rows = our_logits(row, loaded(network, row.scope["path"], scale_features="rows"))
        if is_as_rows:
            same(by_rows, theirs, LOGIT_TOLERANCE)
        else:
            differ(by_rows, theirs)


@checks("(x - x.mean(0)) / x.std(0, correction=0)")
def standardized_features(row: Row) -> None:
    for model in row.ours(), sg.train(row.scope["dataset"]):
        same(our_logits(row, model), their_logits(row, gcn(), model, row.theirs()), LOGIT_TOLERANCE)


@checks("model(x, edge_index).argmax(1)")
def labels(row: Row) -> None:
    named = sg.Dataset(
        row.scope["g"], features=row.scope["x"], labels=["cab"[y] for y in row.scope["y"]]
    )
    model = sg.train(named, scale_features="none")
    network = gcn()
    network.load_state_dict(weights_of(model, row.scope["path"]))
    theirs = [model.classes[position] for position in row.theirs(model=network)]
    assert row.ours(model=model, dataset=named).tolist() == theirs


def network_of(layer: Any, names: list[str], hidden: list[int]) -> Any:
    """A stack with random weights and biases."""
    widths = [FEATURES, *hidden, CLASSES]
    network = stack({name: layer(widths[i], widths[i + 1]) for i, name in enumerate(names)})
    for parameter in network.parameters():
        torch.nn.init.uniform_(parameter, -0.5, 0.5)
    return network


def is_refused(network: Any, path: Path, **settings: Any) -> bool:
    try:
        loaded(network, path, **settings)
    except ValueError:
        return True
    return False


@checks("safetensors.torch.save_file(model.state_dict(), path)")
def state_dicts(row: Row) -> None:
    path, inputs = row.scope["path"], (row.scope["x"], row.scope["edge_index"])
    one, two, four = ["conv"], ["conv1", "conv2"], ["inp", "middle", "late", "classifier"]
    for network in [
        network_of(GCNConv, four, [4, 5, 7]),
        network_of(partial(GCNConv, bias=False), one, []),
        network_of(partial(ChebConv, K=2, bias=False), ["up", "c9", "c10", "down"], [8, 8, 8]),
    ]:
        row.theirs(model=network)
        same(our_logits(row, row.ours()), network(*inputs), LOGIT_TOLERANCE)
    without_bias = network_of(partial(SGConv, K=3, bias=False), one, [])
    same(
        our_logits(row, loaded(without_bias, path, degree=3)),
        without_bias(*inputs),
        LOGIT_TOLERANCE,
    )

    assert is_refused(network_of(GCNConv, four, [8, 8, 8]), path)
    for layer in GATConv, SAGEConv, SGConv:
        assert is_refused(network_of(layer, two, [8]), path)
    unnormalized = network_of(partial(ChebConv, K=3, normalization=None), two, [8])
    assert is_refused(unnormalized, path, laplacian="combinatorial")

    for network, word in [
        (network_of(TAGConv, two, [8]), "TAGConv"),
        (unnormalized, "normalization"),
        (without_bias, "SGConv without a bias"),
        (network_of(partial(SSGConv, alpha=0.2, K=2), one, []), "SSGConv"),
        (network_of(partial(GCNConv, normalize=False), two, [8]), "normalize=False"),
    ]:
        with warnings.catch_warnings(record=True) as told:
            warnings.simplefilter("always")
            loaded(network, path, scale_features="none")
        assert any(word in str(warning.message) for warning in told), word
