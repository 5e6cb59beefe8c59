//! PostgreSQL: tables streamed through cursors of one read-only snapshot.

mod catalogue;
mod connect;
mod secrets;
mod settings;
mod tls;
mod types;
mod url;
mod verify;

use hashbrown::HashMap;
use postgres::{Client, SimpleQueryMessage};

use self::catalogue::{Access, Catalogue};
use self::connect::causes;
use self::types::Type;
use super::Wanted;
use super::engine::{self, Among, Engine, Scan, Value, Visitor, identifier};
use crate::error::{Error, Result};
use crate::raw::RawTable;

/// Without `row_security`, a query that a policy would filter fails instead.
const BEGIN: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY;
    SET LOCAL DateStyle = ISO; SET LOCAL TimeZone = 'UTC'; SET LOCAL extra_float_digits = 3;
    SET LOCAL standard_conforming_strings = on; SET LOCAL cursor_tuple_fraction = 1;
    SET LOCAL synchronize_seqscans = off; SET LOCAL row_security = off; SAVEPOINT opened";

/// The classes of error that concern one table: its data, its access rules, or its state.
const OF_ONE_TABLE: [&str; 3] = ["22", "42", "55"];

/// The cells that one round trip brings, about.
const BATCH: usize = 100_000;

pub(super) struct Postgres {
    client: Client,
    place: String,
    catalogue: Catalogue,
    tables: HashMap<String, Access>,
    /// By table and column, an expression for the stem of its keys if some are not tidy.
    stems: HashMap<(String, String), Option<String>>,
    /// Whether the last error was one of [`OF_ONE_TABLE`].
    can_recover: bool,
}

impl Postgres {
    pub(super) fn open(url: &str) -> Result<Self> {
        let (mut client, place) = connect::connect(url)?;
        let catalogue = client
            .batch_execute(BEGIN)
            .and_then(|()| Catalogue::read(&mut client));
        Ok(Self {
            catalogue: catalogue.map_err(|error| fault(&place, &error))?,
            client,
            place,
            tables: HashMap::new(),
            stems: HashMap::new(),
            can_recover: false,
        })
    }

    fn refusal(&mut self, table: &RawTable, error: &postgres::Error) -> Error {
        let code = error.code().map_or("", |code| code.code());
        self.can_recover = OF_ONE_TABLE.iter().any(|class| code.starts_with(class));
        fault(&table.origin.place, error)
    }

    /// See [`Among`]. Finding out takes one pass over the column.
    fn stem(&mut self, table: &str, column: &str) -> Result<Option<String>, postgres::Error> {
        let place = (table.to_owned(), column.to_owned());
        if let Some(known) = self.stems.get(&place) {
            return Ok(known.clone());
        }
        let encoding = self.client.query_one("SHOW server_encoding", &[])?;
        let is_unicode = encoding.try_get::<_, &str>(0)? == "UTF8";
        let spaces = engine::spaces().filter(|c| is_unicode || c.is_ascii());
        // `concat` spells a value as it is sent, which a cast to text may not.
        let (column, spaces) = (identifier(column), String::from_iter(spaces));
        let trimmed = format!("btrim(concat({column}) COLLATE \"C\", '{spaces}')");
        let sql = format!(
            "SELECT EXISTS (SELECT FROM {} WHERE {column}::text <> {trimmed} \
             OR {trimmed} LIKE '%.%0' OR {trimmed} LIKE '%,%0')",
            self.tables[table].name
        );
        let is_untidy: bool = self.client.query_one(&sql, &[])?.try_get(0)?;
        let stem = is_untidy.then(|| format!("rtrim({trimmed}, '{}')", engine::ZEROS));
        Ok(self.stems.entry(place).or_insert(stem).clone())
    }

    fn stream(
        &mut self,
        table: &RawTable,
        columns: &[usize],
        filters: &[Among<'_>],
        visit: &mut Visitor<'_>,
    ) -> Result<(), postgres::Error> {
        let mut tests = vec!["true".to_owned()];
        for filter in filters {
            let column = &table.headers[filter.column];
            let kind = self.tables[&table.name].types[column];
            let stem = (kind == Type::Text).then(|| self.stem(&table.name, column));
            tests.push(match stem.transpose()?.flatten() {
                Some(stem) => kind.test(&stem, &filter.stems()),
                None => kind.test(&identifier(column), &filter.values),
            });
        }
        let access = &self.tables[&table.name];
        let headers = columns.iter().map(|&column| &table.headers[column]);
        let types = Vec::from_iter(headers.clone().map(|header| access.types[header]));
        let selected = headers
            .zip(&types)
            .map(|(header, kind)| kind.selected(&identifier(header)));
        self.client.batch_execute(&format!(
            "DECLARE scan NO SCROLL CURSOR FOR SELECT {} FROM {} WHERE {}",
            Vec::from_iter(selected).join(", "),
            access.name,
            tests.join(" AND ")
        ))?;
        let rows = BATCH / (columns.len() + 4);
        let (fetch, mut fetched) = (format!("FETCH {rows} FROM scan"), rows);
        'scan: while std::mem::take(&mut fetched) == rows {
            let batch = self.client.simple_query(&fetch)?;
            let mut values = Vec::with_capacity(columns.len());
            for message in &batch {
                let SimpleQueryMessage::Row(row) = message else {
                    continue;
                };
                values.clear();
                for (at, kind) in types.iter().enumerate() {
                    values.push(row.try_get(at)?.map_or(Value::Null, |text| kind.read(text)));
                }
                if visit(&values).is_break() {
                    break 'scan;
                }
                fetched += 1;
            }
        }
        self.client.batch_execute("CLOSE scan")
    }
}

impl Engine for Postgres {
    fn catalogue(&mut self, wanted: Wanted<'_>) -> Result<Vec<RawTable>> {
        let found = self.catalogue.tables(&mut self.client, wanted, &self.place);
        let found = found.map_err(|error| fault(&self.place, &error))?;
        if found.is_empty()
            && self.catalogue.views().is_empty()
            && !matches!(wanted, Wanted::Only(_))
        {
            let cause = "this user can read no table on the search path; for another schema, add \
                         ?options=-csearch_path%3DNAME to the URL";
            return Err(Error::at(&self.place, cause));
        }
        let keep = |(table, access): (RawTable, Access)| {
            self.tables.insert(table.name.clone(), access);
            table
        };
        Ok(found.into_iter().map(keep).collect())
    }

    fn views(&mut self) -> Result<Vec<String>> {
        Ok(self.catalogue.views())
    }

    fn beneath(&mut self, view: &RawTable) -> Result<Vec<String>> {
        let found = self
            .catalogue
            .beneath(&mut self.client, self.tables[&view.name].id);
        found.map_err(|error| fault(&view.origin.place, &error))
    }

    fn count(&mut self, table: &RawTable) -> Result<usize> {
        let sql = format!("SELECT count(*) FROM {}", self.tables[&table.name].name);
        let count = self
            .client
            .query_one(&sql, &[])
            .and_then(|row| row.try_get::<_, i64>(0));
        Ok(count.map_err(|error| self.refusal(table, &error))? as usize)
    }

    fn recover(&mut self) -> bool {
        std::mem::take(&mut self.can_recover)
            && self.client.batch_execute("ROLLBACK TO opened").is_ok()
    }
}

impl Scan for Postgres {
    fn scan(
        &mut self,
        table: &RawTable,
        columns: &[usize],
        filters: &[Among<'_>],
        visit: &mut Visitor<'_>,
    ) -> Result<()> {
        let streamed = self.stream(table, columns, filters, visit);
        streamed.map_err(|error| self.refusal(table, &error))
    }
}

fn fault(place: &str, error: &postgres::Error) -> Error {
    // Class 57P is a server that shuts down or ends the session.
    match error
        .code()
        .is_none_or(|code| code.code().starts_with("57P"))
    {
        true => Error::at(
            place,
            format_args!("the connection was lost ({})", causes(error)),
        ),
        false => Error::at(place, causes(error)),
    }
}
