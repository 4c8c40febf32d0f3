//! The ways in which a conditional can divide the sample.

use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::fast::FixedState;
use noisyn_plugin::Term;

use crate::rules::{Branch, Rules};

pub(super) struct Condition<K> {
    /// Its position in [`Rules::branches`].
    pub branch: usize,
    /// The bits of what fills the test's holes.
    pub bits: f64,
    pub key: K,
}

/// Conditions, cheapest first, each with a key from which its [`template`](Branch::template) can be made.
pub struct Conditions<K> {
    pub(super) list: Vec<Condition<K>>,
    /// The rows on which each holds, one after another.
    pub(super) truths: Vec<u64>,
    seen: HashSet<u64>,
}

impl<K> Default for Conditions<K> {
    fn default() -> Self {
        Self { list: Vec::new(), truths: Vec::new(), seen: HashSet::default() }
    }
}

impl<K> Conditions<K> {
    /// Whether this branch is asked about these rows for the first time.
    pub fn is_new(&mut self, branch: usize, truth: &[u64]) -> bool {
        self.seen.insert(FixedState::default().hash_one((branch, truth)))
    }

    /// Adds a condition that [`is_new`](Self::is_new).
    pub fn push(&mut self, branch: usize, truth: &[u64], bits: f64, key: K) {
        self.truths.extend_from_slice(truth);
        self.list.push(Condition { branch, bits, key });
    }
}

impl Branch {
    /// The holes that the test reads, in order.
    pub fn tested_holes(&self, rules: &Rules) -> impl Iterator<Item = usize> + '_ {
        (0..rules.productions[self.production].holes.len()).filter(|hole| !self.arms.contains(hole))
    }

    /// The hole that the test reads, if it reads just one.
    pub fn tested_hole(&self, rules: &Rules) -> Option<usize> {
        let mut holes = self.tested_holes(rules);
        holes.next().filter(|_| holes.next().is_none())
    }

    /// The conditional with these terms in the test's holes, and with holes 0 and 1 for its arms.
    pub fn template(&self, rules: &Rules, tested: &[Term]) -> Term {
        let (production, mut tested) = (&rules.productions[self.production], tested.iter().cloned());
        let arm =
            |hole| self.arms.iter().position(|&arm| arm == hole).map(|arm| Term::hole(arm, production.pattern.ty()));
        let fillings: Vec<_> =
            (0..production.holes.len()).filter_map(|hole| arm(hole).or_else(|| tested.next())).collect();
        production.pattern.fill(&fillings)
    }
}
