//! Engines, and the searches that they run.

use std::ffi::{c_char, c_void};

use noisyn::plugin::abi::Plugin;
use noisyn::{Ask, Engine, Learn, Question, Search, Signature, Simplify, Sygus};

use crate::call::{NoisynError, attempt, give, give_json, give_text, need, text};
use crate::function::{Function, NoisynFunction};
use crate::options::{NoisynOptions, configure, loss};
use crate::program::NoisynProgram;
use crate::report::NoisynReport;
use crate::table::NoisynTable;

/// A set of plugins. Engines are independent, and what one gives may outlive it.
pub struct NoisynEngine(pub(crate) Engine);

/// An engine with the bundled plugins.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_engine_new(out: *mut *mut NoisynEngine) -> *mut NoisynError {
    give(out, || Ok(NoisynEngine(Engine::new())))
}

#[unsafe(no_mangle)]
pub extern "C" fn noisyn_engine_delete(engine: Option<Box<NoisynEngine>>) {
    drop(engine);
}

/// Adds the plugin in a shared library. That runs its code, so it must be trusted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_engine_load_plugin(
    engine: Option<&mut NoisynEngine>,
    path: *const c_char,
) -> *mut NoisynError {
    attempt(|| need(engine, "engine")?.0.load_plugin(text(path, "path")?))
}

/// Adds the host's own libraries, generators, samplers and domains, as a plugin's entry point would give them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_engine_add_plugin(
    engine: Option<&mut NoisynEngine>,
    plugin: *const Plugin,
) -> *mut NoisynError {
    attempt(|| {
        let engine = need(engine, "engine")?;
        engine.0.add_plugin(noisyn::Plugin::from_raw(need((!plugin.is_null()).then_some(plugin), "plugin")?)?);
        Ok(())
    })
}

/// Adds an operator with a signature such as "mix(u32, u32) -> u32". `function` is called from several threads at once,
/// and equal operands must give equal results. `payload` must outlive the engine and the programs that it gives.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_engine_add_operator(
    engine: Option<&mut NoisynEngine>,
    signature: *const c_char,
    function: NoisynFunction,
    payload: *mut c_void,
) -> *mut NoisynError {
    attempt(|| {
        let signature: Signature = text(signature, "signature")?.parse()?;
        let (function, Signature { operands, result, .. }) = (Function::new(function, payload)?, signature.clone());
        let call = move |values: &[_]| function.call(values.iter().zip(operands.iter().copied()), result);
        need(engine, "engine")?.0.add_operator(signature, call);
        Ok(())
    })
}

/// Learns the rule behind one column, finds the rows that break it, and fills those that are blank.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_engine_learn(
    engine: Option<&NoisynEngine>,
    table: Option<&NoisynTable>,
    options: Option<&NoisynOptions>,
    out: *mut *mut NoisynReport,
) -> *mut NoisynError {
    give(out, || {
        let engine = &need(engine, "engine")?.0;
        let learn = Learn { loss: loss(options), ..configure::<Learn>(options, engine)? };
        engine.learn(&need(table, "table")?.0, &learn).map(NoisynReport::new)
    })
}

/// Learns by asking `oracle` for the output on some inputs, one call at a time. The questions are the blank rows of
/// `table`, or are made up if that is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_engine_ask(
    engine: Option<&NoisynEngine>,
    table: Option<&NoisynTable>,
    oracle: NoisynFunction,
    payload: *mut c_void,
    options: Option<&NoisynOptions>,
    out: *mut *mut NoisynReport,
) -> *mut NoisynError {
    give(out, || {
        let (engine, oracle) = (&need(engine, "engine")?.0, Function::new(oracle, payload)?);
        let ask = configure::<Ask>(options, engine)?;
        let oracle = &mut |question: &Question| oracle.answer(question);
        Ok(NoisynReport::new(match table {
            Some(table) => engine.ask_table(&table.0, &ask, oracle)?.0,
            None => engine.ask(&ask, oracle)?,
        }))
    })
}

/// Solves the text of a SyGuS file, and gives the standard's response: a `define-fun`, `infeasible` or `fail`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_engine_sygus(
    engine: Option<&NoisynEngine>,
    source: *const c_char,
    options: Option<&NoisynOptions>,
    out: *mut *mut c_char,
) -> *mut NoisynError {
    give_text(out, || {
        let engine = &need(engine, "engine")?.0;
        let sygus = configure::<Sygus>(options, engine)?;
        Ok(engine.sygus("source", text(source, "source")?, &sygus)?.to_string())
    })
}

/// Finds a smaller expression with the same value. `is_proved`, unless it is NULL, learns whether Z3 proved that, or
/// whether it was only tested.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_engine_simplify(
    engine: Option<&NoisynEngine>,
    expression: *const c_char,
    options: Option<&NoisynOptions>,
    is_proved: *mut bool,
    out: *mut *mut NoisynProgram,
) -> *mut NoisynError {
    give(out, || {
        let engine = &need(engine, "engine")?.0;
        let simplify = configure::<Simplify>(options, engine)?;
        let simplified = engine.simplify(text(expression, "expression")?, &simplify)?;
        if !is_proved.is_null() {
            is_proved.write(simplified.evidence == noisyn::Evidence::Proved);
        }
        Ok(NoisynProgram(simplified.program))
    })
}

/// Runs a spec whose data and cost come from a plugin's domain, and gives the JSON of `noisyn solve --json`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_engine_solve(
    engine: Option<&NoisynEngine>,
    spec: *const c_char,
    options: Option<&NoisynOptions>,
    out: *mut *mut c_char,
) -> *mut NoisynError {
    give_json(out, || {
        let engine = &need(engine, "engine")?.0;
        engine.solve_domain(&engine.spec_or_yaml(text(spec, "spec")?)?, &configure::<Search>(options, engine)?)
    })
}
