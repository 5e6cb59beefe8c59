//! The jobs as a program calls them: on tables in memory, with events, and with typed errors.

use std::fs;
use std::sync::{Arc, Mutex};

use relsep_core::{Language, Progress, Stop};
use relsep_io::arrow_array::{ArrayRef, Int64Array, RecordBatch, StringArray};
use relsep_workflow::{
    Control, Error, Event, Fitted, Search, Source, Task, exact, fit, open, predict, sql,
};

const CUSTOMERS: i64 = 60;

/// Those with an even number leave, and each of them has a large sale.
fn label(customer: i64) -> &'static str {
    ["yes", "no"][customer as usize % 2]
}

fn sales() -> impl Iterator<Item = (i64, i64)> + Clone {
    (1..=CUSTOMERS).flat_map(|id| [(id, 10 + id % 7), (id, if id % 2 == 0 { 500 } else { 20 })])
}

fn numbers(all: impl Iterator<Item = i64>) -> ArrayRef {
    Arc::new(Int64Array::from_iter_values(all))
}

fn batch<const N: usize>(columns: [(&str, ArrayRef); N]) -> RecordBatch {
    RecordBatch::try_from_iter(columns).unwrap()
}

fn tables() -> Vec<(&'static str, Vec<RecordBatch>)> {
    let labels = Arc::new(StringArray::from_iter_values((1..=CUSTOMERS).map(label)));
    let customer = batch([("customer_id", numbers(1..=CUSTOMERS)), ("left", labels)]);
    let sale = batch([
        ("customer_id", numbers(sales().map(|sale| sale.0))),
        ("amount", numbers(sales().map(|sale| sale.1))),
    ]);
    let parts = vec![sale.slice(0, 7), sale.slice(7, sale.num_rows() - 7)];
    vec![("sale", parts), ("customer", vec![customer])]
}

fn files() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: String| fs::write(folder.path().join(name), text).unwrap();
    let customers = (1..=CUSTOMERS).map(|id| format!("{id},{}\n", label(id)));
    write(
        "customer.csv",
        format!("customer_id,left\n{}", String::from_iter(customers)),
    );
    let sales = sales().map(|(id, amount)| format!("{id},{amount}\n"));
    write(
        "sale.csv",
        format!("customer_id,amount\n{}", String::from_iter(sales)),
    );
    folder
}

fn fitted(source: impl Into<Source>, control: &Control) -> Result<Fitted, Error> {
    let mut task = Task::default();
    task.target = Some("customer.left".into());
    fit(source, &task, &Search::default(), control)
}

#[test]
fn tables_in_memory_give_the_model_of_files() {
    let (control, source) = (Control::default(), Source::tables(tables()));
    let model = fitted(&source, &control).unwrap().model;
    assert_eq!(model, fitted(files().path(), &control).unwrap().model);

    let asked = batch([("customer.customer_id", numbers([4, 3].into_iter()))]);
    let source = source.with_examples(vec![asked]);
    let rows = predict(&model, source, &Task::default(), &control).unwrap();
    assert_eq!(rows.ids, ["4", "3"]);
    assert_eq!([rows.class(0), rows.class(1)], ["yes", "no"]);
}

#[test]
fn malformed_tables_in_memory_are_errors() {
    let [(_, sale), (_, customer)] = <[_; 2]>::try_from(tables()).unwrap();
    let cases = [
        (("sale", Vec::new()), "the table sale: there is no batch"),
        (
            ("sale", [sale, customer.clone()].concat()),
            "batches differ",
        ),
        (
            ("customer", customer.clone()),
            "two tables are named customer",
        ),
    ];
    for (table, cause) in cases {
        let source = Source::tables([table, ("customer", customer.clone())]);
        match fitted(source, &Control::default()) {
            Err(Error::Data(error)) => assert!(error.to_string().contains(cause), "{error}"),
            other => panic!("{other:?}"),
        }
    }
}

#[test]
fn a_listener_hears_of_the_data_the_search_and_its_progress() {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let log = heard.clone();
    let control = Control::default().with_listener(move |event| {
        log.lock().unwrap().extend(match event {
            Event::Loaded(_) => Some(-2.0),
            Event::Searching => Some(-1.0),
            Event::Progress(Progress::Fitted(share)) => Some(share),
            _ => None,
        });
    });
    fitted(Source::tables(tables()), &control).unwrap();
    let heard = heard.lock().unwrap();
    assert!(
        heard.is_sorted() && heard.starts_with(&[-2.0, -1.0]),
        "{heard:?}"
    );
    assert_eq!(heard.last(), Some(&1.0));
}

#[test]
fn saving_replaces_no_input_and_no_better_model() {
    let (folder, control) = (files(), Control::default());
    let (good, path) = (
        fitted(folder.path(), &control).unwrap(),
        folder.path().join("model.json"),
    );
    assert!(matches!(
        good.save(folder.path().join("sale.csv")),
        Err(Error::Output(_))
    ));
    good.save(&path).unwrap();

    control.cancel();
    let error = fitted(folder.path(), &control)
        .unwrap()
        .save(&path)
        .unwrap_err();
    assert_eq!(error, Error::NothingFound(path.clone(), Stop::Cancelled));
    assert_eq!(open(path).unwrap(), good.model);
}

#[test]
fn a_model_that_is_no_queries_has_no_sql() {
    let facts = Source::facts("e(a,b). e(b,c). pos(t(a)). neg(t(b)).");
    let options = exact::Options::new("fo:2".parse::<Language>().unwrap());
    let found = exact::separate(facts, &Task::default(), &options, &Control::default()).unwrap();
    let statement = sql(
        &found.findings().model().unwrap(),
        false,
        None,
        &Default::default(),
    );
    assert!(
        matches!(statement, Err(Error::NeedsQueries("sql", _))),
        "{statement:?}"
    );
}
