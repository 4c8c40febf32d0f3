//! Terms that are right on some rows, and the choice of a few that cover the sample.

use std::cell::OnceCell;

use noisyn_plugin::description::{Corrections, rarity_bits};
use noisyn_plugin::{Column, Price, Result, Term};
use smallvec::SmallVec;

use crate::rows::Rows;
use crate::search::Search;

const MOST_LEAVES: usize = 400;
/// What a wrong row costs where none is allowed: more than any tree.
pub(super) const FORBIDDEN: f64 = 1e5;
/// About the least that a further conditional costs, besides its new arm.
const LEAST_BRANCH_BITS: f64 = 8.0;

pub struct Leaf {
    pub term: Term,
    pub right: Rows,
    /// Its price as each nonterminal.
    pub(super) prices: SmallVec<[Option<Price>; 4]>,
    /// The least of those, in bits.
    pub bits: f64,
    predicted: Column,
    misses: OnceCell<Vec<f32>>,
}

impl Leaf {
    /// The bits that each row costs if this leaf answers for it.
    pub(super) fn misses(&self, search: &Search) -> &[f32] {
        self.misses.get_or_init(|| {
            let (examples, shape) = (search.examples, search.setup.shape);
            let location = (examples.len() as f64).log2().min(5.0);
            let mut corrections = Corrections::new(examples, self.predicted.as_slice(), search.is_trace);
            let mut miss = |row| match () {
                _ if self.right.contains(row) => 0.0,
                _ if search.is_exact() => FORBIDDEN,
                _ if shape.description => location + corrections.bits(row),
                // A user's cost is in its own units, so a row is priced as dear and the judge has the last word.
                _ => 40.0,
            };
            (0..examples.len()).map(|row| miss(row) as f32).collect()
        })
    }
}

/// No leaf is both dearer than another and right on no further row.
#[derive(Default)]
pub struct Leaves(pub(super) Vec<Leaf>);

impl Leaves {
    /// Whether a term of this many bits that is right on these rows would be kept.
    pub fn wants(&self, right: &Rows, bits: f64) -> bool {
        !right.is_empty() && !self.0.iter().any(|leaf| leaf.bits <= bits + 1e-9 && right.is_within(&leaf.right))
    }

    pub fn terms(&self) -> Vec<Term> {
        self.0.iter().map(|leaf| leaf.term.clone()).collect()
    }
}

impl Search<'_> {
    /// Keeps a term as a possible arm of a conditional, if it is right on some rows.
    pub fn offer_leaf(&mut self, term: Term) -> Result<()> {
        let (examples, predicted) = (self.examples, self.examples.predict(&term)?);
        let right = Rows::matching(examples.len(), |row| examples.agrees(predicted.as_slice(), row));
        if right.is_empty() {
            return Ok(());
        }
        let prices = self.setup.grammar.derivations(&term).pop().unwrap_or_default();
        let bits = self
            .rules
            .arms()
            .iter()
            .filter_map(|&arm| prices[arm])
            .fold(f64::INFINITY, |bits, price| bits.min(price.bits));
        let derivable = |leaf: &Leaf| leaf.prices.iter().map(Option::is_some).eq(prices.iter().map(Option::is_some));
        let leaves = &mut self.leaves.0;
        if bits.is_finite()
            && !leaves.iter().any(|leaf| derivable(leaf) && leaf.bits <= bits && right.is_within(&leaf.right))
        {
            leaves.retain(|leaf| !(derivable(leaf) && bits <= leaf.bits && leaf.right.is_within(&right)));
            if leaves.len() >= MOST_LEAVES {
                let weakest = (0..leaves.len()).min_by_key(|&at| (leaves[at].right.count(), -leaves[at].bits as i64));
                leaves.swap_remove(weakest.unwrap_or(0));
            }
            leaves.push(Leaf { term, right, prices, bits, predicted, misses: OnceCell::new() });
        }
        Ok(())
    }

    /// What the cost charges for the best program's last wrong row, beyond what a leaf's misses say.
    pub(super) fn surcharge(&self) -> f64 {
        let applies = self.is_trace && self.setup.shape.description && self.setup.shape.max_errors.is_none();
        let errors = self.pool.best().filter(|_| applies).map_or(0, |best| best.score.risk.errors);
        rarity_bits(errors) - rarity_bits(errors.saturating_sub(1))
    }

    /// The rows that have no arm yet. An arm that serves a row or two may fit them by chance, and does not count.
    pub fn open_rows(&self) -> Rows {
        let mut open = Rows::all(self.examples.len());
        for leaf in self.cover(&open) {
            if open.shared(&leaf.right.0) > 2 {
                open = open.without(&leaf.right.0);
            }
        }
        open
    }

    /// The rows on which no leaf of the cover is right.
    pub fn uncovered_rows(&self) -> Rows {
        let all = Rows::all(self.examples.len());
        self.cover(&all).iter().fold(all.clone(), |left, leaf| left.without(&leaf.right.0))
    }

    /// Whether several arms between them serve most rows.
    pub fn seems_branched(&self) -> bool {
        let rows = self.examples.len();
        let widest = self.leaves.0.iter().map(|leaf| leaf.right.count()).max().unwrap_or(0);
        let served = if widest > 2 { rows - self.open_rows().count() } else { 0 };
        2 * served > rows && served > widest
    }

    /// A few leaves that between them are right on as many of `rows` as pays, the widest first.
    pub fn cover(&self, rows: &Rows) -> Vec<&Leaf> {
        let (mut chosen, mut left): (Vec<&Leaf>, _) = (Vec::new(), rows.clone());
        let surcharge = self.surcharge();
        loop {
            let gain = |leaf: &&Leaf| (left.shared(&leaf.right.0), -(leaf.bits * 16.0) as i64);
            let Some(leaf) = self.leaves.0.iter().rev().max_by_key(gain).filter(|leaf| gain(leaf).0 > 0) else { break };
            // A leaf pays if it saves more than it costs, where each row so far goes to the leaf that misses it least.
            let saved =
                |row: usize| chosen.iter().map(|other| f64::from(other.misses(self)[row])).fold(FORBIDDEN, f64::min);
            if left.and(&leaf.right.0).iter().map(|row| saved(row) + surcharge).sum::<f64>()
                > leaf.bits + LEAST_BRANCH_BITS
            {
                chosen.push(leaf);
            }
            left = left.without(&leaf.right.0);
        }
        // An early leaf that fitted rows of several branches by chance may have become needless.
        for at in (0..chosen.len()).rev() {
            if own_rows(&chosen, at, rows).is_empty() {
                chosen.remove(at);
            }
        }
        chosen
    }
}

/// The rows on which only the leaf at this position is right.
pub(super) fn own_rows(leaves: &[&Leaf], at: usize, rows: &Rows) -> Rows {
    let others = leaves.iter().enumerate().filter(|(other, _)| *other != at);
    others.fold(rows.and(&leaves[at].right.0), |own, (_, other)| own.without(&other.right.0))
}
