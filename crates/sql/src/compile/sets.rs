//! The keys that an aggregate is true of, as a derived table.
//!
//! A path is cut into legs that go down to children and then up to parents. One leg has no more
//! walks than its largest table has rows, and the next leg is summed up before it is joined.

use relsep_core::{Bound, Measure, Step};

use super::ask::Ask;
use super::compiler::{Compiler, Place, Row, Set, When};
use super::require::attach;
use super::rows::Way;
use crate::error::Result;
use crate::passes::{Fold, Plan, Request};
use crate::select::{Select, Timing, as_ids, ids, named, qualify};
use crate::statement::plain;

/// The keys and cutoffs that entities ask about.
pub(super) struct Asked {
    pub(super) name: String,
    width: usize,
    /// Whether each key comes with one cutoff.
    pub(super) private: bool,
}

/// Rows that each stand for some matches of the path from `key`.
pub(super) struct Matches {
    pub(super) select: Select,
    pub(super) key: Vec<String>,
    /// How many matches with a value the row stands for.
    pub(super) count: String,
    /// Their sum or extreme, or how many are hits: they are in the share, or break a min or max.
    pub(super) total: Option<String>,
}

impl Matches {
    pub(super) fn one_each(select: Select, key: Vec<String>) -> Self {
        Self {
            select,
            key,
            count: "1".into(),
            total: None,
        }
    }

    /// The columns of a table of these matches.
    fn columns(&self, times: Vec<String>) -> Vec<String> {
        let total = self.total.iter().map(|total| named(total, "total"));
        let mut columns = [as_ids(&self.key), times].concat();
        columns.extend([named(&self.count, "n")].into_iter().chain(total));
        columns
    }

    /// The rows of the table `name`, whose key has that `width`, as one match each.
    pub(super) fn of_table(name: &str, width: usize, when: When) -> (Self, String) {
        let mut select = Select::default();
        let alias = select.join(name, &[], &[]);
        match when {
            When::Asked => select.cutoff = Some(format!("{alias}.cutoff")),
            When::Always(timing) => select.inherit(&alias, timing),
        }
        (Self::one_each(select, qualify(&alias, &ids(width))), alias)
    }
}

/// The columns of a pass that sum up some matches, for each key and each cutoff asked about.
pub(super) struct Totals {
    pub(super) set: Set,
    width: usize,
    /// An extreme has no count, as it is null where there is no match.
    count: Option<String>,
    total: Option<String>,
}

impl Totals {
    /// The count and the total in the table that has this `alias`.
    fn at(&self, alias: &str) -> (String, Option<String>) {
        let [count, total] = [&self.count, &self.total]
            .map(|column| column.as_ref().map(|column| format!("{alias}.{column}")));
        (count.unwrap_or_else(|| "1".into()), total)
    }

    /// The rows of the table.
    pub(super) fn rows(&self) -> Matches {
        let (mut rows, alias) = Matches::of_table(&self.set.name, self.width, self.set.when);
        (rows.count, rows.total) = self.at(&alias);
        rows
    }

    /// Joins the count and the total for `port`, and drops the rows of `select` that have no match.
    pub(super) fn attach(&self, select: &mut Select, port: &[String]) -> (String, Option<String>) {
        let (count, total) = self.at(&attach(select, port, &self.set));
        select.filter_found(match (&self.count, &total) {
            (None, Some(total)) => format!("{total} IS NOT NULL"),
            // A running sum need not come back to exactly 0.
            _ => format!("{count} > 0"),
        });
        (count, total)
    }
}

impl<'a> Compiler<'a> {
    /// The values of `port` that `ask` is true of.
    pub(super) fn set(&mut self, row: &Row, port: &[String], ask: Ask) -> Result<Set> {
        let asked = self.asked(row, port, ask);
        let (leg, topic) = (self.leg(ask.path), self.topic(ask.path));
        let to_one = matches!(self.way(&ask.path[0]), Way::Up(..));
        let through_hub = asked.as_ref().is_some_and(|asked| !asked.private);
        if to_one || (ask.needs_one_match() && !through_hub) {
            let (mut select, row, key) = self.walk(&ask.path[..leg], asked.as_ref())?;
            self.affirm(&mut select, &row, ask.after(leg))?;
            return Ok(self.keys_of(select, key, &topic));
        }
        let totals = match asked {
            Some(asked) => self.totals_at(&asked, ask)?,
            None => {
                let matches = self.matches(ask, None)?;
                if matches.select.timing() != Timing::Fixed {
                    let test = |this: &Self, sums: &Matches| this.verdict(ask, sums);
                    return Ok(self.spans(matches, test, &topic));
                }
                self.sum_up(&matches, ask.fold(), Plan::Grouped, &topic)
            }
        };
        let mut rows = totals.rows();
        rows.select.filter(self.verdict(ask, &rows));
        let times = rows.select.time_columns(Timing::Fixed, self.dialect);
        let body = rows.select.sql(&[as_ids(&rows.key), times].concat());
        let about = format!("The keys whose {topic} rows are within the bound.");
        let name = self.statement.derive(&format!("by_{topic}"), &about, body);
        Ok(Set { name, ..totals.set })
    }

    /// Has a pass with that `plan` sum up `matches`.
    pub(super) fn sum_up(
        &mut self,
        matches: &Matches,
        fold: Fold,
        plan: Plan,
        topic: &str,
    ) -> Totals {
        let when = match (&plan, &matches.select.cutoff) {
            (Plan::Grouped, None) | (Plan::Running { asked: None }, _) => {
                When::Always(Timing::Fixed)
            }
            _ => When::Asked,
        };
        let count =
            matches!(fold, Fold::Sum | Fold::Latest).then_some(("n", fold, &*matches.count));
        let total = matches.total.as_deref().map(|it| ("total", fold, it));
        let request = Request {
            plan,
            topic,
            select: &matches.select,
            key: &matches.key,
            values: count.into_iter().chain(total).collect(),
        };
        let (name, mut columns) = (self.passes).answer(request, &mut self.statement, self.dialect);
        Totals {
            set: Set { name, when },
            width: matches.key.len(),
            total: total.and_then(|_| columns.pop()),
            count: columns.pop(),
        }
    }

    /// The keys that occur in `select`.
    pub(super) fn keys_of(&mut self, select: Select, key: Vec<String>, topic: &str) -> Set {
        let timing = select.timing();
        let mut columns = as_ids(&key);
        let mut about = format!("The keys with a matching {topic} row");
        let body = match timing {
            Timing::Fixed => {
                columns.extend(select.time_columns(timing, self.dialect));
                select.distinct(&columns)
            }
            Timing::Since => {
                about += ", and since when";
                columns.push(format!("MIN({}) AS since", select.start(self.dialect)));
                format!("{}\nGROUP BY {}", select.sql(&columns), key.join(", "))
            }
            Timing::Spans => {
                let test = |_: &Self, sums: &Matches| format!("{} > 0", sums.count);
                return self.spans(Matches::one_each(select, key), test, topic);
            }
        };
        let hint = format!("with_{topic}");
        Set {
            name: self.statement.derive(&hint, &(about + "."), body),
            when: select.cutoff.map_or(When::Always(timing), |_| When::Asked),
        }
    }

    /// The cutoffs under which `port` is asked about, if they are known and worth knowing.
    pub(super) fn asked(&mut self, row: &Row, port: &[String], ask: Ask) -> Option<Asked> {
        let is_worth = self.timing(ask) == Timing::Spans;
        is_worth.then(|| self.cutoffs(row, port, &ask.path[0]))?
    }

    /// The cutoffs under which `step` is taken from the `port` of `row`, if they are known.
    pub(super) fn cutoffs(&mut self, row: &Row, port: &[String], step: &Step) -> Option<Asked> {
        let reach = row.reach.as_ref()?;
        let cutoff = reach.time_columns(Timing::Fixed, self.dialect);
        let body = reach.distinct(&[as_ids(port), cutoff].concat());
        let table = row.table().map_or("", |table| &table.name);
        let about =
            "The keys that the entities lead to, each with the cutoffs that it is seen under.";
        let hint = format!("{}_cutoffs", plain(table));
        Some(Asked {
            name: self.statement.derive(&hint, about, body),
            width: port.len(),
            private: self.has_one_cutoff || (row.private && !matches!(self.way(step), Way::Up(..))),
        })
    }

    /// The length of the first leg of `path`.
    fn leg(&self, path: &[Step]) -> usize {
        let is_down = |step: &&Step| matches!(self.way(step), Way::Down(..));
        let is_up = |step: &&Step| matches!(self.way(step), Way::Up(..));
        let to_turn = (path.iter().take_while(is_down).count() + 1).min(path.len());
        to_turn + path[to_turn..].iter().take_while(is_up).count()
    }

    /// A word for what `path` leads to.
    pub(super) fn topic(&self, path: &[Step]) -> String {
        let edge = path.last().and_then(|step| step.edges.first());
        plain(edge.map_or("own", |edge| {
            let table = self.end(edge, edge.to);
            table.map_or(&edge.relation, |table| &table.name)
        }))
    }

    /// The walks of some steps, with the row that each ends in and the key that it starts from.
    pub(super) fn walk(
        &mut self,
        steps: &[Step],
        asked: Option<&Asked>,
    ) -> Result<(Select, Row<'a>, Vec<String>)> {
        let mut select = Select::default();
        let (mut row, key) = match asked {
            None => self.enter(&mut select, None, &steps[0])?,
            Some(asked) => {
                let alias = select.join(&asked.name, &[], &[]);
                select.cutoff = Some(format!("{alias}.cutoff"));
                let key = qualify(&alias, &ids(asked.width));
                let place = Place::Constant {
                    value: key[0].clone(),
                    domain: (asked.name.clone(), "id".into()),
                };
                let start = Row {
                    reach: Some(select.clone()),
                    private: asked.private,
                    ..Row::new(place)
                };
                let (row, _) = self.enter(&mut select, Some((&start, &key)), &steps[0])?;
                (row, key)
            }
        };
        for step in &steps[1..] {
            row = self.step(&mut select, &row, step)?;
        }
        Ok((select, row, key))
    }

    /// The totals under each cutoff that is asked about.
    fn totals_at(&mut self, asked: &Asked, ask: Ask) -> Result<Totals> {
        // Joining a key's cutoffs to its rows would take their product, so running sums are used
        // wherever the matches of a key can be listed without knowing the cutoff.
        let rest = ask.after(self.leg(ask.path));
        let listable =
            rest.path.is_empty() || ask.needs_one_match() || self.timing(rest) == Timing::Fixed;
        let topic = self.topic(ask.path);
        if !asked.private && listable {
            let matches = self.matches(ask, None)?;
            let window = ask.window_of(&matches.select);
            if let Some(totals) = self.running(matches, ask.fold(), asked, window, &topic) {
                return Ok(totals);
            }
        }
        let matches = self.matches(ask, Some(asked))?;
        Ok(self.sum_up(&matches, ask.fold(), Plan::Grouped, &topic))
    }

    fn matches(&mut self, mut ask: Ask, asked: Option<&Asked>) -> Result<Matches> {
        let (leg, topic) = (self.leg(ask.path), self.topic(ask.path));
        let (mut select, mut row, key) = self.walk(&ask.path[..leg], asked)?;
        ask = ask.after(leg);
        if ask.needs_one_match() {
            self.affirm(&mut select, &row, ask)?;
            return Ok(Matches::one_each(select, key));
        }
        // With no cutoff to go by, what depends on one cannot be summed up beforehand.
        while asked.is_none() && !ask.path.is_empty() && self.timing(ask) != Timing::Fixed {
            row = self.step(&mut select, &row, &ask.path[0])?;
            ask = ask.after(1);
        }
        if ask.path.is_empty() {
            return self.measure(Matches::one_each(select, key), &row, ask, &topic);
        }
        let (count, total) = self.totals(&mut select, &row, ask)?;
        Ok(Matches {
            select,
            key,
            count,
            total,
        })
    }

    /// Joins the count and the total of the matches from `row`, and drops it if it has none.
    pub(super) fn totals(
        &mut self,
        select: &mut Select,
        row: &Row<'a>,
        ask: Ask,
    ) -> Result<(String, Option<String>)> {
        let (port, topic) = (self.port(row, &ask.path[0])?, self.topic(ask.path));
        let totals = match self.asked(row, &port, ask) {
            Some(asked) => self.totals_at(&asked, ask)?,
            None => {
                let matches = self.matches(ask, None)?;
                self.sum_up(&matches, ask.fold(), Plan::Grouped, &topic)
            }
        };
        Ok(totals.attach(select, &port))
    }

    /// Adds what `ask` reads off the last `row` of each walk.
    fn measure(
        &mut self,
        mut all: Matches,
        row: &Row<'a>,
        ask: Ask,
        topic: &str,
    ) -> Result<Matches> {
        let mut hits;
        match ask.measure {
            Measure::Count => return Ok(all),
            Measure::Share(query) => {
                hits = all.select.clone();
                self.require(&mut hits, std::slice::from_ref(row), query)?;
            }
            measure => {
                let value = self.measured(&mut all.select, row, measure)?;
                all.select.filter(format!("{value} IS NOT NULL"));
                if ask.is_value || matches!(measure, Measure::Sum(_) | Measure::Mean(_)) {
                    all.total = Some(value);
                    return Ok(all);
                }
                if let Measure::Recency(_) | Measure::Tenure(_) = measure {
                    row.needs_cutoff(&mut all.select);
                }
                // Unlike an extreme, a count can be taken back when a row leaves a window.
                hits = all.select.clone();
                self.affirm(&mut hits, row, ask.flipped())?;
            }
        }
        let shared = all.select.tables();
        if hits.has_span_of(&all.select) && all.select.has_room_for(&hits, shared) {
            all.total = Some(all.select.absorb(&hits, shared).indicator());
            return Ok(all);
        }
        let timing = hits.timing();
        all.total = Some("0".into());
        let hits = Matches {
            count: "0".into(),
            total: Some("1".into()),
            ..Matches::one_each(hits, all.key.clone())
        };
        let branch = |part: &Matches| {
            let times = part.select.time_columns(timing, self.dialect);
            part.select.sql(&part.columns(times))
        };
        let body = format!("{}\nUNION ALL\n{}", branch(&all), branch(&hits));
        let about = format!("The matching {topic} rows, and then the hits among them.");
        let name = self
            .statement
            .derive(&format!("{topic}_hits"), &about, body);
        let when = (all.select.cutoff).map_or(When::Always(timing), |_| When::Asked);
        let (mut both, alias) = Matches::of_table(&name, all.key.len(), when);
        (both.count, both.total) = (format!("{alias}.n"), Some(format!("{alias}.total")));
        Ok(both)
    }

    /// The condition that matches with these `sums` are within the bound.
    fn verdict(&self, ask: Ask, sums: &Matches) -> String {
        let (count, total) = (&*sums.count, sums.total.as_deref().unwrap_or_default());
        let (divisor, some) = (format!("NULLIF({count}, 0)"), format!("{count} > 0 AND "));
        match (ask.measure, ask.bound) {
            _ if ask.needs_one_match() => format!("{count} > 0"),
            (Measure::Count, Bound::AtLeast(_)) => ask.test(count),
            (Measure::Count, Bound::Below(_)) => some + &ask.test(count),
            (Measure::Sum(_), _) => some + &ask.test(total),
            (Measure::Mean(_), _) => ask.test(&format!("{total} / {divisor}")),
            (Measure::Share(_), _) => {
                let double = self.dialect.double();
                ask.test(&format!("CAST({total} AS {double}) / {divisor}"))
            }
            _ => format!("{some}{total} = 0"),
        }
    }
}
