//! Seeded random tables, written in every dialect, and then damaged.

use std::io::Write;

use fastrand::Rng;

use super::*;

fn read_bytes(bytes: &[u8]) -> Result<RawTable> {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(bytes).unwrap();
    read_file(
        Path::new("t"),
        &file,
        "t",
        Wanted::All,
        None,
        &mut Stream::default(),
    )
}

/// A header, and rows that start with their number. Cells are made of these pieces.
fn table(rng: &mut Rng, pieces: &[&str]) -> Vec<Vec<String>> {
    let (width, len) = (rng.usize(2..6), rng.usize(3..90));
    let header = (0..width).map(|column| format!("c{column}")).collect();
    let mut cell = || -> String {
        let pieces = (0..rng.usize(..4)).map(|_| pieces[rng.usize(..pieces.len())]);
        let cell = pieces.collect::<String>();
        // With a line break as well, it could be two rows with a stray quote each.
        match cell.contains(['\t', '|']) {
            true => cell.replace('\n', "").trim().into(),
            false => cell.trim().into(),
        }
    };
    let row = |row: usize| {
        [row.to_string()]
            .into_iter()
            .chain((1..width).map(|_| cell()))
            .collect()
    };
    [header].into_iter().chain((0..len).map(row)).collect()
}

fn written(rng: &mut Rng, rows: &[Vec<String>]) -> Vec<u8> {
    let delimiter = [",", ";", "\t", "|"][rng.usize(..4)];
    let (end, quotes_all) = (["\n", "\r\n", "\r"][rng.usize(..3)], rng.bool());
    let field = |cell: &String| match quotes_all
        || cell.contains(['"', '\n'])
        || cell.contains(delimiter)
    {
        true => format!("\"{}\"", cell.replace('"', "\"\"")),
        false => cell.clone(),
    };
    let line = |row: &Vec<String>| row.iter().map(field).collect::<Vec<_>>().join(delimiter);
    let text =
        rows.iter().map(line).collect::<Vec<_>>().join("\n") + ["", "\n", "\n\n"][rng.usize(..3)];
    let text = text.replace('\n', end);
    match rng.u8(..3) {
        0 => text.into(),
        1 => format!("\u{feff}{text}").into(),
        _ => format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
    }
}

fn lines(rows: &[Vec<String>]) -> Vec<String> {
    rows.iter().map(|row| row.join("|")).collect()
}

const PIECES: &[&str] = &[
    "a", "7", "0", ".", " ", "é", "日", "\"", ",", ";", "\t", "|", "\n", "\\",
];

#[test]
fn what_is_written_is_read() {
    for seed in 0..1500 {
        let mut rng = Rng::with_seed(seed);
        let rows = table(&mut rng, PIECES);
        let read = read_bytes(&written(&mut rng, &rows)).map(|table| table.lines());
        assert_eq!(read, Ok(lines(&rows)), "seed {seed}");
    }
}

#[test]
fn quotes_between_tabs_swallow_no_rows() {
    for seed in 0..1500 {
        let mut rng = Rng::with_seed(seed);
        let mut pieces = vec!["word"; rng.usize(1..60)];
        pieces.extend(["\"", " ", ","]);
        let rows = table(&mut rng, &pieces);
        let text: String = rows.iter().map(|row| row.join("\t") + "\n").collect();
        let read = read_bytes(text.as_bytes()).map(|table| table.lines().join("\n"));
        // Quotes that pair up within a field may be taken as quoting it.
        let plain = |text: String| text.replace(['"', ' '], "");
        assert_eq!(
            read.map(plain),
            Ok(plain(lines(&rows).join("\n"))),
            "seed {seed}"
        );
    }
}

#[test]
fn each_row_has_the_line_on_which_it_ends() {
    let table = read_bytes(b"Title\na,b\n\n1,2\n3,4\na,b\n5,6\na,b\n\n7,\"\n\"\n9,0").unwrap();
    let lines = Vec::from_iter((0..table.len).map(|row| table.origin.row(row)));
    assert_eq!(lines, [4, 5, 7, 11, 12].map(|line| format!("line {line}")));
}

#[test]
fn stray_quotes_between_commas_are_refused() {
    let row = |i| {
        format!(
            "{i},{},x\n",
            [(2, "\"odd"), (9, "5\"")]
                .iter()
                .find(|n| n.0 == i)
                .map_or("a", |n| n.1)
        )
    };
    let text = "id,note,y\n".to_owned() + &(1..20).map(row).collect::<String>();
    let error = read_bytes(text.as_bytes()).unwrap_err().to_string();
    assert!(
        error.starts_with("t, line 10: a quote that opens after line 2"),
        "{error}"
    );
}

#[test]
fn damaged_text_gives_a_whole_table_or_an_error() {
    for seed in 0..3000 {
        let mut rng = Rng::with_seed(seed);
        let rows = table(&mut rng, PIECES);
        let mut bytes = written(&mut rng, &rows);
        for _ in 0..rng.usize(1..6) {
            let at = rng.usize(..=bytes.len());
            match rng.u8(..8) {
                0 => bytes.truncate(at),
                1 => drop(bytes.drain(..at)),
                2 | 3 => bytes.insert(at, rng.u8(..)),
                _ => bytes.insert(at, b"\"\n\r,\t\0"[rng.usize(..6)]),
            }
        }
        match read_bytes(&bytes) {
            Ok(mut table) => {
                table.drop_totals();
                assert!(
                    table.columns.iter().all(|cells| cells.len() == table.len),
                    "seed {seed}"
                );
            }
            Err(error) => assert!(
                error.to_string().starts_with("t, line "),
                "seed {seed}: {error}"
            ),
        }
    }
}
