//! What a domain promises, tried on the programs of a short genetic search.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use noisyn_core::{Domain, Grammar, Options, Problem, Stopping, Term, bail};

use super::SMALL;
use crate::{Choice, Engine, Method, Result, Search, Spec};

const EVALUATIONS: usize = 300;

/// A domain that is cross-examined on each program that it scores.
struct Examined {
    domain: Box<dyn Domain>,
    name: String,
    grammar: Arc<Grammar>,
    count: AtomicUsize,
}

impl Examined {
    /// The first promise that it breaks on a program.
    fn fault(&self, program: &Term, rows: Option<&[u32]>, risk: f64) -> noisyn_core::Result<Option<String>> {
        let is_bad = |value: f64| value.is_nan() || value < 0.0;
        let (again, whole) = (self.domain.risk(program, rows)?, self.domain.risk(program, None)?);
        let listed = self.domain.risk(program, Some(&Vec::from_iter(0..self.size() as u32)))?;
        let losses = self.domain.losses(program)?.unwrap_or_default();
        Ok(if is_bad(risk) {
            Some(format!("the risk {risk}, which must be 0 or more"))
        } else if again != risk {
            Some(format!("the risk {risk}, and then {again} on the same rows"))
        } else if (whole - listed).abs() > 1e-6 * whole {
            Some(format!("the risk {whole} on all rows, but {listed} when they are listed"))
        } else {
            losses
                .iter()
                .find(|&&loss| is_bad(loss.into()))
                .map(|loss| format!("the loss {loss}, which must be 0 or more"))
        })
    }
}

impl Domain for Examined {
    fn size(&self) -> usize {
        self.domain.size()
    }

    fn risk(&self, program: &Term, rows: Option<&[u32]>) -> noisyn_core::Result<f64> {
        let risk = self.domain.risk(program, rows)?;
        if let Some(fault) = self.fault(program, rows, risk)? {
            bail!("the domain `{}` gives `{}` {fault}", self.name, self.grammar.show(program));
        }
        self.count.fetch_add(1, Ordering::Relaxed);
        Ok(risk)
    }

    fn losses(&self, program: &Term) -> noisyn_core::Result<Option<Vec<f32>>> {
        self.domain.losses(program)
    }
}

impl Engine {
    /// Tests a domain with a spec that names it, or else on a small bit-vector grammar. Returns what was tried.
    pub(super) fn check_domain(&self, name: &str, spec: Option<&Spec>, search: &Search) -> Result<String> {
        let control = search.start();
        let small = Spec::parse("spec", &format!("{{ {SMALL}, domain: {name:?}, lambda: 0.001 }}"))?;
        let (synthesizer, domain) = match self.open_domain(spec.unwrap_or(&small), search.seed, &control) {
            Err(_) if spec.is_none() => return Ok("not run, as it needs a spec; give one with `--spec`".into()),
            opened => opened?,
        };
        let grammar = Arc::new(synthesizer.grammar.clone());
        let domain = Arc::new(Examined { domain, name: name.into(), grammar: grammar.clone(), count: 0.into() });
        let problem = Problem::in_domain(grammar, domain.clone(), &synthesizer.objective)?;
        let generator = Choice { name: "genetic".into(), options: Options::default().with("evaluations", EVALUATIONS) };
        let method = Method { generator: Some(generator), stopping: Stopping::Rounds(3), ..Method::of(&synthesizer) };
        self.solve(&problem, &method, search, &control)?;
        Ok(format!("scored {} programs", domain.count.load(Ordering::Relaxed)))
    }
}
