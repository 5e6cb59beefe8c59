"""The figures and the plot in docs/focn.md, on synthetic graphs of degree 4 in SQLite.

Usage: focn.py RELSEP WORK PLOT.svg

The graphs are kept in WORK. The largest takes about 1 GB.
"""

import json
import random
import sqlite3
import sys
from pathlib import Path

from measure import Run, best_of

SIZES = [10**4, 10**5, 10**6, 10**7]
COLOURS = {"probes": "#1b7837", "time": "#b2182b", "memory": "#2166ac"}


def graph(work: Path, size: int) -> Path:
    """Each element has an edge to the next one and to a distant one, and one from each kind.

    Every third element, by a hash, is marked. The distant edges scatter a sphere over the file.
    """
    path = work / f"graph-{size}.sqlite"
    if not path.exists():
        with sqlite3.connect(path) as db:
            db.executescript(f"""
                PRAGMA journal_mode = OFF;
                CREATE TABLE P (arg1 INTEGER PRIMARY KEY);
                CREATE TABLE E (arg1 INTEGER, arg2 INTEGER);
                CREATE TEMP VIEW v AS WITH RECURSIVE n(i) AS
                    (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < {size}) SELECT i FROM n;
                INSERT INTO P SELECT i FROM v WHERE i * i % 1000003 % 3 = 0;
                INSERT INTO E SELECT i, (i + 1) % {size} FROM v;
                INSERT INTO E SELECT i, (i * 2654435761 + 12345) % {size} FROM v;
                CREATE INDEX E_arg1 ON E(arg1, arg2);
                CREATE INDEX E_arg2 ON E(arg2, arg1);
            """)
    return path


def examples(work: Path, count: int, among: int) -> Path:
    """The marked elements are positive. Without parameters, the labels do not change the cost."""
    path = work / f"examples-{count}.csv"
    chosen = random.Random(0).sample(range(among - 1), count)
    rows = (f"{i},{'pos' if i * i % 1000003 % 3 == 0 else 'neg'}\n" for i in chosen)
    path.write_text("arg1,label\n" + "".join(rows))
    return path


def learn(relsep: str, data: Path, labels: Path, radius: int) -> tuple[int, Run]:
    options = ["--radius", str(radius), "--json"]
    done = best_of(3, relsep, "focn", "learn", data, "--examples", labels, *options)
    answer = json.loads(done.output)
    assert answer["verdict"] == "yes"
    return answer["probes"], done


def plot(series: dict[str, list[float]]) -> str:
    """Each series as a multiple of its first value."""
    parts = ['<rect width="560" height="280" fill="white"/>']
    for tick in [0, 0.5, 1, 1.5, 2]:
        y = 230 - 100 * tick
        parts.append(f'<path d="M60 {y}H470" stroke="#ddd"/>')
        parts.append(f'<text x="52" y="{y + 4}" text-anchor="end">{tick}×</text>')
    for at, size in enumerate(SIZES):
        parts.append(f'<text x="{85 + 120 * at}" y="248" text-anchor="middle">{size:,}</text>')
    parts.append('<text x="265" y="270" text-anchor="middle">elements in the graph</text>')
    parts.append('<text x="60" y="18">Cost of learning, relative to the smallest graph</text>')
    for row, (name, values) in enumerate(series.items()):
        points = [(85 + 120 * at, 230 - 100 * v / values[0]) for at, v in enumerate(values)]
        line, colour = " ".join(f"{x},{y:.1f}" for x, y in points), COLOURS[name]
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts += [f'<circle cx="{x}" cy="{y:.1f}" r="3" fill="{colour}"/>' for x, y in points]
        parts.append(f'<text x="485" y="{110 + 20 * row}" fill="{colour}">{name}</text>')
    head = 'xmlns="http://www.w3.org/2000/svg" viewBox="0 0 560 280" width="560"'
    return "\n".join([f'<svg {head} font-family="sans-serif" font-size="13">', *parts, "</svg>\n"])


def main() -> None:
    relsep, work, target = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
    work.mkdir(parents=True, exist_ok=True)
    fixed = examples(work, 200, SIZES[0])
    series: dict[str, list[float]] = {name: [] for name in COLOURS}
    print("| Elements | Probes | CPU (ms) | Peak (MiB) |")
    for size in SIZES:
        probes, done = learn(relsep, graph(work, size), fixed, 2)
        print(f"| {size:,} | {probes:,} | {1000 * done.cpu:.0f} | {done.peak_mib:.1f} |")
        for name, value in zip(COLOURS, [probes, done.cpu, done.peak_mib], strict=True):
            series[name].append(value)
    target.write_text(plot(series), encoding="utf-8")
    print("| Examples | Probes | CPU (ms) | CPU per example (µs) |")
    for count in [100, 1000, 10_000, 30_000]:
        probes, done = learn(relsep, graph(work, SIZES[-1]), examples(work, count, SIZES[-1]), 1)
        times = f"{1000 * done.cpu:.0f} | {1e6 * done.cpu / count:.0f}"
        print(f"| {count:,} | {probes:,} | {times} |")


if __name__ == "__main__":
    main()
