import pytest


@pytest.fixture
def workplace(tmp_path, monkeypatch):
    """An empty folder to work in, and a program that has no encoder and does nothing by itself."""
    monkeypatch.chdir(tmp_path)
    for name in ("MKB_DATA", "MKB_SERVER", "MKB_TOKEN", "MKB_FUSION_MODEL", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    for name, value in {"MKB_ENCODER": "none", "MKB_AUTO_RETRAIN": "0", "TERM": "xterm"}.items():
        monkeypatch.setenv(name, value)
