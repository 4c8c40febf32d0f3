//! What a run of Algorithm 1 gives.

use std::fmt;

use crate::{Interrupt, Score, Term};

/// A program with its score on the whole dataset.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// The program.
    pub program: Term,
    /// Its score.
    pub score: Score,
}

/// How far a result can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It explains the data, and no program costs less.
    Optimal,
    /// It explains the data, and is the best that was found.
    Best,
    /// Nothing that was found explains the data, so the rows are not to blame.
    Unexplained,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The stopping rule held, or the sampler had no more to ask.
    Found,
    /// The sample was the whole dataset.
    WholeDataset,
    /// The allowed rounds were used.
    Rounds,
    /// The generator reached the effort that its settings allow.
    Effort,
    /// The generator reached the memory limit.
    Memory,
    /// The clock or the host ended it.
    Interrupted(Interrupt),
}

/// The result of Algorithm 1.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// Every program that the generator returned, the best first. There may be none.
    pub candidates: Vec<Candidate>,
    /// It is proved that no program beats the first; or, if that one is over the noise bound or missing, that none
    /// is within the bound.
    pub proved: bool,
    /// It is proved that every program without errors is among the candidates.
    pub complete: bool,
    /// Why the run ended.
    pub stop: Stop,
    /// The size of each round's sample.
    pub samples: Vec<usize>,
}

impl Outcome {
    /// The program of least cost.
    pub fn best(&self) -> Option<&Candidate> {
        self.candidates.first()
    }

    /// How far the best program can be trusted.
    pub fn status(&self) -> Status {
        match self.best() {
            Some(best) if best.score.doubt.is_none() => [Status::Best, Status::Optimal][usize::from(self.proved)],
            _ => Status::Unexplained,
        }
    }

    /// The front of size against errors, smallest first: each program has fewer errors than any smaller one.
    pub fn front(&self) -> Vec<&Candidate> {
        let mut front: Vec<_> = self.candidates.iter().collect();
        front.sort_by_cached_key(|candidate| (candidate.program.size(), candidate.score.risk.errors));
        front.dedup_by(|next, kept| next.score.risk.errors >= kept.score.risk.errors);
        front
    }
}
