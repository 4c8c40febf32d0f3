//! Programs and reports.

use std::path::PathBuf;

use noisyn::{Apply, Export, Output};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::call::{Options, exception, run};
use crate::engine::Engine;
use crate::predictions::{Predictions, Reading};
use crate::table::Table;
use crate::value::{Kind, read_value};

#[pyclass(frozen, module = "noisyn._native")]
pub struct Program {
    pub engine: Engine,
    pub inner: noisyn::Program,
    /// That of the target column, if it came from Python.
    pub kind: Option<Kind>,
}

#[pymethods]
impl Program {
    fn __str__(&self) -> String {
        self.inner.to_string()
    }

    #[getter]
    fn inputs(&self) -> Vec<&str> {
        self.inner.inputs().iter().map(|field| field.name.as_str()).collect()
    }

    #[getter]
    fn output(&self) -> &str {
        &self.inner.output().name
    }

    #[getter]
    fn kind(&self) -> Option<&'static str> {
        self.kind.map(Kind::name)
    }

    fn call(&self, py: Python, arguments: Vec<Bound<PyAny>>) -> PyResult<Py<PyAny>> {
        if arguments.len() != self.inner.inputs().len() {
            let (names, given) = (self.inputs().join(", "), arguments.len());
            return Err(PyTypeError::new_err(format!("the program takes ({names}), but was given {given} values")));
        }
        let values = arguments.iter().zip(self.inner.inputs()).map(|(argument, field)| read_value(argument, field));
        let value = self.inner.call(&values.collect::<PyResult<Vec<_>>>()?);
        let (output, value) = (self.inner.output(), value.map_err(|error| self.engine.raised.exception(error))?);
        output.format(&value).map_or_else(|| Ok(py.None()), |cell| Reading::new(output, self.kind).object(py, &cell))
    }

    fn predict(&self, py: Python, table: &Table) -> PyResult<Predictions> {
        let output = self.inner.output();
        let reading = Reading::new(output, self.kind);
        let predictions = py.detach(|| Ok(Predictions::new(self.inner.predict(&table.inner)?, output.ty, reading)));
        predictions.map_err(|error| self.engine.raised.exception(error))
    }

    fn apply(&self, py: Python, source: PathBuf, to: PathBuf, options: Options) -> PyResult<(usize, usize, usize)> {
        let applied = run(py, &self.engine.raised, |caller| {
            self.inner.apply(source, Output::File(&to), &caller.configure::<Apply>(&self.engine.inner, options)?)
        })?;
        Ok((applied.rows, applied.broken, applied.unhandled))
    }

    fn to_json(&self) -> String {
        self.inner.to_json()
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.inner.save(path).map_err(exception)
    }

    fn export(&self, to: &str, name: Option<String>, table: String) -> PyResult<String> {
        let export = Export::to(to.parse().map_err(exception)?).table(table);
        self.engine.inner.export(&self.inner, &name.into_iter().fold(export, Export::name)).map_err(exception)
    }
}

#[pyclass(frozen, module = "noisyn._native")]
pub struct Report {
    pub engine: Engine,
    pub inner: noisyn::Report,
    pub kind: Option<Kind>,
}

#[pymethods]
impl Report {
    fn __str__(&self) -> String {
        self.inner.to_string()
    }

    fn to_json(&self) -> String {
        self.inner.to_json()
    }

    fn to_html(&self) -> String {
        self.inner.to_html()
    }

    #[getter]
    fn status(&self) -> String {
        self.inner.status.to_string()
    }

    #[getter]
    fn kind(&self) -> Option<&'static str> {
        self.kind.map(Kind::name)
    }

    fn program(&self) -> Option<Program> {
        self.inner.program.clone().map(|inner| Program { engine: self.engine.clone(), inner, kind: self.kind })
    }
}

/// A cell of a target column of this kind as a value, or as its text if it is none.
#[pyfunction]
pub fn read_cell(py: Python, cell: &str, kind: Option<&str>) -> PyResult<Py<PyAny>> {
    kind.and_then(Kind::named).unwrap_or(Kind::Text).read(py, cell)
}
