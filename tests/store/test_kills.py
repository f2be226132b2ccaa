"""Kills the real program in the middle of its long work, and looks at what is left."""

import contextlib
import http.client
import json
import os
import random
import subprocess
import threading
import time
from pathlib import Path

import pytest

MKB = str(Path(os.environ.get("MKB", Path(__file__).parents[2] / "build/bin/mkb")).resolve())
FIELDS = [f"/{kind} {part}" for kind in ("bill", "ship", "home", "work") for part in ("city", "street", "phone", "zip")]


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("MKB_DATA", "MKB_SERVER", "MKB_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("MKB_ENCODER", "none")
    monkeypatch.setenv("MKB_AUTO_RETRAIN", "0")


def schema(name, values=4):
    chance = random.Random(name)
    elements = [{"path": path, "values": [chance.randbytes(12).hex() for _ in range(values)]} for path in FIELDS]
    return {"id": name, "elements": elements}


class Server:
    def __init__(self, process):
        self.process = process
        self.connection = http.client.HTTPConnection(
            process.stdout.readline().strip().removeprefix("http://").strip("/")
        )

    def call(self, method, path, body=None):
        self.connection.request(method, f"/v1/{path}", body if isinstance(body, str | None) else json.dumps(body))
        response = self.connection.getresponse()
        text = response.read()
        assert response.status < 300, text
        return text

    def json(self, method, path, body=None):
        return json.loads(self.call(method, path, body))

    def put_schemas(self, names, values=4):
        self.call("POST", "schemas", "\n".join(json.dumps(schema(name, values)) for name in names))


@contextlib.contextmanager
def serving():
    """A server that is always ended by SIGKILL."""
    command = [MKB, "serve", "--data", "kb", "--port", "0", "--quiet"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            server = Server(process)
            with contextlib.closing(server.connection):
                yield server
        finally:
            process.kill()


def check(folder):
    command = [MKB, "check", "--verify-only", "--json", "--data", folder]
    return subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)


def test_a_killed_bulk_import_keeps_what_it_acknowledged():
    acknowledged = []
    for attempt, delay in enumerate((0.01, 0.04, 0.09)):
        with serving() as server, contextlib.suppress(OSError, http.client.HTTPException):
            for batch in range(100_000):
                names = [f"s{attempt}.{batch}.{n}" for n in range(20)]
                server.put_schemas(names)
                acknowledged += names
                if batch == 0:
                    threading.Timer(delay, server.process.kill).start()
        assert check("kb").returncode == 0
    with serving() as server:
        for name in acknowledged:
            stored = server.json("GET", f"schemas/{name}")["elements"]
            assert [e["values"] for e in stored] == [e["values"] for e in schema(name)["elements"]]
        assert server.json("POST", "match", {"source": acknowledged[0], "target": acknowledged[-1]})["matches"]


def test_a_killed_retraining_leaves_the_old_model_or_the_new():
    def scores(server):
        return server.json("POST", "match", {"source": "new", "target": "all", "matrix": True})["matrix"]

    def retrain(server, until):
        job = server.json("POST", "jobs", {"kind": "retrain"})["id"]
        while server.json("GET", f"jobs/{job}")["state"] not in until:
            time.sleep(0.001)

    with serving() as server:
        names = [f"s{n}" for n in range(60)]
        server.put_schemas([*names, "all", "new"])
        for name in names:
            server.call(
                "PUT", f"mappings/{name}/all", {"correspondences": [{"source": f, "target": f} for f in FIELDS]}
            )
        old = scores(server)
        retrain(server, until=("running", "done"))
    with serving() as server:
        survived = scores(server)
        retrain(server, until=("done",))
        new = scores(server)
    assert survived in (old, new)
    assert check("kb").returncode == 0
    with serving() as server:
        assert scores(server) == new


def test_a_killed_backup_is_not_taken_for_a_store_and_can_be_repeated():
    command = [MKB, "backup", "copy", "--data", "kb"]
    with serving() as server:
        server.put_schemas([f"s{n}" for n in range(60)], values=200)
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as backup:
            while backup.poll() is None and not list(Path().glob("copy/.*/*/*.log")):
                time.sleep(0.001)
            backup.kill()
        if (refusal := check("copy")).returncode != 0:
            assert "There is no store" in refusal.stderr
            subprocess.run(command, check=True, timeout=60)
    assert json.loads(check("copy").stdout)["statistics"]["schemas"] == 60
    assert check("kb").returncode == 0
