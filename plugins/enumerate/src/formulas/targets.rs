//! What stands between a sum of products and the output: a monotone function, and rounding.

use noisyn_plugin::{Examples, Result, Term, Type};

use super::algebra::{Algebra, at_points, literal};
use crate::literals::floats;

/// What float arithmetic, in the data or here, may lose of a number.
const FLOAT_ERROR: f64 = 1e-13;
const BISECTIONS: usize = 50;

/// A way to round that the grammar has.
pub struct Rounding {
    /// With hole 0 for the number.
    pub term: Term,
    /// Where a number lies from its rounding on average, in half steps: 0 for the nearest, 1 for the one below.
    pub offset: f64,
}

/// How the outputs are written.
pub struct Precision {
    /// How far a number may be from its output.
    width: f64,
    pub roundings: Vec<Rounding>,
}

impl Precision {
    pub fn new(algebra: &Algebra, examples: &Examples) -> Result<Self> {
        let outputs = floats(examples.outputs.as_slice(), examples.ty);
        let mut sizes: Vec<_> = outputs.iter().map(|output| output.abs()).collect();
        sizes.sort_by(f64::total_cmp);
        let large = sizes[sizes.len() * 3 / 4];
        // A few distinct outputs share a step by chance.
        sizes.dedup();
        let multiples = if sizes.len() < 8 { &[1.0][..] } else { &[5.0, 2.5, 1.0] };
        let places = (if sizes.len() < 8 { 0 } else { -3 })..=12;
        let steps = places.flat_map(|places| multiples.iter().map(move |multiple| (multiple, places)));
        let steps = steps.filter_map(|(multiple, places)| format!("{multiple}e{}", -places).parse::<f64>().ok());
        let is_shared = |step: &f64| {
            let is_multiple = |size: &&f64| (*size / step - (*size / step).round()).abs() < 1e-4;
            *step > 1e3 * FLOAT_ERROR * large && 4 * sizes.iter().filter(is_multiple).count() >= 3 * sizes.len()
        };
        let step = steps.into_iter().find(is_shared);
        let roundings = step.map(|step| roundings(algebra, step)).transpose()?.unwrap_or_default();
        let step = step.filter(|_| !roundings.is_empty() || examples.tolerance > 0.0 || algebra.ty == Type::Int);
        let width = (step.unwrap_or(0.0) / 2.0).max(examples.tolerance).max(FLOAT_ERROR * large).max(1e-300);
        Ok(Self { width, roundings })
    }

    /// The rounding at a term's root, if it has one, and what is under that.
    pub fn unrounded(&self, term: &Term) -> (Option<&Rounding>, Term) {
        let inner = term.root().operands().first().map(|&operand| term.subterm(operand));
        let rounding =
            inner.as_ref().and_then(|inner| self.roundings.iter().find(|way| way.term.fill([inner]) == *term));
        (rounding, inner.filter(|_| rounding.is_some()).unwrap_or_else(|| term.clone()))
    }
}

/// The operators that, with some literal or none, take a number to a neighbouring multiple of `step`.
fn roundings(algebra: &Algebra, step: f64) -> Result<Vec<Rounding>> {
    let (hole, mut found) = (Term::hole(0, algebra.ty), Vec::<Rounding>::new());
    for op in algebra.operators.iter().filter(|op| op.result == algebra.ty && op.operands.first() == Some(&algebra.ty))
    {
        let term = match op.operands[1..] {
            [] => Some(Term::apply(op, [&hole])),
            [Type::Int] => literal(-step.log10().round(), Type::Int).map(|places| Term::apply(op, [&hole, &places])),
            [ty] => literal(step, ty).map(|step| Term::apply(op, [&hole, &step])),
            _ => None,
        };
        let Some(term) = term else { continue };
        let rounded = at_points(&term, &[7.25 * step, 42.75 * step])?;
        let offset = (50.0 - (rounded[0] + rounded[1]) / step).round();
        let is_near =
            |at: usize, below: f64| [below, below + 1.0].iter().any(|m| (rounded[at] / step - m).abs() < 1e-9);
        if is_near(0, 7.0) && is_near(1, 42.0) && found.iter().all(|other| other.offset != offset) {
            found.push(Rounding { term, offset });
        }
    }
    Ok(found)
}

/// The values that a sum must have, in units of how far it may be from them.
pub struct Target {
    pub values: Vec<f64>,
    /// What 1 is in each row's units. It is 0 for a row that says nothing.
    pub units: Vec<f64>,
}

/// A monotone function around the sum.
#[derive(Clone)]
pub enum Outer {
    Identity,
    /// With hole 0 for the sum.
    Reciprocal(Term),
    /// The same, with points at which it rises, and its values there.
    Rising(Term, Vec<(f64, f64)>),
}

impl Outer {
    /// Those that the grammar has, besides the identity.
    pub fn all(algebra: &Algebra) -> Result<Vec<Self>> {
        let hole = Term::hole(0, algebra.ty);
        let sizes = || (-12..=24).map(|power| 2f64.powi(2 * power));
        let points: Vec<_> = sizes().rev().map(|size| -size).chain([0.0]).chain(sizes()).collect();
        let reciprocal = algebra.divide.iter().zip(algebra.literal(1.0));
        let mut found: Vec<_> = reciprocal.map(|(op, one)| Self::Reciprocal(Term::apply(op, [&one, &hole]))).collect();
        for term in algebra.functions(1).map(|op| Term::apply(op, [&hole])) {
            let mut table: Vec<_> = points.iter().copied().zip(at_points(&term, &points)?).collect();
            table.retain(|(_, value)| value.is_finite());
            table.dedup_by_key(|(_, value)| *value);
            let near = at_points(&term, &[1.25, 1.375])?;
            if near[0] < near[1] && table.is_sorted_by(|a, b| a.1 < b.1) && table.iter().any(|(x, y)| x != y) {
                found.push(Self::Rising(term, table));
            }
        }
        Ok(found)
    }

    pub fn around(&self, sum: Term) -> Term {
        match self {
            Self::Identity => sum,
            Self::Reciprocal(term) | Self::Rising(term, _) => term.fill([&sum]),
        }
    }

    pub fn target(&self, examples: &Examples, precision: &Precision) -> Result<Target> {
        let outputs = floats(examples.outputs.as_slice(), examples.ty);
        // The sum at each output, and the function's slope there.
        let sums: Vec<(f64, f64)> = match self {
            Self::Identity => outputs.iter().map(|&output| (output, 1.0)).collect(),
            Self::Reciprocal(_) => outputs.iter().map(|&output| (output.recip(), output * output)).collect(),
            Self::Rising(term, table) => inverted(term, table, &outputs)?,
        };
        let scaled = |((sum, slope), output): ((f64, f64), f64)| {
            let unit = slope / precision.width.max(FLOAT_ERROR * output.abs());
            if (sum * unit).is_finite() { (sum * unit, unit) } else { (0.0, 0.0) }
        };
        let (values, units) = sums.into_iter().zip(outputs).map(scaled).unzip();
        Ok(Target { values, units })
    }
}

/// Where a rising function has each output, and its slope there, by bisection on all rows at once.
fn inverted(term: &Term, table: &[(f64, f64)], outputs: &[f64]) -> Result<Vec<(f64, f64)>> {
    let bracket = |output: &f64| match table.partition_point(|(_, value)| value <= output) {
        above if (1..table.len()).contains(&above) => (table[above - 1].0, table[above].0),
        _ => (f64::NAN, f64::NAN),
    };
    let mut brackets: Vec<_> = outputs.iter().map(bracket).collect();
    for _ in 0..BISECTIONS {
        let middles: Vec<_> = brackets.iter().map(|(low, high)| low.midpoint(*high)).collect();
        for (row, value) in at_points(term, &middles)?.into_iter().enumerate() {
            *if value <= outputs[row] { &mut brackets[row].0 } else { &mut brackets[row].1 } = middles[row];
        }
    }
    let further: Vec<_> = brackets.iter().map(|(sum, _)| sum + 1e-5 * sum.abs()).collect();
    let slope =
        |(row, value): (usize, f64)| (brackets[row].0, (value - outputs[row]) / (further[row] - brackets[row].0));
    Ok(at_points(term, &further)?.into_iter().enumerate().map(slope).collect())
}
