//! The question that made some examples, in words, and those examples as a file.

use std::io::{self, Write};

use relsep_core::{DAY, Schema};
use relsep_forecast::{Account, Forecast, Heading, Question};
use relsep_io::{Dataset, csv_field};
use relsep_workflow::Labelled;
use serde_json::{Value, json};

use crate::words::{counted, visible};
use crate::{Look, Rows};

/// A question, and where its examples lie.
pub(crate) struct Asked<'a> {
    heading: Heading,
    account: Account,
    schema: &'a Schema,
    has_events: bool,
}

impl<'a> Asked<'a> {
    fn new(question: &Question, account: Account, schema: &'a Schema) -> Option<Self> {
        let heading = Forecast::new(question, schema).ok()?.heading(schema);
        Some(Self {
            heading,
            account,
            schema,
            has_events: question.at.is_some(),
        })
    }

    pub(crate) fn of_model(model: &'a relsep_model::Model) -> Option<Self> {
        let task = model.task()?;
        Self::new(task.question.as_ref()?, task.account?, model.schema())
    }

    pub(crate) fn of_data(data: &'a Dataset) -> Option<Self> {
        let (question, account) = data.question()?;
        Self::new(&question, account, data.database().schema())
    }

    /// "Chance that a customer has no invoice in the next 60 days".
    pub(crate) fn question(&self) -> String {
        visible(&self.heading.question).into()
    }

    /// "each customer that has an invoice in the last 90 days, every 60 days from 2011-04-13 to 2011-10-10".
    pub(crate) fn whom(&self) -> String {
        let is_dated = self.has_events
            && !self
                .schema
                .clock
                .as_ref()
                .is_some_and(|clock| clock.coding.is_steps());
        let day = |time: i64| {
            self.schema.spell_cutoff(if is_dated {
                time - time.rem_euclid(DAY)
            } else {
                time
            })
        };
        let (first, last) = (day(self.account.first), day(self.account.last));
        let when = match &self.heading.when {
            _ if first == last => format!("on {first}"),
            Some(when) => format!("{when} from {first} to {last}"),
            None => format!("from {first} to {last}"),
        };
        visible(&format!("{}, {when}", self.heading.whom)).into()
    }

    /// The question, and under it the `examples`, such as `9,277 examples (4,000 yes, 5,277 no)`.
    pub(crate) fn title(&self, examples: &str, look: Look) -> String {
        let question = look.paragraph(&self.question());
        format!(
            "{}\n{}",
            look.style(question.trim_end()).bold(),
            look.paragraph(&format!("From {examples}: {}.", self.whom()))
        )
    }

    /// Where the data ends, and what has no label.
    pub(crate) fn remarks(&self) -> String {
        let Account {
            end,
            strays,
            unfinished,
            valueless,
            ..
        } = self.account;
        let mut text = format!("The data ends on {}", Forecast::spell_end(self.schema, end));
        if strays > 0 {
            text += &format!(", but for {} after a long gap", counted(strays, "row"));
        }
        let late = (self.has_events && unfinished > 0)
            .then(|| format!("{} whose span passes that end", counted(unfinished, "row")));
        let empty = (valueless > 0).then(|| {
            format!(
                "{} for which --predict has no value",
                counted(valueless, "example")
            )
        });
        match &Vec::from_iter(late.into_iter().chain(empty))[..] {
            [] => text + ".",
            parts => format!("{text}. Left out: {}.", parts.join(", and ")),
        }
    }

    pub(crate) fn json(&self) -> Value {
        let Account {
            first,
            last,
            cutoffs,
            end,
            strays,
            unfinished,
            valueless,
            ..
        } = self.account;
        json!({
            "text": self.heading.question,
            "among": self.heading.whom,
            "from": self.schema.spell_cutoff(first),
            "until": self.schema.spell_cutoff(last),
            "cutoffs": cutoffs,
            "end": Forecast::spell_end(self.schema, end),
            "strays": strays,
            "unfinished": unfinished,
            "valueless": valueless,
        })
    }
}

/// The examples by cutoff, in the form that `--examples` reads.
impl Rows for Labelled {
    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let (db, examples, schema) = (
            self.data.database(),
            &self.examples,
            self.data.database().schema(),
        );
        let headers = (0..examples.tuples().arity())
            .map(|at| csv_field(&key_header(schema, at)).into_owned());
        let columns = [
            ("cutoff", schema.is_timed()),
            ("label", true),
            ("known_at", examples.known_at().is_some()),
            ("weight", examples.weights().is_some()),
        ];
        let headers = headers.chain(columns.into_iter().filter(|it| it.1).map(|it| it.0.into()));
        writeln!(out, "{}", Vec::from_iter(headers).join(","))?;
        let cutoffs = db.cutoffs(examples.tuples());
        let mut spelt = [(None, String::new()), (None, String::new())];
        for at in in_order(self, &cutoffs) {
            for &element in examples.tuples().get(at) {
                write!(out, "{},", csv_field(&db.id(&[element])))?;
            }
            // Many examples in a row have the same times.
            for (last, time) in spelt
                .iter_mut()
                .zip([cutoffs.get(at), examples.known_at().map(|all| &all[at])])
            {
                if let Some(&time) = time.filter(|&&time| last.0 != Some(time)) {
                    *last = (Some(time), schema.spell_cutoff(time));
                }
            }
            let [(_, cutoff), (_, known_at)] = &spelt;
            let comma = |text: &str| if text.is_empty() { "" } else { "," };
            let label = match label(self, at) {
                Value::String(class) => csv_field(&class).into_owned(),
                number => number.as_f64().unwrap_or_default().to_string(),
            };
            write!(
                out,
                "{cutoff}{}{label}{}{known_at}",
                comma(cutoff),
                comma(known_at)
            )?;
            match examples.weights() {
                Some(all) => writeln!(out, ",{}", all[at])?,
                None => writeln!(out)?,
            }
        }
        Ok(())
    }

    fn json(&self, with_rows: bool) -> Value {
        let (db, examples) = (self.data.database(), &self.examples);
        let mut result = json!({ "rows": examples.len(), "question": Asked::of_data(&self.data).map(|it| it.json()) });
        let (cutoffs, spell) = (db.cutoffs(examples.tuples()), |time: &i64| {
            db.schema().spell_cutoff(*time)
        });
        let entry = |at: usize| {
            json!({
                "id": db.id(examples.tuples().get(at)),
                "cutoff": cutoffs.get(at).map(spell),
                "label": label(self, at),
                "known_at": examples.known_at().map(|all| spell(&all[at])),
            })
        };
        if with_rows {
            result["examples"] = in_order(self, &cutoffs).into_iter().map(entry).collect();
        }
        result
    }
}

/// The heading of the ids at that position of the examples.
pub(crate) fn key_header(schema: &Schema, at: usize) -> String {
    match schema.entities.get(at).and_then(|name| schema.table(name)) {
        Some(table) if table.key.len() == 1 => format!("{}.{}", table.name, table.key[0]),
        Some(table) => format!("{}.id", table.name),
        None => format!("arg{}", at + 1),
    }
}

pub(crate) fn in_order(made: &Labelled, cutoffs: &[i64]) -> Vec<usize> {
    let mut order = Vec::from_iter(0..made.examples.len());
    order.sort_by_key(|&at| cutoffs.get(at));
    order
}

/// Yes and no are 1 and 0, so that they can be added up.
pub(crate) fn label(Labelled { examples, .. }: &Labelled, at: usize) -> Value {
    match examples.amounts() {
        Some(amounts) => amounts[at].into(),
        None if examples.classes() == ["no", "yes"] => examples.labels()[at].into(),
        None => examples.classes()[examples.labels()[at] as usize]
            .clone()
            .into(),
    }
}
