//! Small random databases, both as relsep holds them and as the cells of their tables.

use std::collections::BTreeSet;

use fastrand::Rng;
use relsep_core::{
    Clock, Coding, Column, ColumnName, Database, Dating, Facts, Kind, NULL, Names, Period,
    Reference, Rows, Schema, Table, Time, Tuples, spell_time,
};

use crate::random_cells::{BLANK, Keys, SPECIAL, Style};

pub(crate) const HOUR: Time = 3_600_000;
/// Two hours before 2024-03-31, a night on which many zones change their clocks.
pub(crate) const EPOCH: Time = 1_711_843_200_000 - 2 * HOUR;
pub(crate) const CATEGORIES: [&str; 4] = ["O'Brien -- ${x}", "a\\b", "größe \"q\"", "plain"];
pub(crate) const NUMBERS: [f64; 5] = [-1.0, 0.0, 0.1, 0.2, 2.0];
pub(crate) const CODES: [&str; 4] = ["-3", "100", "2.5", "20000000"];
/// With a Kelvin sign, which is no `k`.
pub(crate) const TEXTS: [&str; 5] = [
    "It's OK,\nv2",
    "OKAY 007 é\u{1f600}",
    "größe_ok",
    "o\u{212a} -- V2x",
    "v2",
];
pub(crate) const CONSTANTS: [&str; 6] = ["c0", "it's 1", "1", "2.5", "-3", "10"];
pub(crate) const FACTS: [(&str, usize); 4] = [("red", 1), ("edge", 2), ("order", 2), ("among", 3)];

/// A table as a CSV file has it: an empty cell is null.
pub(crate) struct Sheet {
    pub(crate) name: String,
    pub(crate) header: Vec<String>,
    pub(crate) rows: Vec<Vec<String>>,
    /// The type to store each column as, unless the engine is to guess.
    pub(crate) types: Option<Vec<&'static str>>,
}

pub(crate) struct Data {
    pub(crate) db: Database,
    pub(crate) sheets: Vec<Sheet>,
    pub(crate) entities: Tuples,
}

impl Data {
    /// A row of a result: the id of an entity, these `cells`, and its cutoff if it has its own.
    pub(crate) fn row(
        &self,
        entity: usize,
        cells: impl IntoIterator<Item = String>,
    ) -> Vec<String> {
        let (tuple, cutoff) = self.entities.key(entity);
        [self.db.id(tuple)]
            .into_iter()
            .chain(cells)
            .chain(cutoff.map(spell_time))
            .collect()
    }
}

pub(crate) fn data(rng: &mut Rng) -> Data {
    let arity = if rng.u8(..4) == 0 { 2 } else { 1 };
    let style = Style::random(rng);
    let (db, mut sheets) = match rng.u8(..6) {
        0 => facts(rng),
        _ => tables(rng, arity, style),
    };
    let is_scored =
        |tuple: &[u32]| db.schema().clock.is_none() || db.cutoff(tuple) != Some(Time::MIN);
    let sort = |position: usize| match db.schema().entities.get(position) {
        Some(name) => db.sort(name).unwrap().elements(),
        None => 0..db.size() as u32,
    };
    if db.schema().needs_cutoffs() {
        let mut example = |_| {
            let tuple: Vec<u32> = (0..arity).map(|position| rng.u32(sort(position))).collect();
            (tuple, EPOCH + rng.i64(0..30) * HOUR)
        };
        let listed: BTreeSet<_> = (0..14).map(&mut example).collect();
        let cells = |(tuple, cutoff): &(Vec<u32>, Time)| {
            tuple
                .iter()
                .map(|&element| db.id(&[element]))
                .chain([spell_time(*cutoff)])
                .collect()
        };
        let mut sheet = listing("entity", arity, listed.iter().map(cells).collect());
        sheet.header.push("cutoff".into());
        sheets.push(sheet);
        let (tuples, cutoffs): (Vec<_>, _) = listed.into_iter().unzip();
        let entities = Tuples::new(arity, tuples.concat()).at(cutoffs);
        return Data {
            db,
            sheets,
            entities,
        };
    } else if arity == 1 && !db.schema().is_facts() {
        let entities = Tuples::new(
            1,
            sort(0).filter(|&element| is_scored(&[element])).collect(),
        );
        return Data {
            db,
            sheets,
            entities,
        };
    }
    let tuple = |_| (0..arity).map(|position| rng.u32(sort(position))).collect();
    let listed: Vec<Vec<u32>> = (0..12).map(tuple).collect();
    let ids = |tuple: &Vec<u32>| tuple.iter().map(|&element| db.id(&[element])).collect();
    sheets.push(listing("entity", arity, listed.iter().map(ids).collect()));
    let distinct = BTreeSet::from_iter(listed)
        .into_iter()
        .filter(|tuple| is_scored(tuple))
        .flatten()
        .collect();
    let entities = Tuples::new(arity, distinct);
    Data {
        db,
        sheets,
        entities,
    }
}

fn listing(name: &str, arity: usize, rows: Vec<Vec<String>>) -> Sheet {
    Sheet {
        name: name.into(),
        header: (1..=arity).map(|place| format!("arg{place}")).collect(),
        rows,
        types: None,
    }
}

fn facts(rng: &mut Rng) -> (Database, Vec<Sheet>) {
    let mut facts = Facts::default();
    let mut sheets = Vec::new();
    for (name, arity) in FACTS {
        let mut fact = |_| {
            (0..arity)
                .map(|_| CONSTANTS[rng.usize(..6)].into())
                .collect()
        };
        let rows: Vec<Vec<String>> = (0..4 * arity).map(&mut fact).collect();
        rows.iter().for_each(|args| facts.add(name, args));
        sheets.push(listing(name, arity, rows));
    }
    (facts.build(), sheets)
}

/// The names are awkward on purpose: keywords, quotes, and namesakes of relsep's own tables.
fn schema(rng: &mut Rng, arity: usize) -> Schema {
    let sorts = ["entities", "order", "x\"y `z`", "order_rows"];
    let mut tables: Vec<Table> = sorts.iter().map(|&name| Table::new(name)).collect();
    let clocks = [
        Coding::Plain,
        Coding::Plain,
        Coding::Plain,
        Coding::YearMonthDay,
        Coding::UnixSeconds,
        Coding::UnixMilliseconds,
        Coding::UnixNanoseconds,
        Coding::YearMonth,
        Coding::YearMonthDayTime,
        Coding::SerialDays,
        Coding::JulianDays,
        Coding::Units(HOUR),
    ];
    for (index, table) in tables.iter_mut().enumerate() {
        let widths: &[usize] = if index < 2 { &[1, 1, 2] } else { &[0, 1, 2] };
        let key = ["id", "key 2"].map(String::from);
        table.key = key[..widths[rng.usize(..3)]].to_vec();
        table.time = (rng.u8(..3) > 0).then(|| "since".into());
        table.columns = vec![
            Column::new("n", Kind::Number),
            Column::new("Group", Kind::Category),
            Column::new("since", Kind::Time),
            coded("cutoff", Kind::Time, &clocks[rng.usize(..clocks.len())]),
            coded(
                "flag",
                Kind::Category,
                &Coding::Truth(["no".into(), "yes".into()]),
            ),
            coded("code", Kind::Category, &Coding::Numbers),
            coded("note", Kind::Category, &Coding::Text),
        ];
    }
    for name in ["link", "0"] {
        tables.push(Table::new(name));
        tables.last_mut().unwrap().link = true;
    }
    let parents: Vec<Table> = tables
        .iter()
        .filter(|t| !t.key.is_empty())
        .cloned()
        .collect();
    for table in &mut tables {
        for number in 0..rng.usize(1..=2) + usize::from(table.link) {
            let parent = &parents[rng.usize(..parents.len())];
            let columns = (0..parent.key.len()).map(|part| format!("ref{number}_{part}"));
            table
                .references
                .push(Reference::new(columns.collect(), &parent.name));
        }
    }
    tables.sort_by(|a, b| a.name.cmp(&b.name));
    let mut schema = Schema::default();
    schema.tables = tables;
    schema.entities = (0..arity).map(|_| sorts[rng.usize(..4)].into()).collect();
    schema.cutoff = (rng.u8(..4) > 0).then(|| ColumnName {
        table: schema.entities[0].clone(),
        column: ["since", "cutoff"][rng.usize(..2)].into(),
    });
    if schema.cutoff.is_some() && rng.u8(..4) > 0 {
        add_clock(rng, &mut schema);
    }
    schema
}

/// What format 2 adds: other sources of cutoffs, periods, delayed values and times from parents.
fn add_clock(rng: &mut Rng, schema: &mut Schema) {
    let mut clock = Clock::default();
    let source = rng.u8(..4);
    clock.constant = (source == 0).then(|| EPOCH + rng.i64(1..30) * HOUR);
    schema.cutoff.take_if(|_| source < 2);
    schema.clock = Some(clock);
    for table in schema.tables.iter_mut().filter(|table| !table.link) {
        table.time.take_if(|_| rng.u8(..4) == 0);
        for key in table.references.iter_mut().filter(|_| table.time.is_none()) {
            key.dating =
                [Dating::None, Dating::Parent, Dating::Parent, Dating::Owner][rng.usize(..4)];
        }
        for column in &mut table.columns {
            column.known_at =
                (rng.u8(..3) == 0).then(|| ["since", "cutoff"][rng.usize(..2)].into());
            let periods = [Period::Milliseconds(HOUR), Period::Day, Period::Months(1)];
            column.period = periods
                .get(rng.usize(..8))
                .copied()
                .filter(|_| column.kind == Kind::Time);
        }
    }
}

fn coded(name: &str, kind: Kind, coding: &Coding) -> Column {
    let mut column = Column::new(name, kind);
    column.coding = coding.clone();
    column
}

pub(crate) const LEN: u32 = 7;

fn tables(rng: &mut Rng, arity: usize, style: Style) -> (Database, Vec<Sheet>) {
    let mut schema = schema(rng, arity);
    for table in &mut schema.tables {
        add_spellings(rng, table, style);
    }
    let filled = schema.tables.iter().map(|table| fill(rng, table, style));
    let (rows, sheets) = filled.unzip();
    (Database::from_tables(schema, rows).unwrap(), sheets)
}

/// What training may have found out about how a table is written.
fn add_spellings(rng: &mut Rng, table: &mut Table, style: Style) {
    if style.keys == Keys::Words {
        let foreign = table.references.iter().flat_map(|key| &key.columns);
        table.text_keys = table.key.iter().chain(foreign).cloned().collect();
    }
    for column in &mut table.columns {
        if !style.is_typed && rng.u8(..8) == 0 {
            column.blanks = vec![BLANK.into()];
        }
        match (column.kind, rng.u8(..4)) {
            (Kind::Number, 0) if style.is_typed => column.coding = Coding::TimeOfDay,
            (Kind::Number, 1) => column.spelling.comma = Some(true),
            (Kind::Number, 2 | 3) => column.special = vec![SPECIAL],
            (Kind::Category, way @ 1..) if column.coding == Coding::Plain => {
                let known = CATEGORIES.iter().filter(|name| way > 1 || name.is_ascii());
                column.categories = known.map(|&name| (name.into(), 1)).collect();
            }
            _ => {}
        }
    }
}

fn fill(rng: &mut Rng, table: &Table, style: Style) -> (Rows, Sheet) {
    let key = |row, width| style.key(row, width);
    let len = if table.link { 2 * LEN } else { LEN };
    let own = |row: u32| match table.key.len() {
        0 => vec![(row + 1).to_string()],
        width => key(row, width),
    };
    let mut header = table.key.clone();
    let mut cells: Vec<Vec<String>> = (0..len)
        .map(|row| own(row)[..header.len()].into())
        .collect();

    let mut types = Vec::from_iter((0..header.len()).map(|part| style.key_type(rng, part, false)));
    let mut parents = Vec::new();
    for reference in &table.references {
        let width = reference.columns.len();
        header.extend(reference.columns.clone());
        types.extend((0..width).map(|part| style.key_type(rng, part, true)));
        let pick = |cells: &mut Vec<String>| {
            // Low rows are hubs.
            let (row, mut parent) = match rng.u32(..12) {
                0 => (NULL, key(LEN + rng.u32(..2), width)),
                1 => (NULL, key(0, width)),
                _ => {
                    let row = rng.u32(..LEN).min(rng.u32(..LEN));
                    let mut parent = key(row, width);
                    // As a data frame writes a column of integers with gaps.
                    if style.keys == Keys::Whole && !style.is_typed {
                        parent[0] += ["", "", ".0"][rng.usize(..3)];
                    }
                    cells.extend(parent);
                    return row;
                }
            };
            if parent == key(0, width) {
                parent[rng.usize(..width)].clear();
            }
            cells.extend(parent);
            row
        };
        parents.push(cells.iter_mut().map(pick).collect());
    }

    let mut values = Vec::new();
    for column in &table.columns {
        header.push(column.name.clone());
        let drawn = style.cells(rng, column);
        cells
            .iter_mut()
            .zip(drawn.texts)
            .for_each(|(row, text)| row.push(text));
        values.push(drawn.values);
        types.push(drawn.stored);
    }
    let ids: Vec<String> = (0..len).map(|row| own(row).join("|")).collect();
    let ids: Names = ids.iter().map(String::as_str).collect();
    let sheet = Sheet {
        name: table.name.clone(),
        header,
        rows: cells,
        types: style.is_typed.then_some(types),
    };
    (Rows::new(ids, values, parents), sheet)
}
