//! Problems from YAML and a formula, and a way to solve them.

use std::sync::LazyLock;

use noisyn_plugin::*;
use noisyn_spec::Spec;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

pub static REGISTRY: LazyLock<Registry> = LazyLock::new(|| {
    let mut registry = Registry::default();
    registry.link(noisyn_bitsyn::noisyn_bitsyn_plugin).unwrap();
    registry.link(noisyn_samplers::noisyn_samplers_plugin).unwrap();
    registry.link(noisyn_enumerate::noisyn_enumerate_plugin).unwrap();
    registry
});

pub fn rng(seed: u64) -> SmallRng {
    SmallRng::seed_from_u64(seed)
}

pub fn synthesizer(yaml: &str) -> (Grammar, Objective) {
    let checked = Spec::parse("test", yaml).and_then(|spec| spec.check_alone(&*REGISTRY));
    let synthesizer = checked.unwrap_or_else(|error| panic!("{error}\n{yaml}"));
    (Grammar::clone(&synthesizer.grammar), synthesizer.objective)
}

pub fn term(grammar: &Grammar, text: &str) -> Term {
    noisyn_spec::expression(text, &grammar.inputs, Some(grammar.output()), &*REGISTRY).unwrap()
}

/// Examples of `truth` on random inputs, with the outputs of the first `wrong` rows replaced by random ones.
pub fn examples(grammar: &Grammar, truth: &Term, rows: usize, wrong: usize, rng: &mut SmallRng) -> Examples {
    let column = |(_, ty): &(String, Type)| Column::Words((0..rows).map(|_| rng.random::<u64>() & ty.mask()).collect());
    let inputs: Vec<_> = grammar.inputs.iter().map(column).collect();
    let mut outputs = truth.evaluate(&inputs.iter().map(Column::as_slice).collect::<Vec<_>>(), rows).unwrap();
    outputs.words_mut()[..wrong].iter_mut().for_each(|word| *word ^= rng.random_range(1..=truth.ty().mask()));
    Examples { inputs, outputs, ty: truth.ty(), tolerance: 0.0 }
}

pub fn setup(problem: &Problem, options: Options) -> Setup {
    problem.setup(options, 0, Limits::default())
}

/// Runs Algorithm 1 with `enumerate`, whose last step may have this effort.
pub fn solve(problem: &Problem, sampler: (&str, usize), effort: f64, limits: Limits) -> Outcome {
    let options = Options::default().with("effort", effort);
    let mut generator = REGISTRY.generator("enumerate", problem.setup(options, 0, limits)).unwrap();
    let mut sampler = REGISTRY.sampler(sampler.0, setup(problem, Options::default().with("size", sampler.1))).unwrap();
    synthesize(problem, &mut *generator, &mut *sampler, Stopping::Repeat, &Control::new(limits)).unwrap()
}
