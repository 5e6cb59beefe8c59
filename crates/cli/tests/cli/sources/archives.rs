//! gzip, Zstandard and zip.

use super::{gzip, halves, is_the_shop, shop_with, zip};
use crate::support::Scratch;

#[test]
fn every_member_of_a_packed_file_is_read() {
    let [first, second] = halves();
    let sales = first.clone() + &second;
    let frames = [&first, &second].map(|half| zstd::encode_all(half.as_bytes(), 1).unwrap());
    let parts = [
        ("part-0.csv", first.as_bytes()),
        ("part-1.csv", second.as_bytes()),
    ];
    for (name, content) in [
        ("sale.csv.gz", [gzip(&first), gzip(&second)].concat()),
        ("sale.CSV.zst", frames.concat()),
        ("sale.gz", gzip(&sales)),
        ("sale.csv", gzip(&sales)),
        ("sale.csv.zip", zip(&[("sale.csv", sales.as_bytes())])),
        ("more.zip", zip(&[("sale.csv.gz", &gzip(&sales))])),
        ("sale.zip", zip(&parts)),
    ] {
        is_the_shop(&shop_with(&[(name, &content)]), "shop");
    }
}

#[test]
fn an_archive_is_a_folder() {
    let dir = Scratch::with_shop();
    let (customers, [first, second]) = (dir.read("shop/customer.csv"), halves());
    let archive = zip(&[
        ("__MACOSX/export/._customer.csv", b"\0\x05"),
        ("export/README.txt", b"Hello, reader\nYours, us\n"),
        ("export/customer.csv", customers.as_bytes()),
        ("export/sale/a.csv", first.as_bytes()),
        ("export\\sale\\b.csv", second.as_bytes()),
    ]);
    dir.write("shop.zip", archive);
    is_the_shop(&dir, "shop.zip");
}

#[test]
fn an_archive_that_is_cut_short_is_refused() {
    let [sales, _] = halves();
    for (name, content) in [
        ("sale.csv.gz", gzip(&sales)),
        (
            "sale.csv.zst",
            zstd::encode_all(sales.as_bytes(), 1).unwrap(),
        ),
        ("sale.zip", zip(&[("sale.csv", sales.as_bytes())])),
    ] {
        let dir = shop_with(&[(name, &content[..content.len() - 30])]);
        dir.run("inspect shop").refused(&[name, "cut short"]);
    }
}
