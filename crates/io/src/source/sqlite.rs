//! SQLite files.

use std::path::{Path, PathBuf};

use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, params_from_iter};

use super::Wanted;
use super::engine::{Among, Engine, Value, Visitor, identifier};
use crate::error::{Error, Result};
use crate::raw::{ForeignKey, Origin, RawTable};
use crate::text;
use crate::value::number;

const TABLES: &str = "SELECT name FROM pragma_table_list WHERE type = 'table' \
    AND schema = 'main' AND name NOT LIKE 'sqlite!_%' ESCAPE '!' ORDER BY name";
const COLUMNS: &str = "SELECT name FROM pragma_table_xinfo(?1) ORDER BY cid";
const KEY: &str = "SELECT name FROM pragma_table_info(?1) WHERE pk > 0 ORDER BY pk";
const REFERENCES: &str =
    r#"SELECT seq, "table", "from", "to" FROM pragma_foreign_key_list(?1) ORDER BY id, seq"#;

pub(crate) struct Sqlite {
    pub(crate) connection: Connection,
    pub(crate) path: PathBuf,
}

impl Sqlite {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let fault = |error| Error::file(path, error);
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(path, flags).map_err(fault)?;
        // One transaction, so that all tables are of one moment.
        connection.execute_batch("BEGIN").map_err(fault)?;
        let path = path.into();
        Ok(Self { connection, path })
    }

    fn strings(&self, sql: &str, params: &[&str]) -> rusqlite::Result<Vec<String>> {
        let mut statement = self.connection.prepare(sql)?;
        let rows = statement.query_map(params_from_iter(params), |row| row.get(0))?;
        rows.collect()
    }

    fn table(&self, name: String, wanted: Wanted<'_>) -> rusqlite::Result<RawTable> {
        let mut headers = self.strings(COLUMNS, &[&name])?;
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
            origin: Origin::new(format_args!("{}, table {name}", self.path.display())),
            key: self.strings(KEY, &[&name])?,
            name: name.clone(),
            headers,
            references,
            ..RawTable::default()
        })
    }
}

impl Engine for Sqlite {
    fn catalogue(&mut self, wanted: Wanted<'_>) -> Result<Vec<RawTable>> {
        let tables = self.strings(TABLES, &[]).and_then(|names| {
            let names = names.into_iter().filter(|name| wanted.table(name));
            names.map(|name| self.table(name, wanted)).collect()
        });
        tables.map_err(|error| Error::file(&self.path, error))
    }

    fn count(&mut self, table: &RawTable) -> Result<usize> {
        let sql = format!("SELECT count(*) FROM {}", identifier(&table.name));
        let count = self.connection.query_row(&sql, [], |row| row.get(0));
        count.map_err(|error| table.fault(error))
    }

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
        for (number, filter) in (1..).zip(filters) {
            let lead = if number == 1 { "WHERE" } else { "AND" };
            let (column, values) = (name(&filter.column), format!("json_each(?{number})"));
            let list =
                format!("SELECT value FROM {values} UNION SELECT unhex(value) FROM {values}");
            sql += &match filter.is_exact {
                true => format!(" {lead} {column} IN ({list})"),
                false => format!(
                    " {lead} iif(typeof({column}) = 'text', trim({column}), {column}) IN ({list})"
                ),
            };
        }
        let mut statement = self.connection.prepare(&sql).map_err(fault)?;
        let lists = params_from_iter(filters.iter().map(spellings));
        let mut rows = statement.query(lists).map_err(fault)?;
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
fn spellings(filter: &Among<'_>) -> String {
    let mut list: Vec<serde_json::Value> = Vec::new();
    for &value in &filter.values {
        list.push(value.into());
        if let Some(whole) = number::integer(value) {
            list.extend([whole.into(), format!("{whole}.0").into()]);
        } else if let Ok(real) = value.parse::<f64>() {
            list.push(real.into());
        }
    }
    serde_json::Value::from(list).to_string()
}
