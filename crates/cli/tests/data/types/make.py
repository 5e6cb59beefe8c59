"""Writes one synthetic table as CSV, as Parquet with many types, and as partitioned Parquet.

Run it in this folder, with pyarrow 23 or later.
"""

# mypy: disable-error-code="import-not-found, import-untyped"

import csv
import random
import uuid
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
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


def main() -> None:
    rng = random.Random(1)
    rows = [thing(rng) for _ in range(30)]
    for folder in ["csv", "parquet"]:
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
