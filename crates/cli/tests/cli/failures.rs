//! A run that is stopped or cannot write leaves old output whole.
#![cfg(unix)]

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::support::{Run, Scratch, TARGET, mentions, table, yes};

/// Commands that write more than 512 bytes to `out`.
fn writers(dir: &Scratch) -> Vec<String> {
    dir.model(&format!("shop {TARGET}"));
    dir.write("out", "old");
    let reading = ["predict", "features"].map(|name| format!("{name} model.json shop -o out"));
    let fitting = [
        ("fit", "-o"),
        ("pack", "-o"),
        ("cv", "--folds 2 --predictions"),
    ];
    let fitting = fitting.map(|(name, flag)| format!("{name} shop {TARGET} {flag} out"));
    reading.into_iter().chain(fitting).collect()
}

#[test]
fn killed_while_writing() {
    let dir = Scratch::with_shop();
    for args in writers(&dir) {
        // The kernel kills a process when a file grows past this limit, so in mid-write.
        assert_eq!(
            dir.run_under("ulimit -c 0; ulimit -f 1", &args).code,
            None,
            "{args}"
        );
        assert_eq!(dir.read("out"), "old");
    }
}

#[test]
fn a_full_disk() {
    let dir = Scratch::with_shop();
    for args in writers(&dir) {
        dir.run_under("trap '' XFSZ; ulimit -f 1", &args)
            .refused(&["cannot write out"]);
        assert_eq!(dir.read("out"), "old");
    }
    assert_eq!(
        std::fs::read_dir(dir.path("")).unwrap().count(),
        3,
        "a temporary file is left"
    );
    if cfg!(target_os = "linux") {
        dir.run_under("exec > /dev/full", "predict model.json shop")
            .refused(&["No space left"]);
    }
}

#[test]
fn a_bad_output_path_is_refused_before_the_search() {
    let dir = Scratch::with_shop();
    assert_eq!(
        dir.run(&format!("fit shop {TARGET} -o no/model.json"))
            .refused(&["no folder no"])
            .out,
        ""
    );
    dir.run(&format!("fit shop {TARGET} -o shop"))
        .refused(&["is a folder"]);
}

#[test]
fn a_closed_pipe_is_a_normal_end() {
    let dir = Scratch::with_shop();
    dir.model(&format!("shop {TARGET}"));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let run = Run::from(
        dir.command("predict model.json shop")
            .stdout(writer)
            .output()
            .unwrap(),
    );
    assert_eq!((run.code, &*run.err), (Some(0), ""));
}

#[test]
fn ctrl_c_gives_the_best_model_so_far() {
    let (dir, mut rng) = (Scratch::new(), fastrand::Rng::with_seed(7));
    let header: Vec<_> = (0..30).map(|c| format!("c{c}")).collect();
    dir.write(
        "t/t.csv",
        table(&(header.join(",") + ",y"), 20_000, |_| {
            let bits: Vec<u8> = (0..30).map(|_| rng.u8(..9)).collect();
            let label = yes(bits.iter().map(|&bit| u32::from(bit)).sum::<u32>() > 120);
            bits.iter().map(|bit| format!("{bit},")).collect::<String>() + label
        }),
    );
    let mut command = dir.command("fit t --target t.y --max-features 500 --verbose -o model.json");
    let mut child = command
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap())
        .lines()
        .map(Result::unwrap);
    assert!(lines.any(|line| line.contains("Ctrl-C")));
    let interrupt = format!("kill -INT {}", child.id());
    assert!(
        Command::new("sh")
            .args(["-c", &interrupt])
            .status()
            .unwrap()
            .success()
    );
    mentions(
        &lines.collect::<String>(),
        &["interrupted", "best model so far"],
    );
    assert!(child.wait().unwrap().success());
    mentions(&dir.read("model.json"), &["\"stopped\": \"cancelled\""]);
}

#[test]
fn a_password_in_the_wrong_place_is_not_repeated() {
    let dir = Scratch::with_shop();
    for args in [
        "predict postgresql://me:hunter2@127.0.0.1/db shop",
        "fit shop postgresql://me:hunter2@127.0.0.1/db",
        "inspect mysql://me:hunter2@127.0.0.1/db",
        "inspect postgresql://me:a@hunter2@127.0.0.1/db",
        "inspect password=hunter2",
    ] {
        assert!(
            !dir.run(args).refused(&["error"]).err.contains("hunter2"),
            "{args}"
        );
    }
}
