//! What features see of a column of free text, as codes that other columns' statistics take.

use hashbrown::HashMap;
use relsep_core::{NULL, Test, Values};

/// The words that are looked at, from the commonest on.
const COMMONEST: usize = 200;

/// For each common word, whether each of the `rows` has it, or else [`NULL`].
pub(super) fn word_bins(values: &Values, rows: &[usize]) -> Vec<Vec<u32>> {
    let Values::Category { codes, names } = values else {
        return Vec::new();
    };
    let mut places: HashMap<String, Vec<usize>> = HashMap::new();
    for (place, &row) in rows.iter().enumerate() {
        let text = names.get(codes[row] as usize).map_or("", |text| text);
        for word in Test::words(text) {
            let found = places.entry(word.to_ascii_lowercase()).or_default();
            found.extend((found.last() != Some(&place)).then_some(place));
        }
    }
    let mut places = Vec::from_iter(places);
    places.sort_unstable_by(|a, b| b.1.len().cmp(&a.1.len()).then_with(|| a.0.cmp(&b.0)));
    let without = Vec::from_iter(
        rows.iter()
            .map(|&row| if codes[row] == NULL { NULL } else { 0 }),
    );
    let bins = |(_, places): &(String, Vec<usize>)| {
        let mut bins = without.clone();
        places.iter().for_each(|&place| bins[place] = 1);
        bins
    };
    places.iter().take(COMMONEST).map(bins).collect()
}
