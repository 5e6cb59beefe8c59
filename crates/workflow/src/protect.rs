//! How a card treats the groups of a protected column, and which lines stand in for it.

use relsep_core::{
    Band, BitSet, Classifier, Database, Examples, Kind, Line, LinearClassifier, Prediction, Range,
    Schema, Subject, Values, YEAR,
};
use relsep_io::Barred;
use relsep_model::{Protected, Proxy, Rates};

use crate::error::{Error, Result};

/// The most values that are each a group. Rarer categories are one more, and numbers go by quarters.
const GROUPS: usize = 12;
/// From this Cramér's V on, an association is commonly called moderate.
const TELLING: f64 = 0.3;

/// What tells each example's group.
pub(crate) fn subject(schema: &Schema, barred: &Barred) -> Result<Subject> {
    let (table, column) = match barred {
        Barred::Column(table, column) => (table, column),
        Barred::Join(name) => {
            return Err(Error::Edit(format!(
                "--protect takes a column with values, and {name} is a table or a join"
            )));
        }
    };
    let mut open = schema.clone();
    open.tables
        .iter_mut()
        .flat_map(|table| &mut table.columns)
        .for_each(|column| column.hidden = false);
    let [table, column] = [table, column].map(|name| name.replace('"', "\"\""));
    relsep_forecast::subject(&open, "--protect", &format!("\"{table}\".\"{column}\"")).map_err(|_| {
        Error::Edit(format!("--protect {table}.{column}: that does not give each example one group, as a column with values of its own table or of a parent does; --ignore keeps it off the card"))
    })
}

pub(crate) fn audit(
    classifier: &Classifier,
    db: &Database,
    examples: &Examples,
    columns: &[Barred],
) -> Result<Vec<Protected>> {
    if columns.is_empty() {
        return Ok(Vec::new());
    }
    let (tuples, schema) = (examples.tuples(), db.schema());
    let predictions = classifier.predict(db, tuples)?;
    let lines = classifier
        .scorecards()
        .iter()
        .flat_map(LinearClassifier::as_lines);
    let lines = lines
        .map(|line| line.rows(db, tuples))
        .collect::<Result<Vec<_>, _>>()?;
    let audit = |barred: &Barred| {
        let subject = subject(schema, barred)?;
        let ranges = ranges(&subject, subject.answers(db, tuples)?)
            .into_iter()
            .chain([Range::Missing]);
        let line = Line::new(
            subject,
            ranges.map(|range| Band::new(range, 0.into())).collect(),
        );
        let (groups, names) = (line.rows(db, tuples)?, line.band_names(schema));
        let unit = line
            .name(schema)
            .split(' ')
            .find(|word| word.eq_ignore_ascii_case("years"))
            .map_or("", |_| " years");
        let rates = groups
            .iter()
            .zip(names)
            .zip(&line.bands)
            .filter(|it| !it.0.0.is_empty())
            .map(|((rows, name), band)| {
                rates(
                    name + if band.range == Range::Missing {
                        ""
                    } else {
                        unit
                    },
                    rows,
                    examples,
                    &predictions,
                )
            });
        let proxy = |(line, bands): (usize, &Vec<BitSet>)| Proxy {
            line,
            association: (association(bands, &groups) * 1e3).round() / 1e3,
        };
        let mut proxies = Vec::from_iter(
            (1..)
                .zip(&lines)
                .map(proxy)
                .filter(|it| it.association >= TELLING),
        );
        proxies.sort_by(|a, b| b.association.total_cmp(&a.association));
        let Barred::Column(table, column) = barred else {
            unreachable!("a join has no subject")
        };
        Ok(Protected {
            column: format!("{table}.{column}"),
            groups: rates.collect(),
            proxies,
        })
    };
    columns.iter().map(audit).collect()
}

fn ranges(subject: &Subject, answers: Values) -> Vec<Range> {
    let mut numbers = match answers {
        Values::Category { codes, names } => {
            let mut counts = Vec::from_iter(names.into_iter().map(|name| (0, name)));
            codes.iter().for_each(|&code| {
                counts
                    .get_mut(code as usize)
                    .into_iter()
                    .for_each(|it| it.0 += 1)
            });
            counts.sort_by_key(|it| std::cmp::Reverse(it.0));
            let own = counts
                .into_iter()
                .take(GROUPS)
                .map(|it| Range::In(vec![it.1]));
            return own.chain([Range::Other]).collect();
        }
        Values::Number(numbers) => numbers,
        Values::Time(times) => times
            .into_iter()
            .filter(|&time| time != relsep_core::NEVER)
            .map(|time| time as f64)
            .collect(),
        _ => Vec::new(),
    };
    numbers.retain(|number| number.is_finite());
    // The age that a date has under a cutoff is told in whole years.
    let is_age = !matches!(subject, Subject::Attribute(_, it) if matches!(it.kind, Kind::Number | Kind::Time));
    numbers
        .iter_mut()
        .filter(|_| is_age)
        .for_each(|age| *age = (*age / YEAR as f64).floor() * YEAR as f64);
    numbers.sort_unstable_by(f64::total_cmp);
    let mut cuts = numbers.clone();
    cuts.dedup();
    if cuts.len() > GROUPS {
        cuts = (0..4)
            .map(|quarter| numbers[quarter * numbers.len() / 4])
            .collect();
        cuts.dedup();
    }
    let ends = Vec::from_iter(
        [None]
            .into_iter()
            .chain(cuts.into_iter().skip(1).map(Some))
            .chain([None]),
    );
    ends.windows(2)
        .map(|pair| Range::Between(pair[0], pair[1]))
        .collect()
}

fn rates(text: String, rows: &BitSet, examples: &Examples, predictions: &[Prediction]) -> Rates {
    let mean = |among: &dyn Fn(usize) -> bool, of: &dyn Fn(usize) -> f64| {
        let weights = rows
            .iter()
            .filter(|&row| among(row))
            .map(|row| (row, examples.weights().map_or(1.0, |all| all[row])));
        let (sum, all) = weights.fold((0.0, 0.0), |(sum, all), (row, weight)| {
            (sum + weight * of(row), all + weight)
        });
        (all > 0.0).then(|| (sum / all * 1e6).round() / 1e6)
    };
    let label = |row: usize| {
        examples
            .amounts()
            .map_or(examples.labels()[row].into(), |all| all[row])
    };
    let predicted = |row: usize| {
        predictions[row]
            .amount
            .unwrap_or(predictions[row].class as f64)
    };
    let classes = examples.classes().len();
    let error = |row: usize| {
        (label(row) - predicted(row))
            .abs()
            .min(if classes == 0 { f64::MAX } else { 1.0 })
    };
    Rates {
        text,
        examples: rows.count(),
        observed: mean(&|_| classes <= 2, &label),
        predicted: mean(&|_| classes <= 2, &predicted),
        false_alarms: mean(&|row| classes == 2 && label(row) == 0.0, &error),
        misses: mean(&|row| classes == 2 && label(row) == 1.0, &error),
        error: mean(&|_| true, &error).unwrap_or(0.0),
    }
}

/// Cramér's V of two ways to part the examples, less what chance gives.
fn association(bands: &[BitSet], groups: &[BitSet]) -> f64 {
    let [bands, groups] =
        [bands, groups].map(|all| Vec::from_iter(all.iter().filter(|rows| !rows.is_empty())));
    let Some(len) = groups
        .first()
        .map(|rows| rows.universe() as f64)
        .filter(|_| bands.len().min(groups.len()) > 1)
    else {
        return 0.0;
    };
    let cell = |band: &BitSet, group: &BitSet| {
        let expected = band.count() as f64 * group.count() as f64 / len;
        (band.count_common(group) as f64 - expected).powi(2) / expected
    };
    let squares: f64 = bands
        .iter()
        .flat_map(|band| groups.iter().map(move |group| cell(band, group)))
        .sum();
    let [rows, columns] = [bands.len(), groups.len()].map(|count| (count - 1) as f64);
    ((squares - rows * columns).max(0.0) / len / rows.min(columns)).sqrt()
}
