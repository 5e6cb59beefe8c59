//! The tables, keys and columns that a classifier reads.

use std::collections::BTreeSet;

use relsep_core::{Arrival, Atom, Classifier, Dating, Join, Measure, Query, Schema, Step, Table};
use relsep_forecast::{Cutoff, Scope, Term};

/// `schema` without what no feature of `classifier` uses, nor any of the `scopes`, nor the `label`.
pub(crate) fn of(
    classifier: &Classifier,
    schema: &Schema,
    scopes: &[Scope],
    label: Option<&Term>,
) -> Schema {
    // A line that has no points still has values and drift.
    let lines = classifier
        .scorecards()
        .iter()
        .flat_map(|card| card.lines())
        .filter(|line| line.scoring().next().is_none());
    let idle = Vec::from_iter(
        lines.filter_map(|line| line.bands.iter().find_map(|band| line.query(&band.range))),
    );
    let mut used = Used::new(schema);
    idle.iter().for_each(|query| used.example(query));
    scopes.iter().for_each(|scope| used.scope(scope));
    label.into_iter().for_each(|label| used.term(label));
    for name in schema
        .tables
        .iter()
        .filter_map(|table| table.values_of.as_ref())
    {
        let source = schema.table(&name.table).into_iter();
        for (table, key) in
            source.flat_map(|table| table.references.iter().map(move |key| (table, key)))
        {
            if key.columns == [&*name.column] {
                used.relation(&Join::ForeignKey(table, key).relation());
            }
        }
    }
    for feature in classifier.features() {
        used.example(&feature.query);
    }
    used.add_guards();
    if let Some(cutoff) = &schema.cutoff {
        used.columns.insert((Some(&cutoff.table), &cutoff.column));
    }
    let mut inputs = schema.clone();
    let tables = schema.tables.iter();
    let tables = tables.filter(|table| used.tables.contains(&*table.name));
    inputs.tables = tables.map(|table| used.part_of(table)).collect();
    inputs
}

/// Whether `query` tests or counts rows that have no time, though the task has cutoffs.
pub(crate) fn reads_undated(query: &Query, schema: &Schema) -> bool {
    let mut used = Used::new(schema);
    used.example(query);
    let is_dated = |table: &Table| match schema.entities.contains(&table.name) {
        true => (schema.cutoff.as_ref()).is_some_and(|cutoff| cutoff.table == table.name),
        false => !schema.guards(table, Arrival::FromChild).is_empty(),
    };
    let is_fixed = |&(table, column): &(Option<&str>, &str)| {
        let table = table.and_then(|table| schema.table(table));
        table
            .is_some_and(|t| !is_dated(t) && t.column(column).is_some_and(|c| c.known_at.is_none()))
    };
    let is_counted = |&(table, _): &(&str, &[String])| {
        schema.table(table).is_some_and(|table| match table.link {
            true => !table.references.iter().any(|key| {
                !schema.entities.contains(&key.table)
                    && schema.table(&key.table).is_some_and(is_dated)
            }),
            false => !is_dated(table) && !schema.entities.contains(&table.name),
        })
    };
    schema.is_timed() && (used.columns.iter().any(is_fixed) || used.keys.iter().any(is_counted))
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
    fn new(schema: &'a Schema) -> Self {
        Self {
            schema,
            tables: schema.entities.iter().map(String::as_str).collect(),
            keys: BTreeSet::new(),
            columns: BTreeSet::new(),
        }
    }

    fn example(&mut self, query: &'a Query) {
        self.query(query, self.schema.entities.first().map(String::as_str));
    }

    fn scope(&mut self, scope: &'a Scope) {
        scope.test.iter().for_each(|test| self.term(test));
        match &scope.cutoff {
            Cutoff::Given => {}
            Cutoff::End(end) => self
                .tables
                .extend(end.groups.iter().flatten().map(String::as_str)),
            Cutoff::Events(events) => {
                self.measure(&events.path, &Measure::Count, None);
                self.columns
                    .insert((Some(&events.column.table), &events.column.column));
            }
        }
    }

    fn term(&mut self, term: &'a Term) {
        self.columns
            .extend(term.columns().map(|it| (Some(&*it.table), &*it.column)));
        term.steps()
            .for_each(|step| self.measure(std::slice::from_ref(step), &Measure::Count, None));
    }

    /// Adds the parents that the rows in use take their times from.
    fn add_guards(&mut self) {
        let mut known = None;
        while known.replace(self.keys.len()) != Some(self.keys.len()) {
            for table in self
                .tables
                .clone()
                .into_iter()
                .filter_map(|name| self.schema.table(name))
            {
                for key in table
                    .references
                    .iter()
                    .filter(|key| key.dating != Dating::None)
                {
                    self.relation(&Join::ForeignKey(table, key).relation());
                }
            }
        }
    }

    /// `own` is the table of the query's free variable, if that is known.
    fn query(&mut self, query: &'a Query, own: Option<&'a str>) {
        for atom in &query.atoms {
            match atom {
                Atom::Relation(name, _) => drop(self.relation(name)),
                Atom::Condition(_, test) => {
                    self.tables.insert(&test.table);
                    self.columns.insert((Some(&test.table), &test.column));
                }
                Atom::Aggregate(var, it) => {
                    self.measure(&it.path, &it.measure, own.filter(|_| query.head == [*var]));
                }
                _ => {}
            }
        }
    }

    fn measure(&mut self, path: &'a [Step], measure: &'a Measure, own: Option<&'a str>) {
        let mut end = own;
        for step in path {
            for edge in &step.edges {
                end = self.relation(&edge.relation).get(edge.to).copied();
            }
            step.filter.iter().for_each(|inner| self.query(inner, end));
        }
        if let Measure::Share(inner) = measure {
            self.query(inner, end);
        }
        for part in measure.parts() {
            self.measure(&part.path, &part.measure, end);
        }
        self.columns
            .extend(measure.column().map(|column| (end, column)));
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
        part.time = part.time.filter(|_| self.schema.is_timed());
        part.references
            .retain(|key| self.keys.iter().any(|used| *used == (name, &key.columns)));
        let is_read = |column: &str| {
            let is_it = |&(table, used): &(Option<&str>, &str)| {
                used == column && table.is_none_or(|table| table == name)
            };
            part.time.as_deref() == Some(column) || self.columns.iter().any(is_it)
        };
        let mut kept: Vec<&str> = table
            .columns
            .iter()
            .map(|c| &*c.name)
            .filter(|c| is_read(c))
            .collect();
        // A delayed column needs its time, which may be delayed in turn.
        let mut at = 0;
        while let Some(column) = kept.get(at).and_then(|name| table.column(name)) {
            kept.extend(
                column
                    .known_at
                    .as_deref()
                    .filter(|time| !kept.contains(time)),
            );
            at += 1;
        }
        part.columns.retain(|column| kept.contains(&&*column.name));
        part
    }
}
