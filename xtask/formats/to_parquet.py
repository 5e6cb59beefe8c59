"""Usage: to_parquet.py FROM TO. Saves each CSV file of a folder as Parquet, a block at a time."""

# mypy: disable-error-code="import-not-found, import-untyped"

import sys
from pathlib import Path

import pyarrow.csv
import pyarrow.parquet

BLOCK_BYTES = 32 << 20


def main(source: Path, folder: Path) -> None:
    folder.mkdir()
    options = pyarrow.csv.ReadOptions(block_size=BLOCK_BYTES)
    for path in source.glob("*.csv"):
        batches = pyarrow.csv.open_csv(path, options)
        target = folder / f"{path.stem}.parquet"
        with pyarrow.parquet.ParquetWriter(target, batches.schema) as writer:
            for batch in batches:
                writer.write_batch(batch)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
