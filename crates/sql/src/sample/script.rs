//! A plan for a sample, spelled out.

use relsep_core::{Schema, Table};

use super::plan::{Link, Step, Way, plan};
use crate::Dialect::{self, Postgres, Spark, Sqlite};
use crate::cells::plain;
use crate::error::Result;
use crate::spelling::comment;

/// How to cut out a sample.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sampling {
    /// The engine that will run the statements.
    pub dialect: Dialect,
    /// The number of entities.
    pub size: usize,
    /// Chooses them.
    pub seed: u64,
    /// The new schema that gets the tables. In SQLite it is a file of that name, with `.db`.
    pub into: String,
    /// Trusts the engine to compare keys. The statements are then shorter and faster.
    pub typed: bool,
    /// The most times that a table is made, where keys form a circle.
    pub rounds: usize,
}

impl Sampling {
    /// So many entities, into the schema `sample`, in up to three rounds.
    pub fn new(dialect: Dialect, size: usize) -> Self {
        Self {
            dialect,
            size,
            seed: 0,
            into: "sample".into(),
            typed: false,
            rounds: 3,
        }
    }
}

/// Statements that copy some entities of `schema` to a new schema, with the parents of each row and
/// its children by every key that is no [hub](relsep_core::Reference::hub). They change no table
/// that exists. Each ends with a semicolon and a line break.
///
/// If keys form a circle, one of them fails unless the rounds have found all those rows.
pub fn sample(schema: &Schema, sampling: &Sampling) -> Result<String> {
    let (plan, dialect) = (plan(schema, sampling.rounds)?, sampling.dialect);
    let into = dialect.name(&sampling.into)?;
    let mut script = Script {
        schema,
        sampling,
        latest: vec![String::new(); schema.tables.len()],
    };
    let mut text = comment(&format!(
        "Written by relsep for {dialect}. It copies {} entities of {}, and the rows that their measures can read, to {}.",
        sampling.size, schema.entities[0], sampling.into
    ));
    text += &match dialect {
        Sqlite => format!(
            "ATTACH {} AS {into};\n",
            dialect.text(&format!("{}.db", sampling.into))?
        ),
        // A list of keys that outgrows `work_mem` is searched once for each row.
        Postgres => format!(
            "BEGIN ISOLATION LEVEL REPEATABLE READ;\nSET LOCAL work_mem = '256MB';\nCREATE SCHEMA {into};\n"
        ),
        _ => format!("CREATE SCHEMA {into};\n"),
    };
    let using = if dialect == Spark {
        " USING parquet"
    } else {
        ""
    };
    let mut drafts = Vec::new();
    for (at, step) in plan.steps.iter().enumerate() {
        let table = &schema.tables[step.table];
        let is_redone = plan.steps[at + 1..]
            .iter()
            .any(|later| later.table == step.table);
        let is_draft = is_redone || table.values_of.is_some();
        let name = match is_draft {
            true => format!("{into}.relsep_step_{}", at + 1),
            false => format!("{into}.{}", dialect.name(&table.name)?),
        };
        text += &format!(
            "\nCREATE TABLE {name}{using} AS\nSELECT * {};\n",
            script.rows(step)?
        );
        if dialect == Postgres {
            text += &format!("ANALYZE {name};\n");
        }
        drafts.extend(is_draft.then(|| name.clone()));
        script.latest[step.table] = name;
    }
    for (table, _) in schema
        .tables
        .iter()
        .zip(&script.latest)
        .filter(|it| it.1.is_empty())
    {
        let name = dialect.name(&table.name)?;
        text += &format!("\n{}", comment("No measure can read this table."));
        text +=
            &format!("CREATE TABLE {into}.{name}{using} AS\nSELECT * FROM {name} WHERE 1 = 0;\n");
    }
    text += &script.check(&plan.due)?;
    text.extend(drafts.iter().map(|name| format!("DROP TABLE {name};\n")));
    Ok(text + if dialect == Postgres { "COMMIT;\n" } else { "" })
}

struct Script<'a> {
    schema: &'a Schema,
    sampling: &'a Sampling,
    /// For each table, the name of its latest copy.
    latest: Vec<String>,
}

impl Script<'_> {
    /// The `FROM` and `WHERE` of a step.
    fn rows(&self, step: &Step) -> Result<String> {
        let (tables, table) = (&self.schema.tables, &self.schema.tables[step.table]);
        let foreign = |link: Link| &tables[link.child].references[link.key].columns;
        let copied = |t: usize, columns: &[String]| -> Result<String> {
            let keys = self.keys("s", columns)?.join(", ");
            Ok(format!("SELECT {keys} FROM {} AS s", self.latest[t]))
        };
        let test = |way: &Way| {
            let (own, among) = match *way {
                Way::Chosen => (&table.key, self.chosen(table)?),
                Way::Down(link) => (
                    foreign(link),
                    copied(link.parent, &tables[link.parent].key)?,
                ),
                Way::Up(link) => (&table.key, copied(link.child, foreign(link))?),
            };
            Ok(match &self.keys("t", own)?[..] {
                [only] => format!("{only} IN ({among})"),
                parts => format!("({}) IN ({among})", parts.join(", ")),
            })
        };
        let tests = step.ways.iter().map(test).collect::<Result<Vec<_>>>()?;
        Ok(format!(
            "FROM {} AS t\nWHERE {}",
            self.source(table)?,
            tests.join("\n  OR ")
        ))
    }

    fn source(&self, table: &Table) -> Result<String> {
        let dialect = self.sampling.dialect;
        let Some(name) = &table.values_of else {
            return dialect.name(&table.name);
        };
        let (column, table) = (dialect.name(&name.column)?, dialect.name(&name.table)?);
        Ok(format!("(SELECT DISTINCT {column} FROM {table})"))
    }

    /// Those columns of the table with that alias, as they are compared.
    fn keys(&self, alias: &str, columns: &[String]) -> Result<Vec<String>> {
        let Sampling { dialect, typed, .. } = *self.sampling;
        let key = |column: &String| {
            let raw = format!("{alias}.{}", dialect.name(column)?);
            Ok(if typed {
                raw
            } else {
                plain::key(&raw, dialect)
            })
        };
        columns.iter().map(key).collect()
    }

    /// The keys of the chosen entities. A hash picks the same, however often an engine works it out.
    fn chosen(&self, table: &Table) -> Result<String> {
        /// Its square still fits in 64 bits.
        const PRIME: u64 = (1 << 31) - 1;
        let Sampling {
            dialect,
            size,
            seed,
            ..
        } = *self.sampling;
        let parts = Vec::from_iter((1..=table.key.len()).map(|part| format!("k{part}")));
        let (keys, list) = (self.keys("s", &table.key)?, parts.join(", "));
        let named = Vec::from_iter(
            keys.iter()
                .zip(&parts)
                .map(|(key, part)| format!("{key} AS {part}")),
        );
        let label = Vec::from_iter(self.schema.target.iter().map(|it| it.column.clone()));
        let needed = keys.iter().cloned().chain(self.keys("s", &label)?);
        let mut ids = format!(
            "SELECT {} FROM {} AS s WHERE {}",
            named.join(", "),
            self.source(table)?,
            Vec::from_iter(needed.map(|it| it + " IS NOT NULL")).join(" AND ")
        );
        let rank = if dialect == Sqlite {
            // It has no hash function, so the places of the keys are shuffled.
            let start = seed % PRIME * 48_271 % PRIME;
            let place =
                format!("(ROW_NUMBER() OVER (ORDER BY {list}) * 1103515245 + {start}) % {PRIME}");
            ids = format!("SELECT *, {place} AS n\n    FROM ({ids})");
            format!("n * n % {PRIME}")
        } else {
            let texts = parts
                .iter()
                .map(|it| format!(" || '|' || CAST({it} AS {})", dialect.string()));
            format!("md5('{seed}'{})", String::from_iter(texts))
        };
        // Spark takes no larger limit.
        let size = size.min(i32::MAX as usize);
        Ok(format!(
            "\n  SELECT {list} FROM ({ids}) AS ids\n  ORDER BY {rank}, {list} LIMIT {size}"
        ))
    }

    /// The statement that fails if a step that is `due` would add rows.
    fn check(&self, due: &[Step]) -> Result<String> {
        if due.is_empty() {
            return Ok(String::new());
        }
        let lacking = |step: &Step| {
            let (all, copy) = (self.rows(step)?, &self.latest[step.table]);
            Ok(format!(
                "(SELECT COUNT(*) {all}) - (SELECT COUNT(*) FROM {copy})"
            ))
        };
        let lacking = due.iter().map(lacking).collect::<Result<Vec<_>>>()?;
        let what = "a whole sample (raise --rounds, or leave a reference out), as rows are missing";
        let dialect = self.sampling.dialect;
        let failure = plain::failure(what, &format!("CAST(n AS {})", dialect.string()), dialect);
        Ok(format!(
            "\n{}SELECT CASE WHEN n > 0 THEN {failure} ELSE 0 END AS missing\nFROM (SELECT {} AS n) AS counted;\n\n",
            comment("Keys form a circle, so this fails if another round would find more rows."),
            lacking.join("\n+ ")
        ))
    }
}
