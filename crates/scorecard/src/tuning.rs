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
pub(crate) const TWINS: f32 = 0.9;
/// Less is enough for one measure with two filters or windows.
pub(crate) const AKIN: f32 = 0.7;
/// A line that saves under this share of what the card does must keep this share of that, were
/// another line cut into so many bands.
pub(crate) const MINOR: f64 = 0.03;
pub(crate) const OWN_GAIN: f64 = 0.25;
pub(crate) const FINE_BANDS: usize = 16;
/// A band between two others with under this share of the examples must clearly differ from both.
pub(crate) const SLIVER: f64 = 0.05;
/// A band with fewer examples would single them out.
pub(crate) const SUPPORT: f64 = 3.0;

// What reading costs.

/// The share of all that a card saves which the words of a full card must be worth.
pub(crate) const ATTENTION: f64 = 0.02;
/// So many words are as hard to take in as one more line, one more band, and one more test in a rule.
pub(crate) const LINE_WORDS: f64 = 6.0;
pub(crate) const BAND_WORDS: f64 = 3.0;
pub(crate) const AND_WORDS: f64 = 6.0;
/// The nats by which the tests of a rule must do better together than apart: 2.5 standard errors.
pub(crate) const TOGETHER: f64 = 3.0;

// Description lengths, in nats. A line must save so much loss.

/// For each join and condition.
pub(crate) const ATOM_CHARGE: f64 = 0.5;
/// The part of the code length of a threshold or category that is charged. Neighbours gain alike.
pub(crate) const CHOICE_CHARGE: f64 = 0.4;
/// For each test after the first, as many pairs were tried; and for each value of a list after the first.
pub(crate) const AND_CHARGE: f64 = 1.5;
pub(crate) const OR_CHARGE: f64 = 0.5;
/// For each further band: twice what a weight gains from noise at the best of several cuts.
pub(crate) const BAND_CHARGE: f64 = 1.25;
/// For each turn of a line's points, which so needs three standard errors.
pub(crate) const TURN_CHARGE: f64 = 4.5;

// The same for rules on facts.

/// For each rule, each literal and each constant; and on top for a negation or a comparison of variables.
pub(crate) const RULE_COST: f64 = 1.0;
pub(crate) const LITERAL_COST: f64 = 1.0;
pub(crate) const CONSTANT_COST: f64 = 0.75;
pub(crate) const NEGATION_COST: f64 = 0.75;
/// The cost of rules that is allowed however few the labels are, and that for very few positives.
pub(crate) const TWO_RULES: f64 = 10.0;
pub(crate) const FOUR_RULES: f64 = 13.0;
pub(crate) const FEW_POSITIVES: usize = 8;

// A nat of description costs one of loss, but for three later looks at the chosen lines.

/// The factor for lines that are beyond doubt, which make the card if they are few and
/// nothing adds to them.
pub(crate) const SURE_PRICE: f64 = 8.0;
/// They are few if they are at most this share of the lines that the card could have.
pub(crate) const FEW: f64 = 0.4;
/// The factor for smoothed labels, which have little noise left to fit.
pub(crate) const SMOOTHED_PRICE: f64 = 0.05;
/// The factor for the last look at the true labels, after held-out ones have chosen the size.
pub(crate) const FINAL_PRICE: f64 = 0.1;
/// The nats that a rounder cut may lose: less than the labels can tell.
pub(crate) const ROUNDER: f64 = 2.5;
/// What whole points may lose: these nats, and this share of the loss.
pub(crate) const ROUNDING_NATS: f64 = 0.1;
pub(crate) const ROUNDING_SHARE: f64 = 0.001;

// Priors.

/// The precision of a Gaussian prior on each step. Being fixed, it matters on small data alone.
pub(crate) const RIDGE: f64 = 4.0;
/// Past about this weight the prior's tails are heavy.
pub(crate) const LARGE_WEIGHT: f64 = 1.5;
/// The precision of a prior that held-out scores need no stretching or shrinking.
pub(crate) const SHRINKAGE_PRIOR: f64 = 4.0;
/// In units of the spread: where the absolute error is rounded off, and over what its curvature is taken.
pub(crate) const ROUNDED: f32 = 0.05;
pub(crate) const BANDWIDTH: f32 = 0.25;

// Evidence from held-out examples.

/// The standard errors by which the best of several sizes must beat having no line.
pub(crate) const CLEARLY: f64 = 2.75;
/// With so many, that test decides nothing, so the searches can give the figure without repeating it.
pub(crate) const BEYOND_DOUBT: f64 = 4.5;
/// Those by which the searches must add to the lines that are beyond doubt, if they also do better.
pub(crate) const FAINTLY: f64 = 1.0;
/// A larger card may lose so many nats, as averaging the searches will win them back.
pub(crate) const SLACK: f64 = 20.0;
/// The lines that are beyond doubt may lose so many, on the examples that chose them.
pub(crate) const SURE_SLACK: f64 = 3.0;
/// A card on which all searches agree may lose so many.
pub(crate) const AGREED_SLACK: f64 = 0.5;

// The breadth of the search.

/// Each round adds a line, and one more for each this many that there are.
pub(crate) const GROWTH: usize = 4;
/// A small card gets rounds of exchanges alone, so that its search is not much narrower.
pub(crate) const LEAST_ROUNDS: usize = 6;
pub(crate) const POLISHING_ROUNDS: usize = 3;
/// The moves that get a refit before a round gives up. Beside large weights, forecasts are poor.
pub(crate) const TRIES: usize = 4;
/// The exchanges of one round, and the runners-up that are scored again in the next.
pub(crate) const EXCHANGES: usize = 3;
pub(crate) const RESERVE: usize = 30;
