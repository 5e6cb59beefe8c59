//! PostgreSQL: the tables on the search path, streamed through cursors of one read-only snapshot.

mod connect;

use hashbrown::HashMap;
use postgres::{Client, SimpleQueryMessage};

use self::connect::causes;
use super::Wanted;
use super::engine::{Among, Engine, Value, Visitor, identifier};
use crate::error::{Error, Result};
use crate::raw::{ForeignKey, Origin, RawTable};
use crate::value::{number, time};

const BEGIN: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY;
    SET LOCAL DateStyle = ISO; SET LOCAL TimeZone = 'UTC'; SET LOCAL extra_float_digits = 3;
    SET LOCAL standard_conforming_strings = on; SET LOCAL cursor_tuple_fraction = 1;
    SET LOCAL synchronize_seqscans = off";

const COLUMNS: &str = "
    SELECT c.relname::text, a.attname::text, coalesce(base.typname, t.typname)::text
    FROM pg_class c
    JOIN pg_namespace n ON n.oid = c.relnamespace
    JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
    JOIN pg_type t ON t.oid = a.atttypid
    LEFT JOIN pg_type base ON base.oid = t.typbasetype
    WHERE c.relkind IN ('r', 'p') AND NOT c.relispartition AND pg_table_is_visible(c.oid)
      AND n.nspname = ANY (current_schemas(false)) AND has_column_privilege(c.oid, a.attnum, 'SELECT')
    ORDER BY c.relname, a.attnum";

/// The primary keys, which have no parent, and the foreign keys.
const KEYS: &str = "
    SELECT c.relname::text, parent.relname::text,
      ARRAY(SELECT attname::text FROM unnest(k.conkey) WITH ORDINALITY AS part(number, place)
            JOIN pg_attribute ON attrelid = k.conrelid AND attnum = number ORDER BY place),
      ARRAY(SELECT attname::text FROM unnest(k.confkey) WITH ORDINALITY AS part(number, place)
            JOIN pg_attribute ON attrelid = k.confrelid AND attnum = number ORDER BY place)
    FROM pg_constraint k
    JOIN pg_class c ON c.oid = k.conrelid AND pg_table_is_visible(c.oid)
    LEFT JOIN pg_class parent ON parent.oid = k.confrelid
    WHERE k.contype = 'p' OR (k.contype = 'f' AND pg_table_is_visible(parent.oid))
    ORDER BY k.conname";

/// The cells that one round trip brings, about.
const BATCH: usize = 100_000;

#[derive(Clone, Copy, PartialEq)]
enum Type {
    Whole,
    Number,
    Time,
    Truth,
    Bytes,
    Uuid,
    Text,
}

pub(super) struct Postgres {
    client: Client,
    place: String,
    /// By table, the type under each header.
    types: HashMap<String, Vec<Type>>,
}

impl Postgres {
    pub(super) fn open(url: &str) -> Result<Self> {
        let (mut client, place) = connect::connect(url)?;
        client
            .batch_execute(BEGIN)
            .map_err(|error| fault(&place, &error))?;
        let types = HashMap::new();
        Ok(Self {
            client,
            place,
            types,
        })
    }

    fn tables(&mut self, wanted: Wanted<'_>) -> Result<Vec<RawTable>, postgres::Error> {
        let mut tables: Vec<RawTable> = Vec::new();
        for row in self.client.query(COLUMNS, &[])? {
            let (name, column): (&str, &str) = (row.try_get(0)?, row.try_get(1)?);
            if wanted.table(name) && tables.last().is_none_or(|last| last.name != name) {
                tables.push(RawTable {
                    name: name.into(),
                    origin: Origin::new(format_args!("{}, table {name}", self.place)),
                    ..RawTable::default()
                });
                self.types.insert(name.into(), Vec::new());
            }
            if let (Some(types), Some(table)) = (self.types.get_mut(name), tables.last_mut())
                && wanted.column(name, column)
            {
                types.push(Type::named(row.try_get(2)?));
                table.headers.push(column.into());
            }
        }
        for row in self.client.query(KEYS, &[])? {
            let (name, columns, to): (&str, _, _) =
                (row.try_get(0)?, row.try_get(2)?, row.try_get(3)?);
            match (
                tables.iter_mut().find(|table| table.name == name),
                row.try_get(1)?,
            ) {
                (Some(child), Some(table)) => {
                    child.references.push(ForeignKey { columns, table, to })
                }
                (Some(table), None) => table.key = columns,
                (None, _) => {}
            }
        }
        tables.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(tables)
    }
}

impl Engine for Postgres {
    fn catalogue(&mut self, wanted: Wanted<'_>) -> Result<Vec<RawTable>> {
        let tables = self
            .tables(wanted)
            .map_err(|error| fault(&self.place, &error))?;
        if tables.is_empty() && !matches!(wanted, Wanted::Only(_)) {
            let cause = "this user can read no table on the search path; for another schema, add \
                         ?options=-csearch_path%3DNAME to the URL";
            return Err(Error::at(&self.place, cause));
        }
        Ok(tables)
    }

    fn count(&mut self, table: &RawTable) -> Result<usize> {
        let sql = format!("SELECT count(*) FROM {}", identifier(&table.name));
        let count = self
            .client
            .query_one(&sql, &[])
            .and_then(|row| row.try_get::<_, i64>(0));
        Ok(count.map_err(|error| fault(&table.origin.place, &error))? as usize)
    }

    fn scan(
        &mut self,
        table: &RawTable,
        columns: &[usize],
        filters: &[Among<'_>],
        visit: &mut Visitor<'_>,
    ) -> Result<()> {
        let fault = |error| fault(&table.origin.place, &error);
        let (types, name) = (&self.types[&table.name], |c: usize| {
            identifier(&table.headers[c])
        });
        let selected: Vec<_> = columns
            .iter()
            .map(|&c| types[c].selected(name(c)))
            .collect();
        let tests = filters
            .iter()
            .map(|f| types[f.column].test(name(f.column), f));
        let tests: Vec<_> = tests.chain(["true".into()]).collect();
        let declare = format!(
            "DECLARE scan NO SCROLL CURSOR FOR SELECT {} FROM {} WHERE {}",
            selected.join(", "),
            identifier(&table.name),
            tests.join(" AND ")
        );
        self.client.batch_execute(&declare).map_err(fault)?;
        let rows = BATCH / (columns.len() + 4);
        let (fetch, mut fetched) = (format!("FETCH {rows} FROM scan"), rows);
        'scan: while std::mem::take(&mut fetched) == rows {
            let batch = self.client.simple_query(&fetch).map_err(fault)?;
            let mut values = Vec::with_capacity(columns.len());
            for message in &batch {
                let SimpleQueryMessage::Row(row) = message else {
                    continue;
                };
                values.clear();
                for (at, &column) in columns.iter().enumerate() {
                    let cell = row.try_get(at).map_err(fault)?;
                    values.push(cell.map_or(Value::Null, |text| types[column].read(text)));
                }
                if visit(&values).is_break() {
                    break 'scan;
                }
                fetched += 1;
            }
        }
        self.client.batch_execute("CLOSE scan").map_err(fault)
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

impl Type {
    fn named(name: &str) -> Self {
        match name {
            "int2" | "int4" | "int8" => Self::Whole,
            "float4" | "float8" | "numeric" => Self::Number,
            "date" | "timestamp" | "timestamptz" => Self::Time,
            "bool" => Self::Truth,
            "bytea" => Self::Bytes,
            "uuid" => Self::Uuid,
            _ => Self::Text,
        }
    }

    fn selected(self, column: String) -> String {
        match self {
            Self::Truth => format!("{column}::text"),
            Self::Bytes => {
                format!("CASE WHEN length({column}) <= 32 THEN upper(encode({column}, 'hex')) END")
            }
            _ => column,
        }
    }

    fn read(self, text: &str) -> Value<'_> {
        match self {
            // Longer whole numbers stay text, where they lose no digit.
            Self::Whole | Self::Number if text.bytes().all(|b| b.is_ascii_digit() || b == b'-') => {
                number::integer(text).map_or(Value::Text(text), Value::Whole)
            }
            Self::Number => text.parse().map_or(Value::Text(text), Value::Real),
            Self::Time if text.ends_with("infinity") => Value::Null,
            Self::Time => time::parse(text, false).map_or(Value::Text(text), Value::Time),
            _ => Value::Text(text),
        }
    }

    /// A test in the column's own type, so that its index serves.
    fn test(self, column: String, filter: &Among<'_>) -> String {
        let is_uuid = |value: &str| {
            let fits = |(at, c): (usize, char)| match at {
                8 | 13 | 18 | 23 => c == '-',
                _ => c.is_ascii_hexdigit(),
            };
            value.len() == 36 && value.char_indices().all(fits)
        };
        let (column, name, fits): (_, _, &dyn Fn(&str) -> bool) = match self {
            Self::Whole => (column, "int8", &|value| number::integer(value).is_some()),
            Self::Number => (column, "numeric", &|value| {
                value.parse::<f64>().is_ok_and(f64::is_finite)
            }),
            Self::Uuid => (column, "uuid", &is_uuid),
            Self::Text if filter.is_exact => (format!("{column}::text"), "text", &|_| true),
            Self::Text => (format!("btrim({column}::text)"), "text", &|_| true),
            Self::Bytes => (self.selected(column), "text", &|_| true),
            Self::Time | Self::Truth => return "true".into(),
        };
        let mut items = Vec::new();
        for value in filter.values.iter().filter(|value| fits(value)) {
            items.push(format!(
                "\"{}\"",
                value.replace('\\', "\\\\").replace('"', "\\\"")
            ));
            if self == Self::Text && number::integer(value).is_some() {
                items.push(format!("{value}.0"));
            }
        }
        let list = items.join(",").replace('\'', "''");
        format!("{column} IN (SELECT unnest('{{{list}}}'::{name}[]))")
    }
}
