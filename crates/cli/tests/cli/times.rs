//! What an entity sees before its cutoff.

use crate::support::{Scratch, column, mentions, table, yes};

const TASK: &str = "--target loan.bad --cutoff loan.granted";

/// A loan is bad if an alert came before it. All loans have later alerts.
fn trained() -> Scratch {
    let dir = Scratch::new();
    dir.write(
        "t/loan.csv",
        table("loan_id,granted,bad", 60, |i| {
            format!("{i},2024-06-01 12:00,{}", yes(i % 2 == 0))
        }),
    );
    dir.write(
        "t/alert.csv",
        table("loan_id,raised", 120, |i| {
            format!(
                "{},2024-0{}-01",
                (i - 1) % 60 + 1,
                if i <= 60 && i % 2 == 0 { 5 } else { 7 }
            )
        }),
    );
    mentions(&dir.learns(&format!("t {TASK} --kinds exists")), &["alert"]);
    dir
}

#[test]
fn only_rows_strictly_before_the_cutoff_are_seen() {
    let dir = trained();
    let cases = [
        ("2024-06-01 11:59:59", "yes"),
        ("2024-06-01 12:00:00", "no"),
        ("2024-06-01T13:59:59+02:00", "yes"),
        ("2024-06-01T14:00:00+02:00", "no"),
        ("2024-06-01T07:00:00-05:00", "no"),
        ("2024-06-01T11:59:59.999Z", "yes"),
        ("", "no"),
    ];
    dir.write(
        "n/loan.csv",
        table("loan_id,granted", cases.len(), |i| {
            format!("{i},2024-06-01 12:00")
        }),
    );
    dir.write(
        "n/alert.csv",
        table("loan_id,raised", cases.len(), |i| {
            format!("{i},{}", cases[i - 1].0)
        }),
    );
    assert_eq!(
        column(&dir.ok("predict model.json n").out, 1),
        cases.map(|(_, label)| label)
    );
}

#[test]
fn later_rows_change_neither_model_nor_prediction() {
    let dir = trained();
    let (model, predictions) = (
        dir.card(&format!("t {TASK}")),
        dir.ok("predict model.json t").out,
    );
    let later = table("", 20, |i| format!("{},2024-06-01 12:00", 2 * i - 1));
    dir.edit("t/alert.csv", |text| {
        text.replace("2024-07-01", "2025-01-01") + &later
    });
    assert_eq!(dir.ok("predict model.json t").out, predictions);
    assert_eq!(dir.card(&format!("t {TASK}")), model);
}

#[test]
fn a_cutoff_must_be_a_time_of_the_entities() {
    let dir = trained();
    dir.run("fit t --target loan.bad --cutoff alert.raised")
        .refused(&["alert.raised", "entities"]);
    dir.edit("t/loan.csv", |text| {
        text.replacen("2024-06-01 12:00", "soon", 1)
    });
    dir.run(&format!("fit t {TASK}"))
        .refused(&["loan.csv, line 2, column granted", "\"soon\" is not a date"]);
}
