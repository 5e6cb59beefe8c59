"""Writes one synthetic table with many types, in each format that has types, and as CSV.

Run it in this folder, with pyarrow 23 or later, pandas, openpyxl and odfpy.
"""

# mypy: disable-error-code="import-not-found, import-untyped"

import csv
import json
import random
import uuid
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq

TYPES = {
    "thing_id": pa.uuid(),
    "flag": pa.bool_(),
    "small": pa.uint8(),
    "large": pa.int64(),
    "single": pa.float32(),
    "double": pa.float64(),
    "price": pa.decimal128(9, 2),
    "wide": pa.decimal128(30, 10),
    "day": pa.date32(),
    "milli": pa.timestamp("ms"),
    "micro": pa.timestamp("us", "Asia/Tokyo"),
    "nano": pa.timestamp("ns"),
    "colour": pa.dictionary(pa.int32(), pa.string()),
    "size": pa.struct([("width", pa.int32())]),
    "label": pa.string(),
    "tags": pa.list_(pa.int32()),
}


def thing(rng: random.Random) -> dict[str, Any]:
    moment = datetime(1960, 1, 1, tzinfo=UTC) + timedelta(microseconds=rng.randrange(2 * 10**15))
    price = Decimal(rng.randrange(-99999, 99999)).scaleb(-2)
    values = {
        "flag": rng.random() < 0.5,
        "small": rng.randrange(256),
        "large": rng.randrange(-(10**12), 10**12),
        "single": rng.randrange(1000) / 10,
        "double": rng.random(),
        "wide": Decimal(rng.randrange(-(10**24), 10**24)).scaleb(-10),
        "day": date(1965, 1, 1) + timedelta(rng.randrange(20000)),
        "milli": moment.replace(microsecond=250000, tzinfo=None),
        "micro": moment,
        "nano": moment.replace(tzinfo=None),
        "colour": rng.choice(["red", "grün", "blue"]),
        "size": {"width": rng.randrange(9)},
        "tags": [1, 2],
    }
    return {
        "thing_id": uuid.UUID(int=rng.getrandbits(128)).bytes,
        "price": price,
        "label": "yes" if price > 0 else "no",
        **{name: value if rng.random() < 0.9 else None for name, value in values.items()},
    }


def workbooks() -> None:
    """What the tests have as text, laid out as people do."""
    header = ["visit_id", "day", "seen", "opens", "paid", "fee", "note"]
    rows: list[list[Any]] = [
        [1, date(2024, 2, 29), datetime(2024, 3, 1, 23, 59, 59), time(9), True, 12.5, "Zürich"],
        [2, date(1850, 6, 1), datetime(1999, 1, 1, 0, 0, 1), time(17, 30), False, 7, "007"],
        [3, date(2001, 1, 1), None, time(9), True, "#N/A", "Zürich"],
    ]
    Path("books").mkdir(exist_ok=True)
    for year, epoch in [(1900, datetime(1899, 12, 30)), (1904, datetime(1904, 1, 1))]:
        book = openpyxl.Workbook()
        book.epoch = epoch
        book.active.title = "visit"
        total: list[Any] = ["Total", None, None, None, None, 19.5]
        for row in [["Visits, all years"], [], header, *rows[:2], [], rows[2], total]:
            book.active.append([None, *row])
        book.create_sheet("Sheet2")
        book.create_sheet("room").append(["room_id", "floor"])
        book["room"].append([1, 2])
        book.save(f"books/{year}.xlsx")
    with pd.ExcelWriter("books/open.ods") as writer:
        visits = pd.DataFrame(rows, columns=header).replace("#N/A", None)
        visits.to_excel(writer, sheet_name="visit", index=False, startrow=1, startcol=1)
        pd.DataFrame({"room_id": [1], "floor": [2]}).to_excel(
            writer, sheet_name="room", index=False
        )


def main() -> None:
    rng = random.Random(1)
    rows = [thing(rng) for _ in range(30)]
    for folder in ["csv", "parquet", "feather", "stream", "json"]:
        Path(folder).mkdir(exist_ok=True)
    names = [name for name in TYPES if name != "tags"]
    with open("csv/thing.csv", "w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow("size.width" if name == "size" else name for name in names)
        for row in rows:
            size = row["size"] and row["size"]["width"]
            plain = row | {"thing_id": uuid.UUID(bytes=row["thing_id"]), "size": size}
            writer.writerow(plain[name] for name in names)

    table = pa.Table.from_pylist(rows, pa.schema(TYPES))
    codecs = ["snappy", "zstd", "gzip", "lz4", "none"] * 4
    pq.write_table(
        table,
        "parquet/thing.parquet",
        row_group_size=20,
        compression=dict(zip(TYPES, codecs, strict=False)),
        store_schema=False,
    )
    pyarrow.feather.write_feather(table, "feather/thing.feather", compression="lz4", chunksize=20)
    with pa.ipc.new_stream("stream/thing.arrows", table.schema) as stream:
        stream.write_table(table)
    with open("json/thing.jsonl", "w", encoding="utf-8") as file:
        for row in rows:
            plain = row | {"thing_id": uuid.UUID(bytes=row["thing_id"])}
            file.write(json.dumps({name: plain[name] for name in TYPES}, default=str) + "\n")
    # As Spark does: a folder for each value, 96-bit times, and decimals as integers.
    for label in ["no", "yes"]:
        part = Path(f"parts/thing/label={label}/part-0.parquet")
        part.parent.mkdir(parents=True, exist_ok=True)
        chosen = table.filter([row["label"] == label for row in rows])
        pq.write_table(
            chosen.drop_columns(["label", "tags"]),
            part,
            use_deprecated_int96_timestamps=True,
            store_decimal_as_integer=True,
            store_schema=False,
        )
    Path("parts/thing/_SUCCESS").touch()

    # 33 copies of this have more rows than a database may.
    nulls = pa.table({"x": pa.nulls(2**26, pa.bool_())})
    pq.write_table(nulls, "long.parquet", row_group_size=2**26, max_rows_per_page=2**26)


if __name__ == "__main__":
    main()
    workbooks()
