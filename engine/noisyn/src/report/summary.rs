//! The verdict in words: how well the rule fits or why there is none, and what ended the search.

use noisyn_core::{Doubt, Interrupt, Stop, Type};

use super::Report;
use crate::Learn;
use crate::learn::Attempt;
use crate::notation::Typing;

pub(super) fn summarize(attempt: &Attempt, report: &Report) -> String {
    let (outcome, size) = (&attempt.outcome, attempt.problem.size());
    let limit = match outcome.stop {
        Stop::Interrupted(Interrupt::Timeout) => Some("The time ran out; a longer `--timeout` may find more."),
        Stop::Interrupted(Interrupt::Cancelled) => Some("The search was interrupted."),
        Stop::Memory => Some("The memory ran out; a larger `--memory` may find more."),
        Stop::Rounds => Some("The spec's rounds ran out."),
        Stop::Found | Stop::WholeDataset | Stop::Effort => None,
    };
    let ending =
        limit.unwrap_or("The search used up its budget of steps; the spec may lack an operator that the rule needs.");
    let Some(best) = outcome.best() else {
        let ending = if outcome.proved { "It is infeasible: the spec's grammar has none that fits." } else { ending };
        return format!("No program explains the data. {ending}");
    };
    let errors = best.score.risk.errors;
    let Some(doubt) = best.score.doubt else {
        let fit = match (report.outliers.len(), report.rows) {
            (0, 1) => "Fits the one row.".to_owned(),
            (0, all) => format!("Fits all {all} rows."),
            (wrong, all) => format!("Fits {} of {}.", all - wrong, rows(all)),
        };
        let proof = if outcome.proved { "Proved optimal." } else { "The best found, not proved optimal." };
        return [&fit, proof].into_iter().chain(limit.filter(|_| !outcome.proved)).collect::<Vec<_>>().join(" ");
    };
    let fit = format!("the best try gets {errors} of {} wrong", rows(size));
    let language = if outcome.proved { "The spec's language ran out: it has no better program." } else { ending };
    match doubt {
        Doubt::OverBound if outcome.proved => {
            format!("No program explains the data: {fit}. It is infeasible: the spec has none within the error bound.")
        }
        Doubt::OverBound => format!("No program explains the data: {fit}, which is over the error bound. {ending}"),
        Doubt::PoorFit => format!("No program explains the data: {fit}, a poor fit, so no row is blamed. {language}"),
        Doubt::TooFewRows if errors == 0 => {
            format!("No program is confirmed: with only {}, the best try may fit by chance. Add examples.", rows(size))
        }
        Doubt::TooFewRows => {
            format!(
                "No program explains the data: {fit} and may fit the rest by chance, so no row is blamed. {language}"
            )
        }
    }
}

/// What may have kept the bundled specs from a rule.
pub(super) fn causes(typing: &Typing, options: &Learn, target: &str) -> Vec<String> {
    let columns = typing.table.names().len();
    let is_guessed = options.target.is_none() && columns > 2;
    let guessed = is_guessed.then(|| format!("The target is the last column, `{target}`; `--target` names another."));
    let dates = (0..columns).filter(|&column| typing.is_date(column));
    let open =
        dates.filter_map(|column| Some(format!("Not read as dates: {}.", typing.field(column, Type::Date).err()?)));
    let unread = (0..columns).filter_map(|column| {
        let (name, cell) = (&typing.table.names()[column], typing.unread_date(column)?);
        Some(format!("Column `{name}` is read as text: {cell:?} is in no known spelling of dates."))
    });
    guessed.into_iter().chain(open).chain(unread).collect()
}

fn rows(count: usize) -> String {
    if count == 1 { "1 row".to_owned() } else { format!("{count} rows") }
}
