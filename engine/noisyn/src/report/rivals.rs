//! Where the data does not decide between programs.

use std::hash::{DefaultHasher, Hash, Hasher};

use noisyn_core::{Candidate, Column, Outcome, Slice, Type};

use super::{Disagreement, Filled};
use crate::learn::Attempt;
use crate::notation::Typing;
use crate::program::Binding;
use crate::{Program, Result, Verdict};

/// A program that fits as well as the best is its rival unless it is this many bits longer.
const RIVAL_BITS: f64 = 12.0;
const MOST_RIVALS: usize = 8;
/// The made-up rows on which listed programs are compared.
const PROBES: usize = 512;

/// The programs that fit as well as the best one, that one first.
pub(super) fn equals(outcome: &Outcome) -> impl Iterator<Item = &Candidate> {
    let errors = outcome.best().map_or(0, |best| best.score.risk.errors);
    outcome.candidates.iter().filter(move |candidate| candidate.score.risk.errors == errors)
}

/// Notes the other values that rivals give to the rows to fill. Returns the row that tells the most rivals apart.
pub(super) fn mark_ambiguous(
    attempt: &Attempt,
    best: &Program,
    typing: &Typing,
    filled: &mut [Filled],
) -> Result<Option<usize>> {
    let longest = attempt.outcome.best().map_or(0.0, |best| attempt.bits(best)) + RIVAL_BITS;
    let rivals = equals(&attempt.outcome).skip(1).filter(|rival| attempt.bits(rival) <= longest);
    // Values that the column would write alike are one answer.
    let target = &attempt.plan.target.1;
    let rounded = |cell: &str| target.parse(cell).and_then(|value| target.format(&value));
    let mut dissent = vec![0; filled.len()];
    for rival in rivals.take(if filled.is_empty() { 0 } else { MOST_RIVALS }) {
        let rival = Program { term: rival.program.clone(), ..best.clone() };
        let binding = Binding::new(&rival, typing)?;
        let evaluation = binding.evaluate(typing.table)?;
        for (blank, dissent) in filled.iter_mut().zip(&mut dissent) {
            let row = blank.at.row - 1;
            let cell = binding.output.cell(evaluation.values.as_slice(), row);
            let differs = |cell: &String| {
                evaluation.verdicts[row] == Verdict::Fills && rounded(cell) != rounded(&blank.predicted)
            };
            let Some(cell) = cell.filter(differs) else { continue };
            *dissent += 1;
            if !blank.alternatives.contains(&cell) {
                blank.alternatives.push(cell);
            }
        }
    }
    let ambiguous = filled.iter().zip(dissent).filter(|(_, dissent)| *dissent > 0);
    Ok(ambiguous
        .rev()
        .max_by_key(|(blank, dissent)| (blank.alternatives.len(), *dissent))
        .map(|(blank, _)| blank.at.row))
}

/// An input on which the listed programs give the most different values, if they differ on any that is tried.
pub(super) fn disagreement(attempt: &Attempt, listed: &[&Candidate], seed: u64) -> Result<Option<Disagreement>> {
    let Some(examples) = attempt.problem.examples().filter(|_| listed.len() > 1) else { return Ok(None) };
    let fields = || attempt.plan.inputs.iter().map(|(_, field)| field).enumerate();
    let probes: Vec<_> =
        fields().map(|(at, field)| probes(examples.inputs[at].as_slice(), field.ty, (seed, at))).collect();
    let slices: Vec<_> = probes.iter().map(Column::as_slice).collect();
    let values = listed.iter().map(|candidate| candidate.program.evaluate(&slices, PROBES));
    let values: Vec<_> = values.collect::<Result<_, _>>()?;
    let cells =
        |row| values.iter().map(|column| attempt.plan.target.1.cell(column.as_slice(), row)).collect::<Vec<_>>();
    let variety = |&row: &usize| cells(row).into_iter().collect::<std::collections::HashSet<_>>().len();
    let Some(row) = (0..PROBES).rev().max_by_key(variety).filter(|row| variety(row) > 1) else { return Ok(None) };
    let programs: Vec<_> = listed.iter().map(|candidate| attempt.program(&candidate.program)).collect::<Result<_>>()?;
    let read = fields().filter(|(at, _)| programs.iter().any(|program| program.reads(*at)));
    let inputs =
        read.map(|(at, field)| (field.name.clone(), field.cell(slices[at], row).unwrap_or_default())).collect();
    Ok(Some(Disagreement { inputs, values: cells(row) }))
}

/// Values for one input: its own cells in another order, and for bit-vectors also small and arbitrary ones.
fn probes(column: Slice, ty: Type, seed: (u64, usize)) -> Column {
    let random = |probe: usize| {
        let mut hasher = DefaultHasher::new();
        (seed, probe).hash(&mut hasher);
        hasher.finish()
    };
    let mut probes =
        column.gather(&(0..PROBES).map(|probe| (random(probe) % column.len() as u64) as u32).collect::<Vec<_>>());
    if ty.width().is_some() {
        for (probe, word) in probes.words_mut().iter_mut().enumerate().skip(PROBES / 4) {
            *word = random(probe) >> if probe < PROBES / 2 { 61 } else { 0 } & ty.mask();
        }
    }
    probes
}
