//! Markup that users' text cannot get into unescaped.

use std::fmt;

/// Well-formed HTML. Users' text gets into it through [`html!`] alone.
#[derive(Clone, Debug, Default)]
pub(super) struct Html(pub(super) String);

/// What can stand in a `{}` of [`html!`].
pub(super) trait Render {
    fn render(&self) -> Html;
}

/// Like `format!` with positional arguments, of which all but [`Html`] are escaped.
macro_rules! html {
    ($template:literal $(, $argument:expr)* $(,)?) => {
        // Through `concat!`, a template cannot capture a variable that would skip the escaping.
        $crate::page::markup::Html(format!(
            concat!($template)
            $(, $crate::page::markup::Render::render(&$argument).0)*
        ))
    };
}
pub(super) use html;

impl Render for Html {
    fn render(&self) -> Html {
        self.clone()
    }
}

impl<T: fmt::Display> Render for T {
    fn render(&self) -> Html {
        let mut out = String::new();
        for c in self.to_string().chars() {
            match c {
                '&' => out += "&amp;",
                '<' => out += "&lt;",
                '>' => out += "&gt;",
                '"' => out += "&quot;",
                c => out.push(c),
            }
        }
        Html(out)
    }
}

impl FromIterator<Html> for Html {
    fn from_iter<I: IntoIterator<Item = Html>>(parts: I) -> Self {
        Self(parts.into_iter().map(|part| part.0).collect())
    }
}

/// The parts one after another.
pub(super) fn all(parts: impl IntoIterator<Item = Html>) -> Html {
    parts.into_iter().collect()
}

/// A table whose first row and first column are headings.
pub(super) fn table(rows: &[Vec<String>]) -> Html {
    let row = |(at, cells): (usize, &Vec<String>)| {
        let cell = |(column, cell): (usize, &String)| match (at, column) {
            (0, _) => html!("<th>{}</th>", cell),
            (_, 0) => html!("<th scope=\"row\">{}</th>", cell),
            _ => html!("<td>{}</td>", cell),
        };
        html!("<tr>{}</tr>\n", all(cells.iter().enumerate().map(cell)))
    };
    html!(
        "<div class=\"scroll\"><table>\n{}</table></div>\n",
        all(rows.iter().enumerate().map(row))
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_is_escaped_once() {
        let inner = html!("<i>{}</i>", "<b>&\"");
        assert_eq!(
            html!("<p>{}</p>", inner).0,
            "<p><i>&lt;b&gt;&amp;&quot;</i></p>"
        );
    }
}
