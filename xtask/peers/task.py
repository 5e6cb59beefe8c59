"""Read a task folder. The target column is removed here, so no peer can reach it."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pandas as pd

CUTOFF = "example_cutoff"


class Column(NamedTuple):
    table: str
    name: str

    @classmethod
    def parse(cls, text: str) -> Column:
        table, name = text.split(".", 1)
        return cls(table, name)


class ForeignKey(NamedTuple):
    child: Column
    parent: Column


@dataclass(frozen=True)
class Database:
    """All that feature generation may see."""

    tables: dict[str, pd.DataFrame]
    entity: str
    population: pd.DataFrame
    """The entity's row for each example, in a fixed order. In a forecast, entities recur."""
    primary_keys: dict[str, str]
    foreign_keys: list[ForeignKey]
    time_columns: dict[str, str]
    cutoff: str | None
    """A column of the population. Only rows strictly earlier may be used."""

    def keys(self, table: str) -> set[str]:
        names = {c.name for fk in self.foreign_keys for c in fk if c.table == table}
        return names | ({self.primary_keys[table]} if table in self.primary_keys else set())

    def attributes(self, table: str) -> list[str]:
        keys = self.keys(table)
        return [c for c in self.tables[table].columns if c not in keys]


@dataclass(frozen=True)
class Task:
    db: Database
    labels: pd.Series
    """Class numbers from 0 (1 is positive), indexed by row number in the population."""
    folds: pd.Series | None


def load(folder: Path, examples: Path | None) -> Task:
    """The peers infer nothing, so relsep.toml must list every key, and each as one column.

    A forecast has a file of `examples`, with the columns TABLE.KEY, cutoff and label.
    """
    spec = tomllib.loads((folder / "relsep.toml").read_text())
    target = Column.parse(spec["target"]) if examples is None else None
    cutoff = Column.parse(spec["cutoff"]) if "cutoff" in spec else None
    listed = spec["tables"].items()
    primary_keys = {name: _only(table["key"]) for name, table in listed if table.get("key")}
    time_columns = {name: table["time"] for name, table in listed if table.get("time")}
    foreign_keys = [
        ForeignKey(Column(name, _only(r["columns"])), Column(r["table"], primary_keys[r["table"]]))
        for name, table in listed
        for r in table.get("references", [])
    ]
    keys = {c for fk in foreign_keys for c in fk} | {Column(*kv) for kv in primary_keys.items()}
    times = {Column(*kv) for kv in time_columns.items()} | ({cutoff} if cutoff else set())
    categorical = {Column(name, c) for name, table in listed for c in table.get("categorical", [])}

    tables = {}
    for path in sorted((folder / "tables").iterdir()):
        table = path.stem
        texts = (c for c in [*keys, *categorical, target] if c and c.table == table)
        frame = _read(path, [column.name for column in texts])
        for name in frame.columns:
            column = Column(table, name)
            if column in times:
                frame[name] = _timestamps(frame[name])
            elif column not in keys and column != target:
                frame[name] = _attribute(frame[name])
        tables[table] = frame.drop(columns=spec["tables"].get(table, {}).get("ignore", []))

    if target is None:
        listing = pd.read_csv(str(examples), dtype=str)
        key = Column.parse(listing.columns[0])
        population = tables[key.table].set_index(key.name).loc[listing.iloc[:, 0]]
        population = population.rename_axis(key.name).reset_index()
        population[CUTOFF] = _timestamps(listing["cutoff"])
        db = Database(
            tables, key.table, population, primary_keys, foreign_keys, time_columns, CUTOFF
        )
        return Task(db, pd.Series(pd.factorize(listing["label"], sort=True)[0]), None)

    entities = tables[target.table]
    classes = entities.pop(target.name)
    if "positive" in spec:
        classes = classes == str(spec["positive"])
    fold_of = pd.read_csv(folder / "folds.csv", dtype={"id": str}, keep_default_na=False)
    folds = entities[primary_keys[target.table]].map(fold_of.set_index("id")["fold"]).dropna()
    labels = pd.Series(pd.factorize(classes[folds.index], sort=True)[0], folds.index)
    if labels.nunique() < 2:
        raise ValueError(f"{spec['target']} has only one class")

    cutoff_name = cutoff.name if cutoff else None
    db = Database(
        tables, target.table, entities, primary_keys, foreign_keys, time_columns, cutoff_name
    )
    return Task(db, labels, folds)


def _read(path: Path, texts: list[str]) -> pd.DataFrame:
    if path.suffix == ".csv":
        as_text = dict.fromkeys(texts, str)
        return pd.read_csv(
            path, dtype=as_text, keep_default_na=False, na_values=[""], low_memory=False
        )
    frame = pd.read_parquet(path)
    for name in texts:
        frame[name] = frame[name].convert_dtypes().astype(str).where(frame[name].notna())
    return frame


def _only(columns: list[str]) -> str:
    if len(columns) != 1:
        raise ValueError(f"the peers take no composite key, such as {columns}")
    return columns[0]


def _timestamps(values: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(values):  # Years or steps: only their order matters.
        return pd.to_datetime(values, unit="D")
    return pd.to_datetime(values, format="ISO8601", utc=True).dt.tz_localize(None).dt.as_unit("ns")


def _attribute(values: pd.Series) -> pd.Series:
    """Make a column a float, a timestamp or a category."""
    if pd.api.types.is_numeric_dtype(values):
        return values.astype(float)
    if pd.api.types.is_datetime64_any_dtype(values):
        return _timestamps(values)
    sample = values.dropna().head(200).astype(str)
    if len(sample) and sample.str.match(r"\d{4}-\d\d-\d\d($|[ T])").all():
        parsed = pd.to_datetime(values, format="ISO8601", utc=True, errors="coerce")
        return parsed.dt.tz_localize(None)
    return values.astype(str).where(values.notna()).astype("category")
