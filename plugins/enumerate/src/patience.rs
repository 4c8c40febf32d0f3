//! How long to go on once there is a program. More search may always find a better one, so the question is how
//! likely that is, given what the program gets wrong.

use noisyn_plugin::{Doubt, Type};

use crate::literals;
use crate::pool::Entry;
use crate::rows::Rows;
use crate::search::{Effort, GROWTH, MILLISECOND, Search};

/// Programs of more nodes than this are seldom the first that comes to mind.
const LARGE: usize = 12;

/// The effort up to which steps go on, if `best` has been the best program since the step of effort `since`.
pub fn patience(search: &Search, best: &Entry, since: Effort) -> Effort {
    let (errors, wants_small) = (best.score.risk.errors, search.setup.programs > 0);
    let (is_flat, one_more_step) = (best.branches == 0, since * GROWTH);
    match best.score.doubt {
        Some(Doubt::OverBound | Doubt::PoorFit) => Effort::MAX,
        // A tree can fit anything, so one that saves no bits is a last resort; and a simpler rule may yet turn up.
        Some(Doubt::TooFewRows) if !is_flat || errors > 0 => one_more_step.max(30 * MILLISECOND),
        _ if errors == 0 && is_flat => 0,
        // The more branches, the likelier that some stand in for one condition that is not yet found.
        _ if errors == 0 => {
            let by_size = (MILLISECOND / 40) << (best.branches - 1).min(13);
            match search.examples.ty {
                _ if wants_small => (by_size * GROWTH).max(one_more_step),
                // Any tree that fits will do here. A further step would double the time, and shrinks few trees.
                Type::Bits { .. } if search.is_exact() => by_size.min(MILLISECOND * 8 / 10),
                _ => by_size,
            }
        }
        _ if misroutes_rows(search, best) => one_more_step.max(if wants_small { 200 } else { 20 } * MILLISECOND),
        _ if is_suspect(search, best) => one_more_step.max(if wants_small { 8 } else { 2 } * MILLISECOND),
        // Deduction can pile up operators that cover nearly all of the bits, so a large program may be a near miss.
        _ if is_flat && best.size > LARGE && matches!(search.examples.ty, Type::Bits { .. }) => {
            (one_more_step * GROWTH).clamp(MILLISECOND * 9 / 10, 20 * MILLISECOND)
        }
        // The wrong rows may be a rare branch, if they are enough to pay for one.
        _ if !search.rules.branches.is_empty() && !is_flat => one_more_step.max(MILLISECOND * 9 / 10),
        _ if !search.rules.branches.is_empty() && errors > 3 => one_more_step.max(MILLISECOND * 3 / 10),
        // The program may be a near miss of the true one. Without conditionals, looking is cheap.
        _ if search.rules.branches.is_empty() && !wants_small => one_more_step.clamp(MILLISECOND * 3 / 10, MILLISECOND),
        _ if search.rules.branches.is_empty() && errors > 1 => MILLISECOND * 9 / 10,
        _ => one_more_step.min(MILLISECOND).max(if wants_small { MILLISECOND / 10 } else { 0 }),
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
    let is_wide = examples.ty.width() > Some(16) && 10 * common < rows + 10;
    (if is_wide { 2 } else { 4 }) * errors > (rows - errors).saturating_sub(common)
}

/// Whether a well-supported arm is right on a row that the program gets wrong, and the output is one of a kind. A
/// mistake would not hit such a value, so a condition is at fault.
fn misroutes_rows(search: &Search, best: &Entry) -> bool {
    let (examples, outputs) = (search.examples, search.examples.outputs.as_slice());
    let served = Rows::all(examples.len()).without(&search.open_rows().0);
    let is_unique = |row: usize| (0..examples.len()).all(|other| other == row || !outputs.same(row, outputs, other));
    search.seems_branched()
        && examples.predict(&best.program).is_ok_and(|predicted| {
            served.iter().filter(|&row| !examples.agrees(predicted.as_slice(), row) && is_unique(row)).count() * 4
                >= best.score.risk.errors
        })
}
