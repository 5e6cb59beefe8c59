//! A small random shop, and its export at any time.

use std::path::Path;

use fastrand::Rng;
use relsep::{DAY, Time, spell_time};

/// The first of January 2023.
pub(crate) const START: Time = 19_358 * DAY;
pub(crate) const DAYS: Time = 240;
pub(crate) const CHANNELS: [&str; 3] = ["app", "shop", "web"];
/// The kind and price of each product.
pub(crate) const PRODUCTS: [(&str, f64); 3] = [("tea", 0.1), ("tea", 2.5), ("pot", 7.3)];

const SCHEMA: &str = r#"
[tables.customer]
key = "customer_id"
time = "TIME"
references = []
known = ["plan"]
[tables.orders]
key = "order_id"
time = "placed"
references = [{ columns = "customer_id", table = "customer" }]
known = ["channel", "total"]
known_at = { delivered = "delivered" }
numeric = ["total"]
[tables.line]
key = []
references = [{ columns = "order_id", table = "orders" }, { columns = "product_id", table = "product" }]
known = ["quantity"]
[tables.product]
key = "product_id"
references = []
known = ["kind", "price"]
"#;

pub(crate) struct Shop {
    pub(crate) customers: Vec<Customer>,
    /// Whether times are dates.
    pub(crate) has_dates: bool,
    /// Whether customers have a time of their own.
    pub(crate) has_signups: bool,
}

pub(crate) struct Customer {
    pub(crate) joined: Time,
    pub(crate) is_member: bool,
    pub(crate) orders: Vec<Order>,
}

pub(crate) struct Order {
    pub(crate) placed: Time,
    pub(crate) channel: Option<usize>,
    pub(crate) total: Option<f64>,
    pub(crate) delivered: Option<Time>,
    /// The product and quantity of each.
    pub(crate) lines: Vec<(usize, f64)>,
}

/// A table by its name, with its header first.
pub(crate) type Sheet = (&'static str, Vec<String>);

impl Shop {
    pub(crate) fn new(rng: &mut Rng) -> Self {
        let (has_dates, has_signups) = (rng.bool(), rng.bool());
        // Few times of day, so that rows fall on cutoffs and on each other.
        let grain = if has_dates { DAY } else { DAY / 4 };
        let customer = |_| {
            let joined = START + rng.i64(0..DAYS * DAY / 2 / grain) * grain;
            let count = rng.usize(..14);
            let order = |_| {
                let placed = joined + rng.i64(0..(START + DAYS * DAY - joined) / grain) * grain;
                Order {
                    placed,
                    channel: (rng.u8(..8) > 0).then(|| rng.usize(..3)),
                    total: (rng.u8(..8) > 0).then(|| f64::from(rng.u8(..60)) / 10.0),
                    delivered: (rng.u8(..4) > 0)
                        .then(|| placed + rng.i64(0..20 * DAY / grain) * grain),
                    lines: (0..rng.usize(..3))
                        .map(|_| (rng.usize(..3), f64::from(rng.u8(1..5))))
                        .collect(),
                }
            };
            let orders = (0..count).map(order).collect();
            Customer {
                joined,
                orders,
                is_member: rng.bool(),
            }
        };
        Self {
            customers: (0..25).map(customer).collect(),
            has_dates,
            has_signups,
        }
    }

    /// The last instant that a time stands for.
    pub(crate) fn passing(&self, time: Time) -> Time {
        if self.has_dates { time + DAY - 1 } else { time }
    }

    pub(crate) fn exists(&self, customer: &Customer, cutoff: Time) -> bool {
        let mut times = customer
            .orders
            .iter()
            .map(|order| order.placed)
            .chain(self.has_signups.then_some(customer.joined));
        times.any(|time| self.passing(time) < cutoff)
    }

    /// The tables as they were at that time.
    pub(crate) fn export(&self, at: Time) -> Vec<Sheet> {
        let has_passed = |time: &Time| self.passing(*time) < at;
        let mut customers = vec![format!(
            "customer_id,plan{}",
            if self.has_signups { ",joined" } else { "" }
        )];
        let mut orders = vec!["order_id,customer_id,placed,channel,total,delivered".to_owned()];
        let mut lines = vec!["order_id,product_id,quantity".to_owned()];
        for (id, customer) in self
            .customers
            .iter()
            .enumerate()
            .filter(|it| has_passed(&it.1.joined))
        {
            let joined = if self.has_signups {
                format!(",{}", spell_time(customer.joined))
            } else {
                String::new()
            };
            customers.push(format!(
                "{id},{}{joined}",
                if customer.is_member {
                    "member"
                } else {
                    "guest"
                }
            ));
            for (number, order) in (100 * id..)
                .zip(&customer.orders)
                .filter(|it| has_passed(&it.1.placed))
            {
                orders.push(format!(
                    "{number},{id},{},{},{},{}",
                    spell_time(order.placed),
                    order.channel.map_or("", |at| CHANNELS[at]),
                    order.total.map_or(String::new(), |it| it.to_string()),
                    order
                        .delivered
                        .filter(has_passed)
                        .map_or(String::new(), spell_time),
                ));
                lines.extend(
                    order
                        .lines
                        .iter()
                        .map(|(product, quantity)| format!("{number},{product},{quantity}")),
                );
            }
        }
        let products = PRODUCTS
            .iter()
            .enumerate()
            .map(|(id, (kind, price))| format!("{id},{kind},{price}"));
        let products = ["product_id,kind,price".into()]
            .into_iter()
            .chain(products)
            .collect();
        vec![
            ("customer", customers),
            ("orders", orders),
            ("line", lines),
            ("product", products),
        ]
    }

    /// Writes the folder `tables` and the schema file `relsep.toml`.
    pub(crate) fn save(&self, folder: &Path, at: Time) {
        std::fs::create_dir_all(folder.join("tables")).unwrap();
        for (name, lines) in self.export(at) {
            std::fs::write(folder.join(format!("tables/{name}.csv")), lines.join("\n")).unwrap();
        }
        let schema = SCHEMA.replace("TIME", if self.has_signups { "joined" } else { "" });
        std::fs::write(folder.join("relsep.toml"), schema).unwrap();
    }
}
