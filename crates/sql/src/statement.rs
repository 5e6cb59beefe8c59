//! The `WITH` list: the user's tables, each read once, and the tables derived from them.

use std::collections::{HashMap, HashSet};

use crate::Dialect;
use crate::error::Result;
use crate::spelling::{MISSING, comment};

/// The common table expressions of one statement. Equal ones are written once.
#[derive(Debug)]
pub(crate) struct Statement {
    dialect: Dialect,
    /// In lower case, with the user's tables, which a namesake would hide.
    taken: HashSet<String>,
    sources: Vec<Source>,
    /// The name and the text of each derived table.
    derived: Vec<(String, String)>,
    by_body: HashMap<String, String>,
    /// For each table that is only the different values of a key, the user's table that has those.
    pub(crate) values_of: HashMap<String, String>,
}

/// The columns that are needed of one of the user's tables.
#[derive(Debug)]
struct Source {
    table: String,
    name: String,
    distinct: bool,
    /// Each expression with its name.
    columns: Vec<(String, String)>,
    /// The quoted names of the user's columns that they read.
    raw: Vec<String>,
    /// The text of each cell that they read, with its quoted name.
    texts: Vec<(String, String)>,
}

impl Source {
    /// The user's table, with the text of its cells worked out once.
    fn cells(&self, holder: &str, dialect: Dialect) -> Result<String> {
        let mut table = dialect.name(holder)?;
        if dialect == Dialect::Duckdb && self.raw.iter().any(|name| name.contains('.')) {
            // `outer.inner` may be a field of a struct.
            table = format!(
                "(SELECT UNNEST(\"whole row\", recursive := true, keep_parent_names := true) \
                 FROM {table} \"whole row\")"
            );
        }
        let is_read = |name: &str| self.columns.iter().any(|(value, _)| value.contains(name));
        let texts = self.texts.iter().filter(|(_, name)| is_read(name));
        let texts = Vec::from_iter(texts.map(|(text, name)| format!("{text} AS {name}")));
        if texts.is_empty() {
            return Ok(table);
        }
        let raw = self.raw.iter().map(|name| format!("{RAW}.{name}"));
        let raw = raw.filter(|cell| is_read(cell));
        let columns = Vec::from_iter(raw.chain(texts)).join(",\n");
        let columns: String = lines(&columns).map(|line| format!("    {line}")).collect();
        // Without an offset SQLite would copy each text into every place that needs it.
        let once = match dialect {
            Dialect::Sqlite => " LIMIT -1 OFFSET 0",
            _ => "",
        };
        Ok(format!(
            "(\n  SELECT\n{columns}\n  FROM {table} {RAW}{once}\n)"
        ))
    }
}

/// The alias of the user's table in the expression of a source column. A bare name will not do,
/// as SQLite reads a quoted name that it cannot find as a string.
const RAW: &str = "t";

impl Statement {
    pub(crate) fn new<'a>(dialect: Dialect, tables: impl Iterator<Item = &'a str>) -> Self {
        Self {
            dialect,
            taken: tables.map(str::to_lowercase).collect(),
            sources: Vec::new(),
            derived: Vec::new(),
            by_body: HashMap::new(),
            values_of: HashMap::new(),
        }
    }

    fn source_mut(&mut self, table: &str) -> &mut Source {
        let known = self.sources.iter().position(|s| s.table == table);
        let index = known.unwrap_or(self.sources.len());
        if known.is_none() {
            let name = self.fresh(&format!("{}_rows", plain(table)));
            self.sources.push(Source {
                table: table.into(),
                name,
                distinct: false,
                columns: Vec::new(),
                raw: Vec::new(),
                texts: Vec::new(),
            });
        }
        &mut self.sources[index]
    }

    /// The name under which the user's `table` is read.
    pub(crate) fn source(&mut self, table: &str) -> String {
        self.source_mut(table).name.clone()
    }

    /// The same for a table whose repeated rows count once.
    pub(crate) fn distinct_source(&mut self, table: &str) -> String {
        self.source_mut(table).distinct = true;
        self.source(table)
    }

    /// The quoted name of a column of the source of `table` that holds `expression`.
    pub(crate) fn column(&mut self, table: &str, hint: &str, expression: String) -> Result<String> {
        let dialect = self.dialect;
        let columns = &mut self.source_mut(table).columns;
        if let Some((_, name)) = columns.iter().find(|(known, _)| *known == expression) {
            return dialect.name(name);
        }
        let name = numbered(&plain(hint), |name| columns.iter().any(|(_, n)| n == name));
        columns.push((expression, name.clone()));
        dialect.name(&name)
    }

    /// A `column` of the user's `table`, for the expression of a source column.
    pub(crate) fn raw(&mut self, table: &str, column: &str) -> Result<String> {
        let name = self.dialect.name(column)?;
        let raw = &mut self.source_mut(table).raw;
        raw.extend((!raw.contains(&name)).then(|| name.clone()));
        Ok(format!("{RAW}.{name}"))
    }

    /// The same for the `text` of a cell, which is long and needed often.
    pub(crate) fn text(&mut self, table: &str, hint: &str, text: String) -> Result<String> {
        let dialect = self.dialect;
        let texts = &mut self.source_mut(table).texts;
        let known = texts.iter().position(|(known, _)| *known == text);
        let at = known.unwrap_or(texts.len());
        if known.is_none() {
            texts.push((text, dialect.name(&format!("{} #{}", plain(hint), at + 1))?));
        }
        Ok(format!("{RAW}.{}", texts[at].1))
    }

    fn fresh(&mut self, hint: &str) -> String {
        let name = numbered(hint, |name| self.taken.contains(name));
        self.taken.insert(name.clone());
        name
    }

    /// The name of a derived table with this body. `hint` is no keyword and needs no quotes.
    pub(crate) fn derive(&mut self, hint: &str, about: &str, body: String) -> String {
        match self.by_body.get(&body) {
            Some(name) => name.clone(),
            None => self.declare(hint, about, body),
        }
    }

    /// Like [`derive`](Self::derive), but the table always gets a name and comment of its own.
    pub(crate) fn declare(&mut self, hint: &str, about: &str, body: String) -> String {
        let name = self.reserve(hint);
        match self.by_body.get(&body) {
            Some(same) => self.define(&name, about, &format!("SELECT * FROM {same}")),
            None => self.define(&name, about, &body),
        }
        self.by_body.entry(body).or_insert_with(|| name.clone());
        name
    }

    /// A name and a place in the list for a table that will be [defined](Self::define) later.
    pub(crate) fn reserve(&mut self, hint: &str) -> String {
        let name = self.fresh(hint);
        self.derived.push((name.clone(), String::new()));
        name
    }

    pub(crate) fn define(&mut self, name: &str, about: &str, body: &str) {
        let body = self.taken_for_large(body);
        let text = comment(about) + &self.expression(name, &body);
        if let Some(slot) = self.derived.iter_mut().rfind(|slot| slot.0 == name) {
            slot.1 = text;
        }
    }

    /// SQLite expects few rows of a grouping or a window, and would scan them for each row of a join.
    /// A product with one row that it takes for a million makes it build an index.
    fn taken_for_large(&mut self, body: &str) -> String {
        let is_summed = body.contains("GROUP BY ") || body.contains(") OVER ");
        if self.dialect != Dialect::Sqlite || !is_summed {
            return body.into();
        }
        let one = self.constant(
            "one_row",
            "One row that SQLite takes for many, so that it indexes what is joined to it.",
            "SELECT 1 AS one UNION ALL SELECT 1 FROM sqlite_master WHERE 0".into(),
        );
        format!("SELECT g.* FROM (\n{body}\n) g CROSS JOIN {one}")
    }

    /// A table of the numbers from 1 to `count`, as `place`. A join with it repeats each row of a
    /// table, which a union would have to read that many times.
    pub(crate) fn places(&mut self, count: usize) -> String {
        let rest = (2..=count).map(|place| format!(" UNION ALL SELECT {place}"));
        let body = format!("SELECT 1 AS place{}", String::from_iter(rest));
        let about = format!("The numbers up to {count}.");
        self.constant(&format!("up_to_{count}"), &about, body)
    }

    /// A table that reads no other. It goes first, as a table with a reserved place may read it.
    fn constant(&mut self, hint: &str, about: &str, body: String) -> String {
        let known = self.derived.len();
        let name = self.derive(hint, about, body);
        let added = self.derived.len() - known;
        self.derived.rotate_right(added);
        name
    }

    fn expression(&self, name: &str, body: &str) -> String {
        // SQLite indexes a stored result as it needs, but scans an inlined one for each outer row.
        // It cannot tell the sizes of stored results, and left to order the joins it may take the
        // product of two. `CROSS JOIN` keeps the written order, in which each join follows a key.
        let (stored, in_order) = match self.dialect {
            Dialect::Sqlite => (" MATERIALIZED", "CROSS "),
            _ => ("", ""),
        };
        let line = |line: &str| match line.starts_with("JOIN ") {
            true => format!("  {in_order}{line}"),
            false => format!("  {line}"),
        };
        let body: String = lines(body).map(line).collect();
        format!("{name} AS{stored} (\n{body}\n)")
    }

    /// The whole statement, which ends in `select`.
    pub(crate) fn finish(self, about: &str, select: &str) -> Result<String> {
        let mut parts = Vec::new();
        for source in &self.sources {
            let mut columns = Vec::new();
            for (expression, name) in &source.columns {
                columns.push(format!("{expression} AS {}", self.dialect.name(name)?));
            }
            let holder = self.values_of.get(&source.table);
            let mut body = format!(
                "SELECT{}\n  {}\nFROM {} {RAW}",
                if source.distinct || holder.is_some() {
                    " DISTINCT"
                } else {
                    ""
                },
                columns.join(",\n  "),
                source.cells(holder.unwrap_or(&source.table), self.dialect)?,
            );
            if let (Some(_), [(_, key), ..]) = (holder, &source.columns[..]) {
                let key = self.dialect.name(key)?;
                let words = MISSING.iter().map(|word| self.dialect.text(word));
                let words = words.collect::<Result<Vec<_>>>()?.join(", ");
                body = format!(
                    "SELECT * FROM (\n{body}\n) v\nWHERE LOWER(CAST({key} AS {})) NOT IN ({words})",
                    self.dialect.string()
                );
            }
            parts.push(self.expression(&source.name, &body));
        }
        parts.extend(self.derived.into_iter().map(|(_, text)| text));
        let parts = parts.join(",\n\n");
        Ok(format!("{}WITH\n{parts}\n\n{select}\n", comment(about)))
    }
}

/// The lines of SQL. A line break inside a quoted name or value ends none, and a quote in a
/// comment opens nothing.
fn lines(sql: &str) -> impl Iterator<Item = &str> {
    let (mut quote, mut last) = (None, ' ');
    sql.split_inclusive(move |c| {
        match quote {
            None if (last, c) == ('-', '-') => quote = Some('\n'),
            None if matches!(c, '\'' | '"' | '`') => quote = Some(c),
            Some(open) if c == open => quote = None,
            _ => {}
        }
        last = c;
        quote.is_none() && c == '\n'
    })
}

/// A short name in lower-case ASCII that recalls `name` and starts with a letter.
pub(crate) fn plain(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let mut plain = words.join("_").to_ascii_lowercase();
    if !plain.starts_with(|c: char| c.is_ascii_alphabetic()) {
        plain.insert(0, 'x');
    }
    // PostgreSQL cuts names at 63 bytes, and suffixes are still to come.
    plain.truncate(36);
    plain
}

/// The `hint`, with a number if that is needed for a name that is not `taken`.
pub(crate) fn numbered(hint: &str, taken: impl Fn(&str) -> bool) -> String {
    let mut name = hint.to_owned();
    for number in 2.. {
        if !taken(&name) {
            break;
        }
        name = format!("{hint}_{number}");
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quote_in_a_comment_opens_nothing() {
        let all = Vec::from_iter(lines("-- it's\n'--\n'\nx"));
        assert_eq!(all, ["-- it's\n", "'--\n'\n", "x"]);
    }

    #[test]
    fn sqlite_keeps_the_order_of_joins_and_values_stay_whole() {
        let statement = Statement::new(Dialect::Sqlite, [].into_iter());
        assert_eq!(
            statement.expression("x", "SELECT 'a\nJOIN b'\nFROM a\nJOIN b ON 1 = 1"),
            "x AS MATERIALIZED (\n  SELECT 'a\nJOIN b'\n  FROM a\n  CROSS JOIN b ON 1 = 1\n)"
        );
    }
}
