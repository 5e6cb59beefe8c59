//! A schema file that spells out how some data was read, for a person to edit.

use std::path::Path;

use relsep_core::Table;
use toml_edit::{Array, DocumentMut, InlineTable, Item, Value};

use crate::error::{Error, Result};
use crate::schema_file::{Missing, MissingEntry, TableEntry, VERSION};
use crate::{Dataset, Finding, Role, limits, names, text};

impl Dataset {
    /// A schema file that declares all that was declared or inferred, for a person to edit.
    /// What a cutoff hides is not declared, as it is worked out anew from the data.
    pub fn schema_file(&self) -> String {
        self.complete(DocumentMut::new())
    }

    /// The schema file `old`, with its comments and its order, and with all entries that it lacks.
    /// The data should have been read with it.
    pub fn schema_file_over(&self, old: impl AsRef<Path>) -> Result<String> {
        let text = text::read(old.as_ref(), limits::SCHEMA_BYTES)?;
        Ok(self.complete(
            text.parse()
                .map_err(|error| Error::file(old.as_ref(), error))?,
        ))
    }

    fn complete(&self, mut file: DocumentMut) -> String {
        let (schema, declared) = (self.database.schema(), &self.declared);
        let binary = self
            .examples
            .iter()
            .find(|examples| examples.classes().len() == 2);
        let word =
            |value: Result<toml::Value, toml::ser::Error>| Some(value.ok()?.as_str()?.to_owned());
        let task = [
            ("target", schema.target.as_ref().map(ToString::to_string)),
            (
                "positive",
                match declared.predict {
                    Some(_) => declared.positive.clone(),
                    None if self.examples.is_err() => declared.positive.clone(),
                    None => binary.map(|examples| examples.classes()[1].clone()),
                },
            ),
            (
                "cutoff",
                schema
                    .cutoff
                    .as_ref()
                    .filter(|_| declared.predict.is_none())
                    .map(ToString::to_string)
                    .or(declared.cutoff.clone()),
            ),
            ("within", declared.within.clone()),
            ("group", declared.group.clone()),
            ("loss", word(toml::Value::try_from(declared.loss))),
            ("weight", declared.weight.clone()),
            ("flag", declared.flag.clone()),
            ("cost", declared.cost.clone()),
            ("unit", declared.unit.clone()),
            ("dates", word(toml::Value::try_from(declared.dates))),
            ("decimal", word(toml::Value::try_from(declared.decimal))),
            ("encoding", word(toml::Value::try_from(declared.encoding))),
        ];
        set(&mut file["version"], i64::from(VERSION).into());
        if declared.closed_world {
            set(&mut file["closed_world"], true.into());
        }
        let question = [("for", &declared.entity)]
            .into_iter()
            .chain(declared.asking());
        let task = Vec::from_iter(
            question
                .map(|(name, value)| (name, value.clone()))
                .chain(task),
        );
        // What the options have overruled would contradict them.
        for (name, _) in task.iter().filter(|it| it.1.is_none()) {
            let is_rival = match declared.predict {
                Some(_) => [
                    "target", "cutoff", "positive", "weight", "loss", "at", "every",
                ]
                .contains(name),
                None => {
                    declared.target.is_some()
                        && (*name == "for" || declared.asking().iter().any(|it| it.0 == *name))
                }
            };
            if is_rival {
                file.remove(name);
            }
        }
        for (name, value) in task {
            value
                .into_iter()
                .for_each(|value| set(&mut file[name], value.into()));
        }
        if let Some(lines) = declared.max_lines {
            set(&mut file["max_lines"], (lines as i64).into());
        }
        let lists = [
            ("ignore", &declared.ignore),
            ("protect", &declared.protect),
            ("increasing", &declared.increasing),
            ("decreasing", &declared.decreasing),
        ];
        for (name, names) in lists.into_iter().filter(|it| !it.1.0.is_empty()) {
            file.entry(name).or_insert(list(&names.0).into());
        }
        if let Some(missing) = &declared.missing {
            file.entry("missing")
                .or_insert(missing_list(missing).into());
        }
        let section = || {
            let mut section = toml_edit::Table::new();
            section.set_implicit(true);
            Item::Table(section)
        };
        let tables = file.entry("tables").or_insert_with(section);
        for table in &schema.tables {
            let written = tables
                .as_table_like()
                .into_iter()
                .flat_map(|all| all.iter().map(|(name, _)| name));
            let written: Vec<String> = written.map(String::from).collect();
            let name = names::find(written.iter().map(String::as_str), &table.name)
                .map_or(&table.name, |at| &written[at]);
            let entry = tables[name].or_insert(section());
            for (name, value) in self.entries(table) {
                entry[name].or_insert(value.into());
            }
        }
        file.to_string()
    }

    fn entries(&self, table: &Table) -> Vec<(&'static str, Value)> {
        let declared = names::find(self.declared.tables.keys().map(String::as_str), &table.name);
        let none = TableEntry::default();
        let declared = declared
            .and_then(|at| self.declared.tables.values().nth(at))
            .unwrap_or(&none);
        let of_role = |role| {
            table
                .columns
                .iter()
                .filter(move |column| Role::of(column) == role)
                .map(|column| &column.name)
        };
        // To say that a table has no time would silence the errors that a cutoff may bring.
        let is_undated = self.database.schema().is_timed() && of_role(Role::Time).next().is_some();
        let time = table
            .time
            .clone()
            .or(declared.time.clone())
            .or(is_undated.then(String::new));

        let reference = |columns: &[String], parent: &str, hub: bool, dates: Option<bool>| {
            let mut entry = InlineTable::new();
            entry.extend([("columns", list(columns)), ("table", parent.into())]);
            entry.extend(
                hub.then_some(("hub", true))
                    .into_iter()
                    .chain(dates.map(|dates| ("dates", dates))),
            );
            Value::from(entry).decorated("\n    ", "")
        };
        let mut references = Array::new();
        match &declared.references {
            Some(keys) => keys.iter().for_each(|key| {
                references.push_formatted(reference(&key.columns.0, &key.table, key.hub, key.dates))
            }),
            None => table.references.iter().for_each(|key| {
                references.push_formatted(reference(&key.columns, &key.table, key.hub, None))
            }),
        }
        if !references.is_empty() {
            references.set_trailing_comma(true);
            references.set_trailing("\n");
        }
        let is_ignored =
            |f: &&Finding| f.table == table.name && f.role == Role::LeftOut && f.overrule.is_none();
        let ignored: Vec<&String> = self
            .findings
            .iter()
            .filter(is_ignored)
            .flat_map(|f| &f.columns)
            .collect();
        let has = |names: &[String], name: &String| {
            names
                .iter()
                .any(|own| names::folded(own) == names::folded(name))
        };
        // A type that was declared stays so, also where a cutoff leaves the column out.
        let typed = |role, listed: &[String]| -> Vec<String> {
            let found = of_role(role).filter(|name| !has(listed, name) && !ignored.contains(name));
            listed.iter().cloned().chain(found.cloned()).collect()
        };
        let lists = [
            (
                "categorical",
                typed(Role::Category, &declared.categorical.0),
            ),
            ("numeric", typed(Role::Number, &declared.numeric.0)),
            ("text", typed(Role::Text, &declared.text.0)),
            (
                "ignore",
                declared
                    .ignore
                    .0
                    .iter()
                    .chain(
                        ignored
                            .iter()
                            .copied()
                            .filter(|name| !has(&declared.ignore.0, name)),
                    )
                    .cloned()
                    .collect(),
            ),
            ("case_sensitive", declared.case_sensitive.0.clone()),
            ("known", declared.known.0.clone()),
        ];
        let mut entries = vec![("key", list(&table.key))];
        entries.extend(time.map(|time| ("time", time.into())));
        entries.extend(declared.unit.as_ref().map(|unit| ("unit", unit.into())));
        entries.push(("references", references.into()));
        entries.extend(
            lists
                .iter()
                .filter(|(_, names)| !names.is_empty())
                .map(|(name, names)| (*name, list(names))),
        );
        let missing = match &declared.missing {
            Some(MissingEntry::All(list)) => Some(missing_list(list)),
            Some(MissingEntry::ByColumn(lists)) => Some(
                lists
                    .iter()
                    .map(|(name, list)| (name, missing_list(list)))
                    .collect(),
            ),
            None => {
                let coded = table
                    .columns
                    .iter()
                    .filter(|column| !column.special.is_empty());
                let found =
                    coded.map(|c| (&c.name, Value::from_iter(c.special.iter().map(number))));
                let found = InlineTable::from_iter(found);
                (!found.is_empty() && self.declared.missing.is_none()).then(|| found.into())
            }
        };
        entries.extend(missing.map(|missing| ("missing", missing)));
        entries.extend(declared.name.as_ref().map(|name| ("name", name.into())));
        let names = InlineTable::from_iter(&declared.names);
        entries.extend((!names.is_empty()).then(|| ("names", names.into())));
        let known_at = InlineTable::from_iter(&declared.known_at);
        entries.extend((!known_at.is_empty()).then(|| ("known_at", known_at.into())));
        entries
    }
}

fn list(names: &[String]) -> Value {
    names.iter().collect()
}

fn missing_list(list: &[Missing]) -> Value {
    let value = |missing: &Missing| match missing {
        Missing::Number(code) => number(code),
        Missing::Word(word) => word.into(),
    };
    list.iter().map(value).collect()
}

fn number(&code: &f64) -> Value {
    match code as i64 {
        whole if whole as f64 == code => whole.into(),
        _ => code.into(),
    }
}

/// Gives an entry a value, and keeps the comment beside it.
fn set(entry: &mut Item, mut value: Value) {
    if let Some(old) = entry.as_value() {
        *value.decor_mut() = old.decor().clone();
    }
    *entry = value.into();
}
