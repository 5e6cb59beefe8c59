"""Times the statements of some cases on one engine, and prints the seconds as JSON.

Each statement runs on tables with types, and must give relsep's own scores.
"""

import argparse
import json
import signal
import statistics
from pathlib import Path

from cases import Case
from engines import ENGINES, Session

# A statement is repeated up to this many times, until its runs add up to this many seconds.
REPEATS, ENOUGH = 5, 3.0


def seconds(session: Session, case: Case, statement: str) -> float:
    """The median processor time that it takes to store the scores in a table."""
    times: list[float] = []
    while len(times) < REPEATS and sum(times) < ENOUGH:
        start = session.clock()
        session.run(f"CREATE TABLE scores AS {statement}")
        times.append(session.clock() - start)
        if len(times) == 1:
            case.compare(session.run("SELECT * FROM scores"))
        session.run("DROP TABLE scores")
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=ENGINES)
    parser.add_argument("cases", nargs="+", type=Path)
    args = parser.parse_args()
    # As on Ctrl-C, so that the servers are stopped.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    figures = {}
    with ENGINES[args.engine]() as engine:
        for case in map(Case, args.cases):
            with engine(case, True) as session:
                figures[case.folder.name] = {
                    path.stem: seconds(session, case, path.read_text(encoding="utf-8"))
                    for path in sorted(case.folder.glob(f"{args.engine}*.sql"))
                }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
