"""Compares the enumeration of CQ[4] with SQLite and DuckDB, and with itself on ten times the facts.

Usage: against_sql.py ENUMERATE DATA

ENUMERATE is the built example of that name. DATA is a folder with `bk.pl` and `exs.pl`, which have
one plain fact a line and examples of length 1.
"""

import json
import os
import re
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import duckdb

ATOMS = 4
SAMPLE = 300
COPIES = 10
FACT = re.compile(r"^(?:(?:pos|neg)\()?(\w+)\(([\w, ]+)\)", re.MULTILINE)

Atom = tuple[str, list[int]]


def enumerate_sets(program: str, data: Path, sample: int) -> tuple[dict[str, Any], float]:
    """What the example prints, and its peak memory in MiB."""
    command = [program, str(data), str(ATOMS), str(sample)]
    with tempfile.TemporaryFile() as output:
        child = subprocess.Popen(command, stdout=output)
        _, status, usage = os.wait4(child.pid, 0)
        if status != 0:
            sys.exit(f"{command} failed")
        output.seek(0)
        return json.load(output), usage.ru_maxrss / 1024


def tables(data: Path) -> dict[str, list[list[int]]]:
    """Each relation, and `entity`, with its constants numbered."""
    numbers: dict[str, int] = {}
    rows = defaultdict(list)
    for file in ("bk.pl", "exs.pl"):
        for name, args in FACT.findall((data / file).read_text()):
            row = [numbers.setdefault(arg.strip(), len(numbers)) for arg in args.split(",")]
            rows[name if file == "bk.pl" else "entity"].append(row)
    return rows


def fill(engine: Any, relations: dict[str, list[list[int]]], with_indexes: bool) -> None:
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
    """One EXISTS for each part that quantified variables hold together, so that none is a cross join."""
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


def mean_seconds(engine: Any, queries: list[dict[str, Any]]) -> float:
    """CPU time for a query. Each must select as many entities as it does in relsep."""
    statements = [statement(query["atoms"]) for query in queries]
    start = time.process_time()
    counts = [len(engine.execute(sql).fetchall()) for sql in statements]
    seconds = time.process_time() - start
    if counts != [query["selected"] for query in queries]:
        sys.exit("the engine and relsep disagree")
    return seconds / len(queries)


def main() -> None:
    program, data = sys.argv[1], Path(sys.argv[2])
    once, memory = enumerate_sets(program, data, 0)
    with tempfile.TemporaryDirectory() as folder:
        for file in ("bk.pl", "exs.pl"):
            text = (data / file).read_text()
            copies = (re.sub(r"(\w)(?=[,)])", rf"\1_{copy}", text) for copy in range(COPIES))
            (Path(folder) / file).write_text("\n".join(copies))
        scaled, scaled_memory = enumerate_sets(program, Path(folder), 0)
    seconds = once["seconds"]
    print(f"{once['sets']} sets in {seconds * 1000:.1f} ms and {memory:.0f} MiB")
    print(f"{COPIES} copies: {scaled['seconds'] / seconds:.1f} times the time, {scaled_memory / memory:.1f} the memory")

    samples, _ = enumerate_sets(program, data, SAMPLE)
    engines = {"SQLite": sqlite3.connect(":memory:"), "DuckDB": duckdb.connect(config={"threads": 1})}
    for name, engine in engines.items():
        fill(engine, tables(data), with_indexes=name == "SQLite")
        for sample, count in (("of_all", samples["queries"]), ("of_smallest", samples["sets"])):
            total = count * mean_seconds(engine, samples[sample])
            print(f"{name}, {count} queries: {total:.1f} s, {total / seconds:.0f} times as long")


if __name__ == "__main__":
    main()
