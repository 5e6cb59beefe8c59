//! Input past each stated limit is refused, within 1 GiB of memory and 30 s of work.
#![cfg(unix)]

use crate::sources::zip;
use crate::support::{Scratch, table};

#[track_caller]
fn refuses(dir: &Scratch, args: &str, words: &[&str]) {
    dir.run_under(
        "ulimit -v 1048576; ulimit -t 30",
        &format!("{args} --threads 2"),
    )
    .refused(words);
}

/// A file of that size that takes no room: `start`, then zeros.
fn sparse(dir: &Scratch, name: &str, start: &str, size: u64) {
    dir.write(name, start);
    let file = std::fs::File::options().write(true).open(dir.path(name));
    file.unwrap().set_len(size).unwrap();
}

#[test]
fn of_tables() {
    let dir = Scratch::new();
    sparse(&dir, "long/t.csv", "a,b\n1,2\n3,\"", 8 << 30);
    refuses(&dir, "inspect long", &["line 3", "16 MiB"]);
    sparse(&dir, "long/t.csv", "a,b\n1,2\n3,", 8 << 30);
    refuses(&dir, "inspect long", &["line 3", "16 MiB"]);
    dir.write(
        "wide/t.csv",
        (0..10_001).map(|c| format!("c{c},")).collect::<String>(),
    );
    refuses(&dir, "inspect wide", &["10000 columns"]);
    dir.write(
        "classes/t.csv",
        table("x,y", 1005, |i| format!("{},c{}", i % 7, i % 201)),
    );
    refuses(&dir, "fit classes --target t.y", &["201", "200 classes"]);
}

#[test]
#[cfg(feature = "parquet")]
fn of_rows() {
    let dir = Scratch::new();
    let part = std::fs::read(crate::support::kept("types/long.parquet")).unwrap();
    (0..33).for_each(|n| dir.write(&format!("d/t/part-{n}.parquet"), &part));
    refuses(&dir, "inspect d", &["2147483648 rows"]);
}

#[test]
fn of_archives() {
    let dir = Scratch::new();
    let frame = zstd::encode_all("1,2\n".repeat(1 << 20).as_bytes(), 1).unwrap();
    dir.write("t.csv.zst", frame.repeat(10_000));
    refuses(&dir, "inspect t.csv.zst", &["256 MiB and 200 times"]);

    // The size of a member is 24 bytes into its entry in the directory.
    let declaring = |size: u32| {
        let mut bytes = zip(&[("t.csv", table("a,b", 1000, |_| "1,2".into()).as_bytes())]);
        let entry = bytes
            .windows(4)
            .position(|mark| mark == b"PK\x01\x02")
            .unwrap();
        bytes[entry + 24..][..4].copy_from_slice(&size.to_le_bytes());
        bytes
    };
    for name in ["t.zip", "t.xlsx"] {
        dir.write(name, declaring(1 << 30));
        refuses(&dir, &format!("inspect {name}"), &["256 MiB and 200 times"]);
    }
    dir.write("t.zip", declaring(8));
    refuses(&dir, "inspect t.zip", &["t.csv"]);
    dir.write("t.zip", zip(&[("inner.zip", &declaring(8))]));
    refuses(&dir, "inspect t.zip", &["within an archive"]);
}

#[test]
#[cfg(feature = "parquet")]
fn of_json_and_parquet() {
    let dir = Scratch::new();
    let fields = |keys: std::ops::Range<usize>| -> String {
        keys.map(|key| format!("{{\"c{key}\": 1}}\n")).collect()
    };
    let deep = "{\"a\":".repeat(100_000) + "1" + &"}".repeat(100_000);
    let wide = fields(0..10_001).replace("}\n{", ",");
    for (text, limit) in [
        (deep, "100 levels"),
        (wide, "10000 columns"),
        (fields(0..9000), "33554432 cells"),
    ] {
        dir.write("t.jsonl", text);
        refuses(&dir, "inspect t.jsonl", &[limit]);
    }
    sparse(&dir, "t.jsonl", "{\"a\": 1}\n{\"a\": \"", 8 << 30);
    refuses(&dir, "inspect t.jsonl", &["line 2", "16 MiB"]);
    dir.fetch("types/long.parquet");
    refuses(&dir, "inspect types/long.parquet", &["33554432 cells"]);
}

#[test]
fn of_facts() {
    let dir = Scratch::new();
    dir.write("f.pl", format!("p({}a).", "a,".repeat(255)));
    refuses(&dir, "inspect f.pl", &["255 arguments"]);
    dir.write("f.pl", format!("p({}", "f(".repeat(1_000_000)));
    refuses(&dir, "inspect f.pl", &["100 levels"]);
    dir.write("f.pl", format!("p({}).", "a".repeat(17 << 20)));
    refuses(&dir, "inspect f.pl", &["16 MiB"]);
    sparse(&dir, "f.pl", "edge(a,b). edge(b,c).", 5 << 30);
    refuses(&dir, "inspect f.pl", &["4096 MiB"]);
    dir.write("f.pl", "p(a).");
    dir.write(
        "e.csv",
        (1..=256).map(|n| format!("arg{n},")).collect::<String>() + "label",
    );
    refuses(&dir, "inspect f.pl --examples e.csv", &["255 positions"]);
}

#[test]
fn of_documents() {
    let dir = Scratch::with_shop();
    sparse(&dir, "big", "{", 2 << 30);
    refuses(&dir, "predict big shop", &["256 MiB"]);
    refuses(&dir, "inspect shop --schema big", &["4 MiB"]);
    dir.write("deep.toml", format!("ignore = {}", "[".repeat(100_000)));
    refuses(&dir, "inspect shop --schema deep.toml", &["deep.toml"]);

    dir.fetch("v1/model.json");
    let model = dir.read("v1/model.json");
    let with_atoms =
        |atoms: String| model.replacen("\"atoms\": [", &format!("\"atoms\": [{atoms}"), 1);
    dir.write(
        "m.json",
        with_atoms(r#"{"relation": ["sale.customer_id", [1, 0]]},"#.repeat(5000)),
    );
    refuses(&dir, "predict m.json shop", &["4096 atoms"]);
    let nested = r#"{"aggregate": [0, {"measure": {"share": {"atoms": ["#.repeat(100_000);
    dir.write("m.json", with_atoms(nested));
    refuses(&dir, "predict m.json shop", &["recursion limit"]);
}
