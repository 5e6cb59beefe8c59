//! The contract of each command.

use crate::support::{Scratch, TARGET, column, map_rows, mentions, table, yes};

#[test]
fn fit_shows_the_keys_and_a_scorecard() {
    let dir = Scratch::with_shop();
    let run = dir.ok(&format!("fit shop {TARGET}"));
    mentions(
        &run.err,
        &[
            "inferred",
            "key sale_id",
            "customer_id -> customer",
            "time day",
        ],
    );
    mentions(
        &run.out,
        &[
            "Points",
            "Share",
            "channel web",
            "predicts yes",
            "Chance of yes",
            "AUC",
        ],
    );
    assert_eq!(dir.ok(&format!("fit shop {TARGET} --quiet")).err, "");

    let fit = dir.json(&format!(
        "fit shop {TARGET} --max-features 1 --max-atoms 3 --kinds exists"
    ));
    let [feature] = &fit["features"].as_array().unwrap()[..] else {
        panic!("{fit}")
    };
    assert!(feature["points"].as_i64().unwrap() != 0 && feature["atoms"] == 3);
    assert!(fit["train_accuracy"].as_f64().unwrap() > 0.95);
}

#[test]
fn the_model_depends_on_neither_threads_nor_the_order_of_rows() {
    let dir = Scratch::with_shop();
    let model = dir.model(&format!("shop {TARGET} --threads 1"));
    assert_eq!(dir.model(&format!("shop {TARGET} --threads 5")), model);
    for name in ["shop/sale.csv", "shop/customer.csv"] {
        dir.edit(name, |text| {
            let mut lines: Vec<_> = text.lines().collect();
            fastrand::Rng::with_seed(2).shuffle(&mut lines[1..]);
            lines.join("\n")
        });
    }
    assert_eq!(dir.model(&format!("shop {TARGET}")), model);
    let predictions = dir.ok("predict model.json shop").out;
    assert_eq!(
        column(&predictions, 0),
        column(&dir.read("shop/customer.csv"), 0)
    );
}

#[test]
fn the_saved_schema_gives_the_same_model() {
    let dir = Scratch::with_shop();
    let run = dir.ok(&format!("inspect shop {TARGET} -o relsep.toml"));
    mentions(
        &run.out,
        &[
            "named like customer.customer_id",
            "row time",
            "120 examples",
        ],
    );
    assert_eq!(
        dir.model("shop --schema relsep.toml"),
        dir.model(&format!("shop {TARGET}"))
    );
    dir.write(
        "bad.toml",
        "target = \"customer.left\"\n[tables.sale]\nkeys = []\n",
    );
    dir.run("fit shop --schema bad.toml")
        .refused(&["bad.toml, line 3", "keys"]);
    dir.run("fit shop --target customer.lft")
        .refused(&["customer.lft", "region"]);
    dir.run("fit shop --target left")
        .refused(&["customer.left"]);
    dir.run("fit shop").refused(&["--target"]);
}

#[test]
fn a_score_is_the_sum_of_the_points_of_the_features() {
    let dir = Scratch::with_shop();
    let fit = dir.json(&format!("fit shop {TARGET} --max-atoms 2 -o model.json"));
    let features = fit["features"].as_array().unwrap();
    dir.ok("predict model.json shop -o scores.csv");
    let (scores, matrix) = (
        dir.read("scores.csv"),
        dir.ok("features model.json shop").out,
    );
    assert!(
        scores.starts_with("id,prediction,score,probability\n")
            && matrix.starts_with("id,feature_1")
    );
    assert_eq!(matrix.lines().count(), 121);
    for (bits, row) in matrix.lines().zip(scores.lines()).skip(1) {
        let fired = bits
            .split(',')
            .skip(1)
            .zip(features)
            .filter(|(bit, _)| *bit == "1");
        let score: i64 = fired.map(|(_, f)| f["points"].as_i64().unwrap()).sum();
        let label = yes(score >= fit["thresholds"]["yes"].as_i64().unwrap());
        let id = bits.split(',').next().unwrap();
        assert!(row.starts_with(&format!("{id},{label},{score},")), "{row}");
    }
    let first = &dir.json("predict model.json shop")["predictions"][0];
    assert_eq!(first["score"].to_string(), column(&scores, 2)[0]);
    assert_eq!(
        dir.json("features model.json shop")["matrix"][119]["id"],
        "120"
    );
}

#[test]
fn cv_uses_the_given_folds() {
    let dir = Scratch::with_shop();
    dir.write(
        "folds.csv",
        table("id,fold", 120, |i| format!("{i},{}", i % 3)),
    );
    let cv = dir.json(&format!(
        "cv shop {TARGET} --folds-file folds.csv --predictions held.csv"
    ));
    assert!(cv["auc"].as_f64().unwrap() > 0.9 && cv["features"].as_f64().unwrap() >= 1.0);
    let held = dir.read("held.csv");
    assert_eq!(column(&held, 5), column(&dir.read("folds.csv"), 1));
    let right = column(&held, 1)
        .into_iter()
        .zip(column(&held, 4))
        .filter(|(a, b)| a == b);
    assert!((right.count() as f64 / 120.0 - cv["accuracy"].as_f64().unwrap()).abs() < 1e-9);

    // As NumPy saves whole numbers.
    dir.edit("folds.csv", |text| text.replace(",2\n", ",2.000e+00\n"));
    dir.edit("folds.csv", |text| text.replace("\n7,1\n", "\n"));
    let args = format!("cv shop {TARGET} --folds-file folds.csv");
    dir.run(&args).refused(&["folds.csv", "\"7\" has no fold"]);
    dir.edit("folds.csv", |text| format!("{text}999,0\n"));
    dir.run(&args).refused(&["folds.csv, line 121", "999"]);
}

#[test]
fn shuffled_labels_score_at_chance() {
    let dir = Scratch::with_shop();
    let mut rng = fastrand::Rng::with_seed(3);
    dir.edit("shop/customer.csv", |text| {
        map_rows(text, |_, row| row[3] = yes(rng.bool()).into())
    });
    let auc = dir.json(&format!("cv shop {TARGET} --folds 3"))["auc"]
        .as_f64()
        .unwrap();
    assert!((auc - 0.5).abs() < 0.15, "{auc}");
}

#[test]
fn more_classes_get_a_scorecard_each() {
    let dir = Scratch::new();
    dir.write(
        "t/pet.csv",
        table("pet_id,kind", 60, |i| {
            format!("{i},{}", ["cat", "cow", "dog"][i % 3])
        }),
    );
    dir.write(
        "t/call.csv",
        table("pet_id,sound", 60, |i| {
            format!("{i},{}", ["mew", "moo", "woof"][i % 3])
        }),
    );
    dir.learns("t --target pet.kind");
    mentions(
        &dir.ok("fit t --target pet.kind").out,
        &["3 classes", "cow: start at"],
    );
    assert_eq!(
        column(&dir.ok("predict model.json t").out, 1)[..3],
        ["cow", "dog", "cat"]
    );
    let cv = dir.json("cv t --target pet.kind --folds 2");
    assert!(cv["auc"].is_null() && cv["accuracy"] == 1.0);
}

#[test]
fn tuples_of_rows_are_examples() {
    let dir = Scratch::new();
    dir.write(
        "t/person.csv",
        table("person_id,diet", 20, |i| {
            format!("{i},{}", ["any", "vegan"][i % 2])
        }),
    );
    dir.write(
        "t/dish.csv",
        table("dish_id,base", 6, |i| {
            format!("{i},{}", ["beef", "bean"][i % 2])
        }),
    );
    let pair = |i: usize| (i % 20 + 1, i % 120 / 20 + 1);
    let pairs = table("person.person_id,dish.dish_id,label", 120, |i| {
        let (person, dish) = pair(i);
        format!("{person},{dish},{}", yes(person % 2 == 1 && dish % 2 == 0))
    });
    dir.write("pairs.csv", pairs);
    dir.learns("t --examples pairs.csv");
    dir.write("new.csv", "person.person_id,dish.dish_id\n3,2\n4,2\n");
    let predictions = dir.ok("predict model.json t --examples new.csv").out;
    assert_eq!(
        [column(&predictions, 0), column(&predictions, 1)],
        [["3|2", "4|2"], ["yes", "no"]]
    );
}

#[test]
fn a_time_limit_gives_a_marked_model() {
    let dir = Scratch::with_shop();
    let fit = dir.json(&format!("fit shop {TARGET} --time-limit 0 -o model.json"));
    assert_eq!(fit["stopped"], "time");
    mentions(&dir.read("model.json"), &["\"stopped\": \"time\""]);
    dir.ok("predict model.json shop");
    assert_eq!(
        dir.run(&format!("cv shop {TARGET} --time-limit 0")).code,
        Some(3)
    );
    dir.run("fit shop --time-limit soon")
        .refused(&["number of seconds"]);
}

#[test]
fn each_command_has_help_and_completions() {
    let dir = Scratch::new();
    for name in ["inspect", "fit", "cv", "predict", "features", "pack"] {
        mentions(
            &dir.ok(&format!("{name} --help")).out,
            &["Examples:", &format!("  relsep {name} ")],
        );
    }
    for shell in ["bash", "zsh", "fish", "powershell"] {
        mentions(
            &dir.ok(&format!("completions {shell}")).out,
            &["max-features"],
        );
    }
}
