//! Line charts as SVG.

use super::markup::{Html, all, html};

const LEFT: f64 = 52.0;
const RIGHT: f64 = 386.0;
const TOP: f64 = 12.0;
const BOTTOM: f64 = 256.0;

pub(super) struct Axis {
    title: String,
    first: f64,
    step: f64,
    steps: usize,
    is_share: bool,
}

impl Axis {
    /// From 0% to 100%.
    pub(super) fn share(title: impl Into<String>) -> Self {
        Self {
            is_share: true,
            ..Self::covering(title, [0.0, 1.0], 0.2)
        }
    }

    /// With round ticks, no finer than `finest`, that take in all `values`.
    pub(super) fn covering(
        title: impl Into<String>,
        values: impl IntoIterator<Item = f64>,
        finest: f64,
    ) -> Self {
        let widen = |(least, most): (f64, f64), value: f64| (least.min(value), most.max(value));
        let (least, most) = values.into_iter().fold((f64::MAX, f64::MIN), widen);
        let rough = ((most - least) / 5.0).max(finest);
        let power = 10_f64.powf(rough.log10().floor());
        let round = [1.0, 2.0, 5.0]
            .into_iter()
            .find(|unit| unit * power >= rough * 0.999);
        let step = power * round.unwrap_or(10.0);
        let (first, last) = ((least / step + 1e-9).floor(), (most / step - 1e-9).ceil());
        let first = first
            .min(last - 1.0)
            .max(if least < 0.0 { f64::MIN } else { 0.0 });
        Self {
            title: title.into(),
            first: first * step,
            step,
            steps: (last - first).max(1.0) as usize,
            is_share: false,
        }
    }

    /// How far along the axis `value` is, from 0 to 1.
    fn place(&self, value: f64) -> f64 {
        (value - self.first) / (self.step * self.steps as f64)
    }

    fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let decimals = (-self.step.log10() - 1e-9).ceil().max(0.0) as usize;
        (0..=self.steps).map(move |index| {
            let value = self.first + index as f64 * self.step;
            match self.is_share {
                true => (value, format!("{:.0}%", 100.0 * value)),
                false => (value, format!("{value:.decimals$}")),
            }
        })
    }
}

pub(super) struct Chart {
    x: Axis,
    y: Axis,
    marks: Vec<Html>,
}

impl Chart {
    pub(super) fn new(x: Axis, y: Axis) -> Self {
        let marks = Vec::new();
        Self { x, y, marks }
    }

    fn at(&self, (x, y): (f64, f64)) -> (f64, f64) {
        let x = LEFT + self.x.place(x) * (RIGHT - LEFT);
        let y = BOTTOM - self.y.place(y) * (BOTTOM - TOP);
        ((x * 10.0).round() / 10.0, (y * 10.0).round() / 10.0)
    }

    /// A line through `points`, in the style of a CSS class.
    pub(super) fn line(&mut self, class: &str, points: &[(f64, f64)]) {
        let points = points.iter().map(|&point| self.at(point));
        let points = all(points.map(|(x, y)| html!("{},{} ", x, y)));
        self.marks.push(html!(
            "<polyline class=\"{}\" points=\"{}\"/>",
            class,
            points
        ));
    }

    /// A dashed line from the bottom to the top.
    pub(super) fn upright(&mut self, x: f64) {
        let (first, span) = (self.y.first, self.y.step * self.y.steps as f64);
        self.line("reference", &[(x, first), (x, first + span)]);
    }

    /// A dot that shows `tip` under the pointer.
    pub(super) fn dot(&mut self, class: &str, point: (f64, f64), tip: &str) {
        let (x, y) = self.at(point);
        self.marks.push(html!(
            "<circle class=\"{}\" cx=\"{}\" cy=\"{}\" r=\"{}\"><title>{}</title></circle>",
            class,
            x,
            y,
            if class == "chosen" { 5.5 } else { 3.0 },
            tip
        ));
    }

    pub(super) fn figure(self, title: &str, caption: &str) -> Html {
        let across = self.x.ticks().map(|(value, label)| {
            html!(
                "<path class=\"grid\" d=\"M{0} {1}V{2}\"/><text x=\"{0}\" y=\"{3}\">{4}</text>",
                self.at((value, 0.0)).0,
                TOP,
                BOTTOM,
                BOTTOM + 17.0,
                label
            )
        });
        let up = self.y.ticks().map(|(value, label)| {
            html!(
                "<path class=\"grid\" d=\"M{1} {0}H{2}\"/><text class=\"end\" x=\"{3}\" y=\"{0}\" dy=\"4\">{4}</text>",
                self.at((0.0, value)).1,
                LEFT,
                RIGHT,
                LEFT - 6.0,
                label
            )
        });
        html!(
            "<figure><h3>{0}</h3><svg class=\"chart\" viewBox=\"0 0 406 298\" role=\"img\" aria-label=\"{0}\">{1}\
             <text x=\"{2}\" y=\"293\">{3}</text><text transform=\"translate(11 {4}) rotate(-90)\">{5}</text>\
             {6}</svg><figcaption>{7}</figcaption></figure>\n",
            title,
            all(across.chain(up)),
            (LEFT + RIGHT) / 2.0,
            self.x.title,
            (TOP + BOTTOM) / 2.0,
            self.y.title,
            all(self.marks.clone()),
            caption,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_cover_the_values() {
        let labels = |axis: Axis| {
            axis.ticks()
                .map(|tick| tick.1)
                .collect::<Vec<_>>()
                .join(" ")
        };
        assert_eq!(labels(Axis::share("")), "0% 20% 40% 60% 80% 100%");
        assert_eq!(
            labels(Axis::covering("", [0.5, 0.93], 0.01)),
            "0.5 0.6 0.7 0.8 0.9 1.0"
        );
        assert_eq!(labels(Axis::covering("", [1.0], 0.01)), "0.99 1.00");
        assert_eq!(labels(Axis::covering("", [0.0], 1.0)), "0 1");
    }
}
