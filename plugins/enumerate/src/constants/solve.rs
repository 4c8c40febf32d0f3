//! The constants of one shape, by a beam search from the lowest bit of the output up.
//!
//! At each bit, the constants' bits that first matter there take every value. A row that an assignment gets wrong is
//! wrong for good, so the rows vote, and a wrong shape runs out of assignments within a few bits.

use noisyn_plugin::{Host, Node, Result, Slice, Term, Value, description};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use smallvec::{SmallVec, smallvec};

use crate::search::Effort;

/// The fewest and the most assignments kept. Several fit where a bit shows only further up, as under an even factor.
const BEAMS: (usize, usize) = (128, 8192);
/// An assignment with this many more wrong rows than the best is dropped.
const SLACK: u32 = 3;
/// The assignments evaluated at a time.
const BATCH: usize = 32;
/// The most bits that are guessed at once.
const MOST_BITS: usize = 30;

pub type Constants = SmallVec<[u64; 4]>;

/// The bits of the constants, as (constant, bit), that first matter at each bit of the output.
type Schedule = Vec<SmallVec<[(usize, u32); 4]>>;

pub struct Problem<'a> {
    pub shape: &'a Term,
    pub inputs: Vec<Slice<'a>>,
    /// At most 64.
    pub outputs: &'a [u64],
    /// The most rows that may be wrong.
    pub tolerated: u32,
    /// The assignments to keep. With 0 it keeps the fewest, and a failure is final.
    pub beam: usize,
    pub host: &'a dyn Host,
}

/// A shape's nodes, each with its values for a batch of assignments, one after another.
struct Evaluator<'a> {
    problem: &'a Problem<'a>,
    values: Vec<Vec<u64>>,
    /// Whether each node depends on a constant.
    is_open: Vec<bool>,
}

impl<'a> Evaluator<'a> {
    fn new(problem: &'a Problem<'a>) -> Self {
        let is_open = |node: &Node, parts: &[&bool]| matches!(node, Node::Hole(..)) || parts.contains(&&true);
        Self { problem, values: vec![Vec::new(); problem.shape.nodes().len()], is_open: problem.shape.fold(is_open) }
    }

    fn run(&mut self, batch: &[Constants]) -> Result<&[u64]> {
        let (rows, nodes) = (self.problem.outputs.len(), self.problem.shape.nodes());
        let lanes = batch.len() * rows;
        for (id, node) in nodes.iter().enumerate() {
            let (done, [out, ..]) = self.values.split_at_mut(id) else { break };
            if !self.is_open[id] && out.len() >= lanes {
                continue;
            }
            out.clear();
            match node {
                Node::Input(at, _) => batch.iter().for_each(|_| out.extend(self.problem.inputs[*at].words())),
                Node::Hole(at, _) => batch.iter().for_each(|constants| out.resize(out.len() + rows, constants[*at])),
                Node::Literal(value, _) => out.resize(lanes, value.as_word().unwrap_or(0)),
                Node::Apply(op, operands) => {
                    let operands: SmallVec<[_; 4]> = operands.iter().map(|&id| &done[id as usize][..lanes]).collect();
                    out.resize(lanes, 0);
                    op.apply_lanes(&operands, out)?;
                }
            }
        }
        Ok(&self.values[nodes.len() - 1][..lanes])
    }
}

impl Problem<'_> {
    /// The shortest constants that leave the fewest rows wrong, and how many those are. Work is taken from `budget`,
    /// which is 0 afterwards if it did not suffice.
    pub fn solve(&self, is_low: bool, budget: &mut Effort) -> Result<Option<(Constants, u32)>> {
        let (nodes, ty, rows) = (self.shape.nodes(), self.shape.ty(), self.outputs.len());
        let is_word = |node: &Node| node.ty().width().is_some();
        let holes =
            nodes.iter().filter_map(|node| if let Node::Hole(number, _) = node { Some(number + 1) } else { None });
        let (count, width) = (holes.max().unwrap_or(0), ty.width().unwrap_or(0));
        if !nodes.iter().all(is_word) {
            return Ok(None);
        }
        let mut evaluator = Evaluator::new(self);
        let schedule = if is_low { None } else { Some(probe(&mut evaluator, count, width)?) };
        let mut beam: Vec<(u32, Constants)> = vec![(0, smallvec![0; count])];
        let (kept, mut was_full) = (self.beam.clamp(BEAMS.0, BEAMS.1), false);
        for bit in 0..width {
            let own = || (0..count).map(|constant| (constant, bit)).collect();
            let guessed = schedule.as_ref().map_or_else(own, |schedule| schedule[bit as usize].clone());
            if guessed.len() > MOST_BITS {
                return Ok(None);
            }
            let (total, mask) = (beam.len() << guessed.len(), u64::MAX >> (63 - bit));
            let Some(left) = budget.checked_sub((100 + total * rows / 3) as Effort * nodes.len() as Effort) else {
                *budget = 0;
                return Ok(None);
            };
            *budget = left;
            let guess = |index: usize| {
                let mut constants = beam[index >> guessed.len()].1.clone();
                for (place, &(constant, bit)) in guessed.iter().enumerate() {
                    constants[constant] |= (index as u64 >> place & 1) << bit;
                }
                constants
            };
            let (mut next, mut most) = (Vec::new(), self.tolerated);
            for start in (0..total).step_by(BATCH) {
                let batch: SmallVec<[_; BATCH]> = (start..total.min(start + BATCH)).map(guess).collect();
                for (values, constants) in evaluator.run(&batch)?.chunks(rows).zip(batch) {
                    let differences = values.iter().zip(self.outputs).map(|(value, output)| (value ^ output) & mask);
                    let errors = differences.filter(|&difference| difference != 0).count() as u32;
                    most = most.min(errors + SLACK);
                    next.extend((errors <= most).then_some((errors, constants)));
                }
                if next.len() >= 8 * kept {
                    narrow(&mut next, most, kept);
                }
                if start % (256 * BATCH) == 8 * BATCH && self.host.should_stop() {
                    return Ok(None);
                }
            }
            narrow(&mut next, most, kept);
            beam = next;
            was_full |= beam.len() == kept;
            if beam.is_empty() {
                if was_full && (1..BEAMS.1).contains(&self.beam) {
                    *budget = 0;
                }
                return Ok(None);
            }
        }
        let bits = |word: &u64| description::literal_bits(&Value::Bits(*word), ty);
        let rank = |(errors, constants): &(u32, Constants)| (*errors, constants.iter().map(bits).sum::<f64>() as u64);
        Ok(beam.into_iter().min_by_key(rank).map(|(errors, constants)| (constants, errors)))
    }
}

/// Among equals the sort keeps the order of guessing, so what goes is variety in low bits, which have had the most
/// time to show that they matter.
fn narrow(beam: &mut Vec<(u32, Constants)>, most: u32, kept: usize) {
    beam.retain(|(errors, _)| *errors <= most);
    beam.sort_by_key(|(errors, _)| *errors);
    beam.truncate(kept);
}

/// The schedule of a shape that moves bits down, found by flipping each bit of random constants.
fn probe(evaluator: &mut Evaluator, count: usize, width: u32) -> Result<Schedule> {
    const TRIALS: usize = 16;
    let (mut random, mask) = (SmallRng::seed_from_u64(0), u64::MAX >> (64 - width));
    let mut trials: Vec<Constants> =
        (0..TRIALS).map(|_| (0..count).map(|_| random.random::<u64>() & mask).collect()).collect();
    let (plain, mut schedule) = (evaluator.run(&trials)?.to_vec(), vec![SmallVec::new(); width as usize]);
    for (constant, bit) in (0..count).flat_map(|constant| (0..width).map(move |bit| (constant, bit))) {
        trials.iter_mut().for_each(|constants| constants[constant] ^= 1 << bit);
        let changed = evaluator.run(&trials)?.iter().zip(&plain).fold(0, |changed, (a, b)| changed | (a ^ b));
        trials.iter_mut().for_each(|constants| constants[constant] ^= 1 << bit);
        if let Some(first) = schedule.get_mut(changed.trailing_zeros() as usize) {
            first.push((constant, bit));
        }
    }
    Ok(schedule)
}
