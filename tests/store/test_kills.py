"""Kills the real program in the middle of its long work, and looks at what is left."""

import contextlib
import json
import random
import subprocess
import threading
import time
from pathlib import Path

import httpx
import pytest
from program import MKB, run, serving

pytestmark = pytest.mark.usefixtures("workplace")

FIELDS = [f"/{kind} {part}" for kind in ("bill", "ship", "home", "work") for part in ("city", "street", "phone", "zip")]


def schema(name, values=4):
    chance = random.Random(name)
    elements = [{"path": path, "values": [chance.randbytes(12).hex() for _ in range(values)]} for path in FIELDS]
    return {"id": name, "elements": elements}


def put_schemas(server, names, values=4):
    server.call("POST", "schemas", content="\n".join(json.dumps(schema(name, values)) for name in names))


@contextlib.contextmanager
def serving_until_killed():
    with serving() as server:
        yield server
        server.process.kill()


def check(folder):
    return run("check", "--verify-only", "--json", "--data", folder, code=None)


def test_a_killed_bulk_import_keeps_what_it_acknowledged():
    acknowledged = []
    for attempt, delay in enumerate((0.01, 0.04, 0.09)):
        with serving_until_killed() as server, contextlib.suppress(httpx.TransportError):
            for batch in range(100_000):
                names = [f"s{attempt}.{batch}.{n}" for n in range(20)]
                put_schemas(server, names)
                acknowledged += names
                if batch == 0:
                    threading.Timer(delay, server.process.kill).start()
        assert check("kb").returncode == 0
    with serving_until_killed() as server:
        for name in acknowledged:
            stored = server.call("GET", f"schemas/{name}")["elements"]
            assert [e["values"] for e in stored] == [e["values"] for e in schema(name)["elements"]]
        assert server.call("POST", "match", json={"source": acknowledged[0], "target": acknowledged[-1]})["matches"]


def test_a_killed_retraining_leaves_the_old_model_or_the_new():
    def scores(server):
        return server.call("POST", "match", json={"source": "new", "target": "all", "matrix": True})["matrix"]

    def retrain(server, until):
        job = server.call("POST", "jobs", json={"kind": "retrain"})["id"]
        while server.call("GET", f"jobs/{job}")["state"] not in until:
            time.sleep(0.001)

    with serving_until_killed() as server:
        names = [f"s{n}" for n in range(60)]
        put_schemas(server, [*names, "all", "new"])
        for name in names:
            server.call(
                "PUT", f"mappings/{name}/all", json={"correspondences": [{"source": f, "target": f} for f in FIELDS]}
            )
        old = scores(server)
        retrain(server, until=("running", "done"))
    with serving_until_killed() as server:
        survived = scores(server)
        retrain(server, until=("done",))
        new = scores(server)
    assert survived in (old, new)
    assert check("kb").returncode == 0
    with serving_until_killed() as server:
        assert scores(server) == new


def test_a_killed_backup_is_not_taken_for_a_store_and_can_be_repeated():
    command = [MKB, "backup", "copy", "--data", "kb"]
    with serving_until_killed() as server:
        put_schemas(server, [f"s{n}" for n in range(60)], values=200)
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as backup:
            while backup.poll() is None and not list(Path().glob("copy/.*/*/*.log")):
                time.sleep(0.001)
            backup.kill()
        if (refusal := check("copy")).returncode != 0:
            assert "There is no store" in refusal.stderr
            subprocess.run(command, check=True, timeout=60)
    assert json.loads(check("copy").stdout)["statistics"]["schemas"] == 60
    assert check("kb").returncode == 0
