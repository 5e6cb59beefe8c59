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
        (b"a(x).\nb(X) :- a(X).", &["f.pl, line 2", "rule"]),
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
