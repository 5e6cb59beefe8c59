//! SQLite files.

use std::path::Path;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};

use super::Wanted;
use crate::error::{Error, Result};
use crate::raw::{CellsBuilder, ForeignKey, Origin, RawTable};
use crate::text;

pub(super) fn read(path: &Path, wanted: Wanted<'_>) -> Result<Vec<RawTable>> {
    let fault = |error| Error::file(path, error);
    let connection = Connection::open_with_flags(
        path,
        OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX,
    )
    .map_err(fault)?;
    // One transaction, so that all tables are of one moment.
    connection.execute_batch("BEGIN").map_err(fault)?;
    let mut tables = catalogue(&connection, path, wanted).map_err(fault)?;
    for table in &mut tables {
        fill(&connection, table)?;
    }
    Ok(tables)
}

fn catalogue(
    connection: &Connection,
    path: &Path,
    wanted: Wanted<'_>,
) -> rusqlite::Result<Vec<RawTable>> {
    let strings = |sql: &str, params: &[&str]| -> rusqlite::Result<Vec<String>> {
        connection
            .prepare(sql)?
            .query_map(rusqlite::params_from_iter(params), |row| row.get(0))?
            .collect()
    };
    let names = "SELECT name FROM pragma_table_list WHERE type = 'table' AND schema = 'main' AND name NOT LIKE 'sqlite!_%' ESCAPE '!'";
    let mut tables = Vec::new();
    for name in strings(names, &[])?
        .into_iter()
        .filter(|name| wanted.table(name))
    {
        let mut headers = strings(
            "SELECT name FROM pragma_table_xinfo(?1) ORDER BY cid",
            &[&name],
        )?;
        headers.retain(|header| wanted.column(&name, header));
        let mut references: Vec<ForeignKey> = Vec::new();
        let mut statement = connection.prepare(r#"SELECT seq, "table", "from", "to" FROM pragma_foreign_key_list(?1) ORDER BY id, seq"#)?;
        let mut rows = statement.query([&name])?;
        while let Some(row) = rows.next()? {
            if row.get::<_, i64>(0)? == 0 {
                references.push(ForeignKey {
                    columns: Vec::new(),
                    table: row.get(1)?,
                    to: Vec::new(),
                });
            }
            if let Some(reference) = references.last_mut() {
                reference.columns.push(row.get(2)?);
                reference.to.extend(row.get::<_, Option<String>>(3)?);
            }
        }
        tables.push(RawTable {
            origin: Origin::new(format_args!("{}, table {name}", path.display())),
            key: strings(
                "SELECT name FROM pragma_table_info(?1) WHERE pk > 0 ORDER BY pk",
                &[&name],
            )?,
            name: name.clone(),
            headers,
            references,
            ..RawTable::default()
        });
    }
    Ok(tables)
}

fn fill(connection: &Connection, table: &mut RawTable) -> Result<()> {
    let quote = |name: &String| format!("\"{}\"", name.replace('"', "\"\""));
    let columns: String = table
        .headers
        .iter()
        .map(|name| quote(name) + ", ")
        .collect();
    let sql = format!("SELECT {columns}1 FROM {} NOT INDEXED", quote(&table.name));
    let mut builders: Vec<_> = table
        .headers
        .iter()
        .map(|_| CellsBuilder::default())
        .collect();
    let mut statement = connection
        .prepare(&sql)
        .map_err(|error| table.fault(error))?;
    let mut rows = statement.raw_query();
    while let Some(row) = rows.next().map_err(|error| table.fault(error))? {
        for (c, builder) in builders.iter_mut().enumerate() {
            match row.get_ref(c).map_err(|error| table.fault(error))? {
                ValueRef::Null => builder.push_null(),
                ValueRef::Integer(whole) => builder.push_whole(whole),
                ValueRef::Real(real) => builder.push_real(real),
                ValueRef::Text(bytes) => match str::from_utf8(bytes) {
                    Ok(text) => builder.push_text(text),
                    Err(_) => {
                        return Err(table
                            .origin
                            .cell(table.len, &table.headers[c], text::NOT_UTF8));
                    }
                },
                ValueRef::Blob(bytes) => builder.push_bytes(bytes),
            }
        }
        table.len += 1;
    }
    table.columns = builders.into_iter().map(CellsBuilder::finish).collect();
    Ok(())
}
