//! Python's values as cells and as typed values, and back.

use std::fmt::Write;

use noisyn::{Field, Type, Value, write_float};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt, PyString};

/// The Python type of a column's values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Text,
    Bool,
    Int,
    Float,
    Decimal,
    Date,
    DateTime,
    List,
}

impl Kind {
    pub const ALL: [Self; 8] =
        [Self::Text, Self::Bool, Self::Int, Self::Float, Self::Decimal, Self::Date, Self::DateTime, Self::List];

    pub fn name(self) -> &'static str {
        ["str", "bool", "int", "float", "Decimal", "date", "datetime", "list"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    pub fn ty(self) -> Type {
        [Type::Text, Type::Bool, Type::Int, Type::Float, Type::Decimal, Type::Date, Type::Date, Type::List]
            [self as usize]
    }

    /// The kind that stands for a type where no column settles it.
    pub fn of(ty: Type) -> Self {
        Self::ALL.into_iter().rfind(|kind| kind.ty() == ty).unwrap_or(Self::Int)
    }

    /// A value of type `ty` in Python.
    pub fn object(self, py: Python, value: &Value, ty: Type) -> PyResult<Py<PyAny>> {
        match value {
            Value::Bool(truth) => truth.into_py_any(py),
            Value::Bits(word) if ty.is_signed() => ty.sign_extend(*word).into_py_any(py),
            Value::Bits(word) => word.into_py_any(py),
            Value::Int(number) => number.into_py_any(py),
            Value::Float(number) => number.into_py_any(py),
            Value::Decimal(number) => {
                Ok(py.import("decimal")?.call_method1("Decimal", (number.to_string(),))?.unbind())
            }
            Value::Date(time) => {
                Ok(py.import("noisyn._cells")?.call_method1("moment", (time, self == Self::Date))?.unbind())
            }
            Value::Text(text) => text.into_py_any(py),
            Value::List(items) => items.into_py_any(py),
            Value::Undefined => Ok(py.None()),
        }
    }

    /// A cell as a value of this kind, or as its text if it is none.
    pub fn read(self, py: Python, cell: &str) -> PyResult<Py<PyAny>> {
        let value = (self != Self::Text).then(|| Field::new("", self.ty()).parse(cell)).flatten();
        value.map_or_else(|| cell.into_py_any(py), |value| self.object(py, &value, self.ty()))
    }
}

/// Appends a Python value to a cell. Returns its kind, unless it is missing.
pub fn write_cell(object: &Bound<PyAny>, cell: &mut String) -> PyResult<Option<Kind>> {
    let start = cell.len();
    let kind = if let Ok(text) = object.cast_exact::<PyString>() {
        cell.push_str(text.to_str()?);
        Kind::Text
    } else if object.is_exact_instance_of::<PyInt>() {
        match object.extract::<i64>() {
            Ok(number) => cell.push_str(itoa::Buffer::new().format(number)),
            Err(_) => cell.push_str(object.str()?.to_str()?),
        }
        Kind::Int
    } else if let Ok(number) = object.cast::<PyFloat>() {
        write_float(number.value(), cell);
        Kind::Float
    } else if let Ok(truth) = object.cast::<PyBool>() {
        write!(cell, "{}", truth.is_true()).unwrap_or_default();
        Kind::Bool
    } else if object.is_none() {
        return Ok(None);
    } else {
        let (plain, kind): (Bound<PyAny>, Option<String>) =
            object.py().import("noisyn._cells")?.call_method1("plain", (object,))?.extract()?;
        let plain_kind = write_cell(&plain, cell)?;
        return Ok(kind.as_deref().and_then(Kind::named).or(plain_kind));
    };
    Ok((cell.len() > start).then_some(kind))
}

/// A Python value for a field. A string is read in the field's notation.
pub fn read_value(object: &Bound<PyAny>, field: &Field) -> PyResult<Value> {
    if let (Type::Float, Ok(number)) = (field.ty, object.cast::<PyFloat>()) {
        return Ok(Value::Float(number.value()));
    }
    let mut cell = String::new();
    let value = match write_cell(object, &mut cell)? {
        Some(Kind::Text) => field.parse(&cell),
        Some(Kind::Bool) if field.ty.width().is_some() => Some(Value::word((cell == "true").into(), field.ty)),
        None if field.ty.width().is_none() && field.ty != Type::Text => Some(Value::Undefined),
        _ => Field::new("", field.ty).parse(&cell),
    };
    value.ok_or_else(|| PyTypeError::new_err(format!("`{}` must be of type {}, not {object:?}", field.name, field.ty)))
}

/// What a Python function gave for a field. An integer wraps to the width of a bit-vector.
pub fn read_result(object: &Bound<PyAny>, field: &Field) -> PyResult<Value> {
    match field.ty {
        Type::Bits { .. } if object.is_instance_of::<PyInt>() => {
            Ok(Value::Bits(object.bitand(field.ty.mask())?.extract()?))
        }
        Type::Text if object.is_none() => Ok(Value::Undefined),
        _ => read_value(object, field),
    }
}

/// Calls a Python function on typed values.
pub fn call_on<'py, 'a>(
    function: &Bound<'py, PyAny>,
    values: impl IntoIterator<Item = (&'a Value, Type)>,
) -> PyResult<Bound<'py, PyAny>> {
    let objects = values.into_iter().map(|(value, ty)| Kind::of(ty).object(function.py(), value, ty));
    function.call1(pyo3::types::PyTuple::new(function.py(), objects.collect::<PyResult<Vec<_>>>()?)?)
}
