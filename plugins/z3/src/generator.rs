//! The program generator of section 4.1: it asks Z3 for a program of some length with at most T errors.
//!
//! Cost orders the pairs (length, T). Lengths are taken from the shortest, and at each the only T that are asked for
//! are those that would beat the best program so far. Most lengths are then settled by one query, for the largest.

use std::sync::Arc;

use noisyn_plugin::description::literal_bits;
use noisyn_plugin::{Column, Doubt, Examples, Generated, Generator, Grammar, Node, Price, Result, Risk, Round, Score};
use noisyn_plugin::{Setup, Shape, Term, Type, Value, bail, spread};

use crate::components::Components;
use crate::encoding::Encoding;
use crate::{Answer, Budget};

/// Z3's steps for a query in the first sweep over the lengths. Each further sweep has four times as many.
const FIRST_STEPS: u32 = 10_000_000;
/// With no noise bound, errors are counted on this many rows of the sample, since each takes a circuit.
const MOST_ROWS: usize = 32;
/// A query starts with this many rows that must be right, and gains those that its models get wrong.
const FIRST_ROWS: usize = 8;

pub struct Z3 {
    grammar: Arc<Grammar>,
    library: Components,
    shape: Shape,
    memory: usize,
    steps: u32,
    any_will_do: bool,
    /// By length less one, without and with the heavy components: the errors that every such program is proved to
    /// make on `rows`. They hold for any later sample that has those rows.
    floors: Vec<[usize; 2]>,
    rows: Vec<u32>,
}

/// A program, with its errors on the rows in view.
struct Found {
    program: Term,
    score: Score,
    errors: usize,
}

impl Z3 {
    /// Reads the options `instructions`, the longest program, and `steps`, the first budget of a query.
    pub fn new(setup: Setup) -> Result<Self> {
        setup.options.allow(&["instructions", "steps"])?;
        let library = Components::of(&setup.grammar)?;
        crate::open()?;
        let longest = usize::from(setup.options.get::<u8>("instructions")?.unwrap_or(8));
        Ok(Self {
            floors: vec![[0; 2]; longest.min(library.max_nodes.unwrap_or(longest))],
            steps: setup.options.get::<std::num::NonZeroU32>("steps")?.map_or(FIRST_STEPS, u32::from),
            grammar: setup.grammar,
            shape: setup.shape,
            memory: setup.memory,
            any_will_do: setup.programs == 0,
            rows: Vec::new(),
            library,
        })
    }
}

impl Generator for Z3 {
    fn generate(&mut self, round: Round) -> Result<Generated> {
        let Some(sample) = round.examples else {
            bail!(
                "it needs input/output examples; for a domain, or for constraints that are no equations, try `genetic`"
            )
        };
        let picked = spread(sample.len(), if self.shape.max_errors.is_some() { usize::MAX } else { MOST_ROWS });
        let mut rows: Vec<_> = picked.iter().map(|&at| round.rows[at as usize]).collect();
        rows.sort_unstable();
        if !self.rows.iter().all(|row| rows.binary_search(row).is_ok()) {
            self.floors.fill([0; 2]);
        }
        self.rows = rows;
        let (view, risks) = (sample.gather(&picked), risks(round, sample, picked.len(), self.shape)?);
        let is_whole = picked.len() == sample.len()
            && risks.len() > self.shape.max_errors.unwrap_or(picked.len()).min(picked.len());
        let (telling, found, lacked) = Default::default();
        let mut search = Search { z3: self, round, view, risks, telling, found, lacked };
        search.run()?;
        let (exact, out_of_memory) = (is_whole && search.is_exact(), search.lacked.memory && !search.is_explained());
        let programs = search.found.into_iter().map(|found| found.program).collect();
        Ok(Generated { programs, exact, out_of_memory, ..Default::default() })
    }
}

/// The risk of a program with each number of errors among `count` rows in view, up to the noise bound, or until the
/// host says to stop.
fn risks(round: Round, sample: &Examples, count: usize, shape: Shape) -> Result<Vec<Risk>> {
    let risk = |errors: usize| {
        let (mut predicted, wrong) = (sample.outputs.clone(), errors * sample.len() / count.max(1));
        match &mut predicted {
            Column::Words(words) => words[..wrong].iter_mut().for_each(|word| *word ^= 1),
            wides => wides.wides_mut()[..wrong].iter_mut().for_each(|number| *number ^= 1),
        }
        round.judge.risk(predicted.as_slice())
    };
    let counts = 0..=shape.max_errors.unwrap_or(count).min(count);
    counts.take_while(|&errors| errors == 0 || !round.host.should_stop()).map(risk).collect()
}

struct Search<'a> {
    z3: &'a mut Z3,
    round: Round<'a>,
    view: Examples,
    risks: Vec<Risk>,
    /// The rows that have refuted a model.
    telling: Vec<u32>,
    /// The best first.
    found: Vec<Found>,
    lacked: Lacked,
}

/// What the queries that Z3 could not settle in this sweep have run out of.
#[derive(Default)]
struct Lacked {
    steps: bool,
    memory: bool,
}

impl Search<'_> {
    fn run(&mut self) -> Result<()> {
        self.offer_leaves()?;
        let has_heavy = self.z3.library.list.iter().any(|component| component.is_heavy);
        let mut steps = Some(self.z3.steps);
        loop {
            let mut with_heavy = has_heavy;
            self.lacked = Lacked::default();
            for length in 1..=self.z3.floors.len() {
                if !self.settle(length, false, steps)? {
                    break;
                }
                // Multipliers and dividers must not hold up the longer programs that do without them.
                with_heavy = with_heavy && self.settle(length, true, steps.map(|steps| steps.div_ceil(4)))?;
            }
            if !self.lacked.steps || self.is_explained() || steps.is_none() || self.round.host.should_stop() {
                return Ok(());
            }
            steps = steps.and_then(|steps| steps.checked_mul(4));
        }
    }

    /// The programs of no instructions: inputs, literals, and the commonest output.
    fn offer_leaves(&mut self) -> Result<()> {
        let (start, ty) = (&self.z3.library.sources[0], self.view.ty);
        let outputs = self.view.outputs.as_slice();
        let mut counts = std::collections::HashMap::new();
        let mut count = |row: &usize| *counts.entry(outputs.value(*row, ty)).and_modify(|n| *n += 1).or_insert(1);
        let commonest = (0..self.view.len()).filter(|_| start.constants).max_by_key(&mut count);
        let constant = commonest.map(|row| Term::literal(outputs.value(row, ty), ty));
        start.leaves.clone().into_iter().chain(constant).try_for_each(|leaf| self.offer(leaf))
    }

    /// Finds the fewest errors at this length that would beat the best program. Returns false if Z3 could not tell.
    fn settle(&mut self, length: usize, heavy: bool, steps: Option<u32>) -> Result<bool> {
        // Showing that nothing fits a few rows by chance is the hardest query, and explains nothing.
        let is_small = self.z3.shape.max_errors.is_some() || self.view.len() <= FIRST_ROWS;
        let mut above = if is_small { usize::MAX } else { self.view.len().div_ceil(2) };
        let mut is_first = true;
        while !(self.z3.any_will_do && self.is_explained()) {
            let floor = self.z3.floors[length - 1][usize::from(heavy)];
            above = above.min(self.too_many(length));
            if floor >= above {
                break;
            }
            let errors = if std::mem::take(&mut is_first) { above - 1 } else { floor.midpoint(above - 1) };
            self.round.host.note(&format!("Z3: {length} instructions, at most {errors} wrong"));
            match self.ask(length, heavy, errors, steps)? {
                Ok(reached) => above = reached,
                Err(Answer::Unsat) => self.z3.floors[length - 1][usize::from(heavy)] = errors + 1,
                Err(unsettled) => {
                    let Lacked { steps, memory } = &mut self.lacked;
                    *if unsettled == Answer::OutOfMemory { memory } else { steps } = true;
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// The errors of a program that has at most `errors`, or else what Z3 said.
    fn ask(&mut self, length: usize, heavy: bool, errors: usize, steps: Option<u32>) -> Result<Result<usize, Answer>> {
        let budget = Budget { steps, memory: self.z3.memory };
        while !self.round.host.should_stop() {
            let first = 0..self.view.len().min(2 * errors + FIRST_ROWS) as u32;
            let rows: Vec<_> =
                first.clone().chain(self.telling.iter().copied().filter(|row| !first.contains(row))).collect();
            let encoding = Encoding::new(&self.z3.library, length, heavy)?;
            let Some(query) = encoding.query(&self.view, &rows, errors, budget.longest_script())? else {
                return Ok(Err(Answer::OutOfMemory));
            };
            let program = match query.solve(budget, self.round.host)? {
                Answer::Sat(model) => encoding.decode(&model),
                answer => return Ok(Err(answer)),
            };
            let Some(program) = program else { return Ok(Err(Answer::Unknown)) };

            let (known, new): (Vec<_>, Vec<_>) =
                self.wrong_rows(&program)?.into_iter().partition(|row| rows.contains(row));
            if known.len() > errors && self.z3.library.has_integers {
                // Our integers are undefined where Z3's overflow or are divided by zero.
                return Ok(Err(Answer::Unknown));
            } else if known.len() > errors {
                bail!(
                    "Z3 and the evaluator disagree on `{}`: an SMT-LIB form is wrong",
                    self.z3.grammar.show(&program)
                );
            }
            let program = self.with_plain_constants(program)?;
            let reached = self.wrong_rows(&program)?.len();
            self.offer(program)?;
            if reached <= errors {
                return Ok(Ok(reached));
            }
            self.telling.extend(new.into_iter().take(errors + 1 - known.len()));
        }
        Ok(Err(Answer::Unknown))
    }

    /// Z3 sets the bits that no example needs at will. This shortens each constant while that adds no error.
    fn with_plain_constants(&self, mut program: Term) -> Result<Term> {
        for node in program.clone().nodes() {
            let &Node::Literal(Value::Bits(word), ty @ Type::Bits { width, .. }) = node else { continue };
            let ends = (0..width).flat_map(|bits| [!(u64::MAX << bits), ty.mask() >> bits ^ ty.mask()]);
            let mut plainer: Vec<_> =
                ends.flat_map(|kept| [word & kept, word | !kept]).map(|w| Value::word(w, ty)).collect();
            plainer.retain(|value| literal_bits(value, ty) < literal_bits(&Value::Bits(word), ty));
            plainer.sort_by(|a, b| literal_bits(a, ty).total_cmp(&literal_bits(b, ty)));
            let wrong = self.wrong_rows(&program)?;
            for value in plainer {
                let other = program.rewrite(|builder, _, own| {
                    builder.add(if own == *node { Node::Literal(value.clone(), ty) } else { own })
                });
                let is_as_right = self.wrong_rows(&other)?.iter().all(|row| wrong.binary_search(row).is_ok());
                if is_as_right && self.z3.grammar.derive(&other).is_some() {
                    program = other;
                    break;
                }
            }
        }
        Ok(program)
    }

    fn wrong_rows(&self, program: &Term) -> Result<Vec<u32>> {
        let predicted = self.view.predict(program)?;
        Ok((0..self.view.len() as u32).filter(|&row| !self.view.agrees(predicted.as_slice(), row as usize)).collect())
    }

    fn offer(&mut self, program: Term) -> Result<()> {
        let is_new = self.found.iter().all(|found| found.program != program);
        if let Some(score) = self.round.judge.score(&program)?.filter(|_| is_new) {
            let rank = self.found.iter().position(|found| score.beats(&found.score)).unwrap_or(self.found.len());
            self.found.insert(rank, Found { errors: self.wrong_rows(&program)?.len(), program, score });
        }
        Ok(())
    }

    fn is_explained(&self) -> bool {
        self.found.first().is_some_and(|best| matches!(best.score.doubt, None | Some(Doubt::TooFewRows)))
    }

    /// The fewest errors with which a program of this length no longer beats the best. Its penalty is taken to be that
    /// of so many of the cheapest component, which is exact if the regularizer counts instructions.
    fn too_many(&self, length: usize) -> usize {
        let Some(best) = self.found.first().filter(|best| !best.score.risk.over_bound) else { return self.risks.len() };
        let judge = self.round.judge;
        let base = judge.penalty(&Term::hole(0, self.view.ty), Price::default());
        let components = self.z3.library.list.iter();
        let step = components.map(|own| judge.penalty(&own.pattern, own.price) - base).fold(f64::INFINITY, f64::min);
        let penalty = base + length as f64 * step.max(0.0);
        let useful = self.risks.iter().rposition(|&risk| Score { risk, penalty, doubt: None }.beats(&best.score));
        let dominated = if length >= best.program.instructions() { best.errors } else { usize::MAX };
        useful.map_or(0, |errors| errors + 1).min(dominated)
    }

    /// Whether Z3 has ruled out every pair (length, T) that would beat the best program, and the pairs say it all.
    fn is_exact(&self) -> bool {
        let Z3 { library, shape, floors, .. } = &*self.z3;
        let heavy = usize::from(library.list.iter().any(|component| component.is_heavy));
        let is_counted = !shape.custom_loss && !shape.description && self.risks.is_sorted_by_key(|risk| risk.value);
        let is_modelled = is_counted && shape.by_instructions && library.are_instructions() && !library.has_integers;
        let floor = |length: usize| floors.get(length - 1).map_or(0, |floor| floor[heavy]);
        let longest = if library.list.is_empty() { 0 } else { library.max_nodes.unwrap_or(usize::MAX) };
        is_modelled
            && !self.view.is_empty()
            && (1..=floors.len() + 1).all(|length| length > longest || floor(length) >= self.too_many(length))
    }
}
