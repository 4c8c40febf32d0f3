//! Programs and inputs to test with.

use noisyn_plugin::{Library, Op, Registry, Term, Type, Value};
use rand::Rng;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;

pub fn registry() -> Registry {
    let mut registry = Registry::default();
    let entries =
        [noisyn_bitsyn::noisyn_bitsyn_plugin, noisyn_numbers::noisyn_numbers_plugin, noisyn_text::noisyn_text_plugin];
    entries.into_iter().for_each(|entry| registry.link(entry).unwrap());
    registry
}

/// The operator of this name, applied.
pub fn call(registry: &Registry, name: &str, indices: &[u32], operands: &[&Term]) -> Term {
    let types: Vec<_> = operands.iter().map(|term| term.ty()).collect();
    Term::apply(&registry.resolve(name, indices, &types).unwrap().expect(name), operands.iter().copied())
}

/// Every operator that the library has for bit-vectors of this type and Booleans, at a few indices.
pub fn word_operators(registry: &Registry, ty: Type) -> Vec<Op> {
    let (width, truth) = (ty.width().unwrap(), Type::Bool);
    let indices: [&[u32]; 6] = [&[], &[0], &[2], &[35], &[width - 1, width / 2], &[width / 3, 0]];
    let operands: [&[Type]; 6] = [&[ty], &[ty, ty], &[ty, Type::bits(3)], &[truth, ty, ty], &[truth], &[truth, truth]];
    let mut found = Vec::new();
    for entry in registry.catalogue() {
        for (indices, operands) in indices.iter().flat_map(|indices| operands.map(|operands| (indices, operands))) {
            found.extend(registry.resolve(&entry.name, indices, operands).unwrap().filter(|op| !found.contains(op)));
        }
    }
    found
}

/// The words at which operators change their ways.
pub fn corners(ty: Type) -> Vec<u64> {
    let (width, sign) = (u64::from(ty.width().unwrap()), ty.mask() / 2 + 1);
    let words = [0, 1, 2, 7, width - 1, width, width + 1, 1 << 32, sign - 1, sign, u64::MAX - 6, u64::MAX];
    words.map(|word| word & ty.mask()).into()
}

pub fn word(random: &mut StdRng, ty: Type) -> Value {
    Value::word(if random.random() { *corners(ty).choose(random).unwrap() } else { random.random() }, ty)
}

/// A program of up to `steps` operators over `leaves`, in which later steps tend to read recent ones.
pub fn random_program(random: &mut StdRng, operators: &[Op], mut leaves: Vec<Term>, steps: usize) -> Term {
    for _ in 0..steps {
        let op = operators.choose(random).unwrap();
        let mut pick = |ty: &Type| {
            let fitting: Vec<_> = leaves.iter().filter(|term| term.ty() == *ty).collect();
            let among = if random.random() { fitting.len() } else { fitting.len().min(2) };
            fitting[fitting.len() - among..].choose(random).copied()
        };
        let operands: Option<Vec<_>> = op.operands.iter().map(&mut pick).collect();
        leaves.extend(operands.map(|operands| Term::apply(op, operands)));
    }
    leaves.into_iter().max_by_key(Term::instructions).unwrap()
}

/// Case 11 of the acceptance cases: each line doubles the last.
pub fn doubling(registry: &Registry, lines: usize) -> Term {
    (0..lines).fold(Term::input(0, Type::bits(64)), |last, _| call(registry, "+", &[], &[&last, &last]))
}
