"""The first generation, which learns its gains in the Fourier basis of one graph."""

import numpy as np
import torch
from torch import Tensor, nn

from .._graph import Graph, Spectrum
from ._layer import glorot, plus, reset, zero_bias

#: The starting gains fall from 1 to e⁻⁴ across the spectrum. With θ = 1 the filter would be the
#: identity, and the first steps would see nothing of the graph.
_START_DECAY = 4.0
#: The splines are cubic.
_SPLINE_DEGREE = 3


class BrunaConv(nn.Module):
    """U diag(θ) Uᵀ XW + b, with a gain θ for each frequency (Bruna et al. 2014).

    `spectrum` may hold only the lowest frequencies, and a `Graph` stands for all of its own. The
    basis is canonical, so it is no part of the `state_dict`. With `per_channel`, each output has
    its own θ.
    """

    eigenvalues: Tensor
    eigenvectors: Tensor
    mass: Tensor

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        spectrum: Spectrum | Graph,
        *,
        per_channel: bool = False,
        bias: bool = True,
    ) -> None:
        super().__init__()
        if isinstance(spectrum, Graph):
            spectrum = spectrum.spectrum()
        if not isinstance(spectrum, Spectrum) or spectrum._is_complex():
            raise TypeError("`spectrum` must be a Graph, or a Spectrum without a charge")
        # The random-walk basis, such as a mesh's, is orthonormal in the weights of a mass.
        mass = np.array(spectrum._inner.mass() or [1.0])[:, None]
        parts = {
            "eigenvalues": spectrum.eigenvalues,
            "eigenvectors": spectrum.eigenvectors,
            "mass": mass,
        }
        for name, values in parts.items():
            self.register_buffer(
                name, torch.tensor(values, dtype=torch.get_default_dtype()), persistent=False
            )
        self.lin = glorot(in_channels, out_channels)
        self.bias = zero_bias(out_channels, bias)
        start = self._start()
        self.theta = nn.Parameter(start[:, None].repeat(1, out_channels) if per_channel else start)

    def _places(self, eigenvalues: Tensor) -> Tensor:
        """Where these lie between 0 and the highest frequency, from 0 to 1."""
        highest = self.eigenvalues[-1].clamp(min=torch.finfo(self.eigenvalues.dtype).tiny)
        return (torch.as_tensor(eigenvalues).to(highest) / highest).clamp(0, 1)

    def _start(self) -> Tensor:
        return torch.exp(-_START_DECAY * self._places(self.eigenvalues))

    def reset_parameters(self) -> None:
        reset(self.bias, self.lin)
        self.theta.data.view(len(self.theta), -1).copy_(self._start()[:, None])

    def forward(self, x: Tensor) -> Tensor:
        u = self.eigenvectors
        if x.dim() < 2 or x.size(-2) != len(u):
            raise ValueError(
                f"the signals have the shape {tuple(x.shape)}, and need (…, {len(u)}, channels)"
            )
        theta = self.response().view(u.size(1), -1)
        return plus(u @ (theta * (u.T @ (self.mass * self.lin(x)))), self.bias)

    def response(self, eigenvalues: Tensor | None = None) -> Tensor:
        """θ at the layer's own `eigenvalues`. At others it is that of the nearest, for a picture."""
        if eigenvalues is None:
            return self.theta
        borders = (self.eigenvalues[1:] + self.eigenvalues[:-1]) / 2
        return self.theta[torch.bucketize(torch.as_tensor(eigenvalues).to(borders), borders)]

    def extra_repr(self) -> str:
        return f"frequencies={len(self.eigenvalues)}"


class BrunaSplineConv(BrunaConv):
    """Bruna's layer with gains Bθ, where B's columns are cubic B-splines of λ (Henaff et al. 2015).

    A smooth response makes a filter that decays with distance, and θ is short whatever n is.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        spectrum: Spectrum | Graph,
        control_points: int = 16,
        *,
        per_channel: bool = False,
        bias: bool = True,
    ) -> None:
        if control_points <= _SPLINE_DEGREE:
            raise ValueError(f"there are {control_points} `control_points`, and a cubic needs 4")
        self.control_points = control_points
        super().__init__(in_channels, out_channels, spectrum, per_channel=per_channel, bias=bias)

    def _knots(self) -> Tensor:
        """They divide 0…1 evenly, and go on in the same steps past both ends."""
        steps = torch.arange(-_SPLINE_DEGREE, self.control_points + 1).to(self.eigenvalues)
        return steps / (self.control_points - _SPLINE_DEGREE)

    def _start(self) -> Tensor:
        # A spline peaks at the middle one of its five knots.
        return torch.exp(-_START_DECAY * self._knots()[2:-2])

    def response(self, eigenvalues: Tensor | None = None) -> Tensor:
        """g(λ), by default at the layer's own `eigenvalues`. Past the highest it is constant."""
        places = self._places(self.eigenvalues if eigenvalues is None else eigenvalues)
        knots = self._knots()
        distances = (places[..., None] - knots[2:-2]).abs() / (knots[1] - knots[0])
        splines = ((2 - distances).relu() ** 3 - 4 * (1 - distances).relu() ** 3) / 6
        return splines @ self.theta
