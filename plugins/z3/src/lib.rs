//! BITSYN's use of Z3 (section 4 of the paper): a program generator that allows errors, and the search for an input
//! that makes a term true, on which proofs rest.
//!
//! Nothing here needs Z3 until it is called. [`install`] fetches it.

mod components;
mod encoding;
mod generator;
mod library;
mod setup;
mod solver;

use noisyn_plugin::{Host, Node, Plugin, Result, Term, Type, Value, bail, export_plugin, smtlib};

pub use self::components::is_quadratic;
pub use self::library::open;
pub use self::setup::{VERSION, install};
pub use self::solver::{Answer, Budget, Query};

/// Looks for inputs of these types that make a Boolean term true. A witness is replayed in our own evaluator.
pub fn satisfy(formula: &Term, inputs: &[Type], budget: Budget, host: &dyn Host) -> Result<Answer> {
    let formula = formula.inlined();
    let has_integers = has_integers(formula.nodes().iter().map(Node::ty).chain(inputs.iter().copied()))?;
    let mut query = Query { has_integers, ..Query::default() };
    let names: Vec<_> = (0..inputs.len()).map(|position| format!("x{position}")).collect();
    for (name, &ty) in names.iter().zip(inputs) {
        query.declare(name, ty)?;
    }
    query.assert(smtlib::term(&formula, &names, &[""; 0])?);
    Ok(match query.solve(budget, host)? {
        // Our integers are undefined where SMT-LIB's overflow or are divided by zero.
        Answer::Sat(values) if formula.call(&values)? != Value::Bool(true) => Answer::Unknown,
        answer => answer,
    })
}

/// Whether any of the types is the integers. Those that we do not give to Z3 are refused.
fn has_integers(mut types: impl Iterator<Item = Type>) -> Result<bool> {
    types.try_fold(false, |found, ty| match ty {
        Type::Bool | Type::Bits { .. } | Type::Int => Ok(found || ty == Type::Int),
        _ => bail!("Z3 is used for Booleans, bit-vectors and integers, and not for the type {ty}"),
    })
}

/// The plugin, for hosts that add it without the C ABI.
pub fn plugin() -> Plugin {
    Plugin::new("z3").generator("z3", "Short programs with free constants, from an SMT solver", generator::Z3::new)
}

export_plugin!(noisyn_z3_plugin, plugin);
