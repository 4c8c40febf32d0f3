//! Whatever is reported as optimal, or as infeasible, is so. `NOISYN_CASES` sets the number of problems.

use noisyn_plugin::Limits;
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::helper::{rng, solve};
use crate::random::case;

#[test]
fn proofs_agree_with_brute_force() {
    let cases = std::env::var("NOISYN_CASES").map_or(600, |count| count.parse().unwrap());
    let mut proofs = 0;
    for seed in 0..cases {
        let rng = &mut rng(seed);
        let rows = rng.random_range(1..12);
        let case = case(rng, None, rows);
        let sampler = *[("focused", 64), ("hard", 1), ("representative", 2), ("growing", 3)].choose(rng).unwrap();
        let outcome = solve(&case.problem, sampler, 20.0, Limits { threads: Some(1), ..Limits::default() });
        let context = format!("seed {seed}, {sampler:?}\n{}", case.yaml);
        for candidate in &outcome.candidates {
            assert!(
                case.programs.contains(&candidate.program),
                "{} is outside the grammar: {context}",
                candidate.program
            );
            assert_eq!(candidate.score, case.problem.score(&candidate.program).unwrap(), "{context}");
        }
        if outcome.proved {
            let (least, best) = (case.least(), outcome.best().unwrap_or_else(|| panic!("no program: {context}")));
            assert!(least.risk.over_bound || !least.beats(&best.score), "{least:?} beats {best:?}: {context}");
            proofs += 1;
        }
    }
    assert!(proofs > cases / 2, "only {proofs} of {cases} were proved");
}
