//! Proofs by counterexample: the noise-free case of the hard sampler (section 2.4 of the paper).
//!
//! The dataset is every value of some variables. Each round's program is tested on made-up values and then given to
//! Z3, and a value on which it fails joins the sample.

#[cfg(feature = "z3")]
mod decide;
#[cfg(feature = "z3")]
mod linear;
mod violations;

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use foldhash::fast::FixedState;
use noisyn_core::{Column, Control, Examples, Explored, Grammar, Host, Lambda, Objective, Outcome, Problem};
use noisyn_core::{Laws, Node, NodeId, TermBuilder};
use noisyn_core::{Result, Sampler, Setup, Stopping, Term, Value, bail, synthesize};
use noisyn_plugin::Registry;
use noisyn_spec::{Constraints, Equation};

use self::violations::Violations;
use crate::probes::{self, Probes};
use crate::{Engine, Method, Search};

/// The made-up values that give the first sample, and those that a program must pass before Z3 sees it.
const FIRST_VALUES: usize = 128;
const TESTS: usize = 8192;
/// With variables of no more bits than this, every value is tested, which is a proof.
const EXHAUSTIVE_BITS: u32 = 16;
/// The failed tests that join the sample in one round.
const COUNTEREXAMPLES: usize = 4;

/// What is known of a program that no input was found to refute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// It is right on every input.
    Proved,
    /// It is right on this many edge and random inputs, but the proof ran out of time or memory.
    Tested(usize),
}

/// What a program must satisfy.
pub(crate) struct Goal<'a> {
    pub grammar: Arc<Grammar>,
    /// Points at which its value is given.
    pub examples: Examples,
    pub constraints: &'a Constraints,
    /// Its noise bound is taken to be 0.
    pub objective: Objective,
    /// Z3's steps for one proof.
    pub steps: Option<u32>,
    /// A program of this many nodes is of no use, so the search ends without proving it.
    pub smaller_than: usize,
}

impl Engine {
    /// Runs Algorithm 1 until a program passes. It is returned beside the outcome, in which others may cost less.
    pub(crate) fn prove(
        &self,
        goal: Goal,
        method: &Method,
        search: &Search,
        control: &Control,
    ) -> crate::Result<(Outcome, Option<(Term, Evidence)>)> {
        let Goal { grammar, examples, constraints, objective, steps, smaller_than } = goal;
        let probes = Probes::new(constraints.variables.iter().map(|variable| variable.1), &grammar, search.seed);
        let (problem, dataset, usual) = match &constraints.equations {
            Some(equations) => {
                let objective = Objective { max_errors: Some(0), ..objective };
                (Problem::new(grammar, examples, &objective)?, Dataset::Examples(equations), "enumerate")
            }
            None => {
                let domain = Arc::new(Violations::new(constraints.clone(), examples));
                // A violation must cost more than any program.
                let objective = Objective { lambda: Lambda::Fixed(1e-4), ..objective };
                (Problem::in_domain(grammar, domain.clone(), &objective)?, Dataset::Values(domain), "genetic")
            }
        };
        let (problem, memory) = (problem.open(), control.limits().memory);
        let (name, options) =
            method.generator.clone().map_or((usual.into(), Default::default()), |it| (it.name, it.options));
        let setup = Setup { programs: method.programs, ..problem.setup(options, search.seed, control.limits()) };
        let mut generator = self.registry().generator(&name, setup)?;
        let names = problem.grammar().inputs.iter().map(|(name, _)| name.clone()).collect();
        let mut sampler = Refuter {
            registry: self.registry(),
            problem: &problem,
            dataset,
            constraints,
            probes,
            tests: None,
            steps,
            smaller_than,
            memory,
            passed: None,
        };
        // A generator that only approximates may yet find what it missed in an earlier round.
        let stopping = if constraints.equations.is_some() { Stopping::Repeat } else { Stopping::Time };
        let outcome = synthesize(&problem, &mut *generator, &mut sampler, stopping, &search.naming(control, names))?;
        let outcome =
            if is_impossible(&problem) { Outcome { candidates: Vec::new(), proved: true, ..outcome } } else { outcome };
        Ok((outcome, sampler.passed))
    }
}

/// Where values of the variables go.
enum Dataset<'a> {
    /// Equations turn them into input/output examples, which the fast generators need.
    Examples(&'a [Equation]),
    Values(Arc<Violations>),
}

/// The sampler that looks for counterexamples.
struct Refuter<'a> {
    registry: &'a Registry,
    problem: &'a Problem,
    dataset: Dataset<'a>,
    constraints: &'a Constraints,
    probes: Probes,
    /// Columns of values, their length, and whether they are all that there are.
    tests: Option<(Vec<Column>, usize, bool)>,
    steps: Option<u32>,
    smaller_than: usize,
    memory: usize,
    passed: Option<(Term, Evidence)>,
}

impl Sampler for Refuter<'_> {
    fn sample(&mut self, explored: &dyn Explored, size: usize, host: &dyn Host) -> Result<Option<Vec<u32>>> {
        if size == 1 && explored.programs().is_empty() {
            let values = self.probes.draw(FIRST_VALUES);
            self.add(&values, FIRST_VALUES)?;
        } else if let Some(program) = explored.latest().first()
            && self.problem.score(program)?.risk.value == 0.0
        {
            if program.size() >= self.smaller_than {
                return Ok(None);
            }
            match self.refute(program, host)? {
                Ok((values, count)) => self.add(&values, count)?,
                Err(evidence) => {
                    self.passed = Some((program.clone(), evidence));
                    return Ok(None);
                }
            }
        }
        Ok((!is_impossible(self.problem)).then(|| (0..self.problem.size() as u32).collect()))
    }
}

impl Refuter<'_> {
    /// Columns of values on which the program fails, with their length; or else what shows that it does not.
    fn refute(&mut self, program: &Term, host: &dyn Host) -> Result<Result<(Vec<Column>, usize), Evidence>> {
        let mut builder = TermBuilder::default();
        if self
            .constraints
            .reference()
            .is_some_and(|it| canonical(&mut builder, &it) == canonical(&mut builder, program))
        {
            return Ok(Err(Evidence::Proved));
        }
        let violation = self.constraints.violation(program);
        let (tests, count, is_exhaustive) = self.tests.get_or_insert_with(|| match self.probes.all(EXHAUSTIVE_BITS) {
            Some((all, count)) => (all, count, true),
            None => (self.probes.draw(TESTS), TESTS, false),
        });
        let fails = violation.evaluate(&probes::slices(tests), *count)?;
        let failed = (0..*count as u32).filter(|&row| fails.as_slice().words()[row as usize] == 1);
        let failed: Vec<_> = failed.take(COUNTEREXAMPLES).collect();
        if !failed.is_empty() {
            return Ok(Ok((tests.iter().map(|column| column.as_slice().gather(&failed)).collect(), failed.len())));
        } else if *is_exhaustive {
            return Ok(Err(Evidence::Proved));
        }
        host.note(&format!("proving {}", self.problem.grammar().show(program)));
        let column = |(value, ty): (&Value, &_)| Column::from_values(*ty, [value]);
        Ok(self
            .ask_z3(&violation, host)?
            .map(|values| (values.iter().zip(self.probes.types()).map(column).collect(), 1)))
    }

    #[cfg(feature = "z3")]
    fn ask_z3(&self, violation: &Term, host: &dyn Host) -> Result<Result<Vec<Value>, Evidence>> {
        use noisyn_z3::{Answer, Budget};
        let tests = self.tests.as_ref().map_or((&[][..], 0), |(columns, count, _)| (&columns[..], *count));
        let (registry, budget) = (self.registry, Budget { steps: self.steps, memory: self.memory });
        Ok(match (decide::Decider { registry, types: self.probes.types(), tests, budget, host }).decide(violation)? {
            Answer::Sat(values) => Ok(values),
            Answer::Unsat => Err(Evidence::Proved),
            Answer::Unknown | Answer::OutOfMemory => Err(Evidence::Tested(TESTS)),
        })
    }

    #[cfg(not(feature = "z3"))]
    fn ask_z3(&self, _: &Term, _: &dyn Host) -> Result<Result<Vec<Value>, Evidence>> {
        let _ = (self.registry, self.steps, self.memory);
        bail!("a proof needs Z3, and this build of noisyn leaves out the feature `z3`")
    }

    fn add(&self, values: &[Column], count: usize) -> Result<()> {
        let equations = match &self.dataset {
            Dataset::Examples(equations) => equations,
            Dataset::Values(domain) => {
                domain.add(values, count);
                return Ok(());
            }
        };
        let evaluate = |term: &Term| term.evaluate(&probes::slices(values), count);
        for Equation { guard, arguments, result } in *equations {
            let (holds, outputs) = (evaluate(guard)?, evaluate(result)?);
            let inputs = arguments.iter().map(evaluate).collect::<Result<Vec<_>>>()?;
            let types: Vec<_> = arguments.iter().map(Term::ty).collect();
            for row in (0..count).filter(|&row| holds.as_slice().words()[row] == 1) {
                let (inputs, output) = (probes::row(&inputs, &types, row), outputs.as_slice().value(row, result.ty()));
                if inputs.contains(&Value::Undefined) || output == Value::Undefined {
                    bail!("a constraint overflows or divides by zero for some values; exclude them with `assume`");
                }
                self.problem.add(&inputs, &output)?;
            }
        }
        Ok(())
    }
}

/// Adds a term with its definitions written out and its commutative operands in one order, so that terms which differ
/// in no more than that are one node.
fn canonical(builder: &mut TermBuilder, term: &Term) -> NodeId {
    let ids = term.inlined().fold(|node, operands: &[&NodeId]| {
        let Node::Apply(op, _) = node else { return builder.add(node.clone()) };
        let mut operands: Vec<_> = operands.iter().map(|&&id| id).collect();
        if op.laws.contains(Laws::COMMUTATIVE) {
            operands.sort_unstable();
        }
        builder.apply(op, &operands)
    });
    ids[ids.len() - 1]
}

/// Whether the equations have asked for two values at one point.
fn is_impossible(problem: &Problem) -> bool {
    problem.examples().is_some_and(|examples| is_contradictory(&examples))
}

/// Whether two examples have the same inputs and different outputs.
pub(crate) fn is_contradictory(examples: &Examples) -> bool {
    let (inputs, outputs) = (examples.input_slices(), examples.outputs.as_slice());
    let hash = |row: usize| {
        let mut hasher = FixedState::default().build_hasher();
        inputs.iter().for_each(|column| column.range(row..row + 1).hash(&mut hasher));
        hasher.finish()
    };
    let mut seen = HashMap::with_capacity_and_hasher(examples.len(), FixedState::default());
    (0..examples.len()).any(|row| {
        let first = *seen.entry(hash(row)).or_insert(row);
        !outputs.same(row, outputs, first) && inputs.iter().all(|column| column.same(row, *column, first))
    })
}
