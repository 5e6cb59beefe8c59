use std::ops::ControlFlow;

use fastrand::Rng;
use relsep_core::{
    Aggregate, Atom, Bound, Budget, Column, Database, Edge, Kind, Measure, Names, Query, Reference,
    Relation, Rows, Schema, Step, Stop, Table, Tuples, Values,
};
use relsep_logic::{Definition, Error, Evaluator, Formula, Predicates};

use crate::random::{self, Assignment};

fn answers(db: &Database, formula: &Formula, budget: &Budget) -> Result<Vec<Vec<u32>>, Error> {
    let mut found = Vec::new();
    Evaluator::new(formula, &[""; 0], db, &Predicates::default(), budget)?.answers(
        &[],
        |answer| {
            found.push(answer.to_vec());
            ControlFlow::Continue(())
        },
    )?;
    found.sort();
    Ok(found)
}

#[test]
fn answers_agree_with_the_definitions() {
    let (mut rng, budget) = (Rng::with_seed(1), Budget::default());
    for _ in 0..2500 {
        let (db, formula) = (random::database(&mut rng, 3), random::formula(&mut rng, 4));
        let free = formula.free_variables().unwrap().into_iter();
        let names: Vec<_> = free.map(|(name, _)| name).collect();
        let predicates = Predicates::default();
        let mut given = Evaluator::new(&formula, &names, &db, &predicates, &budget).unwrap();
        let mut expected = Vec::new();
        for at in random::extensions(&db, &Assignment::new(), &names) {
            let values: Vec<_> = names.iter().map(|name| at[name]).collect();
            let truth = random::truth(&db, &formula, &at);
            assert_eq!(given.holds(&values), Ok(truth), "{formula} at {at:?}");
            expected.extend(truth.then_some(values));
        }
        assert_eq!(answers(&db, &formula, &budget), Ok(expected), "{formula}");
    }
}

#[test]
fn guarded_quantifiers_follow_indexes() {
    let size = 200_000;
    let edges = (0..size).flat_map(|a| [a, (a + 1) % size]).collect();
    let db = Database::from_relations(size, vec![Relation::new("E", Tuples::new(2, edges))]);
    let ask = |text: &str| {
        let (formula, budget) = (text.parse().unwrap(), Budget::default().with_work(200));
        Evaluator::new(&formula, &["x"], &db, &Predicates::default(), &budget)?.holds(&[7])
    };
    for text in [
        "#(y).(Exy or Eyx) = 2",
        "forall y (Exy -> exists z (Eyz and z != x))",
        "#(z,y).(Eyz and Exy) = 1",
        "#(z).(exists y,w (Exy and Eyw and Ewz)) = 1",
        "exists k (#(y).Exy = k and odd(k))",
    ] {
        assert_eq!(ask(text), Ok(true), "{text}");
    }
    assert_eq!(ask("#(y).not Exy > 0"), Err(Error::Stopped(Stop::Work)));
}

/// Two accounts; the first has payments of 10, 2.5 and an unknown amount.
fn bank() -> Database {
    let mut pay = Table::new("pay");
    pay.references = vec![Reference::new(vec!["account".into()], "account")];
    pay.columns = vec![
        Column::new("amount", Kind::Number),
        Column::new("kind", Kind::Category),
        Column::new("at", Kind::Time),
    ];
    let mut schema = Schema::default();
    schema.tables = vec![Table::new("account"), pay];
    let (codes, names) = (vec![0, 1, 1], vec!["card".into(), "cash".into()]);
    let values = vec![
        Values::Number(vec![10.0, 2.5, f64::NAN]),
        Values::Category { codes, names },
        Values::Time(vec![0, 86_400_000, 5]),
    ];
    let accounts = Rows::new(Names::numbered(2), Vec::new(), Vec::new());
    let payments = Rows::new(Names::numbered(3), values, vec![vec![0; 3]]);
    Database::from_tables(schema, vec![accounts, payments]).unwrap()
}

#[test]
fn attributes_are_summed_up_as_in_sql() {
    let db = bank();
    let ask = |text: &str| {
        let found = answers(&db, &text.parse().unwrap(), &Budget::default());
        found.map(|found| found.concat())
    };
    let over = |name: &str, test: &str| {
        ask(&format!(
            "account(x) and {name}(y; pay.amount(y); pay.account(y,x)) {test}"
        ))
    };
    assert_eq!(over("sum", "= 12.5"), Ok(vec![0]));
    assert_eq!(over("sum", "= 0"), Ok(vec![1]));
    assert_eq!(over("avg", "= 6.25"), Ok(vec![0]));
    assert_eq!(over("min", "!= 10"), Ok(vec![0]));
    assert_eq!(over("max", "= 10"), Ok(vec![0]));
    assert_eq!(
        ask("pay.kind(x) = 'cash' and pay.amount(x) is null"),
        Ok(vec![4])
    );
    assert_eq!(ask("pay.at(x) >= '1970-01-02'"), Ok(vec![3]));
    assert_eq!(ask("pay.at(x) < 6"), Ok(vec![2, 4]));
    assert_eq!(ask("even(pay.amount(x))"), Ok(vec![2]));
    assert!(matches!(ask("pay.kind(x) > 1"), Err(Error::Data(_))));
}

#[test]
fn arithmetic_is_exact_or_an_error() {
    let ask = |text: &str| {
        let found = answers(&bank(), &text.parse().unwrap(), &Budget::default());
        found.map(|found| !found.is_empty())
    };
    assert_eq!(ask("9007199254740993 > 9007199254740992.0"), Ok(true));
    assert_eq!(
        ask("divides(-1, -9223372036854775808) and not divides(0, 3)"),
        Ok(true)
    );
    for text in [
        "9223372036854775807 + 1 > 0",
        "-(-9223372036854775808) > 0",
        "1e308 * 10 > 0",
    ] {
        assert_eq!(ask(text), Err(Error::Overflow), "{text}");
    }
}

#[test]
fn a_counting_query_and_its_formula_agree() {
    let mut rng = Rng::with_seed(2);
    let everything = Tuples::new(1, (0..5).collect());
    for _ in 0..200 {
        let db = random::database(&mut rng, 5);
        let mut first = Step::new(vec![Edge::new("E", 2, 0, 1), Edge::new("T", 3, 2, 0)]);
        first.filter = Some(Query::unary(vec![Atom::Relation("E".into(), vec![1, 0])]));
        let mut path = vec![first, Step::new(vec![Edge::new("E", 2, 1, 0)])];
        path.truncate(rng.usize(1..=2));
        let bound = [Bound::AtLeast, Bound::Below][rng.usize(..2)](rng.u8(1..4).into());
        let count = Aggregate::new(path, Measure::Count, bound);
        let query = Query::unary(vec![Atom::Aggregate(0, count)]);
        let head = Definition::variables('x', 1);
        let formula = Formula::of_query(&query, &head).unwrap();
        let definition = Definition::new(["neg", "pos"].map(String::from), head, formula);
        let saved = serde_json::to_string(&definition).unwrap();
        let definition: Definition = serde_json::from_str(&saved).unwrap();
        let predictions = definition.predict(&db, &everything, &Budget::default());
        let expected = query.evaluate(&db, &everything).unwrap();
        for (index, prediction) in predictions.unwrap().iter().enumerate() {
            assert_eq!(prediction.class == 1, expected.contains(index), "{saved}");
        }
    }
}
