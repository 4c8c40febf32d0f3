//! Samplers across the ABI.

use std::ffi::c_void;
use std::sync::{Mutex, PoisonError};

use noisyn_core::{Error, Explored, Host, Result, Sampler, Term, bail};

use super::call::{Arena, Owned, Shared, answer, ask, give, payload, require, state};
use super::host;
use super::terms::Operators;
use crate::abi::{self, Array, Reply};

struct Own(Mutex<Box<dyn Sampler>>, Operators);

/// Some rows, or all if the pointer is null.
pub fn read_rows<'a>(rows: *const Array<u32>, size: usize) -> Result<Option<&'a [u32]>> {
    let rows = (!rows.is_null()).then(|| state::<Array<u32>>(rows.cast()).read());
    match rows.into_iter().flatten().find(|&&row| row as usize >= size) {
        Some(row) => bail!("there is no row {row} in a dataset of {size} rows"),
        None => Ok(rows),
    }
}

/// Lends some rows, or null for all.
pub fn with_rows<T>(rows: Option<&[u32]>, call: impl FnOnce(*const Array<u32>) -> T) -> T {
    call(rows.map(Array::of).as_ref().map_or(std::ptr::null(), std::ptr::from_ref))
}

pub fn lend(sampler: Box<dyn Sampler>, operators: Operators, arena: &Arena) -> abi::Sampler {
    unsafe extern "C" fn sample(
        payload: *const c_void,
        explored: *const abi::Explored,
        size: usize,
        host: *const abi::Host,
        reply: *const Reply,
    ) {
        answer(reply, || {
            let (Own(sampler, operators), raw) = (state(payload), state::<abi::Explored>(explored.cast()));
            let (programs, latest) = (operators.read_terms(&raw.programs)?, operators.read_terms(&raw.latest)?);
            let explored = ForeignExplored { raw: Shared(raw), programs, latest };
            let mut sampler = sampler.lock().unwrap_or_else(PoisonError::into_inner);
            let rows = sampler.sample(&explored, size, &Shared(state::<abi::Host>(host.cast())))?;
            rows.map_or(Ok(()), |rows| give(reply, &Array::of(&rows)))
        });
    }
    abi::Sampler { handle: arena.handle(Own(Mutex::new(sampler), operators)), sample: Some(sample) }
}

pub fn read(raw: &abi::Sampler, operators: Operators, name: &str) -> Result<Box<dyn Sampler>> {
    let owned = Owned::new(raw.handle);
    let Some(sample) = raw.sample else { bail!("it has no `sample` function") };
    Ok(Box::new(Foreign { owned, sample, operators, name: name.into() }))
}

struct Foreign {
    owned: Owned,
    sample: unsafe extern "C" fn(*const c_void, *const abi::Explored, usize, *const abi::Host, *const Reply),
    operators: Operators,
    name: String,
}

impl Sampler for Foreign {
    fn sample(&mut self, explored: &dyn Explored, size: usize, host: &dyn Host) -> Result<Option<Vec<u32>>> {
        unsafe extern "C" fn losses(payload: *const c_void, program: usize, reply: *const Reply) {
            answer(reply, || {
                let losses = state::<&dyn Explored>(payload).losses(program)?;
                losses.map_or(Ok(()), |losses| give(reply, &Array::of(losses)))
            });
        }
        unsafe extern "C" fn risk(
            payload: *const c_void,
            program: usize,
            rows: *const Array<u32>,
            reply: *const Reply,
        ) {
            let explored = state::<&dyn Explored>(payload);
            answer(reply, || give(reply, &explored.risk(program, read_rows(rows, explored.size())?)?));
        }
        let arena = Arena::default();
        let programs = self.operators.lend_terms(explored.programs(), &arena)?;
        let latest = self.operators.lend_terms(explored.latest(), &arena)?;
        let raw = abi::Explored { payload: payload(&explored), size: explored.size(), programs, latest, losses, risk };
        // SAFETY: see the parent module.
        let call = |reply| unsafe { (self.sample)(self.owned.payload(), &raw, size, &host::lend(&host), reply) };
        ask(call, |rows: &Array<u32>| Ok(rows.read().to_vec()))
            .map_err(|error| Error::new(format!("the sampler `{}` failed: {error}", self.name)))
    }
}

struct ForeignExplored<'a> {
    raw: Shared<&'a abi::Explored>,
    programs: Vec<Term>,
    latest: Vec<Term>,
}

impl Explored for ForeignExplored<'_> {
    fn size(&self) -> usize {
        self.raw.0.size
    }

    fn programs(&self) -> &[Term] {
        &self.programs
    }

    fn latest(&self) -> &[Term] {
        &self.latest
    }

    fn losses(&self, program: usize) -> Result<Option<&[f32]>> {
        let raw = self.raw.0;
        // SAFETY: see the parent module; these losses last as long as `raw`.
        ask(|reply| unsafe { (raw.losses)(raw.payload, program, reply) }, |losses: &Array<f32>| Ok(losses.read()))
    }

    fn risk(&self, program: usize, rows: Option<&[u32]>) -> Result<f64> {
        let raw = self.raw.0;
        // SAFETY: see the parent module.
        let call = |reply| with_rows(rows, |rows| unsafe { (raw.risk)(raw.payload, program, rows, reply) });
        require(call, |risk: &f64| Ok(*risk))
    }
}
