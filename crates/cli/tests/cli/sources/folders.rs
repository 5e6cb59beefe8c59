//! Folders that mix formats, hold other things, or have tables in parts.

use super::{gzip, halves, is_the_shop, shop_with};
use crate::support::{Scratch, TARGET, mentions};

#[test]
fn text_files_are_tables_if_they_look_so() {
    let sales = halves().concat().replace(',', "\t");
    let dir = shop_with(&[
        ("sale.txt", sales.as_bytes()),
        ("README.txt", b"Sales, by day\nCustomers, by id\n"),
        (
            "about.txt",
            b"These are the tables.\nThey are, we think, right.\n",
        ),
        ("sale.json", b"{\n  \"rows\": 480\n}\n"),
        ("~$sale.xlsx", b"locked"),
        ("tools/run.py", b"print()"),
    ]);
    is_the_shop(&dir, "shop");
    dir.write("shop/model.json", dir.read("model.json"));
    let warnings = dir.ok("inspect shop").err;
    assert_eq!(warnings.lines().count(), 2, "{warnings}");
    mentions(
        &warnings,
        &["about.txt is not read", "sale.json is not read"],
    );
    mentions(&dir.ok("inspect shop/sale.txt").out, &["480 rows"]);
    for name in ["facts.txt", "facts"] {
        dir.write(name, "edge(a,b) . % one\nedge(b,c) .\nedge(c,a) .\n");
        assert_eq!(
            dir.json(&format!("inspect {name}"))["relations"][0]["name"],
            "edge"
        );
    }
}

#[test]
fn a_database_may_lie_among_files() {
    let dir = shop_with(&[]);
    dir.write("rows/sale.csv", dir.read("sale.csv"));
    let sale = "CREATE TABLE sale (sale_id, customer_id, day, channel, amount, gift)";
    dir.to_sqlite("rows", sale, "shop/more.db");
    is_the_shop(&dir, "shop");
}

#[test]
fn data_that_cannot_be_read_is_an_error_unless_ignored() {
    let duckdb = b"12345678DUCK@\0\0\0";
    for (name, content, cause) in [
        ("old.orc", &b"ORC"[..], "CSV or Parquet"),
        ("old.csv.bz2", b"BZh9", "unpack"),
        ("old.xlsx", b"PK\x03\x04", "not a workbook"),
        ("old.db", duckdb, "EXPORT DATABASE"),
        ("old/_delta_log/0.json", b"{}", "delta_scan"),
        ("old/metadata/v1.metadata.json", b"{}", "iceberg_scan"),
    ] {
        let dir = Scratch::with_shop();
        dir.write(&format!("shop/{name}"), content);
        dir.run("inspect shop").refused(&["old", cause]);
        let item = name.split('/').next().unwrap();
        dir.run(&format!("inspect shop/{item}")).refused(&[cause]);
        dir.write("s.toml", "ignore = [\"old\"]");
        dir.model(&format!("shop {TARGET} --schema s.toml"));
        dir.ok("predict model.json shop");
    }
}

#[test]
fn the_files_of_an_iceberg_table_are_not_read_alone() {
    let dir = Scratch::new();
    dir.write("t/metadata/v1.metadata.json", "{}");
    dir.write("t/data/00000-0.csv", "a,b\n1,2\n");
    dir.run("inspect t/data").refused(&["Iceberg"]);
}

#[test]
fn two_files_of_one_table_need_a_choice() {
    let dir = Scratch::with_shop();
    dir.write("shop/sale.csv.gz", gzip(&halves()[0]));
    dir.run("inspect shop").refused(&["sale.csv.gz", "ignore"]);
    dir.write("s.toml", "ignore = [\"sale.csv.gz\"]");
    assert_eq!(
        dir.joins("shop --schema s.toml"),
        ["sale.customer_id>customer 480"]
    );
}

#[test]
fn parts_are_one_table() {
    let [first, second] = halves();
    for [a, b] in [
        ["sale/part-00000-7f.c000.csv", "sale/part-00001-7f.c000.csv"],
        ["sale/000000_0", "sale/000001_0"],
        ["sale.csv/first.csv", "sale.csv/second.txt"],
        ["sale/2024/01/rows.csv", "sale/2024/02/rows.csv"],
    ] {
        let folder = a.split('/').next().unwrap();
        let dir = shop_with(&[(a, first.as_bytes()), (b, &gzip(&second))]);
        for aside in [
            "README",
            "_SUCCESS",
            ".part-0.crc",
            "_temporary/part-9.csv",
            "job.log",
        ] {
            dir.write(&format!("shop/{folder}/{aside}"), "x,y\n1,2\n");
        }
        dir.write(&format!("shop/{folder}/part-00002.csv"), "");
        dir.write(&format!("shop/{folder}/rows.bak"), &first);
        is_the_shop(&dir, "shop");
        mentions(&dir.ok("inspect shop").err, &["rows.bak is not read"]);
    }
}

#[test]
fn partitions_are_columns() {
    let dir = Scratch::new();
    dir.write("t/_day=2024-01-01/town=a%2Fb/part-0.csv", "n,m\n1,2\n3,4\n");
    dir.write("t/_day=2024-01-02/town=c/part-0.csv", "m,n\n6,5\n");
    assert_eq!(dir.role("t", "_day"), "row_time");
    let classes = &dir.json("inspect t --target t.town")["classes"];
    mentions(&classes.to_string(), &["\"a/b\"", "\"c\""]);
}

#[test]
fn a_fault_names_its_part() {
    let [first, second] = halves();
    let second = second + "481,1,2024-01-01,web,1.0O,no\n";
    let dir = shop_with(&[
        ("sale/a.csv", first.as_bytes()),
        ("sale/b.csv", second.as_bytes()),
    ]);
    dir.run("inspect shop")
        .refused(&["sale, b.csv, line 242, column amount"]);
    dir.edit("shop/sale/b.csv", |text| {
        text.replacen("gift", "present", 1)
    });
    dir.run("inspect shop")
        .refused(&["b.csv", "present", "but the first has"]);
}

#[test]
fn a_folder_of_other_tables_is_left_out() {
    let dir = Scratch::with_shop();
    for table in ["customer", "sale"] {
        dir.write(
            &format!("shop/backup/{table}.csv"),
            dir.read(&format!("shop/{table}.csv")),
        );
    }
    is_the_shop(&dir, "shop");
    mentions(
        &dir.ok("inspect shop").err,
        &["the folder backup is left out"],
    );
}
