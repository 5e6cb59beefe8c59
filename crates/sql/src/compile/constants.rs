//! What only facts have: tests on constants, comparisons between them, and negated relations.

use relsep_core::{Atom, Comparison, Condition, Query, Test};

use super::compiler::{Compiler, Place, Row};
use crate::error::{Result, misfit};
use crate::select::Select;
use crate::spelling::number;

fn constant<'r>(row: &'r Row) -> Result<&'r str> {
    match &row.place {
        Place::Constant { value, .. } => Ok(value),
        Place::Table { table, .. } => misfit(format!("a row of {} is no constant", table.name)),
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn constant_test(
        &self,
        select: &mut Select,
        row: &Row,
        condition: &Condition,
    ) -> Result<()> {
        let value = match &*condition.column {
            Condition::NUMBER => self.reader.number_of(constant(row)?),
            _ => self.reader.name_of(constant(row)?),
        };
        let list = |names: &[String]| {
            let texts = names.iter().map(|name| self.dialect.text(name));
            texts.collect::<Result<Vec<_>>>().map(|all| all.join(", "))
        };
        select.filter(match &condition.test {
            Test::In(names) => format!("{value} IN ({})", list(names)?),
            Test::NotIn(names) => format!("{value} NOT IN ({})", list(names)?),
            Test::AtLeast(bound) => format!("{value} >= {}", number(*bound)),
            Test::Below(bound) => format!("{value} < {}", number(*bound)),
            Test::Null => format!("{value} IS NULL"),
            Test::NotNull => format!("{value} IS NOT NULL"),
            _ => return misfit("it has an unknown kind of condition"),
        });
        Ok(())
    }

    pub(super) fn compare(
        &self,
        select: &mut Select,
        comparison: Comparison,
        [first, second]: [&Row; 2],
    ) -> Result<()> {
        let (first, second) = (constant(first)?, constant(second)?);
        let [low, high] = [first, second].map(|it| self.reader.number_of(it));
        select.filter(match comparison {
            Comparison::Different => format!("{first} <> {second}"),
            Comparison::Less => format!("{low} < {high}"),
            Comparison::AtMost => format!("{low} <= {high}"),
            _ => return misfit("it has an unknown kind of comparison"),
        });
        Ok(())
    }

    /// Keeps the `rows` of which a query of one relation is false.
    pub(super) fn refute(
        &mut self,
        select: &mut Select,
        rows: &[Row<'a>],
        query: &Query,
    ) -> Result<()> {
        let [Atom::Relation(name, args), tests @ ..] = &query.atoms[..] else {
            return misfit("it negates more than one relation");
        };
        let (link, mut matches) = (self.link(name, args.len())?, Select::default());
        let alias = matches.join(&link.name, &[], &[]);
        let members = (0..args.len()).map(|at| self.member(&mut matches, (&link, &alias), at));
        let members: Vec<Row> = members.collect::<Result<_>>()?;
        let member = |var| match args.iter().position(|&arg| arg == var) {
            Some(at) => Ok(&members[at]),
            None => misfit("a variable is in no relation"),
        };
        for (&var, own) in args.iter().zip(&members) {
            let (first, own) = (constant(member(var)?)?, constant(own)?);
            if first != own {
                matches.filter(format!("{first} = {own}"));
            }
        }
        for test in tests {
            if let Atom::Condition(var, condition) = test {
                self.constant_test(&mut matches, member(*var)?, condition)?;
            }
        }
        let key = query
            .head
            .iter()
            .map(|&var| Ok(constant(member(var)?)?.into()));
        let set = self.keys_of(matches, key.collect::<Result<_>>()?, "excluded");
        let port = rows.iter().map(|row| Ok(constant(row)?.into()));
        self.exclude(select, &port.collect::<Result<Vec<_>>>()?, &set);
        Ok(())
    }
}
