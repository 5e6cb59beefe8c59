//! The statements for random schemas, run on SQLite.

use fastrand::Rng;
use relsep_core::{Reference, Schema, Table};
use rusqlite::Connection;

use super::{Sampling, sample};
use crate::Dialect;

const ROWS: u32 = 60;

/// Tables whose keys may form any circle, and may dangle or be null.
fn warehouse(rng: &mut Rng) -> (Schema, Connection) {
    let (mut schema, len) = (Schema::default(), rng.usize(1..6));
    let mut script = String::from("PRAGMA foreign_keys = off;");
    for t in 0..len {
        let (mut table, mut columns) = (Table::new(format!("t{t}")), vec!["id".to_owned()]);
        table.key.clone_from(&columns);
        for k in 0..rng.usize(..3) {
            let mut key = Reference::new(vec![format!("k{k}")], format!("t{}", rng.usize(..len)));
            key.hub = rng.bool();
            columns.extend(key.columns.clone());
            table.references.push(key);
        }
        let row = |id: u32| {
            let keys = table.references.iter().map(|_| match rng.u8(..3) {
                0 => ", NULL".into(),
                _ => format!(", {}", rng.u32(..ROWS + 5)),
            });
            format!("({id}{})", String::from_iter(keys))
        };
        let rows = Vec::from_iter((0..ROWS).map(row)).join(", ");
        let columns = columns.join(", ");
        script += &format!("CREATE TABLE t{t} ({columns}); INSERT INTO t{t} VALUES {rows};");
        schema.tables.push(table);
    }
    schema.entities.push("t0".into());
    let sqlite = Connection::open_in_memory().unwrap();
    sqlite.execute_batch(&script).unwrap();
    (schema, sqlite)
}

#[test]
fn a_sample_lacks_no_row_unless_it_fails() {
    let (mut whole, mut partial) = (0, 0);
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let (schema, sqlite) = warehouse(&mut rng);
        let mut sampling = Sampling::new(Dialect::Sqlite, 3);
        (sampling.seed, sampling.typed, sampling.rounds) = (seed, rng.bool(), rng.usize(1..6));
        let sql = sample(&schema, &sampling).unwrap();
        if let Err(error) = sqlite.execute_batch(&sql.replace("sample.db", ":memory:")) {
            assert!(error.to_string().contains("not a whole sample"), "{error}");
            continue;
        }
        let count = |rows: &str| -> u32 {
            let query = format!("SELECT COUNT(*) FROM {rows}");
            sqlite.query_row(&query, [], |row| row.get(0)).unwrap()
        };
        let lacks = |table: &str, test: String| {
            let copied = format!("SELECT id FROM sample.{table}");
            count(&format!(
                "main.{table} WHERE {test} AND id NOT IN ({copied})"
            )) > 0
        };
        for Table {
            name, references, ..
        } in &schema.tables
        {
            for key in references {
                let (column, parent) = (&key.columns[0], &key.table);
                let up = format!("id IN (SELECT {column} FROM sample.{name})");
                let down = format!("{column} IN (SELECT id FROM sample.{parent})");
                assert!(!lacks(parent, up), "{seed}: {sql}");
                assert!(key.hub || !lacks(name, down), "{seed}: {sql}");
            }
        }
        assert_eq!(count("sample.sqlite_schema") as usize, schema.tables.len());
        assert!(count("sample.t0") >= 3, "{seed}: {sql}");
        whole += 1;
        partial += u32::from(count("sample.t0") < ROWS / 2);
    }
    assert!(whole > 150 && partial > 150, "{whole} {partial}");
}
