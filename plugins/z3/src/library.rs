//! Opens Z3 on first use, so that noisyn builds, installs and runs where there is none.
//!
//! The `z3` crate calls Z3's C functions by name. This file defines those that we reach, and forwards each to the
//! library that was opened.

use std::ffi::{c_int, c_uint};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use libloading::Library;
use noisyn_plugin::{Error, Result};
use z3_sys::{
    Z3_ast, Z3_config, Z3_context, Z3_error_code, Z3_error_handler, Z3_lbool, Z3_model, Z3_params, Z3_solver, Z3_sort,
    Z3_string, Z3_symbol, Z3_tactic,
};

/// Older releases lack functions that the `z3` crate calls.
const OLDEST: [c_uint; 3] = [4, 13, 3];

/// Names a Z3 library to use in place of the one that `noisyn setup z3` installs.
const VARIABLE: &str = "NOISYN_Z3";

/// Loaded code belongs to the process, and is never unloaded: Z3 leaves threads and destructors behind.
static OPENED: OnceLock<(Functions, Library)> = OnceLock::new();

/// Makes sure that Z3 can be called. A failure is not remembered, since Z3 may be installed later.
pub fn open() -> Result<()> {
    if OPENED.get().is_none() {
        let installed = || crate::setup::library_path().filter(|path| path.exists());
        let chosen = std::env::var_os(VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from);
        let path = chosen.or_else(installed).unwrap_or_else(|| crate::setup::library_name().into());
        let opened = load(&path)?;
        OPENED.get_or_init(|| opened);
    }
    Ok(())
}

/// Checks that the library at `path` is a Z3 that we can use.
pub(crate) fn check(path: &Path) -> Result<()> {
    load(path).map(drop)
}

fn load(path: &Path) -> Result<(Functions, Library)> {
    let missing = |error: libloading::Error| unusable(&error.to_string());
    // SAFETY: the path is the user's choice of Z3, our own installation or the system's.
    let library = unsafe { Library::new(path) }.map_err(missing)?;
    let functions = Functions::find(&library).map_err(missing)?;
    let [mut major, mut minor, mut patch, mut revision] = [0; 4];
    // SAFETY: the library is open, and the function only writes the four numbers.
    unsafe { (functions.Z3_get_version)(&mut major, &mut minor, &mut patch, &mut revision) };
    if [major, minor, patch] < OLDEST {
        let oldest = OLDEST.map(|part| part.to_string()).join(".");
        return Err(unusable(&format!("{} is Z3 {major}.{minor}.{patch}, older than {oldest}", path.display())));
    }
    Ok((functions, library))
}

fn unusable(why: &str) -> Error {
    Error::new(format!("this needs Z3; install it with `noisyn setup z3` ({why})"))
}

macro_rules! forward {
    ($($name:ident($($parameter:ident: $type:ty),*) $(-> $result:ty)?;)*) => {
        #[allow(non_snake_case)]
        struct Functions {
            $($name: unsafe extern "C" fn($($type),*) $(-> $result)?,)*
        }

        impl Functions {
            fn find(library: &Library) -> Result<Self, libloading::Error> {
                // SAFETY: each type is that of the declaration in `z3-sys`, as the constants below check.
                unsafe { Ok(Self { $($name: *library.get(concat!(stringify!($name), "\0").as_bytes())?,)* }) }
            }
        }

        $(
            const _: unsafe extern "C" fn($($type),*) $(-> $result)? = z3_sys::$name;

            // A shared library that holds this crate must not export these: its host may have a Z3 of its own.
            #[cfg(all(unix, not(target_vendor = "apple")))]
            std::arch::global_asm!(concat!(".hidden ", stringify!($name)));

            #[unsafe(no_mangle)]
            unsafe extern "C" fn $name($($parameter: $type),*) $(-> $result)? {
                // A host that calls the `z3` crate itself comes here before we have opened anything.
                let (functions, _) = OPENED.get().or_else(|| open().ok().and(OPENED.get())).expect("Z3 is installed");
                // SAFETY: the caller keeps the contract of the function that this one stands for.
                unsafe { (functions.$name)($($parameter),*) }
            }
        )*
    };
}

forward! {
    Z3_get_version(major: *mut c_uint, minor: *mut c_uint, patch: *mut c_uint, revision: *mut c_uint);
    Z3_mk_config() -> Option<Z3_config>;
    Z3_del_config(config: Z3_config);
    Z3_mk_context_rc(config: Z3_config) -> Option<Z3_context>;
    Z3_del_context(context: Z3_context);
    Z3_set_error_handler(context: Z3_context, handler: Z3_error_handler);
    Z3_get_error_code(context: Z3_context) -> Z3_error_code;
    Z3_get_error_msg(context: Z3_context, code: Z3_error_code) -> Z3_string;
    Z3_interrupt(context: Z3_context);

    Z3_mk_tactic(context: Z3_context, name: Z3_string) -> Option<Z3_tactic>;
    Z3_tactic_inc_ref(context: Z3_context, tactic: Z3_tactic);
    Z3_tactic_dec_ref(context: Z3_context, tactic: Z3_tactic);
    Z3_tactic_and_then(context: Z3_context, first: Z3_tactic, second: Z3_tactic) -> Option<Z3_tactic>;

    Z3_mk_solver(context: Z3_context) -> Option<Z3_solver>;
    Z3_mk_solver_from_tactic(context: Z3_context, tactic: Z3_tactic) -> Option<Z3_solver>;
    Z3_solver_inc_ref(context: Z3_context, solver: Z3_solver);
    Z3_solver_dec_ref(context: Z3_context, solver: Z3_solver);
    Z3_solver_set_params(context: Z3_context, solver: Z3_solver, params: Z3_params);
    Z3_solver_from_string(context: Z3_context, solver: Z3_solver, script: Z3_string);
    Z3_solver_check(context: Z3_context, solver: Z3_solver) -> Z3_lbool;
    Z3_solver_get_reason_unknown(context: Z3_context, solver: Z3_solver) -> Z3_string;
    Z3_solver_get_model(context: Z3_context, solver: Z3_solver) -> Option<Z3_model>;

    Z3_mk_params(context: Z3_context) -> Option<Z3_params>;
    Z3_params_inc_ref(context: Z3_context, params: Z3_params);
    Z3_params_dec_ref(context: Z3_context, params: Z3_params);
    Z3_params_set_bool(context: Z3_context, params: Z3_params, key: Z3_symbol, value: bool);
    Z3_params_set_uint(context: Z3_context, params: Z3_params, key: Z3_symbol, value: c_uint);

    Z3_model_inc_ref(context: Z3_context, model: Z3_model);
    Z3_model_dec_ref(context: Z3_context, model: Z3_model);
    Z3_model_eval(context: Z3_context, model: Z3_model, term: Z3_ast, complete: bool, value: *mut Z3_ast) -> bool;

    Z3_mk_string_symbol(context: Z3_context, name: Z3_string) -> Option<Z3_symbol>;
    Z3_mk_int_symbol(context: Z3_context, number: c_int) -> Option<Z3_symbol>;
    Z3_mk_bool_sort(context: Z3_context) -> Option<Z3_sort>;
    Z3_mk_int_sort(context: Z3_context) -> Option<Z3_sort>;
    Z3_mk_bv_sort(context: Z3_context, width: c_uint) -> Option<Z3_sort>;
    Z3_sort_to_ast(context: Z3_context, sort: Z3_sort) -> Option<Z3_ast>;
    Z3_mk_const(context: Z3_context, name: Z3_symbol, sort: Z3_sort) -> Option<Z3_ast>;
    Z3_inc_ref(context: Z3_context, term: Z3_ast);
    Z3_dec_ref(context: Z3_context, term: Z3_ast);
    Z3_get_ast_id(context: Z3_context, term: Z3_ast) -> c_uint;
    Z3_get_bool_value(context: Z3_context, term: Z3_ast) -> Z3_lbool;
    Z3_get_numeral_int64(context: Z3_context, term: Z3_ast, value: *mut i64) -> bool;
    Z3_get_numeral_uint64(context: Z3_context, term: Z3_ast, value: *mut u64) -> bool;
}
