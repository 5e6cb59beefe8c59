//! The tables and their keys, drawn in columns by their distance from the entities.

use relsep_core::{Database, Schema, Table};

use super::markup::{Html, all, html};
use super::subject::Subject;
use crate::words::{counted, grouped};

const WIDTH: usize = 164;
const HEIGHT: usize = 46;
const GAP_ACROSS: usize = 84;
const GAP_DOWN: usize = 16;
/// The most letters of a name that fit in a box.
const LETTERS: usize = 18;

pub(super) fn section(subject: Subject) -> Html {
    let (db, schema) = (subject.db, subject.db.schema());
    if schema.is_facts() {
        return relations(db);
    }
    let used = subject.model.inputs();
    let row = |table: &Table| {
        let references = table.references.iter();
        let references =
            references.map(|key| html!("<div>{} → {}</div>", key.columns.join("+"), key.table));
        let columns = used
            .table(&table.name)
            .into_iter()
            .flat_map(|table| &table.columns);
        let columns: Vec<_> = columns.map(|column| &*column.name).collect();
        html!(
            "<tr><th scope=\"row\">{}</th><td data-name=\"Key\">{}</td>\
             <td data-name=\"References\">{}</td><td data-name=\"Dated by\">{}</td>\
             <td data-name=\"Columns read\">{}</td></tr>\n",
            table.name,
            table.key.join(" + "),
            all(references),
            table
                .time
                .as_deref()
                .filter(|_| schema.is_timed())
                .unwrap_or_default(),
            columns.join(", "),
        )
    };
    html!(
        "<p>An arrow goes from a table to the one that it refers to. The entities are in the \
         filled box, and the scorecard does not read the dashed ones.\
         <span class=\"narrow\"> The drawing scrolls sideways.</span></p>\n\
         <div class=\"scroll\">{}</div>\n<div class=\"scroll\"><table class=\"keys\"><tr><th>Table</th>\
         <th>Key</th><th>References</th><th>Dated by</th><th>Columns read</th></tr>\n{}</table></div>\n",
        diagram(db, &used),
        all(schema.tables.iter().map(row)),
    )
}

fn relations(db: &Database) -> Html {
    let row = |relation: &relsep_core::Relation| {
        let facts = grouped(relation.tuples().len());
        html!(
            "<tr><th scope=\"row\">{}/{}</th><td>{}</td></tr>\n",
            relation.name(),
            relation.arity(),
            facts
        )
    };
    html!(
        "<p>Facts about {}.</p>\n<table><tr><th>Relation</th><th>Facts</th></tr>\n{}</table>\n",
        counted(db.size(), "constant"),
        all(db.relations().iter().map(row)),
    )
}

/// The tables at each distance from the entities, and last those that nothing leads to.
fn layers(schema: &Schema) -> Vec<Vec<&Table>> {
    let refers =
        |child: &Table, to: &Table| child.references.iter().any(|key| key.table == to.name);
    let (mut layer, mut rest): (Vec<_>, Vec<_>) =
        (schema.tables.iter()).partition(|table| schema.entities.contains(&table.name));
    let mut layers = Vec::new();
    while !layer.is_empty() {
        let mut next = Vec::new();
        for &near in &layer {
            next.extend(rest.extract_if(.., |far| refers(near, far) || refers(far, near)));
        }
        layers.push(std::mem::replace(&mut layer, next));
    }
    layers.extend((!rest.is_empty()).then_some(rest));
    layers
}

fn diagram(db: &Database, used: &Schema) -> Html {
    let layers = layers(db.schema());
    let tallest = layers.iter().map(Vec::len).max().unwrap_or(1);
    let mut boxes = Vec::new();
    for (column, layer) in layers.iter().enumerate() {
        for (row, &table) in layer.iter().enumerate() {
            let y = (2 * row + tallest - layer.len()) * (HEIGHT + GAP_DOWN) / 2;
            boxes.push((table, 2 + column * (WIDTH + GAP_ACROSS), 2 + y));
        }
    }
    let mut marks = Vec::new();
    for &(table, x, y) in &boxes {
        for key in &table.references {
            let twins = table
                .references
                .iter()
                .filter(|other| other.table == key.table);
            let earlier = twins.clone().take_while(|other| *other != key).count();
            // Keys to the same table run side by side.
            let offset = HEIGHT * (earlier + 1) / (twins.count() + 1);
            let parent = boxes.iter().find(|(other, ..)| other.name == key.table);
            marks.extend(parent.map(|&(_, to_x, to_y)| {
                html!(
                    "<path class=\"arrow\" d=\"{}\" marker-end=\"url(#head)\"><title>{}.{}</title></path>",
                    arrow((x, y + offset), (to_x, to_y + offset)),
                    table.name,
                    key.columns.join("+"),
                )
            }));
        }
    }
    marks.extend(
        boxes
            .iter()
            .map(|&(table, x, y)| table_box(db, used, table, (x, y))),
    );
    html!(
        "<svg class=\"schema\" viewBox=\"0 0 {0} {1}\" style=\"--width:{0}px\" role=\"img\" aria-label=\"The tables and their keys\">\
         <marker id=\"head\" viewBox=\"0 0 8 8\" refX=\"8\" refY=\"4\" markerWidth=\"7\" markerHeight=\"7\" orient=\"auto\">\
         <path d=\"M0 0L8 4L0 8z\"/></marker>{2}</svg>",
        layers.len() * (WIDTH + GAP_ACROSS) - GAP_ACROSS / 3,
        tallest * (HEIGHT + GAP_DOWN) - GAP_DOWN + 4,
        all(marks),
    )
}

/// A curve between points on the left sides of two boxes, which leaves by the sides that face.
fn arrow((x, y): (usize, usize), (to_x, to_y): (usize, usize)) -> String {
    if x == to_x {
        let (side, bulge) = (x + WIDTH, x + WIDTH + GAP_ACROSS * 3 / 5);
        let apart = if y == to_y { HEIGHT / 8 } else { 0 };
        let (y, to_y) = (y - apart.min(y), to_y + apart);
        return format!("M{side} {y}C{bulge} {y} {bulge} {to_y} {side} {to_y}");
    }
    let (x, to_x) = if x < to_x {
        (x + WIDTH, to_x)
    } else {
        (x, to_x + WIDTH)
    };
    let middle = (x + to_x) / 2;
    format!("M{x} {y}C{middle} {y} {middle} {to_y} {to_x} {to_y}")
}

fn table_box(db: &Database, used: &Schema, table: &Table, (x, y): (usize, usize)) -> Html {
    let name = &table.name;
    let class = match used.table(name) {
        _ if db.schema().entities.contains(name) => "entity",
        Some(_) => "used",
        None => "unused",
    };
    let links = || Some(db.relation(name, table.references.len())?.tuples().len());
    let rows = db
        .sort(name)
        .map(|sort| sort.elements().len())
        .or_else(links);
    let short = match name.chars().count() > LETTERS {
        true => name.chars().take(LETTERS - 1).chain(['…']).collect(),
        false => name.clone(),
    };
    html!(
        "<g class=\"{}\" transform=\"translate({} {})\"><title>{}</title><rect width=\"{}\" height=\"{}\" rx=\"6\"/>\
         <text x=\"10\" y=\"20\">{}</text><text class=\"rows\" x=\"10\" y=\"36\">{}</text></g>",
        class,
        x,
        y,
        name,
        WIDTH,
        HEIGHT,
        short,
        counted(rows.unwrap_or(0), if table.link { "link" } else { "row" }),
    )
}
