"""PyTorch's tensors on their way in and out. PyTorch is never imported for this."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._frames import is_instance


def is_tensor(value: object) -> bool:
    return is_instance(value, "torch", "Tensor")


def unwrapped(tensor: Any) -> Any:
    """The plain tensor inside PyTorch Geometric's `EdgeIndex`. Any other stays as it is."""
    return tensor.as_tensor() if hasattr(tensor, "as_tensor") else tensor


def untensored(given: Any) -> Any:
    """A tensor of any device and layout as an array. Anything else stays as it is."""
    if not is_tensor(given):
        return given
    torch = sys.modules["torch"]
    if given.requires_grad and torch.is_grad_enabled():
        raise TypeError(
            "this would lose the tensor's gradient; pass it with .detach(), or use sg.torch.filter, "
            "with sg.torch.chebyshev_coefficients for a response"
        )
    if given.dtype == torch.bfloat16:
        given = given.float()
    return unwrapped(given).to_dense().numpy(force=True)


def tensor_like(given: Any, values: NDArray[Any]) -> Any:
    """The `values` as a tensor if the `given` is one, on its device and in its precision."""
    if not is_tensor(given):
        return values
    torch = sys.modules["torch"]
    result = torch.from_numpy(np.require(values, requirements="W"))
    if result.dtype == torch.bool:
        return result.to(given.device)
    has_precision = given.is_floating_point() or given.is_complex()
    dtype = given.dtype if has_precision else torch.get_default_dtype()
    if result.is_complex():
        dtype = torch.promote_types(dtype, torch.complex64)
    return result.to(given.device, dtype)
