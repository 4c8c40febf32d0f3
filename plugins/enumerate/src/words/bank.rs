//! One term for each distinct value on 16 rows, in order of size. It never sees the outputs, so wrong ones cannot
//! spoil it.

use std::sync::Mutex;

use noisyn_plugin::{Host, NodeId, Result, Term, TermBuilder, parallel_each};
use smallvec::SmallVec;

use super::buffer::Buffer;
use super::language::{Evaluator, Language, MOST_HOLES, Recipe, Shape};
use super::tables::{Seen, fingerprints};
use super::vector::{Vector, Word};
use crate::plan::{Id, Levels, Plan, Run};

/// Candidates hashed at a time: enough to be worth the threads' meeting, few enough to stay in cache.
const ROUND: usize = 1 << 17;
/// Terms that one thread takes at a time.
const SHARE: usize = 1 << 13;

/// The values of each shelf's first terms on some 16 rows.
pub struct Values<T> {
    pub inputs: Vec<Vector<T>>,
    shelves: Vec<Buffer<Vector<T>>>,
}

impl<T: Word> Values<T> {
    pub fn new(inputs: Vec<Vector<T>>, shelves: usize) -> Self {
        Self { inputs, shelves: (0..shelves).map(|_| Buffer::default()).collect() }
    }

    pub fn shelves(&self) -> Vec<&[Vector<T>]> {
        self.shelves.iter().map(|shelf| &**shelf).collect()
    }

    /// Computes a shelf's values from `start` on. The recipes read no value of their own.
    fn compute(
        &mut self,
        shapes: &[Shape],
        shelf: usize,
        start: usize,
        recipes: &[Recipe],
        most: usize,
        host: &dyn Host,
    ) -> Result<()> {
        let mut own = std::mem::take(&mut self.shelves[shelf]);
        own.grow((start + recipes.len()).max(own.len()), most);
        let (old, new) = own.split_at_mut(start);
        let mut shelves = self.shelves();
        shelves[shelf] = old;
        let outcome =
            evaluate(shapes, recipes, &self.inputs, &shelves, new, |values, out| out.copy_from_slice(values), host);
        self.shelves[shelf] = own;
        outcome
    }
}

/// Evaluates recipes on the host's threads, and has `store` turn each block of values into its part of `out`.
fn evaluate<T: Word, U: Send>(
    shapes: &[Shape],
    recipes: &[Recipe],
    inputs: &[Vector<T>],
    shelves: &[&[Vector<T>]],
    out: &mut [U],
    store: impl Fn(&[Vector<T>], &mut [U]) + Sync,
    host: &dyn Host,
) -> Result<()> {
    let outcome = Mutex::new(Ok(()));
    parallel_each(host, recipes.chunks(SHARE).zip(out.chunks_mut(SHARE)), |(recipes, out)| {
        let sink = |start: usize, values: &[Vector<T>]| store(values, &mut out[start..start + values.len()]);
        if let (Err(error), Ok(mut outcome)) =
            (Evaluator::new().recipes(shapes, recipes, inputs, shelves, sink), outcome.lock())
        {
            *outcome = Err(error);
        }
    });
    outcome.into_inner().unwrap_or(Ok(()))
}

/// The recipes of a run.
pub fn recipes_of<K>(run: &Run<K>, shape: usize) -> impl Iterator<Item = Recipe> + use<K> {
    let first: [Id; MOST_HOLES] = std::array::from_fn(|hole| run.operands.get(hole).copied().unwrap_or(0));
    let steps: [Id; MOST_HOLES] = std::array::from_fn(|hole| Id::from(hole == run.varying));
    let operands = move |offset: Id| std::array::from_fn(|hole| first[hole] + offset * steps[hole]);
    (0..run.count as Id).map(move |offset| Recipe { shape: shape as u32, operands: operands(offset) })
}

#[derive(Default)]
pub struct Terms {
    pub recipes: Buffer<Recipe>,
    pub levels: Levels,
    seen: Seen,
}

pub struct Bank<T> {
    pub terms: Vec<Terms>,
    /// On the bank's own rows.
    pub values: Values<T>,
    /// Each shelf and its length after each round: an order in which operands come before their users.
    history: Vec<(usize, usize)>,
    /// The shelf and the shape of what is still to be made of the present size.
    plan: Plan<(usize, usize)>,
    size: usize,
    /// The most terms that fit in memory.
    pub capacity: usize,
    /// The candidates that were tried.
    tried: usize,
    pub is_exhausted: bool,
}

impl<T: Word> Bank<T> {
    pub fn new(language: &Language, inputs: Vec<Vector<T>>, capacity: usize) -> Self {
        let shelves = language.shelves.len();
        let (terms, values) = ((0..shelves).map(|_| Terms::default()).collect(), Values::new(inputs, shelves));
        Self { terms, values, history: Vec::new(), plan: Plan::new(), size: 0, capacity, tried: 0, is_exhausted: false }
    }

    pub fn len(&self) -> usize {
        self.terms.iter().map(|terms| terms.recipes.len()).sum()
    }

    pub fn is_full(&self) -> bool {
        self.len() >= self.capacity
    }

    /// Grows to `count` terms, as far as the grammar, the memory and a like number of duplicates allow.
    pub fn grow(&mut self, language: &Language, count: usize, host: &dyn Host) -> Result<()> {
        const MOST_TRIES_PER_TERM: usize = 24;
        let (count, mut candidates, mut keys) = (count.min(self.capacity), Vec::new(), Vec::new());
        while self.len() < count
            && self.tried / MOST_TRIES_PER_TERM < count
            && !self.is_exhausted
            && !host.should_stop()
        {
            let Some((shelf, _)) = self.plan.peek() else {
                self.next_size(language);
                continue;
            };
            let round = (2 * (count - self.len())).max(count / 4).clamp(64, ROUND).min(self.capacity - self.len());
            candidates.clear();
            while candidates.len() < round
                && self.plan.peek().is_some_and(|(next, _)| next == shelf)
                && let Some(run) = self.plan.next(round - candidates.len())
            {
                candidates.extend(recipes_of(&run, run.key.1));
            }
            self.tried += candidates.len();
            self.admit(language, shelf, &mut candidates, &mut keys, count, host)?;
        }
        Ok(())
    }

    /// Keeps the candidates whose values are new. They are hashed first and computed again if kept, which is cheaper
    /// than storing them all.
    fn admit(
        &mut self,
        language: &Language,
        shelf: usize,
        candidates: &mut [Recipe],
        keys: &mut Vec<u64>,
        target: usize,
        host: &dyn Host,
    ) -> Result<()> {
        let (terms, values) = (&mut self.terms[shelf], &mut self.values);
        let (start, shards) = (terms.recipes.len(), if candidates.len() > SHARE { host.threads().min(4) } else { 1 });
        if start + candidates.len() / 2 >= terms.seen.capacity() && terms.seen.capacity() < self.capacity {
            terms.seen.reset((3 * (start + candidates.len())).max(target + target / 4).min(self.capacity));
            for old in values.shelves[shelf].chunks(ROUND) {
                keys.resize(old.len(), 0);
                fingerprints(old, keys);
                terms.seen.insert(keys, shards, host);
            }
        }
        keys.resize(candidates.len(), 0);
        evaluate(&language.shapes, candidates, &values.inputs, &values.shelves(), keys, fingerprints, host)?;
        let (fresh, mut kept) = (terms.seen.insert(keys, shards, host), 0);
        for at in 0..candidates.len() {
            candidates[kept] = candidates[at];
            kept += (fresh[at / 64] >> (at % 64) & 1) as usize;
        }
        terms.recipes.grow(start + kept, self.capacity);
        terms.recipes[start..].copy_from_slice(&candidates[..kept]);
        self.history.push((shelf, start + kept));
        values.compute(&language.shapes, shelf, start, &candidates[..kept], self.capacity, host)
    }

    fn next_size(&mut self, language: &Language) {
        if self.size > 0 {
            self.terms.iter_mut().for_each(|terms| terms.levels.close(terms.recipes.len()));
        }
        self.size += 1;
        // Where each new value needs a far larger term, the empty sizes between them are all of the work.
        self.tried += self.size.saturating_sub(64);
        let mut largest = 0;
        for (shelf, shapes) in language.shelves.iter().map(|shelf| &shelf.shapes).enumerate() {
            for (id, shape) in shapes.iter().map(|&id| (id, &language.shapes[id])) {
                let holes: SmallVec<[_; 4]> = shape.holes.iter().map(|&hole| &self.terms[hole].levels).collect();
                largest = largest.max(shape.size + holes.iter().map(|levels| levels.largest()).sum::<usize>());
                if let Some(rest) = self.size.checked_sub(shape.size) {
                    self.plan.add((shelf, id), &holes, rest, shape.symmetric);
                }
            }
        }
        self.plan.sort(|(shelf, _)| shelf);
        self.is_exhausted = self.size > largest;
    }

    /// How many terms to [`replay`](Self::replay) so that each shelf has at least this many.
    pub fn replay_length(&self, needed: &[usize]) -> usize {
        let (mut done, mut length) = (vec![0; needed.len()], 0);
        for &(shelf, end) in &self.history {
            if done[shelf] < needed[shelf] {
                length = done.iter().sum::<usize>() + end.min(needed[shelf]) - done[shelf];
            }
            done[shelf] = end;
        }
        length
    }

    /// Computes the first `count` terms on the inputs of `values`. That takes no hashing.
    pub fn replay(&self, language: &Language, values: &mut Values<T>, count: usize, host: &dyn Host) -> Result<()> {
        let (mut done, mut left) = (vec![0; self.terms.len()], count);
        for &(shelf, end) in &self.history {
            let (start, end) = (done[shelf], end.min(done[shelf] + left));
            if end > start {
                values.compute(&language.shapes, shelf, start, &self.terms[shelf].recipes[start..end], count, host)?;
            }
            (done[shelf], left) = (end, left - (end - start));
        }
        Ok(())
    }

    pub fn term(&self, language: &Language, shelf: usize, id: Id) -> Term {
        let mut builder = TermBuilder::default();
        let root = self.build(language, shelf, id, &mut builder);
        builder.finish(root)
    }

    pub fn build(&self, language: &Language, shelf: usize, id: Id, builder: &mut TermBuilder) -> NodeId {
        let recipe = self.terms[shelf].recipes[id as usize];
        let shape = &language.shapes[recipe.shape as usize];
        let parts = shape.holes.iter().zip(recipe.operands).map(|(&hole, id)| self.build(language, hole, id, builder));
        let parts: SmallVec<[_; MOST_HOLES]> = parts.collect();
        builder.fill(&shape.pattern, &parts)
    }
}
