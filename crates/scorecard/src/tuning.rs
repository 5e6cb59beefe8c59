//! The constants that steer a fit. Limits on work and memory stand beside the code that they bound.

// What a reader can take in.

/// The lines of a card, the words of a line, and those of an average line.
pub(crate) const LINES: usize = 10;
pub(crate) const WORDS: usize = 20;
pub(crate) const WORDS_A_LINE: usize = 12;
/// The bands of a line, beside those of nulls and codes.
pub(crate) const BANDS: usize = 5;
/// The tests of a rule, and the values in a list.
pub(crate) const TESTS: usize = 3;
pub(crate) const LONGEST_LIST: usize = 6;
/// Lines whose values correlate more than this say the same twice.
pub(crate) static TWINS: std::sync::LazyLock<f32> = std::sync::LazyLock::new(|| std::env::var("TWINS").map_or(0.9, |v| v.parse().unwrap()));
/// A line that saves under this share of what the card does must keep this share of that, were
/// another line cut into so many bands.
pub(crate) const MINOR: f64 = 0.03;
pub(crate) const OWN_GAIN: f64 = 0.25;
pub(crate) const FINE_BANDS: usize = 16;
/// A band with fewer examples would single them out.
pub(crate) const SUPPORT: f64 = 3.0;

// What reading costs.

/// The share of all that a card saves which the words of a full card must be worth.
pub(crate) static ATTENTION: std::sync::LazyLock<f64> = std::sync::LazyLock::new(|| std::env::var("ATTENTION").map_or(0.02, |v| v.parse().unwrap()));
/// So many words are as hard to take in as one more line, one more band, and one more test in a rule.
pub(crate) static LINE_WORDS: std::sync::LazyLock<f64> = std::sync::LazyLock::new(|| std::env::var("LINE_WORDS").map_or(6.0, |v| v.parse().unwrap()));
pub(crate) static BAND_WORDS: std::sync::LazyLock<f64> = std::sync::LazyLock::new(|| std::env::var("BAND_WORDS").map_or(3.0, |v| v.parse().unwrap()));
pub(crate) static AND_WORDS: std::sync::LazyLock<f64> = std::sync::LazyLock::new(|| std::env::var("AND_WORDS").map_or(6.0, |v| v.parse().unwrap()));
/// The nats by which the tests of a rule must do better together than apart.
pub(crate) static TOGETHER: std::sync::LazyLock<f64> = std::sync::LazyLock::new(|| std::env::var("TOGETHER").map_or(1.0, |v| v.parse().unwrap()));

// Description lengths, in nats. A line must save so much loss, times the price.

/// For each join and condition.
pub(crate) static ATOM_CHARGE: std::sync::LazyLock<f64> = std::sync::LazyLock::new(|| std::env::var("ATOM_CHARGE").map_or(0.5, |v| v.parse().unwrap()));
/// The part of the code length of a threshold or category that is charged. Neighbours gain alike.
pub(crate) const CHOICE_CHARGE: f64 = 0.4;
/// For each test after the first, as many pairs were tried; and for each value of a list after the first.
pub(crate) static AND_CHARGE: std::sync::LazyLock<f64> = std::sync::LazyLock::new(|| std::env::var("AND_CHARGE").map_or(1.5, |v| v.parse().unwrap()));
pub(crate) const OR_CHARGE: f64 = 0.5;
/// For each further band: twice what a weight gains from noise at the best of several cuts.
pub(crate) static BAND_CHARGE: std::sync::LazyLock<f64> = std::sync::LazyLock::new(|| std::env::var("BAND_CHARGE").map_or(1.25, |v| v.parse().unwrap()));
/// For each turn of a line's points, which so needs three standard errors.
pub(crate) static TURN_CHARGE: std::sync::LazyLock<f64> = std::sync::LazyLock::new(|| std::env::var("TURN_CHARGE").map_or(4.5, |v| v.parse().unwrap()));

// What a nat of description costs.

/// Less than one, as averaging the searches removes much of what is noise.
pub(crate) static PRICE: std::sync::LazyLock<f64> = std::sync::LazyLock::new(|| std::env::var("PRICE").map_or(1.0, |v| v.parse().unwrap()));
/// Past a loss of this many nats the price rises, so that large data keeps short lines.
pub(crate) const PRICE_SCALE: f64 = 1500.0;
/// The factor on it for smoothed labels, which have little noise left to fit.
pub(crate) static SMOOTHED_PRICE: std::sync::LazyLock<f64> = std::sync::LazyLock::new(|| std::env::var("SMOOTHED_PRICE").map_or(0.05, |v| v.parse().unwrap()));
/// The factor for the last look at the true labels, after held-out ones have chosen the size.
pub(crate) static FINAL_PRICE: std::sync::LazyLock<f64> = std::sync::LazyLock::new(|| std::env::var("FINAL_PRICE").map_or(0.1, |v| v.parse().unwrap()));
/// The nats that a rounder cut may lose: less than the labels can tell.
pub(crate) static ROUNDER: std::sync::LazyLock<f64> = std::sync::LazyLock::new(|| std::env::var("ROUNDER").map_or(1.5, |v| v.parse().unwrap()));
/// What whole points may lose: these nats, and this share of the loss.
pub(crate) const ROUNDING_NATS: f64 = 0.1;
pub(crate) const ROUNDING_SHARE: f64 = 0.001;

// Priors.

/// The precision of a Gaussian prior on each step. Being fixed, it matters on small data alone.
pub(crate) static RIDGE: std::sync::LazyLock<f64> = std::sync::LazyLock::new(|| std::env::var("RIDGE").map_or(4.0, |v| v.parse().unwrap()));
/// Past about this weight the prior's tails are exponential.
pub(crate) const LARGE_WEIGHT: f64 = 1.5;
/// The precision of a prior that held-out scores need no stretching or shrinking.
pub(crate) static SHRINKAGE_PRIOR: std::sync::LazyLock<f64> = std::sync::LazyLock::new(|| std::env::var("SHRINKAGE_PRIOR").map_or(4.0, |v| v.parse().unwrap()));
/// How far each label is moved towards the average of the searches.
pub(crate) static SMOOTHING: std::sync::LazyLock<f32> = std::sync::LazyLock::new(|| std::env::var("SMOOTHING").map_or(0.7, |v| v.parse().unwrap()));
/// In units of the spread: where the absolute error is rounded off, and over what its curvature is taken.
pub(crate) const ROUNDED: f32 = 0.05;
pub(crate) const BANDWIDTH: f32 = 0.25;

// Evidence from held-out examples.

/// The standard errors by which the best of several sizes must beat having no line.
pub(crate) static CLEARLY: std::sync::LazyLock<f64> = std::sync::LazyLock::new(|| std::env::var("CLEARLY").map_or(2.5, |v| v.parse().unwrap()));
/// A larger card may lose so many nats, as averaging the searches will win them back.
pub(crate) static SLACK: std::sync::LazyLock<f64> = std::sync::LazyLock::new(|| std::env::var("SLACK").map_or(20.0, |v| v.parse().unwrap()));
/// A card on which all searches agree may lose so many.
pub(crate) const AGREED_SLACK: f64 = 0.5;

// The breadth of the search.

/// Each round adds a line, and one more for each this many that there are.
pub(crate) const GROWTH: usize = 4;
/// A small card gets rounds of exchanges alone, so that its search is not much narrower.
pub(crate) const LEAST_ROUNDS: usize = 6;
pub(crate) const POLISHING_ROUNDS: usize = 3;
/// The exchanges of one round, and the runners-up that are scored again in the next.
pub(crate) const EXCHANGES: usize = 3;
pub(crate) const RESERVE: usize = 30;
pub(crate) static X1: std::sync::LazyLock<f64> = std::sync::LazyLock::new(|| std::env::var("X1").map_or(1.0, |v| v.parse().unwrap()));
pub(crate) static X2: std::sync::LazyLock<f64> = std::sync::LazyLock::new(|| std::env::var("X2").map_or(0.0, |v| v.parse().unwrap()));
pub(crate) static X3: std::sync::LazyLock<f64> = std::sync::LazyLock::new(|| std::env::var("X3").map_or(0.0, |v| v.parse().unwrap()));
pub(crate) static X4: std::sync::LazyLock<f64> = std::sync::LazyLock::new(|| std::env::var("X4").map_or(0.0, |v| v.parse().unwrap()));
