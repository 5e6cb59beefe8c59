//! `--sample`, and `relsep sample`.

use crate::support::{SHOP, Scratch, TARGET, column, mentions, table, yes};

/// A shop that is too large to be read whole. A customer has left if they bought a toy, and toys
/// are told by a table two joins away. The same SQL runs on SQLite and PostgreSQL.
pub(crate) const LARGE: &str = r#"
    CREATE TABLE product (product_id integer PRIMARY KEY, kind text);
    CREATE TABLE customer (customer_id text PRIMARY KEY, "left" text);
    CREATE TABLE sale (customer_id text REFERENCES customer, product_id integer, amount integer);
    WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 49)
    INSERT INTO product SELECT i, CASE WHEN i < 5 THEN 'toy' ELSE 'food' END FROM n;
    WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 29999)
    INSERT INTO customer SELECT 'c''"\' || i, CASE WHEN i % 3 = 0 THEN 'yes' ELSE 'no' END FROM n;
    WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 209999)
    INSERT INTO sale SELECT 'c''"\' || (i / 7), CASE WHEN i % 21 = 0 THEN i % 5 ELSE 5 + i % 43 END, i % 11 FROM n"#;

/// Checks the cut of the [`LARGE`] shop at `source`, and gives its model.
pub(crate) fn check_cut(dir: &Scratch, source: &str) -> String {
    let run = dir.ok(&format!(
        "pack {source} {TARGET} --sample 300 -o cut.relsep"
    ));
    mentions(&run.err, &["sale.product_id is a hub"]);
    assert_eq!(
        dir.joins("cut.relsep"),
        [
            "sale.customer_id>customer 2100",
            "sale.product_id>product 2100"
        ]
    );
    mentions(
        &dir.learns(&format!("{source} {TARGET} --sample 300")),
        &["kind"],
    );
    let model = dir.read("model.json");
    assert_eq!(dir.model("cut.relsep"), model);

    // Each feature has the same value on the cut as on the whole.
    let whole = dir.ok(&format!("features model.json {source}")).out;
    let whole: std::collections::BTreeSet<_> = whole.lines().collect();
    assert!(
        dir.ok("features model.json cut.relsep")
            .out
            .lines()
            .all(|row| whole.contains(row))
    );
    dir.run("fit cut.relsep --target product.kind")
        .refused(&["another task"]);
    model
}

#[test]
fn a_database_cuts_out_the_neighbourhoods() {
    let dir = Scratch::new();
    let connection = rusqlite::Connection::open(dir.path("large.db")).unwrap();
    connection.execute_batch(LARGE).unwrap();
    check_cut(&dir, "large.db");

    let friends = "CREATE TABLE friend (a REFERENCES customer, b REFERENCES customer);
        INSERT INTO friend SELECT x.customer_id, y.customer_id FROM customer x, (VALUES (1), (2), (3))
        JOIN customer y ON y.rowid = (x.rowid * 7 + column1) % 30000 + 1";
    connection.execute_batch(friends).unwrap();
    let run = dir.ok(&format!(
        "pack large.db {TARGET} --sample 300 -o whole.relsep"
    ));
    mentions(&run.err, &["cannot be cut out", "friend.a"]);
    mentions(&dir.ok("inspect whole.relsep").out, &["300 examples"]);
}

#[test]
fn no_feature_crosses_a_hub() {
    let dir = Scratch::new();
    // Only the other customers of a branch tell its label, and most of them are not in the cut.
    let sql = r#"CREATE TABLE branch (branch_id integer PRIMARY KEY);
        CREATE TABLE customer (customer_id integer PRIMARY KEY, branch_id REFERENCES branch, "left");
        WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 209999)
        INSERT INTO customer SELECT i, iif(i % 2, 0, 1 + i % 400), iif(i % 2, 'yes', 'no') FROM n;
        INSERT INTO branch SELECT DISTINCT branch_id FROM customer"#;
    let connection = rusqlite::Connection::open(dir.path("t.db")).unwrap();
    connection
        .execute_batch(&format!("PRAGMA foreign_keys = off; {sql}"))
        .unwrap();
    let fit = dir.json(&format!("fit t.db {TARGET} --sample 900"));
    let texts = fit["features"]
        .as_array()
        .unwrap()
        .iter()
        .map(|f| f["text"].as_str().unwrap());
    assert!(!texts.collect::<String>().contains("customer"), "{fit}");
}

#[test]
fn a_schema_file_may_declare_a_hub() {
    let dir = Scratch::with_shop();
    let key = r#"{ columns = ["customer_id"], table = "customer", hub = true }"#;
    dir.write("s.toml", format!("[tables.sale]\nreferences = [{key}]"));
    let fit = dir.json(&format!("fit shop {TARGET} --schema s.toml"));
    assert!(!fit["features"].to_string().contains("sale"), "{fit}");
    dir.ok("inspect shop --schema s.toml -o saved.toml");
    mentions(&dir.read("saved.toml"), &[key]);
}

#[test]
fn the_sample_follows_the_seed_and_not_the_source() {
    let dir = Scratch::with_shop();
    dir.to_sqlite("shop", SHOP, "shop.db");
    let ids = |source: &str, seed: u8| {
        dir.ok(&format!(
            "cv {source} {TARGET} --sample 40 --seed {seed} --folds 2 --predictions p.csv"
        ));
        column(&dir.read("p.csv"), 0).join(" ")
    };
    assert_eq!(ids("shop", 1).split(' ').count(), 40);
    assert_eq!(ids("shop", 1), ids("shop.db", 1));
    assert_ne!(ids("shop", 1), ids("shop", 2));
}

/// Checks a sample from tables whose keys have a type, and are expressions in `i`.
pub(crate) fn check_untidy_keys(
    dir: &Scratch,
    source: &str,
    [kind, key, foreign]: [&str; 3],
    execute: impl FnOnce(&str),
) {
    let numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 67000)";
    execute(&format!(
        r#"CREATE TABLE customer (customer_id {kind} PRIMARY KEY, "left" integer);
        CREATE TABLE sale (customer_id {kind} REFERENCES customer, amount integer);
        {numbers} INSERT INTO customer SELECT {key}, i % 2 FROM n;
        {numbers} INSERT INTO sale SELECT {foreign}, i % 5 FROM n, (VALUES (1), (2)) AS twice"#
    ));
    let packed = dir.json(&format!(
        "pack {source} {TARGET} --sample 100 -o cut.relsep"
    ));
    assert_eq!(
        [&packed["examples"], &packed["elements"]],
        [100, 300],
        "{kind}"
    );
}

#[test]
fn a_sample_loses_no_entity_to_the_spelling_of_its_key() {
    for keys in [
        ["text", "' c' || i || char(160)", "'c' || i || char(9)"],
        ["text", "i || '.00'", "i"],
        ["text COLLATE nocase", "'c' || i", "'c' || i"],
    ] {
        let dir = Scratch::new();
        check_untidy_keys(&dir, "t.db", keys, |sql| {
            // An application may have a collation of its own, which no other program knows.
            let own = "PRAGMA writable_schema = on;
                UPDATE sqlite_schema SET sql = replace(sql, 'nocase', 'house')";
            let connection = rusqlite::Connection::open(dir.path("t.db")).unwrap();
            let script = format!("PRAGMA foreign_keys = off; {sql}; {own}");
            connection.execute_batch(&script).unwrap();
        });
    }
}

#[test]
fn files_give_the_sample_of_a_database() {
    let dir = Scratch::new();
    let connection = rusqlite::Connection::open(dir.path("large.db")).unwrap();
    connection.execute_batch(LARGE).unwrap();
    let customer = |i: usize| format!("c'\"\\{i}");
    let kind = |i: usize| format!("{},{}", i - 1, if i <= 5 { "toy" } else { "food" });
    let left = |i: usize| format!("{},{}", customer(i - 1), yes(i % 3 == 1));
    let sale = |i: usize| {
        let product = if i.is_multiple_of(21) {
            i % 5
        } else {
            5 + i % 43
        };
        format!("{},{product},{}", customer(i / 7), i % 11)
    };
    dir.write("large/product.csv", table("product_id,kind", 50, kind));
    dir.write(
        "large/customer.csv",
        table("customer_id,left", 30_000, left),
    );
    dir.write(
        "large/sale.csv",
        table("customer_id,product_id,amount", 210_000, |i| sale(i - 1)),
    );
    assert_eq!(
        check_cut(&dir, "large"),
        dir.model(&format!("large.db {TARGET} --sample 300"))
    );
}

/// Has a diamond, a hierarchy, a key of two columns, keys spelt in two ways, and odd names.
const WAREHOUSE: &str = r#"
    CREATE TABLE kind (kind_id integer PRIMARY KEY, parent_id REFERENCES kind, size);
    CREATE TABLE customer (customer_id integer PRIMARY KEY, "left");
    CREATE TABLE "sale ""s"";--" (shop, number, customer_id text REFERENCES customer, kind_id REFERENCES kind,
        PRIMARY KEY (shop, number));
    CREATE TABLE refund (customer_id REFERENCES customer, shop, number, amount,
        FOREIGN KEY (shop, number) REFERENCES "sale ""s"";--");
    CREATE TABLE note (words);
    CREATE TEMP TABLE n AS WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 2999) SELECT i FROM n;
    INSERT INTO kind SELECT i, iif(i < 50, NULL, i - 50), i % 7 FROM n WHERE i < 200;
    INSERT INTO customer SELECT i, iif(i % 10 = 9, NULL, i % 3 = 0) FROM n WHERE i < 600;
    INSERT INTO "sale ""s"";--" SELECT i % 4, i / 4, ' ' || (i / 5) || '.0', 150 + i % 50 FROM n;
    INSERT INTO refund SELECT i / 5, i % 4, i / 4, iif(i / 5 % 3, 5, 50) + i % 9 FROM n WHERE i % 2;
    INSERT INTO note VALUES ('hello')"#;

/// Runs the SQL of `relsep sample` on the warehouse, into `cut.db`.
fn cut_out(dir: &Scratch, args: &str) -> rusqlite::Result<()> {
    let _ = std::fs::remove_file(dir.path("cut.db"));
    let connection = rusqlite::Connection::open(dir.path("house.db")).unwrap();
    let sql = dir
        .ok(&format!(
            "sample {args} --sample 100 --into cut --save-schema cut.toml"
        ))
        .out;
    // The tests share one working folder.
    connection.execute_batch(&sql.replacen("cut.db", dir.path("cut.db").to_str().unwrap(), 1))
}

fn warehouse(sql: &str) -> Scratch {
    let dir = Scratch::new();
    let connection = rusqlite::Connection::open(dir.path("house.db")).unwrap();
    connection
        .execute_batch(&format!("PRAGMA foreign_keys = off; {sql}"))
        .unwrap();
    dir
}

#[test]
fn the_sql_cuts_out_whole_neighbourhoods() {
    let dir = warehouse(WAREHOUSE);
    let error = cut_out(&dir, &format!("house.db {TARGET}")).unwrap_err();
    mentions(&error.to_string(), &["not a whole sample", "--rounds"]);
    cut_out(&dir, &format!("house.db {TARGET} --rounds 4")).unwrap();

    let found = dir.json("inspect cut.db --schema cut.toml");
    assert_eq!(found["tables"].as_array().unwrap().len(), 5, "{found}");
    let joins = dir.joins("cut.db --schema cut.toml");
    let joined = Vec::from_iter(
        joins
            .iter()
            .skip(1)
            .map(|it| it.rsplit(' ').next().unwrap()),
    );
    assert_eq!(
        (joined[0], &joined[2..]),
        (joined[1], &["500", "500"][..]),
        "{joins:?}"
    );
    let inspection = dir.ok("inspect cut.db --schema cut.toml");
    mentions(&inspection.out, &["100 examples"]);
    assert!(!inspection.err.contains("dangling"), "{}", inspection.err);
    assert_eq!(
        dir.read("cut.toml")
            .matches(r#"table = "kind", hub = true"#)
            .count(),
        2
    );

    mentions(&dir.learns("cut.db --schema cut.toml"), &["refund"]);
    let [cut, whole] = ["cut.db", "house.db"].map(|data| {
        dir.ok(&format!("features model.json {data} --measures"))
            .out
    });
    assert!(cut.lines().all(|row| whole.lines().any(|own| own == row)));

    cut_out(&dir, &format!("house.db {TARGET} --rounds 4 --seed 1")).unwrap();
    assert_ne!(dir.ok("features model.json cut.db --measures").out, cut);
}

#[test]
fn an_excerpt_is_enough_to_write_the_sql() {
    let dir = Scratch::with_shop();
    dir.to_sqlite("shop", SHOP, "house.db");
    dir.write(
        "few/customer.csv",
        "customer_id,region,age,left\n1,north,30,yes\n",
    );
    dir.write(
        "few/sale.csv",
        "sale_id,customer_id,day,channel,amount,gift\n1,7,2024-01-01,web,5,no\n",
    );
    cut_out(&dir, &format!("few {TARGET} --positive no --typed")).unwrap();
    mentions(
        &dir.read("cut.toml"),
        &["positive = \"no\"", "table = \"customer\""],
    );
    mentions(&dir.learns("cut.db --schema cut.toml"), &["sale"]);

    // No table lists these entities, so the sample has none for them either.
    std::fs::remove_file(dir.path("few/customer.csv")).unwrap();
    cut_out(
        &dir,
        "few --for sale.customer_id --predict count(sale)=0 --within 60d",
    )
    .unwrap();
    let examples = |data: &str| {
        dir.ok(&format!(
            "examples {data} --schema cut.toml --from 2024-04-01"
        ))
        .out
    };
    std::fs::remove_file(dir.path("shop/customer.csv")).unwrap();
    let (cut, whole) = (examples("cut.db"), examples("shop"));
    assert!(cut.lines().count() > 100 && cut.len() < whole.len());
    assert!(cut.lines().all(|row| whole.lines().any(|own| own == row)));
}

#[test]
fn the_sql_needs_entities_and_replaces_no_input() {
    let dir = Scratch::with_shop();
    dir.write("s.toml", "target = 'customer.left'");
    dir.write("flat.csv", "size,label\n1,a\n1,b\n");
    for (args, word) in [
        ("shop --save-schema t.toml", "--target"),
        ("shop --examples flat.csv --save-schema t.toml", "examples"),
        (
            "flat.csv --target flat.label --save-schema t.toml",
            "no key",
        ),
        (
            "shop --schema s.toml --save-schema s.toml",
            "replace the input",
        ),
        (
            "shop --schema s.toml --save-schema t.toml -o shop/sale.csv",
            "replace the input",
        ),
        (
            "shop --schema s.toml --save-schema t.toml -o t.toml",
            "each other",
        ),
    ] {
        dir.run(&format!("sample {args} --sample 10"))
            .refused(&[word]);
    }
    assert!(!dir.path("t.toml").exists());
}
