//! Tables as people really save them give the model of the clean ones, or a message with the cause.

use crate::support::{Scratch, TARGET, map_rows, mentions, table, yes};

const SALES: &str = "shop/sale.csv";

/// The fitted model, and the predictions of one that tests every column of the sales.
fn outcome(dir: &Scratch, options: &str) -> (String, String) {
    let model = dir.card(&format!("shop {TARGET} {options}"));
    (
        model,
        dir.ok(&format!("predict probe.json shop {options}")).out,
    )
}

/// The shop, with a model `probe.json` whose score depends on the day, amount and gift of sales.
fn shop() -> Scratch {
    let dir = Scratch::with_shop();
    dir.fetch("v1/model.json");
    dir.write("probe.json", dir.read("v1/model.json"));
    dir
}

/// Saves the text of a table in another way.
type Change<'a> = &'a dyn Fn(&str) -> Vec<u8>;

#[track_caller]
fn same(changes: &[Change<'_>]) {
    let dir = shop();
    let (clean, expected) = (dir.read(SALES), outcome(&dir, ""));
    for (number, change) in changes.iter().enumerate() {
        dir.write(SALES, change(&clean));
        assert_eq!(outcome(&dir, ""), expected, "change {number}");
    }
}

fn with_days(text: &str, spell: impl Fn(&str, &str, &str) -> String) -> Vec<u8> {
    map_rows(text, |_, row| {
        row[2] = spell(&row[2][..4], &row[2][5..7], &row[2][8..])
    })
    .into()
}

#[test]
fn delimiters_and_line_ends() {
    same(&[
        &|text| text.replace(',', ";").into(),
        &|text| text.replace(',', "\t").into(),
        &|text| text.replace(',', " , ").into(),
        &|text| text.replace('\n', "\r\n").into(),
        &|text| text.replace('\n', "\r").into(),
        &|text| text.trim_end().into(),
        &|text| {
            map_rows(text, |_, row| {
                row.iter_mut().for_each(|f| *f = format!("\"{f}\""))
            })
            .into()
        },
    ]);
}

#[test]
fn marks_titles_and_blank_rows() {
    let utf16 = |text: &str| {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    };
    same(&[
        &|text| format!("\u{feff}{text}").into(),
        &utf16,
        &|text| format!("Sales report\n\n{text}").into(),
        &|text| format!("Sales report,,,,,\n,,,,,\n{text},,,,,\n").into(),
        &|text| format!("sep=;\n{}", text.replace(',', ";")).into(),
        &|text| text.replace('\n', "\n\n").into(),
        &|text| text.replace('\n', ",\n").into(),
        &|text| {
            text.replacen("sale_id,customer_id", " sale_id , customer_id ", 1)
                .into()
        },
    ]);
}

#[test]
fn numbers_and_truth_values() {
    let thousands = |amount: &str| match amount.len() {
        7 => format!("\"${},{}\"", &amount[..1], &amount[1..]),
        _ => format!("${amount}"),
    };
    same(&[
        &|text| text.replace(',', ";").replace('.', ",").into(),
        &|text| {
            map_rows(text, |_, row| {
                row[4] = format!("\"{}\"", row[4].replace('.', ","))
            })
            .into()
        },
        &|text| map_rows(text, |_, row| row[4] = thousands(&row[4])).into(),
        &|text| text.replace(",yes", ",YES").replace(",no", ",N").into(),
    ]);
    let dir = shop();
    let (clean, expected) = (dir.read(SALES), outcome(&dir, "").1);
    for (truth, falsehood) in [(",true", ",False"), (",1", ",0")] {
        dir.write(
            SALES,
            clean.replace(",yes", truth).replace(",no", falsehood),
        );
        assert_eq!(outcome(&dir, "").1, expected);
    }
}

#[test]
fn words_for_missing_numbers() {
    let dir = shop();
    let gaps = |word: &str| {
        map_rows(&dir.read(SALES), |i, row| {
            if i % 7 == 0 {
                row[4] = word.into()
            }
        })
    };
    let mut outcomes = ["", "NA", "NULL", "\\N"].map(gaps).into_iter().map(|text| {
        dir.write(SALES, text);
        outcome(&dir, "")
    });
    let blank = outcomes.next().unwrap();
    assert!(outcomes.all(|outcome| outcome == blank));
}

#[test]
fn dates() {
    let month = |m: &str| {
        [
            "Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec",
        ][m.parse::<usize>().unwrap() - 1]
    };
    same(&[
        &|text| with_days(text, |y, m, d| format!("{d}.{m}.{y}")),
        &|text| with_days(text, |y, m, d| format!("{d}/{m}/{y}")),
        &|text| with_days(text, |y, m, d| format!("{m}/{d}/{}", &y[2..])),
        &|text| with_days(text, |y, m, d| format!("{d}-{}-{y}", month(m))),
        &|text| with_days(text, |y, m, d| format!("{y}-{m}-{d}T02:00:00+02:00")),
    ]);
}

#[test]
fn headers_match_in_any_case() {
    let dir = shop();
    let expected = outcome(&dir, "").1;
    dir.edit(SALES, |text| {
        text.replacen("customer_id,day,channel", "Customer ID,DAY,Channel", 1)
    });
    dir.edit("shop/customer.csv", |text| text.replacen("left", "Left", 1));
    assert_eq!(outcome(&dir, "").1, expected);
    assert_eq!(dir.joins("shop"), ["sale.Customer ID>customer 480"]);
}

#[test]
fn what_reads_two_ways_is_asked_about() {
    let dir = Scratch::new();
    dir.write(
        "d/t.csv",
        table("id,seen,late", 48, |i| {
            format!(
                "{i},{:02}/{:02}/2024,{}",
                i % 4 + 1,
                i % 12 + 1,
                yes(i % 12 >= 6)
            )
        }),
    );
    dir.run("fit d --target t.late").refused(&[
        "t.csv, line 5, column seen",
        "ambiguous",
        "--dates",
    ]);
    dir.learns("d --target t.late --dates day-first");

    dir.write(
        "n/t.csv",
        table("id,weight,heavy", 40, |i| {
            format!("{i},\"{},250\",{}", i % 8 + 1, yes(i % 8 > 3))
        }),
    );
    dir.run("fit n --target t.heavy")
        .refused(&["t.csv, line 2, column weight", "--decimal"]);
    assert!(
        dir.learns("n --target t.heavy --decimal point")
            .contains(",000")
    );
    assert!(
        !dir.learns("n --target t.heavy --decimal comma")
            .contains(",000")
    );
}

#[test]
fn what_may_be_a_slip_gets_a_warning() {
    let dir = Scratch::with_shop();
    let clean = dir.read(SALES);
    let graded = |i: usize| {
        if i == 9 {
            "#REF!".into()
        } else {
            (i % 5).to_string()
        }
    };
    let cases = [
        (
            clean.replacen("web", "web.", 1),
            "sale.channel has both \"web\" and \"web.\"",
        ),
        (
            clean.replace("web", "café").replacen('é', "e\u{301}", 1),
            "sale.channel has both",
        ),
        (
            map_rows(&clean, |i, row| row[3] = graded(i)),
            "not as numbers, because of \"#REF!\"",
        ),
        (
            format!("{clean}Total,,,,999.00,\n"),
            "line 482 is a row of totals",
        ),
    ];
    for (text, warning) in cases {
        dir.write(SALES, text);
        mentions(&dir.ok("inspect shop").err, &[warning]);
    }
}

#[test]
fn faults_are_named_with_their_line() {
    let dir = Scratch::with_shop();
    let clean = dir.read(SALES);
    let cases: [(&[u8], &[&str]); 6] = [
        (
            b"481,1,2024-01-01,caf\xe9 or caf\xc3\xa9,1.00,no\n",
            &["sale.csv, line 482, column channel", "UTF-8", "--encoding"],
        ),
        (b"481,1,2024-01-01,we", &["sale.csv, line 482", "cut short"]),
        (
            b"481,1,2024-01-01,web,1,000.00,no\n",
            &["sale.csv, line 482", "quotes"],
        ),
        (
            b"481,1,2024-01-01,\"web,1.00,no\n482,1\n",
            &["sale.csv, line 482", "never closed"],
        ),
        (
            b"481,1,2024-01-01,web,1.0O,no\n",
            &["sale.csv, line 482, column amount", "not a number"],
        ),
        (
            b"481,1,2024-02-30,web,1.00,no\n",
            &["sale.csv, line 482, column day", "not a date"],
        ),
    ];
    for (row, words) in cases {
        dir.write(SALES, [clean.as_bytes(), row].concat());
        dir.run(&format!("fit shop {TARGET}")).refused(words);
    }
    dir.write(SALES, clean.replacen("gift", "amount", 1));
    dir.run("inspect shop")
        .refused(&["two columns are named \"amount\""]);
    dir.run("inspect nowhere").refused(&["nowhere"]);
}
