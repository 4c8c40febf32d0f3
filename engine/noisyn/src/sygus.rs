//! A solver for SyGuS files.

use std::fmt;
use std::sync::Arc;

use noisyn_core::{Control, Doubt, Objective, Outcome, Problem, Stop, Term};
use noisyn_spec::{Constraints, Task};

use crate::prove::{Goal, is_contradictory};
use crate::{Engine, Error, Evidence, Method, Result, Search};

/// Z3's steps for a proof when there is a reference to fall back on: some seconds.
const PATIENT_STEPS: u32 = 15_000_000;

/// The options of [`Engine::sygus`].
#[derive(Clone, Default)]
pub struct Sygus {
    /// Whether some of the examples may be wrong. Otherwise every constraint is hard.
    pub noisy: bool,
    /// The generator's name.
    pub generator: Option<String>,
    /// Limits, seed, progress and cancelling.
    pub search: Search,
}

/// A solver's response. It displays as the SyGuS standard has it.
#[derive(Clone, Debug, PartialEq)]
pub enum Solution {
    /// A function of the file's grammar.
    Found {
        /// Its `define-fun`.
        definition: String,
        /// Its body.
        term: Term,
        /// The examples that it gets wrong, counted from 0. There are none unless they are taken to be noisy.
        outliers: Vec<usize>,
        /// The search gave nothing that could be proved, and this is the file's own reference function.
        is_reference: bool,
    },
    /// It is proved that the grammar has no such function.
    Infeasible,
    /// None was found, for this reason.
    Fail(String),
}

impl fmt::Display for Solution {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Found { definition, .. } => writeln!(f, "(\n{definition}\n)"),
            Self::Infeasible => writeln!(f, "infeasible"),
            Self::Fail(_) => writeln!(f, "fail"),
        }
    }
}

impl Engine {
    /// Solves the text of a SyGuS file, which messages call `origin`. Constraints with variables are proved.
    pub fn sygus(&self, origin: &str, source: &str, options: &Sygus) -> Result<Solution> {
        let (search, control) = (&options.search, options.search.start());
        let task = Task::parse(origin, source, self.registry())?;
        let method = Method::default().choosing(options.generator.as_deref(), None);
        match &task.constraints {
            Some(_) if options.noisy => {
                Err(Error::usage("`--noisy` is for files of examples, and this one has other constraints")
                    .in_file(origin))
            }
            _ if !options.noisy && is_contradictory(&task.examples) => Ok(Solution::Infeasible),
            // A small program is worth a longer search here, since it is also quicker to prove.
            Some(constraints) => self.satisfy(&task, constraints, &Method { programs: 1, ..method }, search, &control),
            None => {
                let objective = Objective { max_errors: (!options.noisy).then_some(0), ..Objective::default() };
                let problem = Problem::new(task.grammar.clone(), task.examples.clone(), &objective)?;
                let outcome = self.solve(&problem, &method, search, &control)?;
                match outcome.best() {
                    Some(best) if best.score.risk.errors == 0 => found(&task, &best.program, Vec::new(), false),
                    Some(best) if options.noisy && best.score.doubt != Some(Doubt::PoorFit) => {
                        let outliers = problem.outliers(&best.program)?.into_iter().map(|row| row as usize);
                        found(&task, &best.program, outliers.collect(), false)
                    }
                    _ if outcome.proved && options.noisy => {
                        Ok(Solution::Fail("no program explains the examples".into()))
                    }
                    _ => Ok(unsolved(&outcome)),
                }
            }
        }
    }

    fn satisfy(
        &self,
        task: &Task,
        constraints: &Constraints,
        method: &Method,
        search: &Search,
        control: &Control,
    ) -> Result<Solution> {
        let reference =
            constraints.reference().filter(|term| task.examples.is_empty() && task.grammar.derive(term).is_some());
        let goal = Goal {
            grammar: Arc::new(task.grammar.clone()),
            examples: task.examples.clone(),
            objective: Objective::default(),
            steps: reference.as_ref().map(|_| PATIENT_STEPS),
            smaller_than: usize::MAX,
            constraints,
        };
        match (self.prove(goal, method, search, control)?, reference) {
            ((_, Some((program, Evidence::Proved))), _) => found(task, &program, Vec::new(), false),
            (_, Some(reference)) => found(task, &reference, Vec::new(), true),
            ((_, Some((program, Evidence::Tested(tests)))), None) => {
                Ok(Solution::Fail(format!("{} passed {tests} tests, but was not proved", task.answer(&program)?)))
            }
            ((outcome, None), None) if constraints.equations.is_some() => Ok(unsolved(&outcome)),
            ((outcome, None), None) => Ok(unsolved(&Outcome { proved: false, ..outcome })),
        }
    }
}

fn found(task: &Task, program: &Term, outliers: Vec<usize>, is_reference: bool) -> Result<Solution> {
    Ok(Solution::Found { definition: task.answer(program)?, term: program.clone(), outliers, is_reference })
}

/// The response when no program has met the hard constraints.
fn unsolved(outcome: &Outcome) -> Solution {
    let why = match outcome.stop {
        _ if outcome.proved && outcome.best().is_none_or(|best| best.score.risk.over_bound) => {
            return Solution::Infeasible;
        }
        Stop::Interrupted(noisyn_core::Interrupt::Timeout) => "the time ran out",
        Stop::Interrupted(noisyn_core::Interrupt::Cancelled) => "the search was interrupted",
        Stop::Memory => "the memory ran out",
        Stop::Found | Stop::WholeDataset | Stop::Rounds | Stop::Effort => {
            "the search ended without a program that fits"
        }
    };
    Solution::Fail(why.into())
}
