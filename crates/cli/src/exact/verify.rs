//! `relsep verify`.

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use clap::Args;
use console::style;
use relsep::certificate::{Certificate, Fault, Report};
use relsep::io::{self, Dataset};
use serde_json::json;

use super::render::{conditions, paragraph, scope, unfinished};
use super::setting::budget;
use crate::args::{DATA, Task};
use crate::context::Context;
use crate::text::{self, visible};
use crate::{Outcome, output};

#[derive(Args)]
pub(crate) struct Verify {
    /// A certificate. It records the task, except for a file of --examples
    certificate: PathBuf,
    #[arg(help = DATA)]
    data: PathBuf,
    #[command(flatten)]
    task: Task,
}

impl Verify {
    pub(super) fn run(self, cx: &Context) -> Result<Outcome> {
        let certificate: Certificate =
            io::read_json(&self.certificate).context("cannot read the certificate")?;
        let data = self.load(&certificate)?;
        let report = match certificate.verify(data.database(), data.examples()?, &budget(cx)) {
            Ok(report) => report,
            Err(Fault::Rejected(cause)) => {
                match cx.json {
                    true => output::print_json(&json!({ "verdict": "rejected", "cause": cause }))?,
                    false => {
                        let (lead, cause) =
                            (style("Rejected:").red().bold(), cause.trim_end_matches('.'));
                        output::print(paragraph(&format!("{lead} {}.", visible(cause))))?;
                    }
                }
                return Ok(Outcome::Rejected);
            }
            Err(Fault::Stopped(stop)) => return Err(stop.into()),
            Err(fault) => return Err(fault.into()),
        };
        let is_finished = report.unchecked.is_empty();
        if cx.json {
            let unchecked: Vec<_> = report
                .unchecked
                .iter()
                .map(|(statement, _)| statement)
                .collect();
            output::print_json(&json!({
                "verdict": if is_finished { "accepted" } else { "unknown" },
                "established": report.established,
                "unproved": report.unproved,
                "unchecked": unchecked,
                "conditions": conditions(certificate.conditions()),
            }))?;
        } else {
            output::print(
                render(&report) + &scope(certificate.schema(), certificate.conditions()),
            )?;
        }
        Ok(if is_finished {
            Outcome::Answered
        } else {
            Outcome::Unknown
        })
    }

    /// Reads the data as it was read for the certificate, unless the user names a task.
    fn load(&self, certificate: &Certificate) -> Result<Dataset> {
        let mut options = self.task.options();
        if options.target.is_some() || options.schema.is_some() {
            return Ok(io::load(&self.data, &options)?);
        }
        if options.positive.is_none()
            && (options.examples.is_some() || !certificate.schema().is_facts())
        {
            options.positive = certificate.positive().map(String::from);
        }
        io::load_as(&self.data, certificate.schema(), &options)
            .context("cannot read the data as it was read for the certificate")
    }
}

fn render(report: &Report) -> String {
    let unchecked = report
        .unchecked
        .iter()
        .map(|(statement, stop)| format!("{statement} (The check ended: {})", unfinished(*stop)));
    let parts = [
        (style("Established:").green(), report.established.clone()),
        (
            style("Stated, but with no short proof, and so not checked:").yellow(),
            report.unproved.clone(),
        ),
        (style("Not checked:").yellow(), unchecked.collect()),
    ];
    let mut out = match report.established.is_empty() {
        true => paragraph("The certificate is about this data, but nothing was established."),
        false => String::new(),
    };
    for (heading, statements) in parts
        .into_iter()
        .filter(|(_, statements)| !statements.is_empty())
    {
        out += &format!("{}\n", heading.bold());
        out.extend(
            statements
                .iter()
                .map(|statement| text::hanging("  ", &visible(statement), text::width())),
        );
    }
    out
}
