"""Runs every case of a folder on some engines, and compares each row with relsep's own."""

import argparse
import time
from pathlib import Path

from cases import Case
from engines import ENGINES


def loadings(engine: str, number: int, case: Case) -> list[bool]:
    """Whether to load with types, for each run. Spark plans slowly, so it gets fewer runs."""
    if engine == "spark" and case.folder.name.startswith("random"):
        return [[True], [], [], [False], [], []][number % 6]
    return [True] if engine == "spark" else [True, False]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("engines", nargs="+", choices=ENGINES)
    args = parser.parse_args()
    cases = [Case(path.parent) for path in sorted(args.cases.glob("*/expected.csv"))]
    passed = failed = 0
    for name in args.engines:
        with ENGINES[name]() as engine:
            for number, case in enumerate(cases):
                for typed in loadings(name, number, case):
                    start = time.monotonic()
                    try:
                        outcome = f"ok, {case.compare(engine(case, typed))} rows"
                        passed += 1
                    except Exception as error:
                        outcome = f"FAILED: {str(error)[:1500]}"
                        failed += 1
                    title = f"{name} {case.folder.name} ({'typed' if typed else 'text'})"
                    print(f"{title}: {outcome}, {time.monotonic() - start:.1f} s", flush=True)
    print(f"engines: {passed} passed, {failed} failed")
    return int(failed > 0 or passed == 0)


if __name__ == "__main__":
    raise SystemExit(main())
