//! Examples with their own cutoffs, and validation forward in time and by group.

use serde_json::Value;

use crate::support::{Scratch, column, mentions, table, yes};

const TASK: &str = "t --examples e.csv";

fn month(number: usize) -> String {
    format!("{}-{:02}-15", 2022 + number / 12, number % 12 + 1)
}

/// 60 users at ten monthly cutoffs. The label is whether the user had a fault in the month before.
fn monthly() -> Scratch {
    let (dir, mut rng) = (Scratch::new(), fastrand::Rng::with_seed(1));
    let faulty: Vec<bool> = (0..=600).map(|_| rng.u8(..3) == 0).collect();
    let faults: Vec<usize> = (1..=600).filter(|&i| faulty[i]).collect();
    dir.write(
        "t/user.csv",
        table("user_id,age", 60, |i| format!("{i},{}", 20 + i * 7 % 31)),
    );
    let fault = |i: usize| {
        format!(
            "{},{}",
            faults[i - 1] % 60 + 1,
            month((faults[i - 1] - 1) / 60).replace("-15", "-10")
        )
    };
    dir.write("t/fault.csv", table("user_id,raised", faults.len(), fault));
    let example = |i: usize| format!("{},{},{}", i % 60 + 1, month((i - 1) / 60), yes(faulty[i]));
    dir.write("e.csv", table("user.user_id,cutoff,label", 600, example));
    dir
}

fn validation(dir: &Scratch, args: &str) -> Value {
    dir.json(&format!("fit {args}"))["validation"].clone()
}

#[test]
fn one_entity_is_scored_at_many_cutoffs_in_the_order_of_the_file() {
    let dir = monthly();
    assert_eq!(dir.learns(TASK).lines().count(), 1);
    let (examples, scored) = (
        dir.read("e.csv"),
        dir.ok("predict model.json t --examples e.csv").out,
    );
    assert!(scored.starts_with("id,prediction,score,probability,cutoff\n"));
    assert_eq!(
        [0, 4, 1].map(|at| column(&scored, at)),
        [0, 1, 2].map(|at| column(&examples, at))
    );

    let last = dir
        .ok(&format!("predict model.json t --as-of {}", month(9)))
        .out;
    assert_eq!(column(&last, 1)[1..], column(&examples, 2)[540..599]);
    let latest = dir.ok("predict model.json t");
    mentions(&latest.err, &["the end of the data", "--as-of"]);
    assert_eq!(column(&latest.out, 0), column(&last, 0));
    mentions(
        &dir.ok("explain model.json t --examples e.csv --id 2").out,
        &[&month(9)],
    );

    dir.ok("pack t --examples e.csv -o t.relsep");
    assert_eq!(dir.model("t.relsep"), dir.model(TASK));
}

#[test]
fn a_bad_cutoff_is_named() {
    let (dir, first) = (monthly(), format!(",{},", month(0)));
    let clean = dir.read("e.csv");
    for (cell, cause) in [(",,", "no cutoff"), (",soon,", "not a date")] {
        dir.write("e.csv", clean.replacen(&first, cell, 1));
        dir.run(&format!("fit {TASK}"))
            .refused(&["e.csv, line 2, column cutoff", cause]);
    }
    dir.write("e.csv", format!("{clean}2,{},maybe\n", month(0)));
    dir.run(&format!("fit {TASK}"))
        .refused(&["labelled both ways"]);
}

#[test]
fn the_latest_period_is_tested_with_the_labels_known_before_it() {
    let dir = monthly();
    let figures = validation(&dir, TASK);
    assert_eq!(
        (&figures["scheme"], &figures["examples"]),
        (&"time".into(), &180.into())
    );
    assert!(figures["interval"][0].as_f64() < figures["interval"][1].as_f64());
    mentions(
        &dir.ok(&format!("fit {TASK}")).out,
        &[&month(7), "--within"],
    );
    assert!(
        !dir.ok(&format!("fit {TASK} --within 2mo"))
            .out
            .contains("--within")
    );

    // No label is known in time.
    assert_eq!(
        validation(&dir, &format!("{TASK} --within 1y")),
        Value::Null
    );
    dir.run(&format!("cv {TASK} --within 1y"))
        .refused(&["labels that are known by", &month(7)]);
    dir.run(&format!("fit {TASK} --within 3m"))
        .refused(&["60d"]);
    dir.edit("e.csv", |text| {
        text.replace('\n', ",2030-01-01\n")
            .replacen("2030-01-01", "known_at", 1)
    });
    assert_eq!(validation(&dir, TASK), Value::Null);
}

#[test]
fn cv_goes_forward_unless_it_is_given_folds() {
    let dir = monthly();
    let result = dir.json(&format!("cv {TASK} --predictions p.csv"));
    assert_eq!(
        (&result["scheme"], &result["folds"]),
        (&"time".into(), &3.into())
    );
    let tested = dir.read("p.csv");
    let folds = column(&tested, 5).into_iter().zip(column(&tested, 6));
    assert!(
        folds
            .into_iter()
            .all(|(fold, cutoff)| cutoff == month(7 + fold.parse::<usize>().unwrap()))
    );

    dir.write("f.csv", table("id,fold", 60, |i| format!("{i},{}", i % 2)));
    let result = dir.json(&format!("cv {TASK} --folds-file f.csv"));
    assert_eq!(
        (&result["scheme"], &result["examples"]),
        (&"given".into(), &600.into())
    );
}

/// Each patient's label is a toss of a coin, and their scans all have the same `mark`.
#[test]
fn recognising_a_group_earns_nothing() {
    let (dir, mut rng) = (Scratch::new(), fastrand::Rng::with_seed(2));
    let patients: Vec<_> = (0..80)
        .map(|_| (rng.u16(..1000), yes(rng.bool())))
        .collect();
    let scan = |i: usize| {
        format!(
            "{i},{},w{},{},{}",
            i % 80 + 1,
            i % 80 % 5,
            patients[i % 80].0,
            patients[i % 80].1
        )
    };
    dir.write(
        "t/scan.csv",
        table("scan_id,patient_id,ward,mark,ill", 800, scan),
    );
    let auc = |figures: &Value| figures["auc"].as_f64().unwrap();
    let task = "t --target scan.ill";
    for has_table in [false, true] {
        if has_table {
            dir.write(
                "t/patient.csv",
                table("patient_id,sex", 80, |i| {
                    format!("{i},{}", ["m", "w"][i % 2])
                }),
            );
        }
        for figures in [validation(&dir, task), dir.json(&format!("cv {task}"))] {
            assert!(
                figures["scheme"] == "group" && auc(&figures) < 0.6,
                "{figures}"
            );
        }
    }
    let flattered = validation(&dir, &format!("{task} --group none"));
    assert!(
        flattered["scheme"] == "random" && auc(&flattered) > 0.8,
        "{flattered}"
    );
    assert_eq!(
        dir.json(&format!("cv {task} --group scan.ward"))["folds"],
        5
    );
    assert_eq!(
        dir.role(&format!("{task} --group scan.ward"), "ward"),
        "left_out"
    );
    dir.run(&format!("fit {task} --group scan.bed"))
        .refused(&["scan.bed", "patient"]);
}
