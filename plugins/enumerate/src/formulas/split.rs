//! Formulas with branches: a formula for each part of the rows.

use foldhash::fast::FixedState;
use indexmap::IndexSet;
use noisyn_plugin::{Result, Slice, Term, Type};

use super::algebra::values;
use super::learn::{Learned, Learner};
use crate::literals::{commonest, floats};
use crate::rows::Rows;
use crate::search::{Effort, Search};

/// Fewer rows than this show no formula.
const LEAST_ROWS: usize = 5;
/// The parts that share a step's effort, and the most that it tries.
const SHARES: Effort = 8;
const MOST_PARTS: usize = 24;
/// A column of more values than this names no categories.
const MOST_CATEGORIES: usize = 12;
/// On fewer rows than this, residuals say little about where to cut.
const FEW_ROWS: usize = 64;
/// The columns whose every value then gets a formula, and the most values that one may have.
const MOST_FLAGS: usize = 3;
const MOST_FLAG_VALUES: usize = 4;

/// Offers a tree, starting from the best formula for all rows.
///
/// A part that no formula fits is halved along the column by which its residuals run, until halves lie within one
/// branch. The rows that a formula fits leave every part.
pub fn branch(learner: &Learner, search: &mut Search, whole: Learned, effort: Effort) -> Result<()> {
    let (algebra, examples) = (learner.algebra, search.examples);
    let mut products = whole.products.clone();
    let mut subjects: Vec<_> =
        algebra.inputs.iter().chain(&products).map(|it| values(it, examples)).collect::<Result<_>>()?;
    let others = examples.inputs.iter().zip(&search.setup.grammar.inputs).filter(|(_, (_, ty))| *ty != algebra.ty);
    subjects.extend(others.filter_map(|(column, &(_, ty))| match ty {
        Type::Date => Some(floats(column.as_slice(), ty)),
        _ => categories(column.as_slice(), ty),
    }));
    for value in commonest(examples.outputs.as_slice(), examples.ty, 8) {
        search.offer_leaf(Term::literal(value, examples.ty))?;
    }
    if examples.len() < FEW_ROWS {
        for part in parts_by_flags(&subjects) {
            let learned = learner.learn(search, &part, effort / SHARES / 2)?;
            learned.into_iter().flat_map(|learned| learned.terms).try_for_each(|term| search.offer_leaf(term))?;
        }
        // A formula that fits all rows by chance would take every other leaf's place in the tree below.
        search.grow_tree_of_comparisons(&[], effort / SHARES / 2)?;
    }
    let all = Rows::all(examples.len());
    let (mut pending, mut tried, mut latest) = (Vec::<Rows>::new(), Vec::new(), Some((whole, all)));
    while tried.len() < MOST_PARTS && !search.host.should_stop() {
        if let Some((learned, part)) = latest.take() {
            let before = search.uncovered_rows().count();
            learned.terms.into_iter().try_for_each(|term| search.offer_leaf(term))?;
            if before < search.uncovered_rows().count() + part.count() / 2 {
                pending.extend(halves(&subjects, &learned.rows, &learned.residuals, &part));
            }
            for term in learned.products.iter().filter(|_| before > search.uncovered_rows().count()) {
                if !products.contains(term) {
                    subjects.push(values(term, examples)?);
                    products.push(term.clone());
                }
            }
        }
        let left = search.uncovered_rows();
        let is_worthwhile = |part: &Rows| part.count() >= LEAST_ROWS && !tried.contains(part);
        pending = pending.iter().map(|part| part.and(&left.0)).filter(is_worthwhile).collect();
        let Some(part) = pending.pop().or(Some(left).filter(is_worthwhile)) else { break };

        let share = effort / SHARES * part.count() as Effort / examples.len() as Effort;
        latest = learner.learn(search, &part, share.max(effort / SHARES / 4))?.map(|learned| (learned, part.clone()));
        tried.push(part);
    }
    offer_joined(learner, search)?;
    search.grow_tree_of_comparisons(&products, effort / SHARES).map(drop)
}

/// The rows that share a value, in the subjects that have the fewest values.
fn parts_by_flags(subjects: &[Vec<f64>]) -> Vec<Rows> {
    let parts = |values: &Vec<f64>| {
        let distinct: IndexSet<_, FixedState> = values.iter().map(|value| value.to_bits()).collect();
        let rows = |bits: u64| Rows::matching(values.len(), |row| values[row].to_bits() == bits);
        (2..=MOST_FLAG_VALUES).contains(&distinct.len()).then(|| Vec::from_iter(distinct.into_iter().map(rows)))
    };
    let mut flags: Vec<_> = subjects.iter().filter_map(parts).collect();
    flags.sort_by_key(Vec::len);
    flags.into_iter().take(MOST_FLAGS).flatten().filter(|part| part.count() > 2).collect()
}

/// A part cut in two by the subject along which neighbouring rows most often err the same way.
fn halves(subjects: &[Vec<f64>], rows: &[u32], residuals: &[f64], part: &Rows) -> Vec<Rows> {
    let cut = |values: &[f64]| {
        let values: Vec<_> = rows.iter().map(|&row| values[row as usize]).collect();
        let mut order = Vec::from_iter(0..rows.len());
        order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
        let side = |at: usize| if residuals[at].abs() <= 2.0 { 0.0 } else { residuals[at].signum() };
        let changes = order.windows(2).filter(|pair| side(pair[0]) != side(pair[1])).count();
        let gaps = (1..order.len()).filter(|&at| values[order[at - 1]] < values[order[at]]);
        Some((changes, values[order[gaps.min_by_key(|at| at.abs_diff(order.len() / 2))?]]))
    };
    let best = subjects.iter().filter_map(|subject| Some((cut(subject)?, subject))).min_by_key(|found| found.0.0);
    let Some(((_, threshold), values)) = best.filter(|_| part.count() >= 2 * LEAST_ROWS) else { return Vec::new() };
    let below = Rows::matching(values.len(), |row| values[row] < threshold);
    vec![part.without(&below.0), part.and(&below.0)]
}

/// Offers an operator such as `min` on the two widest leaves.
fn offer_joined(learner: &Learner, search: &mut Search) -> Result<()> {
    let cover = search.cover(&Rows::all(search.examples.len()));
    let [first, second, ..] = cover[..] else { return Ok(()) };
    let [(first, a), (second, b)] = [first, second].map(|leaf| learner.precision.unrounded(&leaf.term));
    for joined in learner.algebra.functions(2).map(|op| Term::apply(op, [&a, &b])) {
        search.offer(first.or(second).map_or(joined.clone(), |rounding| rounding.term.fill([&joined])))?;
    }
    Ok(())
}

/// A column with few values, as the rank of each row's value.
fn categories(column: Slice, ty: Type) -> Option<Vec<f64>> {
    let values = commonest(column, ty, MOST_CATEGORIES + 1);
    let rank = |row| values.iter().position(|value| *value == column.value(row, ty)).unwrap_or(0) as f64;
    (values.len() <= MOST_CATEGORIES).then(|| (0..column.len()).map(rank).collect())
}
