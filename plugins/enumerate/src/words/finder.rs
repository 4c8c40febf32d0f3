//! What one bank is asked at each step.
//!
//! Noise is a mask: a few wrong rows spoil only some choices of lanes, so the same bank is asked about several.
//! Branches are masks too, on the bank's values for the rows that no arm is right on yet.

use noisyn_plugin::{Examples, Result, Setup, Term, Value};
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;

use super::bank::{Bank, Values};
use super::conditions::Tests;
use super::deduce::{Deducer, Hit, REACH, Verdict};
use super::form::Goal;
use super::language::{Language, Recipe};
use super::prune::prune;
use super::tables::Spares;
use super::vector::{LANES, Lanes, Vector, Word};
use super::{lanes_of, pack, scan};
use crate::literals;
use crate::rows::Rows;
use crate::rules::Rules;
use crate::search::{Effort, Finder, Flow, MILLISECOND, Search};

/// The questions asked where rows may be wrong: how many lanes each trusts, how many such are asked, and by what
/// their budget is divided. Fewer lanes are likelier to be clean, but are also met by chance more often.
const NOISY_QUESTIONS: [(usize, usize, usize); 4] = [(8, 2, 1), (6, 2, 1), (4, 4, 3), (3, 4, 16)];

/// The rows on which a term is first checked at full width.
const CHECK_ROWS: usize = 64;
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

struct State<T> {
    language: Language,
    bank: Bank<T>,
    /// The outputs on the bank's rows.
    target: Goal<T>,
    /// The number of distinct rows in its lanes.
    rows: usize,
    is_wide: bool,
    tests: Option<Tests>,
    /// The lanes that the last answer was right on, and its size.
    answer: Option<(Lanes, usize)>,
    /// The lane that the next counterexample takes.
    next_lane: usize,
    rng: SmallRng,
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
                Question { shelf: 0, lanes, budget, bound: size, may_branch: false },
                &Spares::default(),
            )?;
            state.offer(search, hits)?;
        }
        if search.setup.programs > 0 || budget > 1000 { prune(search) } else { Ok(()) }
    }
}

#[derive(Clone, Copy)]
struct Question {
    shelf: usize,
    lanes: Lanes,
    budget: usize,
    bound: usize,
    /// A term that is right on most rows may be one arm, and so is no reason to stop.
    may_branch: bool,
}

impl<T: Word> State<T> {
    fn new(language: Language, search: &Search, role: &Role, seed: u64) -> Self {
        let mut rng = SmallRng::seed_from_u64(seed);
        let rows = varied_rows(search.examples, (0..search.examples.len()).collect(), &mut rng);
        let (inputs, target) = pack(search, &lanes_of(&rows));
        // Besides its values and recipe, a term has a place in the table of values seen and in a few indexes; and for
        // branches, values on other rows.
        let copies = if role.is_wide && !search.rules.branches.is_empty() { 3 } else { 2 };
        let capacity = (role.memory / (copies * size_of::<Vector<T>>() / 2 + size_of::<Recipe>() + 64)).min(1 << 31);
        let (bank, is_wide) = (Bank::new(&language, inputs, capacity), role.is_wide);
        Self { language, bank, target, rows: rows.len(), is_wide, tests: None, answer: None, next_lane: 0, rng }
    }

    fn ask(
        &self,
        search: &Search,
        values: &Values<T>,
        target: Goal<T>,
        question: Question,
        spares: &Spares,
    ) -> Result<Vec<Hit>> {
        let Question { shelf, lanes, budget, bound, may_branch } = question;
        let (examples, allowed) = (search.examples, search.setup.shape.max_errors.unwrap_or(usize::MAX));
        let examine = |term: &Term| {
            let few = examples.len().min(CHECK_ROWS);
            for rows in [few, examples.len()].into_iter().take(if few < examples.len() { 2 } else { 1 }) {
                let predicted = term.evaluate(&examples.input_slices(), rows)?;
                let wrong = predicted
                    .as_slice()
                    .words()
                    .iter()
                    .zip(examples.outputs.as_slice().words())
                    .filter(|(a, b)| a != b)
                    .count();
                // Errors that come in a burst may fill the first rows.
                let most = if may_branch {
                    0
                } else if rows < examples.len() {
                    rows - 1
                } else {
                    (rows - 1) / 2
                };
                if wrong > most.min(allowed) {
                    return Ok(Verdict::Keep);
                }
            }
            Ok(Verdict::Answer)
        };
        // A term must also be right on a lane that it was not made to fit.
        let least_lanes =
            (lanes.count_ones() + if may_branch { 0 } else { 2 }).min(LANES as u32 / 2).max(lanes.count_ones());
        let (language, bank, inputs, shelves) = (&self.language, &self.bank, &values.inputs[..], values.shelves());
        let (is_wide, host) = (self.is_wide, search.host);
        Deducer {
            language,
            bank,
            inputs,
            shelves,
            target,
            least_lanes,
            bound,
            is_wide,
            examine: &examine,
            spares,
            host,
        }
        .solve(shelf, lanes, budget)
    }

    /// Offers the best of the hits as whole programs, and returns whether one was an answer.
    fn offer(&mut self, search: &mut Search, mut hits: Vec<Hit>) -> Result<bool> {
        hits.sort_by_key(|hit| (hit.verdict != Verdict::Answer, hit.lanes.count_zeros(), hit.size));
        let answer = hits.first().filter(|hit| hit.verdict == Verdict::Answer).map(|hit| (hit.lanes, hit.size));
        self.answer = answer.or(self.answer);
        hits.into_iter()
            .take(if search.setup.programs > 0 { 4 } else { 1 })
            .try_for_each(|hit| search.offer(hit.term))?;
        Ok(answer.is_some())
    }

    /// Looks for a program with no conditional at its root. If it finds only one that fits the lanes and not the
    /// sample, it returns rows that tell them apart.
    fn find_whole(&mut self, search: &mut Search, budget: usize, may_branch: bool) -> Result<Option<Vec<usize>>> {
        let (spares, bound) =
            (Spares::default(), search.setup.grammar.max_nodes.map_or(usize::MAX / 2, |nodes| 3 * nodes + 1));
        let mut questions = vec![(Lanes::MAX, if search.is_exact() { budget } else { budget / 2 })];
        if !search.is_exact() && !search.seems_branched() {
            for (width, count, divisor) in NOISY_QUESTIONS.into_iter().filter(|question| budget / question.2 >= 32) {
                questions.extend(
                    self.blocks(width.min(self.rows.div_ceil(2)), count)
                        .into_iter()
                        .map(|lanes| (lanes, budget / divisor)),
                );
            }
        }
        // With a program that explains the data, the question is only whether another explains more of it.
        if search.pool.best().is_some_and(|best| best.score.doubt.is_none()) {
            questions.truncate(2);
        }
        if !search.is_exact() || search.pool.best().is_none() {
            self.offer_tries(search, budget)?;
        }
        for (lanes, budget) in questions {
            let question = Question { shelf: 0, lanes, budget, bound, may_branch: false };
            let hits = self.ask(search, &self.bank.values, self.target, question, &spares)?;
            let misfit = hits
                .iter()
                .filter(|hit| hit.lanes == Lanes::MAX)
                .min_by_key(|hit| hit.size)
                .map(|hit| hit.term.clone());
            if may_branch {
                hits.iter().take(4).try_for_each(|hit| search.offer_leaf(hit.term.clone()))?;
            }
            if self.offer(search, hits)? || search.host.should_stop() {
                break;
            }
            if let Some(misfit) = misfit {
                let (predicted, outputs) =
                    (search.examples.predict(&misfit)?, search.examples.outputs.as_slice().words());
                let shows = |&row: &usize| !T::truncate(predicted.as_slice().words()[row] ^ outputs[row]).is_zero();
                return Ok(Some((0..outputs.len()).filter(shows).collect::<Vec<_>>()).filter(|rows| !rows.is_empty()));
            }
        }
        Ok(None)
    }

    /// Offers the banked terms that come closest, for the front and for losses that reward a near miss.
    fn offer_tries(&self, search: &mut Search, budget: usize) -> Result<()> {
        let shelves = self.bank.values.shelves();
        let (values, mut tries, mut most) = (&shelves[0][..shelves[0].len().min(budget)], Vec::new(), 0);
        for (lanes, id) in scan::partly_meeting(values, &self.target) {
            if lanes.count_ones() > most {
                most = lanes.count_ones();
                tries.push(id);
            }
        }
        if search.setup.programs == 0 {
            tries.drain(..tries.len().saturating_sub(1));
        }
        if search.setup.programs > 0 || tries.is_empty() {
            let count = if search.setup.shape.custom_loss { 8 } else { 1 };
            tries.extend(scan::nearest(values, &self.target, count).into_iter().map(|(_, id)| id));
        }
        if self.is_wide && self.language.shelves[0].constants {
            let (outputs, ty) = (search.examples.outputs.as_slice(), search.examples.ty);
            literals::commonest(outputs, ty, 1)
                .into_iter()
                .try_for_each(|value: Value| search.offer(Term::literal(value, ty)))?;
        }
        tries.into_iter().try_for_each(|id| search.offer(self.bank.term(&self.language, 0, id)))
    }

    /// `count` sets of `width` distinct rows' lanes. As many as can be are disjoint, so that few share a wrong row.
    fn blocks(&mut self, width: usize, count: usize) -> Vec<Lanes> {
        let (mut order, mut blocks): (Vec<_>, _) = ((0..self.rows).collect(), Vec::new());
        let lanes = |rows: &[usize]| {
            (0..LANES).filter(|lane| rows.contains(&(lane % self.rows))).fold(0, |lanes, lane| lanes | 1 << lane)
        };
        while blocks.len() < count {
            order.shuffle(&mut self.rng);
            blocks.extend(order.chunks_exact(width).map(lanes));
        }
        blocks.truncate(count);
        blocks.sort_unstable();
        blocks.dedup();
        blocks
    }

    /// Puts a few of these rows in the lanes, and starts the bank again.
    fn take_in(&mut self, search: &Search, rows: &[usize]) {
        let rows = varied_rows(search.examples, rows.to_vec(), &mut self.rng);
        let ((new_inputs, new_target), mut inputs) =
            (pack::<T>(search, &lanes_of(&rows)), self.bank.values.inputs.clone());
        for from in 0..rows.len().min(2) {
            let lane = if self.rows < LANES { self.rows } else { self.next_lane };
            (self.rows, self.next_lane) = (LANES.min(self.rows + 1), (lane + 1) % LANES);
            inputs.iter_mut().zip(&new_inputs).for_each(|(input, new)| input.0[lane] = new.0[from]);
            self.target.value.0[lane] = new_target.value.0[from];
        }
        for vector in inputs.iter_mut().chain([&mut self.target.value]) {
            (self.rows..LANES).for_each(|lane| vector.0[lane] = vector.0[lane % self.rows]);
        }
        self.bank = Bank::new(&self.language, inputs, self.bank.capacity);
    }

    /// Finds arms for the rows that have none, and joins the arms in a tree.
    fn find_branches(&mut self, search: &mut Search, arms: &[usize], budget: usize) -> Result<()> {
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
            let question = Question { shelf, lanes, budget: budget / 2, bound: usize::MAX / 2, may_branch: true };
            let mut hits = self.ask(search, values, target, question, spares)?;
            hits.sort_by_key(|hit| ((hit.lanes & distinct).count_zeros(), hit.size));
            open &= !hits.first().map_or(lanes & lanes.wrapping_neg(), |hit| hit.lanes);
            hits.into_iter().take(2).try_for_each(|hit| search.offer_leaf(hit.term))?;
        }
        Ok(())
    }
}

/// Up to 16 of these rows, at random but with varied inputs and outputs, since sorted or mostly equal rows tell little.
fn varied_rows(examples: &Examples, mut rows: Vec<usize>, rng: &mut SmallRng) -> Vec<usize> {
    const MOST_ALIKE: usize = 3;
    rows.shuffle(rng);
    let (outputs, mut chosen) = (examples.outputs.as_slice().words(), Vec::<usize>::new());
    let same_inputs =
        |a: usize, b: usize| examples.inputs.iter().all(|column| column.as_slice().same(a, column.as_slice(), b));
    for most_alike in [MOST_ALIKE, LANES / 2, LANES] {
        for &row in &rows {
            let alike = || chosen.iter().filter(|&&other| outputs[other] == outputs[row]).count();
            if chosen.len() < LANES && alike() < most_alike && !chosen.iter().any(|&other| same_inputs(row, other)) {
                chosen.push(row);
            }
        }
    }
    chosen
}
