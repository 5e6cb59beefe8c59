use fastrand::Rng;
use relsep_core::{Budget, Language};
use relsep_logic::{Error, Evaluator, Formula, Predicates, Range};

use crate::random;

fn parse(text: &str) -> Formula {
    text.parse()
        .unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn assert_round_trips(formula: &Formula) {
    assert_eq!(parse(&format!("{formula}")), *formula, "{formula}");
    assert_eq!(parse(&format!("{formula:#}")), *formula, "{formula:#}");
}

#[test]
fn random_formulas_round_trip() {
    let mut rng = Rng::with_seed(1);
    (0..3000).for_each(|_| assert_round_trips(&random::formula(&mut rng, 4)));
}

const SPELLINGS: [(&str, &str); 14] = [
    ("∃κ∀x(#(y).Exy = κ)", "exists κ forall x (#(y).E(x,y) = κ)"),
    (
        "#(y).Exy + #(y,z).(Exy ∧ Eyz) = κ + 4",
        "#(y).E(x,y) + #(y,z).(E(x,y) and E(y,z)) = κ + 4",
    ),
    (
        "∃x3 (Ex1x2 ∧ Ex1x3) ∨ (x2 = y)",
        "exists x3 (E(x1,x2) and E(x1,x3)) or x2 = y",
    ),
    ("EXISTS y. E(x,y) & !P(y)", "exists y (E(x,y) and not P(y))"),
    ("P(x) => Q(x) -> x <> y", "P(x) -> (Q(x) -> x != y)"),
    ("#y.~P(y) > -2*3", "#(y).not P(y) > -2 * 3"),
    ("2 ∣ #(y).P(y)", "divides(2, #(y).P(y))"),
    ("\u{feff}\"prime\"(x)\r\n", "\"prime\"(x)"),
    (
        "\"a b\".c(x) NOT IN ('O''Brien','<b>')",
        "\"a b\".c(x) not in ('O''Brien', '<b>')",
    ),
    ("t.at(x) >= '2020-01-31 00:00'", "t.at(x) >= '2020-01-31'"),
    (
        "t.n(x) < 5e2 | t.n(x) is null",
        "t.n(x) < 500 or t.n(x) is null",
    ),
    ("t.up(x,y) ∧ t.flag(y)", "t.up(x,y) and t.flag(y)"),
    (
        "AVG(y; t.n(y) - 1; t.up(y,x)) ≤ 0.5",
        "avg(y; t.n(y) - 1; t.up(y,x)) <= 0.5",
    ),
    ("max(x) and distinct(x,y)", "max(x) and distinct(x,y)"),
];

#[test]
fn spellings_mean_the_same() {
    for (typed, printed) in SPELLINGS {
        assert_eq!(parse(typed).to_string(), printed);
        assert_round_trips(&parse(typed));
    }
}

#[test]
fn errors_point_at_the_place() {
    let error = "P(x) and\n  E(x y)".parse::<Formula>().unwrap_err();
    let message = "line 2, column 7: expected a comma or a closing bracket, found y";
    assert_eq!(
        error.to_string(),
        format!("{message}\n    E(x y)\n        ^")
    );
    for (text, place, part) in [
        ("", 1, "found the end"),
        ("∃y (E(x,y)", 11, "closing bracket"),
        ("P(x) ∧ #(y).P(y)", 8, "compare it"),
        ("P(k) ∧ 3 < k", 12, "both an element and a number"),
        ("Exy ∧ k > 1 ∧ y = k", 19, "both an element and a number"),
        ("∃y,y P(y)", 4, "listed twice"),
        ("prime(1, 2)", 1, "takes 1"),
        ("1 < 99999999999999999999", 5, "overflows"),
        ("t.c(x) = 'open", 10, "never closed"),
        ("t.c(x) < 'soon'", 10, "a time"),
        ("P(x) ? Q(x)", 6, "no meaning"),
        ("1 < 2 < 3", 1, "found a formula"),
    ] {
        let Err(Error::Syntax { column, cause, .. }) = text.parse::<Formula>() else {
            panic!("{text} was accepted");
        };
        assert!(
            column == place && cause.contains(part),
            "{text}: {column}, {cause}"
        );
    }
}

#[test]
fn deep_nesting_is_an_error_and_the_limit_itself_works() {
    let db = random::database(&mut Rng::with_seed(2), 1);
    let (predicates, budget) = (Predicates::default(), Budget::default());
    for (open, inner, close, levels) in [
        ("not ", "P(x)", "", 1),
        ("P(x) -> ", "P(x)", "", 1),
        ("exists y (x = y and ", "true", ")", 2),
        ("0 < #(y).(", "true", ")", 2),
        ("0 < -(1 + #(y).(", "true", "))", 4),
    ] {
        let nested = |n: usize| format!("{}{inner}{}", open.repeat(n), close.repeat(n));
        let deepest = parse(&nested(Formula::MAX_DEPTH / levels));
        assert_round_trips(&deepest);
        let evaluator = Evaluator::new(&deepest, &["x"], &db, &predicates, &budget);
        assert!(evaluator.unwrap().holds(&[0]).is_ok());
        for n in [Formula::MAX_DEPTH / levels + 1, 50_000] {
            let error = nested(n).parse::<Formula>().unwrap_err();
            assert!(error.to_string().contains("levels deep"), "{error}");
        }
    }
    assert!("(".repeat(100_000).parse::<Formula>().is_err());
    assert_eq!(parse(&vec!["P(x)"; 20_000].join(" or ")).size(), 20_000);
}

/// Set `RELSEP_FUZZ` to the number of texts for a longer run.
#[test]
fn mutated_text_is_refused_or_round_trips() {
    let runs = std::env::var("RELSEP_FUZZ").map_or(30_000, |runs| runs.parse().unwrap());
    let (mut rng, mut accepted) = (Rng::with_seed(3), 0);
    let db = random::database(&mut rng, 3);
    let texts = SPELLINGS
        .iter()
        .flat_map(|&(typed, printed)| [typed, printed]);
    let texts: Vec<Vec<char>> = texts.map(|text| text.chars().collect()).collect();
    for _ in 0..runs {
        let mut text = rng.choice(&texts).unwrap().clone();
        for _ in 0..rng.usize(1..4) {
            let other = rng.choice(&texts).unwrap();
            let (from, at) = (rng.usize(..other.len()), rng.usize(..=text.len()));
            let piece = other[from..].iter().take(rng.usize(..12)).copied();
            text.splice(at..text.len().min(at + rng.usize(..4)), piece);
        }
        if let Ok(formula) = String::from_iter(text).parse::<Formula>() {
            accepted += 1;
            assert_round_trips(&formula);
            let (predicates, budget) = (Predicates::default(), Budget::default());
            let result = Evaluator::new(&formula, &[""; 0], &db, &predicates, &budget)
                .and_then(|mut evaluator| evaluator.holds(&[]));
            assert!(
                matches!(result, Ok(_) | Err(Error::Data(_) | Error::Overflow)),
                "{formula}"
            );
        }
    }
    assert!(accepted > runs / 50, "{accepted}");
}

#[test]
fn variables_get_their_range_from_their_use() {
    let free =
        parse("k = m and P(x) and 2 < m and λ = n and exists k P(k) and y = z").free_variables();
    let numbers = free
        .unwrap()
        .into_iter()
        .filter(|(_, range)| *range == Range::Numbers);
    assert_eq!(
        numbers.map(|(name, _)| name).collect::<Vec<_>>(),
        ["k", "m", "λ", "n"]
    );
}

#[test]
fn rank_width_and_fragments() {
    for (text, measures) in [
        ("E(x,y)", (0, 0)),
        ("∃κ ∀x (#(y).Exy = κ)", (2, 1)),
        ("#(y).Exy + #(y,z).(Exy ∧ Eyz) = κ + 4", (1, 2)),
        (
            "P(u) and exists k,y,z (E(y,z) and sum(w; 1; P(w)) = k)",
            (3, 1),
        ),
    ] {
        assert_eq!(parse(text).rank_and_width(), Ok(measures), "{text}");
    }
    for (text, inside, outside) in [
        ("∃y (Exy ∨ ∃x Eyx)", "efo+ efo sigma:1 fo:2 fo", "fo:1 cq"),
        ("¬∀y (Exy → x = y)", "efo fo:2", "efo+"),
        ("∃y ¬∃z Eyz", "sigma:2 fo:2", "efo"),
        ("∀y ∃z Eyz", "sigma:3", "sigma:2"),
        ("Px ↔ ∃y Py", "sigma:2", "efo"),
        ("#(y).Exy > 1", "", "fo"),
    ] {
        for (names, expected) in [(inside, true), (outside, false)] {
            for language in names.split_whitespace() {
                let language: Language = language.parse().unwrap();
                assert_eq!(
                    parse(text).is_in(language),
                    expected,
                    "{text} in {language}"
                );
            }
        }
    }
}
