//! The part of a query that is no tree: cycles, and joins between the members of a tuple.

use std::collections::{BTreeMap, BTreeSet};

use relsep_core::{Arrival, Atom, Join, Table, Var};

use super::ask::Ask;
use super::compiler::{Compiler, Place, Row};
use super::require::include;
use super::rows::Link;
use crate::error::{Result, misfit};
use crate::select::{Select, as_ids, equal, ids, qualify};

/// After this many tables, variables that are done with are dropped before the join goes on.
const STAGE: usize = 6;

/// Stays well under SQLite's 64 tables in a join.
const LONGEST_STAGE: usize = 24;

/// A join of atoms in the making.
struct Body<'a, 'q> {
    select: Select,
    head: &'q [Var],
    atoms: &'q [&'q Atom],
    /// The variables that the present stage holds as rows.
    rows: BTreeMap<Var, Row<'a>>,
    /// The variables that earlier stages left: their tables and keys.
    carried: BTreeMap<Var, (&'a Table, Vec<String>)>,
}

impl Body<'_, '_> {
    fn knows(&self, var: Var) -> bool {
        self.rows.contains_key(&var) || self.carried.contains_key(&var)
    }
}

impl<'a> Compiler<'a> {
    /// Requires `atoms` of `rows`, which stand for the variables `head`.
    pub(super) fn require_joins(
        &mut self,
        select: &mut Select,
        rows: &[Row<'a>],
        head: &[Var],
        mut atoms: Vec<&Atom>,
    ) -> Result<()> {
        while !atoms.is_empty() {
            let part = take_component(&mut atoms, head);
            self.require_component(select, rows, head, &part)?;
        }
        Ok(())
    }

    fn require_component(
        &mut self,
        select: &mut Select,
        rows: &[Row<'a>],
        head: &[Var],
        atoms: &[&Atom],
    ) -> Result<()> {
        // A head row that only refers to parents stays out of the join, and is looked up by those
        // parents afterwards. That keeps "an earlier flight on the same route" from being a product.
        let (mut port, mut outputs) = (Vec::new(), Vec::new());
        let mut joins: Vec<&Atom> = atoms.to_vec();
        joins.retain(|atom| matches!(atom, Atom::Relation(..)));
        for (&var, row) in head.iter().zip(rows).collect::<BTreeMap<_, _>>() {
            let about = |atom: &&Atom| atom.vars().contains(&var);
            let parent = |atom: &Atom| match atom {
                Atom::Relation(name, args) => match (self.schema.join(name), &args[..]) {
                    (Some(Join::ForeignKey(table, key)), [_, to]) if !head.contains(to) => {
                        Some((table, key, *to))
                    }
                    _ => None,
                },
                _ => None,
            };
            let own = atoms.iter().copied().filter(about);
            if let Some(parents) = own.map(parent).collect::<Option<Vec<_>>>() {
                for (table, reference, to) in parents {
                    port.extend(self.foreign_key(row, table, reference)?);
                    outputs.push((to, Some(self.table(&reference.table)?)));
                }
                joins.retain(|atom| !about(atom));
            } else {
                port.extend(self.key(row)?);
                outputs.push((var, row.table()));
            }
        }

        let mut body = Body {
            select: Select::default(),
            head,
            atoms,
            rows: BTreeMap::new(),
            carried: BTreeMap::new(),
        };
        if joins.is_empty() && outputs.is_empty() {
            self.start_unjoined(&mut body)?;
        }
        let is_check = |atom: &&Atom| !matches!(atom, Atom::Relation(..)) && atom.vars().len() > 1;
        let checks = Vec::from_iter(atoms.iter().copied().filter(is_check));
        while let Some(atom) = take_next(&mut joins, &body) {
            self.add(&mut body, atom)?;
            let needed = joins
                .iter()
                .chain(&checks)
                .flat_map(|atom| atom.vars().iter().copied());
            let needed = needed.chain(outputs.iter().map(|(var, _)| *var)).collect();
            if !joins.is_empty() {
                self.close_stage(&mut body, &needed)?;
            }
        }

        for check in checks {
            self.add_check(&mut body, rows, check)?;
        }

        let mut key = Vec::new();
        for (var, table) in outputs {
            key.extend(match (self.known_key(&body, var, table)?, table) {
                (Some(key), _) => key,
                (None, Some(table)) => {
                    let row = self.row(&mut body, var, table, None)?;
                    self.key(&row)?
                }
                (None, None) => return misfit("a variable is in no relation"),
            });
        }
        if key.is_empty() {
            // Nothing ties this part to the head, so everything has the same key.
            let alias = self.stage(&mut body.select, &["1".into()]).1;
            (port, key) = (vec!["1".into()], vec![format!("{alias}.id")]);
        }
        let set = self.keys_of(body.select, key, "joined");
        include(select, &port, &set);
        Ok(())
    }

    /// Requires a comparison or a negation. One of the `head` rows that no relation has brought in
    /// may be any constant of its domain.
    fn add_check(&mut self, body: &mut Body<'a, '_>, head: &[Row<'a>], atom: &Atom) -> Result<()> {
        let mut rows = Vec::new();
        for &var in atom.vars() {
            let own = body.head.iter().position(|&other| other == var);
            if !body.knows(var)
                && let Some(Place::Constant { domain, .. }) = own.map(|at| &head[at].place)
            {
                let mut all = Select::default();
                let value = format!("{}.{}", all.join(&domain.0, &[], &[]), domain.1);
                let (name, _) = self.stage(&mut all, &[value]);
                let value = format!("{}.id", body.select.join(&name, &[], &[]));
                let domain = (name, "id".into());
                body.rows
                    .insert(var, Row::new(Place::Constant { value, domain }));
            }
            match body.rows.get(&var) {
                Some(row) => rows.push(row.clone()),
                None => return misfit("a variable is in no relation"),
            }
        }
        match (atom, &rows[..]) {
            (Atom::Compare(how, _), [a, b]) => self.compare(&mut body.select, *how, [a, b]),
            (Atom::Not(_, query), _) => self.refute(&mut body.select, &rows, query),
            _ => misfit("it has an unknown kind of atom"),
        }
    }

    /// Starts the body with a variable that occurs in conditions and aggregates alone.
    fn start_unjoined(&mut self, body: &mut Body<'a, '_>) -> Result<()> {
        for atom in body.atoms {
            let (var, table) = match atom {
                Atom::Condition(var, condition) => (*var, self.schema.table(&condition.table)),
                // One that holds with no match says nothing of what the variable is.
                Atom::Aggregate(var, aggregate) if !Ask::new(aggregate).1 => {
                    let edges = aggregate.path.first().map_or(&[][..], |step| &step.edges);
                    // No table lists all constants, but one with a match is in the first relation.
                    if let ([edge], true) = (edges, self.schema.is_facts()) {
                        let link = self.link(&edge.relation, edge.arity)?;
                        let alias = body.select.join(&link.name, &[], &[]);
                        let row = self.member(&mut body.select, (&link, &alias), edge.from)?;
                        return self.introduce(body, *var, &row);
                    }
                    (
                        *var,
                        edges.first().and_then(|edge| self.end(edge, edge.from)),
                    )
                }
                _ => continue,
            };
            if let Some(table) = table {
                return self.row(body, var, table, None).map(drop);
            }
        }
        misfit("a variable is in no relation")
    }

    /// The key of `var`, which must be a row of `table`, if the body has it yet.
    fn known_key(
        &mut self,
        body: &Body,
        var: Var,
        table: Option<&Table>,
    ) -> Result<Option<Vec<String>>> {
        match (body.rows.get(&var), body.carried.get(&var)) {
            (Some(row), _) => row.expect(table).and_then(|()| self.key(row)).map(Some),
            (_, Some((own, key))) if Some(*own) == table => Ok(Some(key.clone())),
            (_, Some(_)) => misfit("a variable stands for rows of two tables"),
            _ => Ok(None),
        }
    }

    /// The row of `var`. If it is new, its `columns` equal `values`, or else it is any row.
    fn row(
        &mut self,
        body: &mut Body<'a, '_>,
        var: Var,
        table: &'a Table,
        on: Option<(&[String], &[String])>,
    ) -> Result<Row<'a>> {
        if let Some(row) = body.rows.get(&var) {
            return Ok(row.clone());
        }
        if let Some(values) = self.known_key(body, var, Some(table))? {
            let key = self.primary_key(table)?;
            let row = self.join(&mut body.select, table, &key, &values);
            body.rows.insert(var, row.clone());
            return Ok(row);
        }
        let (columns, values) = on.unwrap_or_default();
        let row = self.join(&mut body.select, table, columns, values);
        self.introduce(body, var, &row)?;
        Ok(row)
    }

    fn introduce(&mut self, body: &mut Body<'a, '_>, var: Var, row: &Row<'a>) -> Result<()> {
        body.rows.insert(var, row.clone());
        if !body.head.contains(&var) {
            self.see(&mut body.select, row, Arrival::Anyhow, None)?;
            let is_test = |atom: &&&Atom| !matches!(atom, Atom::Relation(..));
            for atom in body.atoms.iter().filter(is_test) {
                if atom.vars() == [var] {
                    self.require_atom(&mut body.select, row, atom)?;
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, body: &mut Body<'a, '_>, atom: &Atom) -> Result<()> {
        let Atom::Relation(name, args) = atom else {
            return Ok(());
        };
        let (Some(Join::ForeignKey(table, reference)), &[child, parent]) =
            (self.schema.join(name), &args[..])
        else {
            let link = self.link(name, args.len())?;
            return self.add_link(body, &link, args);
        };
        let target = self.table(&reference.table)?;
        let columns = self.keys(&table.name, &reference.columns)?;
        let known = self.known_key(body, parent, Some(target))?;
        let on = known.as_deref().filter(|_| !body.knows(child));
        let row = self.row(body, child, table, on.map(|values| (&columns[..], values)))?;
        let values = self.foreign_key(&row, table, reference)?;
        match self.known_key(body, parent, Some(target))? {
            Some(_) if on.is_some() => {}
            Some(key) => body.select.filter(equal(&values, &key).join(" AND ")),
            None => {
                let key = self.primary_key(target)?;
                self.row(body, parent, target, Some((&key, &values)))?;
            }
        }
        Ok(())
    }

    fn add_link(&mut self, body: &mut Body<'a, '_>, link: &Link<'a>, args: &[Var]) -> Result<()> {
        let (mut columns, mut values, mut new) = (Vec::new(), Vec::new(), Vec::new());
        for (position, (table, own)) in link.positions.iter().enumerate() {
            match self.known_key(body, args[position], *table)? {
                Some(key) => {
                    columns.extend_from_slice(own);
                    values.extend(key);
                }
                None => new.push(position),
            }
        }
        let alias = body.select.join(&link.name, &columns, &values);
        for position in new {
            let (table, own) = &link.positions[position];
            if let Some(key) = self.known_key(body, args[position], *table)? {
                let same = equal(&qualify(&alias, own), &key);
                body.select.filter(same.join(" AND "));
            } else {
                let row = self.member(&mut body.select, (link, &alias), position)?;
                self.introduce(body, args[position], &row)?;
            }
        }
        Ok(())
    }

    /// If the join has grown long, starts a new one from the distinct values of what is `needed`.
    fn close_stage(&mut self, body: &mut Body<'a, '_>, needed: &BTreeSet<Var>) -> Result<()> {
        let known: BTreeSet<Var> = body
            .rows
            .keys()
            .chain(body.carried.keys())
            .copied()
            .collect();
        let tables = body.select.tables();
        if tables < STAGE || (known.is_subset(needed) && tables < LONGEST_STAGE) {
            return Ok(());
        }
        let (mut kept, mut values) = (Vec::new(), Vec::new());
        for &var in known.intersection(needed) {
            let table = match body.rows.get(&var) {
                Some(row) => row.table(),
                None => Some(body.carried[&var].0),
            };
            let start = values.len();
            values.extend(self.known_key(body, var, table)?.unwrap_or_default());
            kept.push((var, table, start..values.len()));
        }
        let (name, alias) = self.stage(&mut body.select, &values);
        let columns = ids(values.len());
        body.rows.clear();
        body.carried.clear();
        for (var, table, range) in kept {
            let domain = (name.clone(), columns[range.start].clone());
            let mut key = qualify(&alias, &columns[range]);
            if let Some(table) = table {
                body.carried.insert(var, (table, key));
            } else {
                let value = key.remove(0);
                body.rows
                    .insert(var, Row::new(Place::Constant { value, domain }));
            }
        }
        Ok(())
    }

    /// Makes `select` read the distinct `values` of what it was. Returns their table and its alias.
    fn stage(&mut self, select: &mut Select, values: &[String]) -> (String, String) {
        let timing = select.timing();
        let columns = [as_ids(values), select.time_columns(timing, self.dialect)].concat();
        let about = "Part of a join, cut down to the rows that the rest refers to.";
        let name = self
            .statement
            .derive("join_part", about, select.distinct(&columns));
        *select = Select::default();
        let alias = select.join(&name, &[], &[]);
        select.inherit(&alias, timing);
        (name, alias)
    }
}

/// Removes the first atom and all that are tied to it by variables outside the head.
fn take_component<'q>(atoms: &mut Vec<&'q Atom>, head: &[Var]) -> Vec<&'q Atom> {
    let mut part = vec![atoms.remove(0)];
    let mut next = 0;
    while let Some(&atom) = part.get(next) {
        let ties = |var: &Var| !head.contains(var) && atom.vars().contains(var);
        part.extend(atoms.extract_if(.., |other| other.vars().iter().any(ties)));
        next += 1;
    }
    part
}

/// Removes the atom that is tied to the body and brings in the fewest new variables.
fn take_next<'q>(atoms: &mut Vec<&'q Atom>, body: &Body) -> Option<&'q Atom> {
    let cost = |index: &usize| {
        let vars = atoms[*index].vars();
        let new = vars.iter().filter(|&&var| !body.knows(var)).count();
        (new == vars.len(), new)
    };
    let best = (0..atoms.len()).min_by_key(cost)?;
    Some(atoms.remove(best))
}
