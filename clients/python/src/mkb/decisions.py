"""Decisions as a caller writes them, and as the server holds them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from mkb import frames

Json: TypeAlias = dict[str, Any]
Pair: TypeAlias = tuple[str, str | None]
"""A source element and its target, or None for no match."""

Pairs: TypeAlias = Mapping[str, str | Iterable[str] | None] | frames.Frame
"""{source: target, several targets or None}, or a frame with the columns `source` and `target`."""

Decided: TypeAlias = defaultdict[str, set[tuple[str, str | None]]]
"""For each source element, its decisions as ("confirmed" or "rejected", target)."""


def path_of(name: str) -> str:
    """An element's path. A name that does not start with a slash is that of a top-level column."""
    return name if name.startswith("/") else "/" + name.strip().replace("~", "~0").replace("/", "~1")


def read_pairs(pairs: Pairs) -> list[Pair]:
    rows: Iterable[tuple[Any, Any]]
    if isinstance(pairs, Mapping):
        rows = pairs.items()
    else:
        rows = zip(frames.column(pairs, "source"), frames.column(pairs, "target"), strict=True)
    return [
        (path_of(str(source)), path_of(target) if target else None)
        for source, targets in rows
        for target in ([targets] if isinstance(targets, str) else list(targets or []) or [None])
    ]


def pairs_json(pairs: Iterable[Pair]) -> list[Json]:
    return [{"source": source, "target": target} for source, target in pairs if target]


def decided_in(mapping: Json) -> Decided:
    """Reads a stored mapping, or a patch of one."""
    decided: Decided = defaultdict(set)
    for key, decision in (("correspondences", "confirmed"), ("rejected", "rejected")):
        for pair in mapping.get(key, []):
            decided[pair["source"]].add((decision, pair["target"]))
    for source in mapping.get("unmatched", []):
        decided[source].add(("confirmed", None))
    return decided


def overwritten(patch: Decided, stored: Decided, seen: Decided) -> list[str]:
    """The source elements on which a patch would replace a decision that its author has not seen."""

    def replaces(source: str, decision: str, target: str | None) -> bool:
        mine = patch[source]
        confirms = any(kind == "confirmed" for kind, _ in mine)
        touched = any(other == target for _, other in mine) or (confirms and decision == "confirmed")
        return touched and (decision, target) not in mine

    return [source for source in patch if any(replaces(source, *entry) for entry in stored[source] - seen[source])]
