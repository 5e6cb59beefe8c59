//! When an entity is known to exist. Before that, its having no rows would tell that it is yet to come.

use relsep_core::{Arrival, Schema};

use crate::measure::paths::{self, Hop};
use crate::measure::{Aggregate, Comparison, Function, Term, Window};

/// The most joins from an entity down to a dated row.
const DEPTH: usize = 3;

/// The test that the entity's own time has passed, or that of a row of its own. With neither, all exist.
pub(crate) fn test(schema: &Schema) -> Option<Term> {
    let own = schema.table(&schema.entities[0])?;
    let (mut walks, mut dated, mut inheriting) = (vec![Vec::<Hop>::new()], Vec::new(), Vec::new());
    for _ in 0..DEPTH {
        for walk in std::mem::take(&mut walks) {
            let hops = Hop::from(schema, &walk.last().map_or(own, |hop| hop.end).name).into_iter();
            for hop in hops.filter(|hop| !hop.is_up() && hop.end.name != own.name) {
                let path = [&walk[..], &[hop]].concat();
                if hop.end.time.is_some() {
                    dated.push(path);
                } else if hop.is_down() {
                    inheriting.extend(hop.is_dated(schema).then(|| path.clone()));
                    walks.push(path);
                }
            }
        }
    }
    // A dated parent may be far older than the row, so it counts only where nothing else does.
    let ways = if dated.is_empty() && own.time.is_none() {
        inheriting
    } else {
        dated
    };
    let has_time =
        own.time.is_some() || (ways.is_empty() && !schema.guards(own, Arrival::Anyhow).is_empty());
    has_time
        .then_some(Term::Exists)
        .into_iter()
        .chain(ways.iter().map(|path| has_row(path)))
        .reduce(Term::or)
}

fn has_row(path: &[Hop]) -> Term {
    let table = path[path.len() - 1].end.name.clone();
    let count = Aggregate {
        function: Function::Count,
        path: paths::steps(path),
        dated: Some(path.len() - 1),
        value: Term::Key(Vec::new(), table.clone()),
        table,
        filter: None,
        window: Window::Past,
    };
    Term::Compare(
        Comparison::Greater,
        Box::new([Term::Aggregate(Box::new(count)), Term::Number(0.0)]),
    )
}

/// Whether whoever passes `among` has a row that the test of `existence` asks for.
pub(crate) fn follows(existence: &Term, among: &Term) -> bool {
    match among {
        Term::And(parts) => parts.iter().any(|part| follows(existence, part)),
        Term::Or(parts) => parts.iter().all(|part| follows(existence, part)),
        Term::Compare(comparison, parts) => match (&parts[0], parts[1].constant()) {
            (Term::Aggregate(it), Some(bound)) => {
                !comparison.holds(0.0, bound, Term::slack(parts))
                    && existence
                        .aggregates()
                        .any(|own| it.path.starts_with(&own.path))
            }
            _ => false,
        },
        _ => false,
    }
}
