//! A synthetic business with a random schema, which can be exported as it stood at any time.

use std::collections::BTreeMap;

use fastrand::Rng;
use relsep::{DAY, Time};

use crate::spelling::Spelling;

/// 2021-01-01.
pub(crate) const START: Time = 1_609_459_200_000;
pub(crate) const DAYS: Time = 900;
const CUSTOMERS: usize = 120;
const PRODUCTS: usize = 25;

/// One cell over time.
#[derive(Clone)]
enum Cell {
    Text(String),
    Id(usize),
    /// A number that is handed out in turn, and moves on with the calendar.
    Serial(usize),
    Year(Time),
    Time(Time),
    Count(Vec<Time>),
    Null,
    /// The first until that time has come, and then the second.
    Then(Box<Cell>, Time, Box<Cell>),
}

impl Cell {
    fn then(self, time: Option<Time>, next: impl FnOnce(Time) -> Self) -> Self {
        match time {
            Some(time) => Self::Then(self.into(), time, next(time).into()),
            None => self,
        }
    }
}

struct Row {
    made: Time,
    customer: Option<usize>,
    cells: Vec<(&'static str, Cell)>,
    parents: Vec<(String, usize)>,
}

pub(crate) struct Table {
    pub(crate) name: String,
    pub(crate) spelling: Spelling,
    rows: Vec<Row>,
    /// The columns that a card must be able to use.
    pub(crate) ordinary: Vec<&'static str>,
}

pub(crate) struct Business {
    pub(crate) tables: Vec<Table>,
    /// The last cutoff, which is that of the column `renewal` if the customers have one.
    pub(crate) cutoff: Time,
    pub(crate) has_renewal: bool,
    /// The times at which each customer was active.
    visits: Vec<Vec<Time>>,
}

/// How an export is written.
#[derive(Clone, Copy)]
pub(crate) struct Export {
    pub(crate) at: Time,
    /// Whether all dates are 28 years later, and all numbers further on.
    pub(crate) moved: bool,
    /// Whether times that SQL cannot read are converted.
    pub(crate) converted: bool,
}

/// The text of each cell of each table, the header first.
pub(crate) type Sheets = BTreeMap<String, Vec<Vec<String>>>;

fn text(word: impl ToString) -> Cell {
    Cell::Text(word.to_string())
}

fn pick<T: Copy>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())]
}

/// A whole minute in a range of days.
fn within(rng: &mut Rng, days: std::ops::Range<Time>) -> Time {
    rng.i64(days.start * 1440..days.end * 1440) * 60_000
}

impl Business {
    pub(crate) fn new(rng: &mut Rng) -> Self {
        let cutoff = START + 600 * DAY + pick(rng, &[0, 9 * DAY / 24]);
        let mut business = Self {
            tables: Vec::new(),
            cutoff,
            has_renewal: rng.bool(),
            visits: Vec::new(),
        };
        business.add_customers(rng);
        business.add_products(rng);
        business.add_events(rng, "orders", 0);
        for name in ["line", "parcel", "scan", "note"]
            .into_iter()
            .take(rng.usize(1..=4))
        {
            let parent = rng.usize(2..business.tables.len());
            business.add_events(rng, name, if name == "note" { 0 } else { parent });
        }
        business.add_totals(rng);
        business
    }

    fn add_customers(&mut self, rng: &mut Rng) {
        let (login, stamp, cancels) = (rng.bool(), rng.bool(), rng.bool());
        let mut rows = Vec::new();
        for _ in 0..CUSTOMERS {
            let made = START + within(rng, 0..700);
            let leaves = rng.bool().then(|| made + within(rng, 100..700));
            let visits = (0..rng.usize(2..16)).map(|_| made + within(rng, 1..500));
            let mut visits: Vec<Time> = visits
                .filter(|&time| leaves.is_none_or(|end| time < end))
                .collect();
            visits.sort_unstable();
            let mut cells = vec![
                ("plan", text(pick(rng, &["monthly", "annual"]))),
                (
                    "birth_date",
                    Cell::Time(START - rng.i64(7000..25_000) * DAY),
                ),
                ("signup", Cell::Time(made)),
            ];
            if self.has_renewal {
                cells.push(("renewal", Cell::Time(self.cutoff.max(made + 30 * DAY))));
            }
            if login {
                let logins = visits
                    .iter()
                    .fold(Cell::Null, |cell, &time| cell.then(Some(time), Cell::Time));
                cells.push(("last_login", logins));
            }
            if stamp {
                let change = rng
                    .bool()
                    .then(|| made.max(self.cutoff) + within(rng, 31..200));
                cells.push(("updated_at", Cell::Time(made).then(change, Cell::Time)));
                cells.push(("tier", text("basic").then(change, |_| text("gold"))));
            }
            if cancels {
                cells.push(("cancelled_at", Cell::Null.then(leaves, Cell::Time)));
                cells.push((
                    "reason",
                    Cell::Null.then(leaves, |_| text(pick(rng, &["price", "moved"]))),
                ));
            }
            self.visits.push(visits);
            rows.push(Row {
                made,
                customer: Some(rows.len()),
                cells,
                parents: Vec::new(),
            });
        }
        self.push(
            "customer",
            Spelling::exact(rng),
            rows,
            vec!["plan", "birth_date", "signup"],
        );
    }

    fn add_products(&mut self, rng: &mut Rng) {
        let kind = rng.u8(..3);
        let product = |at: usize| {
            let made = START
                + if at > 5 && kind == 0 {
                    within(rng, 0..700)
                } else {
                    -within(rng, 1..90)
                };
            let mut cells = vec![
                ("aisle", text(["tea", "jam", "ink"][at % 3])),
                ("price", text(rng.u8(2..9))),
            ];
            cells.extend((kind == 0).then_some(("created_at", Cell::Time(made))));
            cells.extend((kind == 1).then_some(("last_update", Cell::Time(START + 2000 * DAY))));
            Row {
                made,
                customer: None,
                cells,
                parents: Vec::new(),
            }
        };
        let rows = (0..PRODUCTS).map(product).collect();
        self.push(
            "product",
            Spelling::exact(rng),
            rows,
            vec!["aisle", "price"],
        );
    }

    /// A table under `parent`. With no time of its own, a row is made with its parent.
    fn add_events(&mut self, rng: &mut Rng, name: &str, parent: usize) {
        let is_dated = parent == 0 || rng.u8(..3) == 0;
        let time = pick(rng, &["created_at", "date", "placed"]);
        let (ends, changes, promises, counts) =
            (rng.bool(), rng.u8(..3) == 0, rng.bool(), rng.bool());
        let (sells, names_customer) = (rng.bool(), parent > 0 && rng.bool());
        let above = &self.tables[parent];
        // A diamond: the row also refers to its parent's parent.
        let skips = rng.bool()
            && above
                .rows
                .first()
                .is_some_and(|row| !row.parents.is_empty());
        let mut rows = Vec::new();
        for (at, own) in above.rows.iter().enumerate() {
            let times: Vec<Time> = match parent {
                0 => self.visits[at].clone(),
                _ => (0..rng.usize(1..3))
                    .map(|_| own.made + Time::from(is_dated) * within(rng, 0..60))
                    .collect(),
            };
            for made in times {
                let mut parents = vec![(above.name.clone(), at)];
                parents.extend(own.parents.first().filter(|_| skips).cloned());
                if names_customer && parents.iter().all(|(table, _)| table != "customer") {
                    parents.extend(own.customer.map(|customer| ("customer".into(), customer)));
                }
                let products =
                    (0..PRODUCTS).filter(|&p| sells && self.tables[1].rows[p].made < made);
                parents.extend(
                    rng.choice(products.collect::<Vec<_>>())
                        .map(|p| ("product".into(), p)),
                );
                let mut cells = vec![
                    ("amount", text(rng.u8(1..50))),
                    ("kind", text(pick(rng, &["web", "shop"]))),
                ];
                let topic = ["a refund", "delivery", "the price of it"][made as usize / 60_000 % 3];
                let remark = format!("asked about {topic}, case {}", rows.len());
                let amended = |_| text(format!("{remark}, now settled"));
                cells.push(("remark", text(&remark)));
                cells.extend(is_dated.then_some((time, Cell::Time(made))));
                if is_dated && ends {
                    let paid = (rng.u8(..4) > 0).then(|| made + within(rng, 1..90));
                    cells.push(("paid_date", Cell::Null.then(paid, Cell::Time)));
                    cells.push(("status", text("open").then(paid, |_| text("paid"))));
                    cells.push(("memo", text(&remark).then(paid, amended)));
                } else if is_dated && changes {
                    let change = rng.bool().then(|| made + within(rng, 40..200));
                    cells.push(("updated_at", Cell::Time(made).then(change, Cell::Time)));
                    cells.push(("stage", text("new").then(change, |_| text("done"))));
                    cells.push(("memo", text(&remark).then(change, amended)));
                }
                if is_dated && promises {
                    cells.push(("due_date", Cell::Time(made + pick(rng, &[7, 14, 45]) * DAY)));
                }
                if counts {
                    cells.push(("year", Cell::Year(made)));
                    cells.push(("batch", Cell::Serial(((made - START) / DAY / 9) as usize)));
                }
                rows.push(Row {
                    made,
                    customer: own.customer,
                    cells,
                    parents,
                });
            }
        }
        let spelling = if is_dated && (ends || changes || promises || parent > 0) {
            Spelling::fine(rng)
        } else {
            Spelling::any(rng)
        };
        let spelling = if spelling.needs_plain_name() && time == "placed" {
            Spelling::exact(rng)
        } else {
            spelling
        };
        let mut ordinary = vec!["amount", "kind", "remark"];
        ordinary.extend((is_dated && promises).then_some("due_date"));
        self.push(name, spelling, rows, ordinary);
    }

    /// Counters that run on, and the total of an order, whose lines come with it.
    fn add_totals(&mut self, rng: &mut Rng) {
        for (parent, child, column) in [(0, 2, "points"), (1, 2, "sold"), (2, 3, "size")] {
            let name = self.tables[parent].name.clone();
            let mut times = vec![Vec::new(); self.tables[parent].rows.len()];
            for row in &self.tables[child].rows {
                let own = row.parents.iter().filter(|(table, _)| *table == name);
                own.for_each(|&(_, at)| times[at].push(row.made));
            }
            let rows = || self.tables[parent].rows.iter().zip(&times);
            let is_fixed = rows().all(|(row, times)| times.iter().all(|&time| time == row.made));
            if times.iter().all(Vec::is_empty) || (parent == 2 && !is_fixed) || rng.u8(..4) == 0 {
                continue;
            }
            let table = &mut self.tables[parent];
            table.ordinary.extend(is_fixed.then_some(column));
            (table.rows.iter_mut().zip(times))
                .for_each(|(row, times)| row.cells.push((column, Cell::Count(times))));
        }
    }

    fn push(
        &mut self,
        name: &str,
        spelling: Spelling,
        rows: Vec<Row>,
        ordinary: Vec<&'static str>,
    ) {
        self.tables.push(Table {
            name: name.into(),
            spelling,
            rows,
            ordinary,
        });
    }

    pub(crate) fn export(&self, export: Export) -> Sheets {
        let sheet = |table: &Table| {
            let key = |name: &str| format!("{}_id", name.trim_end_matches('s'));
            let first = &table.rows[0];
            let header = [key(&table.name)]
                .into_iter()
                .chain(first.parents.iter().map(|(parent, _)| key(parent)));
            let mut lines = vec![
                header
                    .chain(first.cells.iter().map(|cell| cell.0.into()))
                    .collect(),
            ];
            for (at, row) in table
                .rows
                .iter()
                .enumerate()
                .filter(|(_, row)| row.made < export.at)
            {
                let ids = [at]
                    .into_iter()
                    .chain(row.parents.iter().map(|parent| parent.1));
                let ids = ids.map(|id| export.spell(&Cell::Id(id), table.spelling));
                // The cutoff is always exact.
                let spelling = |name| {
                    if name == "renewal" {
                        Spelling::ISO
                    } else {
                        table.spelling
                    }
                };
                lines.push(
                    ids.chain(
                        row.cells
                            .iter()
                            .map(|(name, cell)| export.spell(cell, spelling(*name))),
                    )
                    .collect(),
                );
            }
            (table.name.clone(), lines)
        };
        self.tables.iter().map(sheet).collect()
    }

    /// The customers there are at each cutoff, with whether they stay away for 90 days after it.
    pub(crate) fn examples(&self, export: Export) -> Vec<Vec<String>> {
        let header = ["customer.customer_id", "label", "cutoff"];
        let mut lines = vec![header.map(String::from).to_vec()];
        for cutoff in
            (0..if self.has_renewal { 1 } else { 4 }).map(|back| self.cutoff - back * 71 * DAY)
        {
            for (at, _) in self.tables[0]
                .rows
                .iter()
                .enumerate()
                .filter(|(_, row)| row.made + 30 * DAY < cutoff)
            {
                let returns = self.visits[at]
                    .iter()
                    .any(|time| (cutoff..cutoff + 90 * DAY).contains(time));
                let cells = [Cell::Id(at), text(u8::from(!returns)), Cell::Time(cutoff)];
                lines.push(
                    cells
                        .iter()
                        .map(|cell| export.spell(cell, Spelling::ISO))
                        .collect(),
                );
            }
        }
        lines
            .iter_mut()
            .for_each(|line| line.truncate(3 - usize::from(self.has_renewal)));
        lines
    }
}

impl Export {
    fn spell(self, cell: &Cell, spelling: Spelling) -> String {
        let (later, further) = if self.moved {
            (10_227 * DAY, 5000)
        } else {
            (0, 0)
        };
        match cell {
            Cell::Text(text) => text.clone(),
            Cell::Id(number) | Cell::Serial(number) => (1 + number + further).to_string(),
            Cell::Year(time) => relsep::spell_time(time + later)[..4].into(),
            Cell::Time(time) => spelling.spell(time + later, self.converted),
            Cell::Count(times) => times
                .iter()
                .filter(|&&time| time < self.at)
                .count()
                .to_string(),
            Cell::Null => String::new(),
            Cell::Then(before, time, after) => {
                self.spell(if *time < self.at { after } else { before }, spelling)
            }
        }
    }
}
