"""Data frames to Arrow, and results back to the library that they came from."""

import importlib.util
from collections.abc import Mapping, Sequence
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from .errors import DataError
from .options import Frame

#: Reading makes a temporary copy of one batch.
_BATCH = 1 << 16


def library(frame: Frame) -> str | None:
    """`pandas`, `polars` or `pyarrow`, if the frame is of one of those."""
    homes = (kind.__module__.partition(".")[0] for kind in type(frame).__mro__)
    return next((home for home in homes if home in ("pandas", "polars", "pyarrow")), None)


def to_arrow(name: str, frame: Frame) -> pa.Table:
    """The frame as an Arrow table, which shares its memory where it can."""
    home = library(frame)
    is_lazy = home == "polars" and hasattr(frame, "collect")
    if not is_lazy and not hasattr(frame, "__arrow_c_stream__") and not hasattr(frame, "iloc"):
        kind = type(frame).__name__
        raise DataError(f"{name} is a {kind}, and no pandas, Polars, Arrow or DuckDB table")
    try:
        if home == "pandas":
            return _of_pandas(frame.to_frame() if frame.ndim == 1 else frame)
        if home == "polars":
            # Its stream, and its older layouts, would copy the columns.
            newest = importlib.import_module("polars").CompatLevel.newest()
            frame = (frame.collect() if is_lazy else frame).to_arrow(compat_level=newest)
        return pa.table(frame)
    except Exception as error:
        raise DataError(f"the table {name}: {error}") from error


def _of_pandas(frame: Frame) -> pa.Table:
    columns = []
    for level, name in enumerate(frame.index.names):
        values = frame.index.get_level_values(level)
        # Numbers with no name are the places that the rows once had, and may tell their labels.
        if name is None and frame.index.nlevels == 1 and values.dtype.kind not in "iu":
            name = "index" if len(values) else None
        if name is not None and name not in frame.columns:
            columns.append((name, values.to_series()))
    columns += frame.items()
    names = [
        "_".join(filter(None, map(str, n))) if type(n) is tuple else str(n) for n, _ in columns
    ]
    return pa.table([_of_series(values) for _, values in columns], names=names)


def _of_series(values: Frame) -> pa.Array:
    kind = str(values.dtype)
    if kind.startswith("period"):
        values = values.dt.to_timestamp()
    elif kind.startswith("Sparse"):
        values = values.sparse.to_dense()
    with suppress(pa.ArrowException, OverflowError, TypeError):
        array = pa.array(values, from_pandas=True)
        if "pandas." not in str(array.type):
            return array
    # Mixed values, and those that only pandas knows, are read as a CSV file would have them.
    return pa.array(
        values.astype(object).map(str, na_action="ignore"), pa.string(), from_pandas=True
    )


def batches(table: pa.Table) -> list[pa.RecordBatch]:
    """At least one batch, as that carries the columns."""
    found: list[pa.RecordBatch] = table.to_batches(max_chunksize=_BATCH)
    return found or [pa.RecordBatch.from_pylist([], schema=table.schema)]


def from_arrow(table: pa.Table, home: str | None) -> Frame:
    """The table in that library; with none, in pandas if it is installed."""
    if home == "polars":
        return importlib.import_module("polars").from_arrow(table)
    if home == "pandas" or (home is None and importlib.util.find_spec("pandas")):
        return table.to_pandas()
    return table


def is_text(tables: Mapping[str, pa.Table], table: str, key: Sequence[str]) -> bool:
    """Whether the user holds this key as text, so that `7` is no number to them."""
    if len(key) != 1 or table not in tables or key[0] not in tables[table].column_names:
        return False
    kind = tables[table][key[0]].type
    return "string" in str(kind.value_type if pa.types.is_dictionary(kind) else kind)


def as_numbers(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Text as whole numbers, if that loses nothing."""
    with suppress(pa.ArrowInvalid):
        numbers = column.cast(pa.int64())
        if numbers.cast(column.type).equals(column):
            return numbers
    return column


def as_labels(column: pa.ChunkedArray, classes: Sequence[str]) -> pa.ChunkedArray:
    """Classes as truth values or whole numbers, if all `classes` are those."""
    if not pa.types.is_string(column.type):
        return column
    if sorted(name.lower() for name in classes) == ["false", "true"]:
        return pc.equal(pc.utf8_lower(column), "true")
    return column.cast(as_numbers(pa.chunked_array([classes], pa.string())).type)


def as_times(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Cutoffs as instants in UTC, or as steps. Others stay as they were written."""
    for kind in (pa.timestamp("ms"), pa.timestamp("ms", "UTC")):
        with suppress(pa.ArrowInvalid):
            return column.cast(kind)
    return as_numbers(column)
