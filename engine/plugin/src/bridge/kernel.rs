//! Kernels across the ABI.

use std::any::Any;
use std::ffi::c_void;
use std::sync::Arc;

use noisyn_core::{Column, Kernel, Operator, Result, Semantics, Slice, Type, bail};
use smallvec::SmallVec;

use super::call::{Arena, Owned, Shared, answer, ask, give, state};
use super::data::{Lent, append, lend_column};
use crate::abi::{self, Array, Reply};

pub type Few<T> = SmallVec<[T; 4]>;

/// A kernel, with the types of its operands and its result.
struct Typed(Arc<dyn Kernel>, Vec<Type>, Type);

pub fn lend(operator: &Operator, arena: &Arena) -> abi::Kernel {
    fn run(payload: *const c_void, position: Option<usize>, operands: &Array<abi::Column>, reply: *const Reply) {
        answer(reply, || {
            let Typed(kernel, types, result) = state(payload);
            let lent = operands.read().iter().map(Lent::read).collect::<Result<Few<_>>>()?;
            let operands: Few<_> = lent.iter().map(Lent::as_slice).collect();
            let mut out = Column::new(position.map_or(*result, |position| types[position]));
            match position {
                Some(position) => kernel.invert(position, &operands, &mut out)?,
                None => kernel.apply(&operands, &mut out)?,
            }
            give(reply, &lend_column(out.as_slice()))
        });
    }
    unsafe extern "C" fn apply(payload: *const c_void, operands: Array<abi::Column>, reply: *const Reply) {
        run(payload, None, &operands, reply);
    }
    unsafe extern "C" fn invert(payload: *const c_void, at: usize, operands: Array<abi::Column>, reply: *const Reply) {
        run(payload, Some(at), &operands, reply);
    }
    unsafe extern "C" fn apply_lanes(
        payload: *const c_void,
        lane: usize,
        operands: Array<*const u8>,
        out: *mut u8,
        bytes: usize,
        reply: *const Reply,
    ) -> bool {
        let mut done = false;
        answer(reply, || {
            let operands: Few<_> = operands.read().iter().map(|&items| Array { items, count: bytes }.read()).collect();
            // SAFETY: see the parent module.
            let out = unsafe { std::slice::from_raw_parts_mut(out, bytes) };
            done = state::<Typed>(payload).0.apply_lanes(lane, &operands, out)?;
            Ok(())
        });
        done
    }

    let Semantics::Kernel(kernel) = &operator.semantics else {
        let handle = abi::Handle { payload: std::ptr::null(), retain: None, release: None };
        return abi::Kernel { handle, apply: None, apply_lanes: None, invert: None };
    };
    // One plugin's kernel goes to another as it is, so that a call crosses the ABI once.
    let shareable = |raw: &abi::Kernel| raw.handle.retain.is_some() || raw.handle.release.is_none();
    let foreign = (&**kernel as &dyn Any).downcast_ref::<ForeignKernel>().map(|foreign| foreign.raw.0);
    foreign.filter(shareable).unwrap_or_else(|| abi::Kernel {
        handle: arena.handle(Typed(kernel.clone(), operator.operands.clone(), operator.result)),
        apply: Some(apply),
        apply_lanes: Some(apply_lanes),
        invert: Some(invert),
    })
}

pub fn read(raw: &abi::Kernel, result: Type) -> Option<Arc<dyn Kernel>> {
    raw.apply?;
    Some(Arc::new(ForeignKernel { owned: Owned::new(raw.handle), raw: Shared(*raw), mask: result.mask() }))
}

struct ForeignKernel {
    owned: Owned,
    raw: Shared<abi::Kernel>,
    /// A kernel in C easily leaves bits above the width, which would make equal values differ.
    mask: u64,
}

impl Kernel for ForeignKernel {
    fn apply(&self, operands: &[Slice], out: &mut Column) -> Result<()> {
        let Some(apply) = self.raw.0.apply else { return Ok(()) };
        let (operands, start) = (operands.iter().map(|column| lend_column(*column)).collect::<Few<_>>(), out.len());
        // SAFETY: see the parent module.
        ask(|reply| unsafe { apply(self.owned.payload(), Array::of(&operands), reply) }, |raw| append(raw, out))?;
        if self.mask != u64::MAX {
            out.words_mut()[start..].iter_mut().for_each(|word| *word &= self.mask);
        }
        Ok(())
    }

    fn apply_lanes(&self, lane: usize, operands: &[&[u8]], out: &mut [u8]) -> Result<bool> {
        let Some(apply_lanes) = self.raw.0.apply_lanes else { return Ok(false) };
        let operands: Few<_> = operands.iter().map(|lanes| lanes[..out.len()].as_ptr()).collect();
        let (payload, mut done) = (self.owned.payload(), false);
        let call = |reply| {
            // SAFETY: see the parent module; each operand is as long as `out`.
            done = unsafe { apply_lanes(payload, lane, Array::of(&operands), out.as_mut_ptr(), out.len(), reply) }
        };
        ask(call, |(): &()| Ok(()))?;
        Ok(done)
    }

    fn invert(&self, position: usize, operands: &[Slice], out: &mut Column) -> Result<()> {
        let Some(invert) = self.raw.0.invert else { bail!("an operator declares an inverse, but its kernel has none") };
        let (payload, operands) = (self.owned.payload(), operands.iter().map(|c| lend_column(*c)).collect::<Few<_>>());
        // SAFETY: see the parent module.
        ask(|reply| unsafe { invert(payload, position, Array::of(&operands), reply) }, |raw| append(raw, out)).map(drop)
    }
}
