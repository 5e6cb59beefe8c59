//! Which of a server's relations are tables of the data, and their columns and keys.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};
use postgres::types::Oid;
use postgres::{Client, Error};

use super::types::Type;
use crate::error::listed;
use crate::names::folded;
use crate::raw::{ForeignKey, Origin, RawTable};
use crate::source::Wanted;
use crate::source::engine::identifier;

const RELATIONS: &str = "
    SELECT c.oid, n.nspname::text, c.relname::text, c.relkind IN ('r', 'p'), c.relispartition,
      n.nspname = ANY (current_schemas(false)) AND pg_table_is_visible(c.oid),
      (SELECT inhparent FROM pg_inherits WHERE inhrelid = c.oid AND inhseqno = 1)
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname NOT IN ('pg_catalog', 'information_schema')";

/// The primary keys, which have no parent, and the foreign keys.
const KEYS: &str = "
    SELECT k.conrelid, nullif(k.confrelid, 0),
      ARRAY(SELECT attname::text FROM unnest(k.conkey) WITH ORDINALITY AS part(number, place)
            JOIN pg_attribute ON attrelid = k.conrelid AND attnum = number ORDER BY place),
      ARRAY(SELECT attname::text FROM unnest(k.confkey) WITH ORDINALITY AS part(number, place)
            JOIN pg_attribute ON attrelid = k.confrelid AND attnum = number ORDER BY place)
    FROM pg_constraint k WHERE k.contype IN ('p', 'f') AND k.connamespace <> 'pg_catalog'::regnamespace
    ORDER BY k.conname, k.conrelid";

/// Each column with the type beneath its domains, and whether this user may read it.
const COLUMNS: &str = "
    WITH RECURSIVE typed AS (
      SELECT attrelid, attnum, attname, atttypid FROM pg_attribute
      WHERE attrelid = ANY ($1) AND attnum > 0 AND NOT attisdropped
      UNION ALL SELECT attrelid, attnum, attname, typbasetype
      FROM typed JOIN pg_type t ON t.oid = atttypid AND typtype = 'd')
    SELECT attrelid, attname::text, typname::text, has_column_privilege(attrelid, attnum, 'SELECT')
    FROM typed JOIN pg_type t ON t.oid = atttypid AND typtype <> 'd' ORDER BY attrelid, attnum";

/// The relations that a view reads, through other views too.
const BENEATH: &str = "
    WITH RECURSIVE used(id) AS (
      SELECT $1::oid UNION SELECT refobjid FROM used
      JOIN pg_rewrite r ON r.ev_class = id AND r.ev_type = '1'
      JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = r.oid
        AND refclassid = 'pg_class'::regclass)
    SELECT id FROM used";

struct Relation {
    schema: String,
    name: String,
    is_table: bool,
    is_partition: bool,
    is_on_path: bool,
    /// The table that it inherits from, or is a partition of.
    parent: Option<Oid>,
}

struct Key {
    table: Oid,
    parent: Option<Oid>,
    columns: Vec<String>,
    to: Vec<String>,
}

/// What it takes to scan a table.
pub(super) struct Access {
    pub(super) id: Oid,
    /// Its name in SQL, with its schema.
    pub(super) name: String,
    pub(super) types: HashMap<String, Type>,
}

pub(super) struct Catalogue {
    relations: BTreeMap<Oid, Relation>,
    keys: Vec<Key>,
    /// The relations on the search path, and those that their foreign keys lead to.
    names: HashMap<Oid, String>,
}

impl Catalogue {
    pub(super) fn read(client: &mut Client) -> Result<Self, Error> {
        let (mut relations, mut keys) = (BTreeMap::new(), Vec::new());
        for row in client.query(RELATIONS, &[])? {
            let relation = Relation {
                schema: row.try_get(1)?,
                name: row.try_get(2)?,
                is_table: row.try_get(3)?,
                is_partition: row.try_get(4)?,
                is_on_path: row.try_get(5)?,
                parent: row.try_get(6)?,
            };
            relations.insert(row.try_get(0)?, relation);
        }
        for row in client.query(KEYS, &[])? {
            keys.push(Key {
                table: row.try_get(0)?,
                parent: row.try_get(1)?,
                columns: row.try_get(2)?,
                to: row.try_get(3)?,
            });
        }
        let names = HashMap::new();
        let mut catalogue = Self {
            relations,
            keys,
            names,
        };
        catalogue.name_relations();
        Ok(catalogue)
    }

    /// A table goes without its schema unless another has its name, as the exported SQL has none.
    fn name_relations(&mut self) {
        let on_path = self.relations.iter().filter(|(_, it)| it.is_on_path);
        let mut found: BTreeMap<Oid, &Relation> = on_path.map(|(&id, it)| (id, it)).collect();
        let mut count = 0;
        while std::mem::replace(&mut count, found.len()) < found.len() {
            for key in &self.keys {
                if let Some(parent) = key.parent.map(|parent| self.whole(parent))
                    && found.contains_key(&self.whole(key.table))
                {
                    found.extend(self.relations.get(&parent).map(|it| (parent, it)));
                }
            }
        }
        let mut uses: HashMap<&str, usize> = HashMap::new();
        found
            .values()
            .for_each(|it| *uses.entry(&it.name).or_default() += 1);
        let name = |it: &Relation| match it.is_on_path || uses[&*it.name] == 1 {
            true => it.name.clone(),
            false => format!("{}.{}", it.schema, it.name),
        };
        self.names = found.iter().map(|(&id, it)| (id, name(it))).collect();
    }

    /// The table whose rows include those of `id`, by inheritance.
    fn whole(&self, id: Oid) -> Oid {
        let up = |id: &Oid| {
            let child = self.relations.get(id)?;
            let parent = self.relations.get(&child.parent?)?;
            child
                .parent
                .filter(|_| parent.is_on_path || !child.is_on_path)
        };
        std::iter::successors(Some(id), up).last().unwrap_or(id)
    }

    /// Whether the relation is read without being named.
    fn is_plain(&self, id: Oid) -> bool {
        self.relations[&id].is_table && self.whole(id) == id
    }

    pub(super) fn views(&self) -> Vec<String> {
        let is_listed = |id: Oid| !self.is_plain(id) && !self.relations[&id].is_partition;
        let views = self.names.iter().filter(|(id, _)| is_listed(**id));
        views.map(|(_, name)| name.clone()).collect()
    }

    pub(super) fn beneath(&self, client: &mut Client, id: Oid) -> Result<Vec<String>, Error> {
        let mut names = Vec::new();
        for row in client.query(BENEATH, &[&id])? {
            let used = self.whole(row.try_get(0)?);
            names.extend(self.names.get(&used).filter(|_| used != id).cloned());
        }
        Ok(names)
    }

    /// The wanted tables, sorted by name.
    pub(super) fn tables(
        &self,
        client: &mut Client,
        wanted: Wanted<'_>,
        place: &str,
    ) -> Result<Vec<(RawTable, Access)>, Error> {
        let is_read = |id, name| wanted.table(name) && (self.is_plain(id) || wanted.names(name));
        let read = self.names.iter().filter(|&(&id, name)| is_read(id, name));
        let bare = |(&id, name): (&Oid, &String)| {
            let table = RawTable {
                name: name.clone(),
                origin: Origin::new(format_args!("{place}, table {name}")),
                ..RawTable::default()
            };
            (id, table)
        };
        let mut tables: HashMap<Oid, RawTable> = read.map(bare).collect();
        let keyed = self.add_keys(&mut tables, wanted);
        let mut columns: HashMap<Oid, Vec<(String, String, bool)>> = HashMap::new();
        for row in client.query(COLUMNS, &[&Vec::from_iter(tables.keys())])? {
            let column = (row.try_get(1)?, row.try_get(2)?, row.try_get(3)?);
            columns.entry(row.try_get(0)?).or_default().push(column);
        }
        // Both ends of a join must be read alike, also where the database does not declare it.
        let declared = keyed.values().flatten().copied().chain(stated_keys(wanted));
        let key_names: HashSet<String> = declared.map(|name| folded(name)).collect();
        let mut found = Vec::new();
        for (id, mut table) in tables {
            let mut columns = columns.remove(&id).unwrap_or_default();
            columns.retain(|(name, ..)| wanted.column(&table.name, name));
            let is_key = |name: &String| keyed.get(&id).is_some_and(|keys| keys.contains(&name));
            // Without its keys a table would seem unlinked, so they stay and the scan is refused.
            let is_some_readable = columns.iter().any(|(.., is_readable)| *is_readable);
            let is_hidden = |(name, _, is_readable): &mut (_, _, bool)| {
                is_some_readable && !*is_readable && !is_key(name)
            };
            let hidden = Vec::from_iter(columns.extract_if(.., is_hidden).map(|(name, ..)| name));
            if !hidden.is_empty() {
                let (name, hidden) = (&table.name, listed(hidden));
                let cause = "as this user may not read them";
                table
                    .warnings
                    .push(format!("columns of {name} are left out, {cause}: {hidden}"));
            }
            table.headers = columns.iter().map(|(name, ..)| name.clone()).collect();
            let typed = |(name, kind, _): (String, String, _)| {
                let kind = Type::named(&kind, key_names.contains(&folded(&name)));
                (name, kind)
            };
            let Relation { schema, name, .. } = &self.relations[&id];
            let name = format!("{}.{}", identifier(schema), identifier(name));
            let types = columns.into_iter().map(typed).collect();
            found.push((table, Access { id, name, types }));
        }
        found.sort_by(|(a, _), (b, _)| a.name.cmp(&b.name));
        Ok(found)
    }

    /// Gives the tables their keys, and returns for each the columns that identify or join rows.
    fn add_keys(
        &self,
        tables: &mut HashMap<Oid, RawTable>,
        wanted: Wanted<'_>,
    ) -> HashMap<Oid, Vec<&String>> {
        let mut keyed: HashMap<Oid, Vec<&String>> = HashMap::new();
        for key in &self.keys {
            let Some(parent) = key.parent else {
                if let Some(table) = tables.get_mut(&key.table) {
                    table.key.clone_from(&key.columns);
                    // The parts of a longer key are only data, unless they are the entities' id.
                    if key.columns.len() == 1 || wanted.names(&table.name) {
                        keyed.entry(key.table).or_default().extend(&key.columns);
                    }
                }
                continue;
            };
            let is_read = tables.contains_key(&parent);
            let parent = if is_read { parent } else { self.whole(parent) };
            let Some(name) = self.names.get(&parent) else {
                continue;
            };
            let reference = ForeignKey {
                columns: key.columns.clone(),
                table: name.clone(),
                to: key.to.clone(),
            };
            keyed.entry(parent).or_default().extend(&key.to);
            // Under inheritance, it is often only the parts that declare a key.
            for child in [key.table, self.whole(key.table)] {
                let table = tables.get_mut(&child);
                if let Some(table) = table.filter(|it| !it.references.contains(&reference)) {
                    table.references.push(reference.clone());
                    keyed.entry(child).or_default().extend(&key.columns);
                }
            }
        }
        keyed
    }
}

/// The columns that the schema file or the model has as keys, in any table.
fn stated_keys(wanted: Wanted<'_>) -> Vec<&String> {
    let mut keys = Vec::new();
    match wanted {
        Wanted::All | Wanted::Columns(_) => {}
        Wanted::Declared(file) => {
            for table in file.tables.values() {
                keys.extend(table.key.iter().flat_map(|key| &key.0));
                keys.extend(
                    table
                        .references
                        .iter()
                        .flatten()
                        .flat_map(|it| &it.columns.0),
                );
            }
        }
        Wanted::Only(schema) => {
            for table in &schema.tables {
                keys.extend(&table.key);
                keys.extend(table.references.iter().flat_map(|it| &it.columns));
            }
        }
    }
    keys
}
