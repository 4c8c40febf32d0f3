//! What an engine offers, and checks of specs and plugins.

use std::ffi::c_char;

use crate::call::{NoisynError, give_json, give_text, need, optional_text, text};
use crate::engine::NoisynEngine;

/// The specs, plugins, operators and languages, as JSON: `[{"title", "items": [{"name", "summary"}]}]`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_engine_list(engine: Option<&NoisynEngine>, out: *mut *mut c_char) -> *mut NoisynError {
    give_json(out, || need(engine, "engine")?.0.list())
}

/// The YAML of a bundled spec.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_engine_spec(
    engine: Option<&NoisynEngine>,
    name: *const c_char,
    out: *mut *mut c_char,
) -> *mut NoisynError {
    give_text(out, || Ok(need(engine, "engine")?.0.spec(text(name, "name")?)?.source().into()))
}

/// Checks a spec, which is a bundled name, a path or the YAML itself, and gives an outline of its grammar.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_engine_check(
    engine: Option<&NoisynEngine>,
    spec: *const c_char,
    out: *mut *mut c_char,
) -> *mut NoisynError {
    give_text(out, || {
        let engine = &need(engine, "engine")?.0;
        engine.check(&engine.spec_or_yaml(text(spec, "spec")?)?)
    })
}

/// Checks the text of a SyGuS file, and gives an outline of its grammar.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_engine_check_sygus(
    engine: Option<&NoisynEngine>,
    source: *const c_char,
    out: *mut *mut c_char,
) -> *mut NoisynError {
    give_text(out, || need(engine, "engine")?.0.check_sygus("source", text(source, "source")?))
}

/// Runs and tests the plugin in a shared library, and gives JSON: `{"plugin", "components": [], "faults": []}`.
/// `spec` is NULL, or names a domain of the plugin.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_engine_check_plugin(
    engine: Option<&NoisynEngine>,
    path: *const c_char,
    spec: *const c_char,
    seed: u64,
    out: *mut *mut c_char,
) -> *mut NoisynError {
    give_json(out, || {
        let engine = &need(engine, "engine")?.0;
        let spec = optional_text(spec, "spec")?.map(|spec| engine.spec_or_yaml(spec)).transpose()?;
        engine.check_plugin(text(path, "path")?, spec.as_ref(), seed)
    })
}

/// Installs Z3 for this user with pip, unless it is there, and gives the library's path.
#[cfg(feature = "z3")]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_install_z3(out: *mut *mut c_char) -> *mut NoisynError {
    give_text(out, || Ok(noisyn::install_z3()?.display().to_string()))
}
