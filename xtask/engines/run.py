"""Runs every case of a folder on some engines, and compares each row with relsep's own."""

import argparse
import signal
import time
from pathlib import Path

from cases import Case
from engines import ENGINES


def runs(engine: str, number: int, case: Case) -> list[tuple[str, bool, str]]:
    """The title of each run, whether it loads the tables with types, and its statement."""
    plain, trusting = case.statement(engine), case.statement(f"{engine}-typed")
    every = [("typed", True, plain), ("text", False, plain), ("--typed", True, trusting)]
    if engine == "spark":
        # Spark takes seconds to plan a statement, so it gets a share of the runs.
        is_random = case.folder.name.startswith("random")
        share = {1: every[:1], 3: every[2:], 4: every[1:2]}.get(number % 6, [])
        every = share if is_random else every[::2]
    return [(title, typed, sql) for title, typed, sql in every if sql is not None]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("engines", nargs="+", choices=ENGINES)
    args = parser.parse_args()
    # As on Ctrl-C, so that the servers are stopped.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    cases = [Case(path.parent) for path in sorted(args.cases.glob("*/expected.csv"))]
    passed = failed = 0
    for name in args.engines:
        with ENGINES[name]() as engine:
            for number, case in enumerate(cases):
                for title, typed, statement in runs(name, number, case):
                    start = time.monotonic()
                    try:
                        with engine(case, typed) as session:
                            outcome = f"ok, {case.compare(session.run(statement))} rows"
                        passed += 1
                    except Exception as error:
                        outcome = f"FAILED: {str(error)[:1500]}"
                        failed += 1
                    outcome += f", {time.monotonic() - start:.1f} s"
                    print(f"{name} {case.folder.name} ({title}): {outcome}", flush=True)
    print(f"engines: {passed} passed, {failed} failed")
    return int(failed > 0 or passed == 0)


if __name__ == "__main__":
    raise SystemExit(main())
