//! New data is rarely laid out as the training data was.

use crate::support::{Scratch, TARGET, column, map_rows, table, yes};

/// The shop with its model, and the model's predictions for it.
fn trained() -> (Scratch, String) {
    let dir = Scratch::with_shop();
    dir.model(&format!("shop {TARGET} --kinds exists --max-features 1"));
    let predictions = dir.ok("predict model.json shop").out;
    (dir, predictions)
}

fn with_columns(text: &str, positions: &[usize]) -> String {
    let line = |line: &str| {
        let fields: Vec<_> = line.split(',').chain(["extra"]).collect();
        positions
            .iter()
            .map(|&at| fields[at])
            .collect::<Vec<_>>()
            .join(",")
            + "\n"
    };
    text.lines().map(line).collect()
}

#[test]
fn only_the_columns_that_the_model_uses_matter() {
    let (dir, expected) = trained();
    dir.edit("shop/customer.csv", |text| with_columns(text, &[4, 0]));
    dir.edit("shop/sale.csv", |text| with_columns(text, &[4, 6, 3, 1]));
    dir.write("shop/other.csv", "not,\"even\na table");
    assert_eq!(dir.ok("predict model.json shop").out, expected);

    dir.edit("shop/sale.csv", |text| with_columns(text, &[0, 3]));
    dir.run("predict model.json shop")
        .refused(&["sale.csv", "sale.channel is missing"]);
    std::fs::remove_file(dir.path("shop/sale.csv")).unwrap();
    dir.run("predict model.json shop")
        .refused(&["no table sale"]);
}

#[test]
fn new_categories_match_no_condition() {
    let (dir, expected) = trained();
    dir.edit("shop/sale.csv", |text| {
        format!("{text}481,1,2024-01-01,pigeon,1.00,no\n")
    });
    assert_eq!(dir.ok("predict model.json shop").out, expected);
}

#[test]
fn a_child_table_may_be_empty() {
    let (dir, _) = trained();
    dir.write(
        "shop/sale.csv",
        "sale_id,customer_id,day,channel,amount,gift\n",
    );
    assert_eq!(
        column(&dir.ok("predict model.json shop").out, 1),
        ["no"; 120]
    );
    dir.write("shop/sale.csv", "");
    dir.run("predict model.json shop")
        .refused(&["sale.csv", "nothing in it"]);
}

#[test]
fn types_are_those_of_training() {
    let dir = Scratch::new();
    dir.write(
        "a/t.csv",
        table("id,grade,pass", 60, |i| {
            format!("{i},{},{}", ["7", "8", "x"][i % 3], yes(i % 3 == 0))
        }),
    );
    dir.learns("a --target t.pass");
    dir.write("b/t.csv", "id,grade\n1,7\n2,8\n");
    assert_eq!(
        column(&dir.ok("predict model.json b").out, 1),
        ["yes", "no"]
    );

    let (dir, _) = trained();
    dir.edit("shop/sale.csv", |text| {
        map_rows(text, |i, row| {
            if i == 9 {
                row[4] = "lots".into()
            }
        })
    });
    dir.run("predict model.json shop").refused(&[
        "sale.csv, line 10, column amount",
        "\"lots\" is not a number",
    ]);
}
