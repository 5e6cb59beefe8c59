//! Seeded shops in every form of file, sampled from a stream and from memory.

use std::collections::BTreeMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::Path;

use fastrand::Rng;
use relsep_core::{Database, Element, Schema, Values};

use super::keep;
use crate::{Dataset, Options, load};

/// A header and rows, by the name of their table.
type Tables = BTreeMap<&'static str, Vec<String>>;

fn date(day: usize) -> String {
    format!("2024-{:02}-{:02}", day / 28 + 1, day % 28 + 1)
}

/// Customers place orders, which have lines with products and perhaps a payment. A visit to a page
/// has a key of two columns, and a product's `sold` counts its lines, also the future ones.
fn shop(rng: &mut Rng) -> Tables {
    let headers = [
        ("customer", "customer_id,region_id,age,joined,renewal,left"),
        ("region", "region_id,climate"),
        ("product", "product_id,weight,sold"),
        ("orders", "order_id,buyer,placed,total"),
        ("line", "order_id,product_id,quantity"),
        ("payment", "customer_id,order_id,paid,method"),
        ("visit", "customer_id,visit_no,seen"),
        ("click", "customer_id,visit_no,page"),
    ];
    let mut tables = Tables::from(headers.map(|(name, header)| (name, vec![header.into()])));
    let mut add = |table: &str, row: String| tables.get_mut(table).unwrap().push(row);
    let (mut sold, mut order) = (vec![0; 300], 0);
    let is_spaced = rng.bool();
    for customer in 0..1200 {
        let id = format!("c-{customer}");
        let left = ["yes", "no", "no", "", "N/A"][rng.usize(..5)];
        let (region, age) = (rng.u8(..6), rng.u8(18..80));
        let (joined, renewal) = (date(rng.usize(..9)), date(rng.usize(150..300)));
        add(
            "customer",
            format!("{id},{region},{age},{joined},{renewal},{left}"),
        );
        for _ in 0..rng.u8(..5) {
            order += if is_spaced { rng.u32(1..1000) } else { 1 };
            // The first and last days are busy, so that every sample has them.
            let day = rng.usize(..420).clamp(50, 370) - 40;
            add(
                "orders",
                format!("{order},{id},{},{}.5", date(day), rng.u16(..900)),
            );
            for _ in 0..rng.u8(1..4) {
                let product = (rng.f64().powi(2) * 300.0) as usize;
                sold[product] += 1;
                add("line", format!("{order},{product},{}", rng.u8(1..60)));
            }
            if rng.bool() {
                let method = ["card", "chèque"][usize::from(customer > 1000 && rng.bool())];
                add(
                    "payment",
                    format!("{id},{order},{},{method}", date(day + 3)),
                );
            }
        }
        for visit in 0..rng.u8(..3) {
            add(
                "visit",
                format!("{id},{visit},{}", date(rng.usize(10..330))),
            );
            for _ in 0..rng.u8(..4) {
                add(
                    "click",
                    format!("{id},{visit},{}", ["home", "help"][rng.usize(..2)]),
                );
            }
        }
    }
    for region in 0..6 {
        add("region", format!("{region},{}", ["dry", "wet"][region % 2]));
    }
    for (product, sold) in sold.iter().enumerate() {
        add("product", format!("{product},{}.25,{sold}", rng.u8(..)));
    }
    // Most files stay sorted, so that their first rows are no guide to the others.
    for rows in tables.values_mut() {
        match rng.u8(..4) {
            0 => rng.shuffle(&mut rows[1..]),
            1 => rows[1..].reverse(),
            _ => {}
        }
    }
    tables
}

/// The columns of some rows of text, with whole numbers as integers or as doubles.
#[cfg(feature = "parquet")]
fn parquet(rows: &[String], has_doubles: bool) -> Vec<u8> {
    use arrow_array::{ArrayRef, Float64Array, Int64Array, RecordBatch, StringArray};
    use std::sync::Arc;
    let column = |(c, name)| {
        let cells = rows[1..].iter().map(|row| row.split(',').nth(c).unwrap());
        let wholes: Result<Vec<i64>, _> = cells.clone().map(str::parse).collect();
        let array: ArrayRef = match wholes {
            Ok(wholes) if has_doubles => Arc::new(Float64Array::from_iter_values(
                wholes.iter().map(|&it| it as f64),
            )),
            Ok(wholes) => Arc::new(Int64Array::from(wholes)),
            Err(_) => Arc::new(StringArray::from_iter_values(cells)),
        };
        (name, array)
    };
    let batch = RecordBatch::try_from_iter(rows[0].split(',').enumerate().map(column)).unwrap();
    let mut writer =
        parquet::arrow::ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

fn write_file(stem: &Path, rows: &[String], rng: &mut Rng) {
    let text = rows.join(["\n", "\r\n", "\n\n"][rng.usize(..3)]);
    let (extension, bytes) = match rng.u8(..5) {
        0 => {
            let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
            packer.write_all(text.as_bytes()).unwrap();
            ("csv.gz", packer.finish().unwrap())
        }
        // A reader finds this out late in the file, and starts again.
        1 => ("csv", encoding_rs::WINDOWS_1252.encode(&text).0.into()),
        #[cfg(feature = "parquet")]
        2 | 3 => ("parquet", parquet(rows, rng.u8(..3) == 0)),
        _ => ("csv", text.into()),
    };
    fs::create_dir_all(stem.parent().unwrap()).unwrap();
    fs::write(stem.with_extension(extension), bytes).unwrap();
}

/// As one file, or as parts, which may have their second column in the names of their folders.
fn write(folder: &Path, tables: &Tables, rng: &mut Rng) {
    for (&name, rows) in tables {
        let mut parts = BTreeMap::<String, Vec<String>>::new();
        let form = rng.u8(..3);
        for (at, row) in rows.iter().enumerate().skip(1) {
            let [mut header, mut cells] = [&rows[0], row].map(|it| Vec::from_iter(it.split(',')));
            let stem = match (form, name) {
                (0, "customer" | "click") => {
                    format!("{name}/{}={}/part-0", header.remove(1), cells.remove(1))
                }
                (1, _) => format!("{name}/part-{}", at / 900),
                _ => name.into(),
            };
            parts
                .entry(stem)
                .or_insert(vec![header.join(",")])
                .push(cells.join(","));
        }
        for (stem, rows) in parts {
            write_file(&folder.join(stem), &rows, rng);
        }
    }
}

/// A hash of all that a measure of `depth` joins can read from each element, if it keeps to the
/// columns and joins of `schema`. A row's time in it is the first cutoff that sees the row.
fn neighbourhoods(db: &Database, schema: &Schema, depth: usize) -> Vec<u64> {
    fn hash(value: impl Hash) -> u64 {
        let mut hasher = DefaultHasher::new();
        value.hash(&mut hasher);
        hasher.finish()
    }
    let own = |element: Element| {
        let sort = &db.sorts()[db.sort_of(element)];
        let (table, row) = (
            schema.table(sort.name()).unwrap(),
            sort.row(element).unwrap(),
        );
        let columns = table.columns.iter().filter(|it| !it.hidden);
        let cells = columns.map(|column| match sort.values(&column.name) {
            None => panic!("the whole data hides {}.{}", table.name, column.name),
            Some(values) if values.is_null(row) => None,
            Some(Values::Category { codes, names }) => Some(names[codes[row] as usize].clone()),
            Some(values) => Some(values.number(row).to_string()),
        });
        let cells = BTreeMap::from_iter(
            table
                .columns
                .iter()
                .filter(|it| !it.hidden)
                .map(|it| &it.name)
                .zip(cells),
        );
        hash((sort.name(), cells, db.time(element)))
    };
    let mut hashes = Vec::from_iter((0..db.size() as Element).map(own));
    for _ in 0..depth {
        let mut next = Vec::from_iter(hashes.iter().map(hash));
        for join in schema.joins() {
            let relation = db.relation(&join.relation(), 2).unwrap();
            for from in (0..2).filter(|&from| join.is_whole_from(from)) {
                for tuple in relation.tuples().iter() {
                    let seen = hash((relation.name(), from, hashes[tuple[1 - from] as usize]));
                    next[tuple[from] as usize] = next[tuple[from] as usize].wrapping_add(seen);
                }
            }
        }
        hashes = next;
    }
    hashes
}

/// Each example's id, cutoff, label and neighbourhood.
fn examples(data: &Dataset, schema: &Schema) -> Vec<(String, Option<i64>, String, Vec<u64>)> {
    let (db, examples) = (data.database(), data.examples().unwrap());
    let (hashes, cutoffs) = (neighbourhoods(db, schema, 7), db.cutoffs(examples.tuples()));
    let example = |(at, tuple): (usize, &[Element])| {
        let label = examples.classes()[examples.labels()[at] as usize].clone();
        (
            db.id(tuple),
            cutoffs.get(at).copied(),
            label,
            tuple.iter().map(|&it| hashes[it as usize]).collect(),
        )
    };
    let mut all = Vec::from_iter(examples.tuples().iter().enumerate().map(example));
    all.sort();
    all
}

/// Checks the sample against that of the whole data, and gives it.
#[track_caller]
fn check(folder: &Path, mut options: Options, size: usize) -> Dataset {
    let mut whole = load(folder, &options).unwrap();
    keep(&mut whole, size, options.seed);
    options.sample = Some(size);
    let cut = load(folder, &options).unwrap();
    let joins = |data: &Dataset| {
        let schema = data.database().schema();
        let keys = schema
            .tables
            .iter()
            .map(|it| format!("{} {:?} {:?}", it.name, it.key, it.time));
        Vec::from_iter(
            schema
                .joins()
                .map(|it| format!("{} {:?}", it.relation(), it.tables()))
                .chain(keys),
        )
    };
    let (schema, case) = (
        cut.database().schema(),
        format!("{options:?}\n{:?}", cut.warnings()),
    );
    assert_eq!(joins(&cut), joins(&whole), "{case}");
    assert!(
        2 * cut.database().size() < whole.database().size(),
        "{case}"
    );
    assert_eq!(cut.examples().unwrap().len(), size, "{case}");
    assert_eq!(examples(&cut, schema), examples(&whole, schema), "{case}");
    cut
}

fn question(entity: &str, predict: &str) -> Options {
    Options {
        entity: Some(entity.into()),
        predict: Some(predict.into()),
        within: Some("60d".into()),
        ..Options::default()
    }
}

#[test]
fn a_streamed_sample_is_that_of_the_whole_data() {
    for seed in 0..12 {
        let (mut rng, dir) = (Rng::with_seed(seed), tempfile::tempdir().unwrap());
        let (mut tables, folder) = (shop(&mut rng), dir.path().join("shop"));
        let mut options = Options::default();
        match seed % 6 {
            0..=2 => {
                options.target = Some("customer.left".into());
                options.cutoff = (seed % 6 > 0).then(|| "customer.renewal".into());
            }
            3 => {
                let row = |_| {
                    format!(
                        "c-{},{},{}\n",
                        rng.u16(..1200),
                        date(rng.usize(100..300)),
                        rng.u8(..2)
                    )
                };
                let rows = BTreeMap::from_iter(
                    (0..900)
                        .map(row)
                        .map(|it| (it[..it.len() - 2].to_owned(), it)),
                );
                let path = options.examples.insert(dir.path().join("examples.csv"));
                let text = String::from_iter(rows.into_values());
                fs::write(path, format!("customer.customer_id,cutoff,label\n{text}")).unwrap();
            }
            4 => {
                options = question("customer", "sum(line.quantity) > 20");
                // So few pass that the first cut has too few examples, or none.
                options.among = Some("count(orders, last 30d) > 0".into());
            }
            _ => {
                tables.retain(|name, _| ["orders", "line", "product"].contains(name));
                options = question("orders.buyer", "count(orders) = 0");
            }
        }
        if seed % 6 == 2 {
            let path = options.schema.insert(dir.path().join("relsep.toml"));
            let key = "{ columns = ['buyer'], table = 'customer' }";
            fs::write(
                path,
                format!("[tables.orders]\nkey = 'order_id'\nreferences = [{key}]"),
            )
            .unwrap();
        }
        options.seed = seed;
        write(&folder, &tables, &mut rng);
        let size = match seed {
            4 => 30,
            10 => 2,
            _ => 60,
        };
        let cut = check(&folder, options, size);
        let line = cut.database().schema().table("line").unwrap();
        assert!(
            line.references
                .iter()
                .all(|it| it.hub == (it.table == "product")),
            "{seed}"
        );
    }
}

fn flat(rows: usize, row: impl Fn(usize) -> String) -> (tempfile::TempDir, Options) {
    let (dir, mut options) = (tempfile::tempdir().unwrap(), Options::default());
    let text = String::from_iter((0..rows).map(|at| row(at) + "\n"));
    fs::write(dir.path().join("t.csv"), format!("size,kind,label\n{text}")).unwrap();
    options.target = Some("t.label".into());
    (dir, options)
}

#[test]
fn entities_with_no_key_keep_their_row_numbers() {
    let (dir, options) = flat(30_000, |at| format!("{},k{},{}", at % 997, at % 7, at % 2));
    check(dir.path(), options, 100);
}

#[test]
fn examples_may_be_pairs_or_have_keys_of_two_columns() {
    let (mut rng, dir) = (Rng::with_seed(2), tempfile::tempdir().unwrap());
    let (tables, folder) = (shop(&mut rng), dir.path().join("shop"));
    write(&folder, &tables, &mut rng);
    let pair = |at| format!("c-{at},c-{},{}\n", (7 * at + 1) % 1200, at % 2);
    let visit = |(at, row): (usize, &String)| {
        let cells = Vec::from_iter(row.split(','));
        format!("{},{},{}\n", cells[1], cells[0], at % 2)
    };
    let visits = tables["visit"][1..].iter().enumerate().map(visit);
    for (header, rows) in [
        (
            "customer.customer_id,customer.customer_id",
            String::from_iter((0..1200).map(pair)),
        ),
        (
            "visit.visit_no,visit.customer_id",
            String::from_iter(visits),
        ),
    ] {
        let mut options = Options::default();
        let path = options.examples.insert(dir.path().join("examples.csv"));
        fs::write(path, format!("{header},label\n{rows}")).unwrap();
        check(&folder, options, 20);
    }
}

#[test]
fn a_fault_in_the_sample_names_its_line_in_the_file() {
    let rows = |bad: usize| {
        move |at| {
            format!(
                "{},k,{}",
                if at == bad {
                    "oops".into()
                } else {
                    format!("{}.5", at % 997)
                },
                at % 2
            )
        }
    };
    let (dir, mut options) = flat(30_000, rows(usize::MAX));
    options.sample = Some(300);
    let data = load(dir.path(), &options).unwrap();
    let last = data.examples().unwrap().tuples().iter().last().unwrap();
    let row: usize = data.database().id(last).parse().unwrap();
    let error = load(flat(30_000, rows(row - 1)).0.path(), &options)
        .unwrap_err()
        .to_string();
    assert!(
        row > 20_000 && error.contains(&format!("line {}", row + 1)),
        "{row}: {error}"
    );
}

#[test]
fn a_question_is_never_answered_through_a_hub() {
    let (mut rng, dir) = (Rng::with_seed(1), tempfile::tempdir().unwrap());
    let mut tables = shop(&mut rng);
    let news = (0..20_000).map(|at| format!("{},{}", at % 6, date(at % 331)));
    tables.insert(
        "news",
        ["region_id,printed".into()]
            .into_iter()
            .chain(news)
            .collect(),
    );
    write(dir.path(), &tables, &mut rng);
    let mut options = question("customer", "count(news) > 600");
    options.sample = Some(30);
    let data = load(dir.path(), &options).unwrap();
    let cause = "the question needs all rows through news.region_id";
    assert!(
        data.warnings().iter().any(|it| it.contains(cause)),
        "{:?}",
        data.warnings()
    );
    assert_eq!(
        data.database().sort("news").unwrap().elements().len(),
        20_000
    );

    let path = options.schema.insert(dir.path().join("relsep.toml"));
    let key = "{ columns = ['region_id'], table = 'region', hub = true }";
    fs::write(path, format!("[tables.news]\nreferences = [{key}]")).unwrap();
    assert!(
        load(dir.path(), &options)
            .unwrap_err()
            .to_string()
            .contains(cause)
    );
}
