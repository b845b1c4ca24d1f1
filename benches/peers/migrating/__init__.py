"""Runs the code of each row of `docs/migrating.md`, on both sides, and compares the answers.

Three data sets are fetched, unless the cache has them.
"""

import traceback
import warnings
from pathlib import Path

from . import pyg_data, pyg_networks, pygsp_rows, scipy_rows
from .page import CHECKS, rows

SECTIONS = (pygsp_rows, scipy_rows, pyg_data, pyg_networks)


def run(graphs: list[Path], scratch: Path, repeats: int) -> None:
    documented = rows()
    if unmatched := documented.keys() ^ CHECKS.keys():
        raise SystemExit(f"these have a row or a check, but not both: {sorted(unmatched)}")
    # A check that expects a warning asks for it.
    warnings.simplefilter("ignore")
    scopes = {section.__name__: section.scope for section in SECTIONS}
    failures = 0
    for key, row in documented.items():
        check = CHECKS[key]
        row.scope = scopes[check.__module__](scratch)
        try:
            check(row)
            assert row.has_run == {*row.their_code, *row.our_code}, "some of its code was not run"
            print(f"holds: {key}", flush=True)
        except (AssertionError, ValueError, RuntimeError):
            failures += 1
            print(f"FAILS: {key}\n{traceback.format_exc()}", flush=True)
    print(f"{len(documented) - failures} of {len(documented)} rows hold")
    if failures:
        raise SystemExit(1)
