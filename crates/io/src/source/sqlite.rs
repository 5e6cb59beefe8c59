//! SQLite files.

use std::path::{Path, PathBuf};
use std::sync::mpsc;

use hashbrown::HashMap;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, Params, params_from_iter};

use super::Wanted;
use super::engine::{self, Among, Engine, Scan, Value, Visitor, identifier};
use crate::error::{Error, Result};
use crate::raw::{ForeignKey, Origin, RawTable};
use crate::text;
use crate::value::number;

/// With true, the plain tables; with false, the views and virtual tables.
const TABLES: &str = "SELECT name FROM pragma_table_list WHERE (type = 'table') = ?1 \
    AND type <> 'shadow' AND schema = 'main' AND name NOT LIKE 'sqlite!_%' ESCAPE '!'";
const COLUMNS: &str = "SELECT name FROM pragma_table_xinfo(?1) ORDER BY cid";
const KEY: &str = "SELECT name FROM pragma_table_info(?1) WHERE pk > 0 ORDER BY pk";
const REFERENCES: &str =
    r#"SELECT seq, "table", "from", "to" FROM pragma_foreign_key_list(?1) ORDER BY id, seq"#;

pub(crate) struct Sqlite {
    pub(crate) connection: Connection,
    pub(crate) path: PathBuf,
    /// By table and column, an expression for the stem of its keys if some are not tidy.
    stems: HashMap<(String, String), Option<String>>,
}

impl Sqlite {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let fault = |error| Error::file(path, error);
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(path, flags).map_err(fault)?;
        // One transaction, so that all tables are of one moment.
        connection.execute_batch("BEGIN").map_err(fault)?;
        let (path, stems) = (path.into(), HashMap::new());
        Ok(Self {
            connection,
            path,
            stems,
        })
    }

    fn strings(&self, sql: &str, params: impl Params) -> rusqlite::Result<Vec<String>> {
        let mut statement = self.connection.prepare(sql)?;
        let rows = statement.query_map(params, |row| row.get(0))?;
        rows.collect()
    }

    /// See [`Among`]. Finding out takes one pass over the column.
    fn stem(&mut self, table: &str, column: &str) -> &Option<String> {
        let place = (table.to_owned(), column.to_owned());
        self.stems.entry(place).or_insert_with(|| {
            let (table, column) = (identifier(table), identifier(column));
            let trimmed = format!("trim({column}, '{}')", String::from_iter(engine::spaces()));
            let sql = format!(
                "SELECT EXISTS (SELECT 1 FROM {table} WHERE typeof({column}) = 'text' AND \
                 (length({column}) <> length({trimmed}) OR {column} GLOB '*[.,]*0' OR {column} < ''))"
            );
            // The last comparison fails if the column's collation is an application's own.
            let is_untidy = self.connection.query_row(&sql, [], |row| row.get(0));
            let stem = format!("rtrim({trimmed}, '{}')", engine::ZEROS);
            let stem = format!("iif(typeof({column}) = 'text', {stem}, {column})");
            is_untidy.unwrap_or(true).then_some(stem)
        })
    }

    fn table(&self, name: String, place: &str, wanted: Wanted<'_>) -> rusqlite::Result<RawTable> {
        let mut headers = self.strings(COLUMNS, [&name])?;
        headers.retain(|header| wanted.column(&name, header));
        let mut references: Vec<ForeignKey> = Vec::new();
        let mut statement = self.connection.prepare(REFERENCES)?;
        let mut rows = statement.query([&name])?;
        while let Some(row) = rows.next()? {
            if row.get::<_, i64>(0)? == 0 {
                references.push(ForeignKey {
                    table: row.get(1)?,
                    ..ForeignKey::default()
                });
            }
            if let Some(reference) = references.last_mut() {
                reference.columns.push(row.get(2)?);
                reference.to.extend(row.get::<_, Option<String>>(3)?);
            }
        }
        Ok(RawTable {
            origin: Origin::new(place),
            key: self.strings(KEY, [&name])?,
            name: name.clone(),
            headers,
            references,
            ..RawTable::default()
        })
    }
}

impl Engine for Sqlite {
    fn catalogue(&mut self, wanted: Wanted<'_>) -> Result<Vec<RawTable>> {
        let fault = |error| Error::file(&self.path, error);
        let mut names = self.strings(TABLES, [false]).map_err(fault)?;
        names.retain(|view| wanted.names(view));
        names.extend(self.strings(TABLES, [true]).map_err(fault)?);
        names.retain(|name| wanted.table(name));
        names.sort();
        let table = |name: String| {
            let place = format!("{}, table {name}", self.path.display());
            self.table(name, &place, wanted)
                .map_err(|error| Error::at(place, error))
        };
        names.into_iter().map(table).collect()
    }

    fn views(&mut self) -> Result<Vec<String>> {
        let views = self.strings(TABLES, [false]);
        views.map_err(|error| Error::file(&self.path, error))
    }

    fn beneath(&mut self, view: &RawTable) -> Result<Vec<String>> {
        // SQLite asks leave for each column that a statement reads.
        let (sender, read) = mpsc::channel();
        self.connection
            .authorizer(Some(move |context: AuthContext<'_>| {
                if let AuthAction::Read { table_name, .. } = context.action {
                    let _ = sender.send(table_name.to_owned());
                }
                Authorization::Allow
            }));
        let prepared = self
            .connection
            .prepare(&format!("SELECT * FROM {}", identifier(&view.name)));
        self.connection
            .authorizer(None::<fn(AuthContext<'_>) -> Authorization>);
        prepared.map_err(|error| view.fault(error))?;
        let mut names = Vec::from_iter(read.try_iter().filter(|name| *name != view.name));
        names.sort();
        names.dedup();
        Ok(names)
    }

    fn count(&mut self, table: &RawTable) -> Result<usize> {
        // An index may need a collation that only its application has.
        let sql = format!(
            "SELECT count(*) FROM {} NOT INDEXED",
            identifier(&table.name)
        );
        let count = self.connection.query_row(&sql, [], |row| row.get(0));
        count.map_err(|error| table.fault(error))
    }
}

impl Scan for Sqlite {
    fn scan(
        &mut self,
        table: &RawTable,
        columns: &[usize],
        filters: &[Among<'_>],
        visit: &mut Visitor<'_>,
    ) -> Result<()> {
        let fault = |error| table.fault(error);
        let name = |&column: &usize| identifier(&table.headers[column]);
        let names: String = columns.iter().map(|column| name(column) + ", ").collect();
        let mut sql = format!("SELECT {names}1 FROM {}", identifier(&table.name));
        if filters.is_empty() {
            // A covering index would give the rows in another order, and so other row numbers.
            sql += " NOT INDEXED";
        }
        let mut lists = Vec::new();
        for (number, filter) in (1..).zip(filters) {
            let lead = if number == 1 { "WHERE" } else { "AND" };
            let stem = self
                .stem(&table.name, &table.headers[filter.column])
                .clone();
            let stems = stem.iter().flat_map(|_| filter.stems());
            lists.push(spellings(filter.values.iter().copied().chain(stems)));
            let (key, list) = (
                stem.unwrap_or(name(&filter.column)),
                format!("json_each(?{number})"),
            );
            sql += &format!(
                " {lead} {key} IN (SELECT value FROM {list} UNION SELECT unhex(value) FROM {list})"
            );
        }
        let mut statement = self.connection.prepare(&sql).map_err(fault)?;
        let mut rows = statement.query(params_from_iter(lists)).map_err(fault)?;
        let mut number = 0;
        while let Some(row) = rows.next().map_err(fault)? {
            let value = |(at, &column): (usize, &usize)| -> Result<Value<'_>> {
                Ok(match row.get_ref(at).map_err(fault)? {
                    ValueRef::Null => Value::Null,
                    ValueRef::Integer(whole) => Value::Whole(whole),
                    ValueRef::Real(real) => Value::Real(real),
                    ValueRef::Blob(bytes) => Value::Bytes(bytes),
                    ValueRef::Text(bytes) => Value::Text(str::from_utf8(bytes).map_err(|_| {
                        (table.origin).cell(number, &table.headers[column], text::NOT_UTF8)
                    })?),
                })
            };
            let mut values = Vec::with_capacity(columns.len());
            for column in columns.iter().enumerate() {
                values.push(value(column)?);
            }
            if visit(&values).is_break() {
                break;
            }
            number += 1;
        }
        Ok(())
    }
}

/// The values as a JSON list, in each type in which a column may hold them.
fn spellings<'a>(values: impl Iterator<Item = &'a str>) -> String {
    let mut list: Vec<serde_json::Value> = Vec::new();
    for value in values {
        list.push(value.into());
        if let Some(whole) = number::integer(value) {
            list.push(whole.into());
        } else if let Ok(real) = value.parse::<f64>() {
            list.push(real.into());
        }
    }
    serde_json::Value::from(list).to_string()
}
