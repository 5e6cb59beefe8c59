//! How data was read: at length, and in the short form that a fit shows.

use relsep_core::{Database, Examples, Table};
use relsep_io::{Dataset, Finding, Role};
use relsep_workflow::Inspection;
use serde_json::{Value, json};

use crate::question::Asked;
use crate::words::{counted, grouped, visible};
use crate::{Look, Report, validation};

impl Report for Inspection {
    fn text(&self, look: Look) -> String {
        as_text(&self.data, look)
    }

    fn json(&self) -> Value {
        as_json(&self.data, &self.leaks)
    }
}

/// The rows of a table; of a link table, the different ones that join.
fn rows(db: &Database, table: &Table) -> usize {
    match db.sort(&table.name) {
        Some(sort) => sort.elements().len(),
        None => (db.relation(&table.name, table.references.len())).map_or(0, |r| r.tuples().len()),
    }
}

/// `8 tables, 53,232 rows`.
fn size(db: &Database) -> String {
    let tables = &db.schema().tables;
    if db.schema().is_facts() {
        let facts = db.relations().iter().map(|r| r.tuples().len()).sum();
        let relations = counted(db.relations().len(), "relation");
        return format!(
            "{relations}, {}, {}",
            counted(facts, "fact"),
            counted(db.size(), "constant")
        );
    }
    let rows = tables.iter().map(|table| rows(db, table)).sum();
    format!(
        "{}, {}",
        counted(tables.len(), "table"),
        counted(rows, "row")
    )
}

fn findings<'a>(data: &'a Dataset, table: &'a Table) -> impl Iterator<Item = &'a Finding> {
    data.findings().iter().filter(|f| f.table == table.name)
}

fn columns(finding: &Finding) -> String {
    visible(&finding.columns.join("+")).into()
}

/// A line for each table with its keys and time, and the columns that no feature may use.
pub fn summary(data: &Dataset, look: Look) -> String {
    let db = data.database();
    let is_structure = |f: &&Finding| matches!(f.role, Role::Key | Role::Reference | Role::RowTime);
    let is_inferred = data
        .findings()
        .iter()
        .filter(is_structure)
        .any(|f| f.inferred);
    let line = |table: &Table| {
        let part = |finding: &Finding| {
            let name = columns(finding);
            Some(match (finding.role, &finding.parent) {
                (Role::Key, _) => format!("key {name}"),
                (Role::Reference, Some(parent)) => format!("{name} -> {}", visible(parent)),
                (Role::RowTime, _) => format!("time {name}"),
                (Role::Inherited, Some(parent)) if !db.schema().entities.contains(parent) => {
                    format!("time of {}", visible(parent))
                }
                _ => return None,
            })
        };
        let mut parts: Vec<_> = findings(data, table).filter_map(part).collect();
        parts.extend(
            table
                .values_of
                .as_ref()
                .map(|name| format!("the values of {}", visible(&name.to_string()))),
        );
        let delayed: Vec<_> = findings(data, table)
            .filter(|f| f.known_at.is_some())
            .map(columns)
            .collect();
        parts.extend((!delayed.is_empty()).then(|| format!("delayed {}", delayed.join(", "))));
        let left_out = findings(data, table).filter(|f| f.role == Role::LeftOut && f.inferred);
        let left_out: Vec<_> = left_out.map(columns).collect();
        parts.extend((!left_out.is_empty()).then(|| format!("left out {}", left_out.join(", "))));
        vec![
            visible(&table.name).into(),
            grouped(rows(db, table)),
            parts.join("; "),
        ]
    };
    let lines: Vec<_> = db.schema().tables.iter().map(line).collect();
    let note = match is_inferred {
        true => ", and inferred this (`relsep inspect` gives the reasons)",
        false => "",
    };
    let remarks =
        Asked::of_data(data).map_or(String::new(), |asked| look.paragraph(&asked.remarks()));
    format!(
        "Read {}{note}\n{}{remarks}",
        size(db),
        look.table(&lines, "<>")
    )
}

/// What the `examples` of `data` are of, and how many there are.
pub fn task(data: &Dataset, examples: &Examples, look: Look) -> String {
    match Asked::of_data(data) {
        Some(asked) => asked.title(
            &validation::examples(examples.classes(), &validation::sizes(examples)),
            look,
        ),
        None => format!(
            "Task: {}\n",
            validation::subject_of(data.database().schema(), examples, look)
        ),
    }
}

fn role(finding: &Finding, look: Look) -> String {
    match (finding.role, &finding.parent) {
        (Role::Key, _) => look.style("key").bold().to_string(),
        (Role::Inherited, _) => look.style("row time").magenta().to_string(),
        (_, Some(parent)) => look
            .style(format!("-> {}", visible(parent)))
            .cyan()
            .to_string(),
        (Role::Target, _) => look.style("target").green().bold().to_string(),
        (Role::RowTime, _) => look.style("row time").magenta().to_string(),
        (Role::Number, _) => "number".into(),
        (Role::Category, _) => "category".into(),
        (Role::Text, _) => "text".into(),
        (Role::Time, _) => "time".into(),
        _ => look.style("left out").yellow().to_string(),
    }
}

fn reason(finding: &Finding) -> String {
    let delay = finding.known_at.as_ref().filter(|_| !finding.inferred);
    let delay = delay.map_or(String::new(), |time| {
        format!(" to be null until {time} has passed")
    });
    let overrule = finding
        .overrule
        .as_ref()
        .map_or(String::new(), |entry| format!(" [{entry}]"));
    visible(&format!("{}{delay}{overrule}", finding.reason)).into()
}

fn as_text(data: &Dataset, look: Look) -> String {
    let db = data.database();
    let mut out = format!("{}\n", size(db));
    for table in &db.schema().tables {
        let (name, rows) = (visible(&table.name), counted(rows(db, table), "row"));
        let link = if table.link { ", a link table" } else { "" };
        let line = |f: &Finding| vec![columns(f), role(f, look), reason(f)];
        let lines: Vec<_> = findings(data, table).map(line).collect();
        out += &format!(
            "\n{}: {rows}{link}\n{}",
            look.style(name).bold(),
            look.table(&lines, "<<")
        );
    }
    if db.schema().is_facts() {
        out += &format!("\n{}", crate::facts::relations(data, look));
    }
    if !data.views().is_empty() {
        let views = visible(&data.views().join(", ")).into_owned();
        out += &format!("\nNot read unless the task or a schema file names them: {views}\n");
    }
    if let Ok(examples) = data.examples() {
        out += &format!("\n{}", task(data, examples, look));
        out.extend(Asked::of_data(data).map(|asked| look.paragraph(&asked.remarks())));
    }
    out.extend(validation::sight(db.schema()).map(|sight| sight + "\n"));
    let calendar = db.schema().clock.iter().flat_map(|clock| &clock.calendar);
    let calendar: Vec<_> = calendar.map(|part| part.name()).collect();
    if !calendar.is_empty() {
        out += &format!(
            "Features may test the cutoff's {} [ignore = [\"cutoff\"], at the top].\n",
            calendar.join(" and ")
        );
    }
    if let Some(group) = data.group() {
        out += &format!(
            "Examples form groups by {} [group = \"none\", at the top].\n",
            visible(group)
        );
    }
    if data.findings().iter().any(|f| f.overrule.is_some())
        || data.group().is_some()
        || !calendar.is_empty()
    {
        out += "To decide otherwise, write what is in brackets in a schema file, under [tables.NAME].\n";
    }
    out
}

fn as_json(data: &Dataset, leaks: &[String]) -> Value {
    let db = data.database();
    let tables = db.schema().tables.iter().map(|table| {
        let mut object = json!(table);
        object["rows"] = rows(db, table).into();
        object
    });
    let classes = data.examples().ok().map(|examples| {
        let sizes = examples.classes().iter().zip(examples.class_sizes());
        let class = |(name, size)| json!({ "name": name, "examples": size });
        sizes.map(class).collect::<Value>()
    });
    let mut result = json!({
        "tables": tables.collect::<Value>(),
        "relations": crate::facts::relations_json(data),
        "target": db.schema().target.as_ref().map(ToString::to_string),
        "cutoff": db.schema().cutoff.as_ref().map(ToString::to_string),
        "clock": db.schema().clock,
        "group": data.group(),
        "classes": classes,
        "views": data.views(),
        "findings": data.findings(),
        "warnings": ([data.warnings(), leaks].concat()),
    });
    if let Some(asked) = Asked::of_data(data) {
        result["question"] = asked.json();
    }
    result
}
