//! Random measures, each with the obvious way to work it out.

use std::ops::Range;

use fastrand::Rng;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use relsep::{DAY, Time};

use crate::shop::{CHANNELS, Customer, Order, PRODUCTS, Shop};

/// When a measure is asked.
#[derive(Clone)]
pub(crate) struct View<'a> {
    pub(crate) shop: &'a Shop,
    pub(crate) cutoff: Time,
    /// The times of the rows that count. Columns are as at its end.
    pub(crate) span: Range<Time>,
}

type Value<R> = Box<dyn Fn(&R, &View) -> Option<f64>>;

/// A measure of a row of type `R`. A test is 1 or 0.
pub(crate) struct Measure<R> {
    pub(crate) text: String,
    pub(crate) value: Value<R>,
}

fn measure<R>(
    text: impl Into<String>,
    value: impl Fn(&R, &View) -> Option<f64> + 'static,
) -> Measure<R> {
    Measure {
        text: text.into(),
        value: Box::new(value),
    }
}

pub(crate) fn months_on(time: Time, months: i32) -> Time {
    let start = Timestamp::from_millisecond(time)
        .unwrap()
        .to_zoned(TimeZone::UTC);
    (&start + months.months()).timestamp().as_millisecond()
}

fn delivered(order: &Order, view: &View) -> Option<Time> {
    order
        .delivered
        .filter(|&time| view.shop.passing(time) < view.span.end)
}

fn compared<R: 'static>(rng: &mut Rng, number: Measure<R>, most: u8) -> Measure<R> {
    let (sign, bound) = (
        ["=", "!=", "<", "<=", ">", ">="][rng.usize(..6)],
        f64::from(rng.u8(..=most)),
    );
    measure(
        format!("{} {sign} {bound}", number.text),
        move |row, view| {
            let excess = (((number.value)(row, view)? - bound) * 1e7).round();
            let holds = [
                ("<", excess < 0.0),
                ("=", excess == 0.0),
                (">", excess > 0.0),
            ]
            .iter()
            .any(|(part, holds)| *holds && sign.contains(part));
            Some(f64::from(holds != (sign == "!=")))
        },
    )
}

/// Some `atom`s joined by `and`, `or` and `not`, in the logic of SQL.
fn logical<R: 'static>(
    rng: &mut Rng,
    depth: u8,
    atom: &dyn Fn(&mut Rng) -> Measure<R>,
) -> Measure<R> {
    match rng.u8(..6) {
        0 if depth > 0 => {
            let inner = logical(rng, depth - 1, atom);
            measure(format!("not ({})", inner.text), move |row, view| {
                Some(1.0 - (inner.value)(row, view)?)
            })
        }
        choice @ (1 | 2) if depth > 0 => {
            let [left, right] = [(); 2].map(|()| logical(rng, depth - 1, atom));
            let (word, decisive) = if choice == 1 {
                ("and", 0.0)
            } else {
                ("or", 1.0)
            };
            measure(
                format!("({} {word} {})", left.text, right.text),
                move |row, view| {
                    let sides = [(left.value)(row, view), (right.value)(row, view)];
                    if sides.contains(&Some(decisive)) {
                        Some(decisive)
                    } else {
                        sides[0].and(sides[1])
                    }
                },
            )
        }
        _ => atom(rng),
    }
}

fn order_test(rng: &mut Rng) -> Measure<Order> {
    let channel = rng.usize(..3);
    match rng.u8(..7) {
        0 => measure(
            format!("channel = '{}'", CHANNELS[channel].to_uppercase()),
            move |it: &Order, _| Some(f64::from(it.channel? == channel)),
        ),
        1 => measure("channel not in ('app', 'web')", |it: &Order, _| {
            Some(f64::from(it.channel? == 1))
        }),
        2 => measure("channel like '%_p'", |it: &Order, _| {
            Some(f64::from(it.channel? < 2))
        }),
        3 => measure("delivered is null", |it: &Order, view| {
            Some(f64::from(delivered(it, view).is_none()))
        }),
        4 => measure("delivered > placed + 1w", |it: &Order, view| {
            Some(f64::from(delivered(it, view)? > it.placed + 7 * DAY))
        }),
        5 => measure("total between 1 and 3.5", |it: &Order, _| {
            Some(f64::from((1.0..=3.5).contains(&it.total?)))
        }),
        _ => compared(rng, measure("orders.total", |it: &Order, _| it.total), 5),
    }
}

type Fold = fn(&[(Time, f64)]) -> Option<f64>;

fn mean(all: &[(Time, f64)]) -> Option<f64> {
    (!all.is_empty()).then(|| all.iter().map(|it| it.1).sum::<f64>() / all.len() as f64)
}

const FOLDS: [(&str, Fold); 7] = [
    ("count", |all| Some(all.len() as f64)),
    ("distinct", |all| {
        Some(
            (0..all.len())
                .filter(|&at| all[..at].iter().all(|it| it.1 != all[at].1))
                .count() as f64,
        )
    }),
    ("sum", |all| Some(all.iter().map(|it| it.1).sum())),
    ("mean", mean),
    ("min", |all| all.iter().map(|it| it.1).reduce(f64::min)),
    ("max", |all| all.iter().map(|it| it.1).reduce(f64::max)),
    ("latest", |all| {
        mean(&Vec::from_iter(
            all.iter()
                .copied()
                .filter(|it| all.iter().all(|other| other.0 <= it.0)),
        ))
    }),
];

type Values = fn(&Order, &View) -> Vec<f64>;

/// What may stand in an aggregate, with the functions that take it.
const VALUES: [(&str, Range<usize>, Values); 8] = [
    ("orders", 0..1, |_, _| vec![0.0]),
    ("line", 0..1, |it, _| vec![0.0; it.lines.len()]),
    ("orders.total", 0..7, |it, _| Vec::from_iter(it.total)),
    ("orders.channel", 0..2, |it, _| {
        Vec::from_iter(it.channel.map(|at| at as f64))
    }),
    ("line.product_id", 0..2, |it, _| {
        it.lines.iter().map(|line| line.0 as f64).collect()
    }),
    ("quantity", 2..7, |it, _| {
        it.lines.iter().map(|line| line.1).collect()
    }),
    ("quantity * product.price", 2..7, |it, _| {
        it.lines
            .iter()
            .map(|line| line.1 * PRODUCTS[line.0].1)
            .collect()
    }),
    ("delivered - placed", 2..7, |it, view| {
        Vec::from_iter(delivered(it, view).map(|time| (time - it.placed) as f64 / DAY as f64))
    }),
];

/// With no window if it must `look_ahead`.
pub(crate) fn aggregate(rng: &mut Rng, look_ahead: bool) -> Measure<Customer> {
    let (name, folds, values) = VALUES[rng.usize(..8)].clone();
    let ((function, fold), filter) = (
        FOLDS[rng.usize(folds)],
        rng.bool().then(|| logical(rng, 1, &order_test)),
    );
    let (window, days) = (if look_ahead { 0 } else { rng.u8(..4) }, rng.i64(1..90));
    let last = [
        "".into(),
        "".into(),
        format!(", last {days}d"),
        ", last 2mo".into(),
    ];
    let text = format!(
        "{function}({name}{}{})",
        filter
            .as_ref()
            .map_or(String::new(), |it| format!(" where {}", it.text)),
        last[window as usize]
    );
    measure(text, move |customer: &Customer, view| {
        let span = match window {
            2 => view.cutoff - days * DAY..view.cutoff,
            3 => months_on(view.cutoff, -2)..view.cutoff,
            _ => view.span.clone(),
        };
        let view = &View {
            span,
            ..view.clone()
        };
        let orders = customer
            .orders
            .iter()
            .filter(|it| view.span.contains(&view.shop.passing(it.placed)));
        let orders = orders.filter(|it| {
            filter
                .as_ref()
                .is_none_or(|filter| (filter.value)(it, view) == Some(1.0))
        });
        fold(&Vec::from_iter(orders.flat_map(|it| {
            values(it, view).into_iter().map(|value| (it.placed, value))
        })))
    })
}

pub(crate) fn number(rng: &mut Rng, look_ahead: bool) -> Measure<Customer> {
    let (left, right, sign) = (
        aggregate(rng, look_ahead),
        aggregate(rng, false),
        rng.usize(..10),
    );
    if sign > 3 {
        return left;
    }
    measure(
        format!(
            "{} {} {}",
            left.text,
            ["+", "-", "*", "/"][sign],
            right.text
        ),
        move |row, view| {
            let (a, b) = ((left.value)(row, view)?, (right.value)(row, view)?);
            Some([a + b, a - b, a * b, a / b][sign]).filter(|it| it.is_finite())
        },
    )
}

pub(crate) fn test(rng: &mut Rng, look_ahead: bool) -> Measure<Customer> {
    let atom = move |rng: &mut Rng| match rng.u8(..6) {
        0 if !look_ahead => measure("customer.plan = 'member'", |it: &Customer, _| {
            Some(f64::from(it.is_member))
        }),
        _ => {
            let number = number(rng, look_ahead);
            compared(rng, number, 3)
        }
    };
    logical(rng, 1, &atom)
}
