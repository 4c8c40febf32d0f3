//! Tables, from memory or from a file.

use std::ffi::{c_char, c_void};

use noisyn::{Cells, Learn, Reader, Result, Table, write_float};

use crate::call::{NoisynError, array, fill, give, give_text, need, text, usage, within};
use crate::engine::NoisynEngine;
use crate::options::{NoisynOptions, configure};

/// Named columns of cells.
pub struct NoisynTable(pub(crate) Table);

/// `NoisynSeries.kind` for `const char *` values, which are read as a file's cells are. NULL is blank.
pub const NOISYN_STRINGS: u32 = 1;
/// For `int64_t` values.
pub const NOISYN_INT64S: u32 = 2;
/// For `uint64_t` values.
pub const NOISYN_UINT64S: u32 = 3;
/// For `double` values, which are read to 15 digits. NaN is blank.
pub const NOISYN_DOUBLES: u32 = 4;

/// One column of the host's data.
#[repr(C)]
pub struct NoisynSeries {
    pub name: *const c_char,
    pub kind: u32,
    /// An array with a value for each row.
    pub values: *const c_void,
}

unsafe fn cells(series: &NoisynSeries, rows: usize) -> Result<Cells> {
    let mut cells = Cells::default();
    match series.kind {
        NOISYN_STRINGS => {
            for &cell in array(series.values.cast::<*const c_char>(), rows, "values")? {
                cells.push(if cell.is_null() { "" } else { text(cell, "values")? });
            }
        }
        NOISYN_INT64S => cells = Cells::display(array(series.values.cast::<i64>(), rows, "values")?),
        NOISYN_UINT64S => cells = Cells::display(array(series.values.cast::<u64>(), rows, "values")?),
        NOISYN_DOUBLES => {
            for &number in array(series.values.cast::<f64>(), rows, "values")? {
                cells.push_with(|cell| write_float(number, cell));
            }
            cells = cells.of_floats();
        }
        kind => return Err(usage(format!("a column has the unknown kind {kind}"))),
    }
    Ok(cells)
}

/// Copies `count` columns of `rows` values each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_table_new(
    columns: *const NoisynSeries,
    count: usize,
    rows: usize,
    out: *mut *mut NoisynTable,
) -> *mut NoisynError {
    give(out, || {
        let column = |series: &NoisynSeries| Ok((text(series.name, "name")?, cells(series, rows)?));
        let columns: Vec<_> = array(columns, count, "columns")?.iter().map(column).collect::<Result<_>>()?;
        Ok(NoisynTable(Table::from_columns(columns)?))
    })
}

/// Reads a CSV, TSV, JSON, JSON Lines or xlsx file. It takes the options of `noisyn_engine_learn`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_table_read(
    engine: Option<&NoisynEngine>,
    path: *const c_char,
    options: Option<&NoisynOptions>,
    out: *mut *mut NoisynTable,
) -> *mut NoisynError {
    give(out, || {
        let learn = configure::<Learn>(options, &need(engine, "engine")?.0)?;
        Ok(NoisynTable(Reader::open(text(path, "path")?, &learn.read)?.read_all()?))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn noisyn_table_delete(table: Option<Box<NoisynTable>>) {
    drop(table);
}

/// The number of data rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_table_rows(table: Option<&NoisynTable>, out: *mut usize) -> *mut NoisynError {
    fill(out, || Ok(need(table, "table")?.0.len()))
}

/// A cell. Rows and columns count from 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn noisyn_table_cell(
    table: Option<&NoisynTable>,
    row: usize,
    column: usize,
    out: *mut *mut c_char,
) -> *mut NoisynError {
    give_text(out, || {
        let table = &need(table, "table")?.0;
        Ok(table.column(within(column, table.names().len(), "column")?).get(within(row, table.len(), "row")?).into())
    })
}
