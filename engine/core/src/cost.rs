//! An [`Objective`] made concrete for one dataset, and the scores that it gives.

use std::cmp::Ordering;

use crate::description::{Corrections, entropy, fits_by_cases, is_trace, location_bits, output_bits, rarity_bits};
use crate::{Aggregate, Column, Examples, Formula, Lambda, Measure, Node, Objective, Price, Result, Slice, Term, bail};

/// What one node, instruction or unit of weight is taken to cost in bits, where λ is automatic.
const BITS_PER_UNIT: f64 = 4.0;
/// The bits that locate a wrong row under a noise bound. They must not depend on the sample, or ε would not be 0.
const BOUNDED_LOCATION: f64 = 3.0;
/// The rows that calibrate an automatic λ.
const CALIBRATION_ROWS: usize = 256;

/// How a program does on a sample.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Risk {
    /// r(d, p), which is not negative.
    pub value: f64,
    /// The number of rows with a loss above 0.
    pub errors: usize,
    /// Whether that is more than the noise bound allows.
    pub over_bound: bool,
}

/// Why a program does not explain its data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// It has more errors than the noise bound allows.
    OverBound,
    /// It gets half of the rows wrong, or a fifth if the search was cut short, or some in spite of many cases.
    PoorFit,
    /// It is no shorter than the outputs that it gets right, or has cases enough for any, so it may fit by chance.
    TooFewRows,
}

/// The regularized cost of a program on a sample.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    /// r(d, p).
    pub risk: Risk,
    /// λ Ω(p).
    pub penalty: f64,
    /// Why it does not explain the sample, if it does not.
    pub doubt: Option<Doubt>,
}

impl Score {
    /// r(d, p) + λ Ω(p).
    pub fn cost(&self) -> f64 {
        self.risk.value + self.penalty
    }

    /// Orders scores from best to worst: those within the noise bound first, then by cost.
    pub fn compare(&self, other: &Self) -> Ordering {
        self.risk.over_bound.cmp(&other.risk.over_bound).then(self.cost().total_cmp(&other.cost()))
    }

    /// Whether this is better than `other` by more than rounding could make it.
    pub fn beats(&self, other: &Self) -> bool {
        let raised = Self { penalty: self.penalty + 1e-12 * self.cost().abs(), ..*self };
        raised.compare(other).is_lt()
    }
}

/// How λ Ω grows with a term, which decides the pruning that a proof may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Growth {
    /// A constant plus a part, not negative, for each rule used.
    Additive,
    /// No term costs less than one of its subterms.
    Monotone,
    /// Nothing is known.
    Arbitrary,
}

/// What a generator may assume about the cost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    /// The noise bound.
    pub max_errors: Option<usize>,
    /// How the regularizer grows.
    pub growth: Growth,
    /// Whether the cost is the description length.
    pub description: bool,
    /// Whether the user wrote a loss, so that wrong rows may cost any amount, or nothing.
    pub custom_loss: bool,
    /// Whether Ω is just the number of instructions, as in section 4.1.
    pub by_instructions: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Cost {
    loss: Option<Term>,
    /// `None` for the description length.
    formula: Option<Formula<Aggregate>>,
    regularizer: Formula<Measure>,
    lambda: f64,
    is_automatic: bool,
    is_trace: bool,
    max_errors: Option<usize>,
    /// The mean loss of the best constant among a few outputs.
    baseline: f64,
}

impl Cost {
    pub fn new(objective: &Objective, examples: Option<&Examples>) -> Result<Self> {
        let Objective { loss, cost, regularizer, lambda, max_errors } = objective.clone();
        let is_automatic = !matches!(lambda, Lambda::Fixed(_));
        let is_description = lambda == Lambda::Auto && loss.is_none() && cost.is_none() && examples.is_some();
        // A bounded error rate would fall as the sample grows, so a bound counts errors, as r_K does.
        let aggregate = if max_errors.is_some() { Aggregate::Sum } else { Aggregate::Mean };
        let measure = if lambda == Lambda::Auto { Measure::Bits } else { Measure::Instructions };
        let regularizer = regularizer.unwrap_or(Formula::Variable(measure));
        let unit = if regularizer.uses(&|measure| *measure == Measure::Bits) { 1.0 } else { BITS_PER_UNIT };
        let formula = (!is_description).then(|| cost.unwrap_or(Formula::Variable(aggregate)));
        let is_trace = examples.is_some_and(is_trace);
        let mut cost =
            Self { loss, formula, regularizer, lambda: unit, is_automatic, is_trace, max_errors, baseline: 0.0 };
        let risk_per_bit = match examples {
            Some(examples) if !is_description && !examples.is_empty() => cost.calibrate(examples)?,
            Some(_) => 1.0,
            None => 0.05 / BITS_PER_UNIT,
        };
        cost.lambda = match lambda {
            Lambda::Fixed(number) if (0.0..f64::INFINITY).contains(&number) => number,
            Lambda::Fixed(number) => bail!("lambda is {number}; it must be 0 or more"),
            _ => unit * risk_per_bit,
        };
        Ok(cost)
    }

    /// The exchange rate between risk and bits: a constant's risk stands for the bits of all the outputs.
    fn calibrate(&mut self, examples: &Examples) -> Result<f64> {
        let few = examples.excerpt(CALIBRATION_ROWS);
        let count = few.len();
        let (mut least, mut baseline) = (f64::INFINITY, f64::INFINITY);
        for row in (0..count).step_by(count.div_ceil(8)) {
            let guess = Column::repeat(&few.outputs.as_slice().value(row, few.ty), few.ty, count);
            let losses = self.losses(&few, guess.as_slice())?;
            baseline = baseline.min(losses.iter().sum::<f64>() / count as f64);
            least = least.min(self.aggregate(&losses)?.value);
        }
        self.baseline = baseline;
        let bits: f64 = (0..count).map(|row| output_bits(&few, row)).sum();
        Ok(if least > 0.0 && least.is_finite() { least } else { 1.0 } / bits)
    }

    pub fn shape(&self) -> Shape {
        let uses = |wanted: Measure| self.regularizer.uses(&|measure| *measure == wanted);
        // The least weight and the fewest bits may come from different derivations.
        let growth = if !self.regularizer.is_rising() || (uses(Measure::Weight) && uses(Measure::Bits)) {
            Growth::Arbitrary
        } else if self.regularizer.is_linear() && !uses(Measure::Instructions) && !uses(Measure::Depth) {
            Growth::Additive
        } else {
            Growth::Monotone
        };
        let (description, custom_loss) = (self.formula.is_none(), self.loss.is_some());
        let by_instructions = self.regularizer == Formula::Variable(Measure::Instructions);
        Shape { max_errors: self.max_errors, growth, description, custom_loss, by_instructions }
    }

    /// λ, on a sample of this many rows.
    pub fn lambda(&self, rows: usize) -> f64 {
        if self.formula.is_none() { self.lambda / self.rows_per_bit(rows) } else { self.lambda }
    }

    /// Description length is in bits a row, so that samples compare with the dataset; under a bound, in bits.
    fn rows_per_bit(&self, rows: usize) -> f64 {
        if self.max_errors.is_some() { 1.0 } else { rows.max(1) as f64 }
    }

    /// The noise bound ε for samples of this size (Definition 3.1), if one is known.
    pub fn noise_bound(&self, rows: usize) -> Option<f64> {
        let depends_on_size =
            |part: &Aggregate| !matches!(part, Aggregate::Sum | Aggregate::Errors | Aggregate::Quantile(1.0));
        match (&self.formula, self.max_errors) {
            (None, bound) => bound.map(|_| 0.0),
            (Some(formula), _) if formula.is_rising() && !formula.uses(&depends_on_size) => Some(0.0),
            (Some(Formula::Variable(Aggregate::Mean)), Some(bound)) if self.loss.is_none() => {
                Some(bound as f64 / rows as f64)
            }
            _ => None,
        }
    }

    /// The loss of each row. Under the description length, a wrong row has 1 plus the bits that correct it.
    pub fn losses(&self, examples: &Examples, predicted: Slice) -> Result<Vec<f64>> {
        let Some(loss) = &self.loss else {
            // Under a noise bound a row's loss must not depend on the other rows.
            let mut corrections = Corrections::new(examples, predicted, self.is_trace && self.max_errors.is_none());
            let loss = |row| match self.formula {
                _ if examples.agrees(predicted, row) => 0.0,
                None => 1.0 + corrections.bits(row),
                Some(_) => 1.0,
            };
            return Ok((0..examples.len()).map(loss).collect());
        };
        let (ty, mut column) = (loss.ty(), Column::new(loss.ty()));
        let holes = [predicted, examples.outputs.as_slice()];
        loss.evaluate_into(&examples.input_slices(), &holes, examples.len(), &mut column)?;
        let read = |row| match column.as_slice().value(row, ty).to_f64(ty) {
            Some(number) if number < 0.0 => {
                bail!("the loss of a row is {number}; a loss must be 0 or more, so try abs()")
            }
            number => Ok(number.unwrap_or(f64::INFINITY)),
        };
        (0..examples.len()).map(read).collect()
    }

    pub fn aggregate(&self, losses: &[f64]) -> Result<Risk> {
        let (rows, sum) = (losses.len(), losses.iter().sum::<f64>());
        let errors = losses.iter().filter(|&&loss| loss > 0.0).count();
        let value = match &self.formula {
            None if self.max_errors.is_some() => sum + BOUNDED_LOCATION * errors as f64,
            None => {
                let rarity = if self.is_trace { rarity_bits(errors) } else { 0.0 };
                (sum - errors as f64 + location_bits(errors, rows) + rarity) / self.rows_per_bit(rows)
            }
            Some(_) if rows == 0 => 0.0,
            Some(formula) => formula.evaluate(&|aggregate| match *aggregate {
                Aggregate::Sum => sum,
                Aggregate::Mean => sum / rows as f64,
                Aggregate::Quantile(share) => quantile(losses, share),
                Aggregate::Errors => errors as f64,
                Aggregate::Rows => rows as f64,
            }),
        };
        if value < 0.0 {
            bail!("the cost of a program is {value}; a cost must be 0 or more");
        }
        let value = if value.is_nan() { f64::INFINITY } else { value + 0.0 };
        Ok(Risk { value, errors, over_bound: self.max_errors.is_some_and(|bound| errors > bound) })
    }

    /// λ Ω of a term or pattern whose derivation has this price.
    pub fn penalty(&self, term: &Term, price: Price, rows: usize) -> f64 {
        let omega = self.regularizer.evaluate(&|measure| match measure {
            Measure::Nodes => term.size() as f64,
            Measure::Instructions => term.instructions() as f64,
            Measure::Depth => term.depth() as f64,
            Measure::Weight => price.weight,
            Measure::Bits => price.bits,
            Measure::Count(name) => term.total(
                |node| matches!(node, Node::Apply(op, _) if op.name == *name || op.symbol.as_ref() == Some(name)),
            ) as f64,
        });
        if omega.is_nan() { f64::INFINITY } else { self.lambda(rows) * omega }
    }

    /// Why a program of `bits` bits with these losses does not explain the examples, if it does not.
    pub fn doubt(&self, program: &Term, losses: &[f64], risk: Risk, bits: f64, examples: &Examples) -> Option<Doubt> {
        let rows = losses.len();
        let is_close = self.loss.is_some() && quantile(losses, 0.5) < self.baseline / 4.0;
        if risk.over_bound {
            Some(Doubt::OverBound)
        } else if risk.errors > 0 && 2 * risk.errors >= rows && !is_close && self.max_errors.is_none() {
            Some(Doubt::PoorFit)
        } else {
            // Whoever fixes λ has said how much fit a program must buy.
            let corrections =
                if self.formula.is_none() { losses.iter().sum::<f64>() - risk.errors as f64 } else { 0.0 };
            let located = if is_close { 0.0 } else { location_bits(risk.errors, rows) };
            let mut totals = (0..rows).scan(0.0, |total, row| {
                *total += output_bits(examples, row);
                Some(*total)
            });
            if self.is_automatic && !totals.any(|total| total > bits + corrections + located) {
                return Some(Doubt::TooFewRows);
            }
            if self.formula.is_none() && self.max_errors.is_none() && fits_by_cases(program, examples, risk.errors) {
                return Some(if risk.errors > 0 { Doubt::PoorFit } else { Doubt::TooFewRows });
            }
            // Among a few possible outputs, guessing the commonest is often right, and explains nothing.
            let is_guess = || bits + located >= 0.95 * entropy(examples.outputs.as_slice());
            // A few rows have little entropy whatever their rule, so there this holds only of a constant.
            let is_telling = rows >= 20 || matches!(program.root(), Node::Literal(..));
            (self.is_automatic && 5 * risk.errors > rows && is_telling && is_guess()).then_some(Doubt::PoorFit)
        }
    }

    /// The rows to blame. Where most rows have some loss, those with far more than the others.
    pub fn outliers(losses: &[f64]) -> Vec<u32> {
        const FAR: f64 = 10.0;
        let common = 2 * losses.iter().filter(|&&loss| loss > 0.0).count() > losses.len();
        let usual = if common { FAR * quantile(losses, 0.5) } else { 0.0 };
        (0..losses.len() as u32).filter(|&row| losses[row as usize] > usual).collect()
    }
}

fn quantile(losses: &[f64], share: f64) -> f64 {
    if losses.is_empty() {
        return 0.0;
    }
    let (mut losses, rank) = (losses.to_vec(), share.clamp(0.0, 1.0) * (losses.len() - 1) as f64);
    let (_, low, above) = losses.select_nth_unstable_by(rank as usize, f64::total_cmp);
    let high = above.iter().copied().fold(f64::INFINITY, f64::min);
    if rank.fract() == 0.0 || *low == high { *low } else { *low + rank.fract() * (high - *low) }
}
