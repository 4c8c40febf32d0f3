//! Top-down search for a term that meets a goal, with a bank for its parts.
//!
//! A goal is met by a banked term, by two joined through a hash table, or by an operator with one banked operand and
//! a subgoal for the other.

use std::sync::atomic::{AtomicUsize, Ordering};

use noisyn_plugin::{Host, NodeId, Result, Term, TermBuilder, Value, parallel_map};
use smallvec::SmallVec;

use super::bank::Bank;
use super::form::{Form, Goal};
use super::language::{Evaluator, Language};
use super::scan::{self, Rest};
use super::subgoals::{Below, below};
use super::tables::{Index, Spares};
use super::vector::{Lanes, Vector, Word};
use crate::plan::Id;

/// The root indexes this many times its budget. A term costs less to index than to deduce from, and subgoals with
/// the same mask use the index too.
pub const REACH: usize = 3;
/// A subgoal looks at no more than this fraction of a full bank, so that its indexes fit in memory.
const SUBGOAL_SHARE: usize = 8;
/// Below this budget a search is over before a second thread has started.
const PARALLEL_FROM: usize = 2500;
/// A part of the search gives up after this many terms that fit its rows and fail on others.
const MOST_FALSE_ALARMS: usize = 24;

#[derive(Clone, Copy)]
pub enum Operand {
    Banked(Id),
    Constant(u64),
}

/// How a subgoal hangs from its parent: the shape, and the hole that is already filled.
#[derive(Clone, Copy)]
pub struct Step {
    pub shape: usize,
    pub known: Option<(usize, Operand)>,
}

/// A goal, and the way to it from the root.
#[derive(Clone, Copy)]
pub struct Node<'a, T> {
    pub shelf: usize,
    pub goal: Goal<T>,
    /// How many of the bank's terms it may look at.
    pub budget: usize,
    pub depth: u32,
    /// The size of everything around it.
    pub size: usize,
    pub step: Option<Step>,
    pub parent: Option<&'a Node<'a, T>>,
}

/// What to do with a term that fits the rows asked for.
#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    /// It is what was sought.
    Answer,
    /// It may be of use.
    Keep,
}

/// A term that meets the root's goal.
pub struct Hit {
    pub term: Term,
    pub size: usize,
    /// All the lanes on which it has the wanted value.
    pub lanes: Lanes,
    pub verdict: Verdict,
}

/// One question to a bank.
pub struct Deducer<'a, T> {
    pub language: &'a Language,
    pub bank: &'a Bank<T>,
    pub inputs: &'a [Vector<T>],
    /// The values of each shelf on the question's rows.
    pub shelves: Vec<&'a [Vector<T>]>,
    /// The wanted outputs on all lanes.
    pub target: Goal<T>,
    /// The fewest lanes that a term must get right to be looked at.
    pub least_lanes: u32,
    /// Only terms below this size are of interest.
    pub bound: usize,
    /// The lanes are wide enough to solve for constants.
    pub is_wide: bool,
    pub examine: &'a (dyn Fn(&Term) -> Result<Verdict> + Sync),
    pub spares: &'a Spares,
    pub host: &'a dyn Host,
}

/// An index, with the shelf and the mask that it is for.
type Keyed<T> = (usize, Vector<T>, Index);

impl<'a, T: Word> Deducer<'a, T> {
    /// The values of a shelf's first `count` terms, of those up to this size.
    pub fn first(&self, shelf: usize, count: usize, size: usize) -> &'a [Vector<T>] {
        let values = self.shelves[shelf];
        &values[..values.len().min(count).min(self.bank.terms[shelf].levels.up_to(size).unwrap_or(count))]
    }

    /// The number of terms that a goal looks at. Its budget may be more, which then goes to its subgoals.
    pub fn scope(&self, node: &Node<T>) -> usize {
        if node.depth == 0 { node.budget } else { node.budget.min(self.bank.capacity / SUBGOAL_SHARE) }
    }

    #[inline(always)]
    pub fn value(&self, shelf: usize, operand: Operand) -> Vector<T> {
        match operand {
            Operand::Banked(id) => self.shelves[shelf][id as usize],
            Operand::Constant(word) => Vector::splat(word),
        }
    }

    pub fn size(&self, shelf: usize, operand: Operand) -> usize {
        match operand {
            Operand::Banked(id) => self.bank.terms[shelf].levels.size_of(id),
            Operand::Constant(_) => 3,
        }
    }

    pub fn solves_constants(&self, shelf: usize) -> bool {
        self.is_wide && self.language.shelves[shelf].constants
    }

    /// Looks for terms of a shelf that are right on these lanes.
    ///
    /// The root's subgoals are parts of their own, run in order on any thread. Parts after the first that finds an
    /// answer are dropped, so the result does not depend on the threads.
    pub fn solve(&self, shelf: usize, lanes: Lanes, budget: usize) -> Result<Vec<Hit>> {
        let goal = Goal { mask: self.target.mask & Vector::on(lanes, u64::MAX), ..self.target };
        let root = Node { shelf, goal, budget, depth: 0, size: 0, step: None, parent: None };
        let (indexes, Below { subgoals, solved }) =
            self.both(budget, || self.indexes(&root, &[]), || below(self, &root, self.bound));
        let (inherited, first_answer): (Vec<_>, _) = (indexes.iter().collect(), AtomicUsize::new(usize::MAX));
        let run = |number: usize| {
            let mut part = Part {
                deducer: self,
                number,
                first_answer: &first_answer,
                bound: self.bound,
                hits: Vec::new(),
                alarms: 0,
                evaluator: Evaluator::new(),
            };
            match number.checked_sub(1) {
                None => part.finish(&root, &inherited, &solved)?,
                Some(at) => part.descend(&Node { parent: Some(&root), ..subgoals[at] }, &inherited)?,
            }
            Ok(part.hits)
        };
        let parts: Vec<Result<Vec<Hit>>> = match budget {
            ..PARALLEL_FROM => (0..=subgoals.len()).map(run).collect(),
            _ => {
                // Each part builds indexes of its own, so where those are large, few parts run at once.
                let (most, next) = (4 * (self.bank.capacity / SUBGOAL_SHARE / budget).max(1), AtomicUsize::new(0));
                let numbers = || {
                    (0..).map(|_| next.fetch_add(1, Ordering::Relaxed)).take_while(|&number| number <= subgoals.len())
                };
                let work = |_| numbers().map(|number| (number, run(number))).collect::<Vec<_>>();
                let mut parts: Vec<_> =
                    parallel_map(self.host, most.min(self.host.threads()), work).into_iter().flatten().collect();
                parts.sort_by_key(|(number, _)| *number);
                parts.into_iter().map(|(_, part)| part).collect()
            }
        };
        indexes.into_iter().for_each(|(_, _, index)| self.spares.put(index));
        let wanted = parts.into_iter().take(first_answer.into_inner().saturating_add(1));
        Ok(wanted.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn both<A: Send, B: Send>(&self, budget: usize, a: impl Fn() -> A + Sync, b: impl Fn() -> B + Sync) -> (A, B) {
        if budget >= 4 * PARALLEL_FROM {
            let mut results = parallel_map(self.host, 2, |job| ((job == 0).then(&a), (job == 1).then(&b)));
            if let (Some((_, Some(b))), Some((Some(a), _))) = (results.pop(), results.pop()) {
                return (a, b);
            }
        }
        (a(), b())
    }

    /// Each shape that a hash join can solve, with the mask of the join and what its second operand must be.
    fn joins(&self, node: &Node<T>) -> impl Iterator<Item = (usize, Vector<T>, Rest<T>)> {
        let (goal, low, splat) = (node.goal, node.goal.arithmetic().mask, Vector::<T>::splat);
        let join = move |&id: &usize| match self.language.shapes[id].form? {
            Form::Xor { flip } => Some((id, goal.mask, Rest::Xor(goal.value ^ splat(flip)))),
            Form::Sum { negated, offset } if low == goal.mask => {
                let rest = if negated[1] { splat(offset) - goal.value } else { goal.value - splat(offset) };
                Some((id, low, if negated[0] == negated[1] { Rest::Minus(rest) } else { Rest::Plus(rest) }))
            }
            _ => None,
        };
        self.language.shelves[node.shelf].shapes.iter().filter_map(join)
    }

    /// The indexes that a goal's joins need, less those that it inherits. Those are larger, too.
    fn indexes(&self, node: &Node<T>, inherited: &[&Keyed<T>]) -> SmallVec<[Keyed<T>; 2]> {
        let mut own: SmallVec<[Keyed<T>; 2]> = SmallVec::new();
        for (id, mask, _) in self.joins(node) {
            let shelf = self.language.shapes[id].holes[1];
            if !inherited.iter().copied().chain(&own).any(|index| (index.0, index.1) == (shelf, mask)) {
                let values = self.first(
                    shelf,
                    self.scope(node) * if node.depth == 0 { REACH } else { 1 },
                    self.bound.saturating_sub(node.size + 2),
                );
                let mut index = self.spares.take(values.len());
                index.build(values, mask);
                own.push((shelf, mask, index));
            }
        }
        own
    }

    fn build(&self, shelf: usize, operand: Operand, builder: &mut TermBuilder) -> NodeId {
        let ty = self.language.shelves[shelf].ty;
        match operand {
            Operand::Banked(id) => self.bank.build(self.language, shelf, id, builder),
            Operand::Constant(word) => builder.add(noisyn_plugin::Node::Literal(Value::word(word, ty), ty)),
        }
    }
}

/// One thread's piece of a search.
struct Part<'a, T> {
    deducer: &'a Deducer<'a, T>,
    number: usize,
    first_answer: &'a AtomicUsize,
    bound: usize,
    hits: Vec<Hit>,
    alarms: usize,
    evaluator: Evaluator<T>,
}

impl<T: Word> Part<'_, T> {
    fn descend(&mut self, node: &Node<T>, inherited: &[&Keyed<T>]) -> Result<()> {
        let deducer = self.deducer;
        let is_over = self.first_answer.load(Ordering::Relaxed) <= self.number || self.alarms > MOST_FALSE_ALARMS;
        if is_over || node.size + 1 >= self.bound || (node.budget > 200 && deducer.host.should_stop()) {
            return Ok(());
        }
        let (own, Below { subgoals, solved }) = (deducer.indexes(node, inherited), below(deducer, node, self.bound));
        let indexes: SmallVec<[_; 8]> = inherited.iter().copied().chain(&own).collect();
        self.finish(node, &indexes, &solved)?;
        subgoals.iter().try_for_each(|subgoal| self.descend(&Node { parent: Some(node), ..*subgoal }, &indexes))?;
        drop(indexes);
        own.into_iter().for_each(|(_, _, index)| deducer.spares.put(index));
        Ok(())
    }

    /// Tries what meets the goal with no further subgoal, the smallest first.
    fn finish(&mut self, node: &Node<T>, indexes: &[&Keyed<T>], solved: &[(usize, [Operand; 2])]) -> Result<()> {
        let (deducer, room) = (self.deducer, self.bound.saturating_sub(node.size + 1));
        let mut whole: Vec<_> = scan::meeting(deducer.first(node.shelf, deducer.scope(node), room), &node.goal, 8)
            .into_iter()
            .map(Operand::Banked)
            .collect();
        whole.extend(node.goal.constant().filter(|_| deducer.solves_constants(node.shelf)).map(Operand::Constant));
        for operand in whole {
            self.climb(node, None, [operand; 2], deducer.size(node.shelf, operand))?;
        }
        let mut pairs = solved.to_vec();
        for (id, mask, rest) in deducer.joins(node) {
            let holes = &deducer.language.shapes[id].holes;
            let Some((_, _, index)) = indexes.iter().find(|index| (index.0, index.1) == (holes[1], mask)) else {
                continue;
            };
            let firsts = deducer.first(holes[0], node.budget, self.bound.saturating_sub(node.size + 3));
            let found = scan::pairs(firsts, index, deducer.shelves[holes[1]], rest, mask, 32);
            pairs.extend(found.into_iter().map(|(a, b)| (id, [Operand::Banked(a), Operand::Banked(b)])));
        }
        let size = |(id, operands): &(usize, [Operand; 2])| {
            let shape = &deducer.language.shapes[*id];
            shape.size + deducer.size(shape.holes[0], operands[0]) + deducer.size(shape.holes[1], operands[1])
        };
        pairs.sort_by_cached_key(size);
        pairs.iter().try_for_each(|pair| self.climb(node, Some(pair.0), pair.1, size(pair)))
    }

    /// Takes a term that meets a goal up to the root, and keeps the whole if it is right there. Inverses are loose,
    /// and a mask may leave out lanes, so it often is not.
    fn climb(&mut self, node: &Node<T>, shape: Option<usize>, operands: [Operand; 2], size: usize) -> Result<()> {
        let (deducer, shapes, size) = (self.deducer, &self.deducer.language.shapes, node.size + size);
        if size >= self.bound || self.alarms > MOST_FALSE_ALARMS {
            return Ok(());
        }
        let mut apply = |id: usize, operands: [Vector<T>; 2]| {
            self.evaluator
                .run(&shapes[id].inlined, deducer.inputs, 1, |hole, out| out[0] = operands[hole])
                .map(|values| values[0])
        };
        let mut value = match shape {
            Some(id) => apply(id, [0, 1].map(|hole| deducer.value(shapes[id].holes[hole], operands[hole])))?,
            None => deducer.value(node.shelf, operands[0]),
        };
        let path = || std::iter::successors(Some(node), |node| node.parent);
        for node in path() {
            if !node.goal.is_met(value) {
                return Ok(());
            }
            let Some(Step { shape, known }) = node.step else { break };
            let mut operands = [value; 2];
            known.inspect(|&(hole, operand)| operands[hole] = deducer.value(shapes[shape].holes[hole], operand));
            value = apply(shape, operands)?;
        }
        let lanes = ((value ^ deducer.target.value) & deducer.target.mask).zero_lanes();
        let is_known = |hit: &Hit| lanes != Lanes::MAX && hit.size <= size && lanes & !hit.lanes == 0;
        if lanes.count_ones() < deducer.least_lanes || self.hits.iter().any(is_known) {
            return Ok(());
        }

        let mut builder = TermBuilder::default();
        let mut root = match shape {
            Some(id) => {
                let parts = [0, 1].map(|hole| deducer.build(shapes[id].holes[hole], operands[hole], &mut builder));
                builder.fill(&shapes[id].pattern, &parts)
            }
            None => deducer.build(node.shelf, operands[0], &mut builder),
        };
        for Step { shape, known } in path().filter_map(|node| node.step) {
            let mut parts = [root; 2];
            known.inspect(|&(hole, operand)| {
                parts[hole] = deducer.build(shapes[shape].holes[hole], operand, &mut builder)
            });
            root = builder.fill(&shapes[shape].pattern, &parts);
        }
        let term = builder.finish(root);
        let verdict = (deducer.examine)(&term)?;
        if verdict == Verdict::Answer {
            self.bound = size;
            self.first_answer.fetch_min(self.number, Ordering::Relaxed);
        } else {
            self.alarms += 1;
        }
        self.hits.push(Hit { term, size, lanes, verdict });
        Ok(())
    }
}
