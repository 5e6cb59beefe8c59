//! A question in words.

use relsep_core::{Schema, wording};

use crate::measure::{Term, Type, Window, Words};
use crate::{Forecast, span};

/// What a card answers.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Heading {
    /// "Chance that a customer has no invoice in the next 60 days".
    pub question: String,
    /// "each customer that has an invoice in the last 90 days".
    pub whom: String,
    /// "every 60 days", or "at each discharge". There is none if each entity is an event.
    pub when: Option<String>,
}

impl Forecast {
    /// How long after its cutoff a label is known: "7 days and 1 month".
    pub(crate) fn reach(&self, schema: &Schema) -> String {
        let waits = self.gap.into_iter().chain([self.within]);
        Vec::from_iter(waits.map(|it| span::counted(it, schema))).join(" and ")
    }

    /// The question in words.
    pub fn heading(&self, schema: &Schema) -> Heading {
        let (within, entity) = (
            span::in_words(self.within, schema),
            wording::row(schema, &schema.entities[0]),
        );
        let ahead = match self.gap {
            Some(gap) => format!(
                "in the {within} after the next {}",
                span::in_words(gap, schema)
            ),
            None => format!("in the next {within}"),
        };
        let (words, one, label) = (
            Words {
                schema,
                ahead: &ahead,
                is_filter: false,
            },
            wording::one(&entity),
            &self.label,
        );
        let mut question = match (label.kind(), words.predicate(label)) {
            (_, Some(predicate)) => format!("Chance that {one} {predicate}"),
            (Type::Test, _) => format!("Chance, for {one}, that {}", words.clause(label, true)),
            (kind, _) => {
                let (noun, best) = (
                    words.noun(label),
                    if kind == Type::Number {
                        "Expected"
                    } else {
                        "Likeliest"
                    },
                );
                format!(
                    "{best} {}, for {one}",
                    noun.strip_prefix("the ").unwrap_or(&noun)
                )
            }
        };
        let reads_columns = label
            .leaves()
            .iter()
            .any(|leaf| matches!(leaf, Term::Column(_)));
        if reads_columns && label.aggregates().all(|it| it.window != Window::Ahead) {
            question += &format!(", as known {} later", self.reach(schema));
        }
        let which = self
            .among
            .as_ref()
            .map(|among| match words.predicate(among) {
                Some(predicate) => format!(" that {predicate}"),
                None => format!(" for which {}", words.clause(among, true)),
            });
        let when = match &self.events {
            None => Some(format!("every {}", span::in_words(self.every, schema))),
            Some(_) if schema.cutoff.is_some() => None,
            Some(events) => {
                let (table, column) = (&events.column.table, &events.column.column);
                let is_own = schema
                    .table(table)
                    .is_some_and(|it| it.time.as_ref() == Some(column));
                let time = if is_own {
                    String::new()
                } else {
                    format!("'s {}", wording::column(schema, table, column))
                };
                Some(format!("at each {}{time}", wording::row(schema, table)))
            }
        };
        Heading {
            question,
            whom: format!("each {entity}{}", which.unwrap_or_default()),
            when,
        }
    }
}
