use fastrand::Rng;
use relsep_core::{Database, Structure};

use crate::support::{Task, options};

const SEEDS: [&str; 5] = [
    "e(a,b). e(b,c).\npos(t(a)). neg(t(c)).\n",
    "% note\n:- style_check(-discontiguous).\n'has car'('O''Brien', \"größe\"). /* x */ pos(t('a\\'b')).",
    "at(p, (1,2)). at(q, f(g(-3), [1, 2.5e3|z])). size(p, -0.5). neg(t(p)). pos(t(q)).",
    "\u{feff}entity(a).\r\nentity(b).\r\nr(a, 'x\\ny').\r\npos(t(a)).\r\nneg(t(b)).\r\n",
    "e(1,2). e(2,1). flag. pos(t(1,2)). neg(t(2,2)). p(X) :- q(X).",
];

/// The facts again, with every name in quotes.
fn written(db: &Database) -> String {
    let quoted = |name: &str| {
        format!(
            "'{}'",
            name.replace('\\', "\\\\")
                .replace('\'', "''")
                .replace('\n', "\\n")
        )
    };
    let fact = |(symbol, args): (u32, &[u32])| {
        let args = Vec::from_iter(args.iter().map(|&e| quoted(&db.id(&[e])))).join(",");
        format!(
            "{}({args}).\n",
            quoted(db.relations()[symbol as usize].name())
        )
    };
    let mut facts = Vec::from_iter(Structure::of(db).facts().map(fact));
    facts.sort();
    facts.concat()
}

/// Set `RELSEP_FUZZ` to the number of texts for a longer run.
#[test]
fn a_mutated_fact_file_is_refused_or_round_trips_and_is_learned_from() {
    let runs = std::env::var("RELSEP_FUZZ").map_or(20_000, |runs| runs.parse().unwrap());
    let (mut rng, mut accepted) = (Rng::with_seed(1), 0);
    let texts = SEEDS.map(|text| Vec::from_iter(text.chars()));
    for _ in 0..runs {
        let mut text = rng.choice(&texts).unwrap().clone();
        for _ in 0..rng.usize(1..4) {
            let other = rng.choice(&texts).unwrap();
            let (from, at) = (rng.usize(..other.len()), rng.usize(..=text.len()));
            let piece = other[from..].iter().take(rng.usize(..8)).copied();
            text.splice(at..text.len().min(at + rng.usize(..4)), piece);
        }
        let text = String::from_iter(text);
        let Ok(data) = relsep_io::parse_facts(&text) else {
            continue;
        };
        accepted += 1;
        let facts = written(data.database());
        let again = relsep_io::parse_facts(&facts).map(|data| written(data.database()));
        let again = again.unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(again.lines().count(), facts.lines().count(), "{text:?}");
        // A name that looks like a term keeps its quotes, since 't(a)' is not t(a).
        let is_word = |e| data.database().id(&[e]).chars().all(char::is_alphabetic);
        if (0..data.database().size() as u32).all(is_word) {
            assert_eq!(again, facts, "{text:?}");
        }
        if let Ok(examples) = data.examples() {
            Task {
                db: data.database().clone(),
                examples: examples.clone(),
            }
            .fit(&options(1, 1));
        }
    }
    assert!(accepted > runs / 50, "{accepted}");
}
