//! A measure as the subject of a line of a card.

use relsep_core::{
    self as core, Atom, Attribute, Bound, Coding, Condition, DAY, Kind, Measure, Position,
    Quantity, Query, Schema, Step, Subject, Test,
};

use super::bind::{Direction, bind};
use super::term::{Aggregate, Comparison, Function, Operator, Term, Type, Window};
use crate::error::Error;
use crate::span;

/// What the `text` of an `option` asks of each entity of `schema`, looking back from its cutoff.
///
/// A test is a rule. Under a cutoff a time is its age, and a month is 30 days. It is an error if a
/// card has no such measure, or may not read one of its columns.
pub fn subject(schema: &Schema, option: &str, text: &str) -> Result<Subject, Error> {
    let term = bind(schema, option, text, Direction::Back)?;
    let is_hidden = |it: &&Attribute| {
        schema
            .table(&it.table)
            .and_then(|table| table.column(&it.column))
            .is_some_and(|it| it.hidden)
    };
    let lowered = match term.columns().find(is_hidden) {
        Some(it) => Err(format!(
            "{}.{} is kept off the card; `relsep inspect` says why",
            it.table, it.column
        )),
        None => Lowering(schema)
            .subject(&term)
            .map_err(|what| format!("a line of a card cannot {what}")),
    };
    lowered.map_err(|cause| Error::new(format_args!("{option} {text:?}: {cause}")))
}

/// The error is what a line cannot do.
type Lowered<T> = Result<T, &'static str>;

const ARITHMETIC: &str = "have other arithmetic than one measure over another, or less another";

#[derive(Clone, Copy)]
struct Lowering<'a>(&'a Schema);

impl Lowering<'_> {
    fn column(&self, it: &Attribute) -> Option<&core::Column> {
        self.0.table(&it.table)?.column(&it.column)
    }

    fn subject(self, term: &Term) -> Lowered<Subject> {
        let own = Position { at: 0, of: 1 };
        let subject = match term.coded() {
            _ if term.kind() == Type::Test => Subject::Rule(Query::unary(self.atoms(term, true)?)),
            Term::Column(it) if self.column(it).is_some_and(|it| it.coding == Coding::Text) => {
                return Err("list the values of a free text");
            }
            Term::Column(it) if it.kind != Kind::Time || !self.0.is_timed() => {
                Subject::Attribute(own, it.clone())
            }
            _ if term.kind() == Type::Time => Subject::Quantity(own, self.age(term)?),
            _ => Subject::Quantity(own, self.quantity(term)?),
        };
        Ok(subject)
    }

    /// The time from an instant to the cutoff.
    fn age(self, term: &Term) -> Lowered<Quantity> {
        match term {
            _ if !self.0.is_timed() => Err("have an age where there is no cutoff"),
            Term::Column(it) => Ok(Quantity::new(
                it.path.clone(),
                Measure::Recency(it.column.clone()),
            )),
            Term::Aggregate(it) => {
                let (path, column) = self.measured(it)?;
                let is_own_time = self
                    .0
                    .table(&it.table)
                    .is_some_and(|table| table.time.as_ref() == Some(&column));
                match it.function {
                    Function::Min => Ok(Quantity::new(path, Measure::Tenure(column))),
                    Function::Latest if !is_own_time => {
                        Err("have the latest value of another time than the row's own; use max")
                    }
                    _ => Ok(Quantity::new(path, Measure::Recency(column))),
                }
            }
            _ => Err(ARITHMETIC),
        }
    }

    fn quantity(self, term: &Term) -> Lowered<Quantity> {
        let part = |term: &Term| match term {
            Term::Arithmetic(..) => Err(ARITHMETIC),
            _ if term.kind() == Type::Time => {
                Err("have the difference of two times, but of the cutoff and a time")
            }
            _ => self.quantity(term),
        };
        match term.coded() {
            Term::Column(it) if it.kind == Kind::Number => Ok(Quantity::new(
                it.path.clone(),
                Measure::Max(it.column.clone()),
            )),
            Term::Aggregate(it) => self.aggregate(it),
            Term::Arithmetic(Operator::Subtract, parts) if parts[0] == Term::Cutoff => {
                self.age(&parts[1])
            }
            Term::Arithmetic(operator @ (Operator::Subtract | Operator::Divide), parts) => {
                let parts = Box::new([part(&parts[0])?, part(&parts[1])?]);
                let measure = if *operator == Operator::Divide {
                    Measure::Ratio
                } else {
                    Measure::Difference
                };
                Ok(Quantity::new(Vec::new(), measure(parts)))
            }
            Term::Key(..) => Err("list ids"),
            _ => Err(ARITHMETIC),
        }
    }

    fn aggregate(self, it: &Aggregate) -> Lowered<Quantity> {
        let counted = |more: Vec<Atom>| Ok(Quantity::new(self.path(it, more)?, Measure::Count));
        let known = || self.atoms(&Term::IsNull(Box::new(it.value.clone())), false);
        let measure = match (it.function, it.value.kind()) {
            (Function::Count, _) => return counted(known()?),
            (Function::Sum, Type::Test) => return counted(self.atoms(&it.value, true)?),
            (Function::Mean, Type::Test) => {
                return Ok(Quantity::new(
                    self.path(it, Vec::new())?,
                    Measure::Share(Query::unary(self.atoms(&it.value, true)?)),
                ));
            }
            (Function::Distinct, Type::Category) => Measure::Distinct,
            (Function::Sum, Type::Number) => Measure::Sum,
            (Function::Mean, Type::Number) => Measure::Mean,
            (Function::Min, Type::Number) => Measure::Min,
            (Function::Max, Type::Number) => Measure::Max,
            (Function::Latest, Type::Number) => |column| Measure::Last(column, 1),
            (Function::Distinct, _) => {
                return Err("count the different values of what is no category");
            }
            _ => return Err("have the latest, least or greatest of what is no number"),
        };
        let (path, column) = self.measured(it)?;
        let is_dated = matches!(it.value.coded(), Term::Column(own) if own.path.is_empty())
            && self
                .0
                .table(&it.table)
                .is_some_and(|table| table.time.is_some());
        match it.function == Function::Latest && !is_dated {
            true => Err("have the latest value of a table with no time of its own"),
            false => Ok(Quantity::new(path, measure(column))),
        }
    }

    /// The path to the column that an aggregate reads, and that column.
    fn measured(self, it: &Aggregate) -> Lowered<(Vec<Step>, String)> {
        match it.value.coded() {
            Term::Column(column) => Ok((
                [self.path(it, Vec::new())?, column.path.clone()].concat(),
                column.column.clone(),
            )),
            Term::Key(..) => Err("count different ids; name a category of that table"),
            _ => Err("have arithmetic inside an aggregate"),
        }
    }

    /// The path of an aggregate, with its window, its filter and `more` tests.
    fn path(self, it: &Aggregate, more: Vec<Atom>) -> Lowered<Vec<Step>> {
        let mut path = it.path.clone();
        if let (Window::Last(length), Some(dated)) = (it.window, it.dated) {
            path[dated].window = Some(span::length(length));
        }
        let filter = it
            .filter
            .as_ref()
            .map_or(Ok(Vec::new()), |filter| self.atoms(filter, true))?;
        Ok(filtered(path, [filter, more].concat()))
    }

    /// What holds if a test has that `truth`. If it is null, it has neither.
    fn atoms(self, test: &Term, truth: bool) -> Lowered<Vec<Atom>> {
        match test {
            Term::Not(it) => self.atoms(it, !truth),
            Term::Initially(it, initial) if f64::from(truth) == *initial => {
                Ok(vec![unless(self.atoms(it, !truth)?)])
            }
            Term::Initially(it, _) => self.atoms(it, truth),
            Term::And(parts) | Term::Or(parts) => {
                let sides = [self.atoms(&parts[0], truth)?, self.atoms(&parts[1], truth)?];
                Ok(if matches!(test, Term::And(_)) == truth {
                    sides.concat()
                } else {
                    either(sides)
                })
            }
            Term::In(it, names) => match &**it {
                Term::Column(it) => Ok(conditions(
                    it,
                    vec![if truth {
                        Test::In(names.clone())
                    } else {
                        Test::NotIn(names.clone())
                    }],
                )),
                Term::Key(..) => Err("list ids"),
                _ => Err("test the latest value of a category"),
            },
            Term::IsNull(it) => {
                let known = match it.coded() {
                    Term::Column(it) if truth && it.path.is_empty() => {
                        return Ok(conditions(it, vec![Test::Null]));
                    }
                    Term::Column(it) => conditions(it, vec![Test::NotNull]),
                    Term::Key(path, _) if path.is_empty() => Vec::new(),
                    Term::Key(path, _) => {
                        vec![Atom::Aggregate(0, core::Aggregate::exists(path.clone()))]
                    }
                    _ => return Err("ask whether anything but a column is null"),
                };
                Ok(if truth { vec![unless(known)] } else { known })
            }
            Term::Compare(comparison, parts) => self.compare(
                if truth {
                    *comparison
                } else {
                    comparison.opposite()
                },
                parts,
            ),
            _ => Err("match a pattern"),
        }
    }

    fn compare(self, comparison: Comparison, parts: &[Term; 2]) -> Lowered<Vec<Atom>> {
        let [left, right] = parts;
        if let (Term::Initially(it, initial), Some(cut)) = (left, right.constant()) {
            let known = Term::Compare(comparison, Box::new([(**it).clone(), right.clone()]));
            return self.atoms(
                &Term::Initially(Box::new(known), comparison.holds(*initial, cut, 0.0).into()),
                true,
            );
        }
        let sides = |low, high| Ok([self.compare(low, parts)?, self.compare(high, parts)?]);
        match (comparison, right) {
            (Comparison::Equal, _) => {
                return Ok(sides(Comparison::AtLeast, Comparison::AtMost)?.concat());
            }
            (Comparison::Unequal, _) => {
                return sides(Comparison::Less, Comparison::Greater).map(either);
            }
            (_, Term::Instant(_)) if self.0.is_timed() => {
                return Err("test a date, which would mean another thing each year");
            }
            _ => {}
        }
        let is_age = matches!(left, Term::Arithmetic(_, parts) if parts[0] == Term::Cutoff);
        let (mut cut, is_whole) = match (right, right.constant()) {
            (&Term::Instant(time), _) => (time as f64, true),
            (_, Some(days)) if is_age => (days * DAY as f64, true),
            (_, Some(cut)) => (cut, self.is_whole(left)),
            _ => {
                return Err(
                    "compare two measures; compare their difference or ratio with a number",
                );
            }
        };
        // A bound has its cut on the upper side, so the cut moves on to the next value.
        if matches!(comparison, Comparison::AtMost | Comparison::Greater) {
            let step = 10f64.powi(cut.abs().max(100.0).log10().ceil() as i32 - 8);
            cut = if is_whole {
                cut.floor() + 1.0
            } else {
                format!("{:.6}", cut + step).parse().unwrap_or(cut)
            };
        }
        let is_low = matches!(comparison, Comparison::Less | Comparison::AtMost);
        Ok(match (left, is_low) {
            (Term::Column(it), true) if it.kind == Kind::Time => {
                conditions(it, vec![Test::Before(cut as i64)])
            }
            (Term::Column(it), false) if it.kind == Kind::Time => {
                conditions(it, vec![Test::Since(cut as i64)])
            }
            (Term::Column(it), true) => conditions(it, vec![Test::Below(cut)]),
            (Term::Column(it), false) => conditions(it, vec![Test::AtLeast(cut)]),
            _ => vec![Atom::Aggregate(
                0,
                self.quantity(left)?.within(if is_low {
                    Bound::Below(cut)
                } else {
                    Bound::AtLeast(cut)
                }),
            )],
        })
    }

    fn is_whole(self, term: &Term) -> bool {
        match term.coded() {
            Term::Column(it) => self.column(it).is_some_and(|it| it.spelling.whole),
            Term::Aggregate(it) => match it.function {
                Function::Count | Function::Distinct => true,
                Function::Mean | Function::Latest => false,
                _ => it.value.kind() == Type::Test || self.is_whole(&it.value),
            },
            _ => false,
        }
    }
}

fn filtered(mut path: Vec<Step>, atoms: Vec<Atom>) -> Vec<Step> {
    if let Some(last) = path.last_mut().filter(|_| !atoms.is_empty()) {
        last.filter = Some(Query::unary(atoms));
    }
    path
}

fn conditions(it: &Attribute, tests: Vec<Test>) -> Vec<Atom> {
    let atoms = tests
        .into_iter()
        .map(|test| Atom::Condition(0, Condition::new(&it.table, &it.column, test)));
    match it.path[..] {
        [] => atoms.collect(),
        _ => vec![Atom::Aggregate(
            0,
            core::Aggregate::exists(filtered(it.path.clone(), atoms.collect())),
        )],
    }
}

/// That the `atoms` do not all hold: the row itself has no share in them.
fn unless(atoms: Vec<Atom>) -> Atom {
    Atom::Aggregate(
        0,
        core::Aggregate::new(
            Vec::new(),
            Measure::Share(Query::unary(atoms)),
            Bound::Below(1.0),
        ),
    )
}

fn either(sides: [Vec<Atom>; 2]) -> Vec<Atom> {
    vec![unless(sides.map(unless).into())]
}
