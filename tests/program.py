"""Runs the built program, or the one that $MKB names."""

import contextlib
import json
import os
import subprocess
from pathlib import Path

import httpx

MKB = str(Path(os.environ.get("MKB", Path(__file__).parents[1] / "build/bin/mkb")).resolve())


def run(*arguments, code=0):
    done = subprocess.run([MKB, *arguments], capture_output=True, text=True, timeout=120, check=False)
    assert code in (done.returncode, None), done.stderr
    return done


def answer(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


class Server(httpx.Client):
    """A client of one `mkb serve`."""

    def __init__(self, process):
        self.process = process
        self.url = process.stdout.readline().strip()
        super().__init__(base_url=self.url, trust_env=False, timeout=120)

    def call(self, method, path, **arguments):
        response = self.request(method, f"/v1/{path}", **arguments)
        assert response.is_success, response.text
        return response.json()


@contextlib.contextmanager
def serving(*arguments, client=Server, launcher=()):
    """Serves the folder `kb`."""
    command = [*launcher, MKB, "serve", "--data", "kb", "--port", "0", "--quiet", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            with client(process) as server:
                yield server
        finally:
            process.terminate()
