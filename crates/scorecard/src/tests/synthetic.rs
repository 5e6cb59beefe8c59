//! Seeded generators of synthetic databases.

use fastrand::Rng;
use relsep_core::{
    Clock, Column, ColumnName, Database, Dating, Facts, Kind, NEVER, NULL, Period, Reference, Rows,
    Schema, Table, Time, Tuples, Values,
};

pub(super) const DAY: Time = 86_400_000;

pub(super) struct Draft {
    table: Table,
    len: usize,
    values: Vec<Values>,
    parents: Vec<Vec<u32>>,
}

impl Draft {
    pub(super) fn new(name: &str, len: usize) -> Self {
        Self {
            table: Table::new(name),
            len,
            values: Vec::new(),
            parents: Vec::new(),
        }
    }

    fn with(mut self, name: &str, values: Values) -> Self {
        self.table.columns.push(Column::new(name, values.kind()));
        self.values.push(values);
        self
    }

    pub(super) fn numbers(self, name: &str, values: impl Iterator<Item = f64>) -> Self {
        self.with(name, Values::Number(values.collect()))
    }

    fn categories(self, name: &str, codes: impl Iterator<Item = u32>) -> Self {
        let codes: Vec<u32> = codes.collect();
        let levels = codes
            .iter()
            .filter(|&&code| code != NULL)
            .max()
            .map_or(0, |last| last + 1);
        let names = (0..levels).map(|code| format!("{name}{code:03}")).collect();
        self.with(name, Values::Category { codes, names })
    }

    pub(super) fn dated(mut self, times: impl Iterator<Item = Time>) -> Self {
        self.table.time = Some("date".into());
        self.with("date", Values::Time(times.collect()))
    }

    fn refers(mut self, column: &str, table: &str, parents: impl Iterator<Item = u32>) -> Self {
        self.table
            .references
            .push(Reference::new(vec![column.into()], table));
        self.parents.push(parents.collect());
        self
    }
}

/// The database, and the rows of its first table.
pub(super) fn assemble(drafts: Vec<Draft>, cutoff: Option<&str>) -> (Database, Tuples) {
    let (mut schema, mut rows) = (Schema::default(), Vec::new());
    schema.entities = vec![drafts[0].table.name.clone()];
    schema.cutoff = cutoff.map(|column| ColumnName {
        table: drafts[0].table.name.clone(),
        column: column.into(),
    });
    for draft in drafts {
        schema.tables.push(draft.table);
        let ids = (0..draft.len as i64).collect();
        rows.push(Rows::new(ids, draft.values, draft.parents));
    }
    let db = Database::from_tables(schema, rows).unwrap();
    let entities = Tuples::new(1, db.sorts()[0].elements().collect());
    (db, entities)
}

#[derive(Clone)]
pub(super) struct Order {
    pub(super) date: Time,
    pub(super) amount: f64,
    pub(super) channel: u32,
    pub(super) product: u32,
}

#[derive(Clone)]
pub(super) struct Customer {
    pub(super) cutoff: Time,
    pub(super) age: f64,
    pub(super) plan: u32,
    pub(super) region: u32,
    pub(super) orders: Vec<Order>,
}

/// Customers with dated orders of products. Nulls and missing parents occur in every column.
#[derive(Clone)]
pub(super) struct Shop {
    pub(super) customers: Vec<Customer>,
    seed: u64,
}

const PRODUCTS: u32 = 60;
const REGIONS: u32 = 12;

impl Order {
    pub(super) fn random(rng: &mut Rng, date: Time) -> Self {
        Self {
            date,
            amount: if rng.u8(..30) == 0 {
                f64::NAN
            } else {
                f64::from(rng.u32(1..400)) / 4.0
            },
            channel: code(rng, 4),
            product: code(rng, PRODUCTS),
        }
    }

    /// The kind of its product.
    pub(super) fn kind(&self) -> u32 {
        if self.product == NULL {
            NULL
        } else {
            self.product % 6
        }
    }
}

fn code(rng: &mut Rng, levels: u32) -> u32 {
    if rng.u8(..30) == 0 {
        NULL
    } else {
        rng.u32(..levels)
    }
}

impl Customer {
    /// The orders of the last `days` before the cutoff.
    pub(super) fn recent(&self, days: Time) -> impl Iterator<Item = &Order> {
        let window = self.cutoff - days * DAY..self.cutoff;
        self.orders
            .iter()
            .filter(move |order| window.contains(&order.date))
    }
}

impl Shop {
    pub(super) fn new(len: usize, seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let order = |rng: &mut Rng| {
            let date = if rng.u8(..50) == 0 {
                NEVER
            } else {
                rng.i64(0..500) * DAY
            };
            Order::random(rng, date)
        };
        let customer = |_| Customer {
            cutoff: rng.i64(300..400) * DAY,
            age: if rng.u8(..30) == 0 {
                f64::NAN
            } else {
                rng.u8(18..80).into()
            },
            plan: code(rng, 3),
            region: code(rng, REGIONS),
            orders: (0..rng.usize(..20)).map(|_| order(rng)).collect(),
        };
        Self {
            customers: (0..len).map(customer).collect(),
            seed,
        }
    }

    /// The tables, with two decoys that no label depends on: dated visits, and words of notes.
    pub(super) fn database(&self) -> (Database, Tuples) {
        let (rng, len) = (&mut Rng::with_seed(!self.seed), self.customers.len());
        let customers = || self.customers.iter();
        let orders = || customers().flat_map(|customer| &customer.orders);
        let buyers = (0..)
            .zip(customers())
            .flat_map(|(at, c)| c.orders.iter().map(move |_| at));
        let (visits, words) = (0..8 * len, 0..5 * len);
        let drafts = vec![
            Draft::new("customer", len)
                .with(
                    "renewal",
                    Values::Time(customers().map(|c| c.cutoff).collect()),
                )
                .numbers("age", customers().map(|c| c.age))
                .categories("plan", customers().map(|c| c.plan))
                .refers("region_id", "region", customers().map(|c| c.region)),
            Draft::new("region", REGIONS as usize)
                .categories("climate", (0..REGIONS).map(|r| r % 3)),
            Draft::new("product", PRODUCTS as usize)
                .categories("kind", (0..PRODUCTS).map(|product| product % 6))
                .numbers(
                    "price",
                    (0..PRODUCTS).map(|product| f64::from(product * 37 % 50)),
                ),
            Draft::new("order", orders().count())
                .dated(orders().map(|order| order.date))
                .numbers("amount", orders().map(|order| order.amount))
                .categories("channel", orders().map(|order| order.channel))
                .refers("customer_id", "customer", buyers)
                .refers("product_id", "product", orders().map(|order| order.product)),
            Draft::new("visit", visits.len())
                .dated(visits.clone().map(|_| rng.i64(0..500 * 24) * DAY / 24))
                .numbers("seconds", visits.clone().map(|_| rng.u8(..).into()))
                .categories("page", visits.clone().map(|_| code(rng, 9)))
                .refers(
                    "customer_id",
                    "customer",
                    visits.map(|_| code(rng, len as u32)),
                ),
            Draft::new("note", words.len())
                .categories("word", words.clone().map(|_| code(rng, 300)))
                .refers(
                    "customer_id",
                    "customer",
                    words.map(|_| code(rng, len as u32)),
                ),
        ];
        assemble(drafts, Some("renewal"))
    }
}

/// A tree of atoms with one more bond, so that some have a ring.
pub(super) struct Molecule {
    pub(super) elements: Vec<u32>,
    bonds: Vec<[usize; 2]>,
}

impl Molecule {
    pub(super) fn many(len: usize, seed: u64) -> Vec<Self> {
        let rng = &mut Rng::with_seed(seed);
        let molecule = |_| {
            let atoms = rng.usize(8..16);
            let elements = (0..atoms).map(|_| rng.u32(..5).saturating_sub(1)).collect();
            let mut bonds: Vec<_> = (1..atoms)
                .map(|at| [rng.usize(at.saturating_sub(3)..at), at])
                .collect();
            bonds.extend(rng.bool().then_some([0, rng.usize(4..atoms)]));
            bonds.iter_mut().for_each(|bond| rng.shuffle(bond));
            Self { elements, bonds }
        };
        (0..len).map(molecule).collect()
    }

    pub(super) fn neighbours(&self, atom: usize) -> impl Iterator<Item = usize> {
        let touching = self.bonds.iter().filter(move |bond| bond.contains(&atom));
        touching.map(move |[a, b]| a + b - atom)
    }

    pub(super) fn database(molecules: &[Self]) -> (Database, Tuples) {
        let (mut owners, mut bonds) = (Vec::new(), Vec::new());
        for (at, molecule) in (0..).zip(molecules) {
            bonds.extend(
                molecule
                    .bonds
                    .iter()
                    .map(|bond| bond.map(|end| (owners.len() + end) as u32)),
            );
            owners.extend(molecule.elements.iter().map(|_| at));
        }
        let drafts = vec![
            Draft::new("molecule", molecules.len()),
            Draft::new("atom", owners.len())
                .categories("element", molecules.iter().flat_map(|m| m.elements.clone()))
                .refers("molecule_id", "molecule", owners.into_iter()),
            Draft::new("bond", bonds.len())
                .refers("from_id", "atom", bonds.iter().map(|bond| bond[0]))
                .refers("to_id", "atom", bonds.iter().map(|bond| bond[1])),
        ];
        assemble(drafts, None)
    }
}

/// A piece of a scene.
pub(super) struct Piece {
    pub(super) colour: u8,
    pub(super) upright: bool,
    pub(super) column: u8,
}

pub(super) fn scenes(len: usize, seed: u64) -> Vec<Vec<Piece>> {
    let rng = &mut Rng::with_seed(seed);
    let piece = |rng: &mut Rng| Piece {
        colour: rng.u8(..3),
        upright: rng.bool(),
        column: rng.u8(..6),
    };
    (0..len)
        .map(|_| (0..rng.usize(2..7)).map(|_| piece(rng)).collect())
        .collect()
}

/// The scenes as facts.
pub(super) fn scene_facts(scenes: &[Vec<Piece>]) -> (Database, Tuples) {
    let mut facts = Facts::default();
    for (scene, pieces) in scenes.iter().enumerate() {
        for (at, piece) in pieces.iter().enumerate() {
            let name = format!("p{scene}_{at}");
            facts.add("piece", &[&format!("s{scene}"), &name]);
            facts.add(["red", "green", "blue"][piece.colour as usize], &[&name]);
            facts.add(if piece.upright { "upright" } else { "flat" }, &[&name]);
            facts.add("column", &[&name, &format!("c{}", piece.column)]);
        }
    }
    let db = facts.build();
    let entities = (0..scenes.len()).filter_map(|scene| db.constant(&format!("s{scene}")));
    let entities = Tuples::new(1, entities.collect());
    (db, entities)
}

/// Customers at three cutoffs each, with invoices that are paid later and lines that have no time.
pub(super) fn invoices(seed: u64) -> (Database, Tuples) {
    let (rng, customers, len) = (&mut Rng::with_seed(seed), 50, 400);
    let dates: Vec<Time> = (0..len).map(|_| rng.i64(0..300) * DAY).collect();
    let owners: Vec<u32> = (0..len).map(|_| rng.u32(..customers)).collect();
    let mut later = |date: Time| {
        if rng.u8(..4) == 0 {
            NEVER
        } else {
            date + rng.i64(0..90) * DAY
        }
    };
    let paid = Values::Time(dates.iter().map(|&date| later(date)).collect());
    let left = Values::Time((0..customers).map(|_| later(150 * DAY)).collect());
    let drafts = vec![
        Draft::new("customer", customers as usize)
            .with("end", left)
            .categories("reason", (0..customers).map(|c| c % 3)),
        Draft::new("invoice", len)
            .dated(dates.into_iter())
            .with("end", paid)
            .numbers("fee", (0..len).map(|_| rng.u8(..40).into()))
            .categories("means", (0..len).map(|_| code(rng, 3)))
            .refers("customer_id", "customer", owners.iter().copied()),
        Draft::new("line", 2 * len)
            .categories("kind", (0..2 * len).map(|_| code(rng, 3)))
            .refers(
                "invoice_id",
                "invoice",
                (0..2 * len as u32).map(|line| line / 2),
            )
            .refers(
                "customer_id",
                "customer",
                (0..2 * len).map(|line| owners[line / 2]),
            ),
    ];
    let (db, all) = assemble(drafts, None);
    let mut schema = db.schema().clone();
    schema.clock = Some(Clock::default());
    schema.tables[2].references[0].dating = Dating::Parent;
    for column in schema.tables[..2]
        .iter_mut()
        .flat_map(|table| &mut table.columns)
    {
        column.known_at = (column.name != "date").then(|| "end".into());
        column.period = (column.kind == Kind::Time).then_some(Period::Day);
    }
    let examples = all.select((0..3 * all.len()).map(|at| at / 3));
    let cutoffs = (0..examples.len())
        .map(|_| rng.i64(600..1200) * DAY / 4)
        .collect();
    (db.with_schema(schema).unwrap(), examples.at(cutoffs))
}
