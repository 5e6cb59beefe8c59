//! What the card does not read: what was left out and why, and the protected columns.

use relsep_io::Dataset;
use relsep_model::{Omission, Protected};

use super::markup::{Html, all, html, table};
use super::subject::Subject;
use crate::protected;

pub(super) fn section(subject: Subject, data: &Dataset) -> Html {
    let (model, item) = (subject.model, |name: &str, text: String| {
        html!("<li><b>{}</b>: {}.</li>\n", name, text)
    });
    let omitted = |it: &Omission| match &it.until {
        Some(time) => item(&it.name, format!("unknown until {time}; {}", it.reason)),
        None => item(&it.name, it.reason.clone()),
    };
    let dropped = model.task().into_iter().flat_map(|task| &task.dropped);
    let dropped = dropped.map(|it| {
        item(
            &it.name(model.schema()),
            "this line was dropped in a refit".into(),
        )
    });
    let items = all(model.omissions().iter().map(omitted).chain(dropped));
    let warnings = all(data
        .warnings()
        .iter()
        .map(|text| html!("<li>{}</li>\n", text)));
    all([
        match (items.0.is_empty(), model.training()) {
            (true, None) => Html::default(),
            (true, _) => {
                html!("<p>No column was left out or delayed, but for keys and the label.</p>\n")
            }
            (false, _) => html!(
                "<p>The card could use all columns but keys, the label and these.</p>\n<ul>\n{}</ul>\n",
                items
            ),
        },
        all((!warnings.0.is_empty()).then(|| {
            html!(
                "<h3>Warnings about the data</h3>\n<ul>\n{}</ul>\n",
                warnings
            )
        })),
    ])
}

pub(super) fn protected(subject: Subject) -> Html {
    let part = |it: &Protected| {
        html!(
            "<h3>{}</h3>\n<p>The card does not read this column. {} The rates are on the examples that it learnt from.</p>\n{}",
            it.column,
            protected::proxies(it, subject.sheet),
            table(&protected::table(it, subject.sheet)),
        )
    };
    all(subject
        .model
        .training()
        .into_iter()
        .flat_map(|it| &it.protected)
        .map(part))
}
