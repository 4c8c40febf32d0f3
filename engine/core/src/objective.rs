//! What a user asks to minimise: r(d, p) + λ Ω(p), as in section 2.6 of the paper.

use crate::{Formula, Term};

/// A summary of the losses on a sample. Costs are formulas over these.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aggregate {
    /// The sum of the losses.
    Sum,
    /// Their mean.
    Mean,
    /// Their quantile, interpolated: 0 is the least, 0.5 the median and 1 the greatest.
    Quantile(f64),
    /// The number of rows with a loss above 0.
    Errors,
    /// The number of rows.
    Rows,
}

/// A property of a program. Regularizers are formulas over these.
#[derive(Clone, Debug, PartialEq)]
pub enum Measure {
    /// [`Term::size`].
    Nodes,
    /// [`Term::instructions`].
    Instructions,
    /// [`Term::depth`].
    Depth,
    /// The least total weight of the rules that derive it.
    Weight,
    /// The fewest bits that write down its derivation.
    Bits,
    /// How often it applies the operator with this name or symbol, written out as a tree.
    Count(String),
}

/// How much the regularizer counts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Lambda {
    /// By description length: a program may grow by as many bits as it saves on the data.
    #[default]
    Auto,
    /// This much.
    Fixed(f64),
    /// As [`cross_validate`](crate::cross_validate) finds best.
    CrossValidated,
}

/// The cost of a program. With everything left out, it is the description length.
#[derive(Clone, Debug, Default)]
pub struct Objective {
    /// The loss of one row, a number or Boolean: a term over the inputs, with the predicted value in hole 0 and the
    /// expected one in hole 1. By default 1 for a wrong row.
    pub loss: Option<Term>,
    /// r(d, p). By default the mean loss.
    pub cost: Option<Formula<Aggregate>>,
    /// Ω(p). By default bits under [`Lambda::Auto`], and otherwise instructions.
    pub regularizer: Option<Formula<Measure>>,
    /// λ.
    pub lambda: Lambda,
    /// The noise bound K of section 3: any program with at most K errors beats any with more.
    pub max_errors: Option<usize>,
}
