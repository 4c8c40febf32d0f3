//! Linear fits: weighted least squares, a fit that outliers do not pull, and one that keeps every row within bounds.
//!
//! Rows are scaled so that rounding the output moves it by at most 1.

/// Residuals smaller than this are all rounding.
const LEAST_SCALE: f64 = 0.5;
const MOST_REWEIGHTINGS: usize = 24;

/// In eight sums, which vector instructions can keep.
#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest), mut sums) = (a.as_chunks::<8>(), b.as_chunks::<8>(), [0.0f64; 8]);
    for (a, b) in a.iter().zip(b) {
        for lane in 0..8 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

pub fn product(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a * b).collect()
}

/// Takes `factor` times `column` from `from`.
pub fn subtract(from: &mut [f64], factor: f64, column: &[f64]) {
    from.iter_mut().zip(column).for_each(|(value, part)| *value -= factor * part);
}

pub fn residuals(features: &[Vec<f64>], coefficients: &[f64], target: &[f64]) -> Vec<f64> {
    let mut residuals = target.to_vec();
    features.iter().zip(coefficients).for_each(|(feature, factor)| subtract(&mut residuals, *factor, feature));
    residuals
}

/// The QR decomposition of weighted features, by modified Gram-Schmidt.
pub struct Basis {
    /// What each row is multiplied by.
    pub weights: Vec<f64>,
    pub orthonormal: Vec<Vec<f64>>,
    /// By column.
    triangle: Vec<Vec<f64>>,
}

impl Basis {
    /// `None` if a feature is a combination of the others.
    pub fn new(features: &[Vec<f64>], weights: Vec<f64>) -> Option<Self> {
        let mut basis = Self { weights, orthonormal: Vec::new(), triangle: Vec::new() };
        for feature in features {
            let (mut parts, mut rest) = basis.project(feature);
            let length = dot(&rest, &rest).sqrt();
            if !length.is_normal() || length < 1e-9 * dot(&parts, &parts).sqrt() {
                return None;
            }
            rest.iter_mut().for_each(|value| *value *= length.recip());
            parts.push(length);
            basis.orthonormal.push(rest);
            basis.triangle.push(parts);
        }
        Some(basis)
    }

    /// A weighted column's coordinates, and what is left of it.
    pub fn project(&self, column: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let mut rest = product(column, &self.weights);
        let take = |axis: &Vec<f64>| {
            let part = dot(axis, &rest);
            subtract(&mut rest, part, axis);
            part
        };
        (self.orthonormal.iter().map(take).collect(), rest)
    }

    fn substitute(&self, mut parts: Vec<f64>) -> Vec<f64> {
        for (at, column) in self.triangle.iter().enumerate().rev() {
            parts[at] /= column[at];
            let factor = parts[at];
            subtract(&mut parts[..at], factor, column);
        }
        parts
    }

    pub fn solve(&self, target: &[f64]) -> Vec<f64> {
        self.substitute(self.project(target).0)
    }

    /// The standard error of each coefficient, if weighted residuals have a deviation of 1.
    pub fn errors(&self) -> Vec<f64> {
        let count = self.triangle.len();
        let unit = |at: usize| self.substitute((0..count).map(|other| f64::from(other == at)).collect());
        let inverse: Vec<_> = (0..count).map(unit).collect();
        (0..count).map(|row| inverse.iter().map(|column| column[row].powi(2)).sum::<f64>().sqrt()).collect()
    }
}

/// A fit under Cauchy errors, whose tails are so heavy that a row's pull fades with its distance.
#[derive(Clone)]
pub struct Fit {
    pub coefficients: Vec<f64>,
    pub errors: Vec<f64>,
    pub residuals: Vec<f64>,
    /// About the median residual.
    pub scale: f64,
}

impl Fit {
    /// What to start from: the fit of no features.
    pub fn none(target: &[f64]) -> Self {
        Self { coefficients: Vec::new(), errors: Vec::new(), residuals: target.into(), scale: scale(target, 0) }
    }

    pub fn weights(&self) -> Vec<f64> {
        self.residuals.iter().map(|residual| (residual * residual + self.scale * self.scale).sqrt().recip()).collect()
    }

    /// Reweighted least squares, from this fit's weights, for as long as the scale falls. Counts its rounds.
    pub fn refit(&self, features: &[Vec<f64>], target: &[f64], rounds: &mut usize) -> Option<Self> {
        let mut fit = self.clone();
        for round in 1.. {
            let (basis, before) = (Basis::new(features, fit.weights())?, fit.scale);
            fit.coefficients = basis.solve(target);
            fit.residuals = residuals(features, &fit.coefficients, target);
            fit.scale = scale(&fit.residuals, features.len());
            *rounds += 1;
            if round == MOST_REWEIGHTINGS || (round > 1 && fit.scale > 0.9 * before) {
                fit.errors = basis.errors();
                break;
            }
        }
        Some(fit).filter(|fit| fit.scale.is_finite())
    }

    /// The bits that the residuals and the coefficients take.
    pub fn bits(&self) -> f64 {
        // A float's own bits are a piecewise linear logarithm.
        let log2 = |number: f64| (number.to_bits() - 1f64.to_bits()) as f64 / (1u64 << 52) as f64;
        let cauchy = self.residuals.iter().map(|residual| log2(1.0 + (residual / self.scale).powi(2)));
        // A row that is far off is simply written out, which takes half as many bits.
        let misses: f64 = cauchy.map(|bits| bits.min(4.0 + bits / 2.0)).sum();
        let digits: f64 = (0..self.errors.len()).map(|at| log2(2.0 + self.significance(at))).sum();
        self.residuals.len() as f64 * self.scale.log2() + misses + digits
    }

    /// A coefficient in units of its standard error.
    pub fn significance(&self, at: usize) -> f64 {
        (self.coefficients[at] / self.errors[at]).abs()
    }

    /// Whether most rows are off by no more than rounding.
    pub fn is_exact(&self) -> bool {
        self.scale <= 1.2
    }
}

/// The median, taken past the rows that so many coefficients can always fit.
fn scale(residuals: &[f64], coefficients: usize) -> f64 {
    let mut sizes: Vec<_> = residuals.iter().map(|residual| residual.abs().to_bits()).collect();
    let rank = ((sizes.len() + coefficients) / 2).min(sizes.len() - 1);
    let median = f64::from_bits(*sizes.select_nth_unstable(rank).1);
    if median < LEAST_SCALE { LEAST_SCALE } else { median }
}

/// Coefficients that leave every residual within 1, by Lawson's algorithm for the minimax fit; or else the row that
/// is most in the way.
pub fn within_bounds(features: &[Vec<f64>], target: &[f64]) -> Result<Vec<f64>, usize> {
    const ROUNDS: usize = 150;
    let mut shares = vec![1.0; target.len()];
    for _ in 0..ROUNDS {
        let Some(basis) = Basis::new(features, shares.iter().map(|share: &f64| share.sqrt()).collect()) else { break };
        let coefficients = basis.solve(target);
        let residuals = residuals(features, &coefficients, target);
        if residuals.iter().all(|residual| residual.abs() <= 1.0 + 1e-9) {
            return Ok(coefficients);
        }
        // No fit has a smaller greatest residual than this weighted mean.
        let (squares, total) = (product(&residuals, &residuals), shares.iter().sum::<f64>());
        if features.is_empty() || dot(&shares, &squares) > total {
            break;
        }
        shares
            .iter_mut()
            .zip(&residuals)
            .for_each(|(share, residual)| *share = *share / total * residual.abs() + 1e-15);
    }
    Err((0..shares.len()).max_by(|&a, &b| shares[a].total_cmp(&shares[b])).unwrap_or(0))
}
