//! The programs of one target, and the contexts that they read.

use serde::{Deserialize, Serialize};

use crate::program::View;
use crate::symbol::mix;
use crate::syntax::{NodeId, Tree};
use crate::{Blocked, Program, Target};

/// The hash of a context, and of the instructions that read it. 0 stands for none; the low two bits are free.
pub(crate) type Context = u64;

pub(crate) fn context(hash: u64) -> Context {
    (hash | 4) & !3
}

/// Programs that complement each other. A program that writes `n` items has a column for each of the `n` prefixes.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(from = "(Target, Blocked, Vec<Program>)", into = "(Target, Blocked, Vec<Program>)")]
pub(crate) struct Ensemble {
    pub target: Target,
    pub blocked: Blocked,
    pub programs: Vec<Program>,
    /// Where each program's columns start, and where the last one's end.
    starts: Vec<usize>,
    /// For each column, the hash of the instructions up to its write. Programs that begin alike share counts.
    salts: Vec<u64>,
}

impl From<(Target, Blocked, Vec<Program>)> for Ensemble {
    fn from((target, blocked, programs): (Target, Blocked, Vec<Program>)) -> Self {
        let (mut starts, mut salts) = (vec![0], Vec::new());
        for program in &programs {
            let mut salt = target as u64;
            for &instruction in program.instructions() {
                salt = mix(salt, instruction as u64);
                salts.extend(instruction.writes().then_some(salt));
            }
            starts.push(salts.len());
        }
        Self { target, blocked, programs, starts, salts }
    }
}

impl From<Ensemble> for (Target, Blocked, Vec<Program>) {
    fn from(ensemble: Ensemble) -> Self {
        (ensemble.target, ensemble.blocked, ensemble.programs)
    }
}

impl Ensemble {
    pub fn width(&self) -> usize {
        self.salts.len()
    }

    pub fn columns(&self, program: usize) -> std::ops::Range<usize> {
        self.starts[program]..self.starts[program + 1]
    }

    /// The columns that repeat no earlier one.
    pub fn distinct_columns(&self) -> Vec<usize> {
        (0..self.width()).filter(|&column| !self.salts[..column].contains(&self.salts[column])).collect()
    }

    /// The empty context, to which every program backs off.
    pub fn empty(&self) -> Context {
        context(mix(self.target as u64, u64::MAX))
    }

    /// The contexts at each of these places, [`width`](Self::width) for each.
    pub fn contexts(&self, tree: &Tree, cursors: &[NodeId]) -> Vec<Context> {
        let mut contexts = vec![0; cursors.len() * self.width()];
        for (&cursor, row) in cursors.iter().zip(contexts.chunks_exact_mut(self.width().max(1))) {
            for (program, &start) in self.programs.iter().zip(&self.starts) {
                let (mut column, mut hash) = (start, 0);
                program.run(View { tree, cursor }, self.blocked, |_, item| {
                    hash = mix(hash ^ self.salts[column], item.value.into());
                    row[column] = context(hash);
                    column += 1;
                });
            }
        }
        contexts
    }
}
