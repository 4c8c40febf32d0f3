//! How long to go on once there is a program. More search may always find a better one, so the question is how
//! likely that is, given what the program gets wrong.

use noisyn_plugin::{Doubt, Type};

use crate::literals;
use crate::pool::Entry;
use crate::rows::Rows;
use crate::search::{Effort, GROWTH, MILLISECOND, Search};

/// Programs of more nodes than this are seldom the first that comes to mind.
const LARGE: usize = 12;
const TENTH: Effort = MILLISECOND / 10;

/// The likeliest way in which the best program is not the true one.
enum Worry {
    /// It has no error and no branch.
    None,
    /// It does not explain the data.
    Unexplained,
    /// It saves no bits. A tree can fit anything, so that is a last resort.
    Chance,
    /// It has no error, but the more branches it has, the likelier some stand in for a condition that is not yet found.
    SpareBranches,
    /// See [`misroutes_rows`].
    Misrouting,
    /// It is large, and [`is_always_close`].
    Approximation,
    /// See [`is_suspect`].
    ThinSupport,
    /// Deduction can pile up operators that cover nearly all of the bits.
    PileUp,
    /// The wrong rows may be a rare branch, if they are enough to pay for one.
    RareBranch,
    /// The wrong rows are probably mistakes, but looking a little further is cheap.
    NearMiss,
}

impl Worry {
    fn about(search: &Search, best: &Entry) -> Self {
        let (errors, is_flat) = (best.score.risk.errors, best.branches == 0);
        let is_large = is_flat && best.size > LARGE && matches!(search.examples.ty, Type::Bits { .. });
        match best.score.doubt {
            Some(Doubt::OverBound | Doubt::PoorFit) => Self::Unexplained,
            _ if errors == 0 && is_flat => Self::None,
            Some(Doubt::TooFewRows) => Self::Chance,
            _ if errors == 0 => Self::SpareBranches,
            _ if misroutes_rows(search, best) => Self::Misrouting,
            _ if is_large && search.is_trace && is_always_close(search, best) => Self::Approximation,
            _ if is_suspect(search, best) => Self::ThinSupport,
            _ if is_large => Self::PileUp,
            _ if !search.rules.branches.is_empty() && (!is_flat || errors > 3) => Self::RareBranch,
            _ => Self::NearMiss,
        }
    }
}

/// The effort up to which steps go on, if `best` has been the best program since the step of effort `since`.
///
/// Most worries get one more step, and a least effort. That is greater where the user wants a small program, and not
/// just one that fits.
pub fn patience(search: &Search, best: &Entry, since: Effort) -> Effort {
    let (wants_small, errors, next) = (search.setup.programs > 0, best.score.risk.errors as Effort, since * GROWTH);
    let by_branches = (MILLISECOND / 80) << best.branches.min(14);
    match Worry::about(search, best) {
        Worry::None => 0,
        Worry::Unexplained => Effort::MAX,
        Worry::Chance => next.max(30 * MILLISECOND),
        Worry::SpareBranches if wants_small => next.max(by_branches * GROWTH),
        // A further step would double the time, and shrinks few such trees.
        Worry::SpareBranches if search.is_exact() && matches!(search.examples.ty, Type::Bits { .. }) => {
            by_branches.min(8 * TENTH)
        }
        Worry::SpareBranches => by_branches,
        Worry::Misrouting => next.max((20 * errors).clamp(if wants_small { 200 } else { 20 }, 600) * MILLISECOND),
        Worry::Approximation => (next * GROWTH.pow(2)).clamp(8 * MILLISECOND, 15 * errors.min(3).pow(2) * MILLISECOND),
        Worry::ThinSupport => next.max(8 * MILLISECOND),
        Worry::PileUp => (next * GROWTH).clamp(9 * TENTH, 20 * MILLISECOND),
        Worry::RareBranch if search.is_trace && best.branches > 0 && errors <= 3 => next.max(8 * MILLISECOND),
        Worry::RareBranch => next.max(9 * TENTH),
        Worry::NearMiss if !wants_small => next.clamp(3 * TENTH, MILLISECOND),
        // Without conditionals a step is cheap.
        Worry::NearMiss if errors > 1 && search.rules.branches.is_empty() => 9 * TENTH,
        Worry::NearMiss => next.clamp(TENTH, MILLISECOND),
    }
}

/// Whether the program blames many rows for the few that speak for it, as a near miss of the true program does.
/// Rows with a very common output speak for many programs.
pub fn is_suspect(search: &Search, best: &Entry) -> bool {
    let (examples, errors) = (search.examples, best.score.risk.errors);
    let (rows, outputs) = (examples.len(), examples.outputs.as_slice());
    // Whoever gives a noise bound expects that many errors.
    let is_expected = search.setup.shape.max_errors.is_some_and(|bound| errors <= bound);
    if errors < 3 || is_expected || !matches!(examples.ty, Type::Bits { .. }) {
        return false;
    }
    let commonest = literals::commonest(outputs, examples.ty, 1)[0].as_word();
    let common = outputs.words().iter().filter(|&&word| Some(word) == commonest).count();
    // On many bits, being right by chance on most rows takes sparse values, which repeat.
    let is_dense = examples.ty.width() > Some(16) && 10 * common < rows + 10;
    (if is_dense { 2 } else { 4 }) * errors > (rows - errors).saturating_sub(common)
}

/// Whether well-supported arms are right on the rows that the program gets wrong, so that a condition is at fault. A
/// mistake would not hit an output that is one of a kind; in a trace, few would hit an arm of the sound rows.
fn misroutes_rows(search: &Search, best: &Entry) -> bool {
    let (examples, outputs, errors) = (search.examples, search.examples.outputs.as_slice(), best.score.risk.errors);
    let is_unique = |row: usize| (0..examples.len()).all(|other| other == row || !outputs.same(row, outputs, other));
    search.seems_branched()
        && examples.predict(&best.program).is_ok_and(|predicted| {
            let all = Rows::all(examples.len());
            let right = Rows::matching(examples.len(), |row| examples.agrees(predicted.as_slice(), row));
            let wrong = all.without(&right.0);
            let sound_arms = search.cover(&all).into_iter().filter(|leaf| right.shared(&leaf.right.0) > 2);
            let is_served =
                || 4 * sound_arms.fold(wrong.clone(), |left, it| left.without(&it.right.0)).count() < errors;
            let unique = wrong.without(&search.open_rows().0).iter().filter(|&row| is_unique(row)).count();
            4 * unique >= errors || (search.is_trace && is_served())
        })
}

/// Whether the program has most bits right even on its wrong rows. Mistakes are seldom all of that kind.
fn is_always_close(search: &Search, best: &Entry) -> bool {
    let (examples, width) = (search.examples, search.examples.ty.width().unwrap_or(0));
    let is_close = |(guess, truth): (&u64, &u64)| 4 * (guess ^ truth).count_ones() <= width;
    let outputs = examples.outputs.as_slice().words();
    examples
        .predict(&best.program)
        .is_ok_and(|predicted| predicted.as_slice().words().iter().zip(outputs).all(is_close))
}
