//! Formulas with branches: a formula for each part of the rows, and the conditions that tell the parts apart.

use noisyn_plugin::{Laws, Node, Op, Result, Term, Type, description};

use super::algebra::values;
use super::learn::{Learned, Learner};
use super::snap::shortest_between;
use crate::branches::Conditions;
use crate::literals::commonest;
use crate::rows::Rows;
use crate::search::{Effort, Search};

/// Fewer rows than this show no formula.
const LEAST_ROWS: usize = 5;
/// The parts that share a step's effort, and the most that it tries.
const SHARES: Effort = 8;
const MOST_PARTS: usize = 24;
/// The numbers that conditions are tried on, and the thresholds for each.
const SUBJECTS: usize = 4;
const MOST_THRESHOLDS: usize = 64;

/// A number that a condition may test, with its value on each row.
type Subject = (Term, Vec<f64>);

/// Offers a tree, starting from the best formula for all rows.
///
/// A part that no formula fits is halved along the column by which its residuals run, until halves lie within one
/// branch. The rows that a formula fits leave every part.
pub fn branch(learner: &Learner, search: &mut Search, whole: Learned, effort: Effort) -> Result<()> {
    let (algebra, examples) = (learner.algebra, search.examples);
    let subject = |term: &Term| Ok((term.clone(), values(term, examples)?));
    let mut subjects: Vec<Subject> =
        algebra.inputs.iter().chain(&whole.products).map(subject).collect::<Result<_>>()?;
    for value in commonest(examples.outputs.as_slice(), examples.ty, 8) {
        search.offer_leaf(Term::literal(value, examples.ty))?;
    }
    let all = Rows::all(examples.len());
    let uncovered =
        |search: &Search| search.cover(&all).iter().fold(all.clone(), |left, leaf| left.without(&leaf.right.0));
    let (mut pending, mut tried, mut latest) = (Vec::<Rows>::new(), Vec::new(), Some((whole, all.clone())));
    while tried.len() < MOST_PARTS && !search.host.should_stop() {
        if let Some((learned, part)) = latest.take() {
            let before = uncovered(search).count();
            learned.terms.into_iter().try_for_each(|term| search.offer_leaf(term))?;
            if before < uncovered(search).count() + part.count() / 2 {
                pending.extend(halves(&subjects, &learned.rows, &learned.residuals, &part));
            }
            for term in learned.products.iter().filter(|_| before > uncovered(search).count()) {
                if subjects.iter().all(|known| known.0 != *term) {
                    subjects.push(subject(term)?);
                }
            }
        }
        let left = uncovered(search);
        let is_worthwhile = |part: &Rows| part.count() >= LEAST_ROWS && !tried.contains(part);
        pending = pending.iter().map(|part| part.and(&left.0)).filter(is_worthwhile).collect();
        let Some(part) = pending.pop().or(Some(left).filter(is_worthwhile)) else { break };
        let rows: Vec<_> = part.iter().map(|row| row as u32).collect();
        let share = effort / SHARES * rows.len() as Effort / examples.len() as Effort;
        latest = learner.learn(search, &rows, share.max(effort / SHARES / 4))?.map(|learned| (learned, part.clone()));
        tried.push(part);
    }
    join(learner, search, &subjects)
}

/// The rows in the order of a subject.
fn sorted(values: &[f64], mut rows: Vec<usize>) -> Vec<usize> {
    rows.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    rows
}

/// A part cut in two by the subject along which neighbouring rows most often err the same way.
fn halves(subjects: &[Subject], rows: &[u32], residuals: &[f64], part: &Rows) -> Vec<Rows> {
    let cut = |(_, values): &Subject| {
        let values: Vec<_> = rows.iter().map(|&row| values[row as usize]).collect();
        let order = sorted(&values, (0..rows.len()).collect());
        let side = |at: usize| if residuals[at].abs() <= 2.0 { 0.0 } else { residuals[at].signum() };
        let changes = order.windows(2).filter(|pair| side(pair[0]) != side(pair[1])).count();
        let gaps = (1..order.len()).filter(|&at| values[order[at - 1]] < values[order[at]]);
        Some((changes, values[order[gaps.min_by_key(|at| at.abs_diff(order.len() / 2))?]]))
    };
    let best = subjects.iter().filter_map(|subject| Some((cut(subject)?, &subject.1))).min_by_key(|found| found.0.0);
    let Some(((_, threshold), values)) = best.filter(|_| part.count() >= 2 * LEAST_ROWS) else { return Vec::new() };
    let below = Rows::matching(values.len(), |row| values[row] < threshold);
    vec![part.without(&below.0), part.and(&below.0)]
}

/// Offers what the leaves make together: a tree, or an operator such as `min` on two of them.
fn join(learner: &Learner, search: &mut Search, subjects: &[Subject]) -> Result<()> {
    let (algebra, examples, rules) = (learner.algebra, search.examples, search.rules);
    let cover = search.cover(&Rows::all(examples.len()));
    let owner = |row| {
        let mut owners = (0..cover.len()).filter(|&leaf| cover[leaf].right.contains(row));
        owners.next().filter(|_| owners.next().is_none())
    };
    let (owners, arms): (Vec<_>, Vec<_>) =
        ((0..examples.len()).map(owner).collect(), cover.iter().map(|leaf| leaf.term.clone()).collect());
    if arms.len() < 2 {
        return Ok(());
    }
    let [(first, a), (second, b)] = [0, 1].map(|arm| learner.precision.unrounded(&arms[arm]));
    for joined in algebra.functions(2).map(|op| Term::apply(op, [&a, &b])) {
        search.offer(first.or(second).map_or(joined.clone(), |rounding| rounding.term.fill([&joined])))?;
    }

    // The gaps between neighbouring rows of different leaves. The fewer a subject has, the better it tells them apart.
    let gaps = |values: &[f64]| {
        let order =
            sorted(values, (0..owners.len()).filter(|&row| owners[row].is_some() && !values[row].is_nan()).collect());
        let changes = order.windows(2).filter(|pair| owners[pair[0]] != owners[pair[1]]);
        let runs: Vec<_> = order.chunk_by(|a, b| values[*a] == values[*b]).collect();
        let is_mixed = |pair: &&[&[usize]]| pair.concat().iter().any(|&row| owners[row] != owners[pair[0][0]]);
        let gaps: Vec<_> =
            runs.windows(2).filter(is_mixed).map(|pair| (values[pair[0][0]], values[pair[1][0]])).collect();
        (changes.count(), gaps)
    };
    let mut ranked: Vec<_> = subjects.iter().map(|(term, values)| (gaps(values), term)).collect();
    ranked.sort_by_key(|((changes, _), _)| *changes);
    let compares = |op: &&Op| op.operands == [algebra.ty; 2] && op.result == Type::Bool;
    let inputs = search.setup.grammar.inputs.iter().enumerate();
    let mut tests: Vec<_> =
        inputs.filter(|input| input.1.1 == Type::Bool).map(|(at, _)| (Term::input(at, Type::Bool), 0.0)).collect();
    for (rank, ((_, gaps), subject)) in ranked.iter().enumerate().take(SUBJECTS) {
        let mut thresholds: Vec<_> = (gaps.iter().step_by(gaps.len().div_ceil(MOST_THRESHOLDS).max(1)))
            .flat_map(|&(low, high)| [shortest_between(low.next_up(), high), shortest_between(low, high.next_down())])
            .collect();
        thresholds.dedup();
        let others = ranked.iter().take(if rank < SUBJECTS / 2 { usize::MAX } else { 0 }).map(|other| other.1.clone());
        for other in thresholds.into_iter().filter_map(|number| algebra.literal(number)).chain(others) {
            let bits =
                if let Node::Literal(value, ty) = other.root() { description::literal_bits(value, *ty) } else { 0.0 };
            let tested = algebra.operators.iter().filter(compares).map(|op| Term::apply(op, [*subject, &other]));
            tests.extend(tested.map(|test| (test, bits)));
        }
    }
    tests.iter_mut().for_each(|(test, bits)| *bits += 5.0 * test.size() as f64);
    tests.sort_by(|a, b| a.1.total_cmp(&b.1));

    let mut conditions = Conditions::default();
    let arms = [0, 1].map(|arm| Term::hole(arm, algebra.ty));
    for (test, bits) in tests {
        let truths = examples.predict(&test)?;
        let truth = Rows::matching(examples.len(), |row| truths.as_slice().words()[row] != 0);
        for (id, branch) in rules.branches.iter().enumerate() {
            // A rule may spell its test out, as `ite(input <= constant, a, b)` does.
            let fits = branch.test.nodes().iter().all(|node| match node {
                Node::Hole(..) => true,
                Node::Apply(op, _) => matches!(test.root(), Node::Apply(own, _) if own == op),
                leaf => test.nodes().contains(leaf),
            });
            if let Node::Apply(select, _) = rules.productions[branch.production].pattern.root()
                && select.laws.contains(Laws::SELECT)
                && select.result == algebra.ty
                && fits
                && conditions.is_new(id, &truth.0)
            {
                conditions.push(id, &truth.0, bits, Term::apply(select, [&test, &arms[0], &arms[1]]));
            }
        }
    }
    search.grow_tree(&conditions, Term::clone)
}
