"""Graphs, filters and experiments on a Dask cluster. It needs the extra `spectral-gcn[dask]`.

`Graph` divides one graph's rows among the workers. For `filter` and `compare`, each worker holds a
whole graph, and signals or models are spread.
"""

from ._copies import compare, filter
from ._graph import Graph

__all__ = ["Graph", "compare", "filter"]
