//! Times the enumeration of CQ\[m\] on a fact folder. `against_sql.py` runs it.
//!
//! `enumerate DATA ATOMS SAMPLE` prints one JSON object. With a sample size above 0 it also holds
//! seeded samples of all queries and of the smallest query for each set, for a baseline to run.

use std::error::Error;
use std::time::Instant;

use relsep_core::{Atom, Budget, Query};
use relsep_cq_enum::{Extensions, Options, Queries};
use serde_json::{Value, json};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [source, atoms, sample] = &arguments[..] else {
        return Err("usage: enumerate DATA ATOMS SAMPLE".into());
    };
    let (mut options, sample): (_, usize) = (Options::new(atoms.parse()?), sample.parse()?);
    let data = relsep_io::load(source, &relsep_io::Options::default())?;
    let (db, tuples, budget) = (data.database(), data.examples()?.tuples(), Budget::default());

    let (mut seconds, mut sets) = (f64::MAX, None);
    for _ in 0..5 {
        drop(sets.take());
        let start = Instant::now();
        sets = Some(Extensions::new(db, tuples, &options, &budget)?);
        seconds = seconds.min(start.elapsed().as_secs_f64());
    }
    let sets = sets.ok_or("no run")?;
    let mut result = json!({ "seconds": seconds, "sets": sets.len() });
    if sample > 0 {
        let mut rng = fastrand::Rng::with_seed(1);
        let written = |query: Query| {
            let atom = |atom: &Atom| match atom {
                Atom::Relation(name, args) => json!([name, args]),
                _ => Value::Null,
            };
            let selected = query.evaluate(db, tuples).map(|set| set.count()).ok();
            json!({ "atoms": query.atoms.iter().map(atom).collect::<Value>(), "selected": selected })
        };
        options.memory = 4 << 30;
        let (mut count, mut failure) = (0, Ok(()));
        let all = Queries::new(db, 1, &options, &budget).map_while(|query| query.map_err(|stop| failure = Err(stop)).ok());
        let chosen = rng.choose_multiple(all.inspect(|_| count += 1), sample);
        failure?;
        result["queries"] = count.into();
        result["of_all"] = chosen.into_iter().map(written).collect();
        let smallest = rng.choose_multiple(0..sets.len(), sample).into_iter();
        result["of_smallest"] = smallest.map(|index| written(sets.query(index))).collect();
    }
    println!("{result}");
    Ok(())
}
