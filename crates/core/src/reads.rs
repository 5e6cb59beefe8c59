//! The tables and columns that a line reads.

use crate::{Atom, Measure, Position, Query, Schema, Step, Subject};

impl Schema {
    /// Whether a `relation` has that `name`, or joins the table of that name.
    pub fn is_at(&self, relation: &str, name: &str) -> bool {
        relation == name
            || self
                .join(relation)
                .is_some_and(|join| join.tables().contains(&name))
    }
}

impl Subject {
    /// Each column that it reads, with its table where that is known.
    pub fn columns<'a>(&'a self, schema: &'a Schema) -> Vec<(Option<&'a str>, &'a str)> {
        self.reads(schema).columns
    }

    /// Whether it follows a join that [is at](Schema::is_at) that table or foreign key.
    pub fn joins(&self, schema: &Schema, name: &str) -> bool {
        self.reads(schema)
            .relations
            .iter()
            .any(|relation| schema.is_at(relation, name))
    }

    fn reads<'a>(&'a self, schema: &'a Schema) -> Reads<'a> {
        let own = |position: &Position| {
            schema
                .entities
                .get(position.at as usize)
                .map(String::as_str)
        };
        let mut reads = Reads {
            schema,
            columns: Vec::new(),
            relations: Vec::new(),
        };
        match self {
            Self::Rule(query) => reads.query(query),
            Self::Quantity(position, it) => reads.measure(&it.path, &it.measure, own(position)),
            Self::Attribute(_, it) => {
                reads.measure(&it.path, &Measure::Count, None);
                reads.columns.push((Some(&it.table), &it.column));
            }
        }
        reads
    }
}

struct Reads<'a> {
    schema: &'a Schema,
    columns: Vec<(Option<&'a str>, &'a str)>,
    relations: Vec<&'a str>,
}

impl<'a> Reads<'a> {
    fn query(&mut self, query: &'a Query) {
        for atom in &query.atoms {
            match atom {
                Atom::Condition(_, it) => self.columns.push((Some(&it.table), &it.column)),
                Atom::Aggregate(_, it) => self.measure(&it.path, &it.measure, None),
                Atom::Relation(name, _) => self.relations.push(name),
                Atom::Not(_, inner) => {
                    (self.relations).extend(inner.relations().into_iter().map(|it| it.0));
                }
                Atom::Compare(..) => {}
            }
        }
    }

    fn measure(&mut self, path: &'a [Step], measure: &'a Measure, own: Option<&'a str>) {
        for step in path {
            step.filter.iter().for_each(|query| self.query(query));
            self.relations
                .extend(step.edges.iter().map(|edge| &*edge.relation));
        }
        let end = |step: &Step| {
            let edge = step.edges.first()?;
            self.schema
                .join(&edge.relation)?
                .tables()
                .get(edge.to)
                .copied()
        };
        let table = path.last().map_or(own, end);
        match measure {
            Measure::Share(query) => self.query(query),
            Measure::Ratio(parts) | Measure::Difference(parts) => parts
                .iter()
                .for_each(|it| self.measure(&it.path, &it.measure, own)),
            _ => self
                .columns
                .extend(measure.column().map(|column| (table, column))),
        }
    }
}
