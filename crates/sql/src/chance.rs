//! Probabilities, as `predict` gives them.

use relsep_core::Calibration;

use crate::Dialect;
use crate::spelling::number;

/// Past this exponent a double is 0 or infinite, which PostgreSQL takes for an error.
const MAX_EXPONENT: f64 = 600.0;

/// The probability of the positive class, for a whole `margin` over the threshold of at `most` that size.
pub(crate) fn logistic(
    margin: &str,
    most: u64,
    calibration: Calibration,
    dialect: Dialect,
) -> String {
    let Calibration { slope, offset, .. } = calibration;
    if dialect != Dialect::Sqlite {
        let exponent = format!(
            "{} * ({margin}) - ({})",
            double(-slope, dialect),
            number(offset)
        );
        return format!("1 / (1 + {})", exponential(&exponent));
    }
    let (odds, factor) = (
        real((-offset).exp()),
        decay(&format!("ABS({margin})"), most, slope, dialect),
    );
    format!(
        "1 / (1 + CASE WHEN {margin} >= 0\n    THEN {odds} * {factor}\n    ELSE {odds} / MAX(1e-300, {factor}) END)"
    )
}

/// `exp(-slope * distance)`, for a whole `distance` from 0 to at `most` so much.
pub(crate) fn decay(distance: &str, most: u64, slope: f64, dialect: Dialect) -> String {
    if dialect != Dialect::Sqlite {
        return exponential(&format!("{} * ({distance})", double(-slope, dialect)));
    }
    // SQLite may be built without EXP, so each bit of the distance gives a factor.
    let factor = |bit: u64| {
        format!(
            "IIF(({distance}) & {bit}, {}, 1.0)",
            real((-slope * bit as f64).exp())
        )
    };
    let bits = (0..63)
        .map(|place| 1 << place)
        .take_while(|&bit| bit <= most.max(1));
    format!("({})", Vec::from_iter(bits.map(factor)).join("\n      * "))
}

fn exponential(exponent: &str) -> String {
    format!("EXP(GREATEST(-{MAX_EXPONENT}, LEAST({MAX_EXPONENT}, {exponent})))")
}

fn double(value: f64, dialect: Dialect) -> String {
    format!("CAST({} AS {})", number(value), dialect.double())
}

fn real(value: f64) -> String {
    format!("{:e}", value.min(f64::MAX))
}
