//! The card alone, to stand inside another page such as a notebook.

use relsep_model::Model;

use super::card;
use super::markup::{all, html};
use crate::sheet::Sheet;
use crate::{evaluation, validation};

/// The card as one HTML element, whose styles reach nothing outside it. Only queries have one.
pub fn card_html(model: &Model) -> Option<String> {
    let figure = model.validation().map(|it| {
        html!(
            "<p>Validated {}: <b>{}</b> {}</p>\n",
            validation::name(it),
            validation::figure(it, it.main()),
            validation::interval(it, it.interval),
        )
    });
    let fragment = html!(
        r#"<div class="relsep"><style>
.relsep .card table {{ width: 100%; max-width: 34em; margin: 0 0 .8em; table-layout: auto }}
.relsep caption {{ caption-side: top; color: inherit; font-weight: bold; text-align: left }}
.relsep .card table th {{ font-weight: normal; padding-left: 1.5em; text-align: left }}
.relsep .card table td {{ text-align: right }}
.relsep .up {{ font-weight: bold }}
</style>
<p><b>{}</b></p>
{}{}</div>"#,
        evaluation::title(model),
        card::of_sheet(&Sheet::of(model)?, model.classes()),
        all(figure),
    );
    Some(fragment.0)
}
