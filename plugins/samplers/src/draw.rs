//! A sample under construction, and its random padding.

use noisyn_plugin::{Result, Setup};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

/// The size of the first sample and the factor from one to the next, unless the options `size` and `growth` say.
pub type Schedule = (usize, f64);

/// Large enough to hold most datasets whole and to show a branch that 1% of rows take.
pub const BROAD: Schedule = (1024, 1.25);

pub struct Draw {
    pub rng: StdRng,
    rows: Vec<u32>,
    taken: Vec<bool>,
    first_size: usize,
    growth: f64,
}

impl Draw {
    pub fn new(setup: &Setup, (size, growth): Schedule) -> Result<Self> {
        setup.options.allow(&["size", "growth"])?;
        Ok(Self {
            rng: StdRng::seed_from_u64(setup.seed),
            rows: Vec::new(),
            taken: Vec::new(),
            first_size: setup.options.get("size")?.unwrap_or(size),
            growth: setup.options.get("growth")?.unwrap_or(growth),
        })
    }

    pub fn rows(&self) -> &[u32] {
        &self.rows
    }

    /// The rows in the dataset's order.
    pub fn sorted(&self) -> Vec<u32> {
        let mut rows = self.rows.clone();
        rows.sort_unstable();
        rows
    }

    pub fn contains(&self, row: u32) -> bool {
        self.taken.get(row as usize) == Some(&true)
    }

    pub fn add(&mut self, row: u32) {
        if !self.contains(row) {
            self.taken.resize(self.taken.len().max(row as usize + 1), false);
            self.taken[row as usize] = true;
            self.rows.push(row);
        }
    }

    /// Puts `row`, which is not in the sample, in the place of the one at `position`.
    pub fn replace(&mut self, position: usize, row: u32) {
        self.add(row);
        self.taken[self.rows.swap_remove(position) as usize] = false;
    }

    /// A random row that is not in the sample. There must be one.
    pub fn outsider(&mut self, dataset: usize) -> u32 {
        loop {
            let row = self.rng.random_range(0..dataset as u32);
            if !self.contains(row) {
                return row;
            }
        }
    }

    /// Adds random rows until there are `size`, and at least as many as a first sample has.
    pub fn pad(&mut self, size: usize, dataset: usize) {
        let size = size.max(self.first_size);
        if size >= dataset {
            return (0..dataset as u32).for_each(|row| self.add(row));
        }
        while self.rows.len() < size {
            let row = self.outsider(dataset);
            self.add(row);
        }
    }

    /// Pads to `size`, or by the growth factor if that is more.
    pub fn grow(&mut self, size: usize, dataset: usize) {
        self.pad(size.max((self.rows.len() as f64 * self.growth) as usize), dataset);
    }
}
