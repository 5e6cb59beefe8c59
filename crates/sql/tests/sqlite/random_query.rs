//! Random well-typed queries of every shape.

use fastrand::Rng;
use relsep_core::{
    Aggregate, Atom, Attribute, Band, Bound, Calendar, Classifier, Comparison, Condition, Edge,
    Feature, Join, Kind, Line, LinearClassifier, Measure, Position, Quantity, Query, Range, Schema,
    Step, Subject, Test,
};

use crate::random_data::{CATEGORIES, CODES, CONSTANTS, Data, EPOCH, FACTS, HOUR, NUMBERS};

pub(crate) struct Writer<'a> {
    rng: &'a mut Rng,
    schema: &'a Schema,
    head: Vec<&'a str>,
    /// Each relation with the table at each position, which is empty for facts.
    relations: Vec<(String, Vec<&'a str>)>,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(rng: &'a mut Rng, data: &'a Data) -> Self {
        let schema = data.db.schema();
        let (head, relations) = if schema.is_facts() {
            let relations = FACTS.map(|(name, arity)| (name.into(), vec![""; arity]));
            (vec![""; data.entities.arity()], relations.into())
        } else {
            let joins = schema.joins().map(|join| (join.relation(), join.tables()));
            (
                schema.entities.iter().map(String::as_str).collect(),
                joins.collect(),
            )
        };
        Self {
            rng,
            schema,
            head,
            relations,
        }
    }

    pub(crate) fn classifier(&mut self, classes: usize, features: usize) -> Classifier {
        let card = |_| {
            if !self.rarely(3) {
                let lines = (0..features).map(|_| self.line()).collect();
                return LinearClassifier::of_lines(lines, self.rng.i64(-2..=2).into()).unwrap();
            }
            let mut feature = |_| Feature::new(self.query(), self.rng.i64(-3..=3).into());
            let features = (0..features).map(&mut feature).collect();
            LinearClassifier::new(features, self.rng.i64(-2..=2).into())
        };
        let cards = (0..if classes == 2 { 1 } else { classes })
            .map(card)
            .collect();
        let classes = CATEGORIES[..classes].iter().map(|&c| c.into()).collect();
        Classifier::new(classes, cards, None).unwrap()
    }

    pub(crate) fn query(&mut self) -> Query {
        if self.schema.is_facts() && self.rarely(2) {
            return self.rule();
        }
        let depth = self.rng.u8(1..=3);
        let mut query = self.about(&self.head.clone(), depth);
        if self.schema.is_timed() && self.rarely(8) {
            let (part, cut) = self.pick(&[
                (Calendar::Hour, 2.0),
                (Calendar::Weekday, 7.0),
                (Calendar::Month, 4.0),
            ]);
            let bound = self.pick(&[Bound::AtLeast(cut), Bound::Below(cut)]);
            query.atoms.push(Atom::Aggregate(
                0,
                Aggregate::new(Vec::new(), Measure::Calendar(part), bound),
            ));
        }
        if !self.schema.is_facts() && self.rarely(3) {
            let at = self.rng.usize(..self.head.len());
            let (quantity, cut) = self.quantity(self.head[at]);
            let bound = self.pick(&[Bound::AtLeast(cut), Bound::Below(cut)]);
            let mut own = quantity.within(bound);
            if self.rarely(4) {
                let query = Query::unary(vec![Atom::Aggregate(0, own)]);
                own = Aggregate::new(Vec::new(), Measure::Share(query), Bound::Below(1.0));
            }
            query
                .atoms
                .truncate(if self.rarely(4) { usize::MAX } else { 0 });
            query.atoms.push(Atom::Aggregate(query.head[at], own));
        }
        query
    }

    /// A rule over facts: some joins, and then constants, comparisons and negations.
    fn rule(&mut self) -> Query {
        let mut query = Query::new((0..self.head.len() as u32).collect(), Vec::new());
        let mut vars = query.head.len() as u32;
        for _ in 0..self.rng.u8(..3) {
            let (name, arity) = self.pick(&FACTS[1..]);
            let mut args = vec![self.rng.u32(..vars)];
            args.extend(vars..vars + arity as u32 - 1);
            vars += arity as u32 - 1;
            self.rng.shuffle(&mut args);
            query.atoms.push(Atom::Relation(name.into(), args));
        }
        for _ in 0..self.rng.u8(1..3) {
            let pair = [(); 2].map(|()| self.rng.u32(..vars));
            let atom = match self.rng.u8(..3) {
                0 => self.constant_test(pair[0]),
                1 => {
                    let all = [Comparison::Different, Comparison::Less, Comparison::AtMost];
                    Atom::Compare(self.pick(&all), pair)
                }
                _ => {
                    let (name, arity) = self.pick(&FACTS);
                    let (given, mut args) = (
                        self.rng.usize(1..=arity.min(2)),
                        Vec::from_iter(0..arity as u32),
                    );
                    self.rng.shuffle(&mut args);
                    let mut atoms = vec![Atom::Relation(name.into(), args)];
                    atoms.extend(
                        (given < arity && self.rarely(2)).then(|| self.constant_test(given as u32)),
                    );
                    Atom::Not(
                        pair[..given].into(),
                        Query::new((0..given as u32).collect(), atoms),
                    )
                }
            };
            query.atoms.push(atom);
        }
        query
    }

    fn constant_test(&mut self, var: u32) -> Atom {
        let names = vec![self.pick(&CONSTANTS).into()];
        let tests = [
            Test::In(names.clone()),
            Test::NotIn(names),
            Test::AtLeast(2.5),
            Test::Below(2.5),
        ];
        Atom::Condition(var, Condition::on_constant(self.pick(&tests)))
    }

    fn line(&mut self) -> Line {
        let (at, of) = (self.rng.usize(..self.head.len()), self.head.len() as u32);
        let (position, table) = (Position { at: at as u32, of }, self.head[at]);
        let cut = |cut: f64, width: f64| {
            let cuts = [None, Some(cut), Some(cut + width), None];
            Vec::from_iter(cuts.windows(2).map(|ends| Range::Between(ends[0], ends[1])))
        };
        let (subject, mut ranges) = match self.rng.u8(..6) {
            0 => {
                let sides = [true, false].map(Range::Holds);
                (
                    Subject::Rule(self.query()),
                    sides[..if of == 1 { 2 } else { 1 }].into(),
                )
            }
            1 if !self.schema.is_facts() => {
                let steps = self.pick(&[0, 0, 1, 1, 2]);
                let (path, table) = self.path(table, steps, 0);
                let listed = |names: &[&str]| {
                    vec![
                        Range::In(names.iter().map(|&name| name.into()).collect()),
                        Range::Other,
                    ]
                };
                let (column, kind, ranges) = self.pick(&[
                    ("n", Kind::Number, cut(0.0, 0.2)),
                    (
                        "since",
                        Kind::Time,
                        cut((EPOCH + HOUR) as f64, 2.0 * HOUR as f64),
                    ),
                    ("Group", Kind::Category, listed(&CATEGORIES[2..])),
                    ("code", Kind::Category, listed(&CODES[..1])),
                ]);
                let (table, column) = (table.into(), column.into());
                (
                    Subject::Attribute(
                        position,
                        Attribute {
                            path,
                            table,
                            column,
                            kind,
                        },
                    ),
                    ranges,
                )
            }
            2 if self.schema.is_timed() && self.rarely(4) => {
                let hour = Quantity::new(Vec::new(), Measure::Calendar(Calendar::Hour));
                (Subject::Quantity(position, hour), cut(1.0, 2.0))
            }
            _ => {
                let (quantity, threshold) = self.quantity(table);
                (
                    Subject::Quantity(position, quantity),
                    cut(threshold, threshold.abs().max(0.25)),
                )
            }
        };
        if !matches!(subject, Subject::Rule(_)) {
            if self.rarely(8) {
                ranges = vec![Range::Between(None, None)];
            }
            ranges.push(Range::Missing);
        }
        let band = |range| Band::new(range, self.rng.i64(-3..=3).into());
        Line::new(subject, ranges.into_iter().map(band).collect())
    }

    /// A quantity of an entity, and a threshold that suits it.
    fn quantity(&mut self, table: &'a str) -> (Quantity, f64) {
        if self.schema.is_facts() || !self.rarely(3) {
            return self.part(table);
        }
        let parts = Box::new([self.part(table).0, self.part(table).0]);
        let measure = self.pick(&[Measure::Ratio(parts.clone()), Measure::Difference(parts)]);
        (
            Quantity::new(Vec::new(), measure),
            self.pick(&[0.0, 0.5, 1.0]),
        )
    }

    /// An extreme in a window of the rows that share a parent, which has a plan of its own.
    fn through_hub(&mut self, table: &str) -> Option<(Quantity, f64)> {
        let is_key =
            |edge: &Edge| matches!(self.schema.join(&edge.relation), Some(Join::ForeignKey(..)));
        let mut paths = Vec::new();
        for (up, hub) in self.edges(table) {
            for (down, _) in self.edges(hub) {
                if (up.from, down.from) == (0, 1) && is_key(&up) && is_key(&down) {
                    paths.push([up.clone(), down].map(|edge| Step::new(vec![edge])));
                }
            }
        }
        let mut path = self.rng.choice(paths)?;
        path[1].window = Some(self.pick(&[1, 2, 3, 24]) * HOUR);
        let (measure, threshold) = self.pick(&[
            (Measure::Max("n".into()), 0.1),
            (Measure::Min("n".into()), 0.0),
            (Measure::Tenure("since".into()), 2.0 * HOUR as f64),
        ]);
        Some((Quantity::new(path.into(), measure), threshold))
    }

    fn part(&mut self, table: &'a str) -> (Quantity, f64) {
        if self.schema.is_timed()
            && self.rarely(5)
            && let Some(found) = self.through_hub(table)
        {
            return found;
        }
        let (steps, depth) = (self.pick(&[0, 1, 1, 2, 2, 2, 3]), self.pick(&[0, 0, 1]));
        let (path, table) = self.path(table, steps, depth);
        let is_dated = self.schema.table(table).is_some_and(|t| t.time.is_some());
        let (measure, threshold) = match self.rng.u8(..6) {
            0 | 1 if is_dated && self.schema.is_timed() && steps > 0 => (
                Measure::Last("n".into(), self.pick(&[1, 2])),
                self.pick(&NUMBERS),
            ),
            2 if !self.schema.is_facts() => {
                let column = self.pick(&["Group", "Group", "flag", "code"]);
                (Measure::Distinct(column.into()), self.pick(&[1.0, 2.0]))
            }
            _ => self.measure(table, depth),
        };
        (Quantity::new(path, measure), threshold)
    }

    fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())].clone()
    }

    fn rarely(&mut self, one_in: u8) -> bool {
        self.rng.u8(..one_in) == 0
    }

    fn about(&mut self, head: &[&'a str], depth: u8) -> Query {
        let mut sorts = head.to_vec();
        let mut atoms = Vec::new();
        if depth > 0 && self.rarely(4) {
            for _ in 0..self.pick(&[1, 2, 2, 3, 3, 4, 7]) {
                atoms.push(self.relation(&mut sorts));
            }
        }
        for _ in 0..self.pick(&[1, 1, 1, 2]) - usize::from(!atoms.is_empty()) {
            let var = self.rng.usize(..sorts.len());
            atoms.push(if depth > 0 && !self.rarely(4) {
                Atom::Aggregate(var as u32, self.aggregate(sorts[var], depth - 1))
            } else {
                self.condition(var as u32, sorts[var])
            });
        }
        let mut vars: Vec<u32> = (0..head.len() as u32).collect();
        if head.len() == 2 && head[0] == head[1] && !head[0].is_empty() && self.rarely(10) {
            vars[1] = 0;
            atoms.push(self.condition(1, head[1]));
        }
        Query::new(vars, atoms)
    }

    fn relation(&mut self, sorts: &mut Vec<&'a str>) -> Atom {
        let (name, tables) = self.pick(&self.relations.clone());
        let var = |table: &'a str| {
            let known: Vec<_> = (0..sorts.len()).filter(|&v| sorts[v] == table).collect();
            if known.is_empty() || self.rarely(3) {
                sorts.push(table);
                return sorts.len() as u32 - 1;
            }
            self.pick(&known) as u32
        };
        Atom::Relation(name, tables.into_iter().map(var).collect())
    }

    fn condition(&mut self, var: u32, table: &str) -> Atom {
        if self.schema.is_facts() {
            return Atom::Relation("red".into(), vec![var]);
        }
        let names = CATEGORIES[self.rng.usize(..4)..].iter().take(2);
        let names: Vec<String> = names.map(|&name| name.into()).collect();
        let (number, time) = (self.pick(&NUMBERS), EPOCH + self.rng.i64(1..6) * HOUR);
        let any = self.pick(&["n", "Group", "cutoff", "flag", "code"]);
        let (flag, code) = (self.pick(&["no", "yes"]), self.pick(&CODES));
        let words = self.pick(&[&["ok"][..], &["v2", "007"], &["s", "e"]]);
        let (column, test) = self.pick(&[
            (
                "note",
                Test::Mentions(words.iter().map(|&word| word.into()).collect()),
            ),
            ("Group", Test::In(names.clone())),
            ("Group", Test::NotIn(names)),
            ("flag", Test::In(vec![flag.into()])),
            ("code", Test::NotIn(vec![code.into()])),
            ("n", Test::AtLeast(number)),
            ("n", Test::Below(number)),
            ("cutoff", Test::Since(time)),
            ("since", Test::Before(time)),
            (any, Test::Null),
            (any, Test::NotNull),
        ]);
        Atom::Condition(var, Condition::new(table, column, test))
    }

    /// Each edge that leaves `table`, with the table that it reaches.
    fn edges(&self, table: &str) -> Vec<(Edge, &'a str)> {
        let mut edges = Vec::new();
        for (name, tables) in &self.relations {
            let arity = tables.len();
            for from in (0..arity).filter(|&from| tables[from] == table) {
                let others = (0..arity).filter(|&to| to != from);
                edges.extend(others.map(|to| (Edge::new(name, arity, from, to), tables[to])));
            }
        }
        edges
    }

    fn aggregate(&mut self, table: &'a str, depth: u8) -> Aggregate {
        let steps = self.pick(&[0, 1, 1, 1, 1, 2, 2, 2, 3, 4]);
        let (path, table) = self.path(table, steps, depth);
        let (measure, threshold) = self.measure(table, depth);
        let bound = self.pick(&[Bound::AtLeast(threshold), Bound::Below(threshold)]);
        Aggregate::new(path, measure, bound)
    }

    /// A path from `table`, and the table at its end.
    fn path(&mut self, mut table: &'a str, steps: usize, depth: u8) -> (Vec<Step>, &'a str) {
        let timed = self.schema.is_timed();
        let mut path = Vec::new();
        for _ in 0..steps {
            let mut edges = self.edges(table);
            let (edge, reached) = self.pick(&edges);
            let mut step = Step::new(vec![edge]);
            if self.rarely(6) {
                edges.retain(|(_, other)| *other == reached);
                step.edges.push(self.pick(&edges).0);
            }
            table = reached;
            let dated = self.schema.table(table).is_some_and(|t| t.time.is_some());
            if timed && self.rarely(if dated { 3 } else { 8 }) {
                step.window = Some(self.pick(&[1, 2, 3, 4, 24]) * HOUR);
            }
            step.filter = self.rarely(3).then(|| self.about(&[table], depth));
            path.push(step);
        }
        (path, table)
    }

    /// A measure of rows of `table`, and a threshold that suits it.
    fn measure(&mut self, table: &'a str, depth: u8) -> (Measure, f64) {
        let number = || String::from("n");
        match self.rng.u8(..12) {
            0 | 1 => (
                Measure::Share(self.about(&[table], depth)),
                self.pick(&[0.0, 0.25, 0.5, 1.0]),
            ),
            _ if self.schema.is_facts() => (Measure::Count, self.pick(&[1.0, 2.0, 5.0])),
            2 => (
                Measure::Sum(number()),
                self.pick(&[-0.5, 0.0, 0.1, 0.3, 2.0]),
            ),
            3 => (Measure::Mean(number()), self.pick(&[0.0, 0.1, 0.15])),
            4 => (Measure::Min(number()), self.pick(&NUMBERS)),
            5 => (Measure::Max(number()), self.pick(&NUMBERS)),
            8 => (
                Measure::Length("note".into()),
                self.pick(&[3.0, 9.0, 11.0, 12.0]),
            ),
            6 | 7 if self.schema.is_timed() => {
                let column = self.pick(&["since", "cutoff"]).into();
                (
                    self.pick(&[Measure::Recency, Measure::Tenure])(column),
                    self.pick(&[0.0, 1.0, 2.0, 2.5]) * HOUR as f64,
                )
            }
            _ => (Measure::Count, self.pick(&[1.0, 1.0, 2.0, 3.0])),
        }
    }
}
