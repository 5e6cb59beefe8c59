//! Questions about random shops: their examples against the obvious way to make them, and whom a card
//! scores in `predict` and in SQL.

mod measures;
mod shop;

use std::ops::Range;

use fastrand::Rng;
use measures::{View, months_on};
use relsep::forecast::{self, Forecast, Moment};
use relsep::io::{self, Dataset, Options};
use relsep::{Classifier, DAY, LinearClassifier, NEVER, Time, Values, spell_time, sql};
use shop::{DAYS, START, Shop};

struct Case {
    shop: Shop,
    folder: tempfile::TempDir,
}

/// A shop for each seed, with the generator that made it.
fn cases(first: u64) -> impl Iterator<Item = (Case, Rng)> {
    let seeds: u64 = std::env::var("RELSEP_SEEDS").map_or(12, |seeds| seeds.parse().unwrap());
    (first..first + seeds).map(|seed| {
        let mut rng = Rng::with_seed(seed);
        let (shop, folder) = (Shop::new(&mut rng), tempfile::tempdir().unwrap());
        shop.save(folder.path(), NEVER);
        (Case { shop, folder }, rng)
    })
}

impl Case {
    fn task(&self, predict: &str, within: &str) -> Options {
        let mut task = Options::default();
        (task.entity, task.schema) = (
            Some("customer".into()),
            Some(self.folder.path().join("relsep.toml")),
        );
        (task.predict, task.within) = (Some(predict.into()), Some(within.into()));
        task
    }

    /// Nothing if the task has no examples.
    fn load(&self, task: &Options) -> Option<Dataset> {
        let data = io::load(self.folder.path().join("tables"), task);
        data.inspect_err(|error| {
            assert!(
                error.to_string().starts_with("there are no examples"),
                "{error}"
            )
        })
        .ok()
    }

    fn view(&self, cutoff: Time, span: Range<Time>) -> View<'_> {
        View {
            shop: &self.shop,
            cutoff,
            span,
        }
    }

    /// The first cutoff that sees each order, with its customer.
    fn events(&self) -> Vec<(usize, Time)> {
        let customers = self.shop.customers.iter().enumerate();
        let mut all = Vec::from_iter(customers.flat_map(|(id, it)| {
            it.orders
                .iter()
                .map(move |order| (id, self.shop.passing(order.placed) + 1))
        }));
        all.sort_unstable();
        all.dedup();
        all
    }
}

/// The id, cutoff, label in millionths and its time, for each example.
fn rows(data: Option<&Dataset>) -> Vec<(usize, Time, i64, Time)> {
    let Some((db, examples)) = data.map(|data| (data.database(), data.examples().unwrap())) else {
        return Vec::new();
    };
    let cutoffs = db.cutoffs(examples.tuples());
    let row = |at: usize| {
        let label = examples
            .amounts()
            .map_or(examples.labels()[at].into(), |all| all[at]);
        (
            db.id(examples.tuples().get(at)).parse().unwrap(),
            cutoffs[at],
            millionths(label),
            examples.known_at().unwrap()[at],
        )
    };
    (0..examples.len()).map(row).collect()
}

fn millionths(value: f64) -> i64 {
    // Off the half, on which two ways to add could round apart.
    (value * 1e6 + 0.123).round() as i64
}

#[test]
fn examples_are_those_of_the_obvious_way() {
    let (mut asked, mut telling) = (0, 0);
    for (case, mut rng) in cases(0) {
        let (shop, end) = (
            &case.shop,
            case.events().iter().map(|it| it.1).max().unwrap(),
        );
        for _ in 0..12 {
            let label = if rng.bool() {
                measures::test(&mut rng, true)
            } else {
                measures::number(&mut rng, true)
            };
            let (among, gap, is_monthly) = (
                rng.bool().then(|| measures::test(&mut rng, false)),
                rng.i64(0..3) * 5,
                rng.bool(),
            );
            let mut task = case.task(&label.text, if is_monthly { "1mo" } else { "40d" });
            (task.among, task.gap) = (
                among.as_ref().map(|it| it.text.clone()),
                Some(format!("{gap}d")),
            );
            let first = START + rng.i64(27..33) * DAY;
            let mut pairs = Vec::from_iter(
                (0..25).flat_map(|id| (0..9).map(move |month| (id, months_on(first, month)))),
            );
            match rng.u8(..3) {
                0 => (task.at, pairs) = (Some("orders.placed".into()), case.events()),
                _ => (task.from, task.every) = (Some(spell_time(first)), Some("1mo".into())),
            }
            let example = |&(id, cutoff): &(usize, Time)| {
                let (customer, start) = (&shop.customers[id], cutoff + gap * DAY);
                let known = if is_monthly {
                    months_on(start, 1)
                } else {
                    start + 40 * DAY
                };
                let passes = among.as_ref().is_none_or(|it| {
                    (it.value)(customer, &case.view(cutoff, Time::MIN..cutoff)) == Some(1.0)
                });
                let label = (label.value)(customer, &case.view(cutoff, start..known))?;
                (known <= end && passes && shop.exists(customer, cutoff))
                    .then(|| (id, cutoff, millionths(label), known))
            };
            let expected = Vec::from_iter(pairs.iter().filter_map(example));
            assert_eq!(rows(case.load(&task).as_ref()), expected, "{task:#?}");
            asked += 1;
            telling += usize::from(expected.iter().any(|it| it.2 != expected[0].2));
        }
    }
    assert!(
        2 * telling > asked,
        "{telling} of {asked} questions have two answers"
    );
}

#[test]
fn the_future_changes_no_example() {
    let mut compared = 0;
    for (case, mut rng) in cases(1 << 10) {
        let task = |_| {
            let mut task = case.task(&measures::number(&mut rng, true).text, "30d");
            (task.among, task.from) = (
                Some(measures::test(&mut rng, false).text),
                Some(spell_time(START + 20 * DAY)),
            );
            task
        };
        let tasks = Vec::from_iter((0..4).map(task));
        let all = |tasks: &[Options]| {
            Vec::from_iter(tasks.iter().map(|task| rows(case.load(task).as_ref())))
        };
        let late = all(&tasks);
        case.shop
            .save(case.folder.path(), START + 3 * DAYS / 4 * DAY);
        for (early, mut late) in all(&tasks).into_iter().zip(late) {
            late.retain(|it| it.3 < START + 3 * DAYS / 4 * DAY);
            let last = early.iter().map(|it| it.1).max();
            // The early export may end a little before the last of those spans.
            late.retain(|it| Some(it.1) <= last || it.1 < START + 120 * DAY);
            assert_eq!(early, late);
            compared += early.len();
        }
    }
    assert!(compared > 200);
}

#[test]
fn a_line_has_the_values_of_its_measure() {
    let mut compared = 0;
    for (case, mut rng) in cases(2 << 10) {
        let data = case.load(&case.task("count(orders)", "30d")).unwrap();
        let (db, tuples) = (data.database(), data.examples().unwrap().tuples());
        for _ in 0..40 {
            let is_test = rng.bool();
            let measure = if is_test {
                measures::test(&mut rng, false)
            } else {
                measures::number(&mut rng, false)
            };
            // A card has no calendar months.
            let subject = match forecast::subject(db.schema(), "--add", &measure.text) {
                Ok(subject) if !measure.text.contains("2mo") => subject,
                Err(error) if !error.to_string().contains("a line of a card cannot") => {
                    panic!("{error}")
                }
                _ => continue,
            };
            let Values::Number(found) = subject.answers(db, tuples).unwrap() else {
                unreachable!()
            };
            for ((tuple, cutoff), found) in tuples.iter().zip(db.cutoffs(tuples)).zip(found) {
                let customer = &case.shop.customers[db.id(tuple).parse::<usize>().unwrap()];
                let expected = (measure.value)(customer, &case.view(cutoff, Time::MIN..cutoff))
                    .or(is_test.then_some(0.0));
                assert_eq!(
                    (!found.is_nan()).then(|| millionths(found)),
                    expected.map(millionths),
                    "{}",
                    measure.text
                );
            }
            compared += 1;
        }
    }
    assert!(compared > 40, "{compared}");
}

#[test]
fn sql_scores_whom_predict_does() {
    let card = LinearClassifier::new(Vec::new(), 1.into());
    let model = Classifier::new(vec!["no".into(), "yes".into()], vec![card], None).unwrap();
    let (mut asked, mut telling) = (0, 0);
    for (mut case, mut rng) in cases(3 << 10) {
        // A mistyped year, which does not move the end of the data.
        let stray = case
            .shop
            .customers
            .iter_mut()
            .find_map(|it| it.orders.first_mut())
            .unwrap();
        stray.placed += 3650 * DAY;
        case.shop.save(case.folder.path(), NEVER);
        let sqlite = rusqlite::Connection::open_in_memory().unwrap();
        for (name, lines) in case.shop.export(NEVER) {
            let rows = Vec::from_iter(
                lines[1..]
                    .iter()
                    .map(|line| format!("('{}')", line.replace(',', "','"))),
            );
            sqlite
                .execute_batch(&format!(
                    "CREATE TABLE {name} ({}); INSERT INTO {name} VALUES {}",
                    lines[0],
                    rows.join(",")
                ))
                .unwrap();
        }
        for _ in 0..10 {
            let mut task = case.task("count(orders)", "30d");
            task.among = (rng.u8(..5) > 0).then(|| measures::test(&mut rng, false).text);
            task.at = (rng.u8(..3) == 0).then(|| "orders.placed".into());
            let Some(data) = case.load(&task) else {
                continue;
            };
            let (question, account) = data.question().unwrap();
            assert!(account.strays == 1 && account.end <= START + DAYS * DAY);
            let (mut scoring, mut options) = (Options::default(), sql::Options::default());
            scoring.as_of = (rng.u8(..3) == 0).then(|| spell_time(START + rng.i64(85..125) * DAY));
            let schema = io::as_of(data.database().schema(), &scoring).unwrap();
            let forecast = Forecast::new(&question, &schema).unwrap();
            let scope = options.scope.insert(forecast.scope(&schema));
            let scored =
                io::load_to_score(case.folder.path().join("tables"), &schema, scope, &scoring)
                    .unwrap();
            let (db, entities, cutoffs) = (
                scored.database(),
                scored.entities().unwrap(),
                scored.written_cutoffs(),
            );
            let mut expected = Vec::from_iter((0..entities.len()).map(|at| {
                (
                    db.id(entities.get(at)),
                    cutoffs.as_ref().map(|all| all[at].clone()),
                )
            }));
            for (tuple, cutoff) in entities.iter().zip(db.cutoffs(entities)) {
                assert!(case.shop.exists(
                    &case.shop.customers[db.id(tuple).parse::<usize>().unwrap()],
                    cutoff
                ));
            }
            assert!(forecast.among().is_none_or(|it| {
                it.values(db, entities, Moment::at)
                    .unwrap()
                    .iter()
                    .all(|&it| it == 1.0)
            }));

            let statement = sql::classifier(&model, &schema, &options).unwrap();
            let mut prepared = sqlite
                .prepare(&statement)
                .unwrap_or_else(|error| panic!("{error}\n{statement}"));
            let found = prepared
                .query_map([], |row| Ok((row.get("id")?, row.get("cutoff").ok())))
                .unwrap();
            let mut found: Vec<(String, Option<String>)> = found.map(Result::unwrap).collect();
            found.sort();
            expected.sort();
            assert_eq!(found, expected, "{task:#?}\n{statement}");
            asked += 1;
            telling += usize::from(!found.is_empty() && found.len() != 25);
        }
    }
    assert!(
        2 * telling > asked,
        "{telling} of {asked} scopes select some"
    );
}
