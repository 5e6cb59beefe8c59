//! No output replaces an input, a part of one, or another output.

use crate::support::{SHOP, Scratch, TARGET, mentions};

const REPLACES: &[&str] = &["would replace the input"];

#[test]
fn no_command_writes_over_what_it_reads() {
    let dir = Scratch::with_shop();
    dir.model(&format!("shop {TARGET}"));
    dir.ok(&format!("inspect shop {TARGET} -o s.toml"));
    dir.write("e.csv", "customer.customer_id,label\n1,yes\n2,no\n");
    dir.write("folds.csv", "id,fold\n");
    let (task, applying) = ("--schema s.toml", "model.json shop");
    for (command, own) in [
        (format!("fit shop {task} -o"), "s.toml"),
        (format!("fit shop {task} --report"), "s.toml"),
        (format!("pack shop {task} -o"), "s.toml"),
        (
            format!("cv shop {task} --folds-file folds.csv --predictions"),
            "folds.csv",
        ),
        (format!("inspect shop {task} -o"), "e.csv"),
        (format!("predict {applying} -o"), "model.json"),
        (format!("features {applying} -o"), "model.json"),
        (format!("qbe shop {task} -l cq:1 --certificate"), "s.toml"),
        (format!("separate shop {task} -l cq:1 -o"), "s.toml"),
        (format!("classify shop shop {task} -l cq:1 -o"), "s.toml"),
        (format!("focn eval shop true {task} -o"), "s.toml"),
        (format!("focn learn shop {task} -o"), "s.toml"),
        (format!("focn parameters shop true {task} -o"), "s.toml"),
    ] {
        for output in [own, "e.csv", "./shop/../shop/sale.csv"] {
            dir.run(&format!("{command} {output} --examples e.csv"))
                .refused(REPLACES);
        }
    }
    dir.run("sql model.json -o model.json").refused(REPLACES);

    // A model reads only its own tables, so predictions may be kept among them.
    for _ in 0..2 {
        dir.ok("predict model.json shop -o shop/predictions.csv");
    }
}

#[test]
fn a_part_of_an_input_is_an_input() {
    let dir = Scratch::with_shop();
    dir.write("f.pl", ":- [more]. pos(t(a)). neg(t(b)).");
    dir.write("more.pl", ":- include('kb/red.txt').");
    dir.write("kb/red.txt", "red(a).");
    dir.run("qbe f.pl -l cq -o kb/red.txt").refused(REPLACES);

    dir.to_sqlite("shop", SHOP, "shop.db");
    let writer = rusqlite::Connection::open(dir.path("shop.db")).unwrap();
    let change = "PRAGMA journal_mode = wal; UPDATE sale SET gift = 'no'";
    writer.execute_batch(change).unwrap();
    dir.run("pack shop.db -o shop.db-wal").refused(REPLACES);

    #[cfg(feature = "parquet")]
    {
        dir.fetch("types/parts");
        dir.run("pack types/parts -o types/parts/thing/label=yes/part-0.parquet")
            .refused(REPLACES);
    }
}

#[test]
fn two_outputs_need_two_files() {
    let dir = Scratch::with_shop();
    let mut spellings = vec!["x", "shop/../x"];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("x", dir.path("link")).unwrap();
        spellings.push("link");
        dir.ok(&format!(
            "fit shop {TARGET} -o /dev/null --report /dev/null"
        ));
    }
    for other in spellings {
        for command in ["fit --report", "qbe -l cq:1 --certificate"] {
            dir.run(&format!("{command} {other} shop {TARGET} -o x"))
                .refused(&["a file of its own"]);
        }
    }
}

#[test]
fn a_search_that_is_stopped_with_nothing_leaves_the_old_files() {
    let dir = Scratch::with_shop();
    let model = dir.model(&format!("shop {TARGET} --report r.html"));
    let report = dir.read("r.html");
    for command in ["fit --report r.html", "separate -l cq:2 --min-errors"] {
        let run = dir.run(&format!(
            "{command} shop {TARGET} --time-limit 0 -o model.json"
        ));
        assert_eq!(run.code, Some(3), "{run:?}");
        mentions(&run.err, &["model.json"]);
        assert!(dir.read("model.json") == model && dir.read("r.html") == report);
    }
}

#[test]
fn inspect_keeps_what_a_user_wrote() {
    let dir = Scratch::with_shop();
    let written =
        "# Ours.\ntarget = \"customer.left\" # Asked for.\n\n[tables.Sale]\nignore = \"gift\"\n";
    dir.write("s.toml", written);
    dir.ok("inspect shop -o s.toml");
    let completed = dir.read("s.toml");
    assert!(
        written.lines().all(|line| completed.contains(line)),
        "{completed}"
    );
    assert_eq!(completed.matches("[tables.").count(), 2, "{completed}");
    assert_eq!(dir.role("shop --schema s.toml", "gift"), "left_out");
    dir.ok("inspect shop -o s.toml");
    assert_eq!(dir.read("s.toml"), completed);
}
