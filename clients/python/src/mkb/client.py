"""The calls to a running server."""

import os
import warnings
from collections import defaultdict
from http import HTTPStatus
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypeVar
from urllib.parse import quote

import httpx

from mkb import frames
from mkb.decisions import Decided, Json, Pairs, decided_in, overwritten, pairs_json, read_pairs
from mkb.errors import ConflictError, Error, MisfitWarning
from mkb.frames import Frame, Library

Data: TypeAlias = Frame | str | os.PathLike[str]
"""A frame, or a file's path."""

Schema: TypeAlias = Data
"""The same, or a stored schema's id. A string is a path if there is such a file."""

Method: TypeAlias = Literal["auto", "basic", "mkb", "combination", "lsd"]

_Self = TypeVar("_Self", bound="Client")

_PROFILED_ROWS = 100_000  # far more than the server keeps
_MATCH_COLUMNS = {"source": str, "target": str, "decision": str, "score": float, "reason": str}


def _route(*parts: str) -> str:
    return "/" + "/".join(quote(part, safe="") for part in parts)


def _upload(data: Data, options: Json, *, whole: bool = False) -> Json:
    """The arguments of a request that sends a frame or a file."""
    if isinstance(data, str | os.PathLike):
        return {"content": Path(data).read_bytes(), "params": {"filename": Path(data).name} | options}
    if not frames.library_of(data):
        raise TypeError(f"Expected a pandas or Polars DataFrame or a file's path, not a {type(data).__name__}.")
    rows = data if whole else data[:: len(data) // _PROFILED_ROWS + 1]
    return {"content": frames.to_csv(rows), "params": frames.CSV_OPTIONS | options}


def _is_stored(schema: Schema) -> bool:
    return isinstance(schema, str) and "/" not in schema and not os.path.isfile(schema)


class Client:
    """A connection to `mkb serve`. Every failure of a call is an `Error`.

    A call that is given a frame answers with a frame of the same library. Others answer with one of `library`, which by
    default is pandas if that is installed. Elements are named by path, or a table's columns by their names.
    """

    def __init__(self, url: str, *, token: str | None = None, library: Library | None = None) -> None:
        self.url = url.rstrip("/")
        self.library = library
        self._seen: defaultdict[tuple[str, str], Decided] = defaultdict(lambda: decided_in({}))
        self._http = httpx.Client(
            base_url=self.url,
            headers={"Authorization": f"Bearer {token}"} if token else {},
            timeout=httpx.Timeout(600, connect=10),
            # Data for a server on this machine must not leave it through a proxy that the environment names.
            trust_env=httpx.URL(self.url).host not in ("127.0.0.1", "localhost", "::1"),
        )

    def close(self) -> None:
        self._http.close()

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def request(self, method: str, path: str, **arguments: Any) -> Any:
        """Calls any route, with the arguments of `httpx.request`. Answers with its JSON, or else its text."""
        try:
            response = self._http.request(method, path, **arguments)
        except httpx.TransportError as error:
            raise Error(f"No answer from {self.url} ({error}). Check that mkb serve is running there.") from error
        is_json = response.headers.get("Content-Type", "").partition(";")[0].endswith(("/json", "+json"))
        body = response.json() if is_json else response.text
        if response.is_success:
            return body
        detail = body.get("detail") if isinstance(body, dict) else None
        raise Error(detail or f"{self.url} answered {response.status_code}.", response.status_code)

    def add(self, schema_id: str, data: Data, **options: str | int | bool) -> Json:
        """Stores a frame or a file as a schema, or as its next version, and answers with what was read and guessed.

        The options are `format`, `root`, `main`, `delimiter`, `encoding`, `header_row` and `masked`.
        """
        return dict(self.request("PUT", _route("v1", "schemas", schema_id), **_upload(data, options)))

    def match(self, source: Schema, target: Schema, *, method: Method = "auto", **options: Any) -> Frame:
        """The proposal, in the source's order: a row for each pair, and for each element that gets no target.

        The columns are `source`, `target`, `decision`, `score` and `reason`. Nothing is stored.
        The options are those of POST /v1/match, such as `precision`, `one_to_one` and `constraints`.
        """
        matches = self._match(source, target, {"method": method, "explain": True, **options})["matches"]
        parents = {match["source"].rpartition("/")[0] for match in matches}
        rows: list[tuple[object, ...]] = []
        for match in matches:
            candidates = {candidate["target"]: candidate for candidate in match["candidates"]}
            for path in match["targets"] or ([] if match["source"] in parents else [None]):
                candidate = candidates.get(path, {})
                reason = candidate.get("explanation", {}).get("reason")
                rows.append((match["source"], path, match["decision"], candidate.get("score"), reason))
        return frames.from_rows(rows, _MATCH_COLUMNS, self._library_for(source, target))

    def similarity(self, source: Schema, target: Schema, *, method: Method = "auto", **options: Any) -> Frame:
        """The score of every pair: a row for each source element and a column for each target.

        The source elements are the index of a pandas frame, and the column `source` of a Polars one.
        """
        matrix = self._post_match(source, target, {"method": method, "matrix": True, **options})["matrix"]
        library = self._library_for(source, target)
        rows = [[path, *map(float, scores)] for path, scores in zip(matrix["rows"], matrix["values"], strict=True)]
        frame = frames.from_rows(rows, {"source": str} | dict.fromkeys(matrix["columns"], float), library)
        return frame.set_index("source") if library == "pandas" else frame

    def decisions(self, source: str, target: str) -> Frame:
        """What is stored for two schemas: `source`, `target`, and a `decision` of "confirmed" or "rejected"."""
        decided = self._seen[source, target] = decided_in(self._mapping(source, target))
        rows = [(path, other, decision) for path in decided for decision, other in sorted(decided[path], key=str)]
        return frames.from_rows(rows, {"source": str, "target": str, "decision": str}, self._library_for())

    def confirm(self, source: str, target: str, pairs: Pairs) -> None:
        """Stores, for each source element in `pairs`, its targets or that it has none. The next match learns from it.

        Raises ConflictError, and stores nothing, if that would replace a decision which `match` and `decisions` have
        not shown to this client.
        """
        read = read_pairs(pairs)
        unmatched = [path for path, other in read if not other]
        self._patch(source, target, {"correspondences": pairs_json(read), "unmatched": unmatched})

    def reject(self, source: str, target: str, pairs: Pairs) -> None:
        """Stores that these pairs are wrong, so that they are not proposed again. Conflicts are as in `confirm`."""
        self._patch(source, target, {"rejected": pairs_json(read_pairs(pairs))})

    def apply(self, source: str, target: str, data: Data, **options: str | int) -> Frame:
        """Turns a frame or a CSV file of the source's shape into a frame with the target's columns, all as text.

        Raises Error while a column is undecided. Warns of values that break the target's type or enumeration, and of
        a file's rows that were left out. The options are `target_table`, and for a file those of `add`.
        """
        route = _route("v1", "mappings", source, target, "apply")
        report = self.request("POST", route, **_upload(data, {"raw": True, **options}, whole=True))
        for misfit in report["violations"]:
            examples = ", ".join(f"{example['value']!r} in row {example['row']}" for example in misfit["examples"])
            message = f"{misfit['target']}: {misfit['problem']} ({misfit['count']} in all): {examples}"
            warnings.warn(message, MisfitWarning, stacklevel=2)
        for note in report["notes"]:
            warnings.warn(note, MisfitWarning, stacklevel=2)
        return frames.from_csv(report["csv"], self._library_for(data))

    def review_url(self, source: str, target: str) -> str:
        """The address of the review page for two stored schemas."""
        return f"{self.url}/#{_route('match', source, target)}"

    def _library_for(self, *given: object) -> Library:
        return next(filter(None, map(frames.library_of, given)), None) or self.library or frames.installed_library()

    def _post_match(self, source: Schema, target: Schema, options: Json) -> Json:
        def reference(schema: Schema) -> Any:
            if _is_stored(schema):
                return schema
            return self.request("POST", "/v1/inspect", **_upload(schema, {"records": True}))

        question = {"source": reference(source), "target": reference(target), **options}
        return dict(self.request("POST", "/v1/match", json=question))

    def _match(self, source: Schema, target: Schema, options: Json) -> Json:
        if not (_is_stored(source) and _is_stored(target)):
            return self._post_match(source, target, options)
        # Read first: a decision that arrives in between then counts as not seen.
        decided = decided_in(self._mapping(str(source), str(target)))
        answer = self._post_match(source, target, options)
        self._seen[str(source), str(target)] = decided
        return answer

    def _mapping(self, source: str, target: str) -> Json:
        try:
            return dict(self.request("GET", _route("v1", "mappings", source, target)))
        except Error as error:
            if error.status != HTTPStatus.NOT_FOUND:
                raise
            return {"revision": 0}

    def _patch(self, source: str, target: str, patch: Json) -> None:
        mine, seen = decided_in(patch), self._seen[source, target]
        while mine:
            stored = self._mapping(source, target)
            if clashes := overwritten(mine, decided_in(stored), seen):
                raise ConflictError(
                    f"Someone decided otherwise on {', '.join(clashes)}, and this client has not seen it. "
                    "Nothing was stored. Look with match() or decisions(), then decide again.",
                    HTTPStatus.PRECONDITION_FAILED,
                )
            route, condition = _route("v1", "mappings", source, target), {"If-Match": f'"{stored["revision"]}"'}
            try:
                now = decided_in(self.request("PATCH", route, json=patch, headers=condition))
            except Error as error:
                if error.status != HTTPStatus.PRECONDITION_FAILED:
                    raise
            else:
                for path, decisions in mine.items():
                    seen[path] = (seen[path] | decisions) & now[path]
                return
