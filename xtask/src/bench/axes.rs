//! Seeded tables and facts, each of which grows in one way and stays the same in all others.
//!
//! Each entity has a hidden taste from 0 to 1. Its label follows that with noise, and so does one
//! number about it: the first of its events, or the last of its facts. All else is random.

use std::fs::{self, File};
use std::io::{BufWriter, Result, Write};
use std::path::Path;

use fastrand::Rng;

/// The least of three sizes, and the input of any size.
pub(super) struct Axis {
    pub(super) name: &'static str,
    pub(super) least: usize,
    pub(super) input: fn(usize) -> Input,
}

pub(super) enum Input {
    Tables(Tables),
    Facts(Facts),
}

#[rustfmt::skip]
pub(super) const AXES: [Axis; 10] = [
    axis("Rows", 20_000, |rows| Input::Tables(Tables { events: rows / 2000, customers: 2000, ..TABLES })),
    axis("Examples", 2000, |customers| Input::Tables(Tables { customers, ..TABLES })),
    axis("Cutoffs for each entity", 3, |n| Input::Tables(Tables { cutoffs: Some(n), events: 60, ..TABLES })),
    axis("Columns", 10, |columns| Input::Tables(Tables { columns, ..TABLES })),
    axis("Tables with keys", 10, |tables| Input::Tables(Tables { tables, ..SMALL_TABLES })),
    axis("Keyless tables", 10, |tables| Input::Tables(Tables { tables, has_keys: false, ..SMALL_TABLES })),
    axis("Categories", 100, |categories| Input::Tables(Tables { categories, customers: 2000, events: 50, ..TABLES })),
    axis("Classes", 2, |classes| Input::Tables(Tables { classes, customers: 4000, ..TABLES })),
    axis("Predicates", 10, |predicates| Input::Facts(Facts { predicates, arguments: 1 })),
    axis("Arguments of a predicate", 2, |arguments| Input::Facts(Facts { predicates: 1, arguments })),
];

const fn axis(name: &'static str, least: usize, input: fn(usize) -> Input) -> Axis {
    Axis { name, least, input }
}

/// Customers, and tables of their dated events. All tables have the same names for their columns.
pub(super) struct Tables {
    customers: usize,
    /// For each customer in each table.
    events: usize,
    tables: usize,
    /// Numbers and categories by turns, of customers and of events, beside keys and dates.
    columns: usize,
    /// The values of each category.
    categories: usize,
    classes: usize,
    has_keys: bool,
    /// If set, a question makes so many examples of each customer, and a column has no labels.
    cutoffs: Option<usize>,
}

const TABLES: Tables = Tables {
    customers: 500,
    events: 5,
    tables: 1,
    columns: 2,
    categories: 5,
    classes: 2,
    has_keys: true,
    cutoffs: None,
};

const SMALL_TABLES: Tables = Tables {
    customers: 200,
    events: 2,
    ..TABLES
};

/// Things, with a fact of each predicate for each. Its further arguments are numbers and words by
/// turns, and all words come from one set.
pub(super) struct Facts {
    predicates: usize,
    arguments: usize,
}

const THINGS: usize = 1000;

/// Three years with no leap day, and the days in them over which cutoffs are spread.
const YEARS: [usize; 3] = [2021, 2022, 2023];
const MONTHS: [usize; 12] = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
const CUTOFFS: std::ops::Range<usize> = 100..1000;

impl Input {
    /// Writes `tables` and `relsep.toml`, or else `facts.pl`.
    pub(super) fn write(&self, folder: &Path) -> Result<()> {
        let rng = &mut Rng::with_seed(1);
        match self {
            Self::Tables(tables) => tables.write(folder, rng),
            Self::Facts(facts) => facts.write(folder, rng),
        }
    }
}

impl Tables {
    fn write(&self, folder: &Path, rng: &mut Rng) -> Result<()> {
        let dates = dates();
        fs::create_dir_all(folder.join("tables"))?;
        fs::write(folder.join("relsep.toml"), self.task(&dates))?;
        let create = |name: &str| {
            File::create(folder.join(format!("tables/{name}.csv"))).map(BufWriter::new)
        };

        let tastes = Vec::from_iter((0..self.customers).map(|_| rng.f64()));
        let mut file = create("customer")?;
        let labelled = self.cutoffs.map_or(",renewal,label", |_| "");
        let columns = (0..self.columns).map(|at| format!(",{}{at}", ["size", "kind"][at % 2]));
        let columns = String::from_iter(columns);
        writeln!(file, "customer_id{labelled}{columns}")?;
        for (customer, &taste) in tastes.iter().enumerate() {
            write!(file, "{customer}")?;
            if self.cutoffs.is_none() {
                let renewal = &dates[rng.usize(dates.len() / 2..dates.len())];
                write!(file, ",{renewal},c{}", class(taste, self.classes, rng))?;
            }
            self.end_row(&mut file, None, rng)?;
        }
        file.flush()?;

        for table in 0..self.tables {
            let mut file = create(&format!("event{table}"))?;
            let key = if self.has_keys { "id," } else { "" };
            writeln!(file, "{key}customer_id,date{columns}")?;
            for row in 0..self.customers * self.events {
                let customer = row / self.events;
                if self.has_keys {
                    write!(file, "{row},")?;
                }
                write!(file, "{customer},{}", dates[rng.usize(..dates.len())])?;
                self.end_row(&mut file, (table == 0).then_some(tastes[customer]), rng)?;
            }
            file.flush()?;
        }
        Ok(())
    }

    fn end_row(&self, file: &mut impl Write, mut taste: Option<f64>, rng: &mut Rng) -> Result<()> {
        for at in 0..self.columns {
            write_value(file, (at, self.categories), taste.take(), rng)?;
        }
        writeln!(file)
    }

    fn task(&self, dates: &[String]) -> String {
        match self.cutoffs {
            None => "target = 'customer.label'\ncutoff = 'customer.renewal'\n".into(),
            Some(cutoffs) => format!(
                "for = 'customer'\npredict = 'count(event0 where size0 >= 500) > 0'\n\
                 within = '30d'\nevery = '{}d'\nfrom = '{}'\nuntil = '{}'\n",
                CUTOFFS.len() / cutoffs,
                dates[CUTOFFS.start],
                dates[CUTOFFS.end - 1]
            ),
        }
    }
}

impl Facts {
    fn write(&self, folder: &Path, rng: &mut Rng) -> Result<()> {
        let mut file = BufWriter::new(File::create(folder.join("facts.pl"))?);
        let last_number = (self.predicates + self.arguments - 2) / 2 * 2;
        for thing in 0..THINGS {
            let taste = rng.f64();
            let label = ["neg", "pos"][class(taste, 2, rng)];
            writeln!(file, "{label}(liked(t{thing})).")?;
            for predicate in 0..self.predicates {
                write!(file, "p{predicate}(t{thing}")?;
                for at in predicate..predicate + self.arguments {
                    let taste = (at == last_number).then_some(taste);
                    write_value(&mut file, (at, TABLES.categories), taste, rng)?;
                }
                writeln!(file, ").")?;
            }
        }
        file.flush()
    }
}

fn dates() -> Vec<String> {
    let mut dates = Vec::new();
    for year in YEARS {
        for (month, days) in (1..).zip(MONTHS) {
            dates.extend((1..=days).map(|day| format!("{year}-{month:02}-{day:02}")));
        }
    }
    dates
}

/// The class of a taste, or one time in five any class.
fn class(taste: f64, classes: usize, rng: &mut Rng) -> usize {
    let own = if rng.u8(..5) == 0 { rng.f64() } else { taste };
    (own * classes as f64) as usize
}

/// In an odd `place` one of the `categories`, and else a number under 1,000 that follows any `taste`.
fn write_value(
    file: &mut impl Write,
    (place, categories): (usize, usize),
    taste: Option<f64>,
    rng: &mut Rng,
) -> Result<()> {
    match (place % 2, taste) {
        (0, Some(taste)) => write!(file, ",{}", (900.0 * taste) as u32 + rng.u32(..100)),
        (0, None) => write!(file, ",{}", rng.u32(..1000)),
        _ => write!(file, ",k{}", rng.usize(..categories)),
    }
}
