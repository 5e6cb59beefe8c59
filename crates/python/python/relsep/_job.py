"""One call: its data and keywords on the way in, its events, and its rows on the way out."""

import inspect
import logging
import os
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from . import _frames, _native
from ._progress import Bar
from .errors import DataError, RelsepWarning
from .options import Data, Frame, arguments

_LOG = logging.getLogger("relsep")


class Job:
    """A context that gives the native job. Its warnings are issued as it ends."""

    def __init__(
        self,
        data: Data,
        options: Mapping[str, Any],
        allowed: type,
        *,
        language: str | None = None,
        label_name: str | None = None,
    ) -> None:
        options = dict(options)
        for name in options.keys() - allowed.__annotations__.keys():
            known = ", ".join(sorted(allowed.__annotations__))
            raise TypeError(f"unexpected keyword argument {name!r}; this job takes {known}")
        self._quiet = options.pop("quiet", False)
        self._listener = _Listener(self._quiet)
        self._tables: dict[str, pa.Table] = {}
        self._examples = None
        frames: list[Frame] = []
        if isinstance(data, Mapping):
            self._tables = {str(k): _frames.to_arrow(str(k), frame) for k, frame in data.items()}
            frames += data.values()
        elif not isinstance(data, str | os.PathLike):
            raise DataError(
                'the data is a dict of tables by their names, such as {"customer": frame}, '
                f"or a path or URL; this is a {type(data).__name__}"
            )
        if not isinstance(options.get("examples"), str | os.PathLike | None):
            frames.append(options.pop("examples"))
            self._examples = _frames.to_arrow("examples", frames[-1])
        self._home = next(filter(None, map(_frames.library, frames)), None)
        tables = [(name, _frames.batches(table)) for name, table in self._tables.items()]
        self._native = _native.Job(
            tables if isinstance(data, Mapping) else data,
            None if self._examples is None else _frames.batches(self._examples),
            arguments({**options, "language": language}),
            language is not None,
            label_name,
            self._listener,
        )

    def __enter__(self) -> _native.Job:
        return self._native

    def __exit__(self, *_: object) -> None:
        self._listener.bar.clear()
        while self._listener.warnings:
            self.warn(self._listener.warnings.pop(0))

    def warn(self, text: str) -> None:
        """Issue a warning, on the line of the user's code that made the call."""
        level, frame = 1, inspect.currentframe()
        while frame and frame.f_globals.get("__package__") == __package__:
            level, frame = level + 1, frame.f_back
        if not self._quiet:
            warnings.warn(text, RelsepWarning, stacklevel=level)

    def warn_if_stopped(self, stop: str | None, outcome: str) -> None:
        """Say what a time limit has left of the result."""
        if stop:
            self.warn(f"the time limit was reached, so {outcome}")

    def frame(
        self,
        rows: pa.RecordBatch,
        key: tuple[str, Sequence[str]] | None = None,
        classes: Sequence[str] | None = None,
    ) -> Frame:
        """The rows in the user's library, with ids, classes and times in their natural types."""
        table = pa.Table.from_batches([rows])
        columns = []
        for at, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
            if name in ("prediction", "label"):
                column = _frames.as_labels(column, classes or column.unique().to_pylist())
            elif name == "cutoff" and self._has_cutoff_for(table):
                column = self._examples["cutoff"]  # type: ignore[index]
            elif name in ("cutoff", "known_at"):
                column = _frames.as_times(column)
            elif at == 0 or ("." in name and pa.types.is_string(column.type) and key is None):
                owner, _, own = name.partition(".")
                if not _frames.is_text(self._tables, *(key or (owner, [own]))):
                    column = _frames.as_numbers(column)
            columns.append(column)
        return _frames.from_arrow(pa.table(columns, names=table.column_names), self._home)

    def _has_cutoff_for(self, table: pa.Table) -> bool:
        """Whether the rows are those of the user's frame of examples, which has their cutoffs."""
        given = self._examples
        is_scored = "id" in table.column_names and "fold" not in table.column_names
        return (
            is_scored
            and given is not None
            and "cutoff" in given.column_names
            and len(given) == len(table)
        )


class _Listener:
    def __init__(self, quiet: bool) -> None:
        self.quiet = quiet
        self.bar = Bar()
        self.warnings: list[str] = []

    def __call__(self, kind: str, text: str, share: float) -> None:
        if self.quiet:
            return
        if kind == "progress":
            self.bar.show(text, share)
        elif kind == "warning":
            self.warnings.append(text)
        else:
            _LOG.info(text)
