//! Specs whose data and cost come from a plugin's domain.

use std::sync::Arc;
use std::time::Duration;

use noisyn_core::{Control, Domain, Growth, Problem, Setup, Shape};
use noisyn_spec::{Spec, Synthesizer};
use serde::Serialize;

use crate::{Engine, Error, Method, Result, Search};

const USUAL_TIMEOUT: Duration = Duration::from_secs(10);

/// The result of [`Engine::solve_domain`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Solved {
    /// The best program, in infix.
    pub program: String,
    /// Its number of nodes.
    pub size: usize,
    /// r(d, p), as the domain gives it.
    pub risk: f64,
    /// r(d, p) + λ Ω(p).
    pub cost: f64,
    /// Whether it is proved that no program costs less.
    pub optimal: bool,
}

impl Engine {
    /// Runs a spec that names a domain, by default for up to 10 seconds. The domain brings the data and the cost.
    pub fn solve_domain(&self, spec: &Spec, search: &Search) -> Result<Solved> {
        let control = Search { timeout: search.timeout.or(Some(USUAL_TIMEOUT)), ..search.clone() }.start();
        let (synthesizer, domain) = self.open_domain(spec, search.seed, &control)?;
        let problem = Problem::in_domain(Arc::new(synthesizer.grammar.clone()), domain.into(), &synthesizer.objective)?;
        // `enumerate` needs outputs to aim at, and a domain has only a cost.
        let usual = synthesizer.generator.is_none().then_some("genetic");
        let outcome = self.solve(&problem, &Method::of(&synthesizer).choosing(usual, None), search, &control)?;
        let best = outcome.best().ok_or_else(|| noisyn_core::Error::new("the generator found no program"))?;
        let (program, size) = (synthesizer.grammar.show(&best.program), best.program.size());
        Ok(Solved { program, size, risk: best.score.risk.value, cost: best.score.cost(), optimal: outcome.proved })
    }

    /// Checks a spec, and makes the domain that it names.
    pub(crate) fn open_domain(
        &self,
        spec: &Spec,
        seed: u64,
        control: &Control,
    ) -> Result<(Synthesizer, Box<dyn Domain>)> {
        let synthesizer = spec.check_alone(self.registry())?;
        let Some(choice) = &synthesizer.domain else {
            return Err(Error::usage(format!("the spec {} names no domain; `learn` gives it a table", spec.origin())));
        };
        let setup = Setup {
            grammar: Arc::new(synthesizer.grammar.clone()),
            shape: Shape {
                max_errors: None,
                growth: Growth::Arbitrary,
                description: false,
                custom_loss: true,
                by_instructions: false,
            },
            unlabelled: Arc::default(),
            options: choice.options.clone(),
            seed,
            memory: control.limits().memory,
            programs: 1,
        };
        let domain = self.registry().domain(&choice.name, setup);
        Ok((synthesizer, domain.map_err(|error| spec.error_at("domain", &error.to_string()))?))
    }
}

impl AsMut<Search> for Search {
    fn as_mut(&mut self) -> &mut Search {
        self
    }
}
