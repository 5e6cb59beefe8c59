//! Background rules, the files of Aleph and Popper, and constants in exact questions.

use crate::support::{Scratch, column, mentions};

const REACH: &str = "reach(X,Y) :- edge(X,Y).\nreach(X,Z) :- reach(X,Y), edge(Y,Z).\n";

/// Chains of nine steps, of which every other ends at a goal.
fn chains(count: usize) -> String {
    let chain = |i: usize| {
        let edges = (0..9).map(|k| format!("edge(n{i}_{k},n{i}_{}). ", k + 1));
        let goal = format!("goal(n{i}_9). ").repeat(i % 2);
        format!(
            "{}{goal}{}(t(n{i}_0)).\n",
            String::from_iter(edges),
            ["neg", "pos"][i % 2]
        )
    };
    (0..count).map(chain).collect()
}

/// The number of facts of `p`, after these rules.
fn derived(dir: &Scratch, rules: &str) -> u64 {
    dir.write(
        "f.pl",
        format!("n(1). n(2). n(2.5). n(a). e(1,2). e(2,a).\n{rules}"),
    );
    let found = dir.json("inspect f.pl");
    let mut relations = found["relations"].as_array().unwrap().iter();
    (relations.find(|it| it["name"] == "p")).map_or(0, |it| it["tuples"].as_u64().unwrap())
}

#[test]
fn rules_are_read_as_prolog_writes_them() {
    let dir = Scratch::new();
    for (rules, count) in [
        ("p(X):-n(X),X>=2.", 2),
        ("p(X) :- n(X), X > -1, X =\\= 2.0, 1.0e-3 < X.", 2),
        ("p(X) :- n(X), \\+ e(X,_).", 2),
        ("p(X) :- \\+ (e(X,Y), e(Y,_)), n(X).", 3),
        ("p(X) :- n(X), not(e(_,X)), X \\= 1.", 1),
        ("p(X) :- ( e(X,_) ; e(_,X) ), dif(X, 2).", 2),
        ("p(X,Y) :- n(X), Y = at('A b', [1]), integer(X). p(b,c).", 3),
        ("p(X,X) :- n(X), float(X). main :- write(hello), nl.", 1),
        (
            "p(X,Y) :- n(X), n(Y), above(X,Y). above(A,B) :- nonvar(A), A > B.",
            3,
        ),
        ("p(X,Y) :- e(X,_), n(Y), \\+ same(X,Y). same(A,A).", 6),
        ("p(X,Y) :- e(X,Y). p(X,Z) :- p(X,Y), p(Y,Z).", 3),
    ] {
        assert_eq!(derived(&dir, rules), count, "{rules}");
    }
}

#[test]
fn a_rule_beyond_datalog_is_told_what_it_needs() {
    let dir = Scratch::new();
    for (rule, words) in [
        ("head([H|_], H).", "needs lists"),
        ("p(X) :- e(X,L), member(a,L).", "needs lists"),
        ("p(X) :- e(X,L), L = [_|_].", "needs lists"),
        ("s --> [a], s.", "needs lists"),
        ("p(s(X)) :- p(X).", "needs function symbols"),
        ("p(X) :- e(X,Y), f(Y) = X.", "needs function symbols"),
        ("p(X,Y) :- n(X), Y is X + 1.", "needs function symbols"),
        ("p(X) :- e(X,Y), X + 1 < Y.", "needs function symbols"),
        ("p(X) :- n(X), !.", "needs a cut"),
        ("p(X) :- n(X), atom_length(X, 1).", "atom_length/2"),
        ("p(X) :- n(X), \\+ p(X).", "p/1 depends on its own negation"),
        ("p(X,Y) :- n(X).", "the variable Y"),
        ("p(X) :- n(X) e(X,_).", "expected a comma"),
    ] {
        dir.write("f.pl", format!("n(1). e(1,2).\n{rule}\n"));
        dir.run("inspect f.pl").refused(&["f.pl, line 2", words]);
    }
    dir.write("f.pl", "n(1).\nless(A,B) :- A < B.\np(X) :- m(X).\n");
    let warnings = [
        "line 2: the rules for less/2 are left out",
        "line 3: no fact or rule defines m/1",
    ];
    mentions(&dir.ok("inspect f.pl").err, &warnings);
}

#[test]
fn a_model_and_a_snapshot_carry_the_rules() {
    let dir = Scratch::new();
    dir.write("f.pl", format!("{REACH}{}", chains(30)));
    mentions(&dir.learns("f.pl"), &["reach"]);
    let model = dir.read("model.json");
    dir.write("new.pl", chains(2));
    assert_eq!(
        column(&dir.ok("predict model.json new.pl").out, 1),
        ["neg", "pos"]
    );
    mentions(&dir.ok("sql model.json").err, &["rules for reach"]);
    dir.ok("pack new.pl -o bare.relsep");
    dir.run("predict model.json bare.relsep")
        .refused(&["reach/2"]);
    dir.ok("pack f.pl -o f.relsep");
    assert_eq!(dir.model("f.relsep"), model);

    let stopped = dir.run("fit f.pl --time-limit 0");
    assert_eq!(stopped.code, Some(3));
    mentions(&stopped.err, &["deriving facts"]);
}

/// Things with a numbered kind, of which each occurs once or twice, and the label under a new name.
fn things(dir: &Scratch, head: &str) {
    let facts = (0..30).map(|i| {
        format!(
            "thing(x{i}). kind(x{i},{}). ",
            if i < 10 { 7 } else { i % 3 * 100 + i }
        )
    });
    let leak = (0..10).map(|i| format!("answer(x{i}). "));
    dir.write(
        "a/t.b",
        format!("{head}\n{}", String::from_iter(facts.chain(leak))),
    );
    dir.write(
        "a/t.f",
        String::from_iter((0..10).map(|i| format!("t(x{i}).\n"))),
    );
    dir.write(
        "a/t.n",
        String::from_iter((10..30).map(|i| format!("t(x{i}).\n"))),
    );
}

#[test]
fn alephs_files_load_and_its_modes_are_hints() {
    let dir = Scratch::new();
    things(&dir, "");
    assert_eq!(dir.learns("a"), dir.learns("a/t.b"));
    mentions(&dir.learns("a/t.f"), &["answer"]);
    things(
        &dir,
        ":- modeh(1,t(+thing)). :- modeb(*,kind(+thing,#kind)). :- determination(t/1,kind/2).
         :- set(i,2). prune((_ :- Body)) :- Body = [_|_], !.",
    );
    mentions(&dir.learns("a"), &["kind(X,7)"]);
    mentions(&dir.ok("inspect a").out, &["in no mode"]);
    dir.run("fit a -o a/t.n").refused(&["replace the input"]);
    dir.write("a/other.b", "");
    dir.run("fit a").refused(&["other.b", "t.b"]);

    let one_file =
        ":- begin_bg. red(a). red(b). :- end_bg. :- begin_in_pos. t(a). t(b). :- end_in_pos.
        :- begin_in_neg. t(c). t(d). :- end_in_neg.";
    dir.write("f.pl", one_file);
    mentions(&dir.learns("f.pl"), &["red"]);
}

#[test]
fn poppers_bias_is_a_hint() {
    let dir = Scratch::new();
    let facts = (0..20).map(|i| format!("big(x{i}). red(x{i}). has(y{i},x{i}). answer(y{i}).\n"));
    dir.write("p/bk.pl", String::from_iter(facts) + "head([H|_],H).");
    let label = |i: usize| format!("{}(f(y{i})).\n", if i < 20 { "pos" } else { "neg" });
    dir.write("p/exs.pl", String::from_iter((0..40).map(label)));
    dir.run("fit p").refused(&["needs lists"]);
    let bias =
        "max_vars(4).\nhead_pred(f,1).\nbody_pred(has,2).\ntype(has,(box,thing)).\ntype(f,(box,)).
        :- clause(C), #count{V : var_type(C,V,box)} != 1.\n";
    dir.write("p/bias.pl", bias);
    mentions(&dir.learns("p"), &["has"]);
}

#[test]
fn positive_examples_are_enough_in_a_closed_world() {
    let dir = Scratch::new();
    let fact = |i: usize| {
        format!(
            "parent(p{i},p{}). pos(grandparent(p{i},p{})).\n",
            i + 1,
            i + 2
        )
    };
    dir.write(
        "f.pl",
        String::from_iter((0..8).map(fact)) + "parent(p8,p9). likes(p1,tea).",
    );
    dir.run("fit f.pl").refused(&["--closed-world"]);
    let fit = dir.json("fit f.pl --closed-world");
    assert_eq!(
        (&fit["examples"], &fit["train_accuracy"]),
        (&100.into(), &1.0.into())
    );
    assert_eq!(fit["features"].as_array().unwrap().len(), 1);
    dir.ok("qbe f.pl -l cq --closed-world --certificate c.json");
    assert_eq!(dir.json("verify c.json f.pl")["verdict"], "accepted");
    dir.ok("inspect f.pl --closed-world -o relsep.toml");
    assert_eq!(dir.json("fit f.pl --schema relsep.toml")["examples"], 100);
}

#[test]
fn exact_questions_may_name_constants_but_no_id() {
    let dir = Scratch::new();
    let write = |is_positive: fn(usize) -> bool| {
        let label = |i| if is_positive(i) { "pos" } else { "neg" };
        let fact = |i: usize| format!("size({i},{}). {}(t({i})).\n", i % 4, label(i));
        dir.write(
            "f.pl",
            String::from_iter((0..60).map(fact)) + "is(X,S) :- size(X,S), S > 0.",
        );
    };
    write(|i| i % 4 == 2);
    assert_eq!(dir.json("qbe f.pl -l cq:3")["verdict"], "no");
    let found = dir.json("qbe f.pl -l cq:3 --constants -o m.json --certificate c.json");
    mentions(found["rule"].as_str().unwrap(), &["(X,2)"]);
    assert_eq!(
        column(&dir.ok("predict m.json f.pl").out, 1)[..3],
        ["neg", "neg", "pos"]
    );
    let checked = dir.json("verify c.json f.pl");
    assert_eq!(checked["verdict"], "accepted");
    mentions(&checked["conditions"].to_string(), &["_ = 2"]);
    assert_eq!(checked["rules"][0], "is(X,S) :- size(X,S), S > 0.");
    dir.edit("f.pl", |text| text.replace("S > 0", "S >= 1"));
    assert_eq!(dir.run("verify c.json f.pl").code, Some(1));

    write(|i| i < 2);
    assert_eq!(dir.json("separate f.pl -l cq --constants")["verdict"], "no");
}
