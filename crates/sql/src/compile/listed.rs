//! The measures that cannot be summed up in parts: distinct counts and latest values.

use relsep_core::Kind;

use super::ask::Ask;
use super::compiler::{Compiler, Row, When};
use super::sets::{Asked, Matches, Totals};
use crate::cells;
use crate::error::{Result, misfit};
use crate::passes::{Fold, Plan};
use crate::select::{Select, Timing, as_ids, ids, named};

/// Each cutoff looks up this many latest times at most, as SQLite limits the length of a union.
const MAX_LOOKUPS: usize = 100;

impl<'a> Compiler<'a> {
    /// The number of different values in `column`. It drops the rows of `own` that have none.
    pub(super) fn distinct(
        &mut self,
        own: &mut Select,
        row: &Row<'a>,
        ask: Ask,
        column: &str,
    ) -> Result<String> {
        let Some(step) = ask.path.first() else {
            return self.category(own, row, column).map(|_| "1".into());
        };
        let (port, topic) = (self.port(row, step)?, self.topic(ask.path));
        let asked = self.asked(row, &port, ask);
        let shared = asked.as_ref().filter(|asked| !asked.private);
        let (mut select, end, key) = self.walk(ask.path, asked.as_ref().filter(|it| it.private))?;
        let value = self.category(&mut select, &end, column)?;
        let Some(asked) = shared else {
            let mut matches = Matches::one_each(select, key);
            matches.total = Some(value);
            let totals = self.sum_up(&matches, Fold::Distinct, Plan::Grouped, &topic);
            return Ok(totals.attach(own, &port).1.unwrap_or_default());
        };
        // A value counts once for as long as any of its rows is in view.
        let values = self.keys_of(select, [key, vec![value]].concat(), &topic);
        let (matches, _) = Matches::of_table(&values.name, port.len(), values.when);
        Ok(self
            .running_sum(matches, asked, &topic)
            .attach(own, &port)
            .0)
    }

    /// The category in `column`, spelt one way. `select` is narrowed to the rows that have one.
    fn category(&mut self, select: &mut Select, row: &Row, column: &str) -> Result<String> {
        self.know(select, row, column)?;
        let value = self.value(row, column, Some(Kind::Category))?;
        select.filter(format!("{value} IS NOT NULL"));
        match row.table().and_then(|table| table.column(column)) {
            Some(column) => cells::one_spelling(&value, column, self.dialect),
            None => Ok(value),
        }
    }

    /// The mean of the values at so many latest `times`. It drops the rows of `own` that have none.
    pub(super) fn latest(
        &mut self,
        own: &mut Select,
        row: &Row<'a>,
        ask: Ask,
        times: usize,
    ) -> Result<String> {
        let Some(step) = ask.path.first() else {
            self.own_time(row)?;
            return self.measured(own, row, ask.measure);
        };
        let (port, topic) = (self.port(row, step)?, self.topic(ask.path));
        let asked = self.cutoffs(row, &port, step);
        let mut totals = None;
        if let Some(asked) = asked
            .as_ref()
            .filter(|it| !it.private && times <= MAX_LOOKUPS)
        {
            let (matches, time) = self.dated_values(ask, None)?;
            let select = &matches.select;
            let window = ask.window_of(select);
            let leave_in_order = select.timing() == Timing::Since || window.is_some();
            if select.starts_at(&time) && leave_in_order {
                totals = if times == 1 && self.dialect.slides() {
                    self.running(matches, Fold::Latest, asked, window, &topic)
                } else {
                    let latest = self.looked_up(matches, asked, times, &topic);
                    Some(self.sum_up(&latest, Fold::Sum, Plan::Grouped, &topic))
                };
            }
        }
        let totals = match totals {
            Some(totals) => totals,
            None => {
                let (matches, time) = self.dated_values(ask, asked.as_ref())?;
                let latest = self.ranked(matches, &time, times, &topic);
                self.sum_up(&latest, Fold::Sum, Plan::Grouped, &topic)
            }
        };
        let (count, total) = totals.attach(own, &port);
        Ok(self.mean(&total.unwrap_or_default(), &count))
    }

    fn own_time(&mut self, row: &Row) -> Result<String> {
        match row.table().and_then(|table| table.time.as_ref()) {
            Some(time) if self.has_cutoff() => self.passing(row, time),
            _ => misfit("latest values need a cutoff, and a table with a time of its own"),
        }
    }

    /// The values at the end of the path, and their time.
    fn dated_values(&mut self, ask: Ask, asked: Option<&Asked>) -> Result<(Matches, String)> {
        let (select, end, key) = self.walk(ask.path, asked)?;
        let (mut matches, time) = (Matches::one_each(select, key), self.own_time(&end)?);
        matches.total = Some(self.measured(&mut matches.select, &end, ask.measure)?);
        Ok((matches, time))
    }

    /// Those `matches` that have one of the latest `times` under their cutoff.
    pub(super) fn ranked(
        &mut self,
        matches: Matches,
        time: &str,
        times: usize,
        topic: &str,
    ) -> Matches {
        let Matches {
            select, key, total, ..
        } = matches;
        let group = Vec::from_iter(key.iter().chain(&select.cutoff).cloned()).join(", ");
        let mut columns = [
            as_ids(&key),
            select.time_columns(Timing::Fixed, self.dialect),
        ]
        .concat();
        columns.extend(total.map(|total| named(&total, "total")));
        columns.push(format!(
            "\n  DENSE_RANK() OVER (PARTITION BY {group} ORDER BY {time} DESC) AS place"
        ));
        let about = format!("The {topic} rows that each cutoff sees, from the latest on.");
        let name =
            (self.statement).derive(&format!("{topic}_ranked"), &about, select.sql(&columns));
        let (mut latest, alias) = Matches::of_table(&name, key.len(), When::Asked);
        latest.select.filter(format!("{alias}.place <= {times}"));
        latest.total = Some(format!("{alias}.total"));
        latest
    }

    /// The same for `matches` that come and go in the order of their times. Those are numbered, and
    /// a running count tells each cutoff the number of the latest.
    fn looked_up(&mut self, matches: Matches, asked: &Asked, times: usize, topic: &str) -> Matches {
        let Matches {
            select, key, total, ..
        } = matches;
        let (since, until) = (select.start(self.dialect), select.end(self.dialect));
        let (group, mut columns) = (key.join(", "), as_ids(&key));
        columns.extend([
            named(&since, "since"),
            format!("MAX({until}) AS until, COUNT(*) AS n, SUM({}) AS total", total.unwrap_or_default()),
            format!("\n  CAST(ROW_NUMBER() OVER (PARTITION BY {group} ORDER BY {since}) AS BIGINT) AS place"),
        ]);
        let body = format!("{}\nGROUP BY {group}, {since}", select.sql(&columns));
        let about = format!("The times of each key's {topic} rows, in order.");
        let numbered = self
            .statement
            .derive(&format!("{topic}_times"), &about, body);

        let (passed, _) = Matches::of_table(&numbered, key.len(), When::Always(Timing::Since));
        let mut latest = self.running_sum(passed, asked, topic).rows();
        let back = (latest.select).join(&self.statement.places(times), &[], &[]);
        let place = format!("CAST({} AS BIGINT) + 1 - {back}.place", latest.count);
        let columns = [ids(key.len()), vec!["place".into()]].concat();
        let alias = (latest.select).join(
            &numbered,
            &columns,
            &[latest.key.clone(), vec![place]].concat(),
        );
        if select.timing() == Timing::Spans {
            latest.select.until(format!("{alias}.until"));
        }
        (latest.count, latest.total) = (format!("{alias}.n"), Some(format!("{alias}.total")));
        latest
    }

    fn running_sum(&mut self, matches: Matches, asked: &Asked, topic: &str) -> Totals {
        let asked = Some(asked.name.clone());
        self.sum_up(&matches, Fold::Sum, Plan::Running { asked }, topic)
    }
}
