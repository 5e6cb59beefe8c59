"""Each library's frames and types give the command's model, and get their own kind back."""

from decimal import Decimal

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
import pytest
from conftest import FLAGS, SHOP, TASK, command

import relsep

READERS = {
    "pandas": (pd.read_csv, pd.DataFrame),
    "polars": (pl.read_csv, pl.DataFrame),
    "lazy": (pl.scan_csv, pl.DataFrame),
    "arrow": (pyarrow.csv.read_csv, pa.Table),
    "duckdb": (lambda path: duckdb.read_csv(str(path)), pd.DataFrame),
}


@pytest.mark.parametrize("library", READERS)
def test_a_library_gives_the_model_of_its_parquet_files(library, model, shop, tmp_path):
    reader, kind = READERS[library]
    tables = {path.stem: reader(path) for path in SHOP.iterdir()}
    (tmp_path / "tables").mkdir()
    for name, frame in tables.items():
        table = pa.table(frame.collect() if library == "lazy" else frame)
        pyarrow.parquet.write_table(table, tmp_path / f"tables/{name}.parquet")
    command("fit", tmp_path / "tables", *FLAGS, "-o", tmp_path / "command.json")

    fitted = relsep.fit(tables, **TASK)
    fitted.save(tmp_path / "python.json")
    assert (tmp_path / "python.json").read_bytes() == (tmp_path / "command.json").read_bytes()
    scores = fitted.predict(tables)
    assert type(scores) is kind
    # DuckDB reads yes and no as truth values, so its predictions are spelt otherwise.
    same = ["id", "score", "probability"]
    assert pa.table(scores).select(same).to_pydict() == model.predict(shop)[same].to_dict("list")


def test_a_path_gives_the_commands_bytes(saved, tmp_path):
    model = relsep.fit(SHOP, **TASK)
    model.save(tmp_path / "model.json")
    assert (tmp_path / "model.json").read_bytes() == saved.read_bytes()
    assert type(model.predict(str(SHOP))) is pd.DataFrame


def test_categoricals_nullable_integers_zones_and_decimals(shop, model):
    expected = model.predict(shop)
    customer, orders, product = shop["customer"], shop["orders"], shop["product"]
    customer[["plan", "churned"]] = customer[["plan", "churned"]].astype("category")
    customer["renewal"] = pd.to_datetime(customer["renewal"])
    orders["customer_id"] = orders["customer_id"].astype("Int64")
    orders["placed"] = pd.to_datetime(orders["placed"], utc=True).dt.tz_convert("Asia/Tokyo")
    product["price"] = [Decimal(f"{price:.2f}") for price in product["price"]]
    fitted = relsep.fit(shop, **TASK)
    assert fitted.card["lines"] == model.card["lines"]
    pd.testing.assert_frame_equal(fitted.predict(shop), expected)


def test_a_key_may_be_the_index(shop, model):
    expected = model.predict(shop)
    shop["customer"] = shop["customer"].set_index("customer_id")
    shop["orders"] = shop["orders"].set_index(["order_id", "customer_id"])
    shop["ticket"] = shop["ticket"].set_index("ticket_id", drop=False)
    # Arrow would keep a range as a note, and not as a column.
    places = pd.RangeIndex(1, len(shop["product"]) + 1, name="product_id")
    assert list(places) == list(shop["product"].pop("product_id"))
    shop["product"].index = places
    pd.testing.assert_frame_equal(relsep.fit(shop, **TASK).predict(shop), expected)


def test_the_places_that_rows_once_had_are_no_column(shop):
    shuffled = shop["customer"].sample(frac=1, random_state=0)
    found = relsep.inspect({"customer": shuffled})
    assert found == relsep.inspect({"customer": shuffled.reset_index(drop=True)})


def test_columns_that_arrow_refuses_are_read_as_text():
    frame = pd.DataFrame({"thing_id": range(40), "mixed": [1, "a", None, 2.5] * 10, 7: [0, 1] * 20})
    frame["band"] = pd.cut(frame["thing_id"] % 4, 2)
    frame["month"] = pd.period_range("2020-01", periods=40, freq="M")
    findings = relsep.inspect({"thing": frame})["findings"]
    roles = {found["columns"][0]: found["role"] for found in findings if found["columns"]}
    assert (roles["mixed"], roles["band"]) == ("category", "category")
    assert {"7", "month"} <= roles.keys()


def test_ids_and_labels_come_back_in_their_types(shop):
    for frame in (shop["customer"], shop["orders"], shop["ticket"]):
        frame["customer_id"] = frame["customer_id"].astype(str)
    shop["customer"]["churned"] = shop["customer"]["churned"] == "yes"
    scores = relsep.fit(shop, **TASK).predict(shop)
    assert list(scores["id"]) == list(shop["customer"]["customer_id"])
    assert (scores["prediction"] == shop["customer"]["churned"]).mean() > 0.85


def test_a_table_may_have_no_rows(shop, model):
    shop["ticket"] = shop["ticket"].iloc[:0]
    tickets = [line["text"] for line in model.card["lines"]].index(
        "Number of tickets with topic billing"
    )
    assert set(model.features(shop, measures=True, quiet=True)[f"line_{tickets + 1}"]) == {0}
