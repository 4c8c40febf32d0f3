//! The sampler that asks: the hard sampler of section 4.2, with an oracle for its dataset.
//!
//! A program stands as long as it has at most K errors. So the leading program is questioned where its rivals
//! disagree with it, until each of them or the leader itself has K + 1. No question is put twice, since an oracle that
//! is wrong there may stay so.

use std::collections::{HashMap, HashSet};

use noisyn_core::{Column, Examples, Explored, Grammar, Host, Problem, Sampler, Term, Type, Value};

use super::journal::Journal;
use super::rivals::neighbours;
use super::{Ask, Oracle, Question, Reply};
use crate::probes::{self, Probes};
use crate::{Error, Field, Result};

/// The made-up inputs among which questions are chosen.
const CANDIDATES: usize = 1024;
/// With inputs of no more bits than this, all of them are candidates.
const ALL_BITS: u32 = 10;
/// The rounds in a row that may end with no program within the bound. Fresh answers come between them.
const MOST_FAILURES: usize = 2;
const MOST_FRESH: usize = 32;

pub(super) struct Answer {
    inputs: Vec<Value>,
    output: Value,
    /// The inputs and then the output.
    pub cells: Vec<String>,
}

/// The questions that can be put, and the answers so far.
pub(super) struct Interview<'a> {
    oracle: &'a mut dyn Oracle,
    inputs: Vec<Field>,
    output: Field,
    journal: Journal,
    pub answers: Vec<Answer>,
    candidates: Vec<Column>,
    types: Vec<Type>,
    /// The candidates that have not been asked, in order.
    unasked: Vec<usize>,
    questions_left: usize,
    /// Why the oracle failed, which Algorithm 1 would pass on as mere text.
    pub failure: Option<Error>,
}

impl<'a> Interview<'a> {
    pub fn new(
        grammar: &Grammar,
        inputs: Vec<Field>,
        output: Field,
        options: &Ask,
        oracle: &'a mut dyn Oracle,
    ) -> Result<Self> {
        let fields: Vec<_> = inputs.iter().chain([&output]).cloned().collect();
        let (journal, earlier) = Journal::open(options.answers.as_deref(), &fields)?;
        let answer = |cells: Vec<String>| {
            let mut values: Vec<_> = fields.iter().zip(&cells).filter_map(|(field, cell)| field.parse(cell)).collect();
            Answer { output: values.pop().unwrap_or(Value::Undefined), inputs: values, cells }
        };
        let answers: Vec<_> = earlier.into_iter().map(answer).collect();

        let types: Vec<_> = inputs.iter().map(|field| field.ty).collect();
        let mut probes = Probes::new(types.clone(), grammar, options.learn.search.seed);
        let mut count = CANDIDATES.max(2 * (answers.len() + options.confirmations.min(options.max_questions)));
        let mut candidates = probes.draw(count);
        if let Some((all, more)) = probes.all(ALL_BITS) {
            candidates.iter_mut().zip(all).for_each(|(column, all)| column.extend(all.as_slice()));
            count += more;
        }
        let mut seen: HashSet<_> = answers.iter().map(|answer| answer.inputs.clone()).collect();
        let unasked = (0..count).filter(|&row| seen.insert(probes::row(&candidates, &types, row))).collect();
        let questions_left = options.max_questions;
        Ok(Self { oracle, inputs, output, journal, answers, candidates, types, unasked, questions_left, failure: None })
    }

    /// Asks until there are `count` answers, or no more can be had. There must be one.
    pub fn open(&mut self, count: usize) -> Result<()> {
        while self.answers.len() < count && self.can_ask() {
            self.ask(self.unasked[0])?;
        }
        if self.answers.is_empty() { Err(Error::data("there is no answer to learn from")) } else { Ok(()) }
    }

    pub fn examples(&self, signature: &[(String, Type)], tolerance: f64) -> Result<Examples> {
        let mut examples = Examples { tolerance, ..Examples::new(self.types.clone(), self.output.ty) };
        self.answers.iter().try_for_each(|answer| examples.push(signature, &answer.inputs, &answer.output))?;
        Ok(examples)
    }

    fn can_ask(&self) -> bool {
        self.questions_left > 0 && !self.unasked.is_empty()
    }

    /// Puts one of the candidates. Returns whether it was answered.
    fn ask(&mut self, candidate: usize) -> Result<bool> {
        self.unasked.retain(|&other| other != candidate);
        self.questions_left -= 1;
        let inputs = probes::row(&self.candidates, &self.types, candidate);
        let cells =
            self.inputs.iter().zip(&inputs).map(|(field, value)| (field, field.format(value).unwrap_or_default()));
        let question =
            Question { number: self.answers.len() + 1, inputs: cells.collect(), output: &self.output, place: None };
        let (output, cell) = match self.oracle.reply(&question)? {
            Reply::Answer(cell) => (question.read(&cell)?, cell),
            reply => {
                self.questions_left *= usize::from(reply == Reply::Skip);
                return Ok(false);
            }
        };
        let cell = self.output.format(&output).unwrap_or(cell);
        let cells: Vec<_> = question.inputs.into_iter().map(|(_, cell)| cell).chain([cell]).collect();
        self.journal.record(&cells)?;
        self.answers.push(Answer { inputs, output, cells });
        Ok(true)
    }

    fn predict(&self, program: &Term) -> noisyn_core::Result<Column> {
        program.evaluate(&probes::slices(&self.candidates), self.candidates[0].len())
    }
}

impl Question<'_> {
    /// The value of an answer, which must have the output's type.
    pub(super) fn read(&self, answer: &str) -> Result<Value> {
        self.output.parse(answer).ok_or_else(|| {
            let shown: String = answer.chars().take(60).flat_map(char::escape_debug).collect();
            let inputs: Vec<_> = self.inputs.iter().map(|(field, cell)| format!("{} = {cell}", field.name)).collect();
            Error::data(format!(
                "the answer for {} is `{shown}`, which is not of type {}",
                inputs.join(", "),
                self.output.ty
            ))
        })
    }
}

/// A program that may still be the true one.
struct Rival {
    errors: usize,
    /// Its value on each candidate.
    values: Column,
}

pub(super) struct Questions<'a, 'o> {
    problem: &'a Problem,
    interview: &'a mut Interview<'o>,
    bound: usize,
    confirmations: usize,
    /// The programs that the generator has returned, while they stand.
    standing: Vec<Term>,
    /// The answers that each leader has predicted when it had no rival.
    confirmed: HashMap<Term, usize>,
    failures: usize,
    is_started: bool,
    pub is_confirmed: bool,
}

impl<'a, 'o> Questions<'a, 'o> {
    pub fn new(problem: &'a Problem, interview: &'a mut Interview<'o>, bound: usize, confirmations: usize) -> Self {
        let (standing, confirmed, failures) = Default::default();
        Self {
            problem,
            interview,
            bound,
            confirmations,
            standing,
            confirmed,
            failures,
            is_started: false,
            is_confirmed: false,
        }
    }

    /// Asks what the generator's last answer calls for. Returns whether there is reason to generate again.
    fn advance(&mut self, latest: &[Term], host: &dyn Host) -> Result<bool> {
        let mut scored = Vec::new();
        for program in latest.iter().filter(|program| !self.standing.contains(program)).chain(&self.standing) {
            scored.push((self.problem.score(program)?, program.clone()));
        }
        scored.retain(|(score, _)| !score.risk.over_bound);
        scored.sort_by(|a, b| a.0.compare(&b.0));
        self.standing = scored.into_iter().map(|(_, program)| program).collect();
        if let Some(leader) = self.standing.first().cloned() {
            self.failures = 0;
            return self.challenge(&leader, host);
        }
        // Among more answers the wrong ones are rarer, and the rule is easier to find.
        let before = self.problem.size();
        self.failures += 1;
        while self.failures < MOST_FAILURES
            && self.problem.size() < before + before.min(MOST_FRESH)
            && self.interview.can_ask()
        {
            self.ask(self.interview.unasked[0])?;
        }
        Ok(self.problem.size() > before)
    }

    /// Questions the leader until it falls or is confirmed. Returns whether it got an answer wrong; if not,
    /// it is still the best.
    fn challenge(&mut self, leader: &Term, host: &dyn Host) -> Result<bool> {
        let (expected, mut errors) = (self.interview.predict(leader)?, self.problem.score(leader)?.risk.errors);
        let mut rivals = Vec::new();
        for rival in self.standing[1..].iter().chain(&neighbours(self.problem.grammar(), leader)) {
            let errors = self.problem.score(rival)?.risk.errors;
            if errors <= self.bound {
                rivals.push(Rival { errors, values: self.interview.predict(rival)? });
            }
        }
        let mut is_contradicted = false;
        while errors <= self.bound && !host.should_stop() {
            let differs = |rival: &Rival, row: usize| !rival.values.as_slice().same(row, expected.as_slice(), row);
            let dissent = |&row: &usize| rivals.iter().filter(|rival| differs(rival, row)).count();
            let unasked = &self.interview.unasked;
            let disputed = unasked.iter().rev().copied().max_by_key(dissent).filter(|row| dissent(row) > 0);
            let confirmed = self.confirmed.entry(leader.clone()).or_default();
            self.is_confirmed = unasked.is_empty() || (disputed.is_none() && *confirmed >= self.confirmations);
            if self.is_confirmed || !self.interview.can_ask() {
                break;
            }
            let candidate = disputed.unwrap_or(unasked[0]);
            let Some(row) = self.ask(candidate)? else { continue };
            let answer = self.problem.examples().map(|examples| examples.gather(&[row]));
            let is_wrong = |values: &Column| {
                answer.as_ref().is_some_and(|it| !it.agrees(values.as_slice().range(candidate..candidate + 1), 0))
            };
            rivals.retain_mut(|rival| {
                rival.errors += usize::from(is_wrong(&rival.values));
                rival.errors <= self.bound
            });
            if is_wrong(&expected) {
                (errors, is_contradicted) = (errors + 1, true);
            } else if disputed.is_none() {
                self.confirmed.entry(leader.clone()).and_modify(|count| *count += 1);
            }
        }
        self.is_confirmed &= !is_contradicted;
        Ok(is_contradicted)
    }

    /// Puts a question. Returns the answer's row, if there is one.
    fn ask(&mut self, candidate: usize) -> Result<Option<u32>> {
        let is_answered = self.interview.ask(candidate)?;
        let answer = self.interview.answers.last().filter(|_| is_answered);
        Ok(answer.map(|answer| self.problem.add(&answer.inputs, &answer.output)).transpose()?)
    }
}

impl Sampler for Questions<'_, '_> {
    fn sample(&mut self, explored: &dyn Explored, _: usize, host: &dyn Host) -> noisyn_core::Result<Option<Vec<u32>>> {
        let is_first = !std::mem::replace(&mut self.is_started, true);
        let goes_on = if is_first { Ok(true) } else { self.advance(explored.latest(), host) };
        Ok(goes_on
            .inspect_err(|error| self.interview.failure = Some(error.clone()))?
            .then(|| (0..self.problem.size() as u32).collect()))
    }
}
