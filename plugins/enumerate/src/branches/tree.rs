//! The decision tree. A split stays only if the errors that it saves pay for its bits, which is what tells a rare
//! branch from a wrong row.

use multiversion::multiversion;
use noisyn_plugin::{Result, Term};

use super::Conditions;
use super::leaves::{Leaf, own_rows};
use crate::rows::Rows;
use crate::search::Search;

const DEEPEST: usize = 64;
/// The splits tried at the root and below it. Greedy choice misleads most where many branches are still mixed.
const WIDTHS: [usize; 2] = [3, 2];
/// With more arms than this, a tree gets one try.
const MOST_ARMS_TO_RETRY: usize = 6;

enum Tree<'a> {
    Leaf(&'a Leaf),
    Split(usize, Box<[Tree<'a>; 2]>),
}

struct Grower<'a, K> {
    search: &'a Search<'a>,
    conditions: &'a Conditions<K>,
    /// n log n, for each number of rows.
    spread: Vec<f32>,
}

impl Search<'_> {
    /// Offers the best tree over the leaves and these conditions. `template` makes a condition's term from its key.
    pub fn grow_tree<K>(&mut self, conditions: &Conditions<K>, template: impl Fn(&K) -> Term) -> Result<()> {
        let rows = self.examples.len();
        let spread = (0..=rows).map(|count| count as f32 * (count.max(1) as f32).log2()).collect();
        let grower = Grower { search: self, conditions, spread };
        let tree = grower.grow(0, &Rows::all(rows), 0, f64::INFINITY);
        match tree.map(|(tree, _)| tree.term(&|condition| template(&conditions.list[condition].key))) {
            Some(program) => self.offer(program),
            None => Ok(()),
        }
    }
}

impl Tree<'_> {
    fn term(&self, template: &impl Fn(usize) -> Term) -> Term {
        match self {
            Self::Leaf(leaf) => leaf.term.clone(),
            Self::Split(condition, arms) => {
                template(*condition).fill(&[arms[0].term(template), arms[1].term(template)])
            }
        }
    }
}

impl<'a, K> Grower<'a, K> {
    /// The cheapest tree found for these rows, with its bits and those of its errors, if they are under `limit`.
    fn grow(&self, nonterminal: usize, rows: &Rows, depth: usize, limit: f64) -> Option<(Tree<'a>, f64)> {
        let (search, rules) = (self.search, self.search.rules);
        let (cover, surcharge) = (search.cover(rows), search.surcharge());
        let cost = |leaf: &'a Leaf| {
            let miss = |row| f64::from(leaf.misses(search)[row]) + surcharge;
            let misses: f64 = rows.without(&leaf.right.0).iter().map(miss).sum();
            Some((Tree::Leaf(leaf), leaf.prices[nonterminal]?.bits + misses))
        };
        let cheapest = |a: &(Tree, f64), b: &(Tree, f64)| a.1.total_cmp(&b.1);
        let mut best = cover.iter().copied().filter_map(cost).min_by(cheapest);
        if best.is_none() {
            best = search.leaves.0.iter().filter_map(cost).min_by(cheapest);
        }
        let must_split = best.is_none();
        best = best.filter(|(_, bits)| *bits < limit);
        if (cover.len() < 2 && !must_split) || depth > DEEPEST || search.host.should_stop() {
            return best;
        }

        let labels: Vec<_> = (0..cover.len()).map(|at| own_rows(&cover, at, rows)).collect();
        let prices: Vec<_> = (rules.branches.iter().map(|branch| &rules.productions[branch.production]))
            .map(|production| Some(rules.aliases[nonterminal][production.owner]?.bits + production.price.bits))
            .collect();
        let width = WIDTHS.get(depth).filter(|_| cover.len() <= MOST_ARMS_TO_RETRY).map_or(1, |&width| width);
        for id in splits(self.conditions, &prices, &labels, &self.spread, width, must_split) {
            let condition = &self.conditions.list[id];
            let (branch, truth) = (&rules.branches[condition.branch], &self.conditions.truths[id * rows.0.len()..]);
            let arms = branch.arms.map(|hole| rules.productions[branch.production].holes[hole]);
            let own = prices[condition.branch]? + condition.bits;
            let limit = best.as_ref().map_or(limit, |(_, bits)| *bits) - own;
            if limit > 0.0
                && let Some((yes, yes_bits)) = self.grow(arms[0], &rows.and(truth), depth + 1, limit)
                && let Some((no, no_bits)) = self.grow(arms[1], &rows.without(truth), depth + 1, limit - yes_bits)
            {
                best = Some((Tree::Split(id, Box::new([yes, no])), own + yes_bits + no_bits));
            }
        }
        best
    }
}

/// The `width` conditions that leave the labels least mixed, for their bits.
#[multiversion(targets("x86_64+avx2+popcnt"))]
fn splits<K>(
    conditions: &Conditions<K>,
    prices: &[Option<f64>],
    labels: &[Rows],
    spread: &[f32],
    width: usize,
    any: bool,
) -> Vec<usize> {
    /// A bit of mixing that is left costs several bits of further conditions.
    const MIXING: f32 = 4.0;
    let words = conditions.truths.len() / conditions.list.len().max(1);
    let counts: Vec<_> = labels.iter().map(Rows::count).collect();
    let total: usize = counts.iter().sum();
    let mut best: Vec<(f32, f32, usize)> = Vec::new();
    for (id, condition) in
        conditions.list.iter().enumerate().filter(|(_, condition)| prices[condition.branch].is_some())
    {
        let (truth, mut taken, mut mixing) = (&conditions.truths[id * words..][..words], 0, 0.0);
        for (label, count) in labels.iter().zip(&counts) {
            let yes = label.shared(truth);
            taken += yes;
            mixing -= spread[yes] + spread[count - yes];
        }
        mixing += spread[taken] + spread[total - taken];
        let score = MIXING * mixing + condition.bits as f32;
        let is_better = best.get(width - 1).is_none_or(|worst| score < worst.0);
        // Conditions that mix alike mostly split alike, and only the cheapest of them is worth a try.
        if is_better
            && (any || (taken > 0 && taken < total))
            && best.iter().all(|other| other.1 != mixing || other.0 > score)
        {
            best.retain(|other| other.1 != mixing);
            best.insert(best.partition_point(|other| other.0 <= score), (score, mixing, id));
            best.truncate(width);
        }
    }
    best.into_iter().map(|(_, _, id)| id).collect()
}
