"""What the layers share: their linear maps, their bias, and PyTorch Geometric's last keywords."""

import torch
from torch import Tensor, nn


class Glorot(nn.Linear):
    """A linear map that starts with Glorot's uniform weights."""

    def reset_parameters(self) -> None:
        nn.init.xavier_uniform_(self.weight)


class LazyGlorot(nn.LazyLinear, Glorot):
    """The same, with as many inputs as it first gets."""

    cls_to_become = Glorot


def glorot(in_channels: int, out_channels: int) -> nn.Linear:
    """W, without a bias. With −1 `in_channels`, the first call tells their number."""
    if in_channels < 0:
        return LazyGlorot(out_channels, bias=False)
    return Glorot(in_channels, out_channels, bias=False)


def zero_bias(channels: int, is_wanted: bool) -> nn.Parameter | None:
    return nn.Parameter(torch.zeros(channels)) if is_wanted else None


def plus(y: Tensor, bias: Tensor | None) -> Tensor:
    return y if bias is None else y + bias


def reset(bias: Tensor | None, *maps: nn.Linear) -> None:
    """Draws the `maps` anew, and clears the `bias`."""
    for linear in maps:
        linear.reset_parameters()
    if bias is not None:
        nn.init.zeros_(bias)


def flow_of(
    flow: str = "source_to_target", aggr: str = "add", node_dim: int = -2, **others: object
) -> str:
    """Which way values go along the edges, by the keywords of PyG's `MessagePassing`."""
    # That keyword only saves memory in PyG.
    if unknown := others.keys() - {"decomposed_layers"}:
        raise TypeError(f"the layer takes no `{min(unknown)}`")
    if aggr not in ("add", "sum"):
        raise ValueError(f"`aggr` is {aggr!r}, but a filter is a product with a matrix, which adds")
    if node_dim != -2:
        raise ValueError(f"`node_dim` is {node_dim}, and must be -2; move the nodes there")
    if flow not in ("source_to_target", "target_to_source"):
        raise ValueError(
            f'`flow` is {flow!r}, and must be "source_to_target" or "target_to_source"'
        )
    return flow
