//! What the manual shows a command to print is what it prints.
//!
//! The `console` blocks of a page run in order, in one folder. A line `...` stands for any lines.

use std::fs::{self, File};
use std::path::Path;

use crate::support::Scratch;

#[test]
fn the_manual_shows_real_output() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let pages = fs::read_dir(root.join("docs")).unwrap();
    let pages = pages.map(|entry| entry.unwrap().path());
    let (fixtures, mut checked) = (root.join("fixtures/"), 0);
    for page in pages.chain([root.join("README.md")]) {
        let (dir, text) = (
            Scratch::new(),
            fs::read_to_string(&page).unwrap_or_default(),
        );
        let blocks = text.split("```console").skip(1);
        let blocks = blocks.filter_map(|rest| rest.split("\n```").next());
        for example in blocks.flat_map(|block| block.split("\n$ ")) {
            let mut lines = example.lines();
            let Some(args) = lines.next().and_then(|line| line.strip_prefix("relsep ")) else {
                continue;
            };
            let whole = format!(" {}", shlex::try_quote(fixtures.to_str().unwrap()).unwrap());
            let mut command = dir.command("");
            command.args(shlex::split(&args.replace(" fixtures/", &whole)).unwrap());
            // Both streams, in the order in which a terminal gets them.
            let log = File::create(dir.path("log")).unwrap();
            command.stdout(log.try_clone().unwrap()).stderr(log);
            command.status().unwrap();
            let printed = fs::read_to_string(dir.path("log")).unwrap();
            let printed = printed.replace(fixtures.to_str().unwrap(), "fixtures/");
            assert!(
                matches(&Vec::from_iter(lines), &Vec::from_iter(printed.lines())),
                "{}: relsep {args}\n{printed}",
                page.display()
            );
            checked += 1;
        }
    }
    assert!(checked >= 20);
}

fn matches(shown: &[&str], printed: &[&str]) -> bool {
    match (shown, printed) {
        (["...", rest @ ..], _) => (0..=printed.len()).any(|skip| matches(rest, &printed[skip..])),
        ([line, shown @ ..], [own, printed @ ..]) => line == own && matches(shown, printed),
        _ => shown.is_empty() && printed.is_empty(),
    }
}
