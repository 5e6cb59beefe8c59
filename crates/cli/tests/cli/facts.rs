//! Prolog facts.

use crate::support::{Scratch, column, mentions};

/// Trains, of which every third has a car that is long and closed, with their labels.
fn trains() -> (String, String) {
    let (mut background, mut labels) = (String::new(), String::new());
    for t in 0..30 {
        let (closed, label) = if t % 3 == 0 {
            ('a', "pos")
        } else {
            ('b', "neg")
        };
        background +=
            &format!("car(t{t},a{t}).\ncar(t{t},b{t}).\nlong(a{t}).\nclosed({closed}{t}).\n");
        labels += &format!("{label}(east(t{t})).\n");
    }
    (background, labels)
}

#[test]
fn a_file_or_a_folder_is_learnt_from() {
    let (dir, (background, labels)) = (Scratch::new(), trains());
    dir.write("f/bk.pl", &background);
    dir.write("f/exs.pl", &labels);
    mentions(&dir.learns("f"), &["long", "closed"]);
    assert_eq!(dir.json("cv f --folds 3")["accuracy"], 1.0);
    assert_eq!(
        column(&dir.ok("predict model.json f").out, 1)[..3],
        ["pos", "neg", "neg"]
    );

    let model = dir.read("model.json");
    let messy = background
        .replace("car(", "'car'( ")
        .replace("long(a1)", "long('a1') /* one */ ");
    let messy = format!("\u{feff}% Trains\n:- style_check(-discontiguous).\n{messy}{labels}");
    dir.write("all.pl", messy.replace('\n', "\r\n"));
    assert_eq!(dir.model("all.pl"), model);
}

#[test]
fn a_compound_term_is_one_constant() {
    let dir = Scratch::new();
    dir.write(
        "f.pl",
        "at(a, p(1, 2)). at(b, p(1,2)). at(c, p(2,1)). n(-1.5). n('it''s').",
    );
    mentions(&dir.ok("inspect f.pl").out, &["5 facts, 7 constants"]);
}

#[test]
fn entities_are_declared_or_labelled() {
    let (dir, (background, labels)) = (Scratch::new(), trains());
    dir.write("f.pl", format!("{background}{labels}"));
    dir.model("f.pl");
    dir.write(
        "new.pl",
        "entity(x). entity(y). car(y,c). long(c). closed(c).",
    );
    assert_eq!(
        column(&dir.ok("predict model.json new.pl").out, 1),
        ["neg", "pos"]
    );
    dir.write("bare.pl", background);
    dir.run("predict model.json bare.pl").refused(&["entity("]);
    dir.write("ids.csv", "arg1\nt3\nt4\n");
    assert_eq!(
        column(
            &dir.ok("predict model.json bare.pl --examples ids.csv").out,
            1
        ),
        ["pos", "neg"]
    );
}

#[test]
fn pairs_are_examples() {
    let dir = Scratch::new();
    let fact = |i| {
        format!(
            "parent(p{i},p{}). pos(t(p{},p{i})). neg(t(p{i},p{})).\n",
            i + 1,
            i + 1,
            (i + 7) % 30
        )
    };
    dir.write("f.pl", (0..30).map(fact).collect::<String>());
    mentions(&dir.learns("f.pl"), &["parent"]);
}

#[test]
fn faults_are_named_with_their_line() {
    let dir = Scratch::new();
    let cases: [(&[u8], &[&str]); 7] = [
        (b"a(x).\nb(X) :- a([X]).", &["f.pl, line 2", "lists"]),
        (b"a(x).\na(Bob).", &["f.pl, line 2", "variable"]),
        (b"a(x).\na(y", &["f.pl, line 2", "file ends"]),
        (b"a(x).\na(caf\xe9).", &["f.pl, line 2", "UTF-8"]),
        (
            b"pos(t(x)).\nneg(t(x)).",
            &["f.pl, line 2", "\"x\" is labelled both ways", "line 1"],
        ),
        (b"entity(x).\npos(t(y)).", &["f.pl, line 2", "unknown id"]),
        (b"", &["no facts"]),
    ];
    for (text, words) in cases {
        dir.write("f.pl", text);
        dir.run("fit f.pl").refused(words);
    }
}

#[test]
fn a_term_is_the_same_constant_in_a_label_and_in_a_fact() {
    let dir = Scratch::new();
    dir.write(
        "f.pl",
        "good(f('A b')). thing(f('C d')). pos(t(f('A b'))). neg(t(f('C d'))).",
    );
    assert_eq!(dir.ok("inspect f.pl").err, "");
    assert_eq!(dir.json("qbe f.pl -l cq")["verdict"], "yes");
}

#[test]
fn a_directive_loads_its_files() {
    let dir = Scratch::new();
    // The files load each other, and a name is relative to the file that has it.
    dir.write("kb/data/more.pl", ":- [colours, '../f'].\n");
    dir.write("kb/data/colours.pl", "red(a).\n");
    for directive in [
        ":- ['data/more'].",
        "?- [data/more, library(lists)].",
        ":- [-'data/more.pl'].",
        ":- consult(\"data/more.pl\").",
        ":- reconsult(['./data/more']).",
        ":- include(data/more).",
        ":- ensure_loaded(user:'data/more').",
        ":- use_module(data/more, [red/1]).",
        ":- load_files([data/more], [silent(true)]).",
        ":- dynamic(red/1), user:consult(data/more).",
        ":- initialization((nl, [data/more]), now).",
        ":- catch(consult(data/more), _, true).",
    ] {
        let rest = "thing(a). thing(b). pos(t(a)). neg(t(b)).";
        dir.write("kb/f.pl", format!("{directive}\n{rest}"));
        let answer = dir.json("qbe kb/f.pl -l cq");
        assert_eq!(answer["verdict"], "yes", "{directive}");
    }
    dir.write("kb/data/colours.pl", "\nred(A).\n");
    dir.run("inspect kb/f.pl")
        .refused(&["colours.pl, line 2", "variable"]);
}

#[test]
fn a_directive_whose_effect_is_unclear_is_refused() {
    let dir = Scratch::new();
    dir.write("more.pl", "red(a).\n");
    for (directive, word) in [
        (":- [absent].", "no such file"),
        (":- consult(File).", "not written out"),
        (":- consult(data(more)).", "not written out"),
        (":- (exists_file(more) -> [more] ; true).", "condition"),
        (":- if(fast). :- [more]. :- endif.", "condition"),
        (":- if(fast). red(a). :- endif.", "condition"),
        (":- maplist(consult, [more]).", "consult"),
        (":- assertz(red(a)).", "assertz"),
        (":- retractall(thing(_)).", "removes facts"),
    ] {
        dir.write("f.pl", format!("thing(a).\n{directive}\n"));
        dir.run("inspect f.pl").refused(&["f.pl, line 2", word]);
    }
    let harmless = ":- use_module(library(apply), [include/3]). :- retractall(thing(_)).
        :- dynamic include/2, consult/1. :- modeb(1, include(+a, -b)). :- set(i, 2).
        :- if(current_predicate(use_rendering/1)). :- use_rendering(prolog). :- endif. thing(a).";
    dir.write("f.pl", harmless);
    mentions(&dir.ok("inspect f.pl").out, &["1 fact"]);
}

#[test]
fn the_positive_label_is_one_of_the_two_and_a_lone_constant_is_named() {
    let dir = Scratch::new();
    dir.write("f.pl", "red(a). pos(t(a)). neg(t(bb)).");
    dir.ok("pack f.pl -o f.relsep");
    let tables = "CREATE TABLE red (arg1 PRIMARY KEY); INSERT INTO red VALUES ('a');
        CREATE TABLE pos AS SELECT 'a' AS arg1; CREATE TABLE neg AS SELECT 'bb' AS arg1";
    let file = rusqlite::Connection::open(dir.path("f.db")).unwrap();
    file.execute_batch(tables).unwrap();
    for data in ["f.pl", "f.relsep", "f.db"] {
        for command in ["qbe -l cq", "focn learn"] {
            dir.run(&format!("{command} {data} --positive yes"))
                .refused(&["\"yes\" does not occur", "\"neg\", \"pos\""]);
            let run = dir.ok(&format!("{command} {data}"));
            mentions(&run.err, &["no fact mentions", "\"bb\""]);
        }
        // No query selects the element that has no facts, and not the other.
        for (positive, verdict) in [("pos", "yes"), ("neg", "no")] {
            let answer = dir.json(&format!("qbe {data} -l cq --positive {positive}"));
            assert_eq!(answer["verdict"], verdict);
        }
    }
}
