//! The choice of λ by cross-validation (section 5.1).

use crate::{Candidate, Control, Lambda, Objective, Outcome, Problem, Result, bail};

const FOLDS: usize = 4;
/// The values tried, as powers of 2 times the automatic λ.
const EXPONENTS: std::ops::RangeInclusive<i32> = -6..=6;

/// The λ whose programs do best on rows that they were not learned from. Of those that tie, the middle one.
///
/// `solve` runs Algorithm 1 once for each fold, at the least λ; each larger λ then picks from that run's candidates.
/// It leaves a fifth of the time for the final run.
pub fn cross_validate(
    problem: &Problem,
    control: &Control,
    mut solve: impl FnMut(&Problem, &Control) -> Result<Outcome>,
) -> Result<f64> {
    let Some(examples) = problem.examples().filter(|examples| examples.len() >= FOLDS) else {
        bail!("cross-validation needs at least {FOLDS} input/output examples; give lambda a number, or `auto`");
    };
    let lambdas: Vec<_> = EXPONENTS.map(|exponent| problem.lambda() * 2f64.powi(exponent)).collect();
    let objective = Objective { lambda: Lambda::Fixed(lambdas[0]), ..problem.objective.clone() };
    let mut risks = vec![0.0; lambdas.len()];
    for fold in 0..FOLDS {
        let (held_out, kept): (Vec<u32>, Vec<u32>) =
            (0..examples.len() as u32).partition(|&row| row as usize % FOLDS == fold);
        let training = Problem::new(problem.grammar().clone(), examples.gather(&kept), &objective)?;
        let outcome = solve(&training, &control.share(1.0 / (FOLDS + 1 - fold) as f64))?;
        let held_out = problem.sample(Some(&held_out));
        for (lambda, risk) in lambdas.iter().zip(&mut risks) {
            let cost =
                |candidate: &&Candidate| candidate.score.risk.value + candidate.score.penalty * lambda / lambdas[0];
            if let Some(chosen) = outcome.candidates.iter().min_by(|a, b| cost(a).total_cmp(&cost(b))) {
                *risk += held_out.require(&chosen.program)?.risk.value;
            }
        }
    }
    let least = risks.iter().copied().fold(f64::INFINITY, f64::min);
    let ties: Vec<_> = lambdas.iter().zip(&risks).filter(|(_, risk)| **risk <= least).collect();
    Ok(*ties[ties.len() / 2].0)
}
