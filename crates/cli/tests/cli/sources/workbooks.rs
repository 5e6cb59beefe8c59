//! Workbooks. `tests/data/types/make.py` wrote the synthetic ones that are kept.

use super::{halves, is_the_shop, shop_with, zip};
use crate::support::Scratch;

/// The least that is a workbook, with CSV text in each sheet.
fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    let cell = |cell: &str| match cell.parse::<f64>() {
        Ok(_) => format!("<c><v>{cell}</v></c>"),
        Err(_) => format!("<c t=\"inlineStr\"><is><t>{cell}</t></is></c>"),
    };
    let row = |line: &str| {
        format!(
            "<row>{}</row>",
            String::from_iter(line.split(',').map(cell))
        )
    };
    let kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let (mut files, mut names, mut links) = (Vec::new(), String::new(), String::new());
    for (n, (name, text)) in sheets.iter().enumerate() {
        let rows: String = text.lines().map(row).collect();
        let sheet = format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
        files.push((format!("xl/worksheets/{n}.xml"), sheet));
        names += &format!("<sheet name=\"{name}\" r:id=\"s{n}\"/>");
        links += &format!(
            "<Relationship Id=\"s{n}\" Type=\"{kind}/worksheet\" Target=\"worksheets/{n}.xml\"/>"
        );
    }
    let root = format!(
        "<Relationship Id=\"b\" Type=\"{kind}/officeDocument\" Target=\"xl/workbook.xml\"/>"
    );
    for (name, links) in [("_rels/.rels", root), ("xl/_rels/workbook.xml.rels", links)] {
        files.push((
            name.into(),
            format!("<Relationships>{links}</Relationships>"),
        ));
    }
    let book = format!("<workbook xmlns:r=\"{kind}\"><sheets>{names}</sheets></workbook>");
    files.push(("xl/workbook.xml".into(), book));
    zip(&Vec::from_iter(
        files.iter().map(|(name, text)| (&**name, text.as_bytes())),
    ))
}

#[test]
fn each_sheet_is_a_table() {
    let dir = Scratch::with_shop();
    let [customers, sales] = ["customer", "sale"].map(|t| dir.read(&format!("shop/{t}.csv")));
    let sheets = [("customer", &*customers), ("Sheet3", ""), ("sale", &sales)];
    dir.write("shop.xlsx", workbook(&sheets));
    is_the_shop(&dir, "shop.xlsx");
}

#[test]
fn a_lone_or_unnamed_sheet_takes_the_name_of_its_file() {
    let sales = halves().concat();
    for sheets in [
        &[("Export", &*sales)][..],
        &[("Tabelle1", &sales), ("Tabelle2", "")],
    ] {
        is_the_shop(&shop_with(&[("sale.xlsx", &workbook(sheets))]), "shop");
    }
    let dir = shop_with(&[("2024.xlsx", &workbook(&[("sale", &sales)]))]);
    dir.ok("inspect shop --target sale.gift");
    let tabs = sales.replace(',', "\t");
    is_the_shop(&shop_with(&[("sale.xls", tabs.as_bytes())]), "shop");
}

#[test]
fn a_fault_names_its_sheet_and_line() {
    let sales = format!("Sales\n\n{}481,1,2024-01-01,web,#REF!,no", halves()[0]);
    let dir = shop_with(&[("sale.xlsx", &workbook(&[("Q1", &sales)]))]);
    dir.run("inspect shop")
        .refused(&["sale.xlsx, sheet Q1, line 244, column amount"]);
    let wide = format!("a,b\n1,2{}3", ",".repeat(10_000));
    dir.write("wide.xlsx", workbook(&[("t", &wide)]));
    dir.run("inspect wide.xlsx").refused(&["10000 columns"]);
}

#[test]
#[cfg(feature = "parquet")]
fn cells_read_as_their_text_does() {
    let dir = Scratch::new();
    dir.fetch("types/books");
    dir.write("text/room.csv", "room_id,floor\n1,2\n");
    dir.write(
        "text/visit.csv",
        "visit_id,day,seen,opens,paid,fee,note
        1,2024-02-29,2024-03-01 23:59:59,09:00:00,true,12.5,Zürich
        2,1850-06-01,1999-01-01 00:00:01,17:30:00,false,7,007
        3,2001-01-01,,09:00:00,true,,Zürich",
    );
    for book in ["1900.xlsx", "1904.xlsx", "open.ods"] {
        assert_eq!(
            dir.values(&format!("types/books/{book}")),
            dir.values("text"),
            "{book}"
        );
    }
    let warnings = dir.ok("inspect types/books/1900.xlsx").err;
    crate::support::mentions(&warnings, &["sheet visit, line 8 is a row of totals"]);
}
