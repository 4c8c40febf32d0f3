//! A grammar, a dataset and a cost: everything that Algorithm 1 is asked.

use std::sync::{Arc, PoisonError, RwLock};

use crate::cost::Cost;
use crate::description::surprise_bits;
use crate::{Column, Domain, Error, Examples, Grammar, Judge, Limits, Objective, Options, Price, Result, Risk, Score};
use crate::{Setup, Slice, Term, Type, Value, bail, spread};

/// The unlabelled rows that a generator is shown.
const MOST_UNLABELLED: usize = 256;

enum Dataset {
    Examples(RwLock<Arc<Examples>>),
    Domain(Arc<dyn Domain>),
}

/// The learning problem of section 2.1: find the program of least cost on the dataset.
pub struct Problem {
    grammar: Arc<Grammar>,
    dataset: Dataset,
    unlabelled: Arc<Vec<Column>>,
    pub(crate) objective: Objective,
    pub(crate) cost: Cost,
    pub(crate) is_open: bool,
}

impl Problem {
    /// The problem of explaining input/output examples.
    pub fn new(
        grammar: impl Into<Arc<Grammar>>,
        examples: impl Into<Arc<Examples>>,
        objective: &Objective,
    ) -> Result<Self> {
        let (grammar, examples): (Arc<Grammar>, Arc<Examples>) = (grammar.into(), examples.into());
        grammar.check()?;
        let types = grammar.inputs.iter().map(|(_, ty)| *ty).chain([grammar.output()]);
        let fits = |(column, ty): (&Column, _)| {
            column.len() == examples.len() && std::mem::discriminant(column) == std::mem::discriminant(&Column::new(ty))
        };
        let columns_fit = examples.inputs.iter().chain([&examples.outputs]).zip(types).all(fits);
        if examples.inputs.len() != grammar.inputs.len() || examples.ty != grammar.output() || !columns_fit {
            bail!("the examples do not have the grammar's inputs and output");
        }
        if u32::try_from(examples.len()).is_err() {
            bail!("there are {} examples; the limit is {}", examples.len(), u32::MAX);
        }
        let cost = Cost::new(objective, Some(&examples))?;
        Ok(Self::assemble(grammar, Dataset::Examples(RwLock::new(examples)), objective, cost))
    }

    /// The problem of minimising a domain's risk. Of the objective, the regularizer and λ apply.
    pub fn in_domain(grammar: impl Into<Arc<Grammar>>, domain: Arc<dyn Domain>, objective: &Objective) -> Result<Self> {
        let grammar: Arc<Grammar> = grammar.into();
        grammar.check()?;
        Ok(Self::assemble(grammar, Dataset::Domain(domain), objective, Cost::new(objective, None)?))
    }

    fn assemble(grammar: Arc<Grammar>, dataset: Dataset, objective: &Objective, cost: Cost) -> Self {
        Self { grammar, dataset, unlabelled: Arc::default(), objective: objective.clone(), cost, is_open: false }
    }

    /// Gives inputs whose outputs are to be filled in: a column for each input of the grammar.
    pub fn with_unlabelled(self, inputs: &[Column]) -> Self {
        let rows = spread(inputs.first().map_or(0, Column::len), MOST_UNLABELLED);
        Self { unlabelled: Arc::new(inputs.iter().map(|column| column.as_slice().gather(&rows)).collect()), ..self }
    }

    /// Says that the sampler adds examples as it goes (section 4.2), so that a sample is never the whole dataset.
    pub fn open(self) -> Self {
        Self { is_open: true, ..self }
    }

    /// Adds an example to an [`open`](Self::open) problem, and returns its row.
    pub fn add(&self, inputs: &[Value], output: &Value) -> Result<u32> {
        let (Dataset::Examples(examples), true) = (&self.dataset, self.is_open) else {
            bail!("examples can be added only to an open problem");
        };
        let mut examples = examples.write().unwrap_or_else(PoisonError::into_inner);
        Arc::make_mut(&mut examples).push(&self.grammar.inputs, inputs, output)?;
        Ok(examples.len() as u32 - 1)
    }

    /// The space of programs.
    pub fn grammar(&self) -> &Arc<Grammar> {
        &self.grammar
    }

    /// The examples so far, unless a domain has the data.
    pub fn examples(&self) -> Option<Arc<Examples>> {
        let Dataset::Examples(examples) = &self.dataset else { return None };
        Some(examples.read().unwrap_or_else(PoisonError::into_inner).clone())
    }

    /// The number of examples.
    pub fn size(&self) -> usize {
        match &self.dataset {
            Dataset::Domain(domain) => domain.size(),
            Dataset::Examples(_) => self.examples().map_or(0, |examples| examples.len()),
        }
    }

    /// What a generator or sampler for this problem is made from, to find one good program.
    pub fn setup(&self, options: Options, seed: u64, limits: Limits) -> Setup {
        let (grammar, unlabelled) = (self.grammar.clone(), self.unlabelled.clone());
        Setup { grammar, shape: self.cost.shape(), unlabelled, options, seed, memory: limits.memory, programs: 1 }
    }

    /// λ on the whole dataset.
    pub fn lambda(&self) -> f64 {
        self.cost.lambda(self.size())
    }

    /// The score of a program on the whole dataset. A program outside the grammar is an error.
    pub fn score(&self, program: &Term) -> Result<Score> {
        self.sample(None).require(program)
    }

    /// The loss of a program on each example, if the cost has such losses.
    pub fn losses(&self, program: &Term) -> Result<Option<Vec<f32>>> {
        // A loss too small for a float must still mark its row as wrong.
        let narrow = |loss: f64| if loss > 0.0 { (loss as f32).max(f32::MIN_POSITIVE) } else { 0.0 };
        match &self.dataset {
            Dataset::Domain(domain) => domain.losses(program),
            Dataset::Examples(_) => Ok(Some(self.sample(None).losses(program)?.into_iter().map(narrow).collect())),
        }
    }

    /// The rows that a program says are wrong.
    pub fn outliers(&self, program: &Term) -> Result<Vec<u32>> {
        let losses = self.sample(None).losses(program)?;
        let is_graded = self.objective.loss.is_some() && self.objective.max_errors.is_none();
        let wrong = (0..losses.len() as u32).filter(|&row| losses[row as usize] > 0.0);
        Ok(if is_graded { Cost::outliers(&losses) } else { wrong.collect() })
    }

    /// The cost on these rows, or on all.
    pub(crate) fn sample<'a>(&'a self, rows: Option<&'a [u32]>) -> Sample<'a> {
        let examples = self.examples().map(|all| rows.map_or_else(|| all.clone(), |rows| Arc::new(all.gather(rows))));
        let size = rows.map_or_else(|| self.size(), <[u32]>::len);
        Sample { problem: self, rows, size, examples }
    }
}

/// Some rows of a problem, ready to score programs on.
pub(crate) struct Sample<'a> {
    problem: &'a Problem,
    rows: Option<&'a [u32]>,
    size: usize,
    pub examples: Option<Arc<Examples>>,
}

impl Sample<'_> {
    /// The loss on each example; none in a domain.
    fn losses(&self, program: &Term) -> Result<Vec<f64>> {
        let Some(examples) = &self.examples else { return Ok(Vec::new()) };
        self.problem.cost.losses(examples, examples.predict(program)?.as_slice())
    }

    /// What it costs that a program does not carry over to the unlabelled rows. It counts only in the description
    /// length of programs with freely chosen texts, which no search can prove optimal, so proofs need not know it.
    fn surprise(&self, program: &Term) -> Result<f64> {
        let Problem { grammar, unlabelled, cost, .. } = self.problem;
        let rows = unlabelled.first().map_or(0, Column::len);
        let is_free = || grammar.nonterminals.iter().any(|n| n.constants && n.ty == Type::Text);
        if rows == 0 || grammar.output() != Type::Text || !cost.shape().description || !is_free() {
            return Ok(0.0);
        }
        let Some(all) = self.problem.examples() else { return Ok(0.0) };
        let filled = program.evaluate(&unlabelled.iter().map(Column::as_slice).collect::<Vec<_>>(), rows)?;
        let known = all.outputs.as_slice().range(0..all.len().min(MOST_UNLABELLED));
        Ok(cost.lambda(self.size) * surprise_bits(known, filled.as_slice()))
    }

    pub fn require(&self, program: &Term) -> Result<Score> {
        let outside =
            || Error::new(format!("the program `{}` is outside the grammar", self.problem.grammar.show(program)));
        self.score(program)?.ok_or_else(outside)
    }
}

impl Judge for Sample<'_> {
    fn score(&self, program: &Term) -> Result<Option<Score>> {
        let Some(price) = self.problem.grammar.derive(program) else { return Ok(None) };
        let (cost, penalty) = (&self.problem.cost, self.penalty(program, price) + self.surprise(program)?);
        if let Dataset::Domain(domain) = &self.problem.dataset {
            let value = match domain.risk(program, self.rows)? {
                value if value.is_nan() => f64::INFINITY,
                value if value < 0.0 => bail!("the domain gave a cost of {value}; a cost must be 0 or more"),
                value => value,
            };
            return Ok(Some(Score { risk: Risk { value, ..Risk::default() }, penalty, doubt: None }));
        }
        let losses = self.losses(program)?;
        let risk = cost.aggregate(&losses)?;
        let doubt =
            self.examples.as_ref().and_then(|examples| cost.doubt(program, &losses, risk, price.bits, examples));
        Ok(Some(Score { risk, penalty, doubt }))
    }

    fn risk(&self, predicted: Slice) -> Result<Risk> {
        let layout = |examples: &Examples| {
            std::mem::discriminant(&examples.outputs.as_slice()) == std::mem::discriminant(&predicted)
        };
        match &self.examples {
            Some(examples) if predicted.len() == examples.len() && layout(examples) => {
                self.problem.cost.aggregate(&self.problem.cost.losses(examples, predicted)?)
            }
            _ => bail!("a generator asked for the risk of values that do not match the sample"),
        }
    }

    fn penalty(&self, term: &Term, price: Price) -> f64 {
        self.problem.cost.penalty(term, price, self.size)
    }
}
