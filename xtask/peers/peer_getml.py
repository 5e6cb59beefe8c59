"""getML's FastProp (community engine).

The engine listens on every interface and has no setting to change that, so it is only
started where loopback is the sole interface. run.py arranges this.
"""

from __future__ import annotations

import tempfile
from dataclasses import dataclass, field

import getml
import pandas as pd
from getml.data import Placeholder, relationship
from peer import Peer, Settings, has_only_loopback
from task import Database, ForeignKey

NUM_FEATURES = 500
TIME = "visible_from"
LABEL = "harness_label"


@dataclass
class Node:
    """A table with its parents merged in, and the tables to aggregate onto it."""

    frame: pd.DataFrame
    keys: set[str]
    joins: list[tuple[str, str, Node]] = field(default_factory=list)


class Implementation(Peer):
    supervised = True

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        if not has_only_loopback():
            raise RuntimeError("getML must run in a network namespace with loopback only")
        self.home = tempfile.TemporaryDirectory()
        getml.engine.launch(
            allow_push_notifications=False,
            allow_remote_ips=False,
            launch_browser=False,
            home_directory=self.home.name,
            quiet=True,
        )
        getml.engine.set_project("peer")
        self.root: Node | None = None
        self.peripheral: dict[str, getml.DataFrame] = {}

    def features(self, db: Database, labels: pd.Series, rows: pd.Index) -> pd.DataFrame:
        if self.root is None:
            self.root = _unroll(db, db.entity, None, self.settings.depth)
        root = self.root
        # FastProp takes yes/no targets only, so many classes become one target each.
        targets = pd.get_dummies(labels, prefix=LABEL, drop_first=labels.nunique() == 2)
        train = _upload("train", root.frame.loc[labels.index].join(targets), root.keys)
        blank = dict.fromkeys(targets.columns, 0)
        everyone = _upload("everyone", root.frame.loc[rows].assign(**blank), root.keys)
        model = getml.data.DataModel(train.to_placeholder("population"))
        self._join(model, model.population, root, "t")
        keep = max(NUM_FEATURES, self.settings.where_values)
        pipeline = getml.Pipeline(
            data_model=model,
            feature_learners=getml.feature_learning.FastProp(
                loss_function="CrossEntropyLoss",
                n_most_frequent=self.settings.where_values,
                num_features=keep,
                num_threads=2,
            ),
        )
        pipeline.fit(train, self.peripheral, check=False)
        made = pipeline.transform(everyone, self.peripheral)
        # It makes nothing where no example sees a row of another table.
        matrix = pd.DataFrame(made if made.size else None, index=rows)
        # The engine returns the entity's own numbers, but not its categories or dates.
        own = root.frame.loc[rows].drop(columns=[*root.keys, TIME], errors="ignore")
        return matrix.add_prefix("fastprop_").join(own.select_dtypes(exclude="number"))

    def _join(self, model: getml.data.DataModel, left: Placeholder, node: Node, path: str) -> None:
        for i, (left_key, right_key, child) in enumerate(node.joins):
            name = f"{path}_{i}"
            if name not in self.peripheral:
                self.peripheral[name] = _upload(name, child.frame, child.keys)
            right = self.peripheral[name].to_placeholder(name)
            model.add(right)
            left.join(
                right,
                on=(left_key, right_key),
                time_stamps=TIME if TIME in node.frame and TIME in child.frame else None,
                relationship=relationship.many_to_many,
            )
            self._join(model, right, child, name)

    def close(self) -> None:
        super().close()
        self.home.cleanup()


def _unroll(db: Database, table: str, via: ForeignKey | None, depth: int) -> Node:
    """Turn the foreign-key graph into the tree getML wants, at most `depth` joins deep."""
    is_root = via is None
    node = Node(pd.DataFrame(), set())
    times = []

    def absorb(table: str, prefix: str, via: ForeignKey | None, depth: int) -> None:
        node.keys |= {prefix + key for key in db.keys(table)}
        if db.cutoff and table in db.time_columns and not is_root:
            times.append(prefix + db.time_columns[table])
        if depth == 0:
            return
        for fk in db.foreign_keys:
            if fk.child.table == table and not (fk == via and not prefix):
                inner = f"{prefix}{fk.child.name}__"
                parent = db.tables[fk.parent.table].add_prefix(inner)
                node.frame = node.frame.merge(
                    parent,
                    how="left",
                    left_on=prefix + fk.child.name,
                    right_on=inner + fk.parent.name,
                    validate="many_to_one",
                )
                if is_root and db.cutoff and fk.parent.table in db.time_columns:
                    late = node.frame[inner + db.time_columns[fk.parent.table]]
                    node.frame.loc[late >= node.frame[db.cutoff], parent.columns] = None
                absorb(fk.parent.table, inner, fk, depth - 1)
            # Going up a key and back down it reaches siblings; do so from the entity only.
            if fk.parent.table == table and (is_root or not (fk == via and prefix)):
                child = _unroll(db, fk.child.table, fk, depth - 1)
                node.joins.append((prefix + fk.parent.name, fk.child.name, child))

    node.frame = (db.population if is_root else db.tables[table]).copy()
    absorb(table, "", via, depth)
    if db.cutoff and is_root:
        node.frame[TIME] = node.frame[db.cutoff] - pd.Timedelta(seconds=1)
        _lift_timed_tables(node)
    elif times:
        node.frame[TIME] = node.frame[times].max(axis=1)
    return node


def _lift_timed_tables(node: Node) -> None:
    """getML cannot pass a cutoff through a table without times, so join such tables away."""
    pending, node.joins = node.joins, []
    while pending:
        left_key, right_key, child = pending.pop(0)
        node.joins.append((left_key, right_key, child))
        if TIME in child.frame:
            _lift_timed_tables(child)
            continue
        for middle_key, inner_key, inner in [j for j in child.joins if _has_time(j[2])]:
            bridge = pd.DataFrame(
                {"bridge": child.frame[right_key], inner_key: child.frame[middle_key]}
            ).dropna()
            frame = inner.frame.merge(bridge, on=inner_key)
            keys = inner.keys | {"bridge"}
            pending.append((left_key, "bridge", Node(frame, keys, list(inner.joins))))
        child.joins = [j for j in child.joins if not _has_time(j[2])]


def _has_time(node: Node) -> bool:
    return TIME in node.frame or any(_has_time(child) for _, _, child in node.joins)


def _upload(name: str, frame: pd.DataFrame, keys: set[str]) -> getml.DataFrame:
    roles: dict[str, list[str]] = {}
    columns = {}
    for column, values in frame.items():
        if column in keys or isinstance(values.dtype, pd.CategoricalDtype):
            role = "join_key" if column in keys else "categorical"
            values = values.astype(object).where(values.notna(), "NULL")
        elif pd.api.types.is_datetime64_dtype(values):
            role = "time_stamp"
        else:
            role = "target" if column.startswith(LABEL) else "numerical"
            values = values.astype(float)
        roles.setdefault(role, []).append(column)
        columns[column] = values
    return getml.DataFrame.from_pandas(pd.DataFrame(columns).reset_index(drop=True), name, roles)
