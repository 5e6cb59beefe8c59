"""Khiops, with its defaults on one core.

It uses MPI, which listens on every interface, so it is only started where loopback is the sole
one. run.py arranges this.
"""

from __future__ import annotations

import os
import sys
from pathlib import Path

import pandas as pd
from khiops.sklearn import KhiopsClassifier
from peer import Peer, Settings, has_only_loopback
from task import CUTOFF, Column, Database, ForeignKey

EXAMPLE = "example_row"
MOST_ROWS = 2_000_000
"""A path through a hub that would give more rows is left out."""


class Implementation(Peer):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        if not has_only_loopback():
            raise RuntimeError("Khiops must run in a network namespace with loopback only")
        os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def fit(self, db: Database, labels: pd.Series) -> None:
        """Khiops takes no shared parents, so each path gets a table of each example's rows."""
        main = db.population.loc[labels.index].assign(**{EXAMPLE: labels.index})
        main[CUTOFF] = main[db.cutoff] if db.cutoff else pd.NaT
        parts: dict[str, tuple[pd.DataFrame, list[str]]] = {}
        waiting: list[tuple[str, pd.DataFrame, ForeignKey | None, int]]
        waiting = [(db.entity, main, None, self.settings.depth)]
        while waiting:
            table, rows, via, depth = waiting.pop()
            for key, near, far in _onward(db, table, via, depth):
                reached = _join(db, rows, near, far)
                if len(reached):
                    columns = [EXAMPLE, *db.attributes(far.table)]
                    parts[f"{far.table}_{len(parts)}"] = (reached[columns], [EXAMPLE])
                    waiting.append((far.table, reached, key, depth - (far == key.child)))
        own = main[[EXAMPLE, *db.attributes(db.entity)]]
        tables = {"main_table": (own, [EXAMPLE]), "additional_data_tables": parts}
        KhiopsClassifier(n_cores=1).fit(tables, labels)


def _onward(
    db: Database, table: str, via: ForeignKey | None, depth: int
) -> list[tuple[ForeignKey, Column, Column]]:
    """Each key that leads on from a table, with its near end and its far one."""
    keys = [key for key in db.foreign_keys if key != via]
    steps = [(key, key.child, key.parent) for key in keys]
    steps += [(key, key.parent, key.child) for key in keys if depth > 0]
    return [step for step in steps if step[1].table == table and step[2].table != db.entity]


def _join(db: Database, rows: pd.DataFrame, near: Column, far: Column) -> pd.DataFrame:
    """The rows that each example sees at the far end."""
    ends = db.tables[far.table]
    starts = rows[[EXAMPLE, CUTOFF]].assign(**{far.name: rows[near.name]}).dropna(subset=far.name)
    if starts[far.name].map(ends[far.name].value_counts()).sum() > MOST_ROWS:
        return pd.DataFrame()
    reached = starts.merge(ends, on=far.name)
    time = db.time_columns.get(far.table) if db.cutoff else None
    return reached[reached[time] < reached[CUTOFF]] if time else reached
