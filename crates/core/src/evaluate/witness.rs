//! The rows that make a query true of one tuple.

use std::collections::BTreeMap;

use super::listed::{distinct, keep_latest};
use super::plan::Plan;
use super::visible::is_visible;
use crate::{
    Aggregate, Atom, Bound, Database, Element, Error, Measure, Query, Step, Time, Tuples, Var,
};

/// A row, or a constant, that plays a part in making a query true.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Witness {
    /// The row.
    pub element: Element,
    /// For a row at the end of a path, the rows before it on one walk that reaches it.
    pub via: Vec<Element>,
    /// The columns of the row that the query reads. For facts, the unary relations that it is in.
    pub columns: Vec<String>,
    /// The joins of a cycle or a tuple of which this row is the last to be listed: each relation
    /// with the rows that it links.
    pub joins: Vec<(String, Vec<Element>)>,
    /// What the query asks of the rows that this one leads to. A ratio or a difference is followed by
    /// its parts. A negation stands as the measures in it that have a value.
    pub measurements: Vec<Measurement>,
}

/// What an aggregate comes to for one row.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Measurement {
    /// The aggregate, with a bound that its value is within.
    pub aggregate: Aggregate,
    /// The value of its measure, if that has one.
    pub value: Option<f64>,
    /// The number of different rows that bear on it: for a share, those that are in it.
    pub total: usize,
    /// The first few of them: the most extreme for a minimum or maximum, or else the latest.
    pub rows: Vec<Witness>,
}

impl Query {
    /// If the query is true of `tuple`, a row for each variable of its [folded](Self::folded) form,
    /// starting with the head. Each measurement lists at most `limit` rows.
    pub fn witness(
        &self,
        db: &Database,
        tuple: &[Element],
        limit: usize,
    ) -> Result<Option<Vec<Witness>>, Error> {
        self.witness_of(db, &Tuples::new(tuple.len().max(1), tuple.into()), limit)
    }

    /// The same for the first of `tuples`, which may have a cutoff of its own.
    pub fn witness_of(
        &self,
        db: &Database,
        tuples: &Tuples,
        limit: usize,
    ) -> Result<Option<Vec<Witness>>, Error> {
        if tuples.is_empty() || !self.evaluate(db, tuples)?.contains(0) {
            return Ok(None);
        }
        let cutoff = db.cutoffs(tuples).first().copied();
        let found = Search { db, cutoff, limit }.query(self, tuples.get(0));
        db.unless_stopped(found.map(Some))
    }
}

struct Search<'a> {
    db: &'a Database,
    cutoff: Option<Time>,
    limit: usize,
}

/// The number of walks to each row, and the rows before it on one of them.
type Walks = BTreeMap<Element, (f64, Vec<Element>)>;

impl Search<'_> {
    /// `query` is true of `tuple`. Each other variable in turn joins the head, with a value that
    /// keeps it true.
    fn query(&self, query: &Query, tuple: &[Element]) -> Result<Vec<Witness>, Error> {
        let (mut query, mut values) = (query.folded(), tuple.to_vec());
        while let Some((var, candidates)) = self.next_variable(&query, &values) {
            query.head.push(var);
            let plan = Plan::new(self.db, &query, false)?;
            let fits = |&element: &Element| {
                self.sees(element) && plan.holds(&[&values[..], &[element]].concat(), self.cutoff)
            };
            let found = candidates.into_iter().find(fits);
            values.push(found.ok_or_else(|| Error::Query("it has no witness".into()))?);
        }
        let rows = query.head.iter().zip(&values);
        let rows = rows.map(|(&var, &element)| self.row(&query, var, element));
        let mut rows = rows.collect::<Result<Vec<_>, _>>()?;
        for atom in &query.atoms {
            let place = |var| query.head.iter().position(|other| other == var);
            let places = atom.vars().iter().filter_map(place);
            if let (Atom::Relation(name, args), Some(last)) = (atom, places.clone().max())
                && args.len() > 1
            {
                let linked = places.map(|place| values[place]).collect();
                rows[last].joins.push((name.clone(), linked));
            }
        }
        Ok(rows)
    }

    /// A variable outside the head, next to it if there is one, and the values that it may have.
    fn next_variable(&self, query: &Query, values: &[Element]) -> Option<(Var, Vec<Element>)> {
        let place = |var: &Var| query.head.iter().position(|other| other == var);
        let beside = query.atoms.iter().find_map(|atom| {
            let Atom::Relation(name, args) = atom else {
                return None;
            };
            let open = args.iter().position(|var| place(var).is_none())?;
            let (known, at) = (0..args.len()).find_map(|i| Some((i, place(&args[i])?)))?;
            let relation = self.db.relation(name, args.len())?;
            let matches = relation.matches(known, values[at]).iter();
            let candidates = matches.map(|&i| relation.tuples().get(i as usize)[open]);
            Some((args[open], candidates.collect()))
        });
        beside.or_else(|| {
            let mut vars = query.atoms.iter().flat_map(Atom::vars);
            let var = vars.find(|var| place(var).is_none())?;
            Some((*var, (0..self.db.size() as Element).collect()))
        })
    }

    fn sees(&self, element: Element) -> bool {
        is_visible(self.db.time(element), self.cutoff)
    }

    fn row(&self, query: &Query, var: Var, element: Element) -> Result<Witness, Error> {
        let mut witness = Witness::bare(element);
        for atom in query.atoms.iter().filter(|atom| atom.vars() == [var]) {
            match atom {
                Atom::Relation(name, _) => witness.reads(name),
                Atom::Condition(_, condition) if condition.is_on_constant() => {}
                Atom::Not(..) | Atom::Compare(..) => {}
                Atom::Condition(_, condition) => witness.reads(&condition.column),
                Atom::Aggregate(_, aggregate) => self.note(aggregate, &mut witness)?,
            }
        }
        Ok(witness)
    }

    /// Adds what `aggregate` comes to for the row, whether or not it holds.
    fn note(&self, aggregate: &Aggregate, witness: &mut Witness) -> Result<(), Error> {
        if let Some(query) = aggregate.negated() {
            for atom in query.atoms.iter().filter(|atom| atom.vars() == query.head) {
                match atom {
                    Atom::Relation(..) | Atom::Not(..) | Atom::Compare(..) => {}
                    Atom::Condition(_, condition) if condition.is_on_constant() => {}
                    Atom::Condition(_, condition) => witness.reads(&condition.column),
                    Atom::Aggregate(_, inner) => self.note(inner, witness)?,
                }
            }
            return Ok(());
        }
        let (measure, element) = (&aggregate.measure, witness.element);
        let parts = measure.parts().iter();
        let parts = parts.map(|part| self.measurement(&part.within(aggregate.bound), element));
        let mut parts = parts.collect::<Result<Vec<_>, _>>()?;
        let mut whole = self.measurement(aggregate, element)?;
        if let [first, second] = &parts[..] {
            let value = first.value.zip(second.value);
            let value = value.map(|(first, second)| measure.combine(first, second));
            (whole.value, whole.total) = (value.filter(|value| !value.is_nan()), 0);
            whole.rows.clear();
        }
        if whole
            .value
            .is_some_and(|value| !measure.is_within(value, aggregate.bound))
        {
            whole.aggregate.bound = match aggregate.bound {
                Bound::AtLeast(threshold) => Bound::Below(threshold),
                Bound::Below(threshold) => Bound::AtLeast(threshold),
            };
        }
        for part in &mut parts {
            part.aggregate.bound = reached(part.value.unwrap_or_default());
        }
        for measurement in [whole].into_iter().chain(parts) {
            if measurement.value.is_some() && !witness.measurements.contains(&measurement) {
                witness.measurements.push(measurement);
            }
        }
        Ok(())
    }

    fn step(&self, walks: &Walks, step: &Step, is_first: bool) -> Result<Walks, Error> {
        let start = step.window.zip(self.cutoff);
        let start = start.map(|(window, cutoff)| cutoff.saturating_sub(window).max(Time::MIN + 1));
        let mut next = Walks::new();
        for edge in &step.edges {
            let Some(relation) = self.db.relation(&edge.relation, edge.arity) else {
                continue;
            };
            let clock = self.db.clock(relation, edge.from);
            for (&from, (count, via)) in walks {
                for &index in relation.matches(edge.from, from) {
                    let tuple = relation.tuples().get(index as usize);
                    let time = match edge.arity {
                        2 => clock(tuple),
                        _ => self.db.time(tuple[edge.to]),
                    };
                    if is_visible(clock(tuple), self.cutoff)
                        && start.is_none_or(|start| time >= start)
                    {
                        let via = || {
                            via.iter()
                                .copied()
                                .chain((!is_first).then_some(from))
                                .collect()
                        };
                        next.entry(tuple[edge.to]).or_insert_with(|| (0.0, via())).0 += count;
                    }
                }
            }
        }
        if let Some(filter) = &step.filter {
            self.keep(&mut next, filter)?;
        }
        Ok(next)
    }

    fn keep(&self, walks: &mut Walks, query: &Query) -> Result<(), Error> {
        let plan = Plan::new(self.db, query, false)?;
        walks.retain(|&element, _| plan.holds(&[element], self.cutoff));
        Ok(())
    }

    fn measurement(&self, aggregate: &Aggregate, start: Element) -> Result<Measurement, Error> {
        let Aggregate { path, measure, .. } = aggregate;
        let mut walks = Walks::from([(start, (1.0, Vec::new()))]);
        for (index, step) in path.iter().enumerate() {
            walks = self.step(&walks, step, index == 0)?;
        }
        let count = |walks: &Walks| walks.values().fold(0.0, |sum, (count, _)| sum + count);
        let (all, mut column, mut share) = (count(&walks), None, None);
        match measure {
            Measure::Count | Measure::Calendar(_) | Measure::Ratio(_) | Measure::Difference(_) => {}
            Measure::Share(query) => self.keep(&mut walks, share.insert(query))?,
            Measure::Sum(name)
            | Measure::Mean(name)
            | Measure::Min(name)
            | Measure::Max(name)
            | Measure::Recency(name)
            | Measure::Tenure(name)
            | Measure::Last(name, _)
            | Measure::Distinct(name)
            | Measure::Length(name) => {
                walks.retain(|&element, _| {
                    let table = self.db.sorts()[self.db.sort_of(element)].name();
                    let special = self.db.schema().special(table, name);
                    measure.takes(self.number(element, name, measure), special)
                });
                column = Some(name);
            }
        }

        let number =
            |element: Element| column.map_or(0.0, |name| self.number(element, name, measure));
        let mut order: Vec<Element> = walks.keys().copied().collect();
        match measure {
            Measure::Min(_) | Measure::Tenure(_) => {
                order.sort_by(|&a, &b| number(a).total_cmp(&number(b)))
            }
            Measure::Max(_) | Measure::Recency(_) | Measure::Length(_) => {
                order.sort_by(|&a, &b| number(b).total_cmp(&number(a)));
            }
            Measure::Last(_, times) => {
                keep_latest(&mut order, *times, |&element| self.db.time(element));
                walks = order
                    .iter()
                    .filter_map(|end| walks.remove_entry(end))
                    .collect();
            }
            _ => order.sort_by_key(|&element| std::cmp::Reverse(self.db.time(element))),
        }
        let sum = walks
            .iter()
            .fold(0.0, |sum, (&e, (count, _))| sum + count * number(e));
        let first = order.first().map(|&element| number(element));
        let cutoff = self.cutoff.filter(|&cutoff| cutoff != Time::MIN);
        let value = match measure {
            Measure::Count => Some(all),
            Measure::Calendar(part) => cutoff.and_then(|cutoff| part.of(cutoff)).map(f64::from),
            Measure::Share(_) => (all > 0.0).then(|| count(&walks) / all),
            Measure::Sum(_) => Some(sum),
            Measure::Mean(_) | Measure::Last(..) => first.map(|_| sum / count(&walks)),
            Measure::Min(_) | Measure::Max(_) | Measure::Length(_) => first,
            Measure::Distinct(_) => Some(distinct(order.iter().map(|&end| number(end)).collect())),
            Measure::Recency(_) | Measure::Tenure(_) => {
                cutoff.zip(first).map(|(now, then)| now as f64 - then)
            }
            Measure::Ratio(_) | Measure::Difference(_) => None,
        };

        let filter = path.last().and_then(|step| step.filter.as_ref());
        let mut rows = Vec::new();
        for &element in order.iter().take(self.limit) {
            let mut witness = self.end(element, filter.into_iter().chain(share))?;
            column.into_iter().for_each(|name| witness.reads(name));
            witness.via = walks[&element].1.clone();
            rows.push(witness);
        }
        Ok(Measurement {
            aggregate: aggregate.clone(),
            value,
            total: order.len(),
            rows,
        })
    }

    /// The row at the end of a path, with what makes `tests` true of it.
    fn end<'q>(
        &self,
        element: Element,
        tests: impl Iterator<Item = &'q Query>,
    ) -> Result<Witness, Error> {
        // Fewer rows at each level keep a deep query from listing exponentially many.
        let limit = self.limit.div_ceil(2);
        let mut witness = Witness::bare(element);
        for test in tests {
            let mut rows = Search { limit, ..*self }.query(test, &[element])?;
            let joins = rows.iter_mut().flat_map(|row| row.joins.drain(..));
            witness.joins.extend(joins);
            let own = rows.swap_remove(0);
            own.columns.iter().for_each(|name| witness.reads(name));
            witness.measurements.extend(own.measurements);
        }
        Ok(witness)
    }

    fn number(&self, element: Element, column: &str, measure: &Measure) -> f64 {
        let sort = &self.db.sorts()[self.db.sort_of(element)];
        let delays = self.db.delays(sort, column);
        let is_known = |&row: &usize| delays.is_none_or(|at| is_visible(at[row], self.cutoff));
        let cell = sort.values(column).zip(sort.row(element).filter(is_known));
        cell.map_or(f64::NAN, |(values, row)| values.measured(row, measure))
    }
}

/// A bound with two decimals at most that `value` is within.
fn reached(value: f64) -> Bound {
    let rounded = (value * 100.0).floor() / 100.0;
    match value {
        f64::NEG_INFINITY => Bound::Below(0.0),
        f64::INFINITY => Bound::AtLeast(0.0),
        _ if rounded.is_finite() && rounded <= value => Bound::AtLeast(rounded),
        _ => Bound::AtLeast(value.floor()),
    }
}

impl Witness {
    fn bare(element: Element) -> Self {
        Self {
            element,
            via: Vec::new(),
            columns: Vec::new(),
            joins: Vec::new(),
            measurements: Vec::new(),
        }
    }

    fn reads(&mut self, column: &str) {
        if !self.columns.iter().any(|known| known == column) {
            self.columns.push(column.into());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::{database, feature};
    use super::*;

    /// Checks that each value is within its bound and each row could be seen. Counts the rows.
    fn check(db: &Database, witness: &Witness, cutoff: Option<Time>) -> usize {
        let mut rows = 0;
        for (name, tuple) in &witness.joins {
            assert!(db.relation(name, tuple.len()).unwrap().contains(tuple));
        }
        for measurement in &witness.measurements {
            let (value, aggregate) = (measurement.value.unwrap(), &measurement.aggregate);
            assert!(aggregate.measure.is_within(value, aggregate.bound));
            assert_eq!(measurement.rows.is_empty(), measurement.total == 0);
            for row in &measurement.rows {
                assert!(aggregate.path.is_empty() || is_visible(db.time(row.element), cutoff));
                assert_eq!(row.via.len(), aggregate.path.len().saturating_sub(1));
                rows += 1 + check(db, row, cutoff);
            }
        }
        rows
    }

    #[test]
    fn a_true_query_has_rows_that_bear_it_out() {
        let mut rng = fastrand::Rng::with_seed(5);
        let mut rows = 0;
        for case in 0..1500 {
            let db = database(&mut rng, case % 2 == 0);
            let query = feature(&mut rng, &db, 2);
            for entity in db.sort("a").unwrap().elements() {
                let truth = query.evaluate(&db, &Tuples::new(1, vec![entity])).unwrap();
                let witness = query.witness(&db, &[entity], 3).unwrap();
                assert_eq!(witness.is_none(), truth.is_empty(), "{}", query.rule());
                let is_measure =
                    |atom: &Atom| matches!(atom, Atom::Aggregate(0, it) if it.negated().is_none());
                if let Some(witness) = witness
                    .as_ref()
                    .filter(|_| query.atoms.iter().any(is_measure))
                {
                    assert!(!witness[0].measurements.is_empty(), "{}", query.rule());
                }
                for witness in witness.iter().flatten() {
                    rows += check(&db, witness, db.cutoff(&[entity]));
                }
            }
        }
        assert!(rows > 500, "only {rows} rows were listed");
    }
}
