//! Random terms and damaged files. Set `RELSEP_FUZZ` to the number of texts for a longer run.

use fastrand::Rng;
use hashbrown::HashMap;

use super::parse_facts;

fn runs() -> usize {
    std::env::var("RELSEP_FUZZ").map_or(5000, |runs| runs.parse().unwrap())
}

/// One term in two spellings: with every atom in quotes, and as a person might type it.
fn term(rng: &mut Rng, depth: usize) -> [String; 2] {
    const ATOMS: &[&str] = &[
        "a", "b", "A b", "a,b", "a|b", "1", "f(a)", "[]", "it''s", "é", "",
    ];
    let choice = rng.usize(..if depth == 0 { 2 } else { 5 });
    if choice == 0 {
        let number = *rng.choice(&["1", "-1", "2.5"]).unwrap();
        return [number.into(), number.into()];
    } else if choice == 1 {
        let atom = *rng.choice(ATOMS).unwrap();
        let is_bare = ["a", "b", "é"].contains(&atom) && rng.bool();
        let quote = if is_bare { "" } else { "'" };
        return [format!("'{atom}'"), format!("{quote}{atom}{quote}")];
    }
    let parts = (0..rng.usize(1..3)).map(|_| term(rng, depth - 1));
    let (strict, typed): (Vec<_>, Vec<_>) = parts.map(|[a, b]| (a, b)).unzip();
    let comma = *rng.choice(&[",", ", ", " /* , */ ,\n"]).unwrap();
    let (strict, typed) = (strict.join(","), typed.join(comma));
    match choice {
        2 => [format!("[{strict}]"), format!("[ {typed} ]")],
        _ => [format!("'f'({strict})"), format!("f({typed})")],
    }
}

#[test]
fn a_term_is_one_constant_wherever_it_stands_and_no_other_term_is_that_constant() {
    let (mut rng, mut terms) = (Rng::with_seed(1), HashMap::new());
    for _ in 0..runs() {
        let [strict, typed] = term(&mut rng, 3);
        let text = format!("p({strict}). q({typed}). pos(t({typed})). pos(t({strict})).");
        let data = parse_facts(&text).unwrap();
        assert_eq!(
            (data.database.size(), &*data.warnings),
            (1, &[][..]),
            "{text}"
        );
        let first = terms.entry(data.database.id(&[0]));
        assert_eq!(*first.or_insert(strict.clone()), strict);
    }
}

#[test]
fn damaged_text_is_read_or_refused_with_its_line() {
    const CLAUSES: &[&str] = &[
        "edge(a, b). % é\r\n",
        "at('A b', f(1.5, [x|y], {z}), \"s\\n\", -3+4).\n",
        "pos(t(a)). neg(t('b')). entity(a). entity(b).\n",
        "/* note */ flag.\n",
        "far(X, Z) :- edge(X, Y), (far(Y, Z) ; Z = Y), \\+ edge(Z, _), not(less(2.5, X)).\n",
        "less(A, B) :- number(B), A < B. :- modeb(*, far(+a, #b)).\n",
        ":- dynamic edge/2, (a ; \\+ m:b -> c).\n",
        ":- if(x). :- endif. ?- initialization(use_module([library(lists)])).\n",
    ];
    let clauses: Vec<Vec<char>> = CLAUSES.iter().map(|it| it.chars().collect()).collect();
    let (mut rng, mut read) = (Rng::with_seed(2), 0);
    for _ in 0..runs() {
        let mut text = clauses.concat();
        for _ in 0..rng.usize(1..4) {
            let donor = rng.choice(&clauses).unwrap();
            let piece = donor.iter().skip(rng.usize(..donor.len()));
            let start = rng.usize(..=text.len());
            let end = text.len().min(start + rng.usize(..6));
            text.splice(start..end, piece.take(rng.usize(..6)).copied());
        }
        let text = String::from_iter(text);
        let Err(error) = parse_facts(&text) else {
            read += 1;
            continue;
        };
        let error = error.to_string();
        let (line, _) = error["facts, line ".len()..].split_once(':').unwrap();
        let lines = 1..=text.split(['\n', '\r']).count();
        assert!(lines.contains(&line.parse().unwrap()), "{error} in {text}");
    }
    assert!(read > runs() / 50, "{read}");
}

#[test]
fn a_deep_directive_is_refused() {
    for opening in ["(", "once(", "m: ", "\\+ "] {
        let closing = if opening.ends_with('(') { ")" } else { "" };
        let text = format!(":- {}a{}.", opening.repeat(5000), closing.repeat(5000));
        let error = parse_facts(&text).unwrap_err().to_string();
        assert!(error.contains("levels of brackets"), "{error}");
    }
}
