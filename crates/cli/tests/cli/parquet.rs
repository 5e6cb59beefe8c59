//! Parquet, Arrow and JSON Lines. `tests/data/types/make.py` wrote the synthetic files.

use crate::support::{Scratch, TARGET, column, mentions};

#[test]
fn each_type_reads_as_its_text_does() {
    let dir = Scratch::new();
    dir.fetch("types");
    let model = dir.model("types/csv --target thing.label");
    for source in ["parquet", "parts", "feather", "stream", "json"] {
        let source = format!("types/{source}");
        assert_eq!(dir.model(&format!("{source} --target thing.label")), model);
        assert_eq!(dir.values(&source), dir.values("types/csv"));
    }
    mentions(
        &dir.ok("inspect types/parquet").err,
        &["thing.tags holds lists"],
    );
}

#[test]
fn a_codec_in_the_name_is_optional() {
    let dir = Scratch::new();
    let file = std::fs::read(crate::support::kept("types/parquet/thing.parquet")).unwrap();
    dir.write("d/thing.snappy.parquet", file);
    for table in ["thing", "thing.snappy"] {
        dir.model(&format!("d --target {table}.label"));
        dir.ok("predict model.json d");
    }
}

#[test]
fn features_are_written_as_parquet() {
    let dir = Scratch::with_shop();
    dir.model(&format!("shop {TARGET}"));
    dir.ok("features model.json shop -o f.parquet");
    let ones = column(&dir.ok("features model.json shop").out, 1)
        .iter()
        .filter(|bit| **bit == "1")
        .count();
    let classes = &dir.json("inspect f.parquet --target f.feature_1")["classes"];
    assert_eq!(
        [&classes[0]["examples"], &classes[1]["examples"]],
        [120 - ones, ones]
    );
}

#[test]
fn a_truncated_or_damaged_file_never_panics() {
    let names = [
        "parquet/thing.parquet",
        "feather/thing.feather",
        "json/thing.jsonl",
        "books/1900.xlsx",
    ];
    for name in names {
        let dir = Scratch::new();
        let whole = std::fs::read(crate::support::kept(&format!("types/{name}"))).unwrap();
        dir.write(name, &whole[..whole.len() - 9]);
        let inspect = format!("inspect {name}");
        dir.run(&inspect).refused(&[name, "cut short"]);
        for at in (4..whole.len()).step_by(whole.len() / 40) {
            let mut flipped = whole.clone();
            flipped[at] ^= 0x55;
            dir.write(name, flipped);
            let run = dir.run(&inspect);
            assert!(
                matches!(run.code, Some(0 | 2)) && !run.err.contains("panicked"),
                "{name}, byte {at}: {run:?}"
            );
        }
    }
}
