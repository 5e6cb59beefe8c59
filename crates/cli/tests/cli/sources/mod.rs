//! Every kind of file gives the tables that clean CSV files give, or a message with the cause.

mod archives;
mod encodings;
mod folders;
mod workbooks;

use std::io::{Cursor, Write};

use crate::support::{Scratch, TARGET};

/// A zip archive of these files.
pub(crate) fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        let options = zip::write::SimpleFileOptions::default();
        archive.start_file(*name, options).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn gzip(text: &str) -> Vec<u8> {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packed.write_all(text.as_bytes()).unwrap();
    packed.finish().unwrap()
}

/// The shop's sales, in two halves that each have the header.
fn halves() -> [String; 2] {
    let sales = Scratch::with_shop().read("shop/sale.csv");
    let (header, rows) = sales.split_once('\n').unwrap();
    let (first, second) = rows.split_at(rows.find("\n241,").unwrap() + 1);
    [first, second].map(|rows| format!("{header}\n{rows}"))
}

/// The shop, with these files in place of its sales.
fn shop_with(files: &[(&str, &[u8])]) -> Scratch {
    let dir = Scratch::with_shop();
    std::fs::rename(dir.path("shop/sale.csv"), dir.path("sale.csv")).unwrap();
    for (name, content) in files {
        dir.write(&format!("shop/{name}"), content);
    }
    dir
}

/// Checks that `source` gives the model of the clean shop, which then scores it.
#[track_caller]
fn is_the_shop(dir: &Scratch, source: &str) {
    let clean = Scratch::with_shop();
    let model = |dir: &Scratch, source| dir.model(&format!("{source} {TARGET}"));
    assert_eq!(model(dir, source), model(&clean, "shop"));
    assert_eq!(dir.joins(source), ["sale.customer_id>customer 480"]);
    let scores = |dir: &Scratch, source| dir.ok(&format!("predict model.json {source}")).out;
    assert_eq!(scores(dir, source), scores(&clean, "shop"));
}
