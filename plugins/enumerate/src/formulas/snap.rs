//! From fitted coefficients to the short numbers that people write.

use super::algebra::Algebra;
use super::fit::{Basis, dot, residuals, subtract, within_bounds};
use crate::literals::with_digits;

/// A short number is taken for a coefficient within this many standard errors.
const ERRORS: f64 = 4.0;
/// The digits that a float is sure of.
const MOST_DIGITS: usize = 15;

/// A number as a formula writes it.
#[derive(Clone, Copy)]
pub struct Ratio {
    pub top: f64,
    pub bottom: f64,
}

impl Ratio {
    pub fn value(self) -> f64 {
        self.top / self.bottom
    }
}

/// The numbers within `slack` of this one that the grammar can write, the shortest first, each with its digits.
/// A fraction counts two digits more than it has.
pub fn short_numbers(algebra: &Algebra, number: f64, slack: f64) -> impl Iterator<Item = (usize, Ratio)> {
    let of_length = move |digits: usize| {
        let decimal = Ratio { top: if digits == 0 { 0.0 } else { with_digits(number, digits) }, bottom: 1.0 };
        let fractions = (digits > 2 && algebra.divide.is_some()).then(|| {
            let reciprocal = Ratio { top: number.signum(), bottom: with_digits(number.abs().recip(), digits - 2) };
            let over = |bottom: f64| Ratio { top: with_digits(number * bottom, digits - 2), bottom };
            [reciprocal, over(3.0), over(7.0), over(9.0)]
        });
        fractions.into_iter().flatten().chain([decimal]).map(move |ratio| (digits, ratio))
    };
    let slack = slack.max(2e-14 * number.abs());
    let is_near = move |(_, ratio): &(usize, Ratio)| (ratio.value() - number).abs() <= slack;
    (0..=MOST_DIGITS).flat_map(of_length).filter(is_near).filter(|(_, ratio)| algebra.literal(ratio.top).is_some())
}

/// Short coefficients for rows that are taken as right.
///
/// One at a time, the coefficient with the shortest number near it is fixed, and the others are fitted again. If
/// `is_strict`, a number is taken only if the others can then keep every row within its rounding.
pub fn snapped(
    algebra: &Algebra,
    mut features: Vec<Vec<f64>>,
    mut target: Vec<f64>,
    is_strict: bool,
) -> Option<Vec<f64>> {
    let (rows, mut fixed, mut open) = (target.len(), vec![0.0; features.len()], Vec::from_iter(0..features.len()));
    while !open.is_empty() {
        let basis = Basis::new(&features, vec![1.0; rows])?;
        let fitted = if is_strict { within_bounds(&features, &target).ok()? } else { basis.solve(&target) };
        let left = residuals(&features, &fitted, &target);
        // With hardly more rows than coefficients, the residuals understate the rounding.
        let spare = rows.saturating_sub(open.len());
        let deviation = if spare < 4 { 0.5 } else { (dot(&left, &left) / spare as f64).sqrt().max(1e-3) };
        let errors = basis.errors();
        // A short multiple of a long coefficient is short too: it will be written as in `(f - 32) * 5 / 9`.
        let unit = fixed.iter().copied().find(|&number: &f64| number != with_digits(number, 3));
        let near = |at: usize| {
            let (number, slack) = (fitted[at], ERRORS * deviation * errors[at]);
            let own = short_numbers(algebra, number, slack).map(|(digits, ratio)| (digits, ratio.value()));
            let multiple = unit.and_then(|unit| {
                let (digits, ratio) = short_numbers(algebra, number / unit, slack / unit.abs()).next()?;
                Some((digits + 1, ratio.value() * unit))
            });
            let mut numbers: Vec<_> = own.chain(multiple).collect();
            numbers.sort_by_key(|(digits, _)| *digits);
            numbers.into_iter()
        };
        let at = (0..open.len()).min_by_key(|&at| near(at).next().map_or(usize::MAX, |(digits, _)| digits))?;
        let feature = features.remove(at);
        let without = |number: f64| {
            let mut rest = target.clone();
            subtract(&mut rest, number, &feature);
            (!is_strict || within_bounds(&features, &rest).is_ok()).then_some((number, rest))
        };
        let (number, rest) = near(at).find_map(|(_, number)| without(number))?;
        (fixed[open.remove(at)], target) = (number, rest);
    }
    Some(fixed)
}
