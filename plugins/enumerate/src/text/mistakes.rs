//! Tells the wrong rows that look like mistakes from those that may follow a rule of their own.

use noisyn_plugin::description::{correction_bits, differing_parts};
use noisyn_plugin::{Cell, Examples, Result, Slice, Term, Type};

/// A correction of no more bits than this is one edit.
const SLIP_BITS: f64 = 20.0;
/// In a shorter output, one edit could be anything.
const SHORTEST_SLIP: usize = 4;

/// The wrong rows that are neither a slip of the hand nor a value that belongs elsewhere.
pub fn doubtful_rows(examples: &Examples, program: &Term) -> Result<usize> {
    let predicted = examples.predict(program)?;
    let (predicted, outputs) = (predicted.as_slice(), examples.outputs.as_slice());
    let (wrong, right): (Vec<_>, Vec<_>) = (0..examples.len()).partition(|&row| !examples.agrees(predicted, row));
    if examples.ty != Type::Text {
        return Ok(wrong.len());
    }
    let edit = |row| Some(differing_parts(<&str>::read(predicted, row)?, outputs.texts().get(row)));
    // Mistakes do not keep happening in the same way.
    let is_repeated =
        |row: usize| wrong.iter().filter(|&&other| edit(other) == edit(row)).count() > 1 + wrong.len() / 8;
    let is_long = |row: usize| outputs.texts().get(row).len() >= SHORTEST_SLIP;
    let is_slip = |row: usize| is_long(row) && correction_bits(examples, predicted, row) <= SLIP_BITS;
    let is_cutting = 10 * right.iter().filter(|&&row| is_copied(examples, row)).count() > 9 * right.len();
    let is_foreign = |row: usize| {
        let sharing = |rows: &[usize]| rows.iter().filter(|&&other| outputs.same(row, outputs, other)).count();
        // Among a few short outputs, any wrong answer is some other row's.
        let is_misplaced = sharing(&right) > 0 && (sharing(&right) <= 2 || is_long(row));
        // Where outputs are cut from their inputs, one that is not is a mistake, unless it is a shared fallback.
        !is_copied(examples, row) && (is_misplaced || (is_cutting && sharing(&wrong) == 1))
    };
    Ok(wrong.iter().filter(|&&row| is_repeated(row) || !(is_slip(row) || is_foreign(row))).count())
}

/// Whether a row's output stands in one of its inputs.
fn is_copied(examples: &Examples, row: usize) -> bool {
    let output = examples.outputs.as_slice().texts().get(row).to_lowercase();
    let holds = |input| matches!(input, Slice::Texts(texts) if texts.get(row).to_lowercase().contains(&output));
    examples.input_slices().into_iter().any(holds)
}
