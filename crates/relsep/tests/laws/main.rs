//! The two laws of time, in `predict` and in the SQL, on simulated businesses:
//! the future changes nothing, and neither does the calendar.

mod business;
mod probes;
mod spelling;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use business::{Business, DAYS, Export, START, Sheets};
use fastrand::Rng;
use relsep::io::{self, Options};
use relsep::model::{Model, Predictor};
use relsep::{Budget, Classifier, DAY, Feature, LinearClassifier, Query, scorecard, sql};

/// The probes that are also run as SQL, which takes far longer.
const IN_SQL: usize = 12;

const LATEST: Export = Export {
    at: START + DAYS * DAY,
    moved: false,
    converted: false,
};

struct Case {
    seed: u64,
    business: Business,
    folder: tempfile::TempDir,
}

fn write(path: &Path, lines: &[Vec<String>]) {
    let line = |cells: &Vec<String>| cells.join("\t") + "\n";
    std::fs::write(path, lines.iter().map(line).collect::<String>()).unwrap();
}

impl Case {
    fn save(&self, export: Export) -> (PathBuf, Options) {
        let folder = self
            .folder
            .path()
            .join(format!("{}-{}", export.at, export.moved));
        std::fs::create_dir_all(folder.join("tables")).unwrap();
        for (name, lines) in self.business.export(export) {
            write(&folder.join(format!("tables/{name}.tsv")), &lines);
        }
        write(
            &folder.join("examples.tsv"),
            &self.business.examples(export),
        );
        let mut options = Options::default();
        options.examples = Some(folder.join("examples.tsv"));
        (folder.join("tables"), options)
    }

    /// What `fit` finds in the latest export, and a model of all that it might have found.
    fn models(&self) -> [Model; 2] {
        let (tables, mut options) = self.save(LATEST);
        options.cutoff = self.business.has_renewal.then(|| "customer.renewal".into());
        let data = io::load(tables, &options)
            .unwrap_or_else(|error| panic!("seed {}: {error}", self.seed));
        let (db, examples) = (data.database(), data.examples().unwrap());
        for table in &self.business.tables {
            let read = db.schema().table(&table.name).unwrap();
            for name in &table.ordinary {
                let is_usable = read.column(name).is_some_and(|column| {
                    !column.hidden
                        && column
                            .known_at
                            .as_ref()
                            .is_none_or(|time| time == name && *name != "due_date")
                });
                let findings = data.findings().iter().filter(|f| f.table == table.name);
                assert!(
                    is_usable,
                    "seed {}: {}.{name} is lost: {:#?}",
                    self.seed,
                    table.name,
                    Vec::from_iter(findings)
                );
            }
        }
        let mut few = scorecard::Options::default();
        few.max_features = 4;
        let fit = scorecard::fit(db, examples, &few, &Budget::default()).unwrap();
        let mut probes = probes::all(db);
        Rng::with_seed(self.seed).shuffle(&mut probes);
        probes.truncate(400);
        [fit.classifier, card(probes)].map(|classifier| {
            let saved =
                serde_json::to_string(&Model::new(db.schema(), Predictor::Scorecard(classifier)));
            serde_json::from_str(&saved.unwrap()).unwrap()
        })
    }

    /// For each feature, whether it is true of each example.
    fn truth(&self, model: &Model, export: Export) -> Vec<Vec<bool>> {
        let (tables, options) = self.save(export);
        let data = io::load_as(tables, &model.inputs(), &options)
            .unwrap_or_else(|error| panic!("seed {}: {error}", self.seed));
        let entities = data.entities().unwrap();
        let truth = model
            .classifier()
            .unwrap()
            .truth(data.database(), entities)
            .unwrap();
        truth
            .iter()
            .map(|set| (0..entities.len()).map(|at| set.contains(at)).collect())
            .collect()
    }

    /// The same from SQLite, for the first few features.
    fn truth_in_sql(&self, model: &Model, export: Export) -> Vec<Vec<bool>> {
        let export = Export {
            converted: true,
            ..export
        };
        let (mut sheets, mut examples) =
            (self.business.export(export), self.business.examples(export));
        examples[0][0] = "arg1".into();
        sheets.insert("entity".into(), examples.clone());
        let few = model
            .classifier()
            .unwrap()
            .features()
            .take(IN_SQL)
            .map(|f| f.query.clone());
        let (few, mut options) = (card(few.collect()), sql::Options::default());
        options.entities = Some("entity".into());
        let (sqlite, width) = (load(&sheets), few.features().count());
        let mut statement = sqlite
            .prepare(&sql::features(&few, model.schema(), &options).unwrap())
            .unwrap();
        let rows = statement.query_map([], |row| {
            let key: (String, Option<String>) = (row.get(0)?, row.get("cutoff").ok());
            Ok((key, (1..=width).map(|at| row.get_unwrap(at)).collect()))
        });
        let rows: BTreeMap<_, Vec<bool>> = rows.unwrap().map(Result::unwrap).collect();
        assert_eq!(rows.len(), examples.len() - 1);
        let of = |line: &Vec<String>| &rows[&(line[0].clone(), line.get(2).cloned())];
        (0..width)
            .map(|at| examples[1..].iter().map(|line| of(line)[at]).collect())
            .collect()
    }
}

fn card(queries: Vec<Query>) -> Classifier {
    let features = queries
        .into_iter()
        .map(|query| Feature::new(query, 1.into()));
    let card = LinearClassifier::new(features.collect(), 1.into());
    Classifier::new(vec!["0".into(), "1".into()], vec![card], None).unwrap()
}

fn load(sheets: &Sheets) -> rusqlite::Connection {
    let sqlite = rusqlite::Connection::open_in_memory().unwrap();
    for (name, lines) in sheets {
        let (columns, slots) = (
            lines[0].join(" TEXT, "),
            vec!["?"; lines[0].len()].join(", "),
        );
        sqlite
            .execute_batch(&format!("CREATE TABLE {name} ({columns} TEXT); BEGIN"))
            .unwrap();
        let mut insert = sqlite
            .prepare(&format!("INSERT INTO {name} VALUES ({slots})"))
            .unwrap();
        for line in &lines[1..] {
            insert.execute(rusqlite::params_from_iter(line)).unwrap();
        }
        sqlite.execute_batch("COMMIT").unwrap();
    }
    sqlite
}

/// Checks that every feature is the same in the latest export and in the `other`.
fn holds(first_seed: u64, other: impl Fn(&Business) -> Export) {
    let seeds: u64 = std::env::var("RELSEP_SEEDS").map_or(8, |seeds| seeds.parse().unwrap());
    let (mut asked, mut telling) = (0, 0);
    for seed in first_seed..first_seed + seeds {
        let (business, folder) = (
            Business::new(&mut Rng::with_seed(seed)),
            tempfile::tempdir().unwrap(),
        );
        let (other, case) = (
            other(&business),
            Case {
                seed,
                business,
                folder,
            },
        );
        for model in case.models() {
            let expected = case.truth(&model, LATEST);
            for (engine, found) in [
                ("predict", case.truth(&model, other)),
                ("SQL", case.truth_in_sql(&model, other)),
            ] {
                for ((expected, found), feature) in expected
                    .iter()
                    .zip(found)
                    .zip(model.classifier().unwrap().features())
                {
                    assert!(
                        *expected == found,
                        "seed {seed}, in {engine}: {}\n{:#?}",
                        feature.query.rule(),
                        model.schema()
                    );
                }
            }
            asked += expected.len();
            telling += expected
                .iter()
                .filter(|truth| truth.contains(&true) && truth.contains(&false))
                .count();
        }
    }
    assert!(
        3 * telling > asked,
        "{telling} of {asked} features split the examples"
    );
}

#[test]
fn the_future_changes_nothing() {
    holds(0, |business| Export {
        at: business.cutoff,
        ..LATEST
    });
}

#[test]
fn the_calendar_changes_nothing() {
    holds(1 << 20, |_| Export {
        moved: true,
        ..LATEST
    });
}
