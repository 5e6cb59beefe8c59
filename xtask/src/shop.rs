//! A seeded shop of any size, as CSV files.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use fastrand::Rng;

/// On average, with its orders.
const ROWS_PER_CUSTOMER: u64 = 20;
const PRODUCTS: u64 = 200;
/// Twelve months of 28 days, so that a day needs no calendar to become a date.
const DAYS: usize = 12 * 28;

const SCHEMA: &str = "\
target = \"customer.churned\"
positive = \"yes\"
cutoff = \"customer.renewal\"
";

/// Writes `tables` and `relsep.toml`.
///
/// Churn rises with a monthly plan, a quiet two months and returns, and falls with equipment.
pub fn generate(folder: &Path, rows: u64) -> Result<()> {
    fs::create_dir_all(folder.join("tables"))?;
    fs::write(folder.join("relsep.toml"), SCHEMA)?;
    let create = |name: &str, header: &str| -> Result<_> {
        let mut file = BufWriter::new(File::create(folder.join("tables").join(name))?);
        writeln!(file, "{header}")?;
        Ok(file)
    };
    let mut customers = create("customer.csv", "customer_id,region,plan,renewal,churned")?;
    let header = "order_id,customer_id,product_id,placed,total,status";
    let mut orders = create("orders.csv", header)?;
    let mut products = create("product.csv", "product_id,category")?;
    for product in 0..PRODUCTS {
        let everyday = ["coffee", "tea", "snacks"][product as usize % 3];
        let category = if product < 5 { "equipment" } else { everyday };
        writeln!(products, "{product},{category}")?;
    }

    let date = |day: usize| format!("2025-{:02}-{:02}", day / 28 + 1, day % 28 + 1);
    let dates: Vec<String> = (0..DAYS).map(date).collect();
    let (mut rng, mut order) = (Rng::with_seed(1), 0);
    for customer in 0..rows / ROWS_PER_CUSTOMER {
        let (renewal, is_monthly) = (rng.usize(DAYS / 2..DAYS), rng.bool());
        let (mut latest, mut returns, mut has_equipment) = (0, 0, false);
        for _ in 0..rng.u64(..2 * ROWS_PER_CUSTOMER - 1) {
            let (day, product) = (rng.usize(..DAYS), rng.u64(..PRODUCTS));
            let is_return = rng.u8(..10) == 0;
            if day < renewal {
                latest = latest.max(day);
                returns += u32::from(is_return);
                has_equipment |= product < 5;
            }
            let (placed, total) = (&dates[day], rng.u32(3..90));
            let status = if is_return { "returned" } else { "kept" };
            order += 1;
            writeln!(
                orders,
                "{order},{customer},{product},{placed},{total},{status}"
            )?;
        }
        let log_odds = -2.5
            + 1.5 * f64::from(is_monthly)
            + 3.0 * f64::from(latest + 56 < renewal)
            + 2.5 * f64::from(returns >= 3)
            - 2.0 * f64::from(has_equipment);
        let churned = ["no", "yes"][usize::from(rng.f64() * (1.0 + (-log_odds).exp()) < 1.0)];
        let region = ["north", "south", "east", "west"][rng.usize(..4)];
        let (plan, renewal) = (
            ["annual", "monthly"][usize::from(is_monthly)],
            &dates[renewal],
        );
        writeln!(customers, "{customer},{region},{plan},{renewal},{churned}")?;
    }
    for mut file in [customers, orders, products] {
        file.flush()?;
    }
    Ok(())
}
