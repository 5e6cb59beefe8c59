//! The keys that an aggregate is true of, as a derived table.
//!
//! A path is cut into legs that go down to children and then up to parents. One leg has no more
//! walks than its largest table has rows, and the next leg is summed up before it is joined.

use relsep_core::{Bound, Measure, Step};

use super::ask::{Ask, Fold};
use super::compiler::{Compiler, Place, Row, Set, When};
use super::require::attach;
use super::rows::Way;
use crate::error::Result;
use crate::select::{Select, Timing, as_ids, ids, named, qualify};
use crate::statement::plain;

/// The keys and cutoffs that entities ask about.
pub(super) struct Asked {
    pub(super) name: String,
    width: usize,
    /// Whether each key comes with one cutoff.
    private: bool,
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
    pub(super) fn columns(&self, times: Vec<String>) -> Vec<String> {
        let total = self.total.iter().map(|total| named(total, "total"));
        let mut columns = [as_ids(&self.key), times].concat();
        columns.extend([named(&self.count, "n")].into_iter().chain(total));
        columns
    }

    /// The same matches, read from the table `name`, which has their [`columns`](Self::columns).
    pub(super) fn read(&self, name: &str, has_cutoff: bool, timing: Timing) -> Self {
        let mut select = Select::default();
        let alias = select.join(name, &[], &[]);
        select.cutoff = has_cutoff.then(|| format!("{alias}.cutoff"));
        select.inherit(&alias, timing);
        Self {
            select,
            key: qualify(&alias, &ids(self.key.len())),
            count: format!("{alias}.n"),
            total: self.total.as_ref().map(|_| format!("{alias}.total")),
        }
    }
}

/// One row for each key, and each cutoff asked about, that sums up its matches.
struct Totals {
    matches: Matches,
    /// Whether the sums are aggregate functions, which need a `GROUP BY`.
    grouped: bool,
}

impl Totals {
    fn by_group(mut matches: Matches, fold: Fold) -> Self {
        matches.count = match &*matches.count {
            "1" => "COUNT(*)".into(),
            count => format!("SUM({count})"),
        };
        matches.total = matches.total.map(|total| fold.of(&total));
        let grouped = true;
        Self { matches, grouped }
    }

    fn sql(mut self, columns: &[String], test: Option<String>) -> String {
        let Matches { select, key, .. } = &mut self.matches;
        if !self.grouped {
            test.into_iter().for_each(|test| select.filter(test));
            return select.sql(columns);
        }
        key.extend(select.cutoff.clone());
        let having = test.map_or(String::new(), |test| format!("\nHAVING {test}"));
        let (select, key) = (select.sql(columns), key.join(", "));
        format!("{select}\nGROUP BY {key}{having}")
    }

    fn when(&self) -> When {
        match self.matches.select.cutoff {
            Some(_) => When::Asked,
            None => When::Always(Timing::Fixed),
        }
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
                    return Ok(self.spans(&matches, test, &topic));
                }
                Totals::by_group(matches, ask.fold())
            }
        };
        let (Matches { select, key, .. }, when) = (&totals.matches, totals.when());
        let times = select.time_columns(Timing::Fixed, self.dialect);
        let columns = [as_ids(key), times].concat();
        let verdict = self.verdict(ask, &totals.matches);
        let about = format!("The keys whose {topic} rows are within the bound.");
        let body = totals.sql(&columns, Some(verdict));
        let name = self.statement.derive(&format!("by_{topic}"), &about, body);
        Ok(Set { name, when })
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
                return self.spans(&Matches::one_each(select, key), test, topic);
            }
        };
        let hint = format!("with_{topic}");
        Set {
            name: self.statement.derive(&hint, &(about + "."), body),
            when: select.cutoff.map_or(When::Always(timing), |_| When::Asked),
        }
    }

    /// The cutoffs under which `port` is asked about, if they are known and worth knowing.
    fn asked(&mut self, row: &Row, port: &[String], ask: Ask) -> Option<Asked> {
        let reach = row.reach.as_ref()?;
        if self.timing(ask) < Timing::Spans {
            return None;
        }
        let cutoff = reach.time_columns(Timing::Fixed, self.dialect);
        let body = reach.distinct(&[as_ids(port), cutoff].concat());
        let table = row.table().map_or("", |table| &table.name);
        let about =
            "The keys that the entities lead to, each with the cutoffs that it is seen under.";
        let hint = format!("{}_cutoffs", plain(table));
        Some(Asked {
            name: self.statement.derive(&hint, about, body),
            width: port.len(),
            private: row.private && !matches!(self.way(&ask.path[0]), Way::Up(..)),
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
    fn walk(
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
        if !asked.private && listable {
            let (matches, topic) = (self.matches(ask, None)?, self.topic(ask.path));
            let running = match ask.fold() {
                Fold::Sum => Some(self.running(&matches, Some(asked), &topic)),
                _ => self.running_extreme(&matches, asked, ask, &topic),
            };
            if let Some(matches) = running {
                let grouped = false;
                return Ok(Totals { matches, grouped });
            }
        }
        Ok(Totals::by_group(
            self.matches(ask, Some(asked))?,
            ask.fold(),
        ))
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

    /// Joins the count and the total of the matches from `row`, and may drop it if it has none.
    pub(super) fn totals(
        &mut self,
        select: &mut Select,
        row: &Row<'a>,
        ask: Ask,
    ) -> Result<(String, Option<String>)> {
        let (port, topic) = (self.port(row, &ask.path[0])?, self.topic(ask.path));
        let totals = match self.asked(row, &port, ask) {
            Some(asked) => self.totals_at(&asked, ask)?,
            None => Totals::by_group(self.matches(ask, None)?, ask.fold()),
        };
        let (rest, when) = (&totals.matches, totals.when());
        let has_total = rest.total.is_some();
        let columns = rest.columns(rest.select.time_columns(Timing::Fixed, self.dialect));
        let name = self.statement.derive(
            &format!("{topic}_totals"),
            &format!("The {topic} rows that each key leads to, summed up."),
            totals.sql(&columns, None),
        );
        let alias = attach(select, &port, &Set { name, when });
        Ok((
            format!("{alias}.n"),
            has_total.then(|| format!("{alias}.total")),
        ))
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
        if let Some(test) = hits.only_filters_more_than(&all.select) {
            all.total = Some(format!("CASE WHEN {test} THEN 1 ELSE 0 END"));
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
        Ok(all.read(&name, all.select.cutoff.is_some(), timing))
    }

    /// The condition that matches with these `sums` are within the bound.
    fn verdict(&self, ask: Ask, sums: &Matches) -> String {
        let (count, total) = (&*sums.count, sums.total.as_deref().unwrap_or_default());
        // A group has a row, but a running count or a sum of counts may be zero.
        let (divisor, some) = match count {
            "COUNT(*)" => (count.into(), String::new()),
            _ => (format!("NULLIF({count}, 0)"), format!("{count} > 0 AND ")),
        };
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
