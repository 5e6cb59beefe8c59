//! What a cutoff hides, what it must leave alone, and how a schema file overrules both.

use serde_json::Value;

use crate::support::{Scratch, column, mentions, table, yes};

const TASK: &str = "t --target customer.left --cutoff customer.renewal";
const CUSTOMERS: usize = 300;

/// That many days into 2024.
fn day(number: usize) -> String {
    relsep::spell_time((19_723 + number as i64) * relsep::DAY)
}

/// Customers with a cutoff on day 200, of whom the even ones leave, and with these further columns.
fn customers(header: &str, cells: impl Fn(usize) -> String) -> Scratch {
    let dir = Scratch::new();
    let row = |i: usize| format!("{i},{},{}{}", day(200), yes(i.is_multiple_of(2)), cells(i));
    dir.write(
        "t/customer.csv",
        table(&format!("customer_id,renewal,left{header}"), CUSTOMERS, row),
    );
    dir
}

/// Three rows for each customer, which are given their number and a day from 0 to 299.
fn events(dir: &Scratch, name: &str, header: &str, cells: impl Fn(usize, usize) -> String) {
    let row = |i: usize| format!("{i},{},{}", i % CUSTOMERS + 1, cells(i, i * 37 % 307 % 300));
    dir.write(
        &format!("t/{name}.csv"),
        table(
            &format!("{name}_id,customer_id,{header}"),
            3 * CUSTOMERS,
            row,
        ),
    );
}

/// Each finding that is not about keys, as `table.column: role` and the time that it waits for.
fn decisions(dir: &Scratch, args: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let found = dir.json(&format!("inspect {args}"));
    let line = |f: &Value| {
        let delay = f["known_at"]
            .as_str()
            .map_or(String::new(), |time| format!(" at {time}"));
        format!(
            "{}.{}: {}{delay}",
            text(&f["table"]),
            text(&f["columns"][0]),
            text(&f["role"])
        )
    };
    found["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

#[track_caller]
fn decides(dir: &Scratch, args: &str, expected: &[&str]) {
    let found = decisions(dir, args);
    for line in expected {
        assert!(
            found.iter().any(|own| own == line),
            "no {line:?} in {found:#?}"
        );
    }
}

#[test]
fn what_is_unpaid_at_the_cutoff_is_a_feature() {
    let dir = customers("", |_| String::new());
    // All have an invoice of day 150, which those who leave pay late or never.
    let paid = |i: usize| [day(160), day(210), day(199), String::new()][(i + 3) % 4].clone();
    let row = |i: usize| {
        format!(
            "{i},{},{},{}",
            day(150),
            paid(i),
            ["paid", "open"][usize::from(paid(i).is_empty())]
        )
    };
    dir.write(
        "t/invoice.csv",
        table("customer_id,created,paid_date,status", CUSTOMERS, row),
    );
    decides(
        &dir,
        TASK,
        &[
            "invoice.paid_date: time at paid_date",
            "invoice.status: category at paid_date",
        ],
    );
    let features = dir.learns(TASK);
    assert_eq!(features.lines().count(), 1);
    mentions(&features, &["Has an invoice with no ", " yet"]);
    dir.assert_sql_agrees("t", "CREATE TABLE customer (customer_id, renewal, left); CREATE TABLE invoice (customer_id, created, paid_date, status)");
    let shown = dir.ok("explain model.json t --id 2").out;
    assert!(
        shown.contains("is missing") && !shown.contains(&day(210)),
        "{shown}"
    );
}

#[test]
fn placeholders_for_a_later_time_are_null() {
    for placeholder in ["1900-01-01", "9999-12-31", "0000-00-00"] {
        let dir = customers("", |_| String::new());
        events(
            &dir,
            "plan",
            "valid_from,valid_to,is_current",
            |i, n| match i % 3 {
                0 => format!("{},{placeholder},yes", day(n)),
                _ => format!("{},{},no", day(n), day(n + 30)),
            },
        );
        let expected = [
            "plan.valid_from: row_time",
            "plan.is_current: category at valid_to",
        ];
        decides(&dir, TASK, &expected);
    }
}

#[test]
fn a_key_or_a_rating_that_comes_with_a_later_time_waits_too() {
    let dir = customers("", |_| String::new());
    dir.write(
        "t/agent.csv",
        table("agent_id,team", 40, |i| {
            format!("{i},{}", ["a", "b"][i % 2])
        }),
    );
    events(
        &dir,
        "ticket",
        "opened,closed_at,agent_id,rating,topic",
        |i, n| match i % 7 {
            0 | 1 => format!("{},,,,t{}", day(n), i % 3),
            k => format!(
                "{},{},{},{},t{}",
                day(n),
                day(n + 9),
                i % 40 + 1,
                ["", "4", "5"][k % 3],
                i % 3
            ),
        },
    );
    let expected = [
        "ticket.agent_id: left_out",
        "ticket.rating: number at closed_at",
        "ticket.topic: category",
    ];
    decides(&dir, TASK, &expected);
}

#[test]
fn an_entity_keeps_what_is_set_once_and_loses_what_is_overwritten() {
    let header = ",plan,birth_date,signup,cancelled_at,last_login,last_audit,contact_date";
    let dir = customers(header, |i| {
        let cancelled = if i % 2 == 0 {
            day(210 + i % 50)
        } else {
            String::new()
        };
        let times = [
            day(i % 90),
            cancelled,
            day(150 + i % 100),
            day(i % 199),
            day(i),
        ];
        format!(
            ",{},19{}-03-14,{}",
            ["a", "b", "c"][i % 3],
            50 + i % 40,
            times.join(",")
        )
    });
    decides(
        &dir,
        TASK,
        &[
            "customer.plan: category",
            "customer.birth_date: time at birth_date",
            "customer.signup: time at signup",
            "customer.cancelled_at: time at cancelled_at",
            "customer.last_login: left_out",
            "customer.last_audit: time at last_audit",
            "customer.contact_date: left_out",
        ],
    );
    assert_eq!(
        dir.json(&format!("fit {TASK}"))["features"],
        Value::Array(Vec::new())
    );
    mentions(
        &dir.ok(&format!("inspect {TASK}")).out,
        &["it is overwritten", "[\"last_login\"]]"],
    );

    dir.write("s.toml", "[tables.customer]\nknown = \"last_login\"\nknown_at = { contact_date = \"contact_date\", plan = \"signup\" }");
    let overruled = [
        "customer.last_login: time",
        "customer.contact_date: time at contact_date",
        "customer.plan: category at signup",
    ];
    let task = format!("{TASK} --schema s.toml");
    decides(&dir, &task, &overruled);
    dir.ok(&format!("inspect {task} -o all.toml"));
    assert_eq!(dir.model("t --schema all.toml"), dir.model(&task));
}

#[test]
fn a_birth_date_is_an_age_in_years() {
    let dir = Scratch::new();
    let row = |i: usize| {
        format!(
            "{i},{},{}-01-{},{}",
            day(200),
            1950 + i % 50,
            10 + i % 17,
            yes(i % 50 < 25)
        )
    };
    dir.write(
        "t/customer.csv",
        table("customer_id,renewal,born,left", CUSTOMERS, row),
    );
    assert_eq!(dir.learns(TASK), "Age in years: 50 or more\n");
}

#[test]
fn a_column_that_tells_of_an_update_is_left_out() {
    let dir = customers("", |_| String::new());
    events(
        &dir,
        "sale",
        "created_at,updated_at,status,channel,amount",
        |i, n| {
            // Some rows are touched with no change of status.
            let (lag, status) = [
                (0, "open"),
                (0, "open"),
                (9, "open"),
                (40, "done"),
                (80, "done"),
            ][i % 5];
            format!("{},{},{status},c{},{}", day(n), day(n + lag), i % 3, i % 11)
        },
    );
    decides(
        &dir,
        TASK,
        &[
            "sale.created_at: row_time",
            "sale.updated_at: left_out",
            "sale.status: left_out",
            "sale.channel: category",
            "sale.amount: number",
        ],
    );
}

#[test]
fn a_last_update_dates_no_row() {
    let dir = customers("", |_| String::new());
    events(&dir, "sale", "updated_at", |_, n| day(n));
    dir.run(&format!("fit {TASK}"))
        .refused(&["sale.csv", "updated_at", "time = \"\""]);
    dir.write("s.toml", "[tables.sale]\ntime = \"\"");
    decides(
        &dir,
        &format!("{TASK} --schema s.toml"),
        &["sale.updated_at: left_out"],
    );

    // After the last event it is a stamp of loading.
    events(&dir, "visit", "date", |_, n| day(n));
    events(&dir, "sale", "updated_at", |_, n| day(400 + n));
    decides(
        &dir,
        TASK,
        &["sale.updated_at: left_out", "visit.date: row_time"],
    );
}

#[test]
fn a_lookup_that_was_loaded_after_its_use_stays() {
    let dir = customers("", |_| String::new());
    dir.write(
        "t/shop.csv",
        table("shop_id,created,size", 20, |i| {
            format!("{i},{},{}", day(350), i % 4)
        }),
    );
    events(&dir, "sale", "date,shop_id", |i, n| {
        format!("{},{}", day(n), i % 20 + 1)
    });
    decides(&dir, TASK, &["shop.created: left_out", "shop.size: number"]);
}

#[test]
fn running_totals_go_and_other_amounts_stay() {
    let sales = |customer: usize| {
        (0..customer % 7).map(move |k| ((customer * 13 + k * 83) % 300, customer % 5 + k + 1))
    };
    let dir = customers(",spent,spent_before,last_size,income", |i| {
        let total = |end| {
            sales(i)
                .filter(|sale| sale.0 < end)
                .map(|sale| sale.1)
                .sum::<usize>()
        };
        format!(
            ",{},{},{},{}",
            total(300),
            total(200),
            sales(i).max().map_or(0, |sale| sale.1),
            i % 7 * 10 + i % 43
        )
    });
    let all: Vec<_> = (1..=CUSTOMERS)
        .flat_map(|c| sales(c).map(move |sale| (c, sale)))
        .collect();
    let sale = |i: usize| {
        format!(
            "{i},{},{},{}",
            all[i - 1].0,
            day(all[i - 1].1.0),
            all[i - 1].1.1
        )
    };
    dir.write(
        "t/sale.csv",
        table("sale_id,customer_id,date,total", all.len(), sale),
    );
    dir.write(
        "t/line.csv",
        table("sale_id,price", all.len(), |i| {
            format!("{i},{}", all[i - 1].1.1)
        }),
    );
    decides(
        &dir,
        TASK,
        &[
            "customer.spent: left_out",
            "customer.last_size: left_out",
            "customer.spent_before: number",
            "customer.income: number",
            "sale.total: number",
            "line.sale_id: inherited",
        ],
    );
}

#[test]
fn what_follows_the_latest_row_goes_however_it_is_written() {
    let latest = |i: usize| (!i.is_multiple_of(4)).then_some(i * 13 % 300);
    let dir = customers(",idle,last_login", |i| {
        let idle = latest(i).map_or(String::new(), |n| (300 - n).to_string());
        format!(",{idle},{}", 45_292 + i * 7 % 300)
    });
    let all: Vec<_> = (1..=CUSTOMERS)
        .filter_map(|i| Some((i, latest(i)?)))
        .collect();
    let sale = |k: usize| format!("{},{}", all[k - 1].0, day(all[k - 1].1));
    dir.write("t/sale.csv", table("customer_id,date", all.len(), sale));
    let profile = |i: usize| format!("{i},{},{}", day(i * 11 % 300), i % 3);
    dir.write(
        "t/profile.csv",
        table("customer_id,last_seen,pets", CUSTOMERS, profile),
    );
    let expected = [
        "customer.idle: left_out",
        "customer.last_login: left_out",
        "profile.last_seen: left_out",
        "profile.pets: number",
    ];
    decides(&dir, TASK, &expected);
}

#[test]
fn what_an_order_is_for_stays_and_what_was_paid_on_it_goes() {
    let dir = customers("", |_| String::new());
    let (made, owed) = (|i: usize| i * 37 % 307 % 300, |i: usize| 10 + i * 7 % 83);
    let is_paid = |i: usize| !i.is_multiple_of(50);
    events(&dir, "sale", "date,charge,collected", |i, n| {
        format!(
            "{},{},{}",
            day(n),
            owed(i),
            usize::from(is_paid(i)) * owed(i)
        )
    });
    let paid: Vec<usize> = (1..=3 * CUSTOMERS).filter(|&i| is_paid(i)).collect();
    let payment = |k: usize| {
        format!(
            "{},{},{}",
            paid[k - 1],
            day(made(paid[k - 1]) + 60),
            owed(paid[k - 1])
        )
    };
    dir.write(
        "t/payment.csv",
        table("sale_id,date,amount", paid.len(), payment),
    );
    decides(
        &dir,
        TASK,
        &["sale.charge: number", "sale.collected: left_out"],
    );
}

#[test]
fn an_entity_sees_its_own_lines_and_no_later_ones() {
    let dir = Scratch::new();
    let order = |i: usize| format!("{i},{},{}", day(i), yes(i.is_multiple_of(3)));
    dir.write("t/orders.csv", table("order_id,placed,late", 240, order));
    dir.write(
        "t/parcel.csv",
        table("parcel_id,order_id,carrier", 240, |i| {
            format!("{},{i},c{}", 500 + i, i % 2)
        }),
    );
    let line = |i: usize| format!("{i},{},{}", 500 + i, ["glass", "tin", "wool"][i % 3]);
    dir.write("t/line.csv", table("order_id,parcel_id,stuff", 240, line));
    mentions(
        &dir.learns("t --target orders.late --cutoff orders.placed"),
        &["stuff glass"],
    );
    dir.assert_sql_agrees("t", "CREATE TABLE orders (order_id, placed, late); CREATE TABLE parcel (parcel_id, order_id, carrier); CREATE TABLE line (order_id, parcel_id, stuff)");
}

#[test]
fn a_promised_time_gives_the_lead_time() {
    let dir = Scratch::new();
    let order = |i: usize| {
        format!(
            "{i},{},{},{}",
            day(i / 2),
            day(i / 2 + [7, 14, 28][i % 3]),
            yes(i % 3 == 2)
        )
    };
    dir.write(
        "t/orders.csv",
        table("order_id,order_date,due_date,easy", 300, order),
    );
    mentions(
        &dir.learns("t --target orders.easy --cutoff orders.order_date"),
        &["Days until due date: over "],
    );
}

#[test]
fn a_time_that_cannot_be_read_is_an_error() {
    let dir = customers("", |_| String::new());
    let cases: [(&str, &dyn Fn(usize) -> String); 4] = [
        ("month", &|n| format!("Jul-{}", 20 + n % 5)),
        ("wann", &|n| format!("{}. Mai 2024", n % 28 + 1)),
        ("created_at", &|n| format!("{} 09:00 IST", day(n))),
        ("day", &|n| (n + 2).to_string()),
    ];
    for (name, spell) in cases {
        events(&dir, "sale", name, |_, n| spell(n));
        let place = format!("sale.csv, line 2, column {name}");
        dir.run(&format!("fit {TASK}"))
            .refused(&[&place, "time = \"\""]);
        dir.ok("fit t --target customer.left");
    }
    events(&dir, "sale", "year,month", |_, n| {
        format!("2024,{}", n / 31 + 1)
    });
    dir.run(&format!("fit {TASK}"))
        .refused(&["sale.csv", "split into the columns year and month"]);
    events(&dir, "sale", "day,time,minutes", |i, _| {
        format!("{},Lunch,{}", ["Sat", "Sun"][i % 2], i % 9)
    });
    decides(&dir, TASK, &["sale.day: category"]);
}

#[test]
fn what_only_rises_with_time_is_no_feature() {
    let dir = customers("", |_| String::new());
    dir.write(
        "t/season.csv",
        table("season_id,name,prize", 10, |i| {
            format!("{i},S{},{}", 20 - i, i % 3)
        }),
    );
    events(&dir, "game", "date,season_id,year,counter,round", |_, n| {
        format!(
            "{},{},{},{},{}",
            day(3 * n),
            n / 30 + 1,
            &day(3 * n)[..4],
            n / 2,
            n % 30
        )
    });
    decides(
        &dir,
        TASK,
        &[
            "game.year: left_out",
            "game.counter: left_out",
            "season.name: left_out",
            "game.round: number",
            "season.prize: number",
        ],
    );
}

#[test]
fn the_cutoff_gives_its_weekday_unless_it_is_ignored() {
    let dir = Scratch::new();
    // 2024 began on a Monday.
    dir.write(
        "t/call.csv",
        table("call_id,made,lost", 280, |i| {
            format!("{i},{},{}", day(i), yes(i % 7 >= 5))
        }),
    );
    let task = "t --target call.lost --cutoff call.made";
    assert_eq!(
        dir.learns(task),
        "Weekday of the cutoff: Saturday or Sunday\n"
    );
    dir.assert_sql_agrees("t", "CREATE TABLE call (call_id, made, lost)");
    for ignore in ["ignore = [\"cutoff\"]", "tables.call.ignore = [\"made\"]"] {
        dir.write("s.toml", ignore);
        assert_eq!(
            dir.json(&format!("fit {task} --schema s.toml"))["features"],
            Value::Array(Vec::new())
        );
    }
}

#[test]
fn time_in_steps_has_windows_in_steps() {
    let dir = Scratch::new();
    dir.write(
        "t/unit.csv",
        table("unit_id,broke", 200, |i| format!("{i},{}", yes(i % 2 == 0))),
    );
    // Each has a fault long before step 0, one after it, and one that is recent if it breaks.
    let step =
        |i: usize| [-90, 3, if i.is_multiple_of(2) { -4 } else { -60 }][i / 200] - (i % 3) as i64;
    dir.write(
        "t/fault.csv",
        table("unit_id,step", 600, |i| {
            format!(
                "{},{}",
                (i - 1) % 200 + 1,
                step(if i % 200 == 0 { i - 200 } else { i })
            )
        }),
    );
    dir.write("s.toml", "cutoff = 0\n[tables.fault]\ntime = \"step\"");
    let task = "t --target unit.broke --schema s.toml";
    mentions(&dir.learns(task), &[" steps"]);
    dir.assert_sql_agrees(
        "t",
        "CREATE TABLE unit (unit_id, broke); CREATE TABLE fault (unit_id, step)",
    );
    let later = dir.ok("predict model.json t --as-of 500").out;
    assert!(column(&later, 1).iter().all(|label| *label == "no"));

    dir.write(
        "s.toml",
        "cutoff = 0\n[tables.fault]\ntime = \"step\"\nunit = \"1mo\"",
    );
    mentions(&dir.learns(task), &["fault"]);
    assert!(!dir.learns(task).contains("step"));
}

#[test]
fn copies_of_the_labels_are_hidden() {
    let dir = customers("", |_| String::new());
    let row = |i: usize| format!("{i},{},{}", u8::from(i.is_multiple_of(2)), i % 9);
    dir.write(
        "t/backup.csv",
        table("customer_id,Left,size", CUSTOMERS, row),
    );
    events(&dir, "seat", "left", |i, _| (i % 13 * 10).to_string());
    decides(
        &dir,
        "t --target customer.left",
        &["backup.Left: left_out", "seat.left: number"],
    );

    dir.write(
        "e.csv",
        table("customer.customer_id,label", CUSTOMERS, |i| {
            format!("{i},{}", i % 2 == 0)
        }),
    );
    decides(&dir, "t --examples e.csv", &["customer.left: left_out"]);
}

#[test]
fn a_row_with_no_cutoff_is_no_example_and_gets_no_score() {
    let dir = customers(",plan", |i| format!(",{}", ["a", "b"][i % 2]));
    dir.learns(TASK);
    dir.edit("t/customer.csv", |text| {
        text.replacen(&format!("\n3,{}", day(200)), "\n3,", 1)
    });
    dir.run(&format!("fit {TASK}"))
        .refused(&["customer.csv, line 4, column renewal", "no cutoff"]);
    let run = dir.ok("predict model.json t");
    mentions(
        &run.err,
        &["customer.csv, line 4, column renewal", "no score"],
    );
    assert_eq!(column(&run.out, 0)[..3], ["1", "2", "4"]);
    dir.assert_sql_agrees(
        "t",
        "CREATE TABLE customer (customer_id, renewal, left, plan)",
    );
}

#[test]
fn the_card_says_what_it_rests_on() {
    let dir = customers("", |_| String::new());
    events(&dir, "sale", "date", |_, n| day(n));
    events(&dir, "note", "topic", |i, _| {
        ["fee", "tip"][(i + 1) % 2].into()
    });
    let card = dir.ok(&format!("fit {TASK}")).out;
    mentions(
        &card,
        &[
            "fee *",
            "taken never to have changed",
            "gives the label away",
        ],
    );
    mentions(
        &dir.ok("fit t --target customer.left").out,
        &["no cutoff, so all rows are used"],
    );
}
