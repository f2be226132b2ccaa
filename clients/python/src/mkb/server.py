"""A private server: it listens on loopback, wants a token that only its client has, and ends with this process."""

import os
import secrets
import shutil
import subprocess
import tempfile
import weakref
from pathlib import Path

from mkb.client import Client
from mkb.errors import Error
from mkb.frames import Library

# The pipe on standard input closes when this process ends, even if it is killed, as a notebook's kernel often is.
_STOP_WITH_PARENT = 'exec 3<&0; (read -r _ <&3; kill 0) >/dev/null 2>&1 & exec "$@"'

# A folder takes one server, and a notebook's cell is often run again.
_running: weakref.WeakValueDictionary[Path, "Server"] = weakref.WeakValueDictionary()


def _stop(process: "subprocess.Popen[str]") -> None:
    process.terminate()
    process.communicate()


class Server(Client):
    """A client with a server of its own. `serve` makes one."""

    def __init__(self, folder: Path, program: str, library: Library | None) -> None:
        self._token = secrets.token_urlsafe()
        with tempfile.NamedTemporaryFile("w") as tokens, tempfile.TemporaryFile("w+") as log:
            print("python", "write", self._token, file=tokens, flush=True)
            command = [program, "serve", "--data", str(folder), "--port", "0", "--tokens", tokens.name, "--quiet"]
            self._process = subprocess.Popen(
                ["/bin/sh", "-c", _STOP_WITH_PARENT, "sh", *command],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                start_new_session=True,  # interrupting a cell must not stop it
            )
            self._stop = weakref.finalize(self, _stop, self._process)
            assert self._process.stdout
            url = self._process.stdout.readline().strip()
            if not url:
                self._stop()
                log.seek(0)
                raise Error(f"mkb serve did not start: {log.read().strip()}")
        super().__init__(url, token=self._token, library=library)

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def review_url(self, source: str, target: str) -> str:
        """The address of the review page. It holds the token, which is good until this server stops."""
        return f"{super().review_url(source, target)}?token={self._token}"

    def close(self) -> None:
        """Stops the server, and waits until the folder is free."""
        super().close()
        self._stop()


def serve(
    folder: str | os.PathLike[str], *, program: str | os.PathLike[str] | None = None, library: Library | None = None
) -> Server:
    """Opens the knowledge base in a folder, which is made if it is missing. Asked again, it gives the same server.

    The program is `program`, or else $MKB, or else `mkb` on the PATH.
    """
    path = Path(folder).expanduser().resolve()
    server = _running.get(path)
    if server and server.running:
        server.library = library
        return server
    name = os.fspath(program or os.environ.get("MKB") or "mkb")
    found = shutil.which(name)
    if not found:
        raise Error(f"There is no program {name}. Install mkb, or give its path in $MKB or as program=.")
    server = _running[path] = Server(path, found, library)
    return server
