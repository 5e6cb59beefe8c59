//! A digest that ties a certificate to its data. Stored certificates depend on its every byte.

use relsep_core::{Coding, Database, Examples, Tuples, Values};
use sha2::{Digest, Sha256};

struct Fingerprint(Sha256);

impl Fingerprint {
    fn number(&mut self, number: usize) {
        self.0.update((number as u64).to_le_bytes());
    }

    fn text(&mut self, text: &str) {
        self.number(text.len());
        self.0.update(text);
    }

    fn tuples(&mut self, tuples: &Tuples) {
        self.number(tuples.arity());
        self.number(tuples.len());
        tuples
            .iter()
            .flatten()
            .for_each(|element| self.0.update(element.to_le_bytes()));
    }

    fn values(&mut self, values: &Values, rows: usize) {
        for row in 0..rows {
            self.0.update([u8::from(values.is_null(row))]);
            match values {
                _ if values.is_null(row) => {}
                Values::Category { codes, names } => self.text(&names[codes[row] as usize]),
                _ => self.0.update(values.number(row).to_le_bytes()),
            }
        }
    }
}

pub(crate) fn fingerprint(db: &Database, examples: &Examples) -> String {
    let mut digest = Fingerprint(Sha256::new());
    for sort in db.sorts() {
        digest.text(sort.name());
        digest.number(sort.elements().len());
        sort.elements()
            .for_each(|element| digest.text(&sort.id(element)));
        // No exact question reads free text.
        let table = db.schema().table(sort.name());
        let is_text = |name| {
            table
                .and_then(|t| t.column(name))
                .is_some_and(|c| c.coding == Coding::Text)
        };
        for (name, values) in sort.attributes().filter(|(name, _)| !is_text(name)) {
            digest.text(name);
            digest.values(values, sort.elements().len());
        }
    }
    for relation in db.relations() {
        // The wording of a condition may change between releases.
        digest.text(
            relation
                .condition()
                .map_or(relation.name(), |condition| &condition.column),
        );
        digest.tuples(relation.tuples());
    }
    digest.tuples(examples.tuples());
    examples
        .labels()
        .iter()
        .for_each(|&label| digest.number(label as usize));
    format!("{:x}", digest.0.finalize())
}
