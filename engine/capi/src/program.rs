//! Learned programs: calling, applying, saving and exporting.

use std::ffi::c_char;
use std::path::Path;
use std::ptr::null_mut;

use noisyn::{Apply, Export, Output, Program, Result, Table};

use crate::call::{
    NoisynError, array, attempt, c_string, fill, give, give_raw, give_text, need, optional_text, text, within,
};
use crate::engine::NoisynEngine;
use crate::options::{NoisynOptions, configure};
use crate::table::NoisynTable;

/// A function from some columns of a table to one more.
pub struct NoisynProgram(pub(crate) Program);

/// What `noisyn_program_apply` met.
#[repr(C)]
pub struct NoisynApplied {
    pub rows: usize,
    /// The rows whose target differs from the prediction.
    pub broken: usize,
    /// The rows that have no prediction.
    pub unhandled: usize,
}

#[unsafe(no_mangle)]
pub extern "C" fn noisyn_program_delete(program: Option<Box<NoisynProgram>>) {
    drop(program);
}

/// The program in infix.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_program_text(
    program: Option<&NoisynProgram>,
    out: *mut *mut c_char,
) -> *mut NoisynError {
    give_text(out, || Ok(need(program, "program")?.0.to_string()))
}

/// The number of columns that it takes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_program_inputs(program: Option<&NoisynProgram>, out: *mut usize) -> *mut NoisynError {
    fill(out, || Ok(need(program, "program")?.0.inputs().len()))
}

/// The name of the input at `index`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_program_input(
    program: Option<&NoisynProgram>,
    index: usize,
    out: *mut *mut c_char,
) -> *mut NoisynError {
    give_text(out, || {
        let inputs = need(program, "program")?.0.inputs();
        Ok(inputs[within(index, inputs.len(), "input")?].name.clone())
    })
}

/// Its value on a cell for each input, or NULL where it is undefined.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_program_call(
    program: Option<&NoisynProgram>,
    cells: *const *const c_char,
    count: usize,
    out: *mut *mut c_char,
) -> *mut NoisynError {
    give_raw(out, || {
        let cells = array(cells, count, "cells")?.iter().map(|&cell| text(cell, "cells"));
        let cell = need(program, "program")?.0.call_cells(&cells.collect::<Result<Vec<_>>>()?)?;
        Ok(cell.map_or(null_mut(), |cell| c_string(&cell).into_raw()))
    })
}

/// Its value on each row, as a table of one column. A cell is empty where there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_program_predict(
    program: Option<&NoisynProgram>,
    table: Option<&NoisynTable>,
    out: *mut *mut NoisynTable,
) -> *mut NoisynError {
    give(out, || {
        let predictions = need(program, "program")?.0.predict(&need(table, "table")?.0)?;
        Ok(NoisynTable(Table::from_columns([("predicted", predictions.cells)])?))
    })
}

/// Streams the table in the file `source` to the file `destination`, with one more column, `predicted`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_program_apply(
    engine: Option<&NoisynEngine>,
    program: Option<&NoisynProgram>,
    source: *const c_char,
    destination: *const c_char,
    options: Option<&NoisynOptions>,
    out: *mut NoisynApplied,
) -> *mut NoisynError {
    fill(out, || {
        let apply = configure::<Apply>(options, &need(engine, "engine")?.0)?;
        let output = Output::File(Path::new(text(destination, "destination")?));
        let applied = need(program, "program")?.0.apply(text(source, "source")?, output, &apply)?;
        Ok(NoisynApplied { rows: applied.rows, broken: applied.broken, unhandled: applied.unhandled })
    })
}

/// Saves it in a file, which appears whole or not at all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_program_save(program: Option<&NoisynProgram>, path: *const c_char) -> *mut NoisynError {
    attempt(|| need(program, "program")?.0.save(text(path, "path")?))
}

/// Loads a saved program. The engine must have its operators.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_program_load(
    engine: Option<&NoisynEngine>,
    path: *const c_char,
    out: *mut *mut NoisynProgram,
) -> *mut NoisynError {
    give(out, || need(engine, "engine")?.0.load(text(path, "path")?).map(NoisynProgram))
}

/// The text that `noisyn_program_save` writes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_program_to_json(
    program: Option<&NoisynProgram>,
    out: *mut *mut c_char,
) -> *mut NoisynError {
    give_text(out, || Ok(need(program, "program")?.0.to_json()))
}

/// As `noisyn_program_load`, from that text.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_program_from_json(
    engine: Option<&NoisynEngine>,
    json: *const c_char,
    out: *mut *mut NoisynProgram,
) -> *mut NoisynError {
    give(out, || need(engine, "engine")?.0.load_json(text(json, "json")?).map(NoisynProgram))
}

/// Source code that stands alone, in "c", "rust", "python", "javascript", "sql" or "smtlib". `name` names the
/// function and `table_name` the table that SQL reads; either may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_program_export(
    engine: Option<&NoisynEngine>,
    program: Option<&NoisynProgram>,
    language: *const c_char,
    name: *const c_char,
    table_name: *const c_char,
    out: *mut *mut c_char,
) -> *mut NoisynError {
    give_text(out, || {
        let export = Export::to(text(language, "language")?.parse()?);
        let export = optional_text(name, "name")?.into_iter().fold(export, Export::name);
        let export = optional_text(table_name, "table_name")?.into_iter().fold(export, Export::table);
        need(engine, "engine")?.0.export(&need(program, "program")?.0, &export)
    })
}
