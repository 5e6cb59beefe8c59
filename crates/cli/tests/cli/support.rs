//! A scratch folder to run `relsep` in, and a small synthetic shop to run it on.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_relsep");
pub(crate) const TARGET: &str = "--target customer.left";

pub(crate) struct Scratch(tempfile::TempDir);

#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) code: Option<i32>,
    pub(crate) out: String,
    pub(crate) err: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code(),
            out: String::from_utf8_lossy(&output.stdout).into(),
            err: String::from_utf8_lossy(&output.stderr).into(),
        }
    }
}

impl Run {
    /// Checks for exit status 2 and a message with each of `words`.
    #[track_caller]
    pub(crate) fn refused(self, words: &[&str]) -> Self {
        assert_eq!(self.code, Some(2), "{self:?}");
        mentions(&self.err, words);
        self
    }
}

#[track_caller]
pub(crate) fn mentions(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "no {word:?} in:\n{text}");
    }
}

/// A file that is kept with the tests.
pub(crate) fn kept(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/data")
        .join(name)
}

/// A table with `count` rows, numbered from 1.
pub(crate) fn table(header: &str, count: usize, row: impl FnMut(usize) -> String) -> String {
    let rows = (1..=count).map(row).map(|row| row + "\n");
    format!("{header}\n{}", rows.collect::<String>())
}

pub(crate) fn yes(truth: bool) -> &'static str {
    if truth { "yes" } else { "no" }
}

impl Scratch {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With the folder `shop`, where a customer has left if they made a large sale on the web.
    pub(crate) fn with_shop() -> Self {
        let (scratch, mut rng) = (Self::new(), fastrand::Rng::with_seed(1));
        let mut left = [false; 121];
        let sales = table("sale_id,customer_id,day,channel,amount,gift", 480, |i| {
            let (customer, cents) = (rng.usize(1..=120), rng.u32(100..200_000));
            let channel = ["web", "store", "phone"][rng.usize(..3)];
            left[customer] |= channel == "web" && cents >= 100_000;
            let day = format!("2024-{:02}-{:02}", rng.u8(1..=12), rng.u8(1..=28));
            let amount = format!("{}.{:02}", cents / 100, cents % 100);
            format!(
                "{i},{customer},{day},{channel},{amount},{}",
                yes(rng.bool())
            )
        });
        let customers = table("customer_id,region,age,left", 120, |i| {
            let age = if i % 10 == 0 {
                String::new()
            } else {
                rng.u8(18..70).to_string()
            };
            format!("{i},{},{age},{}", ["north", "south"][i % 2], yes(left[i]))
        });
        scratch.write("shop/sale.csv", sales);
        scratch.write("shop/customer.csv", customers);
        scratch
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn edit(&self, name: &str, change: impl FnOnce(&str) -> String) {
        self.write(name, change(&self.read(name)));
    }

    /// Copies a kept file, or a folder of them, to the same name here.
    pub(crate) fn fetch(&self, name: &str) {
        match fs::read_dir(kept(name)) {
            Ok(entries) => entries.for_each(|entry| {
                self.fetch(&format!("{name}/{}", entry.unwrap().file_name().display()));
            }),
            Err(_) => self.write(name, fs::read(kept(name)).unwrap()),
        }
    }

    /// `relsep` with `args`, which are split at spaces.
    pub(crate) fn command(&self, args: &str) -> Command {
        let mut command = Command::new(BINARY);
        command
            .current_dir(self.0.path())
            .args(args.split_whitespace());
        // The settings for PostgreSQL of whoever runs the tests must not apply.
        let names = std::env::vars_os().map(|(name, _)| name);
        for name in names.filter(|name| name.as_encoded_bytes().starts_with(b"PG")) {
            command.env_remove(name);
        }
        command.env("HOME", self.0.path());
        command
    }

    pub(crate) fn run(&self, args: &str) -> Run {
        self.command(args).output().unwrap().into()
    }

    /// Runs under the limits that a line of `sh` sets.
    #[cfg(unix)]
    pub(crate) fn run_under(&self, limits: &str, args: &str) -> Run {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("{limits}; exec \"$0\" {args}"), BINARY]);
        shell.current_dir(self.0.path()).output().unwrap().into()
    }

    #[track_caller]
    pub(crate) fn ok(&self, args: &str) -> Run {
        let run = self.run(args);
        assert_eq!(run.code, Some(0), "relsep {args}: {}", run.err);
        run
    }

    #[track_caller]
    pub(crate) fn json(&self, args: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{args} --json")).out).unwrap()
    }

    /// Fits `model.json`, and gives its text.
    #[track_caller]
    pub(crate) fn model(&self, args: &str) -> String {
        self.ok(&format!("fit {args} -o model.json"));
        self.read("model.json")
    }

    /// The same without the schema, which has the spelling of the data.
    #[track_caller]
    pub(crate) fn card(&self, args: &str) -> String {
        let mut model: Value = serde_json::from_str(&self.model(args)).unwrap();
        model["schema"].take();
        model.as_object_mut().unwrap().remove("omissions");
        model.to_string()
    }

    /// Fits `model.json`, checks that it makes no error, and gives its features in words.
    #[track_caller]
    pub(crate) fn learns(&self, args: &str) -> String {
        let fit = self.json(&format!("fit {args} -o model.json"));
        assert_eq!(fit["train_accuracy"], 1.0, "{fit:#}");
        let features = fit["features"].as_array().unwrap().iter();
        features
            .map(|f| format!("{}\n", f["text"].as_str().unwrap()))
            .collect()
    }

    /// Each foreign key as `child.columns>parent`, with its number of joined rows.
    #[track_caller]
    pub(crate) fn joins(&self, args: &str) -> Vec<String> {
        let found = self.json(&format!("inspect {args}"));
        let mut joins = Vec::new();
        for table in found["tables"].as_array().unwrap() {
            for key in table["references"].as_array().unwrap() {
                let columns: Vec<String> = serde_json::from_value(key["columns"].clone()).unwrap();
                let [child, parent] = [&table["name"], &key["table"]].map(|n| n.as_str().unwrap());
                let name = format!("{child}.{}", columns.join("+"));
                let mut relations = found["relations"].as_array().unwrap().iter();
                let relation = relations.find(|r| r["name"] == name || r["name"] == child);
                joins.push(format!("{name}>{parent} {}", relation.unwrap()["tuples"]));
            }
        }
        joins
    }

    /// Every id, value and join that is read from `source`.
    #[cfg(any(feature = "parquet", all(feature = "postgres", unix)))]
    pub(crate) fn values(&self, source: &str) -> String {
        self.ok(&format!("pack {source} -o values.relsep"));
        let data = relsep::io::load(self.path("values.relsep"), &Default::default()).unwrap();
        let relations = data
            .database()
            .relations()
            .iter()
            .map(relsep::Relation::tuples);
        format!(
            "{:?} {:?}",
            data.database().sorts(),
            relations.collect::<Vec<_>>()
        )
    }

    /// What `inspect` takes a column for.
    #[track_caller]
    pub(crate) fn role(&self, args: &str, column: &str) -> String {
        let found = self.json(&format!("inspect {args}"));
        let mut findings = found["findings"].as_array().unwrap().iter();
        let finding = findings.find(|finding| finding["columns"][0] == column);
        finding.unwrap()["role"].as_str().unwrap().into()
    }

    /// Checks that the SQL of `model.json` gives each entity of `folder` the score of `predict`.
    pub(crate) fn assert_sql_agrees(&self, folder: &str, tables: &str) {
        self.to_sqlite(folder, tables, "check.sqlite");
        let connection = rusqlite::Connection::open(self.path("check.sqlite")).unwrap();
        let mut statement = connection.prepare(&self.ok("sql model.json").out).unwrap();
        let scores = statement
            .query_map([], |row| row.get::<_, i64>("score"))
            .unwrap();
        let mut found: Vec<_> = scores.map(|score| score.unwrap().to_string()).collect();
        let predictions = self.ok(&format!("predict model.json {folder}")).out;
        let mut expected = column(&predictions, 2);
        found.sort();
        expected.sort();
        assert_eq!(found, expected);
    }

    /// Makes a SQLite file from `tables`, which are SQL definitions, and the CSV files in `folder`.
    pub(crate) fn to_sqlite(&self, folder: &str, tables: &str, file: &str) {
        let connection = rusqlite::Connection::open(self.path(file)).unwrap();
        connection
            .execute_batch(&format!("PRAGMA foreign_keys = off; {tables}; BEGIN"))
            .unwrap();
        for entry in fs::read_dir(self.path(folder)).unwrap() {
            let path = entry.unwrap().path();
            let (name, text) = (
                path.file_stem().unwrap().display(),
                fs::read_to_string(&path).unwrap(),
            );
            let slots = vec!["?"; text.lines().next().unwrap().split(',').count()].join(",");
            let mut insert = connection
                .prepare(&format!("INSERT INTO \"{name}\" VALUES ({slots})"))
                .unwrap();
            for line in text.lines().skip(1) {
                let cells = line
                    .split(',')
                    .map(|cell| (!cell.is_empty()).then_some(cell));
                insert.execute(rusqlite::params_from_iter(cells)).unwrap();
            }
        }
        connection.execute_batch("COMMIT").unwrap();
    }
}

/// The shop's tables in SQL.
pub(crate) const SHOP: &str = r#"
    CREATE TABLE customer (customer_id integer PRIMARY KEY, region text, age smallint, "left" text);
    CREATE TABLE sale (sale_id bigint PRIMARY KEY, customer_id integer REFERENCES customer,
        day date, channel varchar(9), amount numeric(9, 2), gift text)"#;

/// The table with `change` applied to the fields of each row below the header.
pub(crate) fn map_rows(text: &str, mut change: impl FnMut(usize, &mut Vec<String>)) -> String {
    let lines: Vec<&str> = text.lines().collect();
    table(lines[0], lines.len() - 1, |i| {
        let mut fields = lines[i].split(',').map(String::from).collect();
        change(i, &mut fields);
        fields.join(",")
    })
}

/// One column of CSV text that has no quotes, without its header.
pub(crate) fn column(text: &str, position: usize) -> Vec<&str> {
    let rows = text.lines().skip(1);
    rows.map(|row| row.split(',').nth(position).unwrap())
        .collect()
}
