//! What the exact commands share: the language and its limits.

use clap::Args;
use relsep::Language;
use relsep::approx_sep::ErrorRate;
use relsep::workflow::exact::Options;

#[derive(Args)]
#[command(about = None, long_about = None)]
pub(crate) struct Features {
    /// The class of queries: cq, cq:M, cq:M:P, ghw:K, fo, fo:K, sigma:K, efo or efo+
    #[arg(short, long, value_name = "LANG")]
    language: Language,
    /// On tables, queries test the cuts that split each numeric column into this many quantiles
    #[arg(long, value_name = "N", default_value_t = Options::BINS, value_parser = clap::value_parser!(u16).range(1..))]
    bins: u16,
    /// On facts, queries may also name categories and compare quantities at such cuts
    #[arg(long)]
    constants: bool,
}

#[derive(Args, Default)]
#[command(about = None, long_about = None)]
pub(crate) struct Limits {
    /// The most features
    #[arg(long, value_name = "L")]
    dimension: Option<usize>,
    /// The share of the examples that may be wrong, such as 0.05, 5% or 1/20
    #[arg(long, value_name = "EPS", allow_negative_numbers = true)]
    error: Option<ErrorRate>,
}

impl Features {
    pub(crate) fn options(&self, limits: Limits) -> Options {
        let mut options = Options::new(self.language);
        (options.dimension, options.error) = (limits.dimension, limits.error);
        (options.bins, options.constants) = (self.bins.into(), self.constants);
        options
    }
}
