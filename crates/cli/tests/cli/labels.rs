//! Labels, and columns that must not be learnt from.

use crate::support::{Scratch, TARGET, column, map_rows, mentions, table, yes};

#[test]
fn a_row_without_a_label_is_scored_but_not_learnt_from() {
    let dir = Scratch::with_shop();
    dir.edit("shop/customer.csv", |text| {
        map_rows(text, |i, row| match i {
            1 | 2 => row[3].clear(),
            3 => row[3] = "NA".into(),
            _ => {}
        })
    });
    assert_eq!(
        dir.json(&format!("fit shop {TARGET} -o model.json"))["examples"],
        117
    );
    assert_eq!(column(&dir.ok("predict model.json shop").out, 0).len(), 120);
}

#[test]
fn a_target_needs_a_few_values() {
    let dir = Scratch::with_shop();
    dir.run(&format!("fit shop {TARGET} --positive maybe"))
        .refused(&["\"maybe\"", "\"yes\""]);
    for command in ["fit", "cv"] {
        dir.run(&format!(
            "{command} shop --target sale.amount --loss logistic"
        ))
        .refused(&["sale.amount", "nearly every row"]);
    }
    dir.edit("shop/customer.csv", |text| text.replace(",yes", ",no"));
    for command in ["fit", "cv"] {
        dir.run(&format!("{command} shop {TARGET}"))
            .refused(&["customer.left", "only one value"]);
    }
    assert_eq!(
        dir.json(&format!("separate shop {TARGET} --language cq:1"))["verdict"],
        "yes"
    );
}

#[test]
fn examples_must_be_known_and_agree() {
    let dir = Scratch::with_shop();
    dir.write("e.csv", "customer.customer_id,label\n1,yes\n2,no\n1,no\n");
    dir.run("fit shop --examples e.csv").refused(&[
        "\"1\" is labelled both ways",
        "line 2",
        "line 4",
    ]);
    dir.write("e.csv", "customer.customer_id,label\n1,yes\n777,no\n");
    dir.run("fit shop --examples e.csv")
        .refused(&["e.csv, line 3", "unknown id", "777"]);
}

#[test]
fn nothing_singles_an_entity_out() {
    let dir = Scratch::new();
    let header = "person_id,name,email,serial,note,ref_id,good";
    dir.write(
        "t/person.csv",
        table(header, 100, |i| {
            let note = format!("called on day {i} about the bill and was put on hold");
            format!(
                "{i},Person {i},p{i}@example.org,{},{note},{},{}",
                500 + i,
                3 * i,
                yes(i > 50)
            )
        }),
    );
    let fit = dir.json("fit t --target person.good");
    assert_eq!(fit["features"].as_array().unwrap().len(), 0, "{fit}");
    for name in ["name", "email", "serial", "ref_id"] {
        assert_eq!(dir.role("t --target person.good", name), "left_out");
    }
}

#[test]
fn the_labels_of_other_entities_are_hidden() {
    let dir = Scratch::new();
    let mut rng = fastrand::Rng::with_seed(6);
    let labels: Vec<bool> = (0..=100).map(|_| rng.bool()).collect();
    let twins = table("person_id,spouse_id,good", 100, |i| {
        format!("{i},{},{}", ((i - 1) ^ 1) + 1, yes(labels[i.div_ceil(2)]))
    });
    dir.write("t/person.csv", twins);
    assert_eq!(dir.joins("t"), ["person.spouse_id>person 100"]);
    assert_eq!(
        dir.json("fit t --target person.good")["features"]
            .as_array()
            .unwrap()
            .len(),
        0
    );
}

#[test]
fn a_leak_is_named() {
    let dir = Scratch::with_shop();
    assert!(
        !dir.ok(&format!("fit shop {TARGET}"))
            .err
            .contains("warning")
    );
    dir.edit("shop/customer.csv", |text| {
        map_rows(text, |i, row| {
            row[1] = if (row[3] == "yes") != (i == 1) {
                "closed"
            } else {
                "open"
            }
            .into();
        })
    });
    mentions(
        &dir.ok(&format!("fit shop {TARGET}")).err,
        &["customer.region all but gives the label away"],
    );
}

#[test]
fn awkward_names_and_values_stay_text() {
    let dir = Scratch::new();
    let values = ["O'Brien", "a\\b", "<b>", "=1+1"];
    dir.write(
        "t/order.csv",
        table("id,0,größe", 80, |i| {
            format!(
                "={i},{},{}",
                i % 3,
                ["<blink>", "=2+2"][usize::from(i % 4 == 0)]
            )
        }),
    );
    dir.write(
        "t/a b.csv",
        table("order_id,\"x\"\"y\"", 80, |i| {
            format!("={i},{}", values[i % 4])
        }),
    );
    mentions(
        &dir.learns("t --target order.größe --positive =2+2"),
        &["x\"y \"O'Brien\""],
    );
    let predictions = dir.ok("predict model.json t").out;
    assert_eq!(
        [column(&predictions, 0)[3], column(&predictions, 1)[3]],
        ["'=4", "'=2+2"]
    );
    let tables =
        r#"CREATE TABLE "order" (id, "0", "größe"); CREATE TABLE "a b" (order_id, "x""y")"#;
    dir.assert_sql_agrees("t", tables);
    dir.ok("fit t --target order.größe --report report.html");
    let report = dir.read("report.html");
    assert!(!report.contains("<blink>") && report.contains("&lt;blink&gt;"));
}
