//! Theorems 2.2 and 2.5, and what the samplers promise, with brute force as the generator.

use noisyn_plugin::*;

use crate::helper::{REGISTRY, examples, rng, setup, synthesizer, term};
use crate::random::case;

/// One round: its sample, the cost on it of each earlier program, and the program that it gave.
struct Record {
    rows: usize,
    earlier: Vec<(Term, Score)>,
    program: Term,
}

/// gen(d) by its definition; or, if `in_turn`, each program in turn.
struct Recorder<'a> {
    programs: &'a [Term],
    in_turn: bool,
    rounds: Vec<Record>,
}

impl Generator for Recorder<'_> {
    fn generate(&mut self, round: Round) -> Result<Generated> {
        let score = |program: &Term| (program.clone(), round.judge.score(program).unwrap().unwrap());
        let program = match self.in_turn {
            true => self.programs[self.rounds.len() % self.programs.len()].clone(),
            false => self.programs.iter().map(score).min_by(|a, b| a.1.compare(&b.1)).unwrap().0,
        };
        let earlier = self.rounds.iter().map(|record| score(&record.program)).collect();
        self.rounds.push(Record { rows: round.rows.len(), earlier, program: program.clone() });
        Ok(Generated { programs: vec![program], ..Generated::default() })
    }
}

fn run(problem: &Problem, programs: &[Term], in_turn: bool, sampler: &str, size: usize) -> Vec<Record> {
    let options = Options::default().with("size", size).with("growth", 1);
    let mut sampler = REGISTRY.sampler(sampler, setup(problem, options)).unwrap();
    let mut recorder = Recorder { programs, in_turn, rounds: Vec::new() };
    synthesize(problem, &mut recorder, &mut *sampler, Stopping::Rounds(8), &Control::default()).unwrap();
    recorder.rounds
}

#[test]
fn theorem_2_2_a_program_that_the_hard_sampler_lets_repeat_is_the_best() {
    let mut repeats = 0;
    for seed in 0..150 {
        let bound = seed as usize % 4;
        let cost = format!("max_errors: {bound}\nlambda: 0.01\nregularizer: nodes");
        let case = case(&mut rng(seed), Some(if seed % 5 == 0 { "cost: sum(loss)\nlambda: 0.3" } else { &cost }), 24);
        let least = case.least();
        for (number, record) in run(&case.problem, &case.programs, false, "hard", 1).iter().enumerate() {
            for (program, on_sample) in &record.earlier {
                let on_all = case.problem.score(program).unwrap();
                assert!(on_sample.risk.over_bound || on_sample.risk == on_all.risk, "Definition 2.1, seed {seed}");
                if *program == record.program && !least.risk.over_bound {
                    assert!(!least.beats(&on_all), "seed {seed}");
                    repeats += 1;
                }
            }
            // K + 1 rows for each program, and one row of padding for each round.
            assert!(seed % 5 == 0 || record.rows <= number * (bound + 1) + number + 1, "seed {seed}");
        }
    }
    assert!(repeats > 100);
}

fn repr(problem: &Problem, record: &Record) -> f64 {
    let gap = |(program, score): &(Term, Score)| (problem.score(program).unwrap().cost() - score.cost()).abs();
    record.earlier.iter().map(gap).fold(0.0, f64::max)
}

#[test]
fn theorem_2_5_a_repeated_program_is_within_twice_repr_of_the_best_seen() {
    let mut repeats = 0;
    for seed in 0..150 {
        let case = case(&mut rng(seed), Some("cost: mean(loss)\nlambda: 0.02"), 40);
        for record in run(&case.problem, &case.programs, false, "representative", 2) {
            let cost = |program: &Term| case.problem.score(program).unwrap().cost();
            if record.earlier.iter().any(|(program, _)| *program == record.program) {
                let best = record.earlier.iter().map(|(program, _)| cost(program)).fold(f64::INFINITY, f64::min);
                assert!(cost(&record.program) <= best + 2.0 * repr(&case.problem, &record) + 1e-9, "seed {seed}");
                repeats += 1;
            }
        }
    }
    assert!(repeats > 100);
}

#[test]
fn the_representative_sampler_at_least_halves_the_repr_of_a_random_sample() {
    for loss in ["predicted != expected", "popcount(predicted ^ expected)"] {
        let (grammar, objective) = synthesizer(&format!(
            "version: 1\ninputs: {{x: u4, y: u4}}\noutput: u4\ngrammar: {{S: [x, y, S + S, S | S, S ^ S, S & S]}}\nloss: {loss}\nlambda: 0"
        ));
        let programs = ["x", "y", "x | y", "x ^ y", "x & y", "x + y"].map(|text| term(&grammar, text));
        let examples = examples(&grammar, &programs[5], 5000, 1000, &mut rng(1));
        let problem = Problem::new(grammar, examples, &objective).unwrap();
        let total = |sampler| {
            run(&problem, &programs, true, sampler, 50).iter().map(|record| repr(&problem, record)).sum::<f64>()
        };
        assert!(2.0 * total("representative") < total("growing"), "{loss}");
    }
}
