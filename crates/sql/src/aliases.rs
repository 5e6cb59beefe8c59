//! The aliases of tables in an expression.

/// What the tables of one `SELECT` are called in another.
#[derive(Clone, Debug, Default)]
pub(crate) struct Aliases(Vec<(String, String)>);

impl Aliases {
    pub(crate) fn add(&mut self, old: &str, new: &str) {
        self.0.push((old.into(), new.into()));
    }

    /// `sql` with the new aliases.
    pub(crate) fn apply(&self, sql: &str) -> String {
        let renamed = |piece| {
            let pair = self.0.iter().find(|(old, _)| is_alias(piece, old));
            pair.map_or(piece.into(), |(_, new)| format!("{new}."))
        };
        pieces(sql).map(renamed).collect()
    }
}

/// Whether `sql` reads a column of the table with that `alias`.
pub(crate) fn reads(sql: &str, alias: &str) -> bool {
    pieces(sql).any(|piece| is_alias(piece, alias))
}

fn is_alias(piece: &str, alias: &str) -> bool {
    piece.strip_suffix('.') == Some(alias)
}

/// Each word with the sign that ends it. What is in quotes stays whole.
fn pieces(sql: &str) -> impl Iterator<Item = &str> {
    let mut quote = None;
    sql.split_inclusive(move |c: char| {
        quote = match quote {
            None => Some(c).filter(|c| matches!(c, '\'' | '"' | '`')),
            open => open.filter(|&open| open != c),
        };
        quote.is_none() && !c.is_alphanumeric() && c != '_'
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_aliases_are_renamed() {
        let mut aliases = Aliases::default();
        aliases.add("o", "o2");
        aliases.add("o2", "o3");
        assert_eq!(
            aliases.apply(r#"F(o."o.x", o2.n) = 'it''s o.k' AND to_o.n < -o.n"#),
            r#"F(o2."o.x", o3.n) = 'it''s o.k' AND to_o.n < -o2.n"#
        );
        assert!(reads("1 + o.n", "o") && !reads("'o.n' || o2.n", "o"));
    }
}
