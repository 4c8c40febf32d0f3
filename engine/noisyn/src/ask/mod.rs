//! Learning by asking (section 4.2 of the paper): the examples come from a person or a program, on demand.

mod command;
mod journal;
mod questions;
mod rivals;
mod table;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use noisyn_core::{
    Generated, Generator, Interrupt, Objective, Problem, Round, Setup, Stop, Stopping, Type, synthesize,
};
use noisyn_spec::{Inputs, Spec};
use noisyn_table::{Cells, Place, Table};

#[cfg(feature = "cli")]
pub(crate) use self::command::Lines;
pub use self::command::OracleCommand;
use self::questions::{Interview, Questions};
use crate::learn::{Attempt, Plan};
use crate::notation::Typing;
use crate::{Engine, Error, Field, Learn, Method, Report, Result, Search};

/// The time for each search between two questions, unless the user gives one.
const USUAL_TIMEOUT: Duration = Duration::from_secs(10);
/// Whoever allows this many confirmations has answers to spare. More of them are then asked for after a search of this
/// effort, in milliseconds, before a long one.
const CHEAP_FROM: usize = 100;
const QUICK_EFFORT: u32 = 5;

/// What an oracle is asked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Question<'a> {
    /// The number that its answer will have, from 1.
    pub number: usize,
    /// Each input, with its cell.
    pub inputs: Vec<(&'a Field, String)>,
    /// What is asked for. The answer must be a cell that it can [parse](Field::parse).
    pub output: &'a Field,
    /// The row, if the question is about a table.
    pub place: Option<Place>,
}

/// What an oracle says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    /// The output, as a cell would hold it.
    Answer(String),
    /// It cannot answer this question.
    Skip,
    /// It will answer no more.
    Stop,
}

/// The source of answers, some of which may be wrong.
pub trait Oracle: Send {
    /// Replies to one question. An error ends the run, and the answers so far stay saved.
    fn reply(&mut self, question: &Question) -> Result<Reply>;
}

impl<F: FnMut(&Question) -> Result<Reply> + Send> Oracle for F {
    fn reply(&mut self, question: &Question) -> Result<Reply> {
        self(question)
    }
}

/// The options of [`Engine::ask`] and [`Engine::ask_table`].
#[derive(Clone)]
pub struct Ask {
    /// As for learning. `max_errors` is K, the most answers that may be wrong, and `inputs` names the inputs of a spec
    /// that leaves them open. The time limit is for each search between two questions.
    pub learn: Learn,
    /// The type of the inputs and the output where the spec leaves it open; `u32` by default.
    pub ty: Option<Type>,
    /// A JSON Lines file that gets each answer as it comes. The run goes on from those that it already has.
    pub answers: Option<PathBuf>,
    /// The further answers that a program must predict, once it has no rival, before it is accepted.
    pub confirmations: usize,
    /// The most questions to put.
    pub max_questions: usize,
}

impl Default for Ask {
    fn default() -> Self {
        Self { learn: Learn::default(), ty: None, answers: None, confirmations: 12, max_questions: 1000 }
    }
}

impl Engine {
    /// Learns a function by asking for its value on inputs where the rival programs disagree.
    ///
    /// The rows of the report are the answers in order, and its outliers are those that were wrong.
    pub fn ask(&self, options: &Ask, oracle: &mut dyn Oracle) -> Result<Report> {
        let Learn { search, generator, .. } = &options.learn;
        let spec = options.learn.spec.clone().map_or_else(|| self.spec("bitsyn"), Ok)?;
        let (signature, output) = signature(&spec, options)?;
        let synthesizer = spec.check(&signature, output.ty, self.registry())?;
        let choice = Method::of(&synthesizer).choosing(generator.as_deref(), None).generator;
        let (name, settings) = choice.map_or(("enumerate".into(), Default::default()), |it| (it.name, it.options));
        let (grammar, written) = (Arc::new(synthesizer.grammar), synthesizer.objective);
        let bound = options.learn.max_errors.or(written.max_errors).unwrap_or(0);
        let lambda = options.learn.lambda.unwrap_or(written.lambda);
        let objective = Objective { max_errors: Some(bound), lambda, ..written };

        let inputs: Vec<_> = signature.iter().map(|(name, ty)| Field::new(name, *ty)).collect();
        let mut interview = Interview::new(&grammar, inputs.clone(), output.clone(), options, oracle)?;
        let control = Search { timeout: None, ..search.clone() }.start();
        let pose = |interview: &Interview| {
            let examples = interview.examples(&signature, spec.tolerance().unwrap_or(0.0))?;
            Ok::<_, Error>(Problem::new(grammar.clone(), examples, &objective)?.open())
        };
        // The generator is made before anyone is asked, since it may lack something that it needs.
        // It need not prove a program optimal: the next answer may well refute it.
        let setup = Setup { programs: 0, ..pose(&interview)?.setup(settings, search.seed, control.limits()) };
        let timed = Search { timeout: search.timeout.or(Some(USUAL_TIMEOUT)), ..search.clone() };
        self.registry().generator(&name, setup.clone())?;
        let may_hurry = name == "enumerate" && setup.options.0.is_empty() && options.confirmations >= CHEAP_FROM;
        let mut generator =
            Fresh { engine: self, name, setup, search: timed, may_hurry, has_failed: false, ran_out: false };

        // With fewer than 2K + 1 answers, the wrong ones could be the majority.
        interview.open(bound.saturating_mul(2).saturating_add(3))?;
        let problem = pose(&interview)?;
        let mut sampler = Questions::new(&problem, &mut interview, bound, options.confirmations);
        let control = search.naming(&control, signature.iter().map(|input| input.0.clone()).collect());
        let outcome = synthesize(&problem, &mut generator, &mut sampler, Stopping::Time, &control);
        let is_confirmed = sampler.is_confirmed;
        let mut outcome = outcome.map_err(|error| interview.failure.take().unwrap_or(error.into()))?;
        if generator.ran_out && outcome.stop == Stop::Found {
            outcome.stop = Stop::Interrupted(Interrupt::Timeout);
        }

        let names = inputs.iter().chain([&output]).map(|field| field.name.clone());
        let cells = |column: usize| interview.answers.iter().map(|answer| &answer.cells[column]).collect::<Cells>();
        let table = Table::from_columns(names.enumerate().map(|(column, name)| (name, cells(column))))?;
        let is_early = !is_confirmed && outcome.best().is_some_and(|best| !best.score.risk.over_bound);
        let notes =
            Vec::from_iter(is_early.then(|| "The questions ended before the program was confirmed.".to_owned()));
        let plan = Plan {
            tolerance: spec.tolerance().unwrap_or(0.0),
            target: (inputs.len(), output),
            inputs: inputs.into_iter().enumerate().collect(),
            spec,
            notes,
        };
        let attempt = Attempt { plan, problem, outcome, loss: objective.loss };
        Report::new(&attempt, &Typing::new(&table, options.learn.conventions), &options.learn)
    }
}

/// The inputs and the output, with the types that the spec or the options give them.
fn signature(spec: &Spec, options: &Ask) -> Result<(Vec<(String, Type)>, Field)> {
    let open = options.ty.unwrap_or(spec.output().or(Type::bits(32)));
    let inputs: Vec<_> = match (spec.inputs(), &options.learn.inputs) {
        (Inputs::Named(_), Some(_)) => return Err(Error::usage("the spec names its inputs; leave out `--inputs`")),
        (Inputs::Named(named), None) => named.iter().map(|(name, kind)| (name.clone(), kind.or(open))).collect(),
        (Inputs::Columns(kind), None) => vec![("x".to_owned(), kind.or(open))],
        (Inputs::Columns(kind), Some(names)) => {
            names.iter().map(|name| (name.trim().to_owned(), kind.or(open))).collect()
        }
    };
    let output = Field::new(options.learn.target.as_deref().unwrap_or("output"), spec.output().or(open));
    let names: Vec<_> = inputs.iter().map(|input| &input.0).chain([&output.name]).collect();
    if let Some((_, name)) = names.iter().enumerate().find(|(at, name)| name.is_empty() || names[..*at].contains(name))
    {
        return Err(Error::usage(format!("the inputs and the output need names of their own, but one is `{name}`")));
    } else if inputs.is_empty() || output.ty == Type::Opaque {
        return Err(Error::usage("this spec has no inputs and output to ask about"));
    }
    Ok((inputs, output))
}

/// A generator that starts anew in each round. What it kept from so few answers would mislead it, and the time that
/// answers take must not count against its limit.
struct Fresh<'a> {
    engine: &'a Engine,
    name: String,
    setup: Setup,
    search: Search,
    may_hurry: bool,
    /// The last round gave no program within the bound.
    has_failed: bool,
    ran_out: bool,
}

impl Generator for Fresh<'_> {
    fn generate(&mut self, round: Round) -> noisyn_core::Result<Generated> {
        let (control, mut setup) = (self.search.start(), self.setup.clone());
        self.setup.seed = setup.seed.wrapping_add(1);
        if self.may_hurry && !self.has_failed {
            setup.options = setup.options.with("effort", QUICK_EFFORT);
        }
        let generated =
            self.engine.registry().generator(&self.name, setup)?.generate(Round { host: &control, ..round })?;
        self.ran_out = control.interrupt() == Some(Interrupt::Timeout);
        let best = generated.programs.first().map(|program| round.judge.score(program)).transpose()?.flatten();
        self.has_failed = best.is_none_or(|score| score.risk.over_bound);
        Ok(generated)
    }
}
