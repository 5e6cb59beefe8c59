//! Formulas as text that parses back: in ASCII, or with `{:#}` in Unicode.

use std::fmt::{self, Display, Formatter};

use relsep_core::{Condition, Test, Time};

use crate::parse::is_plain;
use crate::predicates::BUILT_IN;
use crate::{Aggregator, Comparison, Formula, Term};

/// How tightly a formula holds together. A looser one than its place needs gets brackets.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Tightness {
    Iff,
    Implies,
    Or,
    And,
    Comparison,
    Atom,
}

fn spell(f: &mut Formatter<'_>, ascii: &str, unicode: &str) -> fmt::Result {
    f.write_str(if f.alternate() { unicode } else { ascii })
}

fn separated<T>(
    f: &mut Formatter<'_>,
    items: &[T],
    [ascii, unicode]: [&str; 2],
    mut each: impl FnMut(&mut Formatter<'_>, &T) -> fmt::Result,
) -> fmt::Result {
    for (at, item) in items.iter().enumerate() {
        if at > 0 {
            spell(f, ascii, unicode)?;
        }
        each(f, item)?;
    }
    Ok(())
}

fn quoted(text: &str, quote: char) -> String {
    let doubled = text.replace(quote, &format!("{quote}{quote}"));
    format!("{quote}{doubled}{quote}")
}

fn name(text: &str) -> String {
    if is_plain(text) {
        text.into()
    } else {
        quoted(text, '"')
    }
}

fn names(variables: &[String]) -> String {
    let each: Vec<_> = variables.iter().map(|variable| name(variable)).collect();
    each.join(",")
}

impl Formula {
    fn tightness(&self) -> Tightness {
        match self {
            Self::Iff(..) => Tightness::Iff,
            Self::Implies(..) => Tightness::Implies,
            Self::Or(_) => Tightness::Or,
            Self::And(_) => Tightness::And,
            Self::Condition(..) | Self::Equal(..) | Self::Compare(..) => Tightness::Comparison,
            Self::Not(inner) if matches!(**inner, Self::Equal(..)) => Tightness::Comparison,
            _ => Tightness::Atom,
        }
    }

    fn within(&self, f: &mut Formatter<'_>, needed: Tightness) -> fmt::Result {
        if self.tightness() >= needed {
            return self.fmt(f);
        }
        f.write_str("(")?;
        self.fmt(f)?;
        f.write_str(")")
    }
}

impl Display for Formula {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constant(value) => write!(f, "{value}"),
            Self::Relation(relation, args) => {
                if relation.split('.').all(is_plain) && !BUILT_IN.contains(&&**relation) {
                    write!(f, "{relation}({})", names(args))
                } else {
                    write!(f, "{}({})", quoted(relation, '"'), names(args))
                }
            }
            Self::Condition(row, tested) => condition(f, row, tested),
            Self::Equal(left, right) => write!(f, "{} = {}", name(left), name(right)),
            Self::Distinct(variables) => write!(f, "distinct({})", names(variables)),
            Self::Compare(left, comparison, right) => {
                left.fmt(f)?;
                comparison.write(f)?;
                right.fmt(f)
            }
            Self::Predicate(predicate, terms) => {
                write!(f, "{predicate}(")?;
                separated(f, terms, [", "; 2], |f, term| term.fmt(f))?;
                f.write_str(")")
            }
            Self::Not(inner) => {
                if let Self::Equal(left, right) = &**inner {
                    f.write_str(&name(left))?;
                    Comparison::Unequal.write(f)?;
                    return f.write_str(&name(right));
                }
                spell(f, "not ", "¬")?;
                inner.within(f, Tightness::Atom)
            }
            Self::And(all) | Self::Or(all) if all.is_empty() => {
                write!(f, "{}", matches!(self, Self::And(_)))
            }
            Self::And(all) => separated(f, all, [" and ", " ∧ "], |f, part| {
                part.within(f, Tightness::Comparison)
            }),
            Self::Or(all) => separated(f, all, [" or ", " ∨ "], |f, part| {
                part.within(f, Tightness::Comparison)
            }),
            Self::Implies(left, right) | Self::Iff(left, right) => {
                left.within(f, Tightness::Or)?;
                match self {
                    Self::Implies(..) => spell(f, " -> ", " → ")?,
                    _ => spell(f, " <-> ", " ↔ ")?,
                }
                right.within(f, Tightness::Or)
            }
            Self::Exists(variables, body) | Self::Forall(variables, body) => {
                match self {
                    Self::Exists(..) => spell(f, "exists ", "∃")?,
                    _ => spell(f, "forall ", "∀")?,
                }
                write!(f, "{} ", names(variables))?;
                body.within(f, Tightness::Atom)
            }
        }
    }
}

impl Comparison {
    fn write(self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Equal => f.write_str(" = "),
            Self::Unequal => spell(f, " != ", " ≠ "),
            Self::Less => f.write_str(" < "),
            Self::AtMost => spell(f, " <= ", " ≤ "),
            Self::Greater => f.write_str(" > "),
            Self::AtLeast => spell(f, " >= ", " ≥ "),
        }
    }
}

fn condition(f: &mut Formatter<'_>, row: &str, tested: &Condition) -> fmt::Result {
    let (table, column) = (name(&tested.table), name(&tested.column));
    write!(f, "{table}.{column}({})", name(row))?;
    let list = |values: &[String]| {
        let each: Vec<_> = values.iter().map(|value| quoted(value, '\'')).collect();
        each.join(", ")
    };
    let instant = |time: Time| match jiff::Timestamp::from_millisecond(time) {
        Ok(stamp) => format!("'{stamp}'").replace("T00:00:00Z", ""),
        Err(_) => time.to_string(),
    };
    let (comparison, value) = match &tested.test {
        Test::In(values) if values.len() == 1 => (Comparison::Equal, list(values)),
        Test::NotIn(values) if values.len() == 1 => (Comparison::Unequal, list(values)),
        Test::In(values) => return write!(f, " in ({})", list(values)),
        Test::NotIn(values) => return write!(f, " not in ({})", list(values)),
        Test::AtLeast(bound) => (Comparison::AtLeast, number(*bound)),
        Test::Below(bound) => (Comparison::Less, number(*bound)),
        Test::Since(time) => (Comparison::AtLeast, instant(*time)),
        Test::Before(time) => (Comparison::Less, instant(*time)),
        Test::NotNull => return f.write_str(" is not null"),
        Test::Null => return f.write_str(" is null"),
        other => return write!(f, " {other}"),
    };
    comparison.write(f)?;
    f.write_str(&value)
}

fn number(value: f64) -> String {
    let text = format!("{value:?}");
    text.strip_suffix(".0").unwrap_or(&text).into()
}

impl Term {
    fn bracketed(&self, f: &mut Formatter<'_>, needs: bool) -> fmt::Result {
        f.write_str(if needs { "(" } else { "" })?;
        self.fmt(f)?;
        f.write_str(if needs { ")" } else { "" })
    }
}

impl Display for Term {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let is_compound = |term: &Self| matches!(term, Self::Sum(_) | Self::Product(_));
        match self {
            Self::Integer(value) => write!(f, "{value}"),
            Self::Decimal(value) => write!(f, "{value:?}"),
            Self::Variable(variable) => f.write_str(&name(variable)),
            Self::Attribute { table, column, row } => {
                write!(f, "{}.{}({})", name(table), name(column), name(row))
            }
            Self::Count(variables, body) => {
                write!(f, "#({}).", names(variables))?;
                // A quantifier's body would take in a comparison that follows the count.
                let mut last = &**body;
                while let Formula::Not(inner) = last {
                    last = inner;
                }
                if matches!(last, Formula::Exists(..) | Formula::Forall(..)) {
                    f.write_str("(")?;
                    body.fmt(f)?;
                    return f.write_str(")");
                }
                body.within(f, Tightness::Atom)
            }
            Self::Aggregate(aggregator, variables, term, body) => {
                let named = Aggregator::NAMED
                    .iter()
                    .find(|named| named.1 == *aggregator);
                write!(f, "{}({}; ", named.map_or("", |n| n.0), names(variables))?;
                term.fmt(f)?;
                f.write_str("; ")?;
                body.fmt(f)?;
                f.write_str(")")
            }
            Self::Sum(terms) if terms.is_empty() => f.write_str("0"),
            Self::Product(terms) if terms.is_empty() => f.write_str("1"),
            Self::Sum(terms) => terms.iter().enumerate().try_for_each(|(at, term)| {
                let (sign, term) = match term {
                    _ if at == 0 => ("", term),
                    Self::Negative(inner) => (" - ", &**inner),
                    _ => (" + ", term),
                };
                f.write_str(sign)?;
                term.bracketed(f, matches!(term, Self::Sum(_)))
            }),
            Self::Product(terms) => separated(f, terms, [" * ", " · "], |f, term| {
                term.bracketed(f, is_compound(term))
            }),
            Self::Negative(inner) => {
                f.write_str("-")?;
                let literal = matches!(**inner, Self::Integer(_) | Self::Decimal(_));
                inner.bracketed(f, literal || is_compound(inner))
            }
        }
    }
}
