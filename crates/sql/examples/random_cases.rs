//! Writes random databases and classifiers for `cargo xtask engines` to run on each engine.
//!
//! Usage: `random_cases FOLDER COUNT`

#[path = "../tests/sqlite/random_cells.rs"]
mod random_cells;
#[path = "../tests/sqlite/random_data.rs"]
mod random_data;
#[path = "../tests/sqlite/random_query.rs"]
mod random_query;

use std::error::Error;
use std::fs;
use std::path::Path;

use relsep_core::Classifier;
use relsep_sql::{Dialect, Options};

const DIALECTS: [(&str, Dialect); 4] = [
    ("sqlite", Dialect::Sqlite),
    ("duckdb", Dialect::Duckdb),
    ("postgres", Dialect::Postgres),
    ("spark", Dialect::Spark),
];

fn main() -> Result<(), Box<dyn Error>> {
    let [_, folder, count] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: random_cases FOLDER COUNT".into());
    };
    for seed in 0..count.parse()? {
        write_case(&Path::new(folder).join(format!("random-{seed:03}")), seed)?;
    }
    Ok(())
}

fn write_case(folder: &Path, seed: u64) -> Result<(), Box<dyn Error>> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let data = random_data::data(&mut rng);
    let mut model = random_query::Writer::new(&mut rng, &data).classifier(2, 6);
    // The feature matrix tells more than scores, where wrong features could cancel out.
    let is_amount = seed % 5 == 1;
    let write = if is_amount {
        model = Classifier::of_amount(model.scorecards()[0].clone(), 2);
        relsep_sql::classifier
    } else {
        relsep_sql::features
    };
    let (db, entities) = (&data.db, &data.entities);

    fs::create_dir_all(folder.join("tables"))?;
    for sheet in &data.sheets {
        let mut file = csv::Writer::from_path(folder.join(format!("tables/{}.csv", sheet.name)))?;
        file.write_record(&sheet.header)?;
        sheet
            .rows
            .iter()
            .try_for_each(|row| file.write_record(row))?;
        file.flush()?;
        if let Some(types) = &sheet.types {
            fs::write(
                folder.join(format!("tables/{}.types", sheet.name)),
                types.join(" "),
            )?;
        }
    }
    // With `--typed` an id keeps its type, and only these print as they are written.
    let is_trusted = |sheet: &random_data::Sheet| {
        let first = sheet.types.as_ref().map(|types| types[0]);
        let is_keyed = db
            .schema()
            .table(&sheet.name)
            .is_some_and(|t| !t.key.is_empty());
        first.is_some_and(|first| !is_keyed || ["integer", "caseless"].contains(&first))
    };
    for (name, dialect) in DIALECTS {
        let mut options = Options::default();
        options.dialect = dialect;
        let sql = write(&model, db.schema(), &options)?;
        fs::write(folder.join(format!("{name}.sql")), sql)?;
        if data.sheets.iter().all(is_trusted) {
            options.typed = true;
            let sql = write(&model, db.schema(), &options)?;
            fs::write(folder.join(format!("{name}-typed.sql")), sql)?;
        }
    }
    let truth = model.truth(db, entities)?;
    let mut file = csv::Writer::from_path(folder.join("expected.csv"))?;
    let names = (1..=truth.len()).map(|number| format!("feature_{number}"));
    let names = ["prediction".into(), "score".into()]
        .into_iter()
        .chain(names);
    let cutoff = entities.cutoffs().map(|_| "cutoff".into());
    file.write_record(["id".into()].into_iter().chain(names).chain(cutoff))?;
    for index in 0..entities.len() {
        let bits = truth
            .iter()
            .map(|set| u8::from(set.contains(index)).to_string());
        let said = model.decide(&truth, index);
        let said = [
            format!("{:?}", said.amount.unwrap_or_default()),
            said.score.to_string(),
        ];
        file.write_record(data.row(index, said.into_iter().chain(bits)))?;
    }
    Ok(file.flush()?)
}
