//! Query by example for the conjunctive languages.

use relsep_certificate::{Certificate, Claim};
use relsep_core::{Budget, Database, Examples, Feature, Language, Query, Stop, Verdict};
use relsep_cover_game::{Game, ImplicitClassifier, Separator, Unwritten};

use crate::answer::{classifier, unproved};
use crate::by_size::BySize;
use crate::multiplication::{Decision, Multiplication};
use crate::product::{Product, forced};
use crate::{Explanation, Options, Refutation};

type Outcome = Result<Verdict<Explanation, Refutation>, Stop>;

/// The work for a step that the verdict does not depend on.
const SHARE: u64 = 1 << 28;

/// With more examples than this, a no is sought in the sample first.
const MANY: usize = 2048;

/// `cq:M` and `cq:M:P`, where the search by size is complete.
pub(crate) fn bounded(
    db: &Database,
    examples: &Examples,
    language: Language,
    atoms: usize,
    options: &Options,
    budget: &Budget,
) -> Outcome {
    let mut search = BySize::new(db, examples, language);
    let quick = budget.attempt(SHARE, |budget| search.advance(atoms, budget))?;
    // What rules out every conjunctive query rules out the small ones, and has a short proof.
    if quick.is_none() {
        let game = Game::Homomorphism;
        let multiply = |budget: &Budget| within(db, examples, &search.sample, game, budget);
        if let Some((positives, negative)) = budget.attempt(4 * SHARE, multiply)?.flatten() {
            let reason = refutation(db, examples, positives, negative, options, budget);
            return Ok(Verdict::No(reason));
        }
    }
    if let Some(query) = quick.map_or_else(|| search.advance(atoms, budget), Ok)? {
        return Ok(Verdict::Yes(written(query, &search, options, budget)));
    }
    let _ = budget.attempt(options.polish.min(SHARE), |budget| {
        search.shrink(atoms, budget)
    });
    search.sample.sort_unstable();
    let (positives, negatives) = search
        .sample
        .iter()
        .partition(|&&i| examples.labels()[i] == 1);
    let claims = vec![Claim::NoExplanation {
        atoms,
        examples: search.sample,
    }];
    Ok(Verdict::No(Refutation {
        positives,
        negatives,
        claims,
    }))
}

/// `cq` and `ghw:K`. The search by size and the product take turns with growing shares of work.
pub(crate) fn unbounded(
    db: &Database,
    examples: &Examples,
    language: Language,
    options: &Options,
    budget: &Budget,
) -> Outcome {
    let game = Game::of(language).expect("a language without a bound on atoms has a game");
    let mut search = BySize::new(db, examples, language);
    let (mut may_search, mut may_multiply) = (true, true);
    let mut share: u64 = 1 << 22;
    let (table, decision) = loop {
        match turn(budget, share, &mut may_search, |budget| {
            search.advance(usize::MAX, budget)
        })? {
            Some(Some(query)) => return Ok(Verdict::Yes(written(query, &search, options, budget))),
            Some(None) => may_search = false,
            None => {}
        }
        if examples.len() > MANY
            && let Some(Some((positives, negative))) = budget.attempt(share, |budget| {
                within(db, examples, &search.sample, game, budget)
            })?
        {
            return Ok(Verdict::No(refutation(
                db, examples, positives, negative, options, budget,
            )));
        }
        let multiply = |budget: &Budget| {
            let table = Multiplication::new(db, examples, game, budget)?;
            let decision = table.decide(share / 8, budget)?;
            Ok((table, decision))
        };
        if let Some(decided) = turn(budget, share / 2, &mut may_multiply, multiply)? {
            break decided;
        }
        if !may_search && !may_multiply {
            return Err(Stop::Memory);
        }
        share = share.saturating_mul(4);
    };
    let product = match decision {
        Decision::Fits(product) => product,
        Decision::Forces(mut positives, negative) => {
            let _ = budget.attempt(options.polish.min(SHARE), |budget| {
                table.shrink(&mut positives, negative, budget)
            });
            return Ok(Verdict::No(refutation(
                db, examples, positives, negative, options, budget,
            )));
        }
    };

    let negatives = examples.positives().complement();
    let known = table
        .board
        .distinguish(&product.structure, &product.tuple, &negatives, budget);
    let most = known
        .as_ref()
        .map_or(usize::MAX, |query| query.size().saturating_sub(1));
    let polish = if may_search { options.polish } else { 0 };
    let smaller = budget.attempt(polish, |budget| search.advance(most, budget));
    Ok(Verdict::Yes(
        match smaller.ok().flatten().flatten().map_or(known, Ok) {
            Ok(query) => written(query, &search, options, budget),
            Err(reason) => implicit(db, examples, game, product, reason, search.atoms),
        },
    ))
}

/// Positives and a negative that they force in, if `sample` has such.
fn within(
    db: &Database,
    examples: &Examples,
    sample: &[usize],
    game: Game,
    budget: &Budget,
) -> Result<Option<(Vec<usize>, usize)>, Stop> {
    let few = examples.select(sample);
    let table = Multiplication::new(db, &few, game, budget)?;
    let Decision::Forces(mut positives, negative) = table.decide(0, budget)? else {
        return Ok(None);
    };
    let _ = table.shrink(&mut positives, negative, budget);
    Ok(Some((
        positives.iter().map(|&at| sample[at]).collect(),
        sample[negative],
    )))
}

/// Runs a method on a share of the budget, unless it has run out of memory before.
fn turn<T>(
    budget: &Budget,
    share: u64,
    is_viable: &mut bool,
    method: impl FnOnce(&Budget) -> Result<T, Stop>,
) -> Result<Option<T>, Stop> {
    if !*is_viable {
        return Ok(None);
    }
    budget.attempt(share, |budget| {
        method(budget).inspect_err(|stop| *is_viable = *stop != Stop::Memory)
    })
}

/// That `positives` force `negative` in, with the product as evidence.
pub(crate) fn refutation(
    db: &Database,
    examples: &Examples,
    positives: Vec<usize>,
    negative: usize,
    options: &Options,
    budget: &Budget,
) -> Refutation {
    let claim = options
        .evidence
        .then(|| forced(db, examples, &positives, negative, budget).unwrap_or_else(no_evidence));
    Refutation {
        positives,
        negatives: vec![negative],
        claims: Vec::from_iter(claim),
    }
}

pub(crate) fn no_evidence(stop: Stop) -> Claim {
    unproved(format!(
        "No query fits the examples; {stop} before the evidence was written."
    ))
}

fn written(query: Query, search: &BySize, options: &Options, budget: &Budget) -> Explanation {
    let least_atoms = search.atoms.min(query.size());
    let mut claims = vec![Claim::Explanation {
        query: query.clone(),
    }];
    if options.evidence && least_atoms > 0 {
        claims.push(none_smaller(search, least_atoms - 1, budget));
    }
    let feature = Feature::new(query, 1.into());
    Explanation {
        separator: classifier(search.examples, vec![feature], 1.into()),
        least_atoms,
        claims,
    }
}

/// That no query with at most `atoms` atoms fits. The checker tries each of them, so where that
/// takes it long the claim goes without evidence, and does not hold up the check of the query.
fn none_smaller(search: &BySize, atoms: usize, budget: &Budget) -> Claim {
    let BySize {
        db,
        examples,
        language,
        ..
    } = *search;
    let claim = Claim::NoExplanation {
        atoms,
        examples: search.sample.clone(),
    };
    let certificate = Certificate::new(db, examples, language, vec![claim.clone()]);
    let is_slow = |budget: &Budget| {
        let report = certificate.verify(db, examples, budget);
        Ok(report.is_ok_and(|report| !report.unchecked.is_empty()))
    };
    match budget.attempt(8 * SHARE, is_slow) {
        Ok(Some(false)) => claim,
        _ => unproved(format!(
            "No query in {language} with at most {atoms} atoms fits the examples."
        )),
    }
}

fn implicit(
    db: &Database,
    examples: &Examples,
    game: Game,
    product: Product,
    reason: Unwritten,
    least_atoms: usize,
) -> Explanation {
    let feature = (1.into(), vec![(product.structure, product.tuple)]);
    let classifier = ImplicitClassifier::new(
        db,
        game,
        examples.classes().to_vec(),
        vec![feature],
        1.into(),
    );
    Explanation {
        separator: Separator::Implicit(classifier.instead(reason)),
        least_atoms,
        claims: vec![too_large()],
    }
}

pub(crate) fn too_large() -> Claim {
    unproved(
        "A query that was not written down selects every positive example and no negative one.",
    )
}
