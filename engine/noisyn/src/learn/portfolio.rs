//! Learning with no spec: the bundled specs that could fit take turns with growing effort, and the data decides.

use noisyn_core::{Candidate, Control, Interrupt, Node, Status, Stop, Type};
use noisyn_table::Table;

use super::columns::Columns;
use super::entrants::{Entrant, entrants};
use super::{Attempt, Learn};
use crate::notation::{Kind, Typing};
use crate::{Engine, ErrorKind, Result};

/// The effort of each round of turns. It is counted in steps, so the choice does not depend on the machine.
const LOOKS: [f64; 3] = [10.0, 80.0, 750.0];
/// A larger table than this has its spec chosen on an excerpt.
const MOST_ROWS: usize = 8192;
const EXCERPT_ROWS: usize = 1024;
/// What a wrong row costs, in bits, when the results of two specs are compared; and a right one that is written
/// otherwise than the table has it.
const WRONG_ROW_BITS: f64 = 24.0;
const REWRITTEN_ROW_BITS: f64 = 8.0;
/// What it costs that a rule lies in the columns' notations, where neither a report nor an export shows it.
const NOTATION_BITS: f64 = 120.0;
/// What it costs to treat numbers as text, whose many operators can fit one more row by chance.
const SPELLING_BITS: f64 = 24.0;
const MANY_ROWS: usize = 20;

pub(super) fn run(
    engine: &Engine,
    typing: &Typing,
    columns: &Columns,
    options: &Learn,
    control: &Control,
) -> Result<Attempt> {
    let mut race = Race { engine, typing, options, open: entrants(typing, columns)?, best: None };
    // Only the native search can be given an effort.
    if race.open.len() > 1 && options.generator.as_ref().is_none_or(|name| name == "enumerate") {
        let excerpt = (typing.table.len() > MOST_ROWS).then(|| excerpt(typing.table, columns.target)).transpose()?;
        race.look(excerpt.as_ref().unwrap_or(typing.table), control)?;
        if let Some((leader, _)) = race.best.take_if(|_| excerpt.is_some()) {
            race.open.retain(|entrant| *entrant != leader);
            race.open.insert(0, leader);
        }
    }
    race.finish(control)
}

struct Race<'a> {
    engine: &'a Engine,
    typing: &'a Typing<'a>,
    options: &'a Learn,
    /// The entrants that more effort might take further.
    open: Vec<Entrant>,
    best: Option<(Entrant, Attempt)>,
}

impl Race<'_> {
    /// Gives rounds of turns until one entrant stands out, and leaves the leader first if it is still open.
    fn look(&mut self, table: &Table, control: &Control) -> Result<()> {
        for (round, effort) in LOOKS.into_iter().enumerate() {
            for entrant in self.open.clone() {
                self.take_turn(&entrant, table, Some(effort), control)?;
                if self.is_settled(0) || control.interrupt().is_some() {
                    break;
                }
            }
            let is_settled = self.is_settled(round);
            if let Some((leader, _)) = &self.best {
                self.open.retain(|entrant| entrant == leader || !is_settled);
                self.open.sort_by_key(|entrant| entrant != leader);
            }
            if is_settled || self.open.len() < 2 - usize::from(self.fits_well()) || control.interrupt().is_some() {
                break;
            }
        }
        Ok(())
    }

    /// Shares the time that is left among the open entrants, until one fits well.
    fn finish(mut self, control: &Control) -> Result<Attempt> {
        let open = self.open.clone();
        for (done, entrant) in open.iter().enumerate() {
            let is_leader = self.best.as_ref().is_some_and(|(leader, _)| leader == entrant);
            if self.best.is_some() && (control.interrupt().is_some() || (!is_leader && self.fits_well())) {
                break;
            }
            self.take_turn(entrant, self.typing.table, None, &control.share(1.0 / (open.len() - done) as f64))?;
        }
        let (_, mut best) = self.best.expect("text is an entrant that takes any table");
        if let Some(interrupt) = control.interrupt().filter(|&it| it == Interrupt::Cancelled || !open.is_empty()) {
            best.outcome.stop = Stop::Interrupted(interrupt);
        }
        Ok(best)
    }

    fn take_turn(&mut self, entrant: &Entrant, table: &Table, effort: Option<f64>, control: &Control) -> Result<()> {
        // A narrow program would wrap round on larger inputs, so it is only for data that needs the wrapping.
        let is_needless = entrant.columns.word.is_some()
            && self.fits_well()
            && self.best.as_ref().is_some_and(|(leader, _)| leader != entrant);
        let run = || {
            let plan = entrant.columns.typed_for(&self.engine.spec(entrant.spec)?, self.typing)?;
            Attempt::run(self.engine, table, plan, self.options, effort, control)
        };
        let attempt = match (!is_needless).then(run).transpose() {
            // Numbers may be too long for a spec's type, but anything is text.
            Err(error) if error.kind() == ErrorKind::Data && entrant.spec != "text" => None,
            // The generator that the user named may serve only some of the specs.
            Err(_) if self.options.generator.is_some() && self.best.is_some() => None,
            attempt => attempt?,
        };
        if attempt.as_ref().is_none_or(|it| !matches!(it.outcome.stop, Stop::Effort | Stop::Interrupted(_))) {
            self.open.retain(|other| other != entrant);
        }
        // On a tie, the later run of one spec wins, or else the earlier spec.
        let wins = |new: &Attempt| {
            self.best.as_ref().is_none_or(|(leader, old)| {
                self.rank(new) < self.rank(old) || (leader == entrant && self.rank(new) == self.rank(old))
            })
        };
        if let Some(attempt) = attempt.filter(wins) {
            self.best = Some((entrant.clone(), attempt));
        }
        Ok(())
    }

    /// How briefly a result describes the data, give or take a constant.
    fn rank(&self, attempt: &Attempt) -> (bool, f64) {
        let (target, field) = &attempt.plan.target;
        let spells_numbers =
            field.ty == Type::Text && matches!(self.typing.kind(*target), Kind::Integer | Kind::Number);
        let handicap = REWRITTEN_ROW_BITS * self.rewritten_rows(attempt)
            + NOTATION_BITS * f64::from(is_notation(attempt))
            + SPELLING_BITS * f64::from(spells_numbers);
        // Right rows are counted, and not wrong ones, since a spec leaves out the targets that it cannot read.
        let right = |best: &Candidate| (attempt.problem.size() - best.score.risk.errors) as f64;
        let length = |best| attempt.bits(best) + handicap - WRONG_ROW_BITS * right(best);
        (attempt.outcome.status() == Status::Unexplained, attempt.outcome.best().map_or(f64::INFINITY, length))
    }

    fn rewritten_rows(&self, attempt: &Attempt) -> f64 {
        let (target, field) = &attempt.plan.target;
        self.typing.rewritten_share(*target, field) * attempt.problem.size() as f64
    }

    /// Whether the best result explains the data and blames at most a fifth of it.
    fn fits_well(&self) -> bool {
        self.best.as_ref().is_some_and(|(_, Attempt { outcome, problem, .. })| {
            outcome.status() != Status::Unexplained
                && outcome.best().is_some_and(|best| 5 * best.score.risk.errors <= problem.size())
        })
    }

    /// Whether the other specs have had their chance, once they have had so many rounds after the first.
    fn is_settled(&self, rounds: usize) -> bool {
        self.is_convinced() || (self.fits_well() && rounds >= self.rounds_of_doubt())
    }

    /// The further rounds that other specs get after the first. A large program may be a patchwork of a rule that
    /// another spec has.
    fn rounds_of_doubt(&self) -> usize {
        let Some((_, attempt)) = &self.best else { return LOOKS.len() };
        let ((target, field), is_date) =
            (&attempt.plan.target, |node: &Node| matches!(node, Node::Literal(_, Type::Date)));
        match attempt.outcome.best().map_or(0, |best| best.program.size()) {
            // Thresholds on a date can mimic any function of it, over the time that the table spans.
            _ if attempt.outcome.best().is_some_and(|best| best.program.nodes().iter().any(is_date)) => 2,
            // Bit operators can mimic arithmetic on most rows.
            _ if field.ty.width().is_some() && self.typing.kind(*target) == Kind::Integer => 1,
            2..=24 if attempt.problem.size() >= MANY_ROWS && self.rewritten_rows(attempt) < 2.0 => 0,
            ..=40 => 1,
            _ => 2,
        }
    }

    /// Whether the best result is so good that no other spec needs a look.
    fn is_convinced(&self) -> bool {
        const TINY: usize = 7;
        let Some((_, attempt)) = self.best.as_ref().filter(|(_, best)| self.fits_well() && !is_notation(best)) else {
            return false;
        };
        // A constant may only be the commonest value.
        let Some(best) = attempt.outcome.best().filter(|best| best.program.size() > 1 || best.score.risk.errors == 0)
        else {
            return false;
        };
        let (target, field) = &attempt.plan.target;
        let is_flawless = best.score.risk.errors == 0 && self.rewritten_rows(attempt) == 0.0;
        let has_many_rows = attempt.problem.size() >= MANY_ROWS;
        match field.ty {
            // Bit operators on wide words can mimic arithmetic on most rows, but not in a few nodes.
            Type::Bits { width, .. } => {
                let may_mimic = width > 16 && self.typing.kind(*target) == Kind::Integer;
                best.program.size() <= TINY || (has_many_rows && (is_flawless || !may_mimic))
            }

            _ => is_flawless && best.program.size() <= TINY,
        }
    }
}

/// Whether a result only copies a number or a date.
fn is_notation(attempt: &Attempt) -> bool {
    let is_copy = |best: &Candidate| matches!(best.program.root(), Node::Input(_, Type::Decimal | Type::Date));
    attempt.outcome.best().is_some_and(is_copy)
}

/// Rows from all over a table that have a target.
fn excerpt(table: &Table, target: usize) -> Result<Table> {
    let labelled: Vec<_> = (0..table.len()).filter(|&row| !table.column(target).is_blank(row)).collect();
    let rows = labelled.iter().step_by(labelled.len().div_ceil(EXCERPT_ROWS).max(1));
    let column = |(at, name)| (name, rows.clone().map(|&row| table.column(at).get(row)).collect());
    Ok(Table::from_columns(table.names().iter().enumerate().map(column))?)
}
