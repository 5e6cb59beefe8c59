"""Times the enumeration of CQ[4] against SQLite and DuckDB, and on ten times the facts.

Usage: against_sql.py ENUMERATE DATA

ENUMERATE is the built example of that name. DATA is a folder with `bk.pl` and `exs.pl`, which have
one plain fact a line and examples of length 1. It needs GNU time.
"""

import json
import re
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any, TypeAlias

import duckdb

ATOMS = 4
SAMPLE = 300
COPIES = 10
FACT = re.compile(r"^(?:(?:pos|neg)\()?(\w+)\(([\w, ]+)\)", re.MULTILINE)

Atom = tuple[str, list[int]]
Engine: TypeAlias = sqlite3.Connection | duckdb.DuckDBPyConnection
Relations = dict[str, list[list[int]]]


def enumerate_sets(program: str, relations: Relations, copies: int, sample: int) -> dict[str, Any]:
    """What the example prints for that many disjoint copies, with its peak memory in MiB."""
    with tempfile.TemporaryFile("w+") as facts:
        for copy in range(copies):
            for name, rows in relations.items():
                for row in rows:
                    print(name, *(f"{copy}_{number}" for number in row), file=facts)
        facts.seek(0)
        # A child's own peak would include this process's memory, which it starts as a copy of.
        command = ["time", "--format=%M", program, str(ATOMS), str(sample)]
        run = subprocess.run(command, stdin=facts, capture_output=True, check=True)
    return {**json.loads(run.stdout), "memory": int(run.stderr) / 1024}


def tables(data: Path) -> Relations:
    """Each relation, and `entity`, with its constants numbered."""
    numbers: dict[str, int] = {}
    rows = defaultdict(list)
    for file in ("bk.pl", "exs.pl"):
        for name, args in FACT.findall((data / file).read_text()):
            row = [numbers.setdefault(arg.strip(), len(numbers)) for arg in args.split(",")]
            rows[name if file == "bk.pl" else "entity"].append(row)
    return rows


def fill(engine: Engine, relations: Relations, with_indexes: bool) -> None:
    for name, rows in relations.items():
        columns = [f"a{at}" for at in range(len(rows[0]))]
        engine.execute(f'CREATE TABLE "{name}" ({", ".join(f"{c} INTEGER" for c in columns)})')
        values = ", ".join(f"({', '.join(map(str, row))})" for row in rows)
        engine.execute(f'INSERT INTO "{name}" VALUES {values}')
        for column in columns if with_indexes else []:
            covering = ", ".join([column, *(c for c in columns if c != column)])
            engine.execute(f'CREATE INDEX "{name}_{column}" ON "{name}" ({covering})')
    engine.execute("ANALYZE")


def statement(atoms: list[Atom]) -> str:
    """One EXISTS for each part that quantified variables hold together, to spare cross joins."""
    parts: list[list[Atom]] = []
    for atom in atoms:
        joined = [p for p in parts if any(set(args) & set(atom[1]) - {0} for _, args in p)]
        parts = [p for p in parts if p not in joined] + [[a for p in joined for a in p] + [atom]]
    tests = ["1 = 1"]
    for part in parts:
        first, equalities = {0: "e.a0"}, ["1 = 1"]
        for index, (_, args) in enumerate(part):
            for at, var in enumerate(args):
                cell = f"t{index}.a{at}"
                if first.setdefault(var, cell) != cell:
                    equalities.append(f"{first[var]} = {cell}")
        sources = ", ".join(f'"{name}" t{index}' for index, (name, _) in enumerate(part))
        tests.append(f"EXISTS (SELECT 1 FROM {sources} WHERE {' AND '.join(equalities)})")
    return f"SELECT e.a0 FROM entity e WHERE {' AND '.join(tests)}"


def mean_seconds(engine: Engine, queries: list[dict[str, Any]]) -> float:
    """CPU time for a query. Each must select as many entities as it does in relsep."""
    statements = [statement(query["atoms"]) for query in queries]
    start = time.process_time()
    counts = [len(engine.execute(sql).fetchall()) for sql in statements]
    seconds = time.process_time() - start
    if counts != [query["selected"] for query in queries]:
        sys.exit("the engine and relsep disagree")
    return seconds / len(queries)


def main() -> None:
    program, relations = sys.argv[1], tables(Path(sys.argv[2]))
    once, scaled = (enumerate_sets(program, relations, copies, 0) for copies in (1, COPIES))
    seconds = once["seconds"]
    print(f"{once['sets']} sets in {seconds * 1000:.1f} ms and {once['memory']:.0f} MiB")
    for cost in ("seconds", "memory"):
        print(f"{COPIES} copies: {scaled[cost] / once[cost]:.1f} times the {cost}")

    samples = enumerate_sets(program, relations, 1, SAMPLE)
    engines: dict[str, Engine] = {
        "SQLite": sqlite3.connect(":memory:"),
        "DuckDB": duckdb.connect(config={"threads": 1}),
    }
    for name, engine in engines.items():
        fill(engine, relations, with_indexes=name == "SQLite")
        for queries in (samples["all"], samples["smallest"]):
            total = queries["count"] * mean_seconds(engine, queries["sample"])
            print(f"{name}, {queries['count']} queries: {total:.1f} s, {total / seconds:.0f} times")


if __name__ == "__main__":
    main()
