//! Times the enumeration of CQ\[m\]. `against_sql.py` runs it.
//!
//! `enumerate ATOMS SAMPLE` reads a fact a line, as words, and `entity` holds the examples. It
//! prints one JSON object. With a sample size above 0 that has seeded samples of all queries and of
//! the smallest query for each set, for a baseline to run.

use std::error::Error;
use std::time::Instant;

use relsep_core::{Atom, Budget, Database, Facts, Query, Tuples};
use relsep_cq_enum::{Extensions, Options, Queries};
use serde_json::{Value, json};

const RUNS: usize = 25;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [atoms, sample] = &arguments[..] else {
        return Err("usage: enumerate ATOMS SAMPLE < FACTS".into());
    };
    let (options, sample): (_, usize) = (Options::new(atoms.parse()?), sample.parse()?);
    let mut facts = Facts::default();
    for line in std::io::stdin().lines() {
        if let [name, args @ ..] = &line?.split(' ').collect::<Vec<_>>()[..] {
            facts.add(name, args);
        }
    }
    let (db, budget) = (&facts.build(), &Budget::default());
    let tuples = db.relation("entity", 1).ok_or("no entities")?.tuples();

    let mut seconds = f64::MAX;
    for _ in 0..RUNS {
        let start = Instant::now();
        Extensions::new(db, tuples, &options, budget)?;
        seconds = seconds.min(start.elapsed().as_secs_f64());
    }
    let sets = Extensions::new(db, tuples, &options, budget)?;
    let mut result = json!({ "seconds": seconds, "sets": sets.len() });
    if sample > 0 {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut roomy = options;
        roomy.memory = 4 << 30;
        let all: Vec<Query> = Queries::new(db, 1, &roomy, budget).collect::<Result<_, _>>()?;
        let smallest: Vec<Query> = (0..sets.len()).map(|index| sets.query(index)).collect();
        for (name, queries) in [("all", all), ("smallest", smallest)] {
            let chosen = rng.choose_multiple(&queries, sample).into_iter();
            let chosen: Value = chosen.map(|query| written(db, tuples, query)).collect();
            result[name] = json!({ "count": queries.len(), "sample": chosen });
        }
    }
    println!("{result}");
    Ok(())
}

fn written(db: &Database, tuples: &Tuples, query: &Query) -> Value {
    let atom = |atom: &Atom| match atom {
        Atom::Relation(name, args) => json!([name, args]),
        _ => Value::Null,
    };
    let selected = query.evaluate(db, tuples).map(|set| set.count()).ok();
    json!({ "atoms": query.atoms.iter().map(atom).collect::<Value>(), "selected": selected })
}
