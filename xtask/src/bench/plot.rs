//! Dot plots as SVG: a line for each task, and a mark on it for each tool.

const WIDTH: f64 = 720.0;
const LEFT: f64 = 120.0;
const RIGHT: f64 = WIDTH - 30.0;
const TOP: f64 = 66.0;
const LINE: f64 = 30.0;

/// Each tool has a colour and a shape about the origin, so that colour is never the only cue.
const MARKS: [(&str, &str); 4] = [
    ("#0072b2", "M-6 0a6 6 0 1 0 12 0a6 6 0 1 0-12 0"),
    ("#d55e00", "M-5-5h10v10h-10z"),
    ("#009e73", "M0-7l7 12h-14z"),
    ("#cc79a7", "M0-7l7 7l-7 7l-7-7z"),
];

#[derive(Clone, Copy)]
pub(super) enum Axis {
    /// In steps of 0.05.
    Score,
    Logarithmic,
}

pub(super) struct Plot<const TOOLS: usize> {
    pub(super) title: &'static str,
    pub(super) axis: Axis,
    pub(super) tools: [&'static str; TOOLS],
    pub(super) lines: Vec<(String, [Option<f64>; TOOLS])>,
}

impl Axis {
    /// Whole numbers have a tick.
    fn place(self, value: f64) -> f64 {
        match self {
            Self::Score => 20.0 * value,
            Self::Logarithmic => value.log10(),
        }
    }

    fn label(self, tick: i32) -> String {
        match self {
            Self::Score => format!("{:.2}", f64::from(tick) / 20.0),
            Self::Logarithmic => format!("{:.*}", -tick.min(0) as usize, 10f64.powi(tick)),
        }
    }
}

impl<const TOOLS: usize> Plot<TOOLS> {
    pub(super) fn svg(&self) -> String {
        let values = self.lines.iter().flat_map(|line| line.1).flatten();
        let places = values.map(|value| self.axis.place(value));
        let first = places.clone().map(|p| p.floor() as i32).min().unwrap_or(0);
        let last = places.map(|p| p.ceil() as i32).fold(first + 1, i32::max);
        let step = (RIGHT - LEFT) / f64::from(last - first);
        let x = |place: f64| LEFT + step * (place - f64::from(first));
        let bottom = TOP + LINE * self.lines.len() as f64;

        let mut parts = vec![text(16.0, 24.0, "font-weight=\"bold\"", self.title)];
        let mut left = 22.0;
        for (tool, name) in self.tools.iter().enumerate() {
            parts.extend([mark(tool, left, 45.0), text(left + 12.0, 49.0, "", name)]);
            left += 44.0 + 7.0 * name.len() as f64;
        }
        for tick in first..=last {
            let (x, label) = (x(tick.into()), self.axis.label(tick));
            parts.push(rule(&format!("M{x:.1} {TOP}V{bottom}")));
            parts.push(text(x, bottom + 16.0, "text-anchor=\"middle\"", &label));
        }
        for (at, (name, values)) in self.lines.iter().enumerate() {
            let y = TOP + LINE * (at as f64 + 0.5);
            parts.push(rule(&format!("M{LEFT} {y}H{RIGHT}")));
            parts.push(text(LEFT - 12.0, y + 4.0, "text-anchor=\"end\"", name));
            for (tool, value) in values.iter().enumerate().rev() {
                parts.extend(value.map(|value| mark(tool, x(self.axis.place(value)), y)));
            }
        }
        let (height, parts) = (bottom + 30.0, parts.join("\n"));
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{WIDTH}\" \
             viewBox=\"0 0 {WIDTH} {height}\" font-family=\"sans-serif\" font-size=\"13\">\n\
             <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{parts}\n</svg>\n"
        )
    }
}

fn text(x: f64, y: f64, style: &str, words: &str) -> String {
    let words = words.replace('&', "&amp;").replace('<', "&lt;");
    format!("<text x=\"{x:.1}\" y=\"{y}\" {style}>{words}</text>")
}

fn rule(path: &str) -> String {
    format!("<path d=\"{path}\" stroke=\"#ddd\"/>")
}

fn mark(tool: usize, x: f64, y: f64) -> String {
    let (colour, shape) = MARKS[tool];
    let place = format!("translate({x:.1} {y})");
    format!("<path d=\"{shape}\" transform=\"{place}\" fill=\"{colour}\" stroke=\"#fff\"/>")
}
