//! The pinned elements, whose images are fixed before the first round.

use relsep_core::Element;

use crate::parts::Pointed;

/// Why the pinned elements alone lose the game, before any round.
#[derive(Clone, Copy)]
pub(crate) enum Mismatch {
    /// The source repeats an element where the target does not.
    Repeat,
    /// The target lacks this fact of the source.
    Fact(usize),
}

/// The facts among the pinned elements of a source.
pub(crate) fn pinned_facts(source: &Pointed) -> Vec<usize> {
    let (structure, pins) = (source.structure(), source.pins());
    let own = (0..pins).flat_map(|pin| structure.occurrences(pin));
    let inside = |&(fact, position): &(usize, usize)| {
        position == 0 && structure.fact(fact).1.iter().all(|&e| e < pins)
    };
    own.filter(inside).map(|(fact, _)| fact).collect()
}

/// The image of each pinned element, if that map keeps the `facts` among them.
pub(crate) fn pin(
    source: &Pointed,
    facts: &[usize],
    target: &Pointed,
) -> Result<Vec<Element>, Mismatch> {
    let mut images = Vec::new();
    for (&pin, &image) in source.tuple.iter().zip(&target.tuple) {
        match images.get(pin as usize) {
            None => images.push(image),
            Some(&earlier) if earlier != image => return Err(Mismatch::Repeat),
            Some(_) => {}
        }
    }
    let mut mapped = Vec::new();
    for &fact in facts {
        let (symbol, args) = source.structure().fact(fact);
        mapped.clear();
        mapped.extend(args.iter().map(|&pin| images[pin as usize]));
        if !target.structure().contains(symbol, &mapped) {
            return Err(Mismatch::Fact(fact));
        }
    }
    Ok(images)
}
