//! SQLite files.

use crate::support::{SHOP, Scratch, TARGET, mentions};

#[test]
fn the_model_is_that_of_the_csv_files() {
    let dir = Scratch::with_shop();
    let model = dir.model(&format!("shop {TARGET}"));
    let untyped = r#"CREATE TABLE customer (customer_id, region, age, "left");
        CREATE TABLE sale (sale_id, customer_id, day, channel, amount, gift)"#;
    for (tables, file) in [(SHOP, "typed.db"), (untyped, "text.db")] {
        dir.to_sqlite("shop", tables, file);
        let before = std::fs::read(dir.path(file)).unwrap();
        assert_eq!(dir.model(&format!("{file} {TARGET}")), model);
        assert_eq!(
            dir.ok(&format!("predict model.json {file}")).out,
            dir.ok("predict model.json shop").out
        );
        assert!(std::fs::read(dir.path(file)).unwrap() == before);
    }
    mentions(
        &dir.ok("inspect typed.db").out,
        &["declared in the database"],
    );
    dir.run(&format!("fit typed.db {TARGET} -o typed.db"))
        .refused(&["would replace the input"]);
}

#[test]
fn declared_keys_need_no_telling_names() {
    let dir = Scratch::new();
    dir.write("t/a.csv", "x,y,v\n1,1,5\n1,2,6\n");
    dir.write("t/b.csv", "q,p,v\n2,1,5\n2,1,7\n1,1,7\n");
    let tables = "CREATE TABLE a (x int, y int, v, PRIMARY KEY (x, y));
        CREATE TABLE b (q int, p int, v, FOREIGN KEY (q, p) REFERENCES a (y, x))";
    dir.to_sqlite("t", tables, "t.db");
    assert_eq!(dir.joins("t.db"), ["b.p+q>a 3"]);
}

#[test]
fn a_truncated_or_foreign_file_is_refused() {
    let dir = Scratch::with_shop();
    dir.to_sqlite("shop", SHOP, "shop.db");
    let bytes = std::fs::read(dir.path("shop.db")).unwrap();
    dir.write("cut.db", &bytes[..bytes.len() / 2]);
    dir.run("inspect cut.db").refused(&["cut.db", "malformed"]);
    dir.write("text.db", "hello");
    dir.run("inspect text.db")
        .refused(&["not a SQLite database"]);
}

/// Checks views over the shop at `source`, on which `execute` runs SQL.
pub(crate) fn check_views(dir: &Scratch, source: &str, execute: impl Fn(&str)) {
    let tables = |args: &str| {
        let found = dir.json(&format!("inspect {source} {args}"));
        let names = found["tables"].as_array().unwrap().iter();
        let names = names.map(|table| table["name"].as_str().unwrap());
        format!("{} {}", Vec::from_iter(names).join(" "), found["views"])
    };
    execute(
        "CREATE VIEW adult AS SELECT * FROM customer WHERE age > 0;
        CREATE VIEW purchase AS SELECT * FROM sale",
    );
    assert_eq!(tables(TARGET), r#"customer sale ["adult","purchase"]"#);
    mentions(
        &dir.ok(&format!("inspect {source}")).out,
        &["adult, purchase"],
    );
    dir.write("e.csv", "adult.customer_id,label\n1,yes\n");
    assert_eq!(
        tables("--examples e.csv"),
        r#"adult customer sale ["purchase"]"#
    );

    // A view takes the place of a table that it repeats, and has its foreign keys.
    dir.write("s.toml", "[tables.purchase]");
    let task = format!("{source} {TARGET} --schema s.toml");
    assert_eq!(dir.joins(&task), ["purchase.customer_id>customer 480"]);
    mentions(&dir.learns(&task), &["purchase"]);
    let predictions = dir.ok(&format!("predict model.json {source}")).out;
    assert_eq!(predictions.lines().count(), 121);

    // The sales refer to the customers, who stay, but without the labels.
    let features = dir.learns(&format!("{source} --target adult.left"));
    assert!(
        features.contains("sale") && !features.contains("left"),
        "{features}"
    );
}

#[test]
fn a_view_is_a_table_once_it_is_named() {
    let dir = Scratch::with_shop();
    dir.to_sqlite("shop", SHOP, "shop.db");
    let connection = rusqlite::Connection::open(dir.path("shop.db")).unwrap();
    let execute = |sql: &str| connection.execute_batch(sql).unwrap();
    check_views(&dir, "shop.db", execute);
    execute("CREATE VIEW stale AS SELECT * FROM gone");
    dir.ok(&format!("inspect shop.db {TARGET}"));
    dir.run("inspect shop.db --target stale.x")
        .refused(&["stale", "gone"]);
}
