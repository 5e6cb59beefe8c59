//! The numerical predicates: the P of FOCN(P).

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

pub(crate) type Test = Arc<dyn Fn(&[i64]) -> bool + Send + Sync>;

/// Named tests on whole numbers. The default has `divides(a,b)`, `even(n)`, `odd(n)` and `prime(n)`.
///
/// ```
/// use relsep_logic::{Formula, Predicates};
///
/// let square = |n: &[i64]| n[0] >= 0 && n[0].isqrt().pow(2) == n[0];
/// let predicates = Predicates::default().with("square", 1, square);
/// assert!(Formula::parse_with("exists k (square(k) and #(y).E(x,y) = k)", &predicates).is_ok());
/// ```
#[derive(Clone)]
pub struct Predicates(BTreeMap<String, (usize, Test)>);

pub(crate) const BUILT_IN: [&str; 4] = ["divides", "even", "odd", "prime"];

impl Default for Predicates {
    fn default() -> Self {
        let [divides, even, odd, prime] = BUILT_IN;
        Self(BTreeMap::new())
            .with(divides, 2, |n| {
                n[1].unsigned_abs().is_multiple_of(n[0].unsigned_abs())
            })
            .with(even, 1, |n| n[0] % 2 == 0)
            .with(odd, 1, |n| n[0] % 2 != 0)
            .with(prime, 1, |n| u64::try_from(n[0]).is_ok_and(is_prime))
    }
}

impl Predicates {
    /// Adds or replaces a predicate. `test` is given exactly `arity` numbers.
    #[must_use]
    pub fn with(
        mut self,
        name: impl Into<String>,
        arity: usize,
        test: impl Fn(&[i64]) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.0.insert(name.into(), (arity, Arc::new(test)));
        self
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// The test of that name and arity, or why there is none.
    pub(crate) fn get(&self, name: &str, arity: usize) -> Result<&Test, String> {
        match self.0.get(name) {
            Some((wanted, test)) if *wanted == arity => Ok(test),
            Some((wanted, _)) => Err(format!("{name} takes {wanted} numbers, not {arity}")),
            None => Err(format!("{name} is not a numerical predicate")),
        }
    }
}

impl fmt::Debug for Predicates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}

/// The Miller-Rabin test, with bases that make it exact on 64 bits.
fn is_prime(n: u64) -> bool {
    const BASES: [u64; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];
    if n < 2 || BASES.iter().any(|&base| n.is_multiple_of(base)) {
        return BASES.contains(&n);
    }
    let times = |a: u64, b: u64| (u128::from(a) * u128::from(b) % u128::from(n)) as u64;
    let twos = (n - 1).trailing_zeros();
    let odd = (n - 1) >> twos;
    BASES.iter().all(|&base| {
        let step = |x, bit: u32| times(times(x, x), if odd >> bit & 1 == 1 { base } else { 1 });
        let power = (0..=odd.ilog2()).rev().fold(1, step);
        let squares = std::iter::successors(Some(power), |&x| Some(times(x, x)));
        power == 1 || squares.take(twos as usize).any(|x| x == n - 1)
    })
}

#[cfg(test)]
mod tests {
    use super::is_prime;

    #[test]
    fn primes_agree_with_trial_division() {
        for n in (0..3000).chain([3_215_031_751, 4_294_967_311]) {
            let by_trial = n >= 2 && (2..=u64::isqrt(n)).all(|d| n % d != 0);
            assert_eq!(is_prime(n), by_trial, "{n}");
        }
        assert!(is_prime((1 << 61) - 1));
    }
}
