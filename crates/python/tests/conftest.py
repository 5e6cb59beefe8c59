"""The synthetic shop of `fixtures`, and the command to compare with."""

import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import relsep

FIXTURES = Path(__file__).parents[3] / "fixtures"
SHOP = FIXTURES / "shop/tables"
TASK = {"target": "customer.churned", "cutoff": "customer.renewal"}
FLAGS = ["--target", "customer.churned", "--cutoff", "customer.renewal"]
COMMAND = Path(sys.executable).with_name("relsep")


def command(*args, status=0):
    done = subprocess.run([COMMAND, *map(str, args)], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stderr if status == 2 else done.stdout


def read(folder):
    return {path.stem: pd.read_csv(path) for path in sorted(folder.iterdir())}


@pytest.fixture
def shop():
    return read(SHOP)


@pytest.fixture(scope="session")
def model():
    return relsep.fit(read(SHOP), **TASK)


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """The command's model of the shop."""
    path = tmp_path_factory.mktemp("command") / "model.json"
    command("fit", SHOP, *FLAGS, "-o", path)
    return path
