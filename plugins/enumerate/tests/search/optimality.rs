//! Whatever is reported as optimal, or as infeasible, is so. `NOISYN_CASES` sets the number of problems.

use noisyn_plugin::{Control, Limits, parallel_map};
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::helper::{rng, solve};
use crate::random::case;

#[test]
fn proofs_agree_with_brute_force() {
    let cases = std::env::var("NOISYN_CASES").map_or(1000, |count| count.parse().unwrap());
    let proofs =
        parallel_map(&Control::default(), cases, |seed| is_proved(seed as u64)).into_iter().filter(|&it| it).count();
    println!("{proofs} of {cases} problems were proved");
    assert!(proofs > cases / 2);
}

#[test]
fn a_bank_whose_sizes_lie_far_apart_stops_growing() {
    is_proved(65_523);
}

/// Checks the outcome of one random problem.
fn is_proved(seed: u64) -> bool {
    let rng = &mut rng(seed);
    let rows = rng.random_range(1..12);
    let case = case(rng, None, rows);
    let sampler = *[("focused", 64), ("hard", 1), ("representative", 2), ("growing", 3)].choose(rng).unwrap();
    let outcome = solve(
        &case.problem,
        sampler,
        *[1.0, 1.0, 3.0].choose(rng).unwrap(),
        Limits { threads: Some(1), ..Limits::default() },
    );
    let context = format!("seed {seed}, {sampler:?}\n{}", case.yaml);
    for candidate in &outcome.candidates {
        assert!(case.programs.contains(&candidate.program), "{} is outside the grammar: {context}", candidate.program);
        let fresh = case.problem.score(&candidate.program).unwrap();
        assert_eq!((candidate.score.risk, candidate.score.penalty), (fresh.risk, fresh.penalty), "{context}");
    }
    if outcome.proved {
        let (least, best) = (case.least(), outcome.best().unwrap_or_else(|| panic!("no program: {context}")));
        assert!(least.risk.over_bound || !least.beats(&best.score), "{least:?} beats {best:?}: {context}");
        assert_eq!(least.risk.over_bound, best.score.risk.over_bound, "{context}");
    }
    outcome.proved
}
