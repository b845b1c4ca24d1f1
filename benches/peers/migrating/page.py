"""The rows of `docs/migrating.md`, whose code can be run. This needs none of the peers."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

PAGE = Path(__file__).resolve().parents[3] / "docs" / "migrating.md"


@dataclass
class Row:
    """The pieces of code in a row's first two cells."""

    their_code: list[str]
    our_code: list[str]
    #: The names that the code may use. What it assigns is added.
    scope: dict[str, Any] = field(default_factory=dict)
    has_run: set[str] = field(default_factory=set)

    def theirs(self, **names: Any) -> Any:
        """The value of the first cell's code, or a list if it has several pieces."""
        return self._run(self.their_code, names)

    def ours(self, **names: Any) -> Any:
        """The same for the second cell."""
        return self._run(self.our_code, names)

    def _run(self, pieces: list[str], names: dict[str, Any]) -> Any:
        self.scope.update(names)
        values = []
        for code in pieces:
            statement = ast.parse(code).body[0]
            if isinstance(statement, ast.Assign):
                name = ast.unparse(statement.targets[0])
                self.scope[name] = eval(ast.unparse(statement.value), self.scope)
                values.append(self.scope[name])
            else:
                values.append(eval(code, self.scope))
            self.has_run.add(code)
        return values[0] if len(values) == 1 else values


def rows() -> dict[str, Row]:
    """Every row below a table's header, by its first piece of code."""
    found = {}
    for table in re.findall(r"^\|-.*\n((?:\|.*\n)+)", PAGE.read_text("utf-8"), re.MULTILINE):
        for line in table.splitlines():
            theirs, ours = (re.findall("`(.+?)`", cell) for cell in line.split("|")[1:3])
            if not theirs or theirs[0] in found:
                raise ValueError(f"this row needs code of its own in its first cell: {line}")
            found[theirs[0]] = Row(theirs, ours)
    return found


Check = Callable[[Row], None]
#: Each row's check, by the row's first piece of code.
CHECKS: dict[str, Check] = {}


def checks(*keys: str) -> Callable[[Check], Check]:
    """Makes a function the check of the rows that start with these pieces of code."""

    def register(check: Check) -> Check:
        CHECKS.update(dict.fromkeys(keys, check))
        return check

    return register
