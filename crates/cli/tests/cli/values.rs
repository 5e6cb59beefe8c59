//! Values as people write them: in units, with codes, and in any letter case.

use crate::support::{Scratch, TARGET, column, map_rows, mentions, table, yes};

const T: &str = "CREATE TABLE t (id, x, y)";

/// The table `t` in `folder`, with a column `x` and whether `y` holds.
fn write(dir: &Scratch, folder: &str, row: impl Fn(usize) -> (String, bool)) {
    let line = |i| format!("{i},{},{}", row(i).0, yes(row(i).1));
    dir.write(&format!("{folder}/t.csv"), table("id,x,y", 240, line));
}

#[test]
fn a_column_has_one_unit() {
    let dir = Scratch::new();
    let amounts = |form: &str| {
        write(&dir, "d", |i| {
            (form.replace('#', &(i % 80).to_string()), i % 80 >= 40)
        })
    };
    for form in ["#.00 USD", "CHF #", "# kr", "# months", "#kg"] {
        amounts(form);
        assert_eq!(dir.learns("d --target t.y"), "X is 40 or more\n", "{form}");
    }
    let expected = dir.ok("predict model.json d").out;
    amounts("#");
    assert_eq!(dir.ok("predict model.json d").out, expected);
    amounts("# lb");
    dir.run("predict model.json d")
        .refused(&["line 2, column x", "unit, kg"]);

    write(&dir, "d", |i| {
        (format!("{}{}", ["$", "€"][i % 2], i % 80), i < 9)
    });
    mentions(&dir.ok("inspect d").err, &["t.x is left out", "currency"]);
    amounts("Room #");
    assert_eq!(dir.role("d", "x"), "category");
}

#[test]
fn thousands_are_read_by_the_rest_of_the_file() {
    let dir = Scratch::new();
    let spent = |i: usize| match i % 30 * 101 {
        small @ ..1000 => small.to_string(),
        large => format!("{}.{:03}", large / 1000, large % 1000),
    };
    write(&dir, "d", |i| (spent(i), i % 30 >= 20));
    dir.run("fit d --target t.y")
        .refused(&["column x", "--decimal"]);
    let row = |i| format!("{i};{};0,5;{}", spent(i), yes(i % 30 >= 20));
    dir.write("e/t.csv", table("id;x;rate;y", 240, row));
    assert_eq!(dir.learns("e --target t.y"), "X is 2,000 or more\n");

    write(&dir, "whole", |i| {
        ((i % 30 * 101).to_string(), i % 30 >= 20)
    });
    dir.model("whole --target t.y");
    dir.run("predict model.json d")
        .refused(&["column x", "--decimal"]);
}

#[test]
fn infinity_is_above_every_threshold() {
    let dir = Scratch::new();
    let ratio = |i: usize| {
        if i.is_multiple_of(7) {
            "inf".into()
        } else {
            (i % 50).to_string()
        }
    };
    write(&dir, "d", |i| (ratio(i), i % 7 == 0));
    dir.learns("d --target t.y");
    dir.assert_sql_agrees("d", T);
}

#[test]
fn codes_are_in_no_mean_but_can_be_tested() {
    let dir = Scratch::new();
    let level = |i: usize| match (i % 200, i / 200) {
        (patient, 4) if patient % 3 == 0 => -999,
        (patient, visit) => {
            [30, 70][patient % 2] + [-25, 25, -9, 9, 0][visit % 5] + patient as i32 % 5
        }
    };
    let readings = table("t_id,level", 999, |i| {
        format!("{},{}", i % 200 + 1, level(i))
    });
    dir.write("d/reading.csv", readings);
    let tables = "CREATE TABLE t (t_id, y); CREATE TABLE reading (t_id, level)";
    dir.write(
        "d/t.csv",
        table("t_id,y", 200, |i| format!("{i},{}", yes(i % 3 == 1))),
    );
    mentions(
        &dir.ok("inspect d -o relsep.toml").err,
        &["reading.level has -999"],
    );
    mentions(&dir.read("relsep.toml"), &["missing = { level = [-999] }"]);
    dir.learns("d --target t.y");
    dir.assert_sql_agrees("d", tables);

    dir.write("none.toml", "[tables.reading]\nmissing = []");
    assert!(
        !dir.model("d --target t.y --schema none.toml")
            .contains("special")
    );
}

#[test]
fn declared_words_are_null() {
    let dir = Scratch::new();
    let age = |i: usize| {
        if i.is_multiple_of(7) {
            "refused".into()
        } else {
            (i % 50).to_string()
        }
    };
    write(&dir, "d", |i| (age(i), i % 7 == 0));
    dir.run("fit d --target t.y").refused(&["refused"]);
    dir.write("relsep.toml", "missing = [\"refused\"]");
    mentions(
        &dir.learns("d --target t.y --schema relsep.toml"),
        &["missing"],
    );
    dir.assert_sql_agrees("d", T);
}

#[test]
fn letter_case_matters_only_in_common_codes() {
    let dir = Scratch::new();
    let plans = ["été", "basic", "Été", "BASIC", "été", "other"];
    write(&dir, "d", |i| (plans[i % 6].into(), i % 2 == 0));
    assert_eq!(dir.learns("d --target t.y"), "X is été\n");
    let expected = dir.ok("predict model.json d").out;
    write(&dir, "d", |i| (plans[i % 6].to_uppercase(), i % 2 == 0));
    assert_eq!(dir.ok("predict model.json d").out, expected);
    dir.assert_sql_agrees("d", T);

    write(&dir, "d", |i| {
        (["Co", "CO", "Fe"][i % 3].into(), i % 3 == 0)
    });
    dir.learns("d --target t.y");
    write(&dir, "d", |i| {
        (["Polish", "polish", "wax"][i % 3].into(), i % 3 == 0)
    });
    dir.write("relsep.toml", "[tables.t]\ncase_sensitive = [\"x\"]");
    dir.learns("d --target t.y --schema relsep.toml");
}

#[test]
fn labels_have_no_case_and_no_stray_blanks() {
    let dir = Scratch::new();
    let labels = ["active", "churned", "Active", "churned", "active", "N/A"];
    dir.write(
        "d/t.csv",
        table("id,x,y", 60, |i| format!("{i},{},{}", i % 2, labels[i % 6])),
    );
    let fit = dir.json("fit d --target t.y");
    assert_eq!(fit["classes"], serde_json::json!(["active", "churned"]));
    assert_eq!(fit["examples"], 50);
}

#[test]
fn times_of_day_are_cut_at_whole_hours() {
    let dir = Scratch::new();
    let clock = |i: usize| format!("{:02}:{:02}:00", i % 24, i * 7 % 60);
    write(&dir, "d", |i| (clock(i), i % 24 >= 17));
    assert_eq!(dir.learns("d --target t.y"), "X is 17:00 or later\n");
    dir.assert_sql_agrees("d", T);
}

#[test]
fn new_and_vanished_categories_are_counted() {
    let dir = Scratch::with_shop();
    let model = dir.model(&format!("shop {TARGET} --kinds exists --max-features 1"));
    assert!(!model.contains("north"), "{model}");
    assert_eq!(dir.ok("predict model.json shop").err, "");
    dir.edit("shop/sale.csv", |text| text.replace("web", "online"));
    let warnings = [
        "of 480 rows have a category",
        "\"online\"",
        "tests for \"web\"",
    ];
    mentions(&dir.ok("predict model.json shop").err, &warnings);
}

#[test]
fn keys_that_no_longer_join_are_refused() {
    let dir = Scratch::with_shop();
    let respell = |file: &str, at: usize, change: fn(&str) -> String| {
        dir.edit(file, |text| {
            map_rows(text, |_, row| row[at] = change(&row[at]))
        });
    };
    respell("shop/customer.csv", 0, |id| format!("{id:0>3}"));
    respell("shop/sale.csv", 1, |id| format!("{id:0>3}"));
    dir.model(&format!("shop {TARGET} --kinds exists --max-features 1"));

    // The sales of customers who are not scored do no harm.
    let customers = dir.read("shop/customer.csv");
    dir.write(
        "shop/customer.csv",
        Vec::from_iter(customers.lines().take(4)).join("\n"),
    );
    assert_eq!(column(&dir.ok("predict model.json shop").out, 0).len(), 3);
    dir.write("shop/customer.csv", customers);

    respell("shop/sale.csv", 1, |id| id.trim_start_matches('0').into());
    dir.run("predict model.json shop")
        .refused(&["sale.customer_id", "leading zeros"]);
    respell("shop/sale.csv", 1, |id| format!("C{id}"));
    dir.run("predict model.json shop")
        .refused(&["matches nothing"]);
}

#[test]
fn free_text_is_read_and_not_stored() {
    let dir = Scratch::new();
    let forms = [
        ("Ada Mary King Number#", "left_out"),
        ("# Old Mill Road Leeds", "left_out"),
        ("The printer on floor # is jammed", "text"),
    ];
    for (form, role) in forms {
        write(&dir, "d", |i| {
            (form.replace('#', &i.to_string()), i % 2 == 0)
        });
        assert_eq!(dir.role("d", "x"), role, "{form}");
    }
    dir.ok("inspect d -o s.toml");
    mentions(&dir.read("s.toml"), &[r#"text = ["x"]"#]);
    dir.ok("pack d --schema s.toml -o d.relsep");
    assert_eq!(dir.role("d.relsep", "x"), "text");
    dir.ok("fit d --target t.y -o model.json");
    assert!(!dir.read("model.json").contains("floor 7"));
}
