//! What the check of a certificate found.

use relsep_workflow::exact::Verification;
use serde_json::{Value, json};

use super::answer::{conditions, scope};
use crate::words::{unfinished, visible};
use crate::{Look, Report, facts};

impl Report for Verification {
    fn text(&self, look: Look) -> String {
        let report = match &self.outcome {
            Ok(report) => report,
            Err(cause) => {
                let (lead, cause) = (
                    look.style("Rejected:").red().bold(),
                    cause.trim_end_matches('.'),
                );
                return look.paragraph(&format!("{lead} {}.", visible(cause)));
            }
        };
        let unchecked = (report.unchecked.iter()).map(|(statement, stop)| {
            format!("{statement} (The check ended: {})", unfinished(*stop))
        });
        let unproved = "Stated, but with no short proof, and so not checked:";
        let parts = [
            (look.style("Established:").green(), &report.established),
            (look.style(unproved).yellow(), &report.unproved),
            (look.style("Not checked:").yellow(), &unchecked.collect()),
        ];
        let mut out = match report.established.is_empty() {
            true => {
                look.paragraph("The certificate is about this data, but nothing was established.")
            }
            false => String::new(),
        };
        for (heading, statements) in parts.into_iter().filter(|part| !part.1.is_empty()) {
            out += &format!("{}\n", heading.bold());
            out.extend(statements.iter().map(|it| look.hanging("  ", &visible(it))));
        }
        out + &scope(
            self.certificate.schema(),
            self.certificate.conditions(),
            look,
        )
    }

    fn json(&self) -> Value {
        match &self.outcome {
            Err(cause) => json!({ "verdict": "rejected", "cause": cause }),
            Ok(report) => json!({
                "verdict": if report.unchecked.is_empty() { "accepted" } else { "unknown" },
                "established": report.established,
                "unproved": report.unproved,
                "unchecked": Vec::from_iter(report.unchecked.iter().map(|it| &it.0)),
                "conditions": conditions(self.certificate.conditions()),
                "rules": facts::rules(self.certificate.schema()),
            }),
        }
    }
}
