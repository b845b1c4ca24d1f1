"""The columns of a filter bank in a pandas table. The library has the rule for their names."""

from collections.abc import Sequence
from typing import Any

from . import _native
from ._frames import is_instance


def result_names(names: Sequence[Any], count: int) -> list[str]:
    """The names of the `count` columns that a bank or its synthesis makes of those with `names`."""
    if count > len(names):
        # A Series may have no name. The command calls such a signal x0.
        signals = ["x0" if name is None else f"{name}" for name in names]
        return _native.band_names(signals, count // len(names))
    return _native.signal_names([str(name) for name in names], len(names) // count)


def in_band_order(table: Any) -> Any:
    """A DataFrame with each signal's bands side by side and in order. Anything else stays as it is."""
    if not is_instance(table, "pandas", "DataFrame"):
        return table
    names = [name if isinstance(name, str) else None for name in table.columns]
    return table.iloc[:, _native.band_order(names)]
