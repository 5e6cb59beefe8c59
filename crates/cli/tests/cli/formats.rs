//! Files that earlier releases wrote still open. Those under `tests/data/v1` are synthetic,
//! and are never rewritten.

use crate::support::{Scratch, TARGET};

#[test]
fn version_1_opens() {
    let dir = Scratch::new();
    dir.fetch("v1");
    let expected = dir.read("v1/predictions.csv");
    assert_eq!(dir.ok("predict v1/model.json v1/shop.relsep").out, expected);
    assert_eq!(dir.ok("predict v1/model.json v1/shop").out, expected);
    let model = dir.model(&format!("v1/shop {TARGET}"));
    assert_eq!(dir.model("v1/shop --schema v1/relsep.toml"), model);
    assert_eq!(dir.model("v1/shop.relsep"), model);
    assert_eq!(dir.model("v1/shop.relsep --schema v1/relsep.toml"), model);
}

/// It tests a date, reads later lines and payments, and scores an entity with no cutoff.
#[test]
fn version_1_keeps_its_answers_under_a_cutoff() {
    let dir = Scratch::new();
    dir.fetch("v1/dated");
    dir.write("model.json", dir.read("v1/dated/model.json"));
    for source in ["tables", "dated.relsep"] {
        let scored = dir.ok(&format!("predict model.json v1/dated/{source}")).out;
        assert_eq!(scored, dir.read("v1/dated/predictions.csv"));
    }
    let tables = "CREATE TABLE customer (customer_id, signup, renewal, left);
        CREATE TABLE orders (order_id, customer_id, placed, paid_date);
        CREATE TABLE line (order_id, customer_id, quantity)";
    dir.assert_sql_agrees("v1/dated/tables", tables);

    // A new fit to the old snapshot or schema file sees no more than one to the tables.
    let findings = |args: &str| {
        let found = dir.json(&format!("inspect v1/dated/{args}"));
        assert_eq!(found["tables"][1]["references"][0]["dating"], "owner");
        found["tables"].clone()
    };
    let fresh = findings("tables --target customer.left --cutoff customer.renewal");
    assert_eq!(findings("dated.relsep"), fresh);
    assert_eq!(findings("tables --schema v1/dated/relsep.toml"), fresh);
}

#[test]
fn a_truncated_foreign_or_later_model_is_refused() {
    let dir = Scratch::with_shop();
    dir.fetch("v1/model.json");
    let model = dir.read("v1/model.json");
    let cases = [
        (model[..model.len() / 2].into(), "cut short"),
        (String::new(), "cut short"),
        ("id,score\n".into(), "not valid JSON"),
        ("\"text\"".into(), "a relsep model"),
        ("{\"trees\": []}".into(), "format"),
        (model.replace("relsep-model", "other"), "\"other\""),
        (model.replace("\"version\": 1", "\"version\": 3"), "upgrade"),
        (model.replace("\"arity\": 2", "\"arity\": 0"), "malformed"),
        (model.replace("\"no\",", ""), "model"),
        (
            model.replace("\"threshold\"", "\"treshold\": 3, \"threshold\""),
            "treshold",
        ),
        (
            model.replace("\"kind\"", "\"knwon_at\": 3, \"kind\""),
            "knwon_at",
        ),
        (
            model.replace("\"relation\": \"sale.", "\"relation\": \"sael."),
            "sael.customer_id",
        ),
    ];
    for (text, word) in cases {
        dir.write("bad.json", text);
        dir.run("predict bad.json shop").refused(&[word]);
    }
    dir.run("predict shop v1/model.json")
        .refused(&["cannot read the model"]);
    dir.write("later.toml", "version = 3");
    dir.run("inspect shop --schema later.toml")
        .refused(&["version 3"]);
}
