"""Runs relsep and measures the whole process."""

import resource
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Run:
    output: str
    wall: float
    cpu: float
    peak_mib: float


def run(*command: str | Path) -> Run:
    """GNU time gives the peak, since a child of Python starts with Python's own."""
    start = time.perf_counter()
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        ["/usr/bin/time", "--format=%M", *command, "--quiet"], capture_output=True, text=True
    )
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode != 0:
        sys.exit(f"{command} failed: {done.stdout}{done.stderr}")
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Run(done.stdout, wall, cpu, int(done.stderr.split()[-1]) / 1024)


def best_of(times: int, *command: str | Path) -> Run:
    return min((run(*command) for _ in range(times)), key=lambda it: it.cpu)
