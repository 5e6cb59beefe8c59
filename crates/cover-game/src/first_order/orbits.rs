//! Which tuples an isomorphism maps to one another.

use hashbrown::HashMap;
use rayon::prelude::*;
use relsep_core::{Budget, CanonicalForm, Element, Stop};

use crate::numbering::{groups, numbered};
use crate::parts::{Pointed, distinct_parts};

/// The orbit of each tuple. Colour refinement sorts them into buckets, and canonical forms decide.
pub(super) fn classes(tuples: &[Pointed], budget: &Budget) -> Result<Vec<u32>, Stop> {
    let (parts, part_of) = distinct_parts(tuples);
    let colours = parts.par_iter().map(|part| part.structure.colours(budget));
    let colours: Vec<_> = colours.collect::<Result<_, _>>()?;
    let sums: Vec<u64> = colours
        .iter()
        .map(|all| all.iter().fold(0, |sum, &c| c.wrapping_add(sum)))
        .collect();
    let invariant = |(pointed, &part): (&Pointed, &usize)| {
        let own = pointed.tuple.iter().map(|&e| colours[part][e as usize]);
        Vec::from_iter(own.chain([sums[part]]))
    };
    let buckets = groups(&numbered(tuples.iter().zip(&part_of).map(invariant)));
    let settle = |members: &Vec<usize>| settle(members, tuples, &part_of, budget);
    let leaders: Vec<_> = buckets.par_iter().map(settle).collect::<Result<_, _>>()?;
    let mut leaders: Vec<_> = buckets.concat().into_iter().zip(leaders.concat()).collect();
    leaders.sort_unstable();
    Ok(numbered(leaders.into_iter().map(|(_, leader)| leader)))
}

/// For each member of a bucket, a tuple that stands for its orbit.
fn settle(
    members: &[usize],
    tuples: &[Pointed],
    part_of: &[usize],
    budget: &Budget,
) -> Result<Vec<usize>, Stop> {
    if members.len() == 1 {
        return Ok(members.to_vec());
    }
    let mut forms: HashMap<CanonicalForm, usize> = HashMap::new();
    let mut automorphisms: HashMap<usize, Vec<Vec<Element>>> = HashMap::new();
    // The leaders of the tuples done so far, and of their images under the automorphisms found.
    let mut known: HashMap<(usize, Vec<Element>), usize> = HashMap::new();
    let mut leaders = Vec::new();
    for &index in members {
        let (part, tuple) = (part_of[index], &tuples[index].tuple);
        if let Some(&leader) = known.get(&(part, tuple.clone())) {
            leaders.push(leader);
            continue;
        }
        let form = tuples[index].structure().canonical_form(tuple, budget)?;
        if let Some((first, _)) = forms
            .get_key_value(&form)
            .filter(|(_, i)| part_of[**i] == part)
        {
            let mut map = vec![0; form.order().len()];
            (first.order().iter().zip(form.order())).for_each(|(&a, &b)| map[a as usize] = b);
            let maps = automorphisms.entry(part).or_default();
            maps.extend((maps.len() < 16).then_some(map));
        }
        let leader = *forms.entry(form).or_insert(index);
        leaders.push(leader);
        let mut open = vec![tuple.clone()];
        while let Some(tuple) = open.pop() {
            if known.insert((part, tuple.clone()), leader).is_none()
                && known.len() <= 4 * members.len()
            {
                let image = |map: &Vec<Element>| tuple.iter().map(|&e| map[e as usize]).collect();
                open.extend(automorphisms.get(&part).into_iter().flatten().map(image));
            }
        }
    }
    Ok(leaders)
}
