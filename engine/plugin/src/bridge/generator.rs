//! Generators, and the judges that they consult, across the ABI.

use std::ffi::c_void;
use std::sync::{Mutex, PoisonError};

use noisyn_core::{Doubt, Error, Examples, Generated, Generator, Judge, Price, Result, Risk, Round, Score, Slice};
use noisyn_core::{Term, Type, bail};

use super::call::{Arena, Owned, Shared, answer, ask, give, payload, require, state};
use super::data::{Lent, lend_column, lend_columns, read_columns};
use super::host;
use super::terms::Operators;
use crate::abi::{self, Array, Reply};

const DOUBTS: [Option<Doubt>; 4] = [None, Some(Doubt::OverBound), Some(Doubt::PoorFit), Some(Doubt::TooFewRows)];

struct Own(Mutex<Box<dyn Generator>>, Operators, Type);

pub fn lend(generator: Box<dyn Generator>, operators: Operators, output: Type, arena: &Arena) -> abi::Generator {
    unsafe extern "C" fn generate(payload: *const c_void, round: *const abi::Round, reply: *const Reply) {
        answer(reply, || {
            let (Own(generator, operators, ty), round) = (state(payload), state::<abi::Round>(round.cast()));
            let read = |raw: &abi::Examples| {
                let outputs = Lent::read(&raw.outputs)?.as_slice().to_column();
                Ok(Examples { inputs: read_columns(&raw.inputs)?, outputs, ty: *ty, tolerance: raw.tolerance })
            };
            let examples = (!round.examples.is_null()).then(|| read(state(round.examples.cast()))).transpose()?;
            let (judge, host) = (&ForeignJudge(Shared(&round.judge), operators), &Shared(&round.host));
            let round = Round { rows: round.rows.read(), examples: examples.as_ref(), judge, host };
            let Generated { programs, exact, complete, out_of_memory, out_of_effort } =
                generator.lock().unwrap_or_else(PoisonError::into_inner).generate(round)?;
            let arena = Arena::default();
            give(
                reply,
                &abi::Generated {
                    programs: operators.lend_terms(&programs, &arena)?,
                    exact,
                    complete,
                    out_of_memory,
                    out_of_effort,
                },
            )
        });
    }
    abi::Generator { handle: arena.handle(Own(Mutex::new(generator), operators, output)), generate: Some(generate) }
}

pub fn read(raw: &abi::Generator, operators: Operators, name: &str) -> Result<Box<dyn Generator>> {
    let owned = Owned::new(raw.handle);
    let Some(generate) = raw.generate else { bail!("it has no `generate` function") };
    Ok(Box::new(Foreign { owned, generate, operators, name: name.into() }))
}

struct Foreign {
    owned: Owned,
    generate: unsafe extern "C" fn(*const c_void, *const abi::Round, *const Reply),
    operators: Operators,
    name: String,
}

impl Generator for Foreign {
    fn generate(&mut self, round: Round) -> Result<Generated> {
        let (arena, judge) = (Arena::default(), (round.judge, &self.operators));
        let examples = round.examples.map(|examples| abi::Examples {
            inputs: lend_columns(&examples.inputs, &arena),
            outputs: lend_column(examples.outputs.as_slice()),
            tolerance: examples.tolerance,
        });
        let raw = abi::Round {
            rows: Array::of(round.rows),
            examples: examples.as_ref().map_or(std::ptr::null(), std::ptr::from_ref),
            judge: lend_judge(&judge),
            host: host::lend(&round.host),
        };
        let read = |&abi::Generated { ref programs, exact, complete, out_of_memory, out_of_effort }: &_| {
            Ok(Generated {
                programs: self.operators.read_terms(programs)?,
                exact,
                complete,
                out_of_memory,
                out_of_effort,
            })
        };
        // SAFETY: see the parent module.
        require(|reply| unsafe { (self.generate)(self.owned.payload(), &raw, reply) }, read)
            .map_err(|error| Error::new(format!("the generator `{}` failed: {error}", self.name)))
    }
}

type OwnJudge<'a> = (&'a dyn Judge, &'a Operators);

fn lend_judge(judge: &OwnJudge) -> abi::Judge {
    unsafe extern "C" fn score(payload: *const c_void, program: *const abi::Term, reply: *const Reply) {
        answer(reply, || {
            let (judge, operators) = state::<OwnJudge>(payload);
            let score = judge.score(&operators.read_term(state(program.cast()))?)?;
            score.map_or(Ok(()), |score| give(reply, &lend_score(score)))
        });
    }
    unsafe extern "C" fn risk(payload: *const c_void, predicted: *const abi::Column, reply: *const Reply) {
        answer(reply, || {
            let risk = state::<OwnJudge>(payload).0.risk(Lent::read(state(predicted.cast()))?.as_slice())?;
            give(reply, &lend_score(Score { risk, penalty: 0.0, doubt: None }))
        });
    }
    unsafe extern "C" fn penalty(
        payload: *const c_void,
        term: *const abi::Term,
        weight: f64,
        bits: f64,
        reply: *const Reply,
    ) {
        answer(reply, || {
            let (judge, operators) = state::<OwnJudge>(payload);
            give(reply, &judge.penalty(&operators.read_term(state(term.cast()))?, Price { weight, bits }))
        });
    }
    abi::Judge { payload: payload(judge), score, risk, penalty }
}

fn lend_score(Score { risk, penalty, doubt }: Score) -> abi::Score {
    let doubt = DOUBTS.iter().position(|known| *known == doubt).unwrap_or(0) as u32;
    abi::Score { risk: risk.value, penalty, errors: risk.errors, over_bound: risk.over_bound, doubt }
}

fn read_score(&abi::Score { risk, penalty, errors, over_bound, doubt }: &abi::Score) -> Score {
    Score { risk: Risk { value: risk, errors, over_bound }, penalty, doubt: DOUBTS[doubt as usize] }
}

struct ForeignJudge<'a>(Shared<&'a abi::Judge>, &'a Operators);

impl Judge for ForeignJudge<'_> {
    fn score(&self, program: &Term) -> Result<Option<Score>> {
        if !self.1.cover(program) {
            return Ok(None);
        }
        let (judge, arena) = (self.0.0, Arena::default());
        let program = self.1.lend_term(program, &arena)?;
        // SAFETY: see the parent module.
        ask(|reply| unsafe { (judge.score)(judge.payload, &program, reply) }, |raw| Ok(read_score(raw)))
    }

    fn risk(&self, predicted: Slice) -> Result<Risk> {
        let (judge, predicted) = (self.0.0, lend_column(predicted));
        // SAFETY: see the parent module.
        require(|reply| unsafe { (judge.risk)(judge.payload, &predicted, reply) }, |raw| Ok(read_score(raw).risk))
    }

    fn penalty(&self, term: &Term, Price { weight, bits }: Price) -> f64 {
        let (judge, arena) = (self.0.0, Arena::default());
        let penalty = self.1.lend_term(term, &arena).and_then(|term| {
            // SAFETY: see the parent module.
            require(|reply| unsafe { (judge.penalty)(judge.payload, &term, weight, bits, reply) }, |raw: &f64| Ok(*raw))
        });
        penalty.unwrap_or(f64::INFINITY)
    }
}
