"""Featuretools' deep feature synthesis, with WHERE clauses and cutoff times."""

from __future__ import annotations

from dataclasses import replace

import featuretools as ft
import pandas as pd
from peer import Peer
from task import Column, Database, ForeignKey

AGGREGATIONS = ["count", "sum", "mean", "min", "max", "std", "num_unique", "mode"]
WHERE_AGGREGATIONS = ["count", "mean"]
TRANSFORMS = ["year", "month", "weekday"]
MIN_WHERE_COVERAGE = 0.25
TICK = pd.Timedelta(microseconds=1)


class Implementation(Peer):
    def features(self, db: Database, labels: pd.Series, rows: pd.Index) -> pd.DataFrame:
        entities = db.population.loc[rows]
        ids = entities[db.primary_keys[db.entity]]
        days = self.settings.approximate_days
        if days:
            db = _split_shared_parents(db)
        cutoffs = None
        if db.cutoff:
            cutoffs = pd.DataFrame({"instance_id": ids, "time": entities[db.cutoff] - TICK})
        matrix, _ = ft.dfs(
            entityset=_entity_set(db, self.settings.where_values),
            target_dataframe_name=db.entity,
            cutoff_time=cutoffs,
            instance_ids=None if db.cutoff else list(ids),
            agg_primitives=AGGREGATIONS + (["time_since_last"] if db.cutoff else []),
            trans_primitives=TRANSFORMS + (["time_since"] if db.cutoff else []),
            where_primitives=WHERE_AGGREGATIONS,
            max_depth=self.settings.depth,
            approximate=f"{days} days" if days else None,
        )
        in_order = matrix if db.cutoff else matrix.loc[ids]
        return in_order[sorted(matrix.columns)].set_axis(rows)


def _entity_set(db: Database, where_values: int) -> ft.EntitySet:
    es = ft.EntitySet()
    for table, source in db.tables.items():
        frame = source.copy()
        time_index = db.time_columns.get(table) if db.cutoff else None
        if table == db.entity and time_index and time_index == db.cutoff:
            frame[time_index] -= TICK  # An entity must be visible at its own cutoff.
        keys = db.keys(table)
        index = db.primary_keys.get(table)
        es.add_dataframe(
            frame,
            dataframe_name=table,
            index=index or "_row",
            make_index=index is None,
            time_index=time_index,
            logical_types={c: "Unknown" if c in keys else _type(frame[c]) for c in frame.columns},
        )
        values = {}
        for name, column in source.select_dtypes("category").items():
            commonest = column.value_counts(normalize=True).head(where_values)
            if commonest.sum() >= MIN_WHERE_COVERAGE:
                values[name] = list(commonest.index)
        if values:
            es.add_interesting_values(dataframe_name=table, values=values)
    for child, parent in db.foreign_keys:
        es.add_relationship(parent.table, parent.name, child.table, child.name)
    return es


def _split_shared_parents(db: Database) -> Database:
    """`approximate` raises KeyError when two keys join the same tables, so copy the parent."""
    tables, primary_keys = dict(db.tables), dict(db.primary_keys)
    foreign_keys: list[ForeignKey] = []
    time_columns = dict(db.time_columns)
    for child, parent in db.foreign_keys:
        if any(c.table == child.table and p == parent for c, p in foreign_keys):
            copy = f"{parent.table}_{child.name}"
            tables[copy] = db.tables[parent.table][[parent.name, *db.attributes(parent.table)]]
            primary_keys[copy] = parent.name
            if parent.table in time_columns:
                time_columns[copy] = time_columns[parent.table]
            parent = Column(copy, parent.name)
        foreign_keys.append(ForeignKey(child, parent))
    return replace(
        db,
        tables=tables,
        primary_keys=primary_keys,
        foreign_keys=foreign_keys,
        time_columns=time_columns,
    )


def _type(column: pd.Series) -> str:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "Categorical"
    return "Datetime" if pd.api.types.is_datetime64_dtype(column) else "Double"
