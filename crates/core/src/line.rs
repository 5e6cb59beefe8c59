//! A line of a card: one measure cut into bands, or one rule that holds or does not.

use serde::{Deserialize, Serialize};

use crate::{
    Aggregate, Atom, Bound, Condition, Edge, Error, Join, Kind, Measure, Quantity, Query, Schema,
    Step, Test, Var, Weight,
};

/// Something that is asked of each tuple, and the points for each range of answers.
///
/// The bands do not overlap. An answer that is in none gets no points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Line {
    /// What a user has called it, in place of the name that its subject gives.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// What is asked.
    pub subject: Subject,
    /// In the order in which they are shown.
    pub bands: Vec<Band>,
}

/// What a [`Line`] asks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Subject {
    /// Whether the query holds.
    Rule(Query),
    /// What the quantity comes to.
    Quantity(Position, Quantity),
    /// The value of the attribute.
    Attribute(Position, Attribute),
}

/// One position of a tuple.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Position {
    /// From 0.
    pub at: Var,
    /// The length of the tuple.
    pub of: Var,
}

/// A column of the one row that some joins lead to. With no such row it is null.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Attribute {
    /// Joins that each lead to at most one row.
    pub path: Vec<Step>,
    /// The table at their end.
    pub table: String,
    /// The column.
    pub column: String,
    /// Its type.
    pub kind: Kind,
}

/// Some answers, and their points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Band {
    /// The answers.
    pub range: Range,
    /// The points.
    pub points: Weight,
}

/// The answers in a [`Band`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Range {
    /// The rule holds, or it does not.
    Holds(bool),
    /// The numbers from the first on, and below the second. With neither, there is some value.
    Between(Option<f64>, Option<f64>),
    /// These categories.
    In(Vec<String>),
    /// The categories that no other band lists.
    Other,
    /// No value.
    Missing,
}

impl Range {
    /// The bounds of a range of numbers.
    pub fn bounds(&self) -> Vec<Bound> {
        let Self::Between(from, below) = *self else {
            return Vec::new();
        };
        Vec::from_iter(
            from.map(Bound::AtLeast)
                .into_iter()
                .chain(below.map(Bound::Below)),
        )
    }

    fn overlaps(&self, other: &Self) -> bool {
        let is_below = |from: Option<f64>, end: Option<f64>| {
            from.zip(end).is_none_or(|(from, end)| from < end)
        };
        match (self, other) {
            (&Self::Between(from, below), &Self::Between(start, end)) => {
                is_below(from, end) && is_below(start, below)
            }
            (Self::In(names), Self::In(others)) => names.iter().any(|name| others.contains(name)),
            (Self::Between(..), Self::In(_) | Self::Other)
            | (Self::In(_) | Self::Other, Self::Between(..)) => true,
            _ => self == other,
        }
    }

    /// Whether it has that number.
    pub fn has(&self, number: f64) -> bool {
        match *self {
            Self::Between(from, below) => {
                !number.is_nan()
                    && from.is_none_or(|from| number >= from)
                    && below.is_none_or(|end| number < end)
            }
            _ => *self == Self::Missing && number.is_nan(),
        }
    }
}

impl Band {
    /// Whether it has points, and so is a feature of the scorecard.
    pub fn scores(&self) -> bool {
        self.points != Weight::default()
    }

    /// The band that gives these points for that range.
    pub fn new(range: Range, points: Weight) -> Self {
        Self { range, points }
    }
}

impl Line {
    /// The line with these bands.
    pub fn new(subject: Subject, bands: Vec<Band>) -> Self {
        Self {
            title: None,
            subject,
            bands,
        }
    }

    /// The query that is true of the tuples in a `range`, unless that does not suit the subject.
    pub fn query(&self, range: &Range) -> Option<Query> {
        match (&self.subject, range) {
            (Subject::Rule(query), Range::Holds(true)) => Some(query.clone()),
            (Subject::Rule(query), Range::Holds(false)) if query.head.len() == 1 => {
                // Only a whole query is folded for it, and under a cutoff that may change what it sees.
                Some(Position { at: 0, of: 1 }.unless(query.folded()))
            }
            (Subject::Quantity(position, _), Range::Between(None, None)) => {
                let missing = self.query(&Range::Missing)?.atoms.into_iter();
                Some(position.unless(Query::unary(missing.map(|atom| atom.about(0)).collect())))
            }
            (Subject::Quantity(position, quantity), Range::Between(..)) => {
                let bounded = |bound| Atom::Aggregate(position.at, quantity.within(bound));
                Some(position.query(range.bounds().into_iter().map(bounded).collect()))
            }
            (Subject::Quantity(position, quantity), Range::Missing) => {
                // Each value is on one side of a bound.
                let side = |bound| Query::unary(vec![Atom::Aggregate(0, quantity.within(bound))]);
                let sides = [Bound::AtLeast(0.0), Bound::Below(0.0)];
                Some(
                    position.query(
                        sides
                            .into_iter()
                            .flat_map(|b| position.unless(side(b)).atoms)
                            .collect(),
                    ),
                )
            }
            (Subject::Attribute(position, attribute), range) => {
                let test = |bound| match (bound, attribute.kind) {
                    (Bound::AtLeast(time), Kind::Time) => Test::Since(time as i64),
                    (Bound::Below(time), Kind::Time) => Test::Before(time as i64),
                    (Bound::AtLeast(number), _) => Test::AtLeast(number),
                    (Bound::Below(number), _) => Test::Below(number),
                };
                let tests = match range {
                    Range::Between(None, None) => vec![Test::NotNull],
                    Range::Between(..) if attribute.kind == Kind::Category => return None,
                    Range::Between(..) => range.bounds().into_iter().map(test).collect(),
                    Range::In(_) if attribute.kind != Kind::Category => return None,
                    Range::In(names) => vec![Test::In(names.clone())],
                    Range::Other if self.listed().next().is_none() => vec![Test::NotNull],
                    Range::Other => vec![Test::NotIn(self.listed().cloned().collect())],
                    Range::Missing if attribute.path.is_empty() => vec![Test::Null],
                    Range::Missing => vec![Test::NotNull],
                    Range::Holds(_) => return None,
                };
                let is_negated = *range == Range::Missing;
                Some(position.query(attribute.atoms(position.at, tests, is_negated)))
            }
            _ => None,
        }
    }

    /// Checks that each band suits the subject, and that no two overlap.
    pub(crate) fn check(&self) -> Result<(), Error> {
        if let Subject::Quantity(position, _) | Subject::Attribute(position, _) = &self.subject
            && (position.at >= position.of || position.of as usize > Query::MAX_ATOMS)
        {
            return Err(Error::Query(
                "a line is about no position of a tuple".into(),
            ));
        }
        for (at, band) in self.bands.iter().enumerate() {
            if self.bands[..at]
                .iter()
                .any(|other| other.range.overlaps(&band.range))
            {
                return Err(Error::Query("two bands of a line overlap".into()));
            }
            // A rule of a tuple has no negation, which it does not need without points.
            let is_rest = matches!(
                (&self.subject, &band.range),
                (Subject::Rule(_), Range::Holds(_))
            );
            if !is_rest {
                self.query(&band.range).ok_or_else(unfit)?;
            }
        }
        Ok(())
    }

    /// The query and the points of each band that has any.
    pub(crate) fn features(&self) -> Result<Vec<(Query, Weight)>, Error> {
        let feature = |band: &Band| {
            Ok((
                self.query(&band.range).ok_or_else(unfit)?,
                band.points.clone(),
            ))
        };
        self.scoring().map(feature).collect()
    }

    /// The categories that its bands list.
    pub fn listed(&self) -> impl Iterator<Item = &String> {
        self.bands.iter().flat_map(|band| match &band.range {
            Range::In(names) => &names[..],
            _ => &[],
        })
    }

    /// The bands that have points.
    pub fn scoring(&self) -> impl Iterator<Item = &Band> {
        self.bands.iter().filter(|band| band.scores())
    }
}

fn unfit() -> Error {
    Error::Query("a band does not suit its line".into())
}

impl Subject {
    /// Whether `schema` lets no tuple have two answers. Only foreign keys make sure of that for an
    /// attribute, and any other is asked band by band.
    pub fn has_one_answer(&self, schema: &Schema) -> bool {
        let Self::Attribute(position, attribute) = self else {
            return true;
        };
        let parent = |table: &str, step: &Step| match (
            &step.edges[..],
            step.edges
                .first()
                .and_then(|edge| schema.join(&edge.relation)),
        ) {
            ([Edge { from: 0, to: 1, .. }], Some(Join::ForeignKey(child, key)))
                if child.name == table =>
            {
                Some(&*key.table)
            }
            _ => None,
        };
        let own = schema.entities.get(position.at as usize);
        own.and_then(|own| attribute.path.iter().try_fold(&**own, parent)) == Some(&attribute.table)
    }

    /// The number of joins and conditions, as in [`Query::size`].
    pub fn size(&self) -> usize {
        match self {
            Self::Rule(query) => query.size(),
            Self::Quantity(_, quantity) => quantity.within(Bound::AtLeast(0.0)).size(),
            Self::Attribute(_, attribute) => attribute.path.len() + 1,
        }
    }
}

impl Position {
    fn query(self, atoms: Vec<Atom>) -> Query {
        Query::new((0..self.of).collect(), atoms)
    }

    /// The query that a unary one does not hold here: its share of the row itself is none.
    fn unless(self, query: Query) -> Query {
        let none = Aggregate::new(Vec::new(), Measure::Share(query), Bound::Below(1.0));
        self.query(vec![Atom::Aggregate(self.at, none)])
    }
}

impl Attribute {
    /// A cut as its conditions have it: a time is in whole milliseconds.
    pub fn cut(&self, cut: f64) -> f64 {
        if self.kind == Kind::Time {
            cut.trunc()
        } else {
            cut
        }
    }

    /// That its row passes the `tests`; or along a path, if they are negated, that there is no such row.
    fn atoms(&self, var: Var, tests: Vec<Test>, is_negated: bool) -> Vec<Atom> {
        let on = |var| {
            let atom =
                move |test| Atom::Condition(var, Condition::new(&self.table, &self.column, test));
            Vec::from_iter(tests.iter().cloned().map(atom))
        };
        let mut path = self.path.clone();
        let Some(last) = path.last_mut() else {
            return on(var);
        };
        let filter = last.filter.get_or_insert_with(|| Query::unary(Vec::new()));
        filter
            .atoms
            .extend(on(filter.head.first().copied().unwrap_or(0)));
        let bound = if is_negated {
            Bound::Below(1.0)
        } else {
            Bound::AtLeast(1.0)
        };
        vec![Atom::Aggregate(
            var,
            Aggregate::new(path, Measure::Count, bound),
        )]
    }
}
