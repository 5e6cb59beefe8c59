//! The tables, keys and columns that a classifier reads.

use std::collections::BTreeSet;

use relsep_core::{Atom, Classifier, Join, Measure, Query, Schema, Table};

/// `schema` without what no feature of `classifier` uses.
pub(crate) fn of(classifier: &Classifier, schema: &Schema) -> Schema {
    let mut used = Used {
        schema,
        tables: schema.entities.iter().map(String::as_str).collect(),
        keys: BTreeSet::new(),
        columns: BTreeSet::new(),
    };
    for feature in classifier.features() {
        used.query(&feature.query, None);
    }
    if let Some(cutoff) = &schema.cutoff {
        used.columns.insert((Some(&cutoff.table), &cutoff.column));
    }
    let mut inputs = schema.clone();
    let tables = schema.tables.iter();
    let tables = tables.filter(|table| used.tables.contains(&*table.name));
    inputs.tables = tables.map(|table| used.part_of(table)).collect();
    inputs
}

struct Used<'a> {
    schema: &'a Schema,
    tables: BTreeSet<&'a str>,
    /// Each foreign key, as its table and columns.
    keys: BTreeSet<(&'a str, &'a [String])>,
    /// Each attribute, with its table where the query tells it.
    columns: BTreeSet<(Option<&'a str>, &'a str)>,
}

impl<'a> Used<'a> {
    /// `own` is the table of the query's free variable, if that is known.
    fn query(&mut self, query: &'a Query, own: Option<&'a str>) {
        for atom in &query.atoms {
            match atom {
                Atom::Relation(name, _) => drop(self.relation(name)),
                Atom::Condition(_, test) => {
                    self.tables.insert(&test.table);
                    self.columns.insert((Some(&test.table), &test.column));
                }
                Atom::Aggregate(var, aggregate) => {
                    let mut end = own.filter(|_| query.head == [*var]);
                    for step in &aggregate.path {
                        for edge in &step.edges {
                            end = self.relation(&edge.relation).get(edge.to).copied();
                        }
                        step.filter.iter().for_each(|inner| self.query(inner, end));
                    }
                    match &aggregate.measure {
                        Measure::Share(inner) => self.query(inner, end),
                        Measure::Sum(column)
                        | Measure::Mean(column)
                        | Measure::Min(column)
                        | Measure::Max(column)
                        | Measure::Recency(column) => _ = self.columns.insert((end, column)),
                        _ => {}
                    }
                }
                _ => {}
            }
        }
    }

    /// Notes a join, and gives the table at each of its positions.
    fn relation(&mut self, name: &str) -> Vec<&'a str> {
        let Some(join) = self.schema.join(name) else {
            return Vec::new();
        };
        let (table, keys) = match join {
            Join::ForeignKey(table, key) => (table, std::slice::from_ref(key)),
            Join::Link(table) => (table, &table.references[..]),
        };
        self.tables.insert(&table.name);
        // The same columns may refer to two tables, and the relation's name depends on both.
        for key in &table.references {
            if keys.iter().any(|used| used.columns == key.columns) {
                self.tables.insert(&key.table);
                self.keys.insert((&table.name, &key.columns));
            }
        }
        join.tables()
    }

    fn part_of(&self, table: &'a Table) -> Table {
        let (name, mut part) = (&*table.name, table.clone());
        part.time = part.time.filter(|_| self.schema.cutoff.is_some());
        part.references
            .retain(|key| self.keys.iter().any(|used| *used == (name, &key.columns)));
        part.columns.retain(|column| {
            let is_it = |&(table, used): &(Option<&str>, &str)| {
                used == column.name && table.is_none_or(|table| table == name)
            };
            part.time.as_ref() == Some(&column.name) || self.columns.iter().any(is_it)
        });
        part
    }
}
