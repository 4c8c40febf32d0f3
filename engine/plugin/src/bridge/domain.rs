//! Domains across the ABI.

use std::ffi::c_void;

use noisyn_core::{Domain, Error, Result, Term, bail};

use super::call::{Arena, Owned, Shared, answer, ask, give, require, state};
use super::sampler::{read_rows, with_rows};
use super::terms::Operators;
use crate::abi::{self, Array, Reply};

struct Own(Box<dyn Domain>, Operators);

pub fn lend(domain: Box<dyn Domain>, operators: Operators, arena: &Arena) -> abi::Domain {
    unsafe extern "C" fn risk(
        payload: *const c_void,
        program: *const abi::Term,
        rows: *const Array<u32>,
        reply: *const Reply,
    ) {
        answer(reply, || {
            let Own(domain, operators) = state(payload);
            give(reply, &domain.risk(&operators.read_term(state(program.cast()))?, read_rows(rows, domain.size())?)?)
        });
    }
    unsafe extern "C" fn losses(payload: *const c_void, program: *const abi::Term, reply: *const Reply) {
        answer(reply, || {
            let Own(domain, operators) = state(payload);
            let losses = domain.losses(&operators.read_term(state(program.cast()))?)?;
            losses.map_or(Ok(()), |losses| give(reply, &Array::of(&losses)))
        });
    }
    abi::Domain {
        size: domain.size(),
        handle: arena.handle(Own(domain, operators)),
        risk: Some(risk),
        losses: Some(losses),
    }
}

pub fn read(raw: &abi::Domain, operators: Operators, name: &str) -> Result<Box<dyn Domain>> {
    Ok(Box::new(Foreign {
        owned: Owned::new(raw.handle),
        raw: Shared(abi::Domain { ..*raw }),
        operators,
        name: name.into(),
    }))
}

struct Foreign {
    owned: Owned,
    raw: Shared<abi::Domain>,
    operators: Operators,
    name: String,
}

impl Foreign {
    fn blame(&self, error: Error) -> Error {
        Error::new(format!("the domain `{}` failed: {error}", self.name))
    }
}

impl Domain for Foreign {
    fn size(&self) -> usize {
        self.raw.0.size
    }

    fn risk(&self, program: &Term, rows: Option<&[u32]>) -> Result<f64> {
        let Some(risk) = self.raw.0.risk else { bail!("the domain `{}` has no `risk` function", self.name) };
        let arena = Arena::default();
        let program = self.operators.lend_term(program, &arena)?;
        // SAFETY: see the parent module.
        let call = |reply| with_rows(rows, |rows| unsafe { risk(self.owned.payload(), &program, rows, reply) });
        require(call, |risk: &f64| Ok(*risk)).map_err(|error| self.blame(error))
    }

    fn losses(&self, program: &Term) -> Result<Option<Vec<f32>>> {
        let Some(losses) = self.raw.0.losses else { return Ok(None) };
        let arena = Arena::default();
        let program = self.operators.lend_term(program, &arena)?;
        let read = |raw: &Array<f32>| match raw.read() {
            losses if losses.len() == self.size() => Ok(losses.to_vec()),
            losses => bail!("it gave {} losses for {} examples", losses.len(), self.size()),
        };
        // SAFETY: see the parent module.
        ask(|reply| unsafe { losses(self.owned.payload(), &program, reply) }, read).map_err(|error| self.blame(error))
    }
}
