//! `refit`, `evaluate`, and the options that steer a card. All data is synthetic.

use fastrand::Rng;
use serde_json::Value;

use crate::support::{Scratch, column, mentions, table, yes};

const FIT: &str = "fit d --target t.bad";

/// Loans that go bad by debt, age and sex. The district all but tells the sex.
fn loans(seed: u64, count: usize, oldest: u32) -> String {
    let mut rng = Rng::with_seed(seed);
    table("t_id,debt,age,sex,district,noise,bad", count, |i| {
        let (debt, age, is_female) = (rng.u32(..100), rng.u32(18..oldest), rng.bool());
        let district = if is_female != (rng.u8(..10) == 0) {
            "north"
        } else {
            "south"
        };
        let odds =
            f64::from(debt) / 25.0 + 1.5 * f64::from(age < 35) + 1.2 * f64::from(is_female) - 4.0;
        let is_bad = rng.f64() < 1.0 / (1.0 + (-odds).exp());
        format!(
            "{i},{debt},{age},{},{district},{},{}",
            if is_female { "f" } else { "m" },
            rng.u32(..1000),
            yes(is_bad)
        )
    })
}

fn fitted() -> (Scratch, Value) {
    let dir = Scratch::new();
    dir.write("d/t.csv", loans(1, 3000, 80));
    let fit = dir.json(&format!("{FIT} -o m.json"));
    assert_eq!(names(&fit), ["Debt", "Age", "Sex"]);
    (dir, fit)
}

fn names(of: &Value) -> Vec<&str> {
    of.get("lines")
        .unwrap_or(&of["bands"])
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["text"].as_str().unwrap())
        .collect()
}

fn at(json: &Value, pointer: &str) -> f64 {
    json.pointer(pointer)
        .and_then(Value::as_f64)
        .unwrap_or_else(|| panic!("no {pointer} in {json:#}"))
}

#[test]
fn a_refit_with_no_edit_gives_the_same_card_and_no_better_figure() {
    let (dir, fit) = fitted();
    let again = dir.json("refit m.json d");
    assert_eq!(again["lines"], fit["lines"]);
    assert!((-0.01..1e-9).contains(&(at(&again, "/validation/auc") - at(&fit, "/validation/auc"))));
    dir.run("refit m.json d -o m.json").refused(&["m.json"]);
}

#[test]
fn lines_that_luck_has_chosen_do_not_flatter_a_refit() {
    let (dir, mut rng) = (Scratch::new(), Rng::with_seed(5));
    let header = Vec::from_iter((0..40).map(|at| format!("x{at}"))).join(",");
    let rows = table(&format!("t_id,{header},bad"), 300, |i| {
        let cells = Vec::from_iter((0..40).map(|_| rng.u32(..100)));
        let is_bad = cells[..12].iter().sum::<u32>() + rng.u32(..200) > 700;
        format!(
            "{i},{},{}",
            Vec::from_iter(cells.iter().map(u32::to_string)).join(","),
            yes(is_bad)
        )
    });
    dir.write("d/t.csv", rows);
    let (fit, again) = (
        dir.json(&format!("{FIT} -o m.json")),
        dir.json("refit m.json d"),
    );
    assert!(at(&again, "/validation/discount") > 0.03, "{again:#}");
    assert!((at(&again, "/validation/auc") - at(&fit, "/validation/auc")).abs() < 1e-9);
}

#[test]
fn edits_are_made_costed_and_remembered() {
    let (dir, _) = fitted();
    let edited = dir
        .json("refit m.json d --drop 1 --cuts 2=25,35,60 --name 2=Years --add t.noise -o e.json");
    assert_eq!(names(&edited), ["Years", "Sex", "Noise"]);
    assert_eq!(
        names(&edited["lines"][0]),
        ["under 25", "25 to 34", "35 to 59", "60 or more"]
    );
    assert!(at(&edited, "/validation/before") > at(&edited, "/validation/auc") + 0.05);
    dir.ok("refit e.json d -o model.json");
    dir.assert_sql_agrees(
        "d",
        "CREATE TABLE t (t_id, debt, age, sex, district, noise, bad)",
    );

    dir.write("later/t.csv", loans(2, 2000, 80));
    let later = dir.json("refit e.json later --fill");
    assert_eq!(names(&later)[..3], names(&edited));
    assert_eq!(names(&later["lines"][0]), names(&edited["lines"][0]));
    assert!(!names(&later).contains(&"Debt"), "{later:#}");
    let back = dir.json("refit e.json d --add t.debt --name 1=");
    assert_eq!(names(&back), ["Age", "Sex", "Noise", "Debt"]);
    assert!(at(&back, "/validation/auc") > at(&back, "/validation/before") + 0.05);
}

#[test]
fn fill_finds_the_lines_that_are_missing() {
    let (dir, fit) = fitted();
    assert_eq!(
        names(&dir.json(&format!("{FIT} --ignore t.age --max-lines 1 -o one.json"))),
        ["Debt"]
    );
    assert_eq!(names(&dir.json("refit one.json d --fill")), ["Debt"]);
    let filled = dir.json("refit one.json d --fill --max-lines 5");
    assert_eq!(names(&filled), ["Debt", "Sex"]);
    assert!(at(&filled, "/validation/auc") < at(&fit, "/validation/auc"));
}

#[test]
fn a_bad_edit_names_its_cause() {
    let (dir, _) = fitted();
    for (edit, cause) in [
        ("--drop 0", "from 1 to 3"),
        ("--drop 2 --name 2=x", "also to be dropped"),
        ("--cuts 3=1", "no cuts"),
        ("--cuts 1=a", "no number"),
        ("--cuts 1=1,000", "must rise"),
        ("--cuts 30,60", "number of a line"),
        ("--add t.debt", "line 1 already"),
        ("--add t.bad", "bad"),
        ("--ignore t", "holds the entities"),
        ("--ignore u", "no such table"),
        ("--protect t.gender", "sex"),
        ("--flag 20", "share"),
        ("--cost 5", "5:1"),
        ("--target t.sex", "keeps the model's task"),
    ] {
        dir.run(&format!("refit m.json d {edit}")).refused(&[cause]);
    }
}

#[test]
fn each_class_keeps_its_own_lines() {
    let (dir, mut rng) = (Scratch::new(), Rng::with_seed(3));
    let row = |i| {
        let [a, b] = [(); 2].map(|()| rng.u8(..10));
        let class = if rng.u8(..10) == 0 {
            rng.usize(..3)
        } else if a > 6 {
            0
        } else {
            1 + usize::from(b > 4)
        };
        format!("{i},{a},{b},{},{}", i % 7, ["x", "y", "z"][class])
    };
    dir.write("d/t.csv", table("t_id,a,b,c,kind", 900, row));
    let fit = dir.json("fit d --target t.kind -o m.json");
    let last = names(&fit).len();
    let edited = dir.json(&format!(
        "refit m.json d --name {last}=Last --add t.c -o e.json"
    ));
    assert_eq!(
        names(&edited).iter().filter(|name| **name == "C").count(),
        3
    );
    assert_eq!(edited["lines"][last + 1]["text"], "Last");
    assert!((at(&edited, "/train_accuracy") - at(&fit, "/train_accuracy")).abs() < 0.01);
    assert_eq!(
        dir.json("evaluate e.json d")["accuracy"],
        edited["train_accuracy"]
    );
}

#[test]
fn a_protected_column_is_off_the_card_and_its_stand_in_is_named() {
    let (dir, _) = fitted();
    dir.write("s.toml", "protect = \"t.sex\"");
    let fit = dir.json(&format!("{FIT} --protect t.sex -o p.json"));
    assert_eq!(names(&fit), ["Debt", "Age", "District"]);
    assert_eq!(dir.json(&format!("{FIT} --schema s.toml")), fit);
    assert_eq!(fit["protected"][0]["proxies"].as_array().unwrap().len(), 1);
    assert_eq!(fit["protected"][0]["proxies"][0]["line"], 3);

    let (cells, predicted) = (dir.read("d/t.csv"), dir.ok("predict p.json d").out);
    for group in fit["protected"][0]["groups"].as_array().unwrap() {
        let own = column(&cells, 3)
            .into_iter()
            .zip(column(&predicted, 1))
            .filter(|it| group["text"] == it.0);
        let flagged = own.clone().filter(|it| it.1 == "yes").count() as f64 / own.count() as f64;
        assert!((at(group, "/predicted") - flagged).abs() < 1e-5);
    }
    mentions(
        &dir.ok("show p.json").out,
        &["does not read t.sex", "line 3, \"District\""],
    );
    dir.run("refit p.json d --add t.sex")
        .refused(&["t.sex", "off the card"]);

    let later = dir.json("refit m.json d --protect t.age --ignore t.sex -o r.json");
    assert_eq!(names(&later), ["Debt"]);
    assert_eq!(later["protected"][0]["groups"].as_array().unwrap().len(), 4);
    assert_eq!(
        names(&dir.json("refit r.json d --fill")),
        ["Debt", "District"]
    );
}

#[test]
fn an_ignored_table_is_not_joined_to() {
    let dir = Scratch::with_shop();
    for name in ["sale", "Sale.customer_id"] {
        let fit = dir.json(&format!("fit shop --target customer.left --ignore {name}"));
        assert!(
            !fit["lines"].to_string().contains("sale") && at(&fit, "/train_accuracy") < 0.9,
            "{fit}"
        );
    }
}

#[test]
fn a_share_or_the_costs_set_the_threshold_and_leave_the_chances() {
    let (dir, _) = fitted();
    let scored = |model: &str| {
        let out = dir.ok(&format!("predict {model} d")).out;
        let chances = column(&out, 3)
            .into_iter()
            .map(|it| it.parse::<f64>().unwrap());
        Vec::from_iter(chances.zip(column(&out, 1).into_iter().map(|it| it == "yes")))
    };
    dir.ok(&format!("{FIT} --cost 4:1 -o cost.json"));
    for ((chance, is_flagged), (plain, _)) in scored("cost.json").into_iter().zip(scored("m.json"))
    {
        assert!(is_flagged == (chance >= 0.2) && (chance - plain).abs() < 1e-5);
    }
    dir.ok("refit cost.json d --flag 15% -o once.json");
    dir.ok("refit once.json d -o flag.json");
    let rows = scored("flag.json");
    let next = rows
        .iter()
        .filter(|row| !row.1)
        .map(|row| row.0)
        .fold(0.0, f64::max);
    assert!(rows.iter().filter(|row| row.1).count() <= 450);
    assert!(rows.iter().filter(|row| row.0 >= next).count() > 450);
}

#[test]
fn evaluate_gives_the_result_and_finds_the_line_that_has_drifted() {
    let (dir, _) = fitted();
    let young = loans(7, 1500, 40);
    dir.write("later/t.csv", &young);
    let (result, predicted) = (
        dir.json("evaluate m.json later"),
        dir.ok("predict m.json later").out,
    );
    let scores = column(&predicted, 2)
        .into_iter()
        .map(|it| it.parse::<i64>().unwrap());
    let (bad, good): (Vec<_>, Vec<_>) = scores.zip(column(&young, 6)).partition(|it| it.1 == "yes");
    let wins: i64 = bad
        .iter()
        .flat_map(|a| good.iter().map(|b| 1 + (a.0 - b.0).signum()))
        .sum();
    let auc = wins as f64 / (2 * bad.len() * good.len()) as f64;
    assert!((at(&result, "/auc") - auc).abs() < 1e-9 && result["examples"] == 1500);
    assert!(at(&result, "/interval/0") < auc && auc < at(&result, "/interval/1"));
    let drifts = [0, 1, 2].map(|line| at(&result, &format!("/lines/{line}/stability")));
    assert!(drifts[1] > 0.5 && drifts[0].max(drifts[2]) < 0.02 && at(&result, "/stability") > 0.1);
    assert!(at(&dir.json("evaluate m.json d"), "/stability") < 1e-9);

    for unlabelled in [
        young.replace(",bad", ",other"),
        young.replace(",yes", ",").replace(",no\n", ",\n"),
    ] {
        dir.write("later/t.csv", unlabelled);
        let drift = dir.json("evaluate m.json later --report r.html");
        assert_eq!(
            (&drift["auc"], &drift["stability"]),
            (&Value::Null, &result["stability"])
        );
    }
    dir.write("later/t.csv", young.replace(",yes", ",maybe"));
    dir.run("evaluate m.json later").refused(&["maybe"]);
}
