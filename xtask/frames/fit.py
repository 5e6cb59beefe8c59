"""Usage: fit.py FOLDER SOURCE. Fits a synthetic shop, and prints its time and memory as JSON.

SOURCE is Parquet, Arrow, pandas or Polars; or `write`, which makes the shop. It needs Linux.
"""

# mypy: disable-error-code="import-not-found, import-untyped"

import json
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet

import relsep

CUSTOMERS, ORDERS = 100_000, 3_000_000


def write(folder: Path) -> None:
    rng = np.random.default_rng(1)
    churned, owner = rng.random(CUSTOMERS) < 0.25, rng.integers(CUSTOMERS, size=ORDERS)
    customer = {
        "customer_id": np.arange(CUSTOMERS),
        "plan": rng.choice(["monthly", "annual"], CUSTOMERS),
        "renewal": np.datetime64("2025-01-01") + rng.integers(180, size=CUSTOMERS),
        "churned": churned,
    }
    orders = {
        "order_id": np.arange(ORDERS),
        "customer_id": owner,
        "placed": np.datetime64("2024-01-01T00:00:00") + rng.integers(500 * 86400, size=ORDERS),
        "total": rng.integers(50_000, size=ORDERS) / 100,
        "status": np.where(rng.random(ORDERS) < 0.08 + 0.1 * churned[owner], "returned", "kept"),
    }
    for name, columns in [("customer", customer), ("orders", orders)]:
        pyarrow.parquet.write_table(pa.table(columns), folder / f"{name}.parquet")


def memory(field: str) -> int:
    return 1024 * int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0])


def measure(folder: Path, source: str) -> dict[str, float]:
    files = {path.stem: path for path in folder.iterdir()}
    size = sum(pyarrow.parquet.read_table(path).nbytes for path in files.values())
    readers = {"Arrow": pyarrow.parquet.read_table, "pandas": pd.read_parquet}
    read = readers.get(source, pl.read_parquet)
    data = folder if source == "Parquet" else {name: read(path) for name, path in files.items()}
    pa.default_memory_pool().release_unused()
    # This resets the peak, so that only what the fit adds is counted.
    Path("/proc/self/clear_refs").write_text("5")
    held, start, cpu = memory("VmRSS"), time.perf_counter(), time.process_time()
    relsep.fit(data, target="customer.churned", cutoff="customer.renewal", quiet=True)
    wall, cpu = time.perf_counter() - start, time.process_time() - cpu
    return {"wall": wall, "cpu": cpu, "added": memory("VmHWM") - held, "size": size}


if __name__ == "__main__":
    if sys.argv[2] == "write":
        write(Path(sys.argv[1]))
    else:
        print(json.dumps(measure(Path(sys.argv[1]), sys.argv[2])))
