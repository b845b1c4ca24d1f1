"""Time spectral beside its peers, on the same input and cores, and print peer's time over ours."""

import argparse
import importlib
import tempfile
from pathlib import Path

# A suite is imported only when it runs, since some need the Python package built.
SUITES = [
    "dense",
    "reading",
    "formats",
    "filter",
    "neighbours",
    "lowest",
    "million",
    "solve",
    "growth",
    "surface",
    "clustering",
    "pictures",
    "quality",
    "scale",
    "disk",
    "training",
    "tasks",
    "package",
    "layers",
    "workers",
    "migrating",
]


def main() -> None:
    parser = argparse.ArgumentParser(prog="benches/peers.sh", description=__doc__)
    parser.add_argument("suite", choices=SUITES)
    inputs = (
        "files to use, not generated graphs; for million, solve and growth, names such as roads; "
        "for quality, the folder of the real data; for disk and workers, the names of their parts"
    )
    parser.add_argument("graphs", nargs="*", type=Path, help=inputs)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    suite = importlib.import_module(f".{arguments.suite}", __package__)
    with tempfile.TemporaryDirectory() as scratch:
        suite.run(arguments.graphs, Path(scratch), arguments.repeats)


# The workers of a cluster import this file too.
if __name__ == "__main__":
    main()
