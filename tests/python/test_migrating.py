"""`docs/migrating.md` and its checks list the same rows. `benches/peers.sh migrating` runs them."""

import ast
import runpy
from pathlib import Path

SUITE = Path("benches/peers/migrating")


def test_every_row_has_one_check():
    # The checks import the other tools, so they are read and not run.
    checked = [
        key.value
        for file in SUITE.glob("*.py")
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "checks"
        for key in node.args
    ]
    rows = runpy.run_path(str(SUITE / "page.py"))["rows"]()
    assert rows
    assert sorted(checked) == sorted(rows)
