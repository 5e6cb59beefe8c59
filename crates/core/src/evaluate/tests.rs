//! The evaluator against the definitions, on small random databases and queries.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::visible::is_visible;
use crate::*;

/// Tables `a`, `b` and `c`, of which `a` has the cutoff, with cycles and a ternary link.
pub(super) fn database(rng: &mut Rng, cutoff: bool) -> Database {
    let len = 4;
    let mut schema = Schema::default();
    let mut rows = Vec::new();
    for (name, parents) in [("a", "b"), ("b", "c"), ("c", "ac"), ("l", "abc")] {
        let mut table = Table::new(name);
        table.link = name == "l";
        let key = |parent: char| Reference::new(vec![format!("{parent}_id")], parent);
        table.references = parents.chars().map(key).collect();
        let mut values = Vec::new();
        if !table.link {
            table.columns = vec![
                Column::new("x", Kind::Number),
                Column::new("t", Kind::Time),
                Column::new("k", Kind::Category),
            ];
            table.time = (rng.u8(..3) > 0).then(|| "t".into());
            table.columns[0].known_at = (rng.u8(..3) == 0).then(|| "t".into());
            table.columns[0]
                .special
                .extend((rng.u8(..4) == 0).then_some(-1.0));
            table.columns[2].known_at = (rng.u8(..3) == 0).then(|| "t".into());
            table.columns[1].period = (rng.u8(..4) == 0).then_some(Period::Milliseconds(2));
            let numbers = (0..len).map(|_| [f64::NAN, -1.0, 0.0, 2.0][rng.usize(..4)]);
            values.push(Values::Number(numbers.collect()));
            // Parents that are mostly older than their children reach the stored summaries.
            let shift = if name == "c" { 3 } else { 0 };
            let times = (0..len).map(|_| [NEVER, 3, 4, 5, 6, 6][rng.usize(..6)] - shift);
            values.push(Values::Time(
                times.map(|t| if t > 9 { NEVER } else { t }).collect(),
            ));
            values.push(Values::Category {
                codes: (0..len).map(|_| [NULL, 0, 1, 2][rng.usize(..4)]).collect(),
                names: ["a", "b C", "é"].map(String::from).into(),
            });
        }
        let mut parent = |_| [NULL, 0, 1, 1, 2, 3][rng.usize(..6)];
        let parents = parents.chars().map(|_| (0..len).map(&mut parent).collect());
        rows.push(Rows::new(Names::numbered(len), values, parents.collect()));
        schema.tables.push(table);
    }
    schema.entities = vec!["a".into()];
    schema.cutoff = cutoff.then(|| ColumnName {
        table: "a".into(),
        column: "t".into(),
    });
    Database::from_tables(schema, rows).unwrap()
}

/// An edge from `table`, with the table at each position.
fn edge<'a>(rng: &mut Rng, db: &'a Database, table: &str) -> (Edge, Vec<&'a str>) {
    loop {
        let join = rng.choice(db.schema().joins().collect::<Vec<_>>()).unwrap();
        let tables = join.tables();
        let (from, to) = (rng.usize(..tables.len()), rng.usize(..tables.len()));
        if from != to && tables[from] == table {
            return (Edge::new(join.relation(), tables.len(), from, to), tables);
        }
    }
}

/// A query about an example of `a`, which may have what no other row has.
pub(super) fn feature(rng: &mut Rng, db: &Database, depth: u8) -> Query {
    if rng.bool() {
        return query(rng, db, "a", depth);
    }
    let own = quantity(rng, db, depth - 2).within(bound(rng));
    let own = Query::unary(vec![Atom::Aggregate(0, own)]);
    if rng.u8(..4) > 0 {
        return own;
    }
    let negated = Aggregate::new(Vec::new(), Measure::Share(own), Bound::Below(1.0));
    Query::unary(vec![Atom::Aggregate(0, negated)])
}

/// A quantity of an example of `a`.
pub(super) fn quantity(rng: &mut Rng, db: &Database, depth: u8) -> Quantity {
    let kind = rng.u8(..4);
    let mut part = || {
        let (path, table) = path(rng, db, "a", depth);
        let is_dated = db.schema().is_timed() && db.schema().table(table).unwrap().time.is_some();
        let measure = match rng.u8(..4) {
            0 | 1 if is_dated && !path.is_empty() => Measure::Last("x".into(), rng.usize(1..3)),
            2 => Measure::Distinct("k".into()),
            _ => measure(rng, db, table, depth),
        };
        Quantity::new(path, measure)
    };
    match kind {
        0 => Quantity::new(Vec::new(), Measure::Ratio([part(), part()].into())),
        1 => Quantity::new(Vec::new(), Measure::Difference([part(), part()].into())),
        _ => part(),
    }
}

pub(super) fn query<'a>(rng: &mut Rng, db: &'a Database, table: &'a str, depth: u8) -> Query {
    let mut vars = vec![table];
    let mut atoms = Vec::new();
    for _ in 0..rng.u8(1..=1 + depth) {
        let var = rng.usize(..vars.len());
        match rng.u8(..if depth == 0 { 1 } else { 4 }) {
            0 => {
                let test = [Test::AtLeast(0.0), Test::Below(1.0), Test::NotNull];
                let condition = Condition::new(vars[var], "x", rng.choice(test).unwrap());
                atoms.push(Atom::Condition(var as Var, condition));
            }
            1 | 2 if vars.len() < 3 => {
                let (edge, tables) = edge(rng, db, vars[var]);
                let mut arg = |at: usize| match vars.iter().position(|t| *t == tables[at]) {
                    _ if at == edge.from && rng.u8(..8) > 0 => var as Var,
                    Some(old) if rng.u8(..3) == 0 => old as Var,
                    _ => {
                        vars.push(tables[at]);
                        vars.len() as Var - 1
                    }
                };
                let args = (0..edge.arity).map(&mut arg).collect();
                atoms.push(Atom::Relation(edge.relation, args));
            }
            _ => atoms.push(Atom::Aggregate(
                var as Var,
                aggregate(rng, db, vars[var], depth - 1),
            )),
        }
    }
    Query::unary(atoms)
}

fn aggregate(rng: &mut Rng, db: &Database, table: &str, depth: u8) -> Aggregate {
    let (path, table) = path(rng, db, table, depth);
    Aggregate::new(path, measure(rng, db, table, depth), bound(rng))
}

/// A path from `table`, and the table at its end.
fn path<'a>(
    rng: &mut Rng,
    db: &'a Database,
    mut table: &'a str,
    depth: u8,
) -> (Vec<Step>, &'a str) {
    let dated = db.schema().cutoff.is_some();
    let mut path = Vec::new();
    for _ in 0..[0, 1, 1, 2, 2, 3][rng.usize(..6)] {
        let (first, tables) = edge(rng, db, table);
        let (second, others) = edge(rng, db, table);
        table = tables[first.to];
        let mut step = Step::new(vec![first]);
        step.edges
            .extend((others[second.to] == table && rng.bool()).then_some(second));
        step.window = (dated && rng.u8(..4) == 0).then(|| rng.i64(1..5));
        step.filter = (rng.u8(..3) == 0).then(|| query(rng, db, table, depth));
        path.push(step);
    }
    (path, table)
}

fn measure(rng: &mut Rng, db: &Database, table: &str, depth: u8) -> Measure {
    let dated = db.schema().cutoff.is_some();
    match rng.u8(..10) {
        0 => Measure::Share(query(rng, db, table, depth)),
        1 => Measure::Sum("x".into()),
        2 => Measure::Mean("x".into()),
        3 => Measure::Min("x".into()),
        4 => Measure::Max("x".into()),
        5 if dated => Measure::Recency("t".into()),
        6 if dated => Measure::Tenure("t".into()),
        7 => Measure::Length("k".into()),
        _ => Measure::Count,
    }
}

fn bound(rng: &mut Rng) -> Bound {
    let threshold = [0.0, 0.5, 1.0, 2.0][rng.usize(..4)];
    [Bound::AtLeast, Bound::Below][rng.usize(..2)](threshold)
}

/// Whether the time that a column waits for has passed, with all of its period.
fn is_known(db: &Database, element: Element, column: &str, cutoff: Option<Time>) -> bool {
    let sort = &db.sorts()[db.sort_of(element)];
    let table = db.schema().table(sort.name()).unwrap();
    let delay = table.column(column).unwrap().known_at.as_ref().zip(cutoff);
    delay.is_none_or(|(time, cutoff)| {
        let start = sort
            .values(time)
            .unwrap()
            .number(sort.row(element).unwrap());
        start + table.column(time).unwrap().period.map_or(1.0, |_| 2.0) <= cutoff as f64
    })
}

/// Tries every assignment of the variables.
fn holds(db: &Database, query: &Query, values: &mut Vec<Element>, cutoff: Option<Time>) -> bool {
    let last = values.len() as Var - 1;
    let mut due = query
        .atoms
        .iter()
        .filter(|a| a.vars().iter().max() == Some(&last));
    let value = |var: &Var| values[*var as usize];
    let sound = due.all(|atom| match atom {
        Atom::Relation(name, args) => {
            let tuple: Vec<_> = args.iter().map(value).collect();
            db.relation(name, args.len()).unwrap().contains(&tuple)
        }
        Atom::Condition(var, condition) => {
            let (sort, rows) = db.rows_where(condition).unwrap();
            let is_known = || is_known(db, value(var), &condition.column, cutoff);
            sort.row(value(var))
                .is_some_and(|row| rows.contains(row) && is_known())
        }
        Atom::Aggregate(var, aggregate) => is_within(db, aggregate, value(var), cutoff),
        Atom::Not(..) | Atom::Compare(..) => unreachable!("these queries are of tables"),
    });
    if !sound
        || query
            .atoms
            .iter()
            .flat_map(Atom::vars)
            .all(|&var| var <= last)
    {
        return sound;
    }
    let mut visible = (0..db.size() as Element).filter(|&e| is_visible(db.time(e), cutoff));
    visible.any(|element| {
        values.push(element);
        let found = holds(db, query, values, cutoff);
        values.pop();
        found
    })
}

fn is_within(db: &Database, aggregate: &Aggregate, start: Element, cutoff: Option<Time>) -> bool {
    let value = value(db, aggregate, start, cutoff);
    match aggregate.bound {
        Bound::AtLeast(threshold) => value >= threshold - aggregate.measure.slack(threshold),
        Bound::Below(threshold) => value < threshold - aggregate.measure.slack(threshold),
    }
}

/// Lists every walk.
fn value(db: &Database, aggregate: &Aggregate, start: Element, cutoff: Option<Time>) -> f64 {
    let mut ends = vec![start];
    for step in &aggregate.path {
        let mut next = Vec::new();
        for (row, edge) in ends
            .iter()
            .flat_map(|row| step.edges.iter().map(move |e| (row, e)))
        {
            for tuple in db
                .relation(&edge.relation, edge.arity)
                .unwrap()
                .tuples()
                .iter()
            {
                let seen = |at: usize| at == edge.from || is_visible(db.time(tuple[at]), cutoff);
                let (end, time) = (tuple[edge.to], db.time(tuple[edge.to]));
                let follows = tuple[edge.from] == *row
                    && (0..edge.arity).all(seen)
                    && step
                        .window
                        .is_none_or(|w| time != Time::MIN && cutoff.unwrap() - time <= w)
                    && step
                        .filter
                        .iter()
                        .all(|q| holds(db, q, &mut vec![end], cutoff));
                next.extend(follows.then_some(end));
            }
        }
        ends = next;
    }
    let cells = |column: &str| {
        let known = ends
            .iter()
            .filter(|&&end| is_known(db, end, column, cutoff));
        Vec::from_iter(known.map(|&end| {
            let sort = &db.sorts()[db.sort_of(end)];
            (
                end,
                sort,
                sort.values(column).unwrap(),
                sort.row(end).unwrap(),
            )
        }))
    };
    let dated = |column: &str| {
        Vec::from_iter(
            cells(column)
                .into_iter()
                .filter_map(|(end, sort, values, row)| {
                    let (x, special) =
                        (values.number(row), db.schema().special(sort.name(), column));
                    (!x.is_nan() && !special.contains(&x)).then_some((db.time(end), x))
                }),
        )
    };
    let numbers = |column: &str| Vec::from_iter(dated(column).into_iter().map(|it| it.1));
    let texts = |column: &str| {
        BTreeSet::from_iter(cells(column).into_iter().filter_map(
            |(.., values, row)| match values {
                Values::Category { codes, names } => names.get(codes[row] as usize),
                _ => None,
            },
        ))
    };
    let part = |it: &Quantity| value(db, &it.within(aggregate.bound), start, cutoff);
    let least = |column| numbers(column).into_iter().fold(f64::NAN, f64::min);
    let greatest = |column| numbers(column).into_iter().fold(f64::NAN, f64::max);
    match &aggregate.measure {
        Measure::Count => ends.len() as f64,
        Measure::Share(query) => {
            let hits = ends
                .iter()
                .filter(|&&end| holds(db, query, &mut vec![end], cutoff));
            hits.count() as f64 / ends.len() as f64
        }
        Measure::Sum(c) => numbers(c).iter().sum(),
        Measure::Mean(c) => numbers(c).iter().sum::<f64>() / numbers(c).len() as f64,
        Measure::Min(c) => least(c),
        Measure::Max(c) => greatest(c),
        Measure::Calendar(_) => unreachable!("no random query has one"),
        Measure::Recency(_) | Measure::Tenure(_) if cutoff == Some(Time::MIN) => f64::NAN,
        Measure::Recency(c) => cutoff.unwrap() as f64 - greatest(c),
        Measure::Tenure(c) => cutoff.unwrap() as f64 - least(c),
        Measure::Last(c, times) => {
            let all = dated(c);
            let later = |time| BTreeSet::from_iter(all.iter().map(|it| it.0).filter(|&t| t > time));
            let last = Vec::from_iter(all.iter().filter(|it| later(it.0).len() < *times));
            last.iter().map(|it| it.1).sum::<f64>() / last.len() as f64
        }
        Measure::Distinct(c) => texts(c).len() as f64,
        Measure::Length(c) => texts(c)
            .iter()
            .map(|text| text.chars().count() as f64)
            .fold(f64::NAN, f64::max),
        Measure::Ratio(parts) if part(&parts[1]) == 0.0 => f64::NAN,
        Measure::Ratio(parts) => part(&parts[0]) / part(&parts[1]),
        Measure::Difference(parts) => part(&parts[0]) - part(&parts[1]),
    }
}

#[test]
fn agrees_with_the_definitions() {
    let mut rng = Rng::with_seed(3);
    let mut mixed = 0;
    for case in 0..9000 {
        let db = database(&mut rng, case % 3 > 0);
        let query = feature(&mut rng, &db, 3);
        let entities = Tuples::new(1, db.sort("a").unwrap().elements().collect());
        let expected = BitSet::from_fn(entities.len(), |i| {
            let entity = entities.get(i);
            holds(&db, &query, &mut entity.to_vec(), db.cutoff(entity))
        });
        let found = query.evaluate(&db, &entities).unwrap();
        assert_eq!(found, expected, "case {case}: {}", query.rule());
        assert!(!query.describe(db.schema()).is_empty());
        mixed += usize::from(!found.is_empty() && found.count() < entities.len());
    }
    assert!(mixed > 1000, "only {mixed} queries tell entities apart");
}

#[test]
fn values_agree_with_the_definitions() {
    let mut rng = Rng::with_seed(4);
    let mut present = 0;
    for case in 0..6000 {
        let db = database(&mut rng, case % 3 > 0);
        let quantity = quantity(&mut rng, &db, 0);
        let aggregate = quantity.within(Bound::AtLeast(0.0));
        let entities = Tuples::new(1, db.sort("a").unwrap().elements().collect());
        let subject = Subject::Quantity(Position { at: 0, of: 1 }, quantity);
        for (entity, found) in entities.iter().zip(subject.values(&db, &entities).unwrap()) {
            let expected = value(&db, &aggregate, entity[0], db.cutoff(entity));
            let is_same = (found - expected).abs() < 1e-12 || (found.is_nan() && expected.is_nan());
            assert!(is_same, "case {case}: {found} for {expected}");
            present += usize::from(found.abs() > 0.0);
        }
    }
    assert!(present > 2000, "only {present} values are not 0");
}

fn line(rng: &mut Rng, db: &Database, of: Var) -> Line {
    let position = Position {
        at: rng.u32(..of),
        of,
    };
    let cuts = [None, Some(0.0), Some(1.0), Some(3.5), None];
    let mut ranges = Vec::from_iter(cuts.windows(2).map(|ends| Range::Between(ends[0], ends[1])));
    let subject = match rng.u8(..4) {
        0 if of == 1 => {
            let bands = [true, false].map(|holds| Band::new(Range::Holds(holds), 1.into()));
            return Line::new(Subject::Rule(feature(rng, db, 2)), bands.into());
        }
        0 | 1 => Subject::Quantity(position, quantity(rng, db, 0)),
        _ => {
            let (path, table) = path(rng, db, "a", 0);
            let (column, kind) = [
                ("x", Kind::Number),
                ("t", Kind::Time),
                ("k", Kind::Category),
            ][rng.usize(..3)];
            if kind == Kind::Category {
                ranges = vec![Range::In(vec!["a".into(), "new".into()]), Range::Other];
            }
            let (table, column) = (table.into(), column.into());
            Subject::Attribute(
                position,
                Attribute {
                    path,
                    table,
                    column,
                    kind,
                },
            )
        }
    };
    if rng.u8(..4) == 0 {
        ranges = vec![Range::Between(None, None)];
    }
    ranges.push(Range::Missing);
    let band = |range| Band::new(range, rng.i64(0..4).into());
    Line::new(subject, ranges.into_iter().map(band).collect())
}

#[test]
fn a_line_has_the_answers_of_its_queries() {
    let mut rng = Rng::with_seed(7);
    let mut mixed = 0;
    for case in 0..2000 {
        let (db, of) = (database(&mut rng, case % 3 > 0), rng.u32(1..3));
        let mut schema = db.schema().clone();
        schema.entities = vec!["a".into(); of as usize];
        let db = db.with_schema(schema).unwrap();
        let rows = db.sort("a").unwrap().elements();
        let tuples = Tuples::new(
            of as usize,
            (0..6 * of).map(|_| rng.u32(rows.clone())).collect(),
        );
        let lines = vec![line(&mut rng, &db, of), line(&mut rng, &db, of)];
        let model = Classifier::of_amount(LinearClassifier::of_lines(lines, 0.into()).unwrap(), 0);
        let expected = Vec::from_iter(
            model
                .features()
                .map(|it| it.query.evaluate(&db, &tuples).unwrap()),
        );
        assert_eq!(model.truth(&db, &tuples).unwrap(), expected, "case {case}");
        mixed += expected
            .iter()
            .filter(|set| (1..tuples.len()).contains(&set.count()))
            .count();
    }
    assert!(mixed > 2000, "only {mixed} bands tell tuples apart");
}

#[test]
fn bands_that_overlap_are_refused() {
    let card = |kind, ranges: [Range; 2]| {
        let (table, column) = ("a".into(), "x".into());
        let attribute = Attribute {
            path: Vec::new(),
            table,
            column,
            kind,
        };
        let subject = Subject::Attribute(Position { at: 0, of: 1 }, attribute);
        let bands = ranges.map(|range| Band::new(range, 1.into()));
        LinearClassifier::of_lines(vec![Line::new(subject, bands.into())], 0.into())
    };
    let (low, listed) = (Range::Between(None, Some(2.0)), Range::In(vec!["u".into()]));
    card(Kind::Number, [low.clone(), Range::Between(Some(2.0), None)]).unwrap();
    for (kind, ranges) in [
        (Kind::Number, [low, Range::Between(Some(1.0), None)]),
        (Kind::Number, [Range::Missing, Range::Missing]),
        (Kind::Category, [listed.clone(), Range::Between(None, None)]),
        (Kind::Category, [listed.clone(), listed]),
    ] {
        assert!(
            card(kind, ranges)
                .unwrap_err()
                .to_string()
                .contains("overlap")
        );
    }
}

#[test]
fn measures_of_an_example_are_refused_elsewhere() {
    let step = Step::new(vec![Edge::new("a.b_id", 2, 0, 1)]);
    let count = Quantity::new(vec![step.clone()], Measure::Count);
    let ratio = |part: &Quantity| {
        Quantity::new(
            Vec::new(),
            Measure::Ratio([part.clone(), count.clone()].into()),
        )
    };
    let query =
        |it: &Quantity| Query::unary(vec![Atom::Aggregate(0, it.within(Bound::Below(2.0)))]);
    let listed = [Measure::Last("x".into(), 1), Measure::Distinct("k".into())];
    let listed = listed.map(|measure| Quantity::new(vec![step.clone()], measure));
    for own in listed.iter().chain([&ratio(&count)]) {
        query(own).check().unwrap();
        let inner = Quantity::new(vec![step.clone()], Measure::Share(query(own)));
        let error = query(&inner).check().unwrap_err().to_string();
        assert!(error.contains("only an example"), "{error}");
    }
    assert!(query(&ratio(&ratio(&count))).check().is_err());
}

#[test]
fn the_longest_cycle_fits_the_stack() {
    let len = Query::MAX_ATOMS as u32;
    let edge = |at| Atom::Relation("e".into(), vec![at, (at + 1) % len]);
    let cycle = Query::unary((0..len).map(edge).collect());
    let pairs = Tuples::new(2, vec![0, 1, 1, 0, 2, 3, 3, 4, 4, 2]);
    let db = Database::from_relations(5, vec![Relation::new("e", pairs)]);
    let found = cycle.evaluate(&db, &Tuples::new(1, (0..5).collect()));
    assert_eq!(found.unwrap(), BitSet::from_members(5, [0, 1]));
}

#[test]
fn a_repeated_free_variable_needs_equal_elements() {
    let db = Database::from_relations(2, Vec::new());
    let found = Query::new(vec![7, 7], Vec::new()).evaluate(&db, &Tuples::new(2, vec![0, 1, 1, 1]));
    assert_eq!(found.unwrap(), BitSet::from_members(2, [1]));
}

#[test]
fn reads_in_words_and_as_a_rule() {
    let db = database(&mut Rng::with_seed(0), true);
    let mut last = Step::new(vec![Edge::new("b.c_id", 2, 0, 1)]);
    last.window = Some(90 * 86_400_000);
    let low = Condition::new("c", "x", Test::Below(1000.0));
    last.filter = Some(Query::unary(vec![Atom::Condition(0, low)]));
    let mut schema = db.schema().clone();
    schema.tables.pop();
    let path = vec![Step::new(vec![Edge::new("a.b_id", 2, 0, 1)]), last];
    let aggregate = Aggregate::new(path, Measure::Count, Bound::AtLeast(3.0));
    let query = Query::unary(vec![Atom::Aggregate(0, aggregate)]);
    assert_eq!(
        query.describe(&schema),
        "has 3 or more cs of the b with x under 1,000 in the last 90 days"
    );
    assert_eq!(
        query.rule(),
        "q(X) :- entity(X), #count{Z: 'a.b_id'(X,Y), 'b.c_id'(Y,Z), age(Z) <= 90 days, x(Z) < 1,000} >= 3."
    );
}
