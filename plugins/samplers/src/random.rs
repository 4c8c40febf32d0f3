//! The samplers that section 7.1 compares with: they pay no heed to the programs.

use noisyn_plugin::{Explored, Host, Result, Sampler};

use crate::Draw;

pub struct Full;

impl Sampler for Full {
    fn sample(&mut self, explored: &dyn Explored, _: usize, _: &dyn Host) -> Result<Option<Vec<u32>>> {
        Ok(Some((0..explored.size() as u32).collect()))
    }
}

pub struct Fixed(pub Draw);

impl Sampler for Fixed {
    fn sample(&mut self, explored: &dyn Explored, _: usize, _: &dyn Host) -> Result<Option<Vec<u32>>> {
        self.0.pad(1, explored.size());
        Ok(Some(self.0.sorted()))
    }
}

pub struct Growing(pub Draw);

impl Sampler for Growing {
    fn sample(&mut self, explored: &dyn Explored, size: usize, _: &dyn Host) -> Result<Option<Vec<u32>>> {
        self.0.grow(size, explored.size());
        Ok(Some(self.0.sorted()))
    }
}
