//! The examples that a saved model's task makes of new data.

use std::fmt::Write;
use std::path::Path;

use relsep_core::{DAY, Examples, spell_time};
use relsep_workflow::{Control, Cutoffs, Labelled, Reading, Search, Task, examples_for, fit};

/// A synthetic shop with so many `days` of sales.
fn write(folder: &Path, days: i64) {
    let mut customers = String::from("customer_id,plan,spend,size,town,left\n");
    for id in 0..60 {
        let left = ["stayed", "left", "moved"][id % 3];
        writeln!(
            customers,
            "{id},{},{}.5,{},t{},{left}",
            ["a", "b"][id % 2],
            id * 7 % 41,
            1 + id % 4,
            id % 31
        )
        .unwrap();
    }
    let mut sales = String::from("sale_id,customer_id,sold,kind\n");
    for id in 0..4 * days {
        let day = spell_time((19_723 + id / 4) * DAY);
        writeln!(
            sales,
            "{id},{},{day},{}",
            (id * id / 7 % 61).min(id * 13 % 60),
            ["Sale", "refund"][usize::from(id % 5 == 0)]
        )
        .unwrap();
    }
    std::fs::write(folder.join("customer.csv"), customers).unwrap();
    std::fs::write(folder.join("sale.csv"), sales).unwrap();
}

fn cutoffs(examples: &Examples) -> Vec<String> {
    let mut all = examples.tuples().cutoffs().unwrap().to_vec();
    all.sort_unstable();
    all.dedup();
    all.into_iter().map(spell_time).collect()
}

#[test]
fn a_question_is_asked_again_at_the_same_cutoffs_and_at_later_ones() {
    let (folder, control, mut task) = (
        tempfile::tempdir().unwrap(),
        Control::default(),
        Task::default(),
    );
    (task.entity, task.among) = (
        Some("customer".into()),
        Some("count(sale, last 30d) > 0".into()),
    );
    (task.predict, task.within) = (
        Some("count(sale where kind = 'sale') = 0".into()),
        Some("40d".into()),
    );
    task.every = Some("1mo".into());
    write(folder.path(), 170);
    let fitted = fit(folder.path(), &task, &Search::default(), &control).unwrap();
    assert_eq!(
        cutoffs(&fitted.examples),
        ["2024-03-01", "2024-04-01", "2024-05-01"]
    );

    write(folder.path(), 260);
    let again = |task: &Task, cutoffs, reading| {
        examples_for(
            &fitted.model,
            folder.path(),
            task,
            cutoffs,
            reading,
            &control,
        )
        .unwrap()
        .examples
    };
    let mut changes = Task::default();
    assert_eq!(
        again(&changes, Cutoffs::Same, Reading::Whole),
        fitted.examples
    );
    assert_eq!(
        cutoffs(&again(&changes, Cutoffs::All, Reading::Used)).len(),
        6
    );
    assert_eq!(
        cutoffs(&again(&changes, Cutoffs::Later, Reading::Used)),
        ["2024-07-01", "2024-08-01"]
    );
    changes.from = Some("2024-07-15".into());
    assert_eq!(
        cutoffs(&again(&changes, Cutoffs::Later, Reading::Used)),
        ["2024-07-15"]
    );
}

#[test]
fn a_target_is_read_again_with_its_classes_weights_and_groups() {
    let (folder, control) = (tempfile::tempdir().unwrap(), Control::default());
    write(folder.path(), 50);
    for (target, positive) in [
        ("customer.spend", None),
        ("customer.left", None),
        ("customer.left", Some("moved")),
    ] {
        let mut task = Task::default();
        (task.target, task.positive) = (Some(target.into()), positive.map(Into::into));
        (task.weight, task.group) = (Some("customer.size".into()), Some("customer.town".into()));
        let fitted = fit(folder.path(), &task, &Search::default(), &control).unwrap();
        for reading in [Reading::Used, Reading::Whole] {
            let Labelled { examples, .. } = examples_for(
                &fitted.model,
                folder.path(),
                &Task::default(),
                Cutoffs::All,
                reading,
                &control,
            )
            .unwrap();
            assert!(examples.weights().is_some() && examples.groups().is_some());
            assert_eq!(examples, fitted.examples, "{target}");
        }
    }
}
