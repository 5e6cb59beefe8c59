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
