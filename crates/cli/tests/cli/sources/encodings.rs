//! Text that is not Unicode.

use crate::support::{Scratch, mentions};

const POLISH: &[u8] = b"id,town\n1,\xa3\xf3d\x9f\n2,Bia\xb3ystok\n3,Gda\xf1sk\n4,Cz\xeastochowa\n";

#[test]
fn an_encoding_is_named_by_option_or_schema_file() {
    let dir = Scratch::new();
    dir.write("d/t.csv", b"id,town\n1,\xa3\xf3d\x9f\n2,Opole\n3,Opole\n");
    dir.ok("inspect d --target t.town --encoding windows-1250 -o s.toml");
    mentions(&dir.ok("inspect d --schema s.toml").out, &["Łódź"]);
    dir.run("inspect d --encoding klingon")
        .refused(&["klingon", "windows-1252"]);

    dir.write("d/t.csv", "id,town\n1,Łódź\n2,Opole\n3,Opole\n");
    mentions(&dir.ok("inspect d --schema s.toml").out, &["Łódź"]);
}

#[test]
fn windows_1252_is_read_wherever_it_first_shows() {
    let dir = Scratch::new();
    let rows = "1,Bern\n".repeat(50_000);
    let late = b"2,Gen\xe8ve \x96 Z\xfcrich\n3,\x84Gru\xdf\x93\n";
    dir.write("t.csv", [b"n,town\n", rows.as_bytes(), late].concat());
    let found = dir.json("inspect t.csv --target t.town").to_string();
    mentions(&found, &["Genève – Zürich", "„Gruß“"]);
}

#[test]
fn any_other_guess_is_an_error() {
    let dir = Scratch::new();
    dir.write("t.csv", POLISH);
    dir.run("inspect t.csv")
        .refused(&["t.csv, line 2, column town", "--encoding windows-1250"]);
}

#[test]
fn utf_16_may_lack_its_mark() {
    let dir = Scratch::new();
    let text = "id,town\n1,Bern\n2,Sion\n".encode_utf16();
    dir.write("t.csv", Vec::from_iter(text.flat_map(u16::to_le_bytes)));
    dir.run("inspect t.csv").refused(&["--encoding"]);
    let run = dir.ok("inspect t.csv --target t.town --encoding utf-16le");
    mentions(&run.out, &["Sion"]);
}
