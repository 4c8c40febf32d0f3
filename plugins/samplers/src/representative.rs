//! The representative sampler (Definition 2.4): a local search for the sample of least `repr`.

use noisyn_plugin::{Explored, Host, Result, Sampler, parallel_map};
use rand::Rng;
use rand::seq::IteratorRandom;

use crate::Draw;

/// The wrong rows that `focused` adds: enough for a rare branch to show its pattern.
pub const FOCUS: usize = 24;
/// Swaps tried for each row of the sample, where losses make a swap cheap to judge.
const SWAPS_PER_ROW: usize = 8;
/// Samples tried where only the cost itself can judge one.
const TRIALS: usize = 24;
/// A domain's cost is dear, so only its latest programs are matched.
const MOST_PROGRAMS: usize = 6;

pub struct Representative {
    draw: Draw,
    focus: usize,
    /// The rows that were added for being wrong.
    extra: Vec<u32>,
}

impl Representative {
    pub fn new(draw: Draw, focus: usize) -> Self {
        Self { draw, focus, extra: Vec::new() }
    }

    /// Swaps rows so that each program's mean loss is as on the dataset.
    fn match_losses(&mut self, losses: &[&[f32]]) {
        let (dataset, size) = (losses[0].len(), self.draw.rows().len());
        let finite = |loss: f32| if loss.is_finite() { f64::from(loss) } else { 0.0 };
        let mean = |losses: &[f32]| losses.iter().map(|&loss| finite(loss)).sum::<f64>() / dataset as f64;
        let means: Vec<_> = losses.iter().map(|losses| mean(losses)).collect();
        let excess = |program: usize, row: u32| finite(losses[program][row as usize]) - means[program];
        let gap = |program| self.draw.rows().iter().map(|&row| excess(program, row)).sum();
        let mut gaps: Vec<f64> = (0..losses.len()).map(gap).collect();
        for _ in 0..SWAPS_PER_ROW * size.max(256) {
            let (position, new) = (self.draw.rng.random_range(0..size), self.draw.outsider(dataset));
            let old = self.draw.rows()[position];
            let moved = |(program, gap): (usize, &f64)| gap + excess(program, new) - excess(program, old);
            // Squares, unlike the maximum, reward a swap that helps any of the programs.
            if gaps.iter().enumerate().map(|gap| moved(gap).powi(2) - gap.1.powi(2)).sum::<f64>() < 0.0 {
                gaps = gaps.iter().enumerate().map(moved).collect();
                self.draw.replace(position, new);
            }
        }
    }

    /// Resamples a part of the rows again and again, and keeps what lowers `repr` itself (section 6.4).
    fn match_risks(&mut self, explored: &dyn Explored, host: &dyn Host) -> Result<()> {
        let first = explored.programs().len().saturating_sub(MOST_PROGRAMS);
        let targets = (first..explored.programs().len()).map(|p| explored.risk(p, None)).collect::<Result<Vec<_>>>()?;
        let repr = |rows: &[u32]| {
            let gap = |index: usize| Ok((explored.risk(first + index, Some(rows))? - targets[index]).abs());
            parallel_map(host, targets.len(), gap)
                .into_iter()
                .try_fold(0.0, |most, gap: Result<f64>| Ok(gap?.max(most)))
        };
        let (mut least, size) = (repr(&self.draw.sorted())?, self.draw.rows().len());
        for _ in (0..TRIALS).take_while(|_| !host.should_stop()) {
            let mut undo = Vec::new();
            for _ in 0..size.div_ceil(4) {
                let (position, new) = (self.draw.rng.random_range(0..size), self.draw.outsider(explored.size()));
                undo.push((position, self.draw.rows()[position]));
                self.draw.replace(position, new);
            }
            match repr(&self.draw.sorted())? {
                gap if gap < least => least = gap,
                _ => undo.into_iter().rev().for_each(|(position, old)| self.draw.replace(position, old)),
            }
        }
        Ok(())
    }
}

impl Sampler for Representative {
    fn sample(&mut self, explored: &dyn Explored, size: usize, host: &dyn Host) -> Result<Option<Vec<u32>>> {
        let programs = explored.programs().len();
        self.draw.grow(size.saturating_sub(self.extra.len()), explored.size());
        if programs > 0 && self.draw.rows().len() < explored.size() {
            match (0..programs).map(|program| explored.losses(program)).collect::<Result<Option<Vec<_>>>>()? {
                Some(losses) => {
                    self.match_losses(&losses);
                    let wrong = |row: &u32| losses[programs - 1][*row as usize] > 0.0;
                    let wanted = self.focus.saturating_sub(self.draw.rows().iter().filter(|row| wrong(row)).count());
                    let missing: Vec<_> = (0..explored.size() as u32).filter(|row| wanted > 0 && wrong(row)).collect();
                    self.extra.extend(missing.into_iter().choose_multiple(&mut self.draw.rng, wanted));
                }
                None => self.match_risks(explored, host)?,
            }
        }
        loop {
            let mut rows = [self.draw.rows(), &self.extra].concat();
            rows.sort_unstable();
            rows.dedup();
            match size.min(explored.size()).saturating_sub(rows.len()) {
                0 => return Ok(Some(rows)),
                short => self.draw.pad(self.draw.rows().len() + short, explored.size()),
            }
        }
    }
}
