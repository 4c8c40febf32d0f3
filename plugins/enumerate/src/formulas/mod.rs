//! Formulas on integers, decimals and floats, with fitted constants.
//!
//! A formula is a sum of products of *atoms*, each product with a coefficient, perhaps inside a monotone function and
//! a rounding. Products are found by robust regression in floats; then the coefficients become short numbers, and the
//! term is judged in its own arithmetic. Which operator adds, multiplies or rounds is found by trying them.

mod algebra;
mod atoms;
mod fit;
mod grow;
mod learn;
mod snap;
mod spell;
mod split;
mod targets;

use noisyn_plugin::{Result, Setup, Type};

use self::algebra::Algebra;
use self::learn::Learner;
use self::targets::Precision;
use crate::pool::Entry;
use crate::rows::Rows;
use crate::rules::Rules;
use crate::search::{Effort, Finder, Flow, MILLISECOND, Search};

/// A smaller step could fit only a few models.
const FIRST_EFFORT: Effort = 8 * MILLISECOND;
/// A formula of up to this many nodes is short, however few the rows are.
const SHORT: usize = 10;

pub fn finders(setup: &Setup, rules: &Rules) -> Vec<Box<dyn Finder>> {
    let ty = setup.grammar.output();
    let has_constants = rules.constants.iter().zip(&rules.types).any(|(free, other)| *free && *other == ty);
    let applies = matches!(ty, Type::Int | Type::Decimal | Type::Float) && has_constants;
    let algebra = applies.then(|| Algebra::new(&setup.grammar, rules)).flatten();
    algebra.map(|algebra| Box::new(Formulas { algebra }) as Box<dyn Finder>).into_iter().collect()
}

/// Each step starts afresh and reaches further.
struct Formulas {
    algebra: Algebra,
}

impl Finder for Formulas {
    fn step(&mut self, search: &mut Search, effort: Effort) -> Result<Flow> {
        if effort < FIRST_EFFORT {
            return Ok(Flow::More);
        }
        let precision = Precision::new(&self.algebra, search.examples)?;
        let learner = Learner { algebra: &self.algebra, precision: &precision };
        let rows = Rows::all(search.examples.len());
        let Some(whole) = learner.learn(search, &rows, effort)? else { return Ok(Flow::More) };
        whole.terms.iter().try_for_each(|term| search.offer(term.clone()))?;
        // On a few rows, a long formula can fit what a branch explains.
        let is_long = search.pool.best().is_some_and(|best| best.size > SHORT.max(search.examples.len() / 2));
        if !search.rules.branches.is_empty() && (is_long || !search.is_over()) {
            split::branch(&learner, search, whole, effort)?;
        }
        Ok(Flow::More)
    }

    /// The more rows a formula blames, the likelier it is that it lacks a term or a branch.
    fn patience(&self, search: &Search, best: &Entry, _since: Effort) -> Effort {
        match 100 * best.score.risk.errors / search.examples.len().max(1) {
            // So may one that is long.
            ..=12 if best.size > 24 && best.branches == 0 => 200 * MILLISECOND,
            ..=12 => FIRST_EFFORT,
            13..=24 => 70 * MILLISECOND,
            _ => 600 * MILLISECOND,
        }
    }
}
