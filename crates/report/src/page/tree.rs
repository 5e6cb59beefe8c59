//! The joins of a feature, drawn as boxes. They are laid out by CSS, so that their text wraps.

use relsep_core::{Aggregate, Atom, Bound, Edge, Join, Measure, Query, Schema, Step, Test, Var};

use super::markup::{Html, all, html};
use crate::words::age;

/// Browsers stop nesting elements at a depth of some hundreds.
const DEEPEST: usize = 60;

/// A row that the query reaches.
#[derive(Default)]
struct Node {
    /// A word for how many such rows there are to be, such as "some".
    amount: String,
    name: String,
    /// The join that leads here.
    join: String,
    tests: Vec<String>,
    /// What is asked of all such rows together, such as "count >= 3".
    bound: String,
    /// Whether this stands for a row that is drawn elsewhere, and so closes a cycle.
    is_repeat: bool,
    children: Vec<Node>,
}

pub(super) fn draw(query: &Query, schema: &Schema) -> Html {
    let mut body = Body::new(query, schema);
    let table = |place: usize| schema.entities.get(place).map_or("entity", String::as_str);
    let head = body.query.head.clone().into_iter().enumerate();
    let mut roots: Vec<_> = head.map(|(at, var)| body.node(var, table(at), 0)).collect();
    while let Some(var) = body.unreached() {
        roots.push(body.node(var, "any", 0));
    }
    if matches!(&roots[..], [only] if only.children.is_empty()) {
        return Html::default();
    }
    html!(
        "<div class=\"tree\"><ul>{}</ul></div>",
        all(roots.iter().map(Node::html))
    )
}

/// One conjunction, of which each atom is drawn once.
struct Body<'a> {
    schema: &'a Schema,
    query: Query,
    drawn: Vec<bool>,
    /// The variables that have a box or are sure to get one. The place of each is its number.
    reached: Vec<Var>,
    is_tree: bool,
}

impl<'a> Body<'a> {
    fn new(query: &Query, schema: &'a Schema) -> Self {
        let query = query.folded();
        Self {
            schema,
            drawn: vec![false; query.atoms.len()],
            reached: query.head.clone(),
            is_tree: query.head.len() == 1 && query.atoms.iter().all(|a| a.vars() == query.head),
            query,
        }
    }

    /// A variable of an atom that has not been drawn.
    fn unreached(&self) -> Option<Var> {
        let atoms = self.query.atoms.iter().zip(&self.drawn);
        let mut left = atoms.filter(|(_, drawn)| !**drawn);
        left.find_map(|(atom, _)| atom.vars().first().copied())
    }

    fn name(&mut self, var: Var, table: &str) -> String {
        let known = self.reached.iter().position(|&other| other == var);
        let place = known.unwrap_or(self.reached.len());
        self.reached.extend(known.is_none().then_some(var));
        match self.is_tree {
            true => table.into(),
            false => format!("{table} #{}", place + 1),
        }
    }

    fn node(&mut self, var: Var, table: &str, depth: usize) -> Node {
        let mut node = Node {
            name: self.name(var, table),
            ..Node::default()
        };
        for index in 0..self.drawn.len() {
            if depth > DEEPEST
                || self.drawn[index]
                || !self.query.atoms[index].vars().contains(&var)
            {
                continue;
            }
            self.drawn[index] = true;
            match self.query.atoms[index].clone() {
                Atom::Relation(name, args) if args.len() == 1 => node.tests.push(name),
                Atom::Relation(name, args) => {
                    let from = args.iter().position(|&arg| arg == var).unwrap_or(0);
                    for to in (0..args.len()).filter(|&to| to != from) {
                        let edge = Edge::new(&name, args.len(), from, to);
                        node.children.push(self.neighbour(&edge, args[to], depth));
                    }
                }
                Atom::Condition(_, c) => node.tests.push(format!("{} {}", c.column, c.test)),
                Atom::Aggregate(_, aggregate) => add_aggregate(&mut node, &aggregate, self.schema),
                _ => {}
            }
        }
        node
    }

    fn neighbour(&mut self, edge: &Edge, var: Var, depth: usize) -> Node {
        let (table, is_repeat) = (table(edge, self.schema), self.reached.contains(&var));
        let mut node = match is_repeat {
            true => Node {
                amount: "the same".into(),
                name: self.name(var, table),
                is_repeat,
                ..Node::default()
            },
            false => Node {
                amount: some(std::slice::from_ref(edge), self.schema).into(),
                ..self.node(var, table, depth + 1)
            },
        };
        node.join = join(edge, self.schema);
        node
    }
}

/// Hangs the path of `aggregate` on `start`.
fn add_aggregate(start: &mut Node, aggregate: &Aggregate, schema: &Schema) {
    let (test, side, threshold): (fn(f64) -> Test, _, _) = match aggregate.bound {
        Bound::AtLeast(threshold) => (Test::AtLeast, "at least", threshold),
        Bound::Below(threshold) => (Test::Below, "less than", threshold),
    };
    let statistic = |name: &str, column: &str| format!("{name} {column} {}", test(threshold));
    let bound = match &aggregate.measure {
        Measure::Share(_) => format!("share {}%", test((threshold * 1e8).round() / 1e6)),
        Measure::Sum(column) => statistic("total", column),
        Measure::Mean(column) => statistic("mean", column),
        Measure::Min(column) => statistic("lowest", column),
        Measure::Max(column) => statistic("highest", column),
        Measure::Recency(column) => {
            let is_one = aggregate.path.iter().all(|s| is_to_one(&s.edges, schema));
            let latest = if is_one { "" } else { "latest " };
            let age = age(schema, threshold.abs());
            match (threshold < 0.0, aggregate.bound) {
                (false, _) => format!("{latest}{column} {side} {age} ago"),
                (true, Bound::AtLeast(_)) => format!("{latest}{column} at most {age} ahead"),
                (true, Bound::Below(_)) => format!("{latest}{column} more than {age} ahead"),
            }
        }
        Measure::Calendar(_) => {
            Query::unary(vec![Atom::Aggregate(0, aggregate.clone())]).describe(schema)
        }
        _ => format!("count {}", test(threshold)),
    };
    let mut chain: Vec<_> = aggregate.path.iter().map(|s| step(s, schema)).collect();
    let end = chain.last_mut().unwrap_or(start);
    if let Measure::Share(query) = &aggregate.measure {
        let mut counted = filtered(query, "in the share if", schema);
        counted.is_repeat = true;
        end.children.push(counted);
    }
    match (aggregate.path.last(), &aggregate.measure, aggregate.bound) {
        (None, ..) => end.tests.push(bound),
        (Some(last), Measure::Count, Bound::AtLeast(1.0)) => {
            end.amount = some(&last.edges, schema).into();
        }
        (_, Measure::Count, Bound::Below(1.0)) => end.amount = "no".into(),
        _ => end.bound = bound,
    }
    let hang = |child, mut parent: Node| {
        parent.children.push(child);
        parent
    };
    start.children.extend(chain.into_iter().rev().reduce(hang));
}

fn step(step: &Step, schema: &Schema) -> Node {
    let table = step.edges.first().map_or("", |edge| table(edge, schema));
    let mut node = filtered(
        step.filter.as_ref().unwrap_or(&Query::unary(vec![])),
        table,
        schema,
    );
    let joins: Vec<_> = step.edges.iter().map(|edge| join(edge, schema)).collect();
    node.join = joins.join(" or ");
    node.amount = if is_to_one(&step.edges, schema) {
        "its"
    } else {
        "each"
    }
    .into();
    if let Some(window) = step.window {
        node.tests
            .insert(0, format!("in the last {}", age(schema, window as f64)));
    }
    node
}

fn filtered(query: &Query, name: &str, schema: &Schema) -> Node {
    let mut body = Body::new(query, schema);
    let mut node = body.node(query.head[0], name, 0);
    while let Some(var) = body.unreached() {
        node.children.push(body.node(var, "any", 0));
    }
    node
}

fn table<'a>(edge: &Edge, schema: &'a Schema) -> &'a str {
    let tables = schema.join(&edge.relation).map(Join::tables);
    tables
        .and_then(|all| all.get(edge.to).copied())
        .unwrap_or("element")
}

fn is_to_one(edges: &[Edge], schema: &Schema) -> bool {
    matches!(edges, [edge]
        if edge.from == 0 && matches!(schema.join(&edge.relation), Some(Join::ForeignKey(..))))
}

fn some(edges: &[Edge], schema: &Schema) -> &'static str {
    if is_to_one(edges, schema) {
        "its"
    } else {
        "some"
    }
}

fn join(edge: &Edge, schema: &Schema) -> String {
    match schema.join(&edge.relation) {
        Some(Join::ForeignKey(table, key)) => format!("{}.{}", table.name, key.columns.join("+")),
        Some(Join::Link(table)) if edge.to < table.references.len() => {
            format!(
                "{}.{}",
                table.name,
                table.references[edge.to].columns.join("+")
            )
        }
        _ => format!(
            "{}, argument {} to {}",
            edge.relation,
            edge.from + 1,
            edge.to + 1
        ),
    }
}

impl Node {
    fn html(&self) -> Html {
        let unless_empty = |text: &str, markup: Html| all((!text.is_empty()).then_some(markup));
        let tests = self.tests.iter().map(|test| html!("<code>{}</code>", test));
        let children = all(self.children.iter().map(Self::html));
        html!(
            "<li><div class=\"node{}\"><span>{}<b>{}</b></span>{}{}{}</div>{}</li>",
            if self.is_repeat { " repeat" } else { "" },
            unless_empty(&self.amount, html!("<em>{}</em> ", self.amount)),
            self.name,
            unless_empty(&self.join, html!("<small>by {}</small>", self.join)),
            all(tests),
            unless_empty(&self.bound, html!("<strong>{}</strong>", self.bound)),
            unless_empty(&children.0, html!("<ul>{}</ul>", children)),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cycle_comes_back_to_its_first_box() {
        let edge = |var| Atom::Relation("edge".into(), vec![var, (var + 1) % 3]);
        let drawn = draw(
            &Query::unary((0..3).map(edge).collect()),
            &Schema::default(),
        )
        .0;
        assert_eq!(drawn.matches("<li>").count(), 4, "{drawn}");
        assert!(
            drawn.contains("<em>the same</em> <b>element #1</b>"),
            "{drawn}"
        );
    }
}
