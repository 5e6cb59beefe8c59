//! A term in words.

use relsep_core::{Attribute, Period, Schema, Step, spell_time, wording};

use super::paths;
use super::term::{Aggregate, Comparison, Function, Operator, Term, Type, Window};
use crate::span;

#[derive(Clone, Copy)]
pub(crate) struct Words<'a> {
    pub(crate) schema: &'a Schema,
    /// What the span that is predicted is called: "in the next 60 days".
    pub(crate) ahead: &'a str,
    /// Whether a test follows "with", and so has no verb.
    pub(crate) is_filter: bool,
}

impl Words<'_> {
    /// What follows the subject, if the test only counts rows: "has no invoice in the next 60 days".
    pub(crate) fn predicate(self, test: &Term) -> Option<String> {
        self.had(test, true).map(|what| format!("has {what}"))
    }

    fn had(self, test: &Term, truth: bool) -> Option<String> {
        let (comparison, rows, count) = match test {
            Term::Not(it) => return self.had(it, !truth),
            Term::And(parts) | Term::Or(parts) => {
                let [left, right] = parts
                    .each_ref()
                    .map(|part| Some(bracketed(test, part, self.had(part, truth)?)));
                return Some(format!("{}, {} {}", left?, connective(test, truth), right?));
            }
            Term::Compare(comparison, parts) => match &**parts {
                [Term::Aggregate(it), Term::Number(count)]
                    if is_of_rows(it) && count.fract() == 0.0 =>
                {
                    (
                        if truth {
                            *comparison
                        } else {
                            comparison.opposite()
                        },
                        it,
                        *count,
                    )
                }
                _ => return None,
            },
            _ => return None,
        };
        let rows = |count: f64| self.rows(rows, count != 1.0);
        Some(match (comparison, count) {
            (Comparison::Equal | Comparison::AtMost, 0.0) | (Comparison::Less, 1.0) => {
                format!("no {}", rows(1.0))
            }
            (Comparison::Unequal | Comparison::Greater, 0.0) | (Comparison::AtLeast, 1.0) => {
                wording::one(&rows(1.0))
            }
            (Comparison::Equal, _) => format!("exactly {count} {}", rows(count)),
            (Comparison::Less, _) => format!("fewer than {count} {}", rows(count)),
            _ => format!(
                "{} {count} {}",
                relation(comparison, Type::Number),
                rows(count)
            ),
        })
    }

    /// That a test has that `truth`: "plan is monthly".
    pub(crate) fn clause(self, test: &Term, truth: bool) -> String {
        if let Some(what) = self.had(test, truth) {
            return format!("it has {what}");
        }
        let is = if self.is_filter { "" } else { "is " };
        let not = if truth { "" } else { "not " };
        match test {
            Term::Not(it) => self.clause(it, !truth),
            Term::Initially(it, _) => self.clause(it, truth),
            Term::And(parts) | Term::Or(parts) => {
                let [left, right] = parts
                    .each_ref()
                    .map(|part| bracketed(test, part, self.clause(part, truth)));
                format!("{left} {} {right}", connective(test, truth))
            }
            Term::Compare(comparison, parts) => {
                let comparison = if truth {
                    *comparison
                } else {
                    comparison.opposite()
                };
                let all = [
                    self.noun(&parts[0]),
                    is.trim().into(),
                    relation(comparison, parts[0].kind()).into(),
                    self.noun(&parts[1]),
                ];
                Vec::from_iter(all.into_iter().filter(|word| !word.is_empty())).join(" ")
            }
            Term::In(it, names) => format!(
                "{} {is}{}{}",
                self.noun(it),
                if truth { "" } else { "other than " },
                wording::values(names)
            ),
            Term::Like(it, pattern) => format!("{} {is}{not}like \"{pattern}\"", self.noun(it)),
            Term::IsNull(it) => format!(
                "{} {is}{}",
                self.noun(it),
                if truth { "missing" } else { "known" }
            ),
            _ => format!("it {is}{not}known to exist"),
        }
    }

    /// "the mean position of results in the next 60 days".
    pub(crate) fn noun(self, term: &Term) -> String {
        match term {
            Term::Number(number) => number.to_string(),
            Term::Days(days) => span::counted(
                Period::Milliseconds((days * relsep_core::DAY as f64) as i64),
                self.schema,
            ),
            Term::Instant(time) => spell_time(*time),
            Term::Cutoff => "the cutoff".into(),
            Term::Column(Attribute {
                path,
                table,
                column,
                ..
            }) => self.of_parent(wording::column(self.schema, table, column), path),
            Term::Key(path, table) if path.is_empty() => wording::row(self.schema, table),
            Term::Key(path, _) => wording::rows(self.schema, path, false),
            Term::Uncoded(it, _) | Term::Initially(it, _) => self.noun(it),
            Term::Aggregate(it) => format!("the {}", self.aggregate(it)),
            Term::Arithmetic(operator, parts) => {
                let [left, right] = parts.each_ref().map(|part| match part {
                    Term::Arithmetic(..) => format!("({})", self.noun(part)),
                    _ => self.noun(part),
                });
                match operator {
                    Operator::Subtract if parts[1].kind() == Type::Time => {
                        format!("the days from {right} to {left}")
                    }
                    Operator::Add => format!("{left} plus {right}"),
                    Operator::Subtract => format!("{left} minus {right}"),
                    Operator::Multiply => format!("{left} times {right}"),
                    Operator::Divide => format!("{left} divided by {right}"),
                }
            }
            test => format!(
                "whether {}",
                Self {
                    is_filter: false,
                    ..self
                }
                .clause(test, true)
            ),
        }
    }

    fn of_parent(self, name: String, path: &[Step]) -> String {
        match wording::rows(self.schema, path, false) {
            owner if path.is_empty() || name.starts_with(&owner) => name,
            owner => format!("{owner}'s {name}"),
        }
    }

    fn aggregate(self, it: &Aggregate) -> String {
        let (value, rows) = (self.noun(&it.value), self.rows(it, true));
        if it.value.kind() == Type::Test && matches!(it.function, Function::Sum | Function::Mean) {
            let what = if it.function == Function::Sum {
                "number"
            } else {
                "share"
            };
            return format!("{what} of {rows} whose {}", self.clause(&it.value, true));
        }
        match it.function {
            _ if is_of_rows(it) => format!("number of {rows}"),
            Function::Count => format!("number of {rows} whose {value} is known"),
            Function::Distinct if matches!(&it.value, Term::Key(path, _) if path.is_empty()) => {
                format!("number of different {rows}")
            }
            Function::Distinct => format!(
                "number of different {} among {rows}",
                wording::plural(&value)
            ),
            Function::Sum => format!("sum of {value} over {rows}"),
            Function::Mean => format!("mean {value} of {rows}"),
            Function::Min => format!("lowest {value} of {rows}"),
            Function::Max => format!("highest {value} of {rows}"),
            Function::Latest => format!("{value} on the latest {}", self.rows(it, false)),
        }
    }

    /// "invoices with kind sale in the last 90 days".
    fn rows(self, it: &Aggregate, many: bool) -> String {
        let filter = it.filter.as_ref().map(|filter| {
            format!(
                " with {}",
                Self {
                    is_filter: true,
                    ..self
                }
                .clause(filter, true)
            )
        });
        let window = match it.window {
            Window::Past => String::new(),
            Window::Last(length) => format!(" in the last {}", span::in_words(length, self.schema)),
            Window::Ahead => format!(" {}", self.ahead),
        };
        let way = paths::taken(self.schema, &it.path)
            .map_or(String::new(), |way| format!(" (via {way})"));
        wording::rows(self.schema, &it.path, many) + &way + &filter.unwrap_or_default() + &window
    }
}

fn is_of_rows(it: &Aggregate) -> bool {
    it.function == Function::Count && matches!(&it.value, Term::Key(path, _) if path.is_empty())
}

fn connective(test: &Term, truth: bool) -> &'static str {
    if matches!(test, Term::And(_)) == truth {
        "and"
    } else {
        "or"
    }
}

/// The `words` of a `part`, in brackets if it may have another connective than the `whole`.
fn bracketed(whole: &Term, part: &Term, words: String) -> String {
    match (whole, part) {
        (Term::And(_), Term::Or(_)) | (Term::Or(_), Term::And(_)) => format!("({words})"),
        (_, Term::Not(it)) if matches!(**it, Term::And(_) | Term::Or(_) | Term::Not(_)) => {
            format!("({words})")
        }
        _ => words,
    }
}

fn relation(comparison: Comparison, kind: Type) -> &'static str {
    match (comparison, kind) {
        (Comparison::Equal, _) => "",
        (Comparison::Unequal, _) => "other than",
        (Comparison::Less, Type::Time) => "before",
        (Comparison::AtMost, Type::Time) => "no later than",
        (Comparison::Greater, Type::Time) => "after",
        (Comparison::AtLeast, Type::Time) => "no earlier than",
        (Comparison::Less, _) => "under",
        (Comparison::AtMost, _) => "at most",
        (Comparison::Greater, _) => "over",
        (Comparison::AtLeast, _) => "at least",
    }
}
