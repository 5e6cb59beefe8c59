//! Examples that a question makes of raw events, and what it must keep from the card.

use relsep::{DAY, spell_time};
use serde_json::Value;

use crate::support::{Run, Scratch, column, mentions, table, yes};

const CHURN: &str = "--for customer --predict 'count(sale) = 0' --within 30d";

/// The time so many days into 2024.
fn day(days: usize) -> String {
    spell_time((19_723 + days as i64) * DAY)
}

impl Scratch {
    /// Runs with words that are quoted as in a shell.
    fn ask(&self, args: &str) -> Run {
        self.command("")
            .args(shlex::split(args).unwrap())
            .output()
            .unwrap()
            .into()
    }

    #[track_caller]
    fn answer(&self, args: &str) -> String {
        let run = self.ask(args);
        assert_eq!(run.code, Some(0), "relsep {args}: {}", run.err);
        run.out
    }

    #[track_caller]
    fn answer_as_json(&self, args: &str) -> Value {
        serde_json::from_str(&self.answer(&format!("{args} --json"))).unwrap()
    }

    /// The id, cutoff and label of each example.
    #[track_caller]
    fn examples(&self, args: &str) -> Vec<String> {
        let text = self.answer(&format!("examples {args}"));
        text.lines()
            .skip(1)
            .map(|line| line.rsplit_once(',').unwrap().0.into())
            .collect()
    }
}

/// Three customers, of whom the last comes in March.
fn three() -> Scratch {
    let dir = Scratch::new();
    dir.write("t/customer.csv", "customer_id,plan\n1,a\n2,b\n3,a\n");
    dir.write(
        "t/sale.csv",
        "sale_id,customer_id,sold,total,shop_id\n1,1,2024-01-01,5,7\n2,2,2024-01-31,1,7\n3,1,2024-02-01,0.1,7\n\
         4,1,2024-02-29,0.2,8\n5,3,2024-03-01,9,7\n6,2,2024-03-31,4,8\n",
    );
    dir
}

#[test]
fn a_span_has_its_first_instant_and_not_its_last() {
    let (dir, monthly) = (three(), "t --for customer --within 1mo");
    let spend = dir.examples(&format!("{monthly} --predict 'sum(sale.total)'"));
    assert_eq!(
        spend,
        [
            "1,2024-02-01,0.3",
            "2,2024-02-01,0",
            "1,2024-03-01,0",
            "2,2024-03-01,4"
        ]
    );
    let recent = dir.examples(&format!(
        "{monthly} --predict 'count(sale) > 0' --among 'count(sale, last 30d) > 0'"
    ));
    assert_eq!(
        recent,
        ["2,2024-02-01,0", "1,2024-03-01,0", "2,2024-03-01,1"]
    );
    let means = dir.ask(&format!("examples {monthly} --predict 'mean(sale.total)'"));
    assert_eq!(column(&means.out, 2), ["0.15", "4"]);
    mentions(
        &means.err,
        &[
            "The data ends on 2024-03-31",
            "2 examples for which --predict has no value",
        ],
    );
    let later = dir.examples(&format!("{monthly} --predict 'count(sale)' --gap 1mo"));
    assert_eq!(later, ["1,2024-02-01,0", "2,2024-02-01,1"]);
}

#[test]
fn no_label_is_made_of_a_span_that_passes_the_end() {
    let run = three().ask("examples t --for customer --predict 'count(sale) = 0' --within 1mo --from 2024-03-01 --until 2024-06-01");
    assert_eq!(column(&run.out, 1), ["2024-03-01"; 2]);
    mentions(
        &run.err,
        &["warning", "the cutoffs after 2024-03-01 have no labels yet"],
    );
}

#[test]
fn the_data_ends_with_the_table_that_ends_first_and_before_strays() {
    let dir = three();
    let sale = |i: usize| {
        format!(
            "{i},{},{}",
            1 + i % 3,
            if i == 1 { "2042-01-01".into() } else { day(i) }
        )
    };
    dir.write("t/sale.csv", table("sale_id,customer_id,sold", 200, sale));
    dir.write(
        "t/visit.csv",
        table("customer_id,seen", 100, |i| format!("1,{}", day(i))),
    );
    let end = |predict: &str| {
        let made = dir.answer_as_json(&format!(
            "examples t --for customer --predict '{predict}' --within 30d"
        ));
        (
            made["question"]["end"].as_str().unwrap().to_owned(),
            made["question"]["strays"].as_u64().unwrap(),
        )
    };
    assert_eq!(end("count(sale)"), (day(200), 1));
    assert_eq!(end("count(sale) + count(visit)"), (day(100), 0));
    dir.edit("t/sale.csv", |text| {
        format!("{text}201,1,2025-01-01\n202,1,2025-01-30\n")
    });
    let season = "t --for customer --predict 'count(sale)' --within 25d --from 2025-01-02 --until 2025-06-01";
    assert_eq!(dir.examples(season).len(), 3);
}

#[test]
fn a_question_reads_columns_that_no_card_may() {
    let dir = three();
    dir.write("relsep.toml", "[tables.sale]\nignore = ['total']\n");
    let task = "t --schema relsep.toml --for customer --within 1mo --predict 'sum(total) + distinct(sale.shop_id)'";
    assert_eq!(dir.examples(task)[0], "1,2024-02-01,2.3");
    let found = dir.answer_as_json(&format!("inspect {task}"));
    let columns = found["tables"][1]["columns"].as_array().unwrap().iter();
    let open = Vec::from_iter(
        columns
            .filter(|it| it["hidden"] != true)
            .map(|it| &it["name"]),
    );
    assert_eq!(open, ["sold"]);
}

#[test]
fn an_event_is_seen_by_its_own_example_and_is_no_part_of_its_label() {
    let dir = Scratch::new();
    dir.write("t/patient.csv", "patient_id\n1\n2\n");
    dir.write(
        "t/stay.csv",
        "stay_id,patient_id,admitted,discharged,ward\n1,1,2024-01-01,2024-01-05,icu\n2,1,2024-02-04,2024-02-06,day\n\
         3,2,2024-01-10,2024-01-10,icu\n4,2,2024-02-10,2024-02-20,day\n5,1,2024-03-10,,day\n",
    );
    let again = "--predict 'count(stay) > 0' --within 30d";
    let run = dir.ask(&format!(
        "examples t --for patient --at stay.discharged {again}"
    ));
    assert_eq!(
        column(&run.out, 1),
        ["2024-01-06", "2024-01-11", "2024-02-07"]
    );
    assert_eq!(column(&run.out, 2), ["1", "0", "0"]);
    mentions(&run.err, &["1 row whose span passes that end"]);
    let intensive = dir.examples(&format!(
        "t --for patient --at stay.discharged {again} --among \"latest(stay.ward) = 'icu'\""
    ));
    assert_eq!(intensive.len(), 2);
    let own = dir.examples("t --at stay.admitted --predict 'count(stay)' --within 32d");
    assert_eq!(own, ["1,2024-01-01,0", "3,2024-01-10,1", "2,2024-02-04,0"]);
}

/// Orders of which a random half are returned, with a column or two that say so.
fn returns(header: &str, cells: impl Fn(usize, bool) -> String) -> Scratch {
    let (dir, mut rng) = (Scratch::new(), fastrand::Rng::with_seed(2));
    let row = |i: usize| {
        format!(
            "{i},{},{},{}",
            day(i / 3),
            rng.u8(..50),
            cells(i / 3, rng.bool())
        )
    };
    dir.write(
        "t/orders.csv",
        table(&format!("order_id,placed,total,{header}"), 900, row),
    );
    dir
}

#[test]
fn what_the_label_is_made_from_does_not_reach_the_card() {
    let status = |is_back| if is_back { "returned" } else { "kept" };
    let cases = [
        (
            "returned",
            returns("returned", |_, is_back| yes(is_back).into()),
        ),
        (
            "refund > 0",
            returns("refund", |day, is_back| {
                (usize::from(is_back) * (1 + day % 7)).to_string()
            }),
        ),
        (
            "status = 'returned'",
            returns("status,returned_at", |at, is_back| {
                format!(
                    "{},{}",
                    status(is_back),
                    if is_back { day(at + 3) } else { "".into() }
                )
            }),
        ),
        (
            "status = 'returned'",
            returns("status,updated_at", |at, is_back| {
                format!("{},{}", status(is_back), day(at + 3 * usize::from(is_back)))
            }),
        ),
        (
            "returned_at is not null",
            returns("is_back,returned_at", |at, is_back| {
                format!(
                    "{},{}",
                    yes(is_back),
                    if is_back { day(at + 3) } else { "".into() }
                )
            }),
        ),
    ];
    for (label, dir) in cases {
        let fit = dir.answer_as_json(&format!(
            "fit t --at orders.placed --within 7d --predict \"{label}\""
        ));
        assert!(
            fit["train_accuracy"].as_f64().unwrap() < 0.65,
            "{label}: {fit:#}"
        );
        assert!(fit["examples"].as_u64().unwrap() > 850, "{label}: {fit:#}");
    }
}

#[test]
fn among_sees_the_past_alone() {
    let status = |is_back| if is_back { "returned" } else { "kept" };
    let task = "t --at orders.placed --within 7d --predict \"status = 'returned'\" --among \"status != 'kept'\"";
    let overwritten = returns("status,updated_at", |at, is_back| {
        format!("{},{}", status(is_back), day(at + 3 * usize::from(is_back)))
    });
    let undated = returns("status", |_, is_back| status(is_back).into());
    for dir in [overwritten, undated] {
        dir.ask(&format!("examples {task}")).refused(&[
            "--among would see the future through orders.status",
            "known",
        ]);
    }
    let delayed = returns("status,returned_at", |at, is_back| {
        format!(
            "{},{}",
            status(is_back),
            if is_back { day(at + 3) } else { "".into() }
        )
    });
    delayed
        .ask(&format!("examples {task}"))
        .refused(&["no entity passes --among"]);
}

#[test]
fn a_status_is_as_it_was_at_the_time() {
    let (dir, mut rng) = (Scratch::new(), fastrand::Rng::with_seed(5));
    let ends = Vec::from_iter((0..=300).map(|i| rng.bool().then(|| i + rng.usize(5..100))));
    let row = |i: usize| match ends[i].filter(|&end| end <= 300) {
        Some(end) => format!("{i},{},{},cancelled,{}", day(i), day(end), 1 + i % 9),
        None => format!("{i},{},,active,0", day(i)),
    };
    dir.write(
        "t/member.csv",
        table("member_id,joined,cancelled_at,status,fee", 300, row),
    );
    let task = |among: &str, predict: &str| {
        format!("t --for member --within 30d --among \"{among}\" --predict \"{predict}\"")
    };
    let by_time = dir.examples(&task("cancelled_at is null", "cancelled_at is not null"));
    assert!(
        by_time.iter().any(|it| it.ends_with(",0")) && by_time.iter().any(|it| it.ends_with(",1"))
    );
    for (among, predict) in [
        ("status = 'active'", "status = 'cancelled'"),
        ("status != 'cancelled'", "status != 'active'"),
        ("fee = 0", "fee > 0"),
    ] {
        assert_eq!(dir.examples(&task(among, predict)), by_time, "{among}");
        dir.answer(&format!("fit {} -o model.json", task(among, predict)));
        let _ = std::fs::remove_file(dir.path("check.sqlite"));
        dir.assert_sql_agrees(
            "t",
            "CREATE TABLE member (member_id, joined, cancelled_at, status, fee)",
        );
    }
    dir.edit("t/member.csv", |text| text.replacen("active", "paused", 40));
    dir.ask(&format!(
        "examples {}",
        task("status = 'active'", "fee > 0")
    ))
    .refused(&["which of 'active', 'paused'", "cancelled_at is null"]);
}

#[test]
fn a_table_with_no_time_has_no_future() {
    let dir = three();
    dir.write(
        "t/complaint.csv",
        "customer_id,topic\n1,late\n1,rude\n3,late\n",
    );
    let run = dir.ask("examples t --for customer --predict 'count(complaint) > 0' --within 30d");
    run.refused(&["the rows of complaint have no time", "`time`"]);
    let run = dir.ask("examples t --at sale.sold --predict 'count(customer) > 0' --within 30d");
    run.refused(&["a row of sale has just one row of customer"]);
}

#[test]
fn a_path_is_the_only_shortest_or_is_named() {
    let dir = Scratch::new();
    dir.write("t/user.csv", "user_id,joined\n1,2024-01-01\n2,2024-01-01\n");
    dir.write(
        "t/post.csv",
        "post_id,owner_id,editor_id,created\n1,1,2,2024-01-02\n2,1,1,2024-03-05\n",
    );
    dir.write(
        "t/vote.csv",
        "post_id,user_id,created\n1,2,2024-02-02\n1,2,2024-02-03\n2,1,2024-03-09\n",
    );
    dir.write("relsep.toml", "[tables.post]\nreferences = [{ columns = 'owner_id', table = 'user' }, { columns = 'editor_id', table = 'user' }]");
    let task = |predict: &str| {
        format!(
            "t --schema relsep.toml --for user --within 1mo --from 2024-02-01 --predict '{predict}'"
        )
    };
    let choices = ["`post via post.owner_id`", "`post via post.editor_id`"];
    dir.ask(&format!("examples {}", task("count(post)")))
        .refused(&choices);
    assert_eq!(
        dir.examples(&task("count(vote via post.owner_id)")),
        ["1,2024-02-01,2", "2,2024-02-01,0"]
    );
    assert_eq!(
        dir.examples(&task("count(vote)")),
        ["1,2024-02-01,0", "2,2024-02-01,2"]
    );
    for (predict, way) in [
        ("count(vote)", "via vote.user_id"),
        ("count(vote via post.owner_id)", "as owner"),
    ] {
        mentions(&dir.ask(&format!("examples {}", task(predict))).err, &[way]);
    }
}

#[test]
fn time_may_be_in_steps() {
    let dir = Scratch::new();
    dir.write(
        "t/reading.csv",
        table("machine,cycle,heat", 20, |i| {
            format!("{},{},{i}", ["a", "b"][i % 2], i.div_ceil(2))
        }),
    );
    dir.write(
        "relsep.toml",
        "[tables.reading]\ntime = 'cycle'\nnumeric = ['heat']",
    );
    let found = dir.examples(
        "t --schema relsep.toml --for reading.machine --predict 'max(reading.heat)' --within 4",
    );
    assert_eq!(found, ["a,3,12", "b,3,11", "a,7,20", "b,7,19"]);
}

#[test]
fn a_measure_is_limited_and_never_panics() {
    let dir = three();
    let deep = [
        format!("{}1{}", "(".repeat(9000), ")".repeat(9000)),
        "not ".repeat(9000),
        "-".repeat(9000),
        "1 + ".repeat(9000),
    ];
    for measure in deep {
        dir.ask(&format!(
            "examples t --for customer --within 30d --predict '{measure}'"
        ))
        .refused(&["at most 64 operators"]);
    }
    for measure in [
        "",
        "é",
        "count(",
        "count()",
        "sale.",
        "\"",
        "1e999",
        "count(sale, last)",
        "count(sale, last 0d)",
        "sum(sum(total))",
        "count(sale) in ()",
        "1 = 1",
        "max(sold)",
    ] {
        dir.ask(&format!(
            "examples t --for customer --within 30d --predict '{measure}'"
        ))
        .refused(&["--predict"]);
    }
}

/// Customers who buy at rates of their own.
fn buyers() -> Scratch {
    let (dir, mut rng) = (Scratch::new(), fastrand::Rng::with_seed(3));
    dir.write(
        "t/customer.csv",
        table("customer_id,plan", 80, |i| {
            format!("{i},{}", ["a", "b"][i % 2])
        }),
    );
    let sale = |i: usize| {
        format!(
            "{i},{},{},{}",
            1 + rng.usize(..80).min(rng.usize(..80)),
            day(i / 3),
            rng.u8(1..90)
        )
    };
    dir.write(
        "t/sale.csv",
        table("sale_id,customer_id,sold,total", 900, sale),
    );
    dir
}

#[test]
fn options_a_schema_file_a_snapshot_and_a_file_of_examples_give_one_card() {
    let dir = buyers();
    let task = format!(
        "{CHURN} --among 'count(sale, last 60d) > 0' --every 20d --from 2024-03-01 --until 2024-09-01 --gap 1d"
    );
    dir.answer(&format!("inspect t {task} -o relsep.toml"));
    dir.answer(&format!("pack t {task} -o t.relsep"));
    dir.answer(&format!("examples t {task} -o examples.csv"));
    let fit = dir.answer_as_json(&format!("fit t {task} -o model.json"));
    assert!(!fit["lines"].as_array().unwrap().is_empty());
    for args in [
        "fit t --schema relsep.toml",
        "fit t.relsep",
        "show model.json",
    ] {
        let same = dir.answer_as_json(args);
        assert_eq!(
            (&same["lines"], &same["question"]),
            (&fit["lines"], &fit["question"]),
            "{args}"
        );
    }
    let given =
        dir.answer_as_json("fit t --schema relsep.toml --examples examples.csv -o given.json");
    assert_eq!(given["validation"], fit["validation"]);
    assert_eq!(
        dir.answer("predict model.json t.relsep"),
        dir.answer("predict model.json t")
    );
    // With no question to say whom, all are scored at the end of the data.
    let all = dir.answer("predict given.json t");
    assert_eq!(
        (all.lines().count(), &all),
        (
            81,
            &dir.answer(&format!("predict given.json t --as-of {}", day(301)))
        )
    );
    dir.ask(&format!("examples t {task} -o t/sale.csv"))
        .refused(&["would replace the input"]);
}

#[test]
fn a_lone_file_has_the_examples_of_one_with_a_table_of_entities() {
    let dir = buyers();
    let lone = "t/sale.csv --for sale.customer_id --predict 'count(sale) = 0' --within 30d";
    let examples = dir.answer(&format!("examples t {CHURN}"));
    assert_eq!(dir.answer(&format!("examples {lone}")), examples);
    assert_eq!(
        dir.answer(&format!(
            "examples t {}",
            CHURN.replace("customer", "sale.customer_id")
        )),
        examples
    );
    dir.write("examples.csv", examples);
    dir.answer("fit t/sale.csv --for sale.customer_id --examples examples.csv");
    dir.answer(&format!("fit {lone} -o model.json"));
    dir.edit("t/sale.csv", |text| {
        format!("{text}901,999,{0},5\n902,,{0},5\n903,NA,{0},5\n", day(299))
    });
    let scores = dir.answer("predict model.json t/sale.csv");
    assert_eq!(column(&scores, 0).last(), Some(&"999"));
    std::fs::remove_file(dir.path("t/customer.csv")).unwrap();
    dir.assert_sql_agrees("t", "CREATE TABLE sale (sale_id, customer_id, sold, total)");
}

#[test]
fn a_total_that_a_lone_file_repeats_in_each_row_is_left_out() {
    let (dir, mut rng) = (Scratch::new(), fastrand::Rng::with_seed(6));
    let buyers = Vec::from_iter((0..=900).map(|_| rng.usize(..150).min(rng.usize(..150))));
    let row = |i: usize| {
        let visits = buyers[1..]
            .iter()
            .filter(|&&buyer| buyer == buyers[i])
            .count();
        format!(
            "{},{},{},{visits}",
            buyers[i],
            day(i / 3),
            18 + buyers[i] * 7 % 50
        )
    };
    dir.write("sale.csv", table("customer_id,sold,age,visits", 900, row));
    let found = dir.answer_as_json(
        "inspect sale.csv --for sale.customer_id --predict 'count(sale) = 0' --within 30d",
    );
    let columns = found["tables"][1]["columns"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(columns.iter().map(|it| &it["name"])),
        ["age", "sold"]
    );
}

#[test]
fn a_card_scores_those_that_among_selects_and_says_why() {
    let dir = buyers();
    let fit = dir.answer_as_json(&format!(
        "fit t {CHURN} --among \"plan = 'a'\" -o model.json"
    ));
    let scores = dir.answer_as_json("predict model.json t --reasons 20");
    let measures = dir.answer_as_json("features model.json t --measures");
    assert_eq!(
        measures["features"].as_array().unwrap().len(),
        fit["lines"].as_array().unwrap().len()
    );
    for row in scores["predictions"].as_array().unwrap() {
        assert_eq!(row["id"].as_str().unwrap().parse::<u32>().unwrap() % 2, 0);
        let reasons = (1..=20).filter_map(|place| row[format!("reason_{place}")].as_str());
        let points = |text: &str| {
            fit["features"]
                .as_array()
                .unwrap()
                .iter()
                .find(|it| it["text"] == text)
                .unwrap()["points"]
                .as_i64()
                .unwrap()
        };
        let points = Vec::from_iter(reasons.map(points));
        assert!(
            points.is_sorted_by(|a, b| a >= b) && points.iter().sum::<i64>() == row["score"],
            "{row}"
        );
    }
    assert_eq!(measures["rows"], scores["rows"]);
    mentions(
        &dir.ask("explain model.json t --id 1").err,
        &["does not pass --among"],
    );
    let early = dir.ask("predict model.json t --as-of 2020-01-01");
    mentions(&early.err, &["no entity gets a score"]);
    dir.write("who.csv", "customer.customer_id\n3\n1\n");
    assert_eq!(
        column(&dir.answer("predict model.json t --examples who.csv"), 0),
        ["3", "1"]
    );
}

#[cfg(feature = "parquet")]
#[test]
fn measures_are_the_values_that_the_bands_cut() {
    let (dir, mut rng) = (Scratch::new(), fastrand::Rng::with_seed(4));
    let row = |i: usize| {
        let (age, plan) = (rng.u8(18..70), ["=a", "b", "c"][rng.usize(..3)]);
        format!(
            "{i},{},{plan},{}",
            if i == 1 { "".into() } else { age.to_string() },
            yes(rng.u8(..100) < age + 30 * u8::from(plan == "=a"))
        )
    };
    dir.write("t/person.csv", table("person_id,age,plan,left", 3000, row));
    dir.model("t --target person.left");
    dir.ok("features model.json t --measures -o values.parquet");
    let found = dir.json("features model.json t --measures");
    let place = |name: &str| {
        found["features"]
            .as_array()
            .unwrap()
            .iter()
            .position(|it| it["text"] == name)
            .unwrap()
    };
    let (people, written) = (
        dir.read("t/person.csv"),
        dir.ok("features model.json t --measures").out,
    );
    assert_eq!(column(&written, 1 + place("Age")), column(&people, 1));
    assert_eq!(
        column(&written, 1 + place("Plan")),
        column(&people.replace("=a", "'=a"), 2)
    );
    dir.write("values.csv", written.replace("'=a", "=a"));
    assert_eq!(dir.values("values.parquet"), dir.values("values.csv"));
}
