//! Operator libraries across the ABI.

use std::ffi::{c_char, c_void};
use std::sync::Arc;

use noisyn_core::{Column, Entry, Kernel, Library, Operator, Result, Semantics, Slice, Type, bail};

use super::call::{Arena, Owned, Shared, answer, ask, c_text, give, read_text, state};
use super::data::{lend_type, read_types};
use super::kernel::Few;
use super::terms::Operators;
use crate::abi::{self, Array, Reply};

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
