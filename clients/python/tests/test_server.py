import signal
import subprocess
import sys
import time

import pandas as pd
import pytest

import mkb


def test_the_store_outlives_its_server(kb, tmp_path):
    kb.add("people", pd.DataFrame({"name": ["Ada"]}))
    assert mkb.serve(tmp_path / "store") is kb
    kb.close()
    with mkb.Client(kb.url) as client, pytest.raises(mkb.Error, match="No answer"):
        client.request("GET", "/v1/health")
    with mkb.serve(tmp_path / "store") as again:
        assert again.request("GET", "/v1/stats")["schemas"] == 1


def test_others_cannot_use_a_private_server(kb):
    with mkb.Client(kb.url) as stranger, pytest.raises(mkb.Error) as refusal:
        stranger.request("GET", "/v1/schemas")
    assert refusal.value.status == 401


def test_the_server_ends_with_a_killed_process(tmp_path):
    script = "import mkb, os, sys; kb = mkb.serve(sys.argv[1]); os.kill(os.getpid(), 9)"
    killed = subprocess.run([sys.executable, "-c", script, tmp_path], cwd=mkb.__path__[0] + "/..", check=False)
    assert killed.returncode == -signal.SIGKILL
    for _ in range(100):
        try:
            mkb.serve(tmp_path).close()
            return
        except mkb.Error:
            time.sleep(0.1)
    pytest.fail("the folder is still in use")


def test_a_failed_start_says_why(tmp_path):
    with pytest.raises(mkb.Error, match="no program"):
        mkb.serve(tmp_path, program=tmp_path / "missing")
    (tmp_path / "file").write_text("not a folder")
    with pytest.raises(mkb.Error, match="did not start.*file"):
        mkb.serve(tmp_path / "file")
