"""Graph filters and layers for PyTorch. It needs the extra `spectral-gcn[torch]`.

>>> import torch, spectral_gcn as sg
>>> coefficients = torch.tensor([1.0, -0.5, 0.1], requires_grad=True)
>>> sg.torch.filter(sg.Graph("karate"), torch.ones(34, 8), coefficients).sum().backward()
>>> coefficients.grad[0].item()
272.0
"""

from ._bases import chebyshev_coefficients
from ._bruna import BrunaConv, BrunaSplineConv
from ._chebyshev import ChebConv
from ._functional import filter, terms
from ._gcn import APPNP, GCNConv, SGConv
from ._kernels import clear_cache
from ._operator import Operator
from ._polynomial import BernsteinFilter, Chebyshev2Filter, GPRFilter, JacobiFilter, PolynomialConv
from ._transforms import AddLaplacianEigenvectorPE, AddRandomWalkPE

__all__ = [
    "APPNP",
    "AddLaplacianEigenvectorPE",
    "AddRandomWalkPE",
    "BernsteinFilter",
    "BrunaConv",
    "BrunaSplineConv",
    "ChebConv",
    "Chebyshev2Filter",
    "GCNConv",
    "GPRFilter",
    "JacobiFilter",
    "Operator",
    "PolynomialConv",
    "SGConv",
    "chebyshev_coefficients",
    "clear_cache",
    "filter",
    "terms",
]

# Pickles name a class by its module, and only this one is promised to stay.
for _name in __all__:
    globals()[_name].__module__ = __name__
