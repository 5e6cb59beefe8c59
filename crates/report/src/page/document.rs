//! The page: the question, the figure and the card, then the evidence, and last the SQL.

use relsep_core::Error;
use relsep_io::Dataset;
use relsep_model::{Figures, Model};
use relsep_sql::{self as sql, Dialect};
use relsep_workflow::{Evaluation, Fitted};

use super::markup::{Html, all, html};
use super::subject::Subject;
use super::{card, lines, omissions, quality, schema};
use crate::question::Asked;
use crate::sheet::Sheet;
use crate::words::{error, percent};
use crate::{evaluation, validation};

/// The report of a fit: one page with the card, charts and SQL, which needs no script.
pub fn html(fitted: &Fitted) -> Result<String, Error> {
    let Fitted {
        fit,
        model,
        data,
        examples,
        ..
    } = fitted;
    let (db, sheet) = (data.database(), &sheet(model)?);
    let predictions = fit.classifier.predict(db, examples.tuples())?;
    let subject = Subject {
        model,
        sheet,
        db,
        fit: Some(fit),
        evaluation: None,
        scored: Some((examples, &predictions)),
        tested: fit.validation.as_ref(),
    };
    let from = validation::examples(examples.classes(), &validation::sizes(examples));
    let lead = match Asked::of_model(model) {
        Some(asked) => format!("From {from}: {}.", asked.whom()),
        None => format!(
            "From {from}. {}",
            validation::sight(db.schema()).unwrap_or_default()
        ),
    };
    let stopped = fit
        .stopped
        .map(|stop| format!("{stop}, so this is the best model so far"));
    let cautions = stopped
        .into_iter()
        .chain(validation::giveaways(fit, db.schema()))
        .chain(data.leaks());
    Ok(page(subject, data, &lead, cautions.collect()))
}

/// The same for a saved card on later data.
pub fn evaluation_html(evaluation: &Evaluation) -> Result<String, Error> {
    let Evaluation {
        model,
        data,
        results,
        ..
    } = evaluation;
    let tested = results.as_ref().map(|it| &it.1);
    let predictions = Vec::from_iter(
        tested
            .into_iter()
            .flat_map(|it| &it.held_out)
            .map(|it| it.prediction.clone()),
    );
    let scored = results.as_ref().map(|it| (&it.0, &predictions[..]));
    let subject = Subject {
        model,
        sheet: &sheet(model)?,
        db: data.database(),
        fit: None,
        evaluation: Some(evaluation),
        scored,
        tested,
    };
    Ok(page(
        subject,
        data,
        &evaluation::lead(evaluation),
        model.surprises(data.database()),
    ))
}

fn sheet(model: &Model) -> Result<Sheet<'_>, Error> {
    Sheet::of(model).ok_or_else(|| Error::Query("a report needs a model made of queries".into()))
}

fn page(subject: Subject, data: &Dataset, lead: &str, cautions: Vec<String>) -> String {
    let sections = [
        ("lines", "Each line", lines::section(subject)),
        ("quality", "How well it does", quality::section(subject)),
        ("groups", "Protected groups", omissions::protected(subject)),
        (
            "omissions",
            "What was left out",
            omissions::section(subject, data),
        ),
        ("data", "Data", schema::section(subject)),
        ("sql", "SQL", statements(subject)),
    ];
    let sections = || sections.iter().filter(|section| !section.2.0.is_empty());
    let cautions = (!cautions.is_empty()).then(|| {
        html!(
            "<aside><b>Check</b><ul>{}</ul></aside>\n",
            all(cautions.iter().map(|text| html!("<li>{}</li>", text)))
        )
    });
    let page = html!(
        r##"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}</title>
<style>
{1}</style>
</head>
<body>
<header>
<h1>{0}</h1>
<p class="lead">{2}</p>
{3}
{4}</header>
<main>
<section id="scorecard" aria-label="The card">
{5}</section>
<nav>{6}</nav>
{7}</main>
<footer>Made by relsep {8}.</footer>
</body>
</html>
"##,
        evaluation::title(subject.model),
        Html(include_str!("style.css").into()),
        lead,
        figures(subject),
        all(cautions),
        card::section(subject),
        all(sections().map(|(id, name, _)| html!("<a href=\"#{}\">{}</a> ", id, name))),
        all(sections().map(|(id, name, body)| html!(
            "<section id=\"{}\"><h2>{}</h2>\n{}</section>\n",
            id,
            name,
            body.clone()
        ))),
        env!("CARGO_PKG_VERSION"),
    );
    page.0
}

/// The few numbers that a reader looks for first.
fn figures(subject: Subject) -> Html {
    let tile = |name: String, value: String, note: String| {
        html!(
            "<div><dt>{}</dt><dd>{}</dd><dd class=\"note\">{}</dd></div>",
            name,
            value,
            note
        )
    };
    let main = |[before, after]: [&str; 2], figures: &Figures| {
        let note = validation::interval(figures, figures.interval)
            + figures.auc.map_or("", |_| "; 0.5 is chance");
        tile(
            format!("{before}{}{after}", validation::name(figures)),
            validation::figure(figures, figures.main()),
            note,
        )
    };
    let later = subject.evaluation.and(subject.tested).map(Figures::from);
    let mut tiles = Vec::from_iter(
        later.iter().map(|it| main(["Its ", " here"], it)).chain(
            subject
                .model
                .validation()
                .map(|it| main(["Validated ", ""], it)),
        ),
    );
    let own = later
        .as_ref()
        .or(subject.fit.and(subject.model.validation()));
    if let Some((figures, (examples, _))) = own.zip(subject.scored) {
        let (value, means) = validation::constant(examples, subject.tested);
        let beside = figures
            .auc
            .and(figures.accuracy)
            .map_or(String::new(), |own| {
                format!("; the card has {}", percent(own))
            });
        tiles.push(match figures.mae {
            Some(_) => tile(
                "Baseline error".into(),
                error(value),
                format!("by always predicting {means}"),
            ),
            None => tile(
                "Baseline accuracy".into(),
                percent(value),
                format!("by always predicting {means}{beside}"),
            ),
        });
    }
    if let Some(index) = subject.evaluation.and_then(|it| it.stability) {
        let shift = Some(evaluation::shift(index)).filter(|it| !it.is_empty());
        tiles.push(tile(
            "Drift of the score".into(),
            format!("{index:.2}"),
            shift.unwrap_or("stable").into(),
        ));
    }
    tiles.extend(tiles.is_empty().then(|| {
        tile(
            "Validation".into(),
            "none".into(),
            "so nothing says how well it will do".into(),
        )
    }));
    html!("<dl class=\"figures\">{}</dl>", all(tiles))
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
