import os
from pathlib import Path

import pytest

import mkb


@pytest.fixture(autouse=True)
def program(monkeypatch):
    built = Path(__file__).parents[3] / "build/bin/mkb"
    monkeypatch.setenv("MKB", os.environ.get("MKB", str(built)))
    monkeypatch.setenv("MKB_ENCODER", "none")


@pytest.fixture
def kb(program, tmp_path):
    with mkb.serve(tmp_path / "store") as server:
        yield server
