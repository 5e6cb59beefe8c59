//! What the statements share: the entities, a table for each feature, and sheets of lines.

use relsep_core::{Classifier, Feature, Line, Query, Schema};
use relsep_forecast::Term;

use crate::cells::Reader;
use crate::compile::{Arm, Compiler, Entities, OwnCutoff};
use crate::error::{Error, Result};
use crate::options::Options;
use crate::select::ids;
use crate::sheet::{Sheet, SheetLine};
use crate::{Dialect, cells, times};

/// The table of the entities or tuples to score, where the schema does not settle it.
const LISTING: &str = "entity";
/// SQLite takes at most 500 branches in a `UNION ALL`.
const MAX_BRANCHES: usize = 400;

/// What an entity gets for a feature that is true of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Award {
    /// Its weight.
    Points,
    /// Its weight, its place on the card and its words.
    Reasons,
    /// Its number, from 1.
    Number,
}

/// A table of entities, and the expression for what each of its rows is awarded.
pub(crate) struct Part {
    pub(crate) table: String,
    pub(crate) award: String,
}

/// The lines of a scorecard, and the features that are in no line.
#[derive(Default)]
pub(crate) struct Card {
    sheets: Vec<Sheet>,
    features: Vec<Part>,
}

/// The end of the first row of a union and of the others, the column that those make, and the test on it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Marks {
    pub(crate) first: &'static str,
    pub(crate) others: &'static str,
    pub(crate) column: &'static str,
    pub(crate) having: &'static str,
}

/// A statement with the tables of each scorecard, which lacks only its end.
pub(crate) struct Draft<'a> {
    pub(crate) compiler: Compiler<'a>,
    pub(crate) entities: Entities<'a>,
    /// The test of those that get a score, unless all do.
    pub(crate) among: Option<&'a Term>,
    schema: &'a Schema,
    dialect: Dialect,
    /// The features and the lines that have been written.
    features: usize,
    lines: usize,
}

impl<'a> Draft<'a> {
    pub(crate) fn new(
        queries: &[&Query],
        schema: &'a Schema,
        options: &'a Options,
    ) -> Result<Self> {
        let arity = match (schema.is_facts(), queries.first()) {
            (true, Some(query)) => query.head.len(),
            _ => schema.entities.len().max(1),
        };
        if let Some(asked) = queries
            .iter()
            .map(|query| query.head.len())
            .find(|&asked| asked != arity)
        {
            return Err(Error::Query(format!(
                "it is about {asked} elements, not {arity}"
            )));
        }
        let unlisted = !schema.is_facts()
            && arity == 1
            && (!schema.needs_cutoffs() || options.scope.is_some());
        let listing = options.entities.as_deref();
        let listing = listing.or((!unlisted).then_some(LISTING));
        let reader = Reader {
            dialect: options.dialect,
            typed: options.typed,
        };
        let mut compiler = Compiler::new(schema, queries, reader, listing)?;
        let entities = match (listing, &options.scope) {
            (Some(listing), _) => compiler.listed_entities(listing, arity)?,
            (None, Some(scope)) => compiler.entities_at(&scope.cutoff)?,
            (None, None) => compiler.entity_rows()?,
        };
        let test = options
            .scope
            .as_ref()
            .and_then(|scope| scope.test.as_ref())
            .filter(|_| listing.is_none());
        Ok(Self {
            among: test,
            compiler,
            entities,
            schema,
            dialect: options.dialect,
            features: 0,
            lines: 0,
        })
    }

    /// How a union of a row from [`all`](Self::all) and rows from the parts keeps to those that get a score.
    ///
    /// A join would do, but PostgreSQL takes a filtered table for a few rows, and then loops over the other.
    pub(crate) fn marks(&self) -> Marks {
        match self.among {
            Some(_) => Marks {
                first: ", 1 AS scored",
                others: ", 0",
                column: ", scored",
                having: "\nHAVING MAX(scored) = 1",
            },
            None => Marks::default(),
        }
    }

    /// The table of all entities that get a score.
    pub(crate) fn all(&mut self) -> Result<String> {
        if let Some(test) = self.among {
            return self.compiler.among(&self.entities, test);
        }
        let body = self.compiler.select(&self.entities, None)?;
        Ok((self.compiler.statement).derive("entities", "Everything that gets a score.", body))
    }

    /// The lines and features of each scorecard.
    pub(crate) fn scorecards(&mut self, model: &Classifier, award: Award) -> Result<Vec<Card>> {
        let names = model.feature_names(self.schema);
        let mut cards = Vec::new();
        for (at, card) in model.scorecards().iter().enumerate() {
            let class = match model.scorecards().len() {
                1 => String::new(),
                _ => format!(" for {}", model.classes()[at]),
            };
            let (mut parts, mut features) = (Card::default(), card.features.iter());
            for line in card.lines() {
                self.lines += 1;
                let own = Vec::from_iter(features.by_ref().take(line.scoring().count()));
                if own.is_empty() || !line.subject.has_one_answer(self.schema) {
                    for feature in own {
                        parts
                            .features
                            .push(self.feature(feature, &names, &class, award)?);
                    }
                } else {
                    self.line(&mut parts.sheets, line, &names, &class, award)?;
                }
            }
            for feature in features {
                parts
                    .features
                    .push(self.feature(feature, &names, &class, award)?);
            }
            cards.push(parts);
        }
        Ok(cards)
    }

    fn feature(
        &mut self,
        feature: &Feature,
        names: &[String],
        class: &str,
        award: Award,
    ) -> Result<Part> {
        let (text, weight) = (&names[self.features], &feature.weight);
        self.features += 1;
        let number = self.features;
        let about = format!("Feature {number}, worth {weight}{class}: {text}");
        let body = self.compiler.select(&self.entities, Some(&feature.query))?;
        Ok(Part {
            table: (self.compiler.statement).declare(&format!("feature_{number}"), &about, body),
            award: match award {
                Award::Points => weight.to_string(),
                Award::Reasons => format!("{weight}, {number}, {}", self.dialect.text(text)?),
                Award::Number => number.to_string(),
            },
        })
    }

    fn line(
        &mut self,
        sheets: &mut Vec<Sheet>,
        line: &Line,
        names: &[String],
        class: &str,
        award: Award,
    ) -> Result<()> {
        let mut arms = Vec::new();
        for (band, name) in line.bands.iter().zip(line.band_names(self.schema)) {
            self.features += usize::from(band.scores());
            let (result, about) = match award {
                Award::Points | Award::Reasons => {
                    (band.points.to_i64().ok_or(Error::Overflow)?, name)
                }
                Award::Number if band.scores() => {
                    (self.features as i64, names[self.features - 1].clone())
                }
                Award::Number => continue,
            };
            arms.push(Arm {
                range: &band.range,
                result,
                about,
                reason: (award == Award::Reasons && band.scores())
                    .then(|| names[self.features - 1].clone()),
            });
        }
        let (mut select, column) = (self.entities.select.clone(), format!("line_{}", self.lines));
        let measure = (self.compiler).answer(&mut select, &self.entities, &line.subject)?;
        let last = sheets.pop_if(|sheet| sheet.has_room_for(&select));
        let mut sheet = last.unwrap_or_else(|| Sheet::new(&self.entities));
        sheet.add_column(&select, &measure, &column);
        sheet.add_line(SheetLine {
            about: format!("Line {}{class}: {}", self.lines, line.name(self.schema)),
            cases: self.compiler.cases(line, &arms, &column)?,
            order: self.features,
        });
        sheets.push(sheet);
        Ok(())
    }

    /// A table with the `points` of each entity that gets a score, if one sheet has the whole `card`.
    pub(crate) fn whole(&mut self, card: &mut Card) -> Result<Option<String>> {
        let ([sheet], []) = (&mut card.sheets[..], &card.features[..]) else {
            return Ok(None);
        };
        let (mut fence, mut filter) = ("", "");
        if let Some(test) = self.among {
            let mut select = self.entities.select.clone();
            let test = self.compiler.passes(&mut select, &self.entities, test)?;
            if !sheet.has_room_for(&select) {
                return Ok(None);
            }
            sheet.add_column(
                &select,
                &format!("CASE WHEN {test} THEN 1 ELSE 0 END"),
                "scored",
            );
            filter = "\nWHERE scored = 1";
            // PostgreSQL would filter first, expect a few rows, and loop over the other tables.
            if self.dialect == Dialect::Postgres {
                fence = "\nOFFSET 0";
            }
        }
        Ok(Some(self.summed(sheet, fence, filter)))
    }

    /// A table with the sum of a `sheet`'s points. It and the measures have these ends.
    fn summed(&mut self, sheet: &Sheet, fence: &str, filter: &str) -> String {
        let (key, statement) = (self.key(), &mut self.compiler.statement);
        let (sum, measures) = (sheet.sum(), sheet.measures(statement, fence));
        let body = format!("SELECT {key}, {sum}\nAS points\nFROM {measures}{filter}");
        statement.declare("scorecard", "The points of each entity.", body)
    }

    /// The tables whose rows make up a `card`.
    pub(crate) fn parts(&mut self, card: Card, award: Award) -> Vec<Part> {
        let mut parts = card.features;
        for sheet in &card.sheets {
            let (column, awarded) = match award {
                Award::Points => ("points", "points"),
                Award::Reasons => ("points", "points, line, reason"),
                Award::Number => ("feature", "feature"),
            };
            let table = if award == Award::Points {
                self.summed(sheet, "", "")
            } else {
                let (key, statement) = (self.key(), &mut self.compiler.statement);
                let body = sheet.by_line(statement, &key, column, award == Award::Reasons);
                statement.declare("bands", "A row for each entity and line.", body)
            };
            let award = awarded.into();
            parts.push(Part { table, award });
        }
        parts
    }

    /// The first column of a result, and what follows the last where examples have their own cutoffs.
    pub(crate) fn naming(&self) -> (String, String) {
        let (mut key, own) = (ids(self.entities.width()), self.entities.own_cutoff);
        let cutoff = key
            .pop_if(|_| own != OwnCutoff::None)
            .map(|part| match own {
                OwnCutoff::Instant => times::spelt(&part, self.schema, self.dialect),
                _ => part,
            });
        let id = match &key[..] {
            [_] => "id".into(),
            parts => format!("{} AS id", cells::id(parts)),
        };
        (
            id,
            cutoff.map_or(String::new(), |part| format!(",\n  {part} AS cutoff")),
        )
    }

    pub(crate) fn key(&self) -> String {
        ids(self.entities.width()).join(", ")
    }

    /// One table of all `rows`, of which the first names the columns.
    pub(crate) fn union(&mut self, hint: &str, about: &str, mut rows: Vec<String>) -> String {
        loop {
            let rest = rows.split_off(rows.len().min(MAX_BRANCHES));
            let body = rows.join("\nUNION ALL ");
            let name = self.compiler.statement.derive(hint, about, body);
            if rest.is_empty() {
                return name;
            }
            rows = [vec![format!("SELECT * FROM {name}")], rest].concat();
        }
    }

    pub(crate) fn finish(self, select: &str) -> Result<String> {
        self.compiler
            .finish(&heading(self.schema, self.dialect), select)
    }
}

fn heading(schema: &Schema, dialect: Dialect) -> String {
    let constant = schema.clock.as_ref().and_then(|clock| clock.constant);
    let cutoff = match (&schema.cutoff, constant) {
        (_, Some(constant)) => schema.spell_cutoff(constant),
        (Some(column), _) => format!("its {column}"),
        _ if schema.is_timed() => "its cutoff".into(),
        _ => return format!("Written by relsep for {dialect}."),
    };
    format!(
        "Written by relsep for {dialect}. An entity sees the rows dated before {cutoff}. \
         Times are milliseconds since 1970 in UTC."
    )
}
