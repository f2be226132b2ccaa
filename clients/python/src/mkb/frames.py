"""All that differs between pandas and Polars. Neither is imported before it is needed."""

import importlib
import importlib.util
import io
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias

from mkb.errors import Error

Library: TypeAlias = Literal["pandas", "polars"]
Frame: TypeAlias = Any
"""A pandas or Polars DataFrame. Which one a call returns depends on its arguments, and either may be missing."""

LIBRARIES: tuple[Library, ...] = ("pandas", "polars")

CSV_OPTIONS = {"filename": "frame.csv", "delimiter": ",", "encoding": "UTF-8", "header_row": 1}
"""How the server is to read what `to_csv` writes, so that it guesses nothing."""


def library_of(value: object) -> Library | None:
    """The library of a DataFrame, or None for anything else."""
    modules = {kind.__module__.partition(".")[0] for kind in type(value).__mro__ if kind.__name__ == "DataFrame"}
    return next((library for library in LIBRARIES if library in modules), None)


def installed_library() -> Library:
    for library in LIBRARIES:
        if importlib.util.find_spec(library):
            return library
    raise Error("Answers are frames, so install pandas or polars.")


def _writable(series: Any) -> Any:
    """A Polars column as pandas would write it: NaN is missing, and what CSV has no form for is text."""
    polars = importlib.import_module("polars")
    if series.dtype.is_nested() or series.dtype in (polars.Duration, polars.Binary, polars.Object):
        return polars.Series(series.name, [v if v is None else str(v) for v in series.to_list()], dtype=polars.String)
    return series.fill_nan(None) if series.dtype.is_float() else series


def to_csv(frame: Frame) -> bytes:
    if library_of(frame) == "polars":
        return str(frame.with_columns([_writable(series) for series in frame.get_columns()]).write_csv()).encode()
    if frame.columns.nlevels > 1:
        raise Error("The frame's columns have several levels. Give each column one name.")
    # A named index is data. One missing value turns whole numbers into floats, which would be written as "64.0".
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(level=named) if named else frame
    return str(frame.convert_dtypes().to_csv(index=False, lineterminator="\r\n")).encode()


def from_csv(text: str, library: Library) -> Frame:
    """Every column is text, so that 00501 stays 00501. Only an empty cell is missing."""
    module = importlib.import_module(library)
    data = io.BytesIO(text.encode())
    if library == "polars":
        return module.read_csv(data, infer_schema_length=0, null_values=[""])
    return module.read_csv(data, dtype="string", keep_default_na=False, na_values=[""], skip_blank_lines=False)


def from_rows(rows: Sequence[Sequence[object]], columns: Mapping[str, type], library: Library) -> Frame:
    module = importlib.import_module(library)
    if library == "polars":
        return module.DataFrame(rows, schema=dict(columns), orient="row")
    return module.DataFrame(rows, columns=list(columns))


def column(frame: Frame, name: str) -> list[str | None]:
    """A column of text, with None however the frame spells a missing value."""
    return [value if isinstance(value, str) else None for value in frame[name].to_list()]
