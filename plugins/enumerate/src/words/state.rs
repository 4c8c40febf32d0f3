//! One bank with its rows, and the search in it for whole programs.
//!
//! Noise is a mask: a few wrong rows spoil only some choices of lanes, so the same bank is asked about several.

use noisyn_plugin::{Examples, Result, Term, Value};
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;

use super::bank::{Bank, Values};
use super::conditions::Tests;
use super::deduce::{Deducer, Hit, Verdict};
use super::finder::Role;
use super::form::Goal;
use super::language::{Language, Recipe};
use super::tables::Spares;
use super::vector::{LANES, Lanes, Vector, Word};
use super::{lanes_of, pack, scan};
use crate::literals;
use crate::patience::is_suspect;
use crate::search::Search;

/// The questions asked where rows may be wrong: how many lanes each trusts, how many such are asked, and by what
/// their budget is divided. Fewer lanes are likelier to be clean, but are also met by chance more often.
const NOISY_QUESTIONS: [(usize, usize, usize); 4] = [(8, 2, 1), (6, 2, 1), (4, 4, 3), (3, 4, 16)];

/// The rows on which a term is first checked at full width.
const CHECK_ROWS: usize = 64;

pub struct State<T> {
    pub language: Language,
    pub bank: Bank<T>,
    /// The outputs on the bank's rows.
    pub target: Goal<T>,
    /// The number of distinct rows in its lanes.
    pub rows: usize,
    pub is_wide: bool,
    pub tests: Option<Tests>,
    /// The lanes that the last answer was right on, and its size.
    pub answer: Option<(Lanes, usize)>,
    /// The lane that the next counterexample takes.
    pub next_lane: usize,
    pub rng: SmallRng,
}

#[derive(Clone, Copy)]
pub struct Question {
    pub shelf: usize,
    pub lanes: Lanes,
    pub budget: usize,
    pub smaller_than: Option<usize>,
    /// A term that is right on most rows may be one arm, and so is no reason to stop.
    pub may_branch: bool,
}

impl<T: Word> State<T> {
    pub fn new(language: Language, search: &Search, role: &Role, seed: u64) -> Self {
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

    pub fn ask(
        &self,
        search: &Search,
        values: &Values<T>,
        target: Goal<T>,
        question: Question,
        spares: &Spares,
    ) -> Result<Vec<Hit>> {
        let Question { shelf, lanes, budget, smaller_than, may_branch } = question;
        // Sizes in the bank count unlikely nodes up to three times.
        let largest = search.setup.grammar.max_nodes.map_or(usize::MAX / 2, |nodes| 3 * nodes + 1);
        let (bound, is_polish) = (smaller_than.unwrap_or(largest), smaller_than.is_some());
        // A new answer has fewer errors than the best program; a smaller one, no more.
        let (examples, best) = (search.examples, search.pool.best().filter(|best| best.score.doubt.is_none()));
        let to_beat = best.map(|best| best.score.risk.errors.saturating_sub(usize::from(!is_polish)));
        let allowed = search.setup.shape.max_errors.into_iter().chain(to_beat).min().unwrap_or(usize::MAX);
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
    pub fn offer(&mut self, search: &mut Search, mut hits: Vec<Hit>) -> Result<bool> {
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
    pub fn find_whole(&mut self, search: &mut Search, budget: usize, may_branch: bool) -> Result<Option<Vec<usize>>> {
        let spares = Spares::default();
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
        let is_settled = search.pool.best().is_some_and(|best| best.score.doubt.is_none() && !is_suspect(search, best));
        if is_settled {
            questions.truncate(1);
            if let Some((right, _)) = self.answer.filter(|answer| answer.0 != Lanes::MAX) {
                let wrong =
                    (0..LANES).map(|lane| 1 << lane).filter(|lane| right & lane == 0 && right | lane != Lanes::MAX);
                questions.extend(wrong.take(3).map(|lane| (right | lane, budget / 2)).chain([(right, budget / 2)]));
            }
        }
        if !search.is_exact() || search.pool.best().is_none() {
            self.offer_tries(search, budget)?;
        }
        for (lanes, budget) in questions {
            let question = Question { shelf: 0, lanes, budget, smaller_than: None, may_branch: false };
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
            if let Some(misfit) = misfit.filter(|_| !is_settled) {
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
    pub fn take_in(&mut self, search: &Search, rows: &[usize]) {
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
}

/// Up to 16 of these rows, at random but with varied inputs and outputs, since sorted or mostly equal rows tell little.
pub fn varied_rows(examples: &Examples, mut rows: Vec<usize>, rng: &mut SmallRng) -> Vec<usize> {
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
