//! The hard sampler (Definition 2.1): no program seen costs less on the sample than on the dataset.

use noisyn_plugin::{Explored, Host, Result, Sampler, Setup, bail};
use rand::seq::IteratorRandom;

use crate::draw::{Draw, Schedule};

/// Counterexamples bring in what a small sample lacks, and doubling keeps the rounds few.
const SCHEDULE: Schedule = (128, 2.0);

pub struct Hard {
    draw: Draw,
    /// K + 1 errors rule a program out under r_K (section 3). With no bound, the sample needs all of them.
    most_errors: usize,
    /// The programs that the sample is already hard for. It only grows, so they stay so.
    served: usize,
}

impl Hard {
    pub fn new(setup: Setup) -> Result<Self> {
        let most_errors = setup.shape.max_errors.map_or(usize::MAX, |bound| bound.saturating_add(1));
        Ok(Self { draw: Draw::new(&setup, SCHEDULE)?, most_errors, served: 0 })
    }
}

impl Sampler for Hard {
    fn sample(&mut self, explored: &dyn Explored, size: usize, _: &dyn Host) -> Result<Option<Vec<u32>>> {
        for program in std::mem::replace(&mut self.served, explored.programs().len())..self.served {
            let Some(losses) = explored.losses(program)? else {
                bail!("it needs a loss for each example, which this domain does not give; try `representative`");
            };
            let wrong = (0..losses.len() as u32).filter(|&row| losses[row as usize] > 0.0);
            let (held, missing): (Vec<_>, Vec<_>) = wrong.partition(|&row| self.draw.contains(row));
            let wanted = self.most_errors.saturating_sub(held.len()).min(missing.len());
            for row in missing.into_iter().choose_multiple(&mut self.draw.rng, wanted) {
                self.draw.add(row);
            }
        }
        self.draw.grow(size, explored.size());
        // Padding can lower a mean, and then only the whole dataset is sure to be hard.
        for program in (0..self.served).filter(|_| self.most_errors == usize::MAX) {
            if explored.risk(program, Some(self.draw.rows()))? < explored.risk(program, None)? * (1.0 - 1e-9) {
                self.draw.pad(explored.size(), explored.size());
                break;
            }
        }
        Ok(Some(self.draw.sorted()))
    }
}
