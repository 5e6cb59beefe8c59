//! Lists of words, any of which a text may mention. Most words are too rare to earn a line alone.

use std::sync::Arc;

use relsep_core::BitSet;

use crate::column::{Cells, Column, Source, list_charge};
use crate::space::Vocabulary;
use crate::tuning::{LONGEST_LIST, RIDGE};

/// The best words of each sign, from which lists are made.
const SHORTLIST: usize = 40;

/// For each sign of the gradient, the best word, and longer lists while each further word pays.
pub(super) fn lists(vocabulary: &Vocabulary, slopes: &[[f32; 2]], price: f32) -> Vec<Column> {
    let add = |sums: [f32; 2], slope: &[f32; 2]| [sums[0] + slope[0], sums[1] + slope[1]];
    let index = &vocabulary.index;
    let mut of_text = vec![[0.0; 2]; index.texts];
    for (&text, slope) in index.of_row.iter().zip(slopes) {
        of_text[text as usize] = add(of_text[text as usize], slope);
    }
    let all = of_text.iter().fold([0.0, 1e-9], add);
    let gain = |[gradient, curvature]: [f32; 2]| {
        let (share, centred) = (curvature / all[1], gradient - all[0] * curvature / all[1]);
        0.5 * centred * centred.abs() / (curvature * (1.0 - share).abs() + RIDGE as f32)
    };
    let (words, mut columns) = (&index.words, Vec::new());
    let with = |sums: [f32; 2], covered: &BitSet, word: usize| {
        let texts = words[word].1.iter().map(|&text| text as usize);
        let new = texts.filter(|&text| !covered.contains(text));
        new.map(|text| &of_text[text]).fold(sums, add)
    };
    let nothing = BitSet::empty(index.texts);
    let mut ranked =
        Vec::from_iter((0..words.len()).map(|word| (gain(with([0.0; 2], &nothing, word)), word)));
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    for sign in [-1.0, 1.0] {
        let (mut covered, mut sums, mut list, mut worth) =
            (nothing.clone(), [0.0; 2], Vec::new(), 0.0);
        while list.len() < LONGEST_LIST {
            let longer = ranked
                .iter()
                .take(SHORTLIST)
                .map(|entry| (with(sums, &covered, entry.1), entry.1));
            let Some((more, word)) =
                longer.max_by(|a, b| (sign * gain(a.0)).total_cmp(&(sign * gain(b.0))))
            else {
                break;
            };
            let next = sign * gain(more) - price * list_charge(list.len() + 1, words.len()) as f32;
            if next <= worth {
                break;
            }
            (sums, worth) = (more, next);
            list.push(words[word].0.clone());
            words[word]
                .1
                .iter()
                .for_each(|&text| covered.insert(text as usize));
            let source = Source::Mentions(
                vocabulary.table.clone(),
                vocabulary.column.clone(),
                list.clone(),
                words.len(),
            );
            let flags = Cells::among(&index.of_row, &covered);
            columns.extend(Column::new(
                &Arc::clone(&vocabulary.path),
                None,
                source,
                flags,
            ));
        }
        ranked.reverse();
    }
    columns
}
