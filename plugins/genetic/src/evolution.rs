//! The population, and how it changes from one generation to the next.

use std::hash::BuildHasher;

use foldhash::HashSet;
use foldhash::quality::FixedState;
use noisyn_plugin::{Generated, Generator, Result, Round, Score, Setup, Term, bail, parallel_map};
use rand::{RngExt, SeedableRng};

use crate::Random;
use crate::genome::{Breeder, Genome, Space};

/// How often a birth is tried again when it gives a program that has been scored before.
const ATTEMPTS: usize = 6;
/// About what remembering one scored program takes, while its table grows.
const BYTES_PER_MEMORY: usize = 32;

#[derive(Clone)]
struct Individual {
    genome: Genome,
    program: Term,
    score: Score,
}

/// The genetic generator. Its population lives on from round to round.
///
/// | Option | Default | Meaning |
/// |---|---|---|
/// | `evaluations` | by the sample's size | Programs tried in a round |
/// | `population` | 64 | Programs kept, and tried in a generation |
/// | `patience` | 60 | Generations without progress before it starts afresh |
/// | `rules` | 48 | The most rules that a program may use, beyond those of the smallest one |
/// | `results` | 8 | The most programs returned from a round |
pub struct Genetic {
    space: Space,
    random: Random,
    evaluations: Option<usize>,
    size: usize,
    patience: usize,
    most_genes: usize,
    results: usize,
    most_remembered: usize,
    survivors: Vec<Genome>,
}

impl Genetic {
    /// A generator for the setup's grammar, with its options and seed.
    pub fn new(setup: &Setup) -> Result<Self> {
        setup.options.allow(&["evaluations", "population", "patience", "rules", "results"])?;
        let option = |name| match setup.options.get::<u32>(name)? {
            Some(0) => bail!("the option `{name}` must be at least 1"),
            Some(65_537..) if name != "evaluations" => bail!("the option `{name}` can be at most 65536"),
            number => Result::<_>::Ok(number.map(|number| number as usize)),
        };
        let space = Space::new(setup.grammar.clone());
        if space.least() > 1 << 16 {
            bail!("the grammar has no program of fewer than 65536 rules");
        }
        Ok(Self {
            random: Random::seed_from_u64(setup.seed),
            evaluations: option("evaluations")?,
            size: option("population")?.unwrap_or(64),
            patience: option("patience")?.unwrap_or(60),
            most_genes: space.least() + option("rules")?.unwrap_or(48),
            results: option("results")?.unwrap_or(8),
            most_remembered: setup.memory / BYTES_PER_MEMORY,
            survivors: Vec::new(),
            space,
        })
    }

    /// Scores a derivation, unless it has more nodes than the grammar allows.
    fn judge(genome: Genome, program: Term, round: Round) -> Result<Option<Individual>> {
        Ok(round.judge.score(&program)?.map(|score| Individual { genome, program, score }))
    }

    /// One generation's new programs. Each birth has its own seed, so threads do not change the result.
    fn breed(&mut self, parents: &[Individual], tried: &HashSet<u64>, round: Round) -> Result<Vec<Individual>> {
        let seeds: Vec<u64> = (0..self.size).map(|_| self.random.random()).collect();
        let birth = |index: usize| {
            // However late it is, a round needs one program.
            if (index > 0 || !parents.is_empty()) && round.host.should_stop() {
                return Ok(None);
            }
            let random = Random::seed_from_u64(seeds[index]);
            let mut breeder = Breeder { space: &self.space, examples: round.examples, random };
            for _ in 0..ATTEMPTS {
                let genome = if parents.is_empty() || breeder.random.random_ratio(1, 12) {
                    breeder.founder()
                } else {
                    // The parents are sorted, so this is a tournament of three.
                    let winner = (0..3).map(|_| breeder.random.random_range(0..parents.len())).min().unwrap_or(0);
                    let mate = breeder.random.random_range(0..parents.len());
                    breeder.child(&parents[winner].genome, &parents[mate].genome)
                };
                let program = self.space.term(&genome);
                if genome.len() <= self.most_genes && !tried.contains(&fingerprint(&program)) {
                    return Self::judge(genome, program, round);
                }
            }
            Ok(None)
        };
        parallel_map(round.host, self.size, birth).into_iter().filter_map(Result::transpose).collect()
    }

    /// Keeps the best programs. Of those with one risk, which mostly behave alike, only the best stays ahead of the
    /// rest; else a winner's padded copies would crowd out everything that differs.
    fn select(&self, population: &mut Vec<Individual>) {
        population.sort_by(|a, b| a.score.compare(&b.score));
        let mut risks = HashSet::default();
        let mut programs = HashSet::default();
        population.retain(|individual| programs.insert(fingerprint(&individual.program)));
        let (mut kept, alike): (Vec<_>, Vec<_>) =
            population.drain(..).partition(|individual| risks.insert(individual.score.risk.value.to_bits()));
        kept.extend(alike);
        kept.truncate(self.size);
        *population = kept;
    }
}

fn fingerprint(program: &Term) -> u64 {
    FixedState::default().hash_one(program)
}

/// Adds a program to the front of size against errors, best first. Returns whether it is the best so far.
fn admit(front: &mut Vec<Individual>, new: &Individual) -> bool {
    let covers = |a: &Individual, b: &Individual| {
        !b.score.beats(&a.score) && a.score.risk.errors <= b.score.risk.errors && a.genome.len() <= b.genome.len()
    };
    if front.iter().any(|old| covers(old, new)) {
        return false;
    }
    let rank = front.iter().position(|old| new.score.beats(&old.score)).unwrap_or(front.len());
    front.insert(rank, new.clone());
    front.retain(|old| old.program == new.program || !covers(new, old));
    rank == 0
}

impl Generator for Genetic {
    fn generate(&mut self, round: Round) -> Result<Generated> {
        let by_default = (40_000_000 / round.rows.len().max(1)).clamp(5_000, 150_000);
        let generations = self.evaluations.unwrap_or(by_default).div_ceil(self.size);
        let survivors = std::mem::take(&mut self.survivors);
        let rescore = |index: usize| match index > 0 && round.host.should_stop() {
            true => Ok(None),
            false => Self::judge(survivors[index].clone(), self.space.term(&survivors[index]), round),
        };
        let rescored = parallel_map(round.host, survivors.len(), rescore).into_iter().filter_map(Result::transpose);
        let mut newcomers = rescored.collect::<Result<Vec<_>>>()?;

        let (mut population, mut front, mut tried) = (Vec::<Individual>::new(), Vec::new(), HashSet::default());
        let (mut record, mut stalled, mut unbeaten) = (f64::INFINITY, 0, 0);
        for generation in 0.. {
            for individual in &newcomers {
                tried.insert(fingerprint(&individual.program));
                unbeaten *= usize::from(!admit(&mut front, individual));
            }
            population.append(&mut newcomers);
            self.select(&mut population);
            let is_flawless = front.first().is_some_and(|best| best.score.risk.value == 0.0);
            let is_late = !front.is_empty() && round.host.should_stop();
            if generation == generations || is_late || (is_flawless && unbeaten >= self.patience) {
                break;
            }
            // Polishing the last digits of a wrong program is no progress.
            match population.first().map(|best| best.score.cost()) {
                Some(cost) if cost < record * (1.0 - 1e-3) => (record, stalled) = (cost, 0),
                _ if stalled >= self.patience => {
                    (record, stalled) = (f64::INFINITY, 0);
                    population.clear();
                    tried.clear();
                }
                _ => stalled += 1,
            }
            if tried.len() > self.most_remembered {
                tried.clear();
            }
            unbeaten += 1;
            newcomers = self.breed(&population, &tried, round)?;
        }

        population.extend(front.first().cloned());
        self.select(&mut population);
        self.survivors = population.into_iter().map(|individual| individual.genome).collect();
        let programs = front.into_iter().take(self.results).map(|individual| individual.program).collect();
        Ok(Generated { programs, ..Generated::default() })
    }
}
