//! The programs of `relsep prolog`, run on SWI-Prolog.

use std::process::Command;

use fastrand::Rng;

use crate::support::{Scratch, column, mentions};

const RULES: &str = "reach(X,Y) :- link(X,Y).\nreach(X,Z) :- reach(X,Y), reach(Y,Z).
    open(X) :- \\+ (reach(X,Y), shut(Y)), link(X,_).\nlight(P) :- weight(P,W), W < 100.\n";

struct Crate {
    colour: &'static str,
    weights: Vec<u32>,
    limit: u32,
    is_shut: bool,
}

/// Crates with parts, on routes that may be shut. Some facts are stated twice.
fn crates(seed: u64, mut label: impl FnMut(&Crate, &mut Rng) -> bool) -> String {
    let (mut rng, mut text) = (Rng::with_seed(seed), String::new());
    for id in 0..300 {
        let own = Crate {
            colour: rng
                .choice(["red", "'Sky blue'", "off-white", "rgb(1,'A b')"])
                .unwrap(),
            weights: (0..rng.usize(1..6)).map(|_| rng.u32(..1000)).collect(),
            limit: rng.u32(..1000),
            is_shut: rng.u8(..3) == 0,
        };
        text += &format!(
            "colour({id},{}). limit({id},{}.5).\n",
            own.colour, own.limit
        );
        for (at, weight) in own.weights.iter().enumerate() {
            text += &format!("part({id},p{id}_{at}). ").repeat(1 + at % 2);
            text += &format!("weight(p{id}_{at},{weight}).\n");
        }
        text += &format!("part({id},bag). ").repeat(usize::from(id == 7));
        text += &format!("start({id},s{id}_0). ");
        (0..5).for_each(|at| text += &format!("link(s{id}_{at},s{id}_{}). ", at + 1));
        text += &format!("shut(s{id}_{}).\n", rng.usize(1..6)).repeat(own.is_shut.into());
        text += &format!(
            "{}(late({id})).\n",
            if label(&own, &mut rng) { "pos" } else { "neg" }
        );
    }
    text + "weight(bag,unknown).\n"
}

/// What `goal` writes for each id, with the program and the facts loaded.
fn swi_prolog(dir: &Scratch, ids: &[&str], goal: &str) -> Vec<String> {
    let all = format!("forall(member(X,[{}]), ({goal}, nl))", ids.join(","));
    let load = "style_check(-discontiguous), consult(model), consult(new)";
    let mut swipl = Command::new("swipl");
    swipl.args(["-q", "-g", load, "-g", &all, "-t", "halt"]);
    let done = swipl.current_dir(dir.path("")).output().unwrap();
    assert!(
        done.status.success() && done.stderr.is_empty(),
        "{done:?}\n{}",
        dir.read("model.pl")
    );
    String::from_utf8(done.stdout)
        .unwrap()
        .lines()
        .map(Into::into)
        .collect()
}

#[test]
#[ignore = "needs SWI-Prolog"]
fn swi_prolog_gives_the_answers_of_predict() {
    type Label = fn(&Crate, &mut Rng) -> bool;
    let tasks: [(&str, Label, &[&str]); 6] = [
        (
            "fit",
            |it, _| it.colour == "'Sky blue'" && it.weights.iter().any(|&w| w >= 700),
            &["'Sky blue'", ">= 700"],
        ),
        (
            "fit",
            |it, _| it.is_shut || it.colour == "off-white",
            &["derived_reach", "off-white"],
        ),
        (
            "fit",
            |it, _| !it.is_shut && it.weights.iter().any(|&w| w > it.limit),
            &["\\+"],
        ),
        (
            "fit",
            |it, rng| {
                rng.usize(..11)
                    < it.weights.len()
                        + 3 * usize::from(it.limit > 500)
                        + 3 * usize::from(it.colour.ends_with(')'))
            },
            &["aggregate_all(count", "rgb"],
        ),
        (
            "fit",
            |it, rng| {
                rng.usize(..it.weights.len()) < it.weights.iter().filter(|&&w| w < 100).count() * 2
            },
            &["derived_light"],
        ),
        (
            "separate -l cq:2 --constants",
            |it, _| it.colour != "red" && !it.is_shut,
            &["late_points"],
        ),
    ];
    let dir = Scratch::new();
    for (turn, (command, label, words)) in tasks.into_iter().enumerate() {
        dir.write("f.pl", format!("{RULES}{}", crates(1, label)));
        dir.ok(&format!("{command} f.pl -o model.json"));
        dir.ok("prolog model.json -o model.pl");
        let program = dir.read("model.pl");
        mentions(&program, words);
        // The new facts may come with the rules or without.
        dir.write("new.pl", RULES.repeat(turn % 2) + &crates(2, label));
        let scores = dir.ok("predict model.json new.pl").out;
        let ids = column(&scores, 0);
        let ids = Vec::from_iter(ids.iter().map(|id| &**id));
        let labels = swi_prolog(&dir, &ids, "(late(X) -> write(pos) ; write(neg))");
        assert_eq!(labels, column(&scores, 1), "{program}");
        assert!(
            ["pos", "neg"]
                .iter()
                .all(|class| labels.iter().any(|it| it == class))
        );
        if program.contains("late_score") {
            assert_eq!(
                swi_prolog(&dir, &ids, "late_score(X,S), write(S)"),
                column(&scores, 2),
                "{program}"
            );
        }
    }
}
