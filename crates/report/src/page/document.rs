//! The page, with the figures at its top and the SQL at its end.

use relsep_core::Error;
use relsep_io::Dataset;
use relsep_scorecard::Fit;
use relsep_sql::{self as sql, Dialect};
use relsep_workflow::Fitted;

use super::markup::{Html, all, html};
use super::subject::Subject;
use super::{card, quality, schema};
use crate::validation;
use crate::words::{counted, error, grouped};

/// The report of a fit: one page with the scorecard, charts and SQL, which needs no script.
pub fn html(fitted: &Fitted) -> Result<String, Error> {
    let Fitted {
        fit,
        model,
        data,
        examples,
        ..
    } = fitted;
    let db = data.database();
    let subject = Subject {
        fit,
        model,
        db,
        examples,
    };
    let title = match &db.schema().target {
        Some(target) => format!("Scorecard for {target}"),
        None => "Scorecard".into(),
    };
    let page = html!(
        r##"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{}</title>
<style>
{}</style>
</head>
<body>
<header>
<h1>{}</h1>
<p class="lead">{}</p>
{}
{}
<nav><a href="#scorecard">Scorecard</a> <a href="#quality">How well it does</a> <a href="#data">Data</a> <a href="#sql">SQL</a></nav>
</header>
<main>
<section id="scorecard"><h2>Scorecard</h2>
{}</section>
<section id="quality"><h2>How well it does</h2>
{}</section>
<section id="data"><h2>Data</h2>
{}</section>
<section id="sql"><h2>SQL</h2>
{}</section>
</main>
<footer>Made by relsep {}.</footer>
</body>
</html>
"##,
        title,
        Html(include_str!("style.css").into()),
        title,
        summary(subject),
        figures(subject),
        cautions(fit, data),
        card::section(subject)?,
        quality::section(subject),
        schema::section(subject),
        statements(subject),
        env!("CARGO_PKG_VERSION"),
    );
    Ok(page.0)
}

fn summary(subject: Subject) -> Html {
    let examples = counted(subject.examples.len(), "example");
    let classes = match subject.classes() {
        [no, yes] => {
            let [negatives, positives] = [0, 1].map(|class| grouped(subject.class_size(class)));
            html!(
                "{} <b>{}</b> and {} <b>{}</b>",
                positives,
                yes,
                negatives,
                no
            )
        }
        [] => html!("each with an amount"),
        classes => html!("{} classes", classes.len()),
    };
    let sight = validation::sight(subject.db.schema()).unwrap_or_default();
    html!("Learned from {}: {}. {}", examples, classes, sight)
}

/// The few numbers that a reader looks for first.
fn figures(subject: Subject) -> Html {
    let Subject { fit, examples, .. } = subject;
    let tile = |value: String, name: &str, note: String| {
        html!(
            "<div><dt>{}</dt><dd>{}</dd><dd class=\"note\">{}</dd></div>",
            name,
            value,
            note
        )
    };
    let share = |value: f64| format!("{:.1}%", 100.0 * value);
    let (baseline, mut tiles) = (
        validation::baseline(examples, fit.validation.as_ref()),
        Vec::new(),
    );
    if let Some(figures) = subject.model.validation() {
        let interval = validation::interval(figures, figures.interval);
        tiles.extend((figures.auc).map(|auc| {
            tile(
                format!("{auc:.3}"),
                "Held-out AUC",
                format!("{interval}; 0.5 is chance"),
            )
        }));
        tiles.extend(
            figures
                .accuracy
                .map(|it| tile(share(it), "Held-out accuracy", format!("beside {baseline}"))),
        );
        tiles.extend(figures.mae.map(|it| {
            tile(
                error(it),
                "Held-out mean error",
                format!("{interval}, beside {baseline}"),
            )
        }));
    }
    let seen = "on the examples it learned from".into();
    tiles.push(match fit.train_mae {
        Some(mae) => tile(error(mae), "Training mean error", seen),
        None => tile(share(fit.train_accuracy), "Training accuracy", seen),
    });
    let note = format!("with points for {}", counted(fit.coverage.len(), "band"));
    tiles.push(tile(grouped(fit.bands.len()), "Lines", note));
    html!("<dl class=\"figures\">{}</dl>", all(tiles))
}

fn cautions(fit: &Fit, data: &Dataset) -> Html {
    let stopped = fit.stopped.iter();
    let stopped = stopped.map(|stop| format!("{stop}, so this is the best model so far"));
    let texts = stopped
        .chain(validation::giveaways(fit, data.database().schema()))
        .chain(data.leaks())
        .chain(data.warnings().to_vec());
    let items: Vec<_> = texts.map(|text| html!("<li>{}</li>", text)).collect();
    match items.is_empty() {
        true => Html::default(),
        false => html!("<aside><b>Warnings</b><ul>{}</ul></aside>", all(items)),
    }
}

/// A tab for each dialect. Radio buttons switch them, as mail programs block scripts.
fn statements(subject: Subject) -> Html {
    let dialects = [
        Dialect::Postgres,
        Dialect::Duckdb,
        Dialect::Spark,
        Dialect::Sqlite,
    ];
    let tab = |(index, dialect): (usize, Dialect)| {
        let mut options = sql::Options::default();
        options.dialect = dialect;
        let statement = relsep_workflow::sql(subject.model, false, None, &options);
        let statement = statement.unwrap_or_else(|error| format!("-- {error}"));
        let line = |line: &str| match line.starts_with("--") {
            true => html!("<span class=\"comment\">{}</span>", line),
            false => html!("{}", line),
        };
        html!(
            "<input type=\"radio\" name=\"dialect\" id=\"sql{0}\"{1}><label for=\"sql{0}\">{2}</label>\
             <pre>{3}</pre>\n",
            index,
            if index == 0 { " checked" } else { "" },
            dialect,
            all(statement.split_inclusive('\n').map(line)),
        )
    };
    html!(
        "<p>One statement gives every entity its <code>id</code>, <code>prediction</code> and \
         <code>score</code>. Click it to select all of it.</p>\n<div class=\"tabs\">{}</div>\n",
        all(dialects.into_iter().enumerate().map(tab)),
    )
}
