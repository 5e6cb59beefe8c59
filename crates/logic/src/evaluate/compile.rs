//! A formula with its names resolved against a database and its negations pushed inwards.

use hashbrown::HashMap;
use relsep_core::{Condition, Database, Kind, Relation, Sort, Test, Tuples};

use super::number::Number;
use super::tree::{Block, Node, Slot, Value};
use crate::sorts::Variables;
use crate::{Comparison, Error, Formula, Predicates, Term};

pub(super) struct Compiler<'a, 'f> {
    db: &'a Database,
    predicates: &'f Predicates,
    variables: &'f Variables<'f>,
    /// The mentions compiled so far. Those of any part of the formula are a run of them.
    mentioned: usize,
    /// The unary relations made for conditions and tables, by their text.
    made: HashMap<String, Relation>,
    blocks: usize,
}

impl<'a, 'f> Compiler<'a, 'f> {
    pub(super) fn new(
        db: &'a Database,
        predicates: &'f Predicates,
        variables: &'f Variables<'f>,
    ) -> Self {
        Self {
            db,
            predicates,
            variables,
            mentioned: 0,
            made: HashMap::new(),
            blocks: 0,
        }
    }

    fn slots(&mut self, count: usize) -> Vec<Slot> {
        self.mentioned += count;
        self.variables.mentions[self.mentioned - count..self.mentioned].to_vec()
    }

    /// The formula, or its negation unless `positive`.
    pub(super) fn node(&mut self, formula: &Formula, positive: bool) -> Result<Node<'a>, Error> {
        let join = |parts, all| {
            if all == positive {
                Node::All(parts)
            } else {
                Node::Any(parts)
            }
        };
        let atom = match formula {
            Formula::Constant(value) => return Ok(join(Vec::new(), *value)),
            Formula::Not(inner) => return self.node(inner, !positive),
            Formula::And(parts) | Formula::Or(parts) => {
                let nodes = parts.iter().map(|part| self.node(part, positive));
                let nodes = nodes.collect::<Result<_, _>>()?;
                return Ok(join(nodes, matches!(formula, Formula::And(_))));
            }
            Formula::Implies(a, b) => {
                let nodes = vec![self.node(a, !positive)?, self.node(b, positive)?];
                return Ok(join(nodes, false));
            }
            Formula::Exists(bound, body) | Formula::Forall(bound, body) => {
                let exists = matches!(formula, Formula::Exists(..));
                let (start, slots) = (self.mentioned, self.slots(bound.len()));
                let body = self.node(body, exists)?;
                let node = Node::Exists(self.block(start, slots, body));
                return Ok(if exists == positive {
                    node
                } else {
                    Node::Not(node.into())
                });
            }
            Formula::Iff(a, b) => Node::Iff([self.node(a, true)?, self.node(b, true)?].into()),
            Formula::Relation(name, args) => {
                Node::Relation(self.relation(name, args.len()), self.slots(args.len()))
            }
            Formula::Condition(_, condition) => self.condition(condition)?,
            Formula::Equal(..) => Node::Equal(self.slots(1)[0], self.slots(1)[0]),
            Formula::Distinct(args) => Node::Distinct(self.slots(args.len())),
            Formula::Compare(a, comparison, b) => {
                Node::Compare(self.value(a)?, *comparison, self.value(b)?)
            }
            Formula::Predicate(name, terms) => {
                let test = self.predicates.get(name, terms.len());
                Node::Predicate(test.map_err(Error::Formula)?.clone(), self.values(terms)?)
            }
        };
        Ok(if positive {
            atom
        } else {
            Node::Not(atom.into())
        })
    }

    /// The block that binds `slots` in `body`, whose mentions began at `start`.
    pub(super) fn block(
        &mut self,
        start: usize,
        slots: Vec<Slot>,
        body: Node<'a>,
    ) -> Box<Block<'a>> {
        let mentions = start..self.mentioned;
        self.blocks += 1;
        Block::plan(self.blocks, &slots, body, mentions, self.variables).into()
    }

    fn relation(&mut self, name: &str, arity: usize) -> Relation {
        if let Some(relation) = self.db.relation(name, arity) {
            return relation.clone();
        }
        let table = self
            .db
            .sort(name)
            .filter(|_| arity == 1 && !name.is_empty());
        let rows = || table.into_iter().flat_map(Sort::elements).collect();
        let made = self.made.entry(format!("{arity} {name}"));
        let relation = made.or_insert_with(|| Relation::new(name, Tuples::new(arity, rows())));
        relation.clone()
    }

    fn condition(&mut self, condition: &Condition) -> Result<Node<'a>, Error> {
        let (table, column) = (&condition.table, &condition.column);
        // The parser reads `t.c(x) >= 5` as a condition, but a time is a number too.
        if let Test::AtLeast(bound) | Test::Below(bound) = condition.test {
            let values = self.db.sort(table).and_then(|sort| sort.values(column));
            if values.is_some_and(|values| values.kind() == Kind::Time) {
                let comparison = match condition.test {
                    Test::AtLeast(_) => Comparison::AtLeast,
                    _ => Comparison::Less,
                };
                let bound = Value::Constant(Number::Real(bound));
                return Ok(Node::Compare(
                    self.attribute(table, column)?,
                    comparison,
                    bound,
                ));
            }
        }
        let key = format!("{condition:?}");
        if !self.made.contains_key(&key) {
            let extended = self.db.with_conditions(std::slice::from_ref(condition))?;
            let relation = extended.relations()[self.db.relations().len()].clone();
            self.made.insert(key.clone(), relation);
        }
        Ok(Node::Relation(self.made[&key].clone(), self.slots(1)))
    }

    fn attribute(&mut self, table: &str, column: &str) -> Result<Value<'a>, Error> {
        let sort = self.db.sort(table);
        match sort.and_then(|sort| Some((sort, sort.values(column)?))) {
            Some((sort, values)) if values.kind() != Kind::Category => {
                Ok(Value::Attribute(sort, values, self.slots(1)[0]))
            }
            _ => Err(Error::Data(relsep_core::Error::MissingColumn {
                table: table.into(),
                column: column.into(),
                kind: "number",
            })),
        }
    }

    fn values(&mut self, terms: &[Term]) -> Result<Vec<Value<'a>>, Error> {
        terms.iter().map(|term| self.value(term)).collect()
    }

    fn value(&mut self, term: &Term) -> Result<Value<'a>, Error> {
        Ok(match term {
            Term::Integer(value) => Value::Constant(Number::Whole(*value)),
            Term::Decimal(value) if !value.is_finite() => return Err(Error::Overflow),
            Term::Decimal(value) => Value::Constant(Number::Real(*value)),
            Term::Variable(_) => Value::Variable(self.slots(1)[0]),
            Term::Attribute { table, column, .. } => self.attribute(table, column)?,
            Term::Count(bound, body) => {
                let (start, slots) = (self.mentioned, self.slots(bound.len()));
                let body = self.node(body, true)?;
                Value::Count(self.block(start, slots, body))
            }
            Term::Aggregate(aggregator, bound, term, body) => {
                let (start, slots) = (self.mentioned, self.slots(bound.len()));
                let (value, body) = (self.value(term)?, self.node(body, true)?);
                Value::Aggregate(*aggregator, value.into(), self.block(start, slots, body))
            }
            Term::Sum(terms) => Value::Sum(self.values(terms)?),
            Term::Product(terms) => Value::Product(self.values(terms)?),
            Term::Negative(inner) => {
                Value::Product(vec![Value::Constant(Number::Whole(-1)), self.value(inner)?])
            }
        })
    }
}
