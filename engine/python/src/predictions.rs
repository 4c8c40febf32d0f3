//! A program's values on a table, in the forms that Python's table libraries take.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type, UInt64Type};
use arrow_array::{
    Array, ArrayRef, ArrowPrimitiveType, BooleanArray, Float64Array, Int64Array, LargeStringArray, UInt64Array,
};
use noisyn::{Field, Type, Value, Verdict};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyCapsule};

use crate::arrow;
use crate::value::Kind;

/// How a program's cells become Python's values.
#[derive(Clone)]
pub struct Reading {
    field: Field,
    pub kind: Kind,
}

impl Reading {
    /// Like the values of the target column, if the program was learned from Python's; else by its output's type.
    pub fn new(output: &Field, kind: Option<Kind>) -> Self {
        match kind {
            Some(kind) => Self { field: Field::new("", kind.ty()), kind },
            None => Self { field: output.clone(), kind: Kind::of(output.ty) },
        }
    }

    /// A cell that is no value of the kind, as 2.5 is no `int`, is still a prediction.
    pub fn object(&self, py: Python, cell: &str) -> PyResult<Py<PyAny>> {
        match self.field.parse(cell) {
            Some(value) => self.kind.object(py, &value, self.field.ty),
            None => Kind::Float.read(py, cell),
        }
    }
}

#[pyclass(frozen, module = "noisyn._native")]
pub struct Predictions {
    inner: noisyn::Predictions,
    reading: Reading,
    /// The same, if Arrow has a simple type that holds every value.
    array: Option<ArrayRef>,
}

impl Predictions {
    pub fn new(inner: noisyn::Predictions, ty: Type, reading: Reading) -> Self {
        let predictions = Self { inner, reading, array: None };
        Self { array: predictions.array(ty), ..predictions }
    }

    fn cells(&self) -> impl Iterator<Item = Option<&str>> {
        let cells = self.inner.cells.iter().zip(&self.inner.verdicts);
        cells.map(|(cell, verdict)| (!matches!(verdict, Verdict::Unhandled | Verdict::Totals)).then_some(cell))
    }

    /// The values as objects, if they are numbers of this type. That spares reading them back from their cells.
    fn objects<'py, T: ArrowPrimitiveType<Native: IntoPyObject<'py>>>(
        &self,
        py: Python<'py>,
    ) -> Option<PyResult<Vec<Py<PyAny>>>> {
        Some(self.array.as_ref()?.as_primitive_opt::<T>()?.iter().map(|number| number.into_py_any(py)).collect())
    }

    fn array(&self, ty: Type) -> Option<ArrayRef> {
        fn all<T, A: Array + FromIterator<Option<T>> + 'static>(
            predictions: &Predictions,
            read: impl Fn(usize, &str) -> Option<T>,
        ) -> Option<ArrayRef> {
            let values =
                predictions.cells().enumerate().map(|(row, cell)| cell.map_or(Some(None), |c| read(row, c).map(Some)));
            Some(Arc::new(values.collect::<Option<A>>()?))
        }
        let value = |cell: &str| self.reading.field.parse(cell);
        let integer = |row: usize, cell: &str| match ty {
            Type::Bits { signed: true, .. } => Some(ty.sign_extend(self.inner.values.as_slice().words()[row]).into()),
            Type::Bits { .. } => Some(self.inner.values.as_slice().words()[row].into()),
            _ => value(cell).and_then(|value| if let Value::Int(number) = value { Some(number) } else { None }),
        };
        match self.reading.kind {
            Kind::Text => Some(Arc::new(self.cells().collect::<LargeStringArray>())),
            Kind::Bool => all::<_, BooleanArray>(self, |_, cell| Some(value(cell)?.as_word()? != 0)),
            Kind::Float => all::<_, Float64Array>(self, |_, cell| value(cell)?.to_f64(Type::Float)),
            Kind::Int => all::<i64, Int64Array>(self, |row, cell| integer(row, cell)?.try_into().ok())
                .or_else(|| all::<u64, UInt64Array>(self, |row, cell| integer(row, cell)?.try_into().ok())),
            _ => None,
        }
    }
}

#[pymethods]
impl Predictions {
    fn to_list(&self, py: Python) -> PyResult<Vec<Py<PyAny>>> {
        let object = |cell: Option<&str>| cell.map_or_else(|| Ok(py.None()), |cell| self.reading.object(py, cell));
        let integers = self.objects::<Int64Type>(py).or_else(|| self.objects::<UInt64Type>(py));
        integers.or_else(|| self.objects::<Float64Type>(py)).unwrap_or_else(|| self.cells().map(object).collect())
    }

    /// The NumPy type and the bytes, if every row has a number.
    fn numbers<'py>(&self, py: Python<'py>) -> Option<(String, Bound<'py, PyByteArray>)> {
        let array = self.array.as_ref().filter(|array| array.data_type().is_numeric() && array.null_count() == 0)?;
        Some((array.data_type().to_string().to_lowercase(), PyByteArray::new(py, &array.to_data().buffers()[0])))
    }

    #[getter]
    fn is_arrow(&self) -> bool {
        self.array.is_some()
    }

    #[getter]
    fn is_text(&self) -> bool {
        self.array.as_ref().is_some_and(|array| array.as_string_opt::<i64>().is_some())
    }

    #[pyo3(signature = (requested_schema = None))]
    fn __arrow_c_array__<'py>(
        &self,
        py: Python<'py>,
        requested_schema: Option<Bound<PyAny>>,
    ) -> PyResult<(Bound<'py, PyCapsule>, Bound<'py, PyCapsule>)> {
        // The interface lets a producer keep its own type.
        drop(requested_schema);
        arrow::lend(py, self.array.as_ref().ok_or_else(|| PyTypeError::new_err("these values have no Arrow type"))?)
    }
}
