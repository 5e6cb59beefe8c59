"""Usage: write.py ROWS FOLDER. Saves a synthetic table in each format, in a folder of its name."""

# mypy: disable-error-code="import-not-found, import-untyped"

import json
import random
import sys
import zipfile
from datetime import date, timedelta
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.csv
import pyarrow.feather
import pyarrow.parquet

PART = 1000


def main(count: int, folder: Path) -> None:
    def path(kind: str, name: str) -> Path:
        (folder / kind / name).parent.mkdir(parents=True, exist_ok=True)
        return folder / kind / name

    rng = random.Random(1)
    rows = [
        {
            "order_id": order,
            "items": rng.randrange(1, 9),
            "placed": date(2024, 1, 1) + timedelta(rng.randrange(700)),
            "total": rng.randrange(100_000) / 100,
            "town": rng.choice(["Zürich", "Genève", "Bern"]),
            "status": rng.choice(["kept", "returned"]),
        }
        for order in range(count)
    ]
    table = pa.Table.from_pylist(rows)

    text = path("CSV", "orders.csv")
    pyarrow.csv.write_csv(table, text)
    western = text.read_text("utf-8").encode("cp1252")
    path("CSV in Windows-1252", "orders.csv").write_bytes(western)
    for kind, ending in [("gzip", "gz"), ("Zstandard", "zst")]:
        with pa.output_stream(path(f"CSV in {kind}", f"orders.csv.{ending}")) as packed:
            packed.write(text.read_bytes())
    with zipfile.ZipFile(path("CSV in zip", "orders.zip"), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(text, text.name)
    pyarrow.parquet.write_table(table, path("Parquet", "orders.parquet"))
    for first in range(0, count, PART):
        part, name = table.slice(first, PART), f"orders/part-{first:07}"
        pyarrow.csv.write_csv(part, path("CSV in parts", f"{name}.csv"))
        pyarrow.parquet.write_table(part, path("Parquet in parts", f"{name}.parquet"))
    pyarrow.feather.write_feather(table, path("Feather", "orders.feather"))
    with path("JSON Lines", "orders.jsonl").open("w") as lines:
        lines.writelines(json.dumps(row, default=str) + "\n" for row in rows)
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("orders")
    sheet.append(table.column_names)
    for row in rows:
        sheet.append(list(row.values()))
    book.save(path("Workbook", "orders.xlsx"))


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]))
