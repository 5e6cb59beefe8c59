//! Every kind of test that a schema leaves to `fit`, at the end of every short path.

use relsep::{
    Aggregate, Atom, Bound, Coding, Condition, DAY, Database, Edge, Measure, Quantity, Query,
    Schema, Step, Table, Test, Values,
};

const STEPS: usize = 3;

pub(crate) fn all(db: &Database) -> Vec<Query> {
    let (schema, mut probes) = (db.schema(), Vec::new());
    let mut level = vec![(Vec::new(), schema.table("customer").unwrap())];
    for _ in 0..=STEPS {
        probes.extend(level.iter().flat_map(|(path, table)| at(db, path, table)));
        level = level
            .iter()
            .flat_map(|(path, table)| onward(schema, path, table))
            .collect();
    }
    for (&part, least) in schema
        .clock
        .iter()
        .flat_map(|clock| &clock.calendar)
        .zip([3.0, 6.0])
    {
        probes.push(Aggregate::new(
            Vec::new(),
            Measure::Calendar(part),
            Bound::AtLeast(least),
        ));
    }
    probes
        .into_iter()
        .map(|probe| Query::unary(vec![Atom::Aggregate(0, probe)]))
        .collect()
}

fn onward<'a>(schema: &'a Schema, path: &[Step], table: &Table) -> Vec<(Vec<Step>, &'a Table)> {
    let mut longer = Vec::new();
    for join in schema.joins() {
        let tables = join.tables();
        for from in (0..2).filter(|&from| tables[from] == table.name) {
            let step = Step::new(vec![Edge::new(join.relation(), 2, from, 1 - from)]);
            longer.push((
                [path, &[step]].concat(),
                schema.table(tables[1 - from]).unwrap(),
            ));
        }
    }
    longer
}

fn at(db: &Database, path: &[Step], table: &Table) -> Vec<Aggregate> {
    let measure = |measure, least| Aggregate::new(path.into(), measure, Bound::AtLeast(least));
    let mut probes = Vec::from([1.0, 4.0, 30.0, 200.0].map(|least| measure(Measure::Count, least)));
    for at in 0..path.len() {
        probes.push(measure(Measure::Count, 2.0));
        probes.last_mut().unwrap().path[at].window = Some(90 * DAY);
    }
    let of_two = |how: fn(_) -> Measure, parts: [Quantity; 2], least| {
        Aggregate::new(Vec::new(), how(parts.into()), Bound::AtLeast(least))
    };
    let is_dated = table.time.is_some() && !path.is_empty();
    if is_dated {
        let mut counts = [(); 2].map(|()| Quantity::new(path.into(), Measure::Count));
        counts[0].path.last_mut().unwrap().window = Some(90 * DAY);
        probes.push(of_two(Measure::Ratio, counts, 0.25));
    }
    for column in table.columns.iter().filter(|column| !column.hidden) {
        let (name, values) = (
            &column.name,
            db.sort(&table.name).unwrap().values(&column.name).unwrap(),
        );
        let share = |test| {
            let test = Atom::Condition(0, Condition::new(&table.name, name, test));
            measure(Measure::Share(Query::unary(vec![test])), 0.4)
        };
        probes.push(share(Test::Null));
        match values {
            _ if column.coding == Coding::Text => {
                probes.extend(
                    ["refund", "settled"].map(|word| share(Test::Mentions(vec![word.into()]))),
                );
                probes.push(measure(Measure::Length(name.clone()), 36.0));
            }
            Values::Category { names, .. } => {
                probes.push(share(Test::In(vec![names[0].clone()])));
                probes.push(measure(Measure::Distinct(name.clone()), 2.0));
            }
            Values::Number(all) => {
                let mut sorted = all.clone();
                sorted.sort_by(f64::total_cmp);
                let median = sorted[sorted.len() / 2];
                probes.extend(
                    [Measure::Mean, Measure::Max].map(|of| measure(of(name.clone()), median)),
                );
                let extremes = [Measure::Max, Measure::Min]
                    .map(|of| Quantity::new(path.into(), of(name.clone())));
                probes.push(of_two(Measure::Difference, extremes, median));
                if is_dated {
                    probes.extend(
                        [1, 3].map(|times| measure(Measure::Last(name.clone(), times), median)),
                    );
                }
            }
            _ => {
                let age = |of: fn(_) -> Measure, days: i64| {
                    measure(of(name.clone()), (days * DAY) as f64)
                };
                probes.extend([0, 40].map(|days| age(Measure::Recency, days)));
                probes.push(age(Measure::Tenure, 200));
            }
        }
    }
    probes
}
