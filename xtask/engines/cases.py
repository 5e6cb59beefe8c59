"""A case is a folder: tables/*.csv, a statement ENGINE.sql for each engine, and expected.csv.

If the tables are clean, it also has ENGINE-typed.sql, as `relsep sql --typed` writes it.
A file tables/NAME.types declares the type of each column, which the engine otherwise guesses.
"""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Sheet:
    """A CSV file."""

    path: Path

    @property
    def name(self) -> str:
        return self.path.stem

    def read(self) -> tuple[list[str], list[list[str]]]:
        with self.path.open(encoding="utf-8", newline="") as file:
            header, *rows = csv.reader(file)
        return header, rows

    def types(self) -> list[str] | None:
        path = self.path.with_suffix(".types")
        return path.read_text(encoding="utf-8").split() if path.exists() else None

    def values(self, types: Sequence[str]) -> list[list[str | bytes | None]]:
        """The rows, with nulls and bytes. Engines cast the other cells from text."""

        def value(cell: str, kind: str) -> str | bytes | None:
            return (bytes.fromhex(cell) if kind == "bytes" else cell) or None

        return [list(map(value, row, types)) for row in self.read()[1]]


@dataclass(frozen=True)
class Result:
    """What a statement returned."""

    columns: Sequence[str]
    rows: Iterable[Sequence[object]]


def spelt(column: str, cell: object) -> str:
    """A cell of a result as `relsep predict` writes it."""
    if isinstance(cell, float):
        return f"{cell:.6f}" if column == "probability" else str(cell).removesuffix(".0")
    return "" if cell is None else str(cell)


@dataclass(frozen=True)
class Case:
    """Tables, a statement, and what relsep itself says."""

    folder: Path

    def sheets(self) -> list[Sheet]:
        return [Sheet(path) for path in sorted(self.folder.glob("tables/*.csv"))]

    def statement(self, name: str) -> str | None:
        path = self.folder / f"{name}.sql"
        return path.read_text(encoding="utf-8") if path.exists() else None

    def compare(self, result: Result) -> int:
        """Returns the number of rows, or raises if any differs from relsep's."""
        header, rows = Sheet(self.folder / "expected.csv").read()
        got = list(result.rows)
        places = [header.index(column) for column in result.columns]
        # An amount keeps its decimals in a file, and is only a number in a result.
        is_amount = "prediction" in result.columns and any(
            isinstance(row[list(result.columns).index("prediction")], float) for row in got
        )
        for row in rows if is_amount else []:
            row[header.index("prediction")] = spelt("", float(row[header.index("prediction")]))
        expected = sorted(tuple(row[place] for place in places) for row in rows)
        actual = sorted(tuple(map(spelt, result.columns, row)) for row in got)
        if actual != expected:
            missing, extra = set(expected) - set(actual), set(actual) - set(expected)
            raise AssertionError(
                f"{len(actual)} rows for {len(expected)}, of which {len(missing)} differ: "
                f"expected {sorted(missing)[:3]}, got {sorted(extra)[:3]}"
            )
        return len(actual)
