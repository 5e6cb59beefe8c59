//! What a card holds: its lines, amounts, weights and directions. All data is synthetic.

use fastrand::Rng;
use serde_json::Value;

use crate::support::{Scratch, column, mentions, table, yes};

fn with_rows(header: &str, count: usize, mut row: impl FnMut(&mut Rng) -> String) -> Scratch {
    let (dir, mut rng) = (Scratch::new(), Rng::with_seed(4));
    let rows = table(&format!("t_id,{header}"), count, |i| {
        format!("{i},{}", row(&mut rng))
    });
    dir.write("d/t.csv", rows);
    dir
}

fn lines(fit: &Value) -> &[Value] {
    fit["lines"].as_array().unwrap()
}

fn points(line: &Value) -> Vec<f64> {
    let bands = line["bands"].as_array().unwrap().iter();
    bands.map(|band| band["points"].as_f64().unwrap()).collect()
}

#[test]
fn a_card_is_short_however_much_there_is_to_say() {
    let header = Vec::from_iter((0..16).map(|at| format!("x{at}"))).join(",");
    let dir = with_rows(&format!("{header},y"), 2500, |rng| {
        let cells = Vec::from_iter((0..16).map(|_| rng.u32(..100)));
        let is_high = cells.iter().sum::<u32>() + rng.u32(..100) > 850;
        format!(
            "{},{}",
            Vec::from_iter(cells.iter().map(u32::to_string)).join(","),
            yes(is_high)
        )
    });
    let fit = dir.json("fit d --target t.y -o m.json");
    assert_eq!(lines(&fit).len(), 10);
    for points in lines(&fit).iter().map(points) {
        assert!(
            points.len() <= 5 && points[0] == 0.0 && points.is_sorted(),
            "{points:?}"
        );
    }
    assert_eq!(dir.json("show m.json")["lines"], fit["lines"]);
    assert_eq!(
        lines(&dir.json("fit d --target t.y --max-lines 3")).len(),
        3
    );
}

#[test]
fn an_amount_is_the_sum_of_its_points() {
    // One in ten is far higher, which moves the mean and not the median.
    let dir = with_rows("plan,spend", 1500, |rng| {
        let (is_gold, luck) = (rng.bool(), if rng.u8(..10) == 0 { 1000 } else { 0 });
        let plan = if is_gold { "gold" } else { "basic" };
        format!(
            "{plan},{}",
            100 + 400 * u32::from(is_gold) + rng.u32(..40) + luck
        )
    });
    for (loss, basic) in [("", 220.0), ("--loss absolute", 120.0)] {
        let fit = dir.json(&format!("fit d --target t.spend {loss} -o model.json"));
        let (start, gold) = (
            fit["start"].as_f64().unwrap(),
            points(&lines(&fit)[0]).into_iter().sum::<f64>(),
        );
        assert!(
            (start - basic).abs() <= 30.0 && (gold - 400.0).abs() <= 40.0,
            "{fit}"
        );
        assert!(fit["validation"]["mae"].as_f64().unwrap() < 200.0);
        let predicted = dir.ok("predict model.json d").out;
        let is_on_card = |cell: &&str| [start, start + gold].contains(&cell.parse().unwrap());
        assert!(column(&predicted, 1).iter().all(is_on_card));
    }
}

#[test]
fn weights_decide_between_two_kinds_of_example() {
    let dir = with_rows("a,b,w,y", 1200, |rng| {
        let (a, b, is_heavy) = (rng.bool(), rng.bool(), rng.u8(..4) == 0);
        let (weight, label) = if is_heavy { (30, a) } else { (1, b) };
        format!("{},{},{weight},{}", yes(a), yes(b), yes(label))
    });
    dir.write("s.toml", "tables.t.ignore = [\"w\"]");
    for (option, name) in [("--schema s.toml", "B"), ("--weight t.w", "A")] {
        let fit = dir.json(&format!(
            "fit d --target t.y --max-lines 1 --max-atoms 1 {option}"
        ));
        assert!(
            lines(&fit)[0]["text"].as_str().unwrap().starts_with(name),
            "{fit}"
        );
    }
}

#[test]
fn points_keep_the_direction_that_is_set() {
    let dir = with_rows("age,y", 2000, |rng| {
        let age = rng.u32(18..80);
        format!(
            "{age},{}",
            yes(rng.u32(..100) < if (30..60).contains(&age) { 10 } else { 70 })
        )
    });
    let of = |option: &str| points(&lines(&dir.json(&format!("fit d --target t.y {option}")))[0]);
    assert!(dir.json("fit d --target t.y")["train_accuracy"].as_f64() > Some(0.75));
    assert!(matches!(of("--increasing t.age")[..], [0.0, old] if old > 0.0));
    assert!(matches!(of("--decreasing t.age")[..], [young, 0.0] if young > 0.0));
    dir.run("fit d --target t.y --increasing t.height")
        .refused(&["t.height"]);
}

#[test]
fn a_card_uses_the_names_of_the_schema_file() {
    let dir = with_rows("dti,y", 300, |rng| {
        let dti = rng.u32(..60);
        format!("{dti},{}", yes(dti >= 43))
    });
    dir.write("s.toml", "tables.t.names = { dti = \"debt to income\" }");
    dir.ok("fit d --target t.y --schema s.toml -o m.json");
    mentions(
        &dir.ok("show m.json").out,
        &["Debt to income", "43 or more"],
    );
    mentions(&dir.ok("sql m.json").out, &["Debt to income"]);
}

#[test]
fn the_order_of_a_file_of_examples_changes_nothing() {
    let dir = with_rows("kind", 400, |rng| ["a", "b", "c"][rng.usize(..3)].into());
    let (cells, mut rng) = (dir.read("d/t.csv"), Rng::with_seed(1));
    let label = |kind: &str| yes((kind == "a") != (rng.u8(..10) == 0));
    let labels = Vec::from_iter(column(&cells, 1).into_iter().map(label));
    let [sorted, reversed] = [|i| i, |i| 401 - i].map(|id: fn(usize) -> usize| {
        dir.write(
            "e.csv",
            table("t.t_id,label", 400, |i| {
                format!("{},{}", id(i), labels[id(i) - 1])
            }),
        );
        dir.json("fit d --examples e.csv")
    });
    assert!(sorted["train_accuracy"].as_f64().unwrap() > 0.85);
    assert_eq!(sorted["lines"], reversed["lines"]);
}
