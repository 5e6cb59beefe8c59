"""scikit-learn's `X`, `y` and `sample_weight` as a table of examples."""

from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt
import pyarrow as pa
from sklearn.utils import check_array

from . import _frames
from .errors import DataError
from .options import Frame

Array: TypeAlias = npt.NDArray[Any]


def keys(X: Frame, entity: str, key: list[str], cutoff: str | None) -> pa.Table:
    """The columns of `X` that name each example, headed as relsep reads them.

    `cutoff` is the name of the column with the times. Where `X` has no names, `key` comes first.
    """
    if _frames.library(X) and hasattr(X, "columns"):
        given = _frames.to_arrow("X", X)
    else:
        rows = X if hasattr(X, "shape") else np.asarray(X, dtype=object)
        rows = check_array(rows, dtype=None, ensure_2d=False, ensure_all_finite=False)
        columns = [pa.array(it.tolist(), from_pandas=True) for it in rows.reshape(len(rows), -1).T]
        given = pa.table(columns, names=[str(at) for at in range(len(columns))])
    names = given.column_names
    # `relsep.examples` heads them so.
    short = [name.removeprefix(f"{entity}.") for name in names]
    if set(key) <= set(short):
        own = [names[short.index(part)] for part in key]
    elif all(name.isdigit() for name in names) or len(names) == len(key):
        own = names[: len(key)]
    else:
        raise DataError(f"X needs the key of {entity}, {', '.join(key)}, and has {names}")
    others = [name for name in names if name not in own]
    if cutoff is None and len(others) > 1 and "cutoff" not in others:
        raise DataError(
            f"X has {others} beside the key. Name the column with the times as cutoff=, and put "
            "what is to be learnt from in the tables"
        )
    if cutoff is None and others:
        cutoff = "cutoff" if "cutoff" in others else others[0]
        if not (cutoff == "cutoff" or cutoff.isdigit() or _is_time(given[cutoff])):
            raise DataError(
                f"X has {cutoff} beside the key, and that holds no times. If it is the cutoff, say "
                f"cutoff={cutoff!r}; what is to be learnt from belongs in the tables"
            )
    elif cutoff is not None and cutoff not in others:
        raise DataError(f"X has no column {cutoff!r} for the cutoffs")
    table = given.select(own + ([cutoff] if cutoff else []))
    if len(own) < len(key) or not len(table):
        raise DataError(f"X needs at least one row, with the key of {entity}")
    for name in table.column_names:
        if table[name].null_count:
            raise DataError(f"X has a missing value (NaN) in the column {name}")
    return table.rename_columns([f"{entity}.{part}" for part in key] + ["cutoff"] * bool(cutoff))


def _is_time(column: pa.ChunkedArray) -> bool:
    if "string" in str(column.type):
        column = _frames.as_times(column.cast(pa.string()))
    return bool(pa.types.is_timestamp(column.type) or pa.types.is_date(column.type))


def weights(sample_weight: Frame | None, rows: int) -> Array:
    """A weight of 0 or more for each row."""
    if sample_weight is None:
        return np.ones(rows)
    found = np.asarray(sample_weight, dtype=float)
    found = np.full(rows, found) if found.ndim == 0 else found
    if found.shape != (rows,):
        raise DataError(f"sample_weight has the shape {found.shape}, and X has {rows} rows")
    if not (np.isfinite(found) & (found >= 0)).all() or not found.any():
        raise DataError("each sample weight must be zero or more, and not all weights zero")
    return found


def labelled(keys: pa.Table, labels: Array, weights: Array) -> pa.Table:
    """The examples. relsep takes each once, so a row that recurs adds up its weights."""
    table = keys.append_column("label", pa.array(labels)).append_column("weight", pa.array(weights))
    table = table.filter(pa.array(weights > 0)).unify_dictionaries()
    groups = table.group_by(table.column_names[:-1], use_threads=False)
    table = groups.aggregate([("weight", "sum")])
    total, table = table["weight_sum"], table.drop_columns("weight_sum")
    return table if (total.to_numpy() == 1).all() else table.append_column("weight", total)
