"""Tables of polars and Arrow. They become DataFrames of pandas, so that all follow one set of rules."""

import os
import sys
from typing import Any


def is_instance(value: object, module: str, *types: str) -> bool:
    """`isinstance`, without importing a package that the user has not."""
    found = sys.modules.get(module)
    return found is not None and isinstance(value, tuple(getattr(found, name) for name in types))


def is_columnar(value: object) -> bool:
    """Whether this is a table of polars or Arrow, which has named columns and no index."""
    return _is_polars(value) or is_instance(value, "pyarrow", "Table", "RecordBatch")


def _is_polars(value: object) -> bool:
    return is_instance(value, "polars", "DataFrame")


def opened(given: Any) -> Any:
    """The path of a Parquet file as its table. Anything else stays as it is."""
    if not (isinstance(given, str | os.PathLike) and os.fspath(given).endswith(".parquet")):
        return given
    import pandas as pd

    return pd.read_parquet(given)


def as_data_frame(given: Any) -> Any:
    """A table of polars or Arrow as a DataFrame of pandas. Anything else stays as it is."""
    if not is_columnar(given):
        return given
    try:
        import pandas as pd
    except ImportError as error:
        raise ImportError(
            "tables are joined by name through pandas; install it, or pass an array to go by order"
        ) from error
    if not _is_polars(given):
        return given.to_pandas()
    # Polars' own conversion would need Arrow too.
    frame = pd.DataFrame({column.name: column.to_numpy() for column in given})
    polars = sys.modules["polars"]
    categories = [
        column.name for column in given if column.dtype in (polars.Categorical, polars.Enum)
    ]
    frame = frame.astype(dict.fromkeys(categories, "category"))
    # A table that was made from a bare array has these headings, which name nothing.
    if given.columns == [f"column_{j}" for j in range(given.width)]:
        frame.columns = pd.RangeIndex(given.width)
    return frame


def like(given: Any, frame: Any) -> Any:
    """A DataFrame as a table of the `given` one's library, with its index as the first column.

    Neither library has complex numbers, so a frame of those stays as it is.
    """
    if any(dtype.kind == "c" for dtype in frame.dtypes):
        return frame
    columns = {frame.index.name or "node": frame.index.tolist()}
    columns |= {str(name): column.to_numpy() for name, column in frame.items()}
    return type(given)(columns) if _is_polars(given) else type(given).from_pydict(columns)
