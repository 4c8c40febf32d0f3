//! The parts of Algorithm 1 that plugins play: generator, sampler and domain.

use std::sync::Arc;

use crate::{Column, Examples, Grammar, Host, Options, Price, Result, Risk, Score, Shape, Slice, Term};

/// What a generator or sampler is made from.
#[derive(Clone)]
pub struct Setup {
    /// The space of programs.
    pub grammar: Arc<Grammar>,
    /// What may be assumed about the cost.
    pub shape: Shape,
    /// Inputs whose outputs are to be filled in: a column for each input, or none. Programs should carry over to them.
    pub unlabelled: Arc<Vec<Column>>,
    /// The plugin's own settings.
    pub options: Options,
    /// All randomness comes from this.
    pub seed: u64,
    /// The bytes that it may hold.
    pub memory: usize,
    /// How many distinct programs the user wants. With 0 any program that explains the data will do, as soon as one
    /// is found; from 1, a bounded effort goes into improving it and proving it optimal.
    pub programs: usize,
}

/// The cost on one sample.
pub trait Judge: Sync {
    /// The score of a program, or `None` if it is outside the grammar.
    fn score(&self, program: &Term) -> Result<Option<Score>>;
    /// The risk of any program that has these values on the sample's examples.
    fn risk(&self, predicted: Slice) -> Result<Risk>;
    /// λ Ω of a term or a pattern, whose derivation has this price.
    fn penalty(&self, term: &Term, price: Price) -> f64;
}

/// One call of a generator.
#[derive(Clone, Copy)]
pub struct Round<'a> {
    /// The sample, as rows of the dataset.
    pub rows: &'a [u32],
    /// Those rows' examples, unless a [`Domain`] has the data.
    pub examples: Option<&'a Examples>,
    /// The cost on the sample.
    pub judge: &'a dyn Judge,
    /// Threads, and when to stop.
    pub host: &'a dyn Host,
}

/// What a generator found.
#[derive(Clone, Debug, Default)]
pub struct Generated {
    /// Programs of the grammar, the best on the sample first. The others are rivals, and other trade-offs between
    /// size and errors. There may be none.
    pub programs: Vec<Term>,
    /// It is proved that no program has a better score on the sample than the first; or, if that one is over the
    /// noise bound or missing, that none is within the bound.
    pub exact: bool,
    /// It is proved that no program left out of `programs` is without error on the sample.
    pub complete: bool,
    /// The search was cut short by the memory limit.
    pub out_of_memory: bool,
    /// It would have gone on, but for a limit on steps in its own settings.
    pub out_of_effort: bool,
}

/// gen(d): finds a program of least cost on a sample. It may keep its work between rounds.
pub trait Generator: Send {
    /// Returns its best programs, also when the host says to stop.
    fn generate(&mut self, round: Round) -> Result<Generated>;
}

/// The dataset and the programs generated so far, as a sampler sees them.
pub trait Explored: Sync {
    /// The number of examples in the dataset.
    fn size(&self) -> usize;
    /// The distinct programs that were the best of a round, oldest first.
    fn programs(&self) -> &[Term];
    /// The generator's whole answer in the last round.
    fn latest(&self) -> &[Term];
    /// The loss of the program at this position on each example, if the cost has such losses.
    fn losses(&self, program: usize) -> Result<Option<&[f32]>>;
    /// r(d, p) of the program at this position on these rows, or on all.
    fn risk(&self, program: usize, rows: Option<&[u32]>) -> Result<f64>;
}

/// ds(progs, n): picks the examples that the generator sees next.
pub trait Sampler: Send {
    /// Distinct rows of the dataset: at least `size` of them, unless the sampler is one that never grows or the
    /// dataset has fewer. The first call has no programs.
    ///
    /// A sampler that asks for new examples adds them with [`Problem::add`](crate::Problem::add), and returns `None`
    /// when the latest program has passed all its questions.
    fn sample(&mut self, explored: &dyn Explored, size: usize, host: &dyn Host) -> Result<Option<Vec<u32>>>;
}

/// A dataset with its own cost, for programs that are not judged by their outputs.
pub trait Domain: Send + Sync {
    /// The number of examples.
    fn size(&self) -> usize;
    /// r(d, p), not negative, on these rows or on all. It is called from several threads at once.
    fn risk(&self, program: &Term, rows: Option<&[u32]>) -> Result<f64>;
    /// The loss on each example, if the risk is about their mean.
    fn losses(&self, _program: &Term) -> Result<Option<Vec<f32>>> {
        Ok(None)
    }
}
