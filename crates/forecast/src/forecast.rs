//! A question that is bound to the tables that it is asked of.

use std::ops::Range;

use relsep_core::{Attribute, Column, Kind, Period, Schema, Time};

use crate::error::{Error, Result};
use crate::measure::{Direction, Term, Type, Window, bind};
use crate::{Cutoff, End, Events, Question, Scope, existence, span};

/// A [`Question`] whose names, paths and spans are settled.
#[derive(Clone, Debug, PartialEq)]
pub struct Forecast {
    pub(crate) label: Term,
    pub(crate) among: Option<Term>,
    pub(crate) existence: Option<Term>,
    pub(crate) within: Period,
    pub(crate) gap: Option<Period>,
    pub(crate) every: Period,
    pub(crate) events: Option<Events>,
    pub(crate) end: End,
}

impl Forecast {
    /// Binds the `question` to a `schema` that has its entities and a clock, and whose tables are dated.
    pub fn new(question: &Question, schema: &Schema) -> Result<Self> {
        let span = |option: &str, text: &str| {
            span::span(text, span::step(schema)).filter(|&it| span::length(it) > 0 || option == "--gap").ok_or_else(|| {
                Error::new(format_args!("{option} {text:?} is no span: write a number above 0 and h, d, w, mo or y, such as 60d"))
            })
        };
        let within = span("--within", &question.within)?;
        let label = bind(schema, "--predict", &question.predict, Direction::Ahead)?;
        let among = question
            .among
            .as_ref()
            .map(|text| bind(schema, "--among", text, Direction::Back))
            .transpose()?;
        if label.kind() == Type::Time
            || matches!(label.origin(), Term::Key(..)) && label.kind() == Type::Category
        {
            return Err(Error::new(
                "--predict must be a test, a number or a category, and not a time or an id",
            ));
        } else if among
            .as_ref()
            .is_some_and(|among| among.kind() != Type::Test)
        {
            return Err(Error::new(
                "--among must be a test; compare it with something, as in count(orders, last 90d) > 0",
            ));
        } else if let Term::Column(it) = &label
            && let Some(Column {
                initial,
                known_at: Some(time),
                ..
            }) = column(schema, it).filter(|it| !it.initial.is_empty())
        {
            return Err(Error::new(format_args!(
                "--predict: {} changes at {time}, so it gives no classes; compare it with a value, as in {0} != '{}'",
                it.column, initial[0]
            )));
        } else if question.at.is_some() && question.every.is_some() {
            return Err(Error::new(
                "--at gives each row a cutoff, so it takes no --every",
            ));
        }
        Ok(Self {
            events: question.at.as_ref().map(|text| Events::new(schema, text)).transpose()?,
            gap: question.gap.as_ref().map(|text| span("--gap", text)).transpose()?.filter(|&gap| span::length(gap) > 0),
            every: question.every.as_ref().map_or(Ok(within), |text| span("--every", text))?,
            end: End::of(schema, &label, within).ok_or_else(|| {
                Error::new("no table has a time, so there is no future to predict; set `time` in a schema file, or use --target")
            })?,
            existence: existence::test(schema),
            label,
            among,
            within,
        })
    }

    /// The measure that gives the label.
    pub fn label(&self) -> &Term {
        &self.label
    }

    /// The test that an entity must pass at its cutoff.
    pub fn among(&self) -> Option<&Term> {
        self.among.as_ref()
    }

    /// The rows that give the cutoffs, unless those are regular.
    pub fn events(&self) -> Option<&Events> {
        self.events.as_ref()
    }

    /// The span that is predicted at a `cutoff`. The label is known at its end.
    pub fn span(&self, cutoff: Time) -> Range<Time> {
        let start = self.gap.map_or(cutoff, |gap| gap.after(cutoff));
        start..self.within.after(start)
    }

    /// The columns that the label reads as they are at the span's end, and that a cutoff does not hide.
    /// A card that read them would read its own answer.
    pub fn answers<'a>(&'a self, schema: &'a Schema) -> impl Iterator<Item = &'a Attribute> {
        let direct = self.label.leaves();
        let is_direct = move |it: &&Attribute| {
            schema.entities.contains(&it.table) && !self.is_ahead(it)
                || direct
                    .iter()
                    .any(|leaf| matches!(leaf, Term::Column(own) if own == *it))
        };
        // Whether a time is promised, or waits until it has passed, is settled for all times.
        self.label
            .columns()
            .filter(is_direct)
            .filter(|it| it.kind != Kind::Time && !is_delayed(schema, it))
    }

    /// Whether a column is read of the rows in the span, which are others than a card sees.
    fn is_ahead(&self, column: &Attribute) -> bool {
        column.path.is_empty() && self.label.aggregates().any(|it| it.table == column.table)
    }

    /// Checks that the label can differ from one regular cutoff to the next.
    pub fn check_changes(&self, schema: &Schema) -> Result<()> {
        if self.label.aggregates().any(|it| it.window == Window::Ahead) {
            return Ok(());
        }
        let direct = self
            .label
            .leaves()
            .into_iter()
            .filter_map(|leaf| match leaf {
                Term::Column(it) => Some(it),
                _ => None,
            });
        match &Vec::from_iter(direct)[..] {
            all if all.iter().any(|it| is_delayed(schema, it)) => Ok(()),
            [_, ..] if self.events.is_some() => Ok(()),
            [Attribute { table, column, .. }, ..] => Err(Error::new(format_args!(
                "--predict: nothing tells when {table}.{column} got its value, so it would be the same at every cutoff; \
                 use --target {table}.{column}, or name its time with `known_at` in a schema file"
            ))),
            [] => Err(Error::new(
                "--predict reads nothing that follows the cutoff; an aggregate with no `last` does",
            )),
        }
    }

    /// Whom a card for this question scores: those that exist and that `--among` selects. `schema`
    /// may give the cutoff.
    pub fn scope(&self, schema: &Schema) -> Scope {
        let cutoff = match &self.events {
            _ if !schema.needs_cutoffs() => Cutoff::Given,
            Some(events) => Cutoff::Events(events.clone()),
            None => Cutoff::End(self.end.clone()),
        };
        let is_at_event = schema.cutoff.is_some() || matches!(cutoff, Cutoff::Events(_));
        let is_open = |test: &Term| {
            !is_at_event
                && !self
                    .among
                    .as_ref()
                    .is_some_and(|among| existence::follows(test, among))
        };
        let test = self
            .existence
            .clone()
            .filter(is_open)
            .into_iter()
            .chain(self.among.clone())
            .reduce(Term::and);
        Scope { cutoff, test }
    }

    /// Scopes that together read all that scoring does at any cutoff, or that making examples does
    /// beside the [`label`](Self::label) if they are to be `labelled`.
    pub fn scopes(&self, schema: &Schema, labelled: bool) -> Vec<Scope> {
        let mut at_any_time = schema.clone();
        at_any_time.cutoff = None;
        at_any_time.clock.get_or_insert_default().constant = Some(0);
        let making = Scope {
            cutoff: Cutoff::End(self.end.clone()),
            test: self.existence.clone(),
        };
        let mut scopes = vec![self.scope(schema), self.scope(&at_any_time)];
        scopes.extend(labelled.then_some(making));
        scopes
    }
}

fn column<'a>(schema: &'a Schema, it: &Attribute) -> Option<&'a Column> {
    schema.table(&it.table)?.column(&it.column)
}

fn is_delayed(schema: &Schema, it: &Attribute) -> bool {
    column(schema, it).is_some_and(|column| column.known_at.is_some())
}
