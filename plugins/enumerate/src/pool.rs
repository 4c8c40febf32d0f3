//! The programs worth keeping: the best, its rivals, and the front of size against errors.

use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::fast::FixedState;
use noisyn_plugin::{Column, Examples, Laws, Node, Result, Score, Setup, Term, Type};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

/// The rivals kept beyond the programs that the user asked for.
const SPARE_RIVALS: usize = 3;
const PROBE_ROWS: usize = 64;

#[derive(Clone)]
pub struct Entry {
    pub program: Term,
    pub score: Score,
    pub size: usize,
    /// The number of conditionals in it.
    pub branches: usize,
    /// A hash of its values on the probes.
    behaviour: u64,
}

impl Entry {
    /// At equal cost, fewer instructions read better.
    fn beats(&self, other: &Self) -> bool {
        let is_plainer = || self.program.instructions() < other.program.instructions();
        self.score.beats(&other.score) || (!other.score.beats(&self.score) && is_plainer())
    }
}

#[derive(Default)]
pub struct Pool {
    /// The best first, each with a behaviour of its own.
    ranked: Vec<Entry>,
    /// The smallest first, each with fewer errors than the one before.
    front: Vec<Entry>,
    offered: HashSet<u64>,
    /// Made-up inputs on which programs that fit the sample alike may differ, and their number.
    probes: Option<(Vec<Column>, usize)>,
    /// Rivals count as distinct whenever they are written differently.
    pub lists_all: bool,
    /// A program without errors was left out for lack of room.
    pub has_overflowed: bool,
}

impl Pool {
    pub fn best(&self) -> Option<&Entry> {
        self.ranked.first()
    }

    /// Whether the program is offered for the first time.
    pub fn is_new(&mut self, program: &Term) -> bool {
        let indices = program
            .nodes()
            .iter()
            .filter_map(|node| if let Node::Apply(op, _) = node { Some(&op.indices) } else { None });
        self.offered.insert(FixedState::default().hash_one((program, indices.collect::<Vec<_>>())))
    }

    /// Whether a program of this size, with this many errors and a score no better than `floor`, could be kept.
    pub fn may_keep(&self, setup: &Setup, size: usize, floor: &Score) -> bool {
        self.lists_all || self.is_ranked(setup, floor) || self.is_on_front(setup, size, floor.risk.errors)
    }

    fn room(setup: &Setup) -> usize {
        if setup.programs == 0 { 1 } else { setup.programs + SPARE_RIVALS }
    }

    fn is_ranked(&self, setup: &Setup, score: &Score) -> bool {
        self.ranked.get(Self::room(setup) - 1).is_none_or(|last| score.beats(&last.score))
    }

    fn is_on_front(&self, setup: &Setup, size: usize, errors: usize) -> bool {
        setup.programs > 0 && !self.front.iter().any(|entry| entry.size <= size && entry.score.risk.errors <= errors)
    }

    pub fn add(&mut self, program: Term, score: Score, setup: &Setup, examples: &Examples) -> Result<()> {
        let (size, errors, is_ranked) = (program.size(), score.risk.errors, self.is_ranked(setup, &score));
        self.has_overflowed |= !is_ranked && errors == 0;
        if !is_ranked && !self.is_on_front(setup, size, errors) {
            return Ok(());
        }
        let selects = |node: &&Node| matches!(node, Node::Apply(op, _) if op.laws.contains(Laws::SELECT));
        let branches = program.inlined().nodes().iter().filter(selects).count();
        let mut entry = Entry { program, score, size, branches, behaviour: self.offered.len() as u64 };
        if self.is_on_front(setup, size, errors) {
            self.front.retain(|other| other.size < size || other.score.risk.errors < errors);
            self.front.insert(self.front.partition_point(|other| other.size < size), entry.clone());
        }
        if !is_ranked {
            return Ok(());
        }
        if setup.programs > 0 && !self.lists_all {
            let (probes, rows) = self.probes.get_or_insert_with(|| probes(setup, examples));
            let values = entry.program.evaluate(&probes.iter().map(Column::as_slice).collect::<Vec<_>>(), *rows)?;
            entry.behaviour = FixedState::default().hash_one((values.as_slice(), errors));
        }
        if self.ranked.iter().all(|other| other.behaviour != entry.behaviour || entry.beats(other)) {
            self.ranked.retain(|other| other.behaviour != entry.behaviour);
            let rank = self.ranked.iter().position(|other| entry.beats(other)).unwrap_or(self.ranked.len());
            self.ranked.insert(rank, entry);
            if self.ranked.len() > Self::room(setup) {
                self.has_overflowed |= self.ranked.pop().is_some_and(|last| last.score.risk.errors == 0);
            }
        }
        Ok(())
    }

    /// The best program, its rivals, and the front.
    pub fn programs(&self) -> Vec<Term> {
        let others = self.front.iter().filter(|entry| self.ranked.iter().all(|ranked| ranked.program != entry.program));
        self.ranked.iter().chain(others).map(|entry| entry.program.clone()).collect()
    }
}

/// The unlabelled rows, then rows that mix the sample's values; for bit-vectors, also small and random values.
fn probes(setup: &Setup, examples: &Examples) -> (Vec<Column>, usize) {
    let mut rng = SmallRng::seed_from_u64(0);
    let mixed = if examples.is_empty() { 0 } else { PROBE_ROWS };
    let mut column = |(position, ty): (usize, Type)| {
        let mut column = setup.unlabelled.get(position).cloned().unwrap_or_else(|| Column::new(ty));
        let rows: Vec<_> = (0..mixed).map(|_| rng.random_range(0..examples.len() as u32)).collect();
        let mut values = examples.inputs[position].as_slice().gather(&rows);
        if ty.width().is_some() {
            for word in values.words_mut().iter_mut().skip(PROBE_ROWS / 4) {
                let any: u64 = rng.random();
                *word = [any, any >> rng.random_range(0..64), any % 3, !(any % 2)][rng.random_range(0..4)] & ty.mask();
            }
        }
        column.extend(values.as_slice());
        column
    };
    let columns: Vec<_> = setup.grammar.inputs.iter().map(|(_, ty)| *ty).enumerate().map(&mut column).collect();
    let rows = columns.first().map_or(1, Column::len);
    (columns, rows)
}
