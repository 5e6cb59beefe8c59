//! What the user wants of a card, from the options, the schema file and an earlier model.

use relsep_core::{Examples, Schema, Subject};
use relsep_io::{Barred, Dataset, Options, Role};
use relsep_model::{Omission, Task, Training};
use relsep_scorecard::{self as scorecard, Fit, Threshold};

use crate::error::{Error, Result};
use crate::protect;

pub(crate) struct Steered {
    pub(crate) search: scorecard::Options,
    ignore: Vec<Barred>,
    protect: Vec<Barred>,
}

impl Steered {
    /// Hides in `data` what is to stay off the card. The options come first, and the `earlier` task last.
    pub(crate) fn new(
        data: &mut Dataset,
        task: &Options,
        search: &scorecard::Options,
        earlier: &Task,
    ) -> Result<Self> {
        let (mut search, file) = (search.clone(), data.steering());
        let threshold = match (file.flag, file.cost) {
            (Some(_), Some(_)) => {
                return Err(Error::Edit(
                    "the schema file may have `flag` or `cost`, and has both".into(),
                ));
            }
            (flag, cost) => flag
                .map(Threshold::flag)
                .or(cost.map(Threshold::cost))
                .transpose()?,
        };
        search.threshold = search.threshold.or(threshold).or(earlier.threshold);
        search.max_lines = search.max_lines.or(file.max_lines).or(earlier.max_lines);
        let asked = [
            &search.increasing[..],
            &search.decreasing,
            file.increasing,
            file.decreasing,
        ]
        .concat();
        let old = |names: &[String]| {
            Vec::from_iter(names.iter().filter(|name| !asked.contains(name)).cloned())
        };
        search.increasing = [
            &search.increasing[..],
            file.increasing,
            &old(&earlier.increasing),
        ]
        .concat();
        search.decreasing = [
            &search.decreasing[..],
            file.decreasing,
            &old(&earlier.decreasing),
        ]
        .concat();

        let protect = [&earlier.protect, file.protect, &task.protect].concat();
        let mut keep_off = |option, names: Vec<String>| -> Result<Vec<Barred>> {
            let mut all = Vec::new();
            for name in names {
                let barred = data.keep_off(option, &name)?;
                all.extend((!all.contains(&barred)).then_some(barred));
            }
            Ok(all)
        };
        let (ignore, protect) = (
            keep_off("--ignore", [&earlier.ignore[..], &task.ignore].concat())?,
            keep_off("--protect", protect)?,
        );
        for barred in &protect {
            protect::subject(data.database().schema(), barred)?;
        }
        let joins = ignore
            .iter()
            .filter(|barred| matches!(barred, Barred::Join(_)));
        search.barred_joins.extend(joins.map(name));
        Ok(Self {
            search,
            ignore,
            protect,
        })
    }

    /// The name of something that `subject` reads, and that is to stay off the card.
    pub(crate) fn bars(&self, subject: &Subject, schema: &Schema) -> Option<String> {
        let is_read = |barred: &&Barred| match barred {
            Barred::Join(name) => subject.joins(schema, name),
            Barred::Column(table, column) => (subject.columns(schema).iter())
                .any(|read| read.1 == column && read.0.is_none_or(|own| own == table)),
        };
        self.ignore
            .iter()
            .chain(&self.protect)
            .find(is_read)
            .map(name)
    }

    /// What a model remembers of a `fit`.
    pub(crate) fn record(
        self,
        fit: &Fit,
        data: &Dataset,
        examples: &Examples,
    ) -> Result<(Task, Training)> {
        let (mut task, mut training) = (
            Task::new(data.within(), data.group(), examples),
            Training::of(fit, data.database(), examples),
        );
        (task.question, task.account) = data.question().unzip();
        task.weight = data.weight().map(Into::into);
        (task.increasing, task.decreasing) = (self.search.increasing, self.search.decreasing);
        (task.max_lines, task.threshold) = (self.search.max_lines, self.search.threshold);
        [task.ignore, task.protect] =
            [&self.ignore, &self.protect].map(|all| all.iter().map(name).collect());
        training.protected =
            protect::audit(&fit.classifier, data.database(), examples, &self.protect)?;
        Ok((task, training))
    }
}

/// What was left out of `data` or is delayed, after those that an `earlier` model has of other names.
pub(crate) fn omissions(data: &Dataset, earlier: &[Omission]) -> Vec<Omission> {
    let mut all = earlier.to_vec();
    for it in data
        .findings()
        .iter()
        .filter(|it| it.role == Role::LeftOut || it.known_at.is_some())
    {
        let name =
            Vec::from_iter([&it.table].into_iter().chain(it.columns.first()).cloned()).join(".");
        all.retain(|old| old.name != name || old.until.is_none() || it.known_at.is_some());
        if all.iter().all(|old| old.name != name) {
            all.push(Omission {
                name,
                until: it.known_at.clone(),
                reason: it.reason.clone(),
            });
        }
    }
    all
}

fn name(barred: &Barred) -> String {
    match barred {
        Barred::Join(name) => name.clone(),
        Barred::Column(table, column) => format!("{table}.{column}"),
    }
}
