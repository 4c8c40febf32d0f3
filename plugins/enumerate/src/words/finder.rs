//! What one bank is asked at each step.

use noisyn_plugin::{Result, Setup};

use super::deduce::REACH;
use super::language::Language;

use super::state::{Question, State};
use super::tables::Spares;
use super::vector::Word;
use crate::prune::prune;
use crate::rules::Rules;
use crate::search::{Effort, Finder, Flow, MILLISECOND, Search};

/// How often a step may put other rows in the lanes and start its bank again.
const MOST_RESTARTS: usize = 4;

pub struct Role {
    /// Its lanes hold whole values.
    pub is_wide: bool,
    /// By what its effort is divided.
    pub slowdown: Effort,
    pub memory: usize,
}

type Describe = Box<dyn Fn(&Rules) -> Result<Language> + Send>;

pub struct WordFinder<T> {
    role: Role,
    describe: Describe,
    /// Made at the first step that needs it.
    state: Option<State<T>>,
    seed: u64,
}

impl<T: Word> WordFinder<T> {
    pub fn new(role: Role, setup: &Setup, describe: Describe) -> Self {
        Self { role, describe, state: None, seed: setup.seed }
    }

    /// The number of banked terms that this effort can deduce over.
    fn budget(&self, effort: Effort) -> usize {
        (effort / self.role.slowdown / (120 + 30 * size_of::<T>() as Effort)) as usize
    }
}

impl<T: Word> Finder for WordFinder<T> {
    fn step(&mut self, search: &mut Search, effort: Effort) -> Result<Flow> {
        let budget = self.budget(effort);
        if budget < 32 * self.role.slowdown.min(8) as usize {
            return Ok(Flow::More);
        }
        let state = match &mut self.state {
            Some(state) => state,
            empty => empty.insert(State::new((self.describe)(search.rules)?, search, &self.role, self.seed)),
        };
        let arms = if state.is_wide { search.rules.arms() } else { Vec::new() };
        // Once a few arms explain the rows, a single term is unlikely to; unless the tree is long in coming.
        let whole_budget = if search.seems_branched() { budget / if budget < 10_000 { 16 } else { 2 } } else { budget };
        for _ in (0..=MOST_RESTARTS).filter(|_| whole_budget >= 32) {
            state.bank.grow(&state.language, whole_budget * REACH, search.host)?;

            let Some(missed) = state.find_whole(search, whole_budget, !arms.is_empty())? else { break };
            state.take_in(search, &missed);
        }
        if !arms.is_empty() && !search.is_over() {
            state.bank.grow(&state.language, budget, search.host)?;
            state.find_branches(search, &arms, budget)?;
        }
        // Once a budget is well past the bank, subgoals see all of it too, and more would find little.
        Ok(match budget / state.bank.len().max(1) {
            64.. if state.bank.is_exhausted => Flow::Done,
            4096.. if state.bank.is_full() => Flow::Full,
            _ => Flow::More,
        })
    }

    fn resample(&mut self) {
        self.state.iter_mut().for_each(|state| (state.tests, state.answer) = (None, None));
    }

    fn polish(&mut self, search: &mut Search, effort: Effort) -> Result<()> {
        // A tree is found sooner than a single term that does the same, and the more it branches, the likelier one does.
        let branches = search.pool.best().filter(|_| search.setup.programs > 0).map_or(0, |best| best.branches);
        let (budget, flat_budget) = (self.budget(effort), self.budget((MILLISECOND / 8) << (2 * branches).min(7)));
        let Some(state) = &mut self.state else { return Ok(()) };
        if branches > 1 {
            state.bank.grow(&state.language, flat_budget * REACH, search.host)?;
            state.find_whole(search, flat_budget, false)?;
        }
        while let Some((lanes, size)) = state.answer.take() {
            state.bank.grow(&state.language, budget, search.host)?;
            let hits = state.ask(
                search,
                &state.bank.values,
                state.target,
                Question { shelf: 0, lanes, budget, smaller_than: Some(size), may_branch: false },
                &Spares::default(),
            )?;
            state.offer(search, hits)?;
        }
        if search.setup.programs == 0 && budget > 1000 { prune(search) } else { Ok(()) }
    }
}
