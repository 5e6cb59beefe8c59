//! The tables and columns that are worth reading.

use hashbrown::HashSet;
use relsep_core::Schema;

use crate::names::folded;
use crate::raw::RawTable;
use crate::schema_file::SchemaFile;

/// What a reader is asked for.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Wanted<'a> {
    All,
    /// All but the tables that this ignores.
    Declared(&'a SchemaFile),
    /// What this schema names.
    Only(&'a Schema),
    /// These columns, of a table that has been read before.
    Columns(&'a [String]),
}

impl Wanted<'_> {
    pub(crate) fn table(self, table: &str) -> bool {
        match self {
            Self::All | Self::Columns(_) => true,
            Self::Declared(file) => !file.ignore.0.iter().any(|n| folded(n) == folded(table)),
            Self::Only(_) => self.names(table),
        }
    }

    /// Whether the task, the schema file or the model asks for this very table.
    pub(crate) fn names(self, table: &str) -> bool {
        let table = folded(table);
        let is_it = |name: &str| folded(name) == table;
        match self {
            Self::All | Self::Columns(_) => false,
            Self::Declared(file) => {
                // A table's name may have dots of its own.
                let qualifies =
                    |name: &String| name.match_indices('.').any(|(dot, _)| is_it(&name[..dot]));
                let references = file.tables.values().flat_map(|entry| &entry.references);
                let parents = references.flatten().map(|reference| &reference.table);
                let measures = file
                    .question()
                    .map_or(Vec::new(), |question| question.names());
                [&file.target, &file.cutoff, &file.entity, &file.at]
                    .into_iter()
                    .flatten()
                    .any(qualifies)
                    || file.entity.iter().chain(&measures).any(|name| is_it(name))
                    || file.tables.keys().chain(parents).any(|name| is_it(name))
            }
            Self::Only(schema) => schema.tables.iter().any(|table| is_it(&table.name)),
        }
    }

    /// Whether something that is wanted may be missing from these tables.
    pub(crate) fn lacks(self, tables: &[RawTable]) -> bool {
        let Self::Only(schema) = self else {
            return true;
        };
        let found: HashSet<_> = tables.iter().map(|table| folded(&table.name)).collect();
        !(schema.tables.iter()).all(|table| found.contains(&folded(&table.name)))
    }

    /// Whether the schema file lists this table or file under `ignore`.
    pub(crate) fn ignores(self, name: &str) -> bool {
        matches!(self, Self::Declared(_)) && !self.table(name)
    }

    pub(crate) fn column(self, table: &str, column: &str) -> bool {
        let schema = match self {
            Self::Only(schema) => schema,
            // A column with no header gets its name once it is read.
            Self::Columns(names) => return column.is_empty() || names.iter().any(|n| n == column),
            _ => return true,
        };
        let (table, column) = (folded(table), folded(column));
        let tables = schema.tables.iter().filter(|t| folded(&t.name) == table);
        let named = tables.flat_map(|table| {
            let references = table.references.iter().flat_map(|r| &r.columns);
            let attributes = table.columns.iter().map(|column| &column.name);
            table.key.iter().chain(references).chain(attributes)
        });
        let target = schema.target.iter().map(|target| &target.column);
        named.chain(target).any(|name| folded(name) == column)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_task_and_the_schema_file_name_tables() {
        let text = r#"
            target = "crm.Customer.left"
            tables.sale.references = [{ columns = "shop_id", table = "shop" }]"#;
        let file: SchemaFile = toml::from_str(text).unwrap();
        let named = ["crm.customer", "sale", "Shop", "left", "visit"];
        let named = named.map(|table| Wanted::Declared(&file).names(table));
        assert_eq!(named, [true, true, true, false, false]);
    }
}
