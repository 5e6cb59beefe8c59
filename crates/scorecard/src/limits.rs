//! What a card may hold: its length, and the directions that the user has set.

use std::sync::Arc;

use relsep_core::{Error, Kind, Measure, Schema, Subject};

use crate::Options;
use crate::column::{Column, Literal, Rule, Split};
use crate::tuning::{LINES, WORDS, WORDS_A_LINE};

pub(crate) struct Limits<'a> {
    /// The most lines, features and words of one scorecard.
    pub(crate) lines: usize,
    pub(crate) features: usize,
    pub(crate) all_words: usize,
    /// The most words in the name of a line.
    words: usize,
    schema: &'a Schema,
    pub(crate) arity: usize,
    /// Each table and column whose points must rise, with 1, or fall, with -1.
    directions: Vec<(&'a str, &'a str, f64)>,
    /// What no new line may ask.
    barred: Vec<&'a Subject>,
}

impl<'a> Limits<'a> {
    pub(crate) fn new(
        schema: &'a Schema,
        arity: usize,
        options: &'a Options,
    ) -> Result<Self, Error> {
        let lines = options.max_lines.unwrap_or(match options.max_features {
            usize::MAX => LINES,
            features => features,
        });
        let mut directions = Vec::new();
        for (names, sign) in [(&options.increasing, 1.0), (&options.decreasing, -1.0)] {
            for name in names {
                let numbers = schema.tables.iter().flat_map(|table| {
                    let numbers = table
                        .columns
                        .iter()
                        .filter(|column| column.kind == Kind::Number);
                    numbers.map(move |column| (&*table.name, &*column.name, sign))
                });
                let is_named = |it: &(&str, &str, f64)| {
                    format!("{}.{}", it.0, it.1).eq_ignore_ascii_case(name)
                };
                let found = numbers.into_iter().find(is_named).ok_or_else(|| {
                    Error::Examples(format!("{name} is to have a direction, but is no TABLE.COLUMN of numbers that a line may read"))
                })?;
                if directions.contains(&(found.0, found.1, -sign)) {
                    return Err(Error::Examples(format!(
                        "{name} cannot be both increasing and decreasing"
                    )));
                }
                directions.push(found);
            }
        }
        // Whoever sets the atoms has chosen the length of a line.
        let words = options.max_atoms.map_or(WORDS, |_| usize::MAX);
        Ok(Self {
            lines: lines.min(options.max_features),
            features: options.max_features,
            all_words: if lines <= LINES {
                words.saturating_mul(LINES * WORDS_A_LINE) / WORDS
            } else {
                usize::MAX
            },
            words,
            schema,
            arity,
            directions,
            barred: Vec::new(),
        })
    }

    pub(crate) fn barring(self, barred: Vec<&'a Subject>) -> Self {
        Self { barred, ..self }
    }

    pub(crate) fn is_on_facts(&self) -> bool {
        self.schema.is_facts()
    }

    fn words(&self, subject: &Subject) -> Option<usize> {
        Some(subject.name(self.schema).split_whitespace().count())
            .filter(|&words| words <= self.words && !self.barred.contains(&subject))
    }

    /// The length of the name of a column's line, if it may have one.
    pub(crate) fn words_of_column(&self, column: &Arc<Column>) -> Option<usize> {
        *column.words.get_or_init(|| {
            let subject = match column.has_bands() {
                true => column.subject(self.arity),
                false => Subject::Rule(
                    Rule(vec![Literal::new(column, Split::AtLeast(0))]).query(self.arity),
                ),
            };
            self.words(&subject)
                .filter(|_| self.direction(column) != 0.0 || !self.is_steered(&subject))
        })
    }

    /// The same for a rule.
    pub(crate) fn words_of_rule(&self, rule: &Rule) -> Option<usize> {
        let is_barred = |test: &Literal| self.barred.contains(&&test.column.subject(self.arity));
        if !self.barred.is_empty() && rule.0.iter().any(is_barred) {
            return None;
        }
        let subject = Subject::Rule(rule.query(self.arity));
        self.words(&subject).filter(|_| !self.is_steered(&subject))
    }

    /// Whether it reads a column that has a direction. A filter or a ratio could go against that.
    fn is_steered(&self, subject: &Subject) -> bool {
        let is_set = |(table, column): (Option<&str>, &str)| {
            (self.directions.iter())
                .any(|set| set.1 == column && table.is_none_or(|table| table == set.0))
        };
        !self.directions.is_empty() && subject.columns(self.schema).into_iter().any(is_set)
    }

    /// 1 if the points of a column's line must rise, -1 if they must fall, and else 0.
    pub(crate) fn direction(&self, column: &Column) -> f64 {
        if self.directions.is_empty() || !column.has_bands() {
            return 0.0;
        }
        let subject = column.subject(self.arity);
        let rises_with_it = match &subject {
            Subject::Quantity(_, it) => matches!(
                it.measure,
                Measure::Sum(_)
                    | Measure::Mean(_)
                    | Measure::Min(_)
                    | Measure::Max(_)
                    | Measure::Last(..)
            ),
            other => matches!(other, Subject::Attribute(..)),
        };
        if !rises_with_it {
            return 0.0;
        }
        let read = subject.columns(self.schema);
        let set = |it: &&(&str, &str, f64)| {
            read.iter()
                .any(|&(table, name)| name == it.1 && table.is_none_or(|t| t == it.0))
        };
        self.directions.iter().find(set).map_or(0.0, |set| set.2)
    }
}
