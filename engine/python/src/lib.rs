//! `noisyn._native`: the Rust API, as the Python package in `noisyn/` needs it. `_native.pyi` has its types.

mod arrow;
mod call;
mod completion;
mod engine;
mod predictions;
mod program;
mod table;
mod value;

use std::ffi::OsString;
use std::path::PathBuf;

use pyo3::prelude::*;

/// Runs the command line, and returns its exit code.
#[pyfunction]
fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| noisyn::cli::run(arguments))
}

/// Installs Z3 for this user with pip, unless it is there, and returns the library's path.
#[pyfunction]
fn install_z3(py: Python) -> PyResult<PathBuf> {
    py.detach(noisyn::install_z3).map_err(call::exception)
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<completion::Completer>()?;
    module.add_class::<completion::Model>()?;
    module.add_class::<completion::Trainer>()?;
    module.add_class::<engine::Engine>()?;
    module.add_class::<predictions::Predictions>()?;
    module.add_class::<program::Program>()?;
    module.add_class::<program::Report>()?;
    module.add_class::<table::Table>()?;
    module.add_function(wrap_pyfunction!(program::read_cell, module)?)?;
    module.add_function(wrap_pyfunction!(install_z3, module)?)?;
    module.add_function(wrap_pyfunction!(main, module)?)
}
