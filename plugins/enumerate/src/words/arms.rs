//! Branches are masks too: the bank is computed again on rows that no arm is right on yet, and asked about a few.

use noisyn_plugin::{Result, Term, Value};

use super::bank::Values;
use super::conditions::Tests;
use super::form::Goal;
use super::state::{Question, State, varied_rows};
use super::tables::Spares;
use super::vector::{LANES, Lanes, Word};
use super::{lanes_of, pack, scan};
use crate::rows::Rows;
use crate::search::Search;

impl<T: Word> State<T> {
    /// Finds arms for the rows that have none, and joins the arms in a tree.
    pub fn find_branches(&mut self, search: &mut Search, arms: &[usize], budget: usize) -> Result<()> {
        const MOST_PASSES: usize = 6;
        let (all, spares) = (Rows::all(search.examples.len()), Spares::default());
        let mut shelves: Vec<_> = arms.iter().filter_map(|&arm| self.language.shelf_of[arm]).collect();
        shelves.dedup();
        let (mut values, mut before) = (Values::new(Vec::new(), self.language.shelves.len()), usize::MAX);
        // Once a program explains the data, the rows that are left are more likely wrong than of a further branch.
        let is_explained = search.pool.best().is_some_and(|best| best.score.doubt.is_none());
        let arm_budget = if is_explained { budget / 4 } else { budget };
        for _ in 0..MOST_PASSES {
            let open = search.open_rows();
            if open.is_empty() || open.count() >= before || search.is_over() {
                break;
            }
            before = open.count();
            let rows = varied_rows(search.examples, open.iter().collect(), &mut self.rng);
            let (inputs, target) = pack(search, &lanes_of(&rows));
            values.inputs = inputs;
            self.bank.replay(&self.language, &mut values, budget.min(self.bank.capacity / 2), search.host)?;
            for &shelf in &shelves {
                self.find_arms(search, &values, target, (shelf, rows.len()), arm_budget, &spares)?;
            }
        }
        let cover = search.cover(&all);
        let unexplained = cover.iter().fold(all.clone(), |left, leaf| left.without(&leaf.right.0)).count();
        let is_needless = cover.len() < 2 && arms.contains(&0);
        if is_needless || search.is_over() || unexplained > search.setup.shape.max_errors.unwrap_or(all.count() / 2) {
            return Ok(());
        }
        let tests = match &mut self.tests {
            Some(tests) => tests,
            empty => empty.insert(Tests::new(search, &self.language)?),
        };
        let count = (budget * 128 / search.examples.len().max(32))
            .max(64)
            .min(self.bank.capacity / (1 + search.examples.len() / 128));
        let conditions = tests.conditions(search, &self.language, &self.bank, count)?;
        let rules = search.rules;
        search.grow_tree(&conditions, |recipe| tests.template(rules, &self.language, &self.bank, recipe))
    }

    /// Offers arms for the `rows` distinct rows of `values`: banked terms, and deduced ones for rows that lack those.
    fn find_arms(
        &self,
        search: &mut Search,
        values: &Values<T>,
        target: Goal<T>,
        (shelf, rows): (usize, usize),
        budget: usize,
        spares: &Spares,
    ) -> Result<()> {
        const MOST_ARMS: usize = 8;
        const MOST_QUESTIONS: usize = 3;
        let distinct = Lanes::MAX >> (LANES - rows);
        let mut partial = scan::partly_meeting(values.shelves()[shelf], &target);
        partial.sort_by_key(|&(lanes, id)| ((lanes & distinct).count_zeros(), id));
        let (mut met, mut offered) = (0, 0);
        for (rank, (lanes, id)) in partial.into_iter().enumerate() {
            if (rank < MOST_ARMS / 2 || lanes & !met != 0) && offered < 2 * MOST_ARMS {
                search.offer_leaf(self.bank.term(&self.language, shelf, id))?;
                (met, offered) = (met | lanes, offered + 1);
            }
        }
        let ty = search.examples.ty;
        if self.language.shelves[shelf].constants {
            let repeated =
                (0..rows).filter(|&lane| rows == 1 || target.value.0[..lane].contains(&target.value.0[lane]));
            repeated.take(MOST_ARMS).try_for_each(|lane| {
                search.offer_leaf(Term::literal(Value::word(target.value.0[lane].into(), ty), ty))
            })?;
        }
        // One row of many bits pins a term down; rows of few bits need company.
        let width =
            (48 / ty.width().unwrap_or(64) as usize + usize::from(self.language.shelves[shelf].constants)).max(1);
        let mut open = distinct & !met;
        for number in 0..MOST_QUESTIONS {
            let lanes = (0..LANES)
                .filter(|lane| open >> lane & 1 == 1)
                .take(width + number % 2)
                .fold(0, |lanes, lane| lanes | 1 << lane);
            if lanes == 0 || budget < 32 {
                break;
            }
            let question = Question { shelf, lanes, budget: budget / 2, smaller_than: None, may_branch: true };
            let mut hits = self.ask(search, values, target, question, spares)?;
            hits.sort_by_key(|hit| ((hit.lanes & distinct).count_zeros(), hit.size));
            open &= !hits.first().map_or(lanes & lanes.wrapping_neg(), |hit| hit.lanes);
            hits.into_iter().take(2).try_for_each(|hit| search.offer_leaf(hit.term))?;
        }
        Ok(())
    }
}
