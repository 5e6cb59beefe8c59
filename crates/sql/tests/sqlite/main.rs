//! The SQL, run on SQLite, against relsep's own evaluator.

mod random_cells;
mod random_data;
mod random_query;

use fastrand::Rng;
use random_data::{Data, Sheet, data};
use random_query::Writer;
use relsep_core::{
    Atom, Classifier, Column, Condition, Feature, Kind, LinearClassifier, Query, Schema, Table,
    Test,
};
use relsep_sql::{Error, Options};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, params_from_iter};

/// Loads the sheets as text with empty strings, as `.import` does, or else with types and nulls.
fn load(sheets: &[Sheet], typed: bool) -> Connection {
    let sqlite = Connection::open_in_memory().unwrap();
    let quote = |name: &str| format!("\"{}\"", name.replace('"', "\"\""));
    for sheet in sheets {
        let kind = if typed { "NUMERIC" } else { "TEXT" };
        let stored = |at: usize| match sheet.types.as_ref().map(|types| types[at]) {
            Some("caseless") => "TEXT COLLATE NOCASE",
            Some("bytes") => "TEXT",
            _ => kind,
        };
        let column = |(at, name): (usize, &String)| quote(name) + " " + stored(at);
        let columns: Vec<_> = sheet.header.iter().enumerate().map(column).collect();
        let (name, slots) = (quote(&sheet.name), vec!["?"; columns.len()].join(", "));
        let create = format!("CREATE TABLE {name} ({})", columns.join(", "));
        sqlite.execute(&create, []).unwrap();
        for row in &sheet.rows {
            let cells = row
                .iter()
                .map(|cell| (!typed || !cell.is_empty()).then_some(cell));
            let insert = format!("INSERT INTO {name} VALUES ({slots})");
            sqlite.execute(&insert, params_from_iter(cells)).unwrap();
        }
    }
    sqlite
}

/// The rows of the result as comma-separated text, sorted.
fn run(sqlite: &Connection, sql: &str) -> Vec<String> {
    let mut statement = sqlite.prepare(sql).unwrap_or_else(|e| panic!("{e}\n{sql}"));
    let width = statement.column_count();
    let text = |value: ValueRef| match value {
        ValueRef::Integer(number) => number.to_string(),
        ValueRef::Real(number) => number.to_string(),
        other => other.as_str().unwrap().into(),
    };
    let rows = statement.query_map([], |row| {
        let cells: Vec<_> = (0..width).map(|at| text(row.get_ref_unwrap(at))).collect();
        Ok(cells.join(","))
    });
    sorted(rows.unwrap().map(Result::unwrap))
}

fn sorted(rows: impl Iterator<Item = String>) -> Vec<String> {
    let mut rows: Vec<_> = rows.collect();
    rows.sort();
    rows
}

fn check_scores(data: &Data, sqlite: &Connection, model: &Classifier) {
    let Data { db, entities, .. } = data;
    let sql = relsep_sql::classifier(model, db.schema(), &Options::default()).unwrap();
    let predictions = model.predict(db, entities).unwrap();
    let row = |(i, p): (usize, &relsep_core::Prediction)| {
        let label = p
            .amount
            .map_or_else(|| model.classes()[p.class].clone(), |it| it.to_string());
        data.row(i, [label, p.score.to_string()]).join(",")
    };
    let rows = predictions.iter().enumerate().map(row);
    assert_eq!(run(sqlite, &sql), sorted(rows), "{sql}");
}

fn seeds() -> u64 {
    std::env::var("RELSEP_SEEDS").map_or(150, |seeds| seeds.parse().unwrap())
}

#[test]
fn queries_select_what_the_evaluator_does() {
    let (mut asked, mut telling) = (0, 0);
    for seed in 0..seeds() {
        let mut rng = Rng::with_seed(seed);
        let data = data(&mut rng);
        let (db, sqlite) = (&data.db, load(&data.sheets, seed % 2 == 0));
        let mut writer = Writer::new(&mut rng, &data);
        for _ in 0..20 {
            let query = writer.query();
            let sql = relsep_sql::query(&query, db.schema(), &Options::default());
            let sql = sql.unwrap_or_else(|error| panic!("seed {seed}: {error}\n{query:?}"));
            let truth = query.evaluate(db, &data.entities).unwrap();
            let expected = sorted(truth.iter().map(|i| data.row(i, []).join(",")));
            assert_eq!(
                run(&sqlite, &sql),
                expected,
                "seed {seed}\n{query:?}\n{sql}"
            );
            asked += 1;
            telling += usize::from((1..data.entities.len()).contains(&truth.count()));
        }
    }
    assert!(
        3 * telling > asked,
        "{telling} of {asked} queries split the entities"
    );
}

#[test]
fn scores_and_features_are_those_of_predict() {
    for seed in 0..seeds() / 2 {
        let mut rng = Rng::with_seed(seed);
        let data = data(&mut rng);
        let (db, sqlite) = (&data.db, load(&data.sheets, seed % 2 == 0));
        let mut model = Writer::new(&mut rng, &data).classifier(2 + seed as usize % 3, 3);
        if seed % 5 == 0 {
            model = Classifier::of_amount(model.scorecards()[0].clone(), seed as u8 % 4);
        }
        check_scores(&data, &sqlite, &model);

        let truth = model.truth(db, &data.entities).unwrap();
        let bits = |i| {
            truth
                .iter()
                .map(move |set| u8::from(set.contains(i)).to_string())
        };
        let rows = (0..data.entities.len()).map(|i| data.row(i, bits(i)).join(","));
        let sql = relsep_sql::features(&model, db.schema(), &Options::default()).unwrap();
        assert_eq!(run(&sqlite, &sql), sorted(rows), "seed {seed}\n{sql}");
    }
}

/// The tables that SQLite would scan for each row of another, though they are joined by a key.
fn rescanned(sqlite: &Connection, sql: &str) -> Vec<String> {
    let mut plan = sqlite
        .prepare(&format!("EXPLAIN QUERY PLAN {sql}"))
        .unwrap();
    let steps = plan.query_map([], |row| Ok((row.get(0)?, row.get(1)?, row.get(3)?)));
    let steps: Vec<(i64, i64, String)> = steps.unwrap().map(Result::unwrap).collect();
    let is_rescanned = |(_, parent, step): &(i64, i64, String)| {
        let (_, _, owner) = steps.iter().find(|it| it.0 == *parent)?;
        let (table, alias) = (
            owner.strip_prefix("MATERIALIZE ")?,
            step.strip_prefix("SCAN ")?,
        );
        let body = sql.split(&format!("\n{table} AS MATERIALIZED")).nth(1)?;
        let (body, alias) = (body.split("\n)").next()?, alias.split(' ').next()?);
        (body.contains(&format!(" {alias} ON {alias}."))).then(|| format!("{alias} in {table}"))
    };
    steps.iter().filter_map(is_rescanned).collect()
}

#[test]
fn sqlite_indexes_every_join() {
    for seed in 0..seeds() / 2 {
        let mut rng = Rng::with_seed(seed);
        let data = data(&mut rng);
        let model = Writer::new(&mut rng, &data).classifier(2, 6);
        let sql = relsep_sql::classifier(&model, data.db.schema(), &Options::default()).unwrap();
        let scans = rescanned(&load(&data.sheets, seed % 2 == 0), &sql);
        assert!(scans.is_empty(), "seed {seed}: {scans:?}\n{sql}");
    }
}

fn binary(features: Vec<Feature>) -> Classifier {
    let card = LinearClassifier::new(features, 1.into());
    Classifier::new(vec!["neg".into(), "pos".into()], vec![card], None).unwrap()
}

fn cycle(length: u32) -> Query {
    let edge = |var| Atom::Relation("edge".into(), vec![var, (var + 1) % length]);
    Query::unary((0..length).map(edge).collect())
}

#[test]
fn large_models_stay_within_the_limits_of_sqlite() {
    let all = (0..).map(|seed| data(&mut Rng::with_seed(seed)));
    let mut facts = all.filter(|data| data.db.schema().is_facts() && data.entities.arity() == 1);
    let data = facts.next().unwrap();
    let mut features = vec![Feature::new(cycle(2), 1.into()); 600];
    features.push(Feature::new(cycle(101), (1 << 62).into()));
    check_scores(&data, &load(&data.sheets, false), &binary(features));
}

#[test]
fn weights_that_could_overflow_are_refused() {
    for weights in [["9223372036854775808", "0"], ["4611686018427387904"; 2]] {
        let features = weights.map(|weight| Feature::new(cycle(2), weight.parse().unwrap()));
        let model = binary(features.into());
        let sql = relsep_sql::classifier(&model, &Schema::default(), &Options::default());
        assert_eq!(sql, Err(Error::Overflow));
    }
}

#[test]
fn a_cell_that_is_no_number_or_date_stops_the_statement() {
    for (kind, cell) in [
        (Kind::Number, "1,5"),
        (Kind::Number, "2.301"),
        (Kind::Number, "lots"),
        (Kind::Time, "31/01/2024"),
        (Kind::Time, "24-01-31"),
        (Kind::Time, "soon"),
    ] {
        let mut table = Table::new("t");
        table.columns = vec![Column::new("x", kind)];
        table.columns[0].spelling.comma = Some(true);
        let mut schema = Schema::default();
        (schema.tables, schema.entities) = (vec![table], vec!["t".into()]);
        let is_set = Atom::Condition(0, Condition::new("t", "x", Test::NotNull));
        let sql = relsep_sql::query(&Query::unary(vec![is_set]), &schema, &Options::default());
        let sheet = Sheet {
            name: "t".into(),
            header: vec!["x".into()],
            rows: vec![vec![cell.into()]],
            types: None,
        };
        let error = load(&[sheet], false)
            .execute_batch(&sql.unwrap())
            .unwrap_err()
            .to_string();
        assert!(
            error.contains("relsep: not a") && error.contains(cell),
            "{error}"
        );
    }
}
