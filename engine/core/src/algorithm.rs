//! Algorithm 1 of the paper: program synthesis with noise.

use std::sync::OnceLock;

use crate::{
    Candidate, Control, Doubt, Explored, Generator, Outcome, Problem, Progress, Result, Round, Sampler, Stop, Term,
};
use crate::{bail, parallel_map};

/// `found_program` of Algorithm 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Stopping {
    /// The generator returns a program for the second time (section 3), or one without errors.
    #[default]
    Repeat,
    /// It returns a program for the second time, from a sample whose noise bound is at most this ε (section 3).
    Within(f64),
    /// After this many rounds.
    Rounds(usize),
    /// Only at the time limit (section 6.4), or when the sample is the whole dataset.
    Time,
}

/// Alternates between sampler and generator until the stopping rule holds.
///
/// Unlike the paper's pseudocode, it returns the program that is best on the whole dataset however it ends.
pub fn synthesize(
    problem: &Problem,
    generator: &mut dyn Generator,
    sampler: &mut dyn Sampler,
    stopping: Stopping,
    control: &Control,
) -> Result<Outcome> {
    let mut history =
        History { problem, progs: Vec::new(), losses: Vec::new(), latest: Vec::new(), seen: Vec::new(), size: 0 };
    let (mut samples, mut proved, mut complete) = (Vec::new(), false, false);
    let stop = loop {
        // Dataset sampling step
        let rows = sampler.sample(&history, samples.last().map_or(1, |size| size + 1), control)?;
        history.catch_up()?;
        let Some(rows) = rows else { break control.interrupt().map_or(Stop::Found, Stop::Interrupted) };
        check_sample(&rows, problem.size())?;
        samples.push(rows.len());

        // Program generation step
        let sample = problem.sample(Some(&rows));
        let round = Round { rows: &rows, examples: sample.examples.as_deref(), judge: &sample, host: control };
        let generated = generator.generate(round)?;
        let repeated = generated.programs.first().is_none_or(|program| history.progs.contains(program));
        history.record(generated.programs, control)?;
        if let Some(best) = history.seen.first() {
            control.report(Progress::Round {
                round: samples.len(),
                sample: rows.len(),
                program: &best.program,
                score: best.score,
            });
        }

        // With ε = 0 no program costs less on the dataset than on the sample, so the sample's minimum is a lower
        // bound, and a program that reaches it is optimal (Theorem 2.2).
        let (whole, epsilon) = (rows.len() == problem.size(), problem.cost.noise_bound(rows.len()));
        complete = generated.complete;
        proved = generated.exact
            && (whole
                || match (history.latest.first(), history.seen.first()) {
                    (Some(program), Some(best)) => {
                        let bound = sample.require(program)?;
                        bound.risk.over_bound || (epsilon == Some(0.0) && !bound.beats(&best.score))
                    }
                    _ => true,
                });
        let flawless = history.seen.first().is_some_and(|best| best.score.risk.value == 0.0);
        let found = match stopping {
            Stopping::Repeat => repeated || (!problem.is_open && (proved || flawless)),
            Stopping::Within(desired) => repeated && epsilon.is_some_and(|epsilon| epsilon <= desired),
            Stopping::Rounds(_) | Stopping::Time => false,
        };
        match control.interrupt() {
            Some(interrupt) if !proved || problem.is_open => break Stop::Interrupted(interrupt),
            _ if generated.out_of_memory => break Stop::Memory,
            _ if generated.out_of_effort && !proved && (found || (whole && !problem.is_open)) => break Stop::Effort,
            _ if whole && !problem.is_open => break Stop::WholeDataset,
            _ if found => break Stop::Found,
            Some(interrupt) => break Stop::Interrupted(interrupt),
            _ if matches!(stopping, Stopping::Rounds(most) if samples.len() >= most) => break Stop::Rounds,
            _ => {}
        }
    };
    // What a search had when it was cut short is more likely a near miss than proof that so many rows are wrong.
    let is_counted = problem.objective.loss.is_none() && problem.objective.max_errors.is_none();
    if let (Stop::Interrupted(_) | Stop::Effort, true, Some(best)) = (stop, is_counted, history.seen.first_mut())
        && 5 * best.score.risk.errors > problem.size()
    {
        best.score.doubt = Some(Doubt::PoorFit);
    }
    Ok(Outcome { candidates: history.seen, proved, complete, stop, samples })
}

fn check_sample(rows: &[u32], size: usize) -> Result<()> {
    let mut sorted = rows.to_vec();
    sorted.sort_unstable();
    match (sorted.last(), sorted.windows(2).find(|pair| pair[0] == pair[1])) {
        (Some(&row), _) if row as usize >= size => bail!("the sampler chose row {row} of a dataset of {size} rows"),
        (_, Some(pair)) => bail!("the sampler chose row {} twice", pair[0]),
        (None, _) if size > 0 => bail!("the sampler chose no rows"),
        _ => Ok(()),
    }
}

/// The programs generated so far.
struct History<'a> {
    problem: &'a Problem,
    /// The paper's `progs`, with their losses as far as the sampler has asked for them.
    progs: Vec<Term>,
    losses: Vec<OnceLock<Result<Option<Vec<f32>>>>>,
    latest: Vec<Term>,
    /// Every program, the best on the dataset first, scored on `size` examples.
    seen: Vec<Candidate>,
    size: usize,
}

impl History<'_> {
    fn record(&mut self, programs: Vec<Term>, control: &Control) -> Result<()> {
        /// Below this many examples, scoring takes less time than waking a thread.
        const PARALLEL_FROM: usize = 20_000;
        if let Some(program) = programs.first().filter(|program| !self.progs.contains(program)) {
            self.progs.push(program.clone());
            self.losses.push(OnceLock::new());
        }
        let mut fresh: Vec<&Term> = Vec::new();
        for program in &programs {
            if !fresh.contains(&program) && self.seen.iter().all(|seen| seen.program != *program) {
                fresh.push(program);
            }
        }
        let dataset = self.problem.sample(None);
        let score = |index: usize| dataset.require(fresh[index]);
        let scores: Vec<_> = match self.size {
            ..PARALLEL_FROM => (0..fresh.len()).map(score).collect(),
            _ => parallel_map(control, fresh.len(), score),
        };
        for (program, score) in fresh.into_iter().zip(scores) {
            let score = score?;
            let rank = self.seen.iter().position(|seen| score.beats(&seen.score)).unwrap_or(self.seen.len());
            self.seen.insert(rank, Candidate { program: program.clone(), score });
        }
        self.latest = programs;
        Ok(())
    }

    /// Scores everything again if the sampler has added examples.
    fn catch_up(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.size, self.problem.size()) != self.size {
            let dataset = self.problem.sample(None);
            for candidate in &mut self.seen {
                candidate.score = dataset.require(&candidate.program)?;
            }
            self.seen.sort_by(|a, b| a.score.compare(&b.score));
            self.losses.fill(OnceLock::new());
        }
        Ok(())
    }
}

impl Explored for History<'_> {
    fn size(&self) -> usize {
        self.problem.size()
    }

    fn programs(&self) -> &[Term] {
        &self.progs
    }

    fn latest(&self) -> &[Term] {
        &self.latest
    }

    fn losses(&self, program: usize) -> Result<Option<&[f32]>> {
        let losses = self.losses[program].get_or_init(|| self.problem.losses(&self.progs[program]));
        losses.as_ref().map(Option::as_deref).map_err(Clone::clone)
    }

    fn risk(&self, program: usize, rows: Option<&[u32]>) -> Result<f64> {
        let program = &self.progs[program];
        match self.seen.iter().find(|seen| seen.program == *program) {
            Some(seen) if rows.is_none() && self.size == self.problem.size() => Ok(seen.score.risk.value),
            _ => Ok(self.problem.sample(rows).require(program)?.risk.value),
        }
    }
}
