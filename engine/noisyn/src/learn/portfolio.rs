//! Learning with no spec: the columns' types name the bundled specs that could fit, and the data decides.

use std::time::Duration;

use noisyn_core::{Control, Interrupt, Status, Stop, Type};

use super::columns::Columns;
use super::{Attempt, Learn};
use crate::notation::{Kind, Typing};
use crate::{Engine, ErrorKind, Result};

/// The time that each spec gets before any gets more, and what each row adds to it.
const FIRST_LOOK: Duration = Duration::from_millis(400);
const FIRST_LOOK_PER_ROW: Duration = Duration::from_micros(1);
/// More columns of plain integers than this are hardly the arguments of a bit trick.
const MOST_WORDS: usize = 8;
/// What a wrong row costs, in bits, when the results of two specs are compared.
const WRONG_ROW_BITS: f64 = 24.0;

/// A bundled spec, and the columns for it.
type Entrant = (&'static str, Columns);

pub(super) fn run(
    engine: &Engine,
    typing: &Typing,
    columns: &Columns,
    options: &Learn,
    control: &Control,
) -> Result<Attempt> {
    let attempt = |(name, columns): &Entrant, control: &Control| {
        Attempt::run(engine, typing, columns.typed_for(&engine.spec(name)?, typing)?, options, control)
    };
    let entrants = entrants(typing, columns)?;
    if let [only] = &entrants[..] {
        return attempt(only, control);
    }

    let rows = u32::try_from(typing.table.len()).unwrap_or(u32::MAX);
    let look = (FIRST_LOOK + FIRST_LOOK_PER_ROW * rows).as_secs_f64();
    let (mut best, mut unfinished): (Option<Attempt>, Vec<&Entrant>) = (None, Vec::new());
    for (tried, entrant) in entrants.iter().enumerate() {
        // A narrow program would wrap round on larger inputs, so it is only for data that needs the wrapping.
        if entrant.1.word.is_some() && best.as_ref().is_some_and(fits_well) {
            continue;
        }
        let left = control.remaining().unwrap_or(Duration::MAX).as_secs_f64();
        let result = match attempt(entrant, &control.share((look / left).min(1.0 / (entrants.len() - tried) as f64))) {
            // Numbers may be too long for a spec's type, but anything is text.
            Err(error) if error.kind() == ErrorKind::Data && entrant.0 != "text" => continue,
            // The generator that the user named may serve only some of the specs.
            Err(_) if options.generator.is_some() && best.is_some() => continue,
            result => result?,
        };
        let is_convincing = is_convincing(&result, typing);
        if is_convincing {
            unfinished.clear();
        }
        if result.outcome.stop == Stop::Interrupted(Interrupt::Timeout) {
            unfinished.push(entrant);
        }
        best = Some(better(best, result));
        if is_convincing || control.interrupt().is_some() {
            break;
        }
    }

    let mut best = best.expect("text is always an entrant");
    unfinished.sort_by_key(|(name, _)| *name != best.plan.spec.origin());
    for (tried, entrant) in unfinished.iter().enumerate() {
        let is_leader = entrant.0 == best.plan.spec.origin();
        if control.interrupt().is_some() || !is_leader && fits_well(&best) {
            break;
        }
        let share = if fits_well(&best) { 1.0 } else { 1.0 / (unfinished.len() - tried) as f64 };
        best = better(Some(best), attempt(entrant, &control.share(share))?);
    }
    if control.interrupt() == Some(Interrupt::Cancelled) {
        best.outcome.stop = Stop::Interrupted(Interrupt::Cancelled);
    }
    Ok(best)
}

/// The specs to try, the likeliest first.
fn entrants(typing: &Typing, columns: &Columns) -> Result<Vec<Entrant>> {
    let only = |keep: fn(Kind) -> bool| {
        let inputs = columns.inputs.iter().copied().filter(|&column| keep(typing.kind(column))).collect();
        Columns { inputs, ..*columns }
    };
    let words = only(|kind| matches!(kind, Kind::Word(_) | Kind::Integer | Kind::Truth));
    let numbers = only(|kind| matches!(kind, Kind::Integer | Kind::Number));
    let has_hex = !only(|kind| matches!(kind, Kind::Word(_))).inputs.is_empty();
    let has_text = !only(|kind| kind == Kind::Text).inputs.is_empty();

    let target = typing.kind(columns.target);
    let mut entrants = Vec::new();
    let is_bit_trick = match target {
        Kind::Word(_) => true,
        Kind::Integer | Kind::Truth => has_hex || words.inputs.len() <= MOST_WORDS,
        _ => false,
    };
    let is_decimal = is_bit_trick && !has_hex && target == Kind::Integer && !words.inputs.is_empty();
    let narrow = is_decimal.then(|| typing.filled_type(&words.inputs, words.target)).flatten();
    let wrapping = narrow.map(|_| ("bitsyn", Columns { word: narrow, ..words.clone() }));
    if is_bit_trick && !words.inputs.is_empty() {
        entrants.push(("bitsyn", words));
        if has_hex && !has_text {
            return Ok(entrants);
        }
    }
    if matches!(target, Kind::Integer | Kind::Number) && !numbers.inputs.is_empty() {
        // Bit operators can mimic arithmetic over a small range, so they come second where the rest of the table
        // looks like a business record.
        let is_record = has_text || !only(|kind| kind == Kind::Number).inputs.is_empty();
        entrants.insert(if is_record { 0 } else { entrants.len() }, ("formula", numbers));
    }
    entrants.extend(wrapping);
    // Text programs write numbers in any format, so they lead where ours would not give the cells back.
    let is_format = matches!(target, Kind::Integer | Kind::Number)
        && !typing.is_faithful(columns.target, &typing.field(columns.target, Type::Decimal)?);
    entrants.insert(if is_format { 0 } else { entrants.len() }, ("text", columns.clone()));
    Ok(entrants)
}

/// Whether a result explains the data and blames at most a fifth of it.
fn fits_well(attempt: &Attempt) -> bool {
    let blames_few = |errors| 5 * errors <= attempt.problem.size();
    attempt.outcome.status() != Status::Unexplained
        && attempt.outcome.best().is_some_and(|best| blames_few(best.score.risk.errors))
}

/// Whether a result is so good that no other spec needs a look.
fn is_convincing(attempt: &Attempt, typing: &Typing) -> bool {
    const TINY: usize = 7;
    const MANY_ROWS: usize = 20;
    let (target, field) = &attempt.plan.target;
    let may_mimic = matches!(field.ty, Type::Bits { width: 17.., .. }) && typing.kind(*target) == Kind::Integer;
    let is_supported = |errors| attempt.problem.size() >= MANY_ROWS && (errors == 0 || !may_mimic);
    fits_well(attempt)
        && attempt
            .outcome
            .best()
            .is_some_and(|best| best.program.size() <= TINY || is_supported(best.score.risk.errors))
}

/// The result that describes the data more briefly. On a tie, the later run of one spec, or the earlier spec.
fn better(old: Option<Attempt>, new: Attempt) -> Attempt {
    let rank = |attempt: &Attempt| {
        let length = |best| attempt.bits(best) + WRONG_ROW_BITS * best.score.risk.errors as f64;
        (attempt.outcome.status() == Status::Unexplained, attempt.outcome.best().map_or(f64::INFINITY, length))
    };
    let is_rerun = |old: &Attempt| old.plan.spec.origin() == new.plan.spec.origin();
    old.filter(|old| rank(old) < rank(&new) || rank(old) == rank(&new) && !is_rerun(old)).unwrap_or(new)
}
