//! What finders are given, and what they must do.

use noisyn_plugin::{Examples, Host, Judge, Result, Setup, Term};

use crate::branches::Leaves;
use crate::pool::{Entry, Pool};
use crate::rules::Rules;

/// Work, in units of about a nanosecond. It is counted and never timed, so that runs repeat.
pub type Effort = u64;

pub const MILLISECOND: Effort = 1_000_000;
/// The factor from one step's effort to the next.
pub const GROWTH: Effort = 3;

/// Whether a finder has more to try.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    More,
    /// Not on this sample.
    Done,
    /// Not within the memory limit.
    Full,
}

/// A way to find programs. It may keep its work between steps and between samples.
pub trait Finder: Send {
    /// Works for about `effort`, which grows from step to step, and offers what it finds to the search. It returns
    /// early once [`Search::is_over`].
    fn step(&mut self, search: &mut Search, effort: Effort) -> Result<Flow>;

    /// Whether the outputs tell it where to look. If they lead no finder, the exact pass is as likely to succeed.
    fn is_guided(&self, _search: &Search) -> bool {
        true
    }

    /// Says that the next step is on another sample. That step has the same effort as the last.
    fn resample(&mut self) {}

    /// The effort up to which it wants steps to go on, if `best` has been the best since the step of effort `since`.
    fn patience(&self, _search: &Search, _best: &Entry, _since: Effort) -> Effort {
        0
    }

    /// Looks for a smaller form of the best program, for about `effort`.
    fn polish(&mut self, _search: &mut Search, _effort: Effort) -> Result<()> {
        Ok(())
    }
}

/// The search on one sample.
pub struct Search<'a> {
    pub setup: &'a Setup,
    pub rules: &'a Rules,
    pub examples: &'a Examples,
    /// See [`is_trace`](noisyn_plugin::description::is_trace).
    pub is_trace: bool,
    pub judge: &'a dyn Judge,
    pub host: &'a dyn Host,
    /// Whole programs.
    pub pool: Pool,
    /// Terms that are right on some rows, for the arms of conditionals.
    pub leaves: Leaves,
}

impl Search<'_> {
    /// Whether every example is taken as true.
    pub fn is_exact(&self) -> bool {
        self.setup.shape.max_errors == Some(0)
    }

    /// Has a program scored, and keeps it if it is among the best. One outside the grammar is ignored.
    pub fn offer(&mut self, program: Term) -> Result<()> {
        if self.pool.is_new(&program)
            && let Some(score) = self.judge.score(&program)?
        {
            self.pool.add(program, score, self.setup, self.examples)?;
        }
        Ok(())
    }

    /// Whether the host says to stop, or the best program has no error and no conditional that may have bought that.
    pub fn is_over(&self) -> bool {
        self.pool.best().is_some_and(|best| best.score.risk.errors == 0 && best.branches == 0)
            || self.host.should_stop()
    }
}
