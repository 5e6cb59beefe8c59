//! Every kind of file gives the tables that clean CSV files give, or a message with the cause.

use crate::support::{Scratch, mentions};

#[test]
fn an_encoding_is_named_by_option_or_schema_file() {
    let dir = Scratch::new();
    dir.write("d/t.csv", b"id,town\n1,\xa3\xf3d\x9f\n2,Opole\n3,Opole\n");
    dir.ok("inspect d --target t.town --encoding windows-1250 -o s.toml");
    mentions(&dir.ok("inspect d --schema s.toml").out, &["Łódź"]);
    dir.run("inspect d --encoding klingon")
        .refused(&["klingon", "windows-1252"]);
}
