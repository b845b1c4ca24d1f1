import io
import os
import subprocess
from pathlib import Path

import pandas as pd
import pytest
import spectral_gcn as sg

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(autouse=True)
def in_the_checkout(monkeypatch):
    monkeypatch.chdir(ROOT)


@pytest.fixture
def spectral():
    """Runs the command, and gives what it prints as a table."""
    binary = os.environ.get("SPECTRAL", ROOT / "target" / "debug" / "spectral")

    def run(line, *more):
        done = subprocess.run(
            [binary, *line.split(), *more], capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stderr
        return pd.read_csv(io.StringIO(done.stdout), index_col=0)

    return run


@pytest.fixture
def karate():
    return sg.Graph("data/karate.csv")


@pytest.fixture
def signal():
    return pd.read_csv("data/karate-signal.csv", index_col=0).iloc[:, 0]


@pytest.fixture
def club(karate):
    return sg.Dataset(karate, labels=pd.read_csv("data/karate-factions.csv"))
