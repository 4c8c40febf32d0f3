//! Operator libraries and kernels across the ABI.

use std::any::Any;
use std::ffi::{c_char, c_void};
use std::sync::Arc;

use noisyn_core::{Column, Entry, Kernel, Library, Operator, Result, Semantics, Slice, Type, bail};
use smallvec::SmallVec;

use super::call::{Arena, Owned, Shared, answer, ask, c_text, give, read_text, state};
use super::data::{Lent, append, lend_column, lend_type, read_types};
use super::terms::Operators;
use crate::abi::{self, Array, Reply};

type Few<T> = SmallVec<[T; 4]>;

pub fn lend(library: Arc<dyn Library>, name: *const c_char, summary: *const c_char, arena: &Arena) -> abi::Component {
    unsafe extern "C" fn resolve(
        payload: *const c_void,
        name: *const c_char,
        indices: Array<u32>,
        operands: Array<abi::Type>,
        reply: *const Reply,
    ) {
        answer(reply, || {
            let library = state::<Arc<dyn Library>>(payload);
            let Some(mut operator) = library.resolve(&read_text(name), indices.read(), &read_types(&operands)?)? else {
                return Ok(());
            };
            if let Semantics::Body(_) = operator.semantics {
                operator.semantics = Semantics::Kernel(Arc::new(Interpreted(operator.clone())));
            }
            let arena = Arena::default();
            give(reply, &Operators::default().lend_operator(&operator, &arena)?)
        });
    }
    unsafe extern "C" fn catalogue(payload: *const c_void, reply: *const Reply) {
        answer(reply, || {
            let arena = Arena::default();
            state::<Arc<dyn Library>>(payload).catalogue().iter().try_for_each(|entry| {
                let [name, signature, summary] = [&entry.name, &entry.signature, &entry.summary].map(|t| arena.text(t));
                give(reply, &abi::Entry { name, signature, summary })
            })
        });
    }
    unsafe extern "C" fn helpers(payload: *const c_void, target: *const c_char, reply: *const Reply) {
        answer(reply, || {
            let source = c_text(&state::<Arc<dyn Library>>(payload).helpers(&read_text(target))?);
            give(reply, &source.as_ptr())
        });
    }
    let (kind, handle) = (abi::NOISYN_LIBRARY, arena.handle(library));
    abi::Component {
        kind,
        name,
        summary,
        handle,
        create: None,
        resolve: Some(resolve),
        catalogue: Some(catalogue),
        helpers: Some(helpers),
    }
}

/// A library's operator that has a body. The body's operators are unknown to the host, so it stays on this side.
struct Interpreted(Operator);

impl Kernel for Interpreted {
    fn apply(&self, operands: &[Slice], out: &mut Column) -> Result<()> {
        self.0.apply(operands, operands[0].len(), out)
    }
}

pub fn read(raw: &abi::Component) -> Result<Arc<dyn Library>> {
    if raw.resolve.is_none() {
        bail!("the library `{}` has no `resolve` function", read_text(raw.name));
    }
    Ok(Arc::new(ForeignLibrary(Owned::new(raw.handle), Shared(abi::Component { ..*raw }))))
}

struct ForeignLibrary(Owned, Shared<abi::Component>);

impl Library for ForeignLibrary {
    fn resolve(&self, name: &str, indices: &[u32], operands: &[Type]) -> Result<Option<Operator>> {
        let Some(resolve) = self.1.0.resolve else { return Ok(None) };
        let (c_name, types) = (c_text(name), operands.iter().map(|ty| lend_type(*ty)).collect::<Few<_>>());
        // SAFETY: see the parent module.
        let call =
            |reply| unsafe { resolve(self.0.payload(), c_name.as_ptr(), Array::of(indices), Array::of(&types), reply) };
        match ask(call, |raw| Operators::default().read_operator(raw))? {
            Some(operator) if operator.operands != operands => {
                bail!("a library gave `{name}` other operands than it was asked for")
            }
            operator => Ok(operator),
        }
    }

    fn catalogue(&self) -> Vec<Entry> {
        let mut entries = Vec::new();
        let add = |raw: &abi::Entry| {
            let [name, signature, summary] = [raw.name, raw.signature, raw.summary].map(read_text);
            entries.push(Entry { name, signature, summary });
            Ok(())
        };
        if let Some(catalogue) = self.1.0.catalogue {
            // A catalogue is only advice, so one that fails is as long as it got.
            // SAFETY: see the parent module.
            let _ = ask(|reply| unsafe { catalogue(self.0.payload(), reply) }, add);
        }
        entries
    }

    fn helpers(&self, target: &str) -> Result<String> {
        let (Some(helpers), target) = (self.1.0.helpers, c_text(target)) else { return Ok(String::new()) };
        // SAFETY: see the parent module.
        let call = |reply| unsafe { helpers(self.0.payload(), target.as_ptr(), reply) };
        Ok(ask(call, |source: &*const c_char| Ok(read_text(*source)))?.unwrap_or_default())
    }
}

/// A kernel, with the types of its operands and its result.
struct Typed(Arc<dyn Kernel>, Vec<Type>, Type);

pub fn lend_kernel(operator: &Operator, arena: &Arena) -> abi::Kernel {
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

pub fn read_kernel(raw: &abi::Kernel, result: Type) -> Option<Arc<dyn Kernel>> {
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
