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
        (model.replace("\"version\": 1", "\"version\": 2"), "upgrade"),
        (model.replace("\"arity\": 2", "\"arity\": 0"), "malformed"),
        (model.replace("\"no\",", ""), "model"),
    ];
    for (text, word) in cases {
        dir.write("bad.json", text);
        dir.run("predict bad.json shop").refused(&[word]);
    }
    dir.run("predict shop v1/model.json")
        .refused(&["cannot read the model"]);
    dir.write("later.toml", "version = 2");
    dir.run("inspect shop --schema later.toml")
        .refused(&["version 2"]);
}
