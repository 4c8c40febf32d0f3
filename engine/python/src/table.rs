//! Tables from Python's columns.

use std::path::PathBuf;

use noisyn::{Cells, Configure, Learn, Reader, write_float};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arrow;
use crate::call::exception;
use crate::engine::Engine;
use crate::value::{Kind, write_cell};

/// One column on its way into a table.
pub struct Series {
    pub name: String,
    pub cells: Cells,
    pub kind: Kind,
}

/// One or more columns, as `_tables.py` gives them.
#[derive(FromPyObject)]
enum Part<'py> {
    /// A name, a NumPy type and the bytes of an array.
    Numbers(String, String, Bound<'py, PyBytes>),
    /// A name and an iterable.
    Objects(String, Bound<'py, PyAny>),
    Arrow(Bound<'py, PyAny>),
}

#[pyclass(frozen, module = "noisyn._native")]
pub struct Table {
    pub inner: noisyn::Table,
    /// Empty if the table came from a file.
    kinds: Vec<Kind>,
}

impl Table {
    pub fn kind(&self, name: &str) -> Option<Kind> {
        self.kinds.get(self.inner.names().iter().position(|known| known == name)?).copied()
    }
}

#[pymethods]
impl Table {
    #[new]
    fn new(py: Python, parts: Vec<Part>) -> PyResult<Self> {
        let mut columns = Vec::new();
        for part in parts {
            match part {
                Part::Numbers(name, ty, bytes) => {
                    let bytes = bytes.as_bytes();
                    columns.push(py.detach(|| numbers(name, &ty, bytes))?);
                }
                Part::Objects(name, values) => columns.push(objects(name, &values)?),
                Part::Arrow(source) => columns.extend(arrow::read(&source)?),
            }
        }
        let kinds = columns.iter().map(|series| series.kind).collect();
        let column =
            |Series { name, cells, kind }| (name, if matches!(kind, Kind::Float) { cells.of_floats() } else { cells });
        let inner = noisyn::Table::from_columns(columns.into_iter().map(column));
        Ok(Self { inner: inner.map_err(exception)?, kinds })
    }

    #[staticmethod]
    fn read(py: Python, engine: &Engine, path: PathBuf, options: Vec<(String, String)>) -> PyResult<Self> {
        let read = Learn::from_pairs(&engine.inner, &options).map_err(exception)?.read;
        let inner = py.detach(|| Reader::open(path, &read)?.read_all()).map_err(exception)?;
        Ok(Self { inner, kinds: Vec::new() })
    }

    #[getter]
    fn names(&self) -> Vec<String> {
        self.inner.names().to_vec()
    }
}

fn numbers(name: String, ty: &str, bytes: &[u8]) -> PyResult<Series> {
    fn each<const N: usize, T>(bytes: &[u8], read: fn([u8; N]) -> T, write: impl Fn(T, &mut String)) -> Cells {
        let mut cells = Cells::default();
        bytes.as_chunks().0.iter().for_each(|&chunk| cells.push_with(|cell| write(read(chunk), cell)));
        cells
    }
    fn integer(number: impl itoa::Integer, cell: &mut String) {
        cell.push_str(itoa::Buffer::new().format(number));
    }
    let (cells, kind) = match ty {
        "int64" => (each(bytes, i64::from_ne_bytes, integer), Kind::Int),
        "uint64" => (each(bytes, u64::from_ne_bytes, integer), Kind::Int),
        "float32" => (each(bytes, f32::from_ne_bytes, arrow::write_single), Kind::Float),
        "float64" => (each(bytes, f64::from_ne_bytes, write_float), Kind::Float),
        _ => return Err(PyTypeError::new_err(format!("column {name:?} has the type {ty}"))),
    };
    Ok(Series { name, cells, kind })
}

/// A column has the kind of most of its values, since a few may be wrong.
fn objects(name: String, values: &Bound<PyAny>) -> PyResult<Series> {
    let (mut cells, mut counts) = (Cells::default(), [0_usize; Kind::ALL.len()]);
    for value in values.try_iter()? {
        let (value, mut kind) = (value?, Ok(None));
        cells.push_with(|cell| kind = write_cell(&value, cell));
        let place = |error: PyErr| {
            let located = format!("in column {name:?} at index {}: {}", cells.len() - 1, error.value(values.py()));
            PyTypeError::new_err(located)
        };
        kind.map_err(place)?.inspect(|&kind| counts[kind as usize] += 1);
    }
    if counts[Kind::Float as usize] > 0 {
        counts[Kind::Float as usize] += std::mem::take(&mut counts[Kind::Int as usize]);
    }
    let kind = Kind::ALL.into_iter().rev().max_by_key(|&kind| counts[kind as usize]).unwrap_or(Kind::Text);
    Ok(Series { name, cells, kind })
}
