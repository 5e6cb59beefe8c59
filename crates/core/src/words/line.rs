//! The name of a line, and of each of its bands.

use super::nouns::{self, capital, either, value};
use super::paths;
use super::phrase::Words;
use super::range::Scale;
use crate::query::datalog::variable;
use crate::query::numbers::number;
use crate::{Classifier, Column, Line, Measure, Range, Schema, Subject};

impl Subject {
    /// Its name, whatever its bands: "Days since the latest order".
    pub fn name(&self, schema: &Schema) -> String {
        self.named(schema, &[]).0
    }

    fn named(&self, schema: &Schema, cuts: &[f64]) -> (String, Scale) {
        let words = Words { schema, depth: 0 };
        let (position, (name, scale)) = match self {
            Self::Rule(query) if schema.is_facts() => {
                return (query.describe(schema), Scale::Plain);
            }
            Self::Rule(query) => return (capital(&query.describe(schema)), Scale::Plain),
            Self::Quantity(position, quantity) if schema.is_facts() => {
                let scale = if quantity.measure == Measure::Count {
                    Scale::Whole(true)
                } else {
                    Scale::Share
                };
                return (quantity.term(position.at, position.of), scale);
            }
            Self::Attribute(position, it) if schema.is_facts() => {
                return (it.term(position.at, position.of), Scale::Plain);
            }
            Self::Quantity(position, it) => {
                let own = schema
                    .entities
                    .get(position.at as usize)
                    .map(String::as_str);
                (position, words.measure(&it.path, &it.measure, own, cuts))
            }
            Self::Attribute(position, it) => {
                let name = nouns::column(schema, Some(&it.table), &it.column);
                (
                    position,
                    (
                        words.attribute(&it.path, &name),
                        words.scale(Some(&it.table), &it.column),
                    ),
                )
            }
        };
        let table = schema
            .entities
            .get(position.at as usize)
            .filter(|_| position.of > 1);
        let whose = table.map(|table| {
            let is_alone = schema
                .entities
                .iter()
                .filter(|other| *other == table)
                .count()
                == 1;
            let which = if is_alone {
                String::new()
            } else {
                format!(" {}", variable(position.at as usize))
            };
            format!("{}{which}: ", nouns::singular(schema, table))
        });
        (capital(&(whose.unwrap_or_default() + &name)), scale)
    }

    fn column<'a>(&self, schema: &'a Schema) -> Option<&'a Column> {
        let Self::Attribute(_, attribute) = self else {
            return None;
        };
        schema.table(&attribute.table)?.column(&attribute.column)
    }
}

impl Line {
    fn named(&self, schema: &Schema) -> (String, Scale) {
        let cuts = self.bands.iter().flat_map(|band| match band.range {
            Range::Between(from, below) => [from, below],
            _ => [None; 2],
        });
        self.subject.named(schema, &Vec::from_iter(cuts.flatten()))
    }

    /// A noun phrase or a short clause.
    pub fn name(&self, schema: &Schema) -> String {
        self.title.clone().unwrap_or_else(|| self.named(schema).0)
    }

    /// What its numbers are divided by to be in the unit of that name: for an age, the milliseconds
    /// in one, which is a day unless the name says otherwise.
    pub fn unit(&self, schema: &Schema) -> f64 {
        match self.named(schema).1 {
            Scale::Age(_, length) => length,
            Scale::Mixed => crate::DAY as f64,
            _ => 1.0,
        }
    }

    /// What each band is called under that name: "under 30", "30 or more", "never".
    pub fn band_names(&self, schema: &Schema) -> Vec<String> {
        let (scale, column) = (self.named(schema).1, self.subject.column(schema));
        let name = |range: &Range| match range {
            Range::Holds(holds) => if *holds { "yes" } else { "no" }.into(),
            Range::Between(from, below) => {
                let codes = column.into_iter().flat_map(|column| &column.special);
                let codes = Vec::from_iter(
                    codes
                        .filter(|&&code| range.has(code))
                        .map(|&code| number(code)),
                );
                match codes.is_empty() {
                    true => scale.range(*from, *below),
                    false => format!("code {}", either(codes)),
                }
            }
            Range::In(names) => either(names.iter().map(|name| value(name))),
            Range::Other => "any other".into(),
            Range::Missing => match &self.subject {
                Subject::Quantity(_, it) if !paths::is_to_one(schema, &it.path) => match it.measure
                {
                    Measure::Recency(_) | Measure::Tenure(_) => "never",
                    _ => "none",
                },
                _ if column.is_some_and(|column| column.known_at.is_some()) => "not yet known",
                _ => "missing",
            }
            .into(),
        };
        self.bands.iter().map(|band| name(&band.range)).collect()
    }
}

impl Classifier {
    /// Each of the [`features`](Self::features) in words. A band is its line's name and its own.
    pub fn feature_names(&self, schema: &Schema) -> Vec<String> {
        let mut names = Vec::new();
        for card in self.scorecards() {
            let plain = card.features.iter().filter(|_| card.lines().is_empty());
            names.extend(plain.map(|feature| feature.query.describe(schema)));
            for line in card.lines() {
                let (name, bands) = (
                    line.name(schema),
                    line.bands.iter().zip(line.band_names(schema)),
                );
                names.extend(bands.filter(|band| band.0.scores()).map(
                    |(band, own)| match band.range {
                        Range::Holds(true) => name.clone(),
                        _ => format!("{name}: {own}"),
                    },
                ));
            }
        }
        names
    }
}
