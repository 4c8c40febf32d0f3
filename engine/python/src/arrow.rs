//! Tables in, and columns out, through the Arrow PyCapsule interface.

use std::fmt::{Display, Write};

use arrow_array::cast::AsArray;
use arrow_array::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};
use arrow_array::types::*;
use arrow_array::{Array, ArrowPrimitiveType, RecordBatchReader, downcast_integer_array, ffi};
use arrow_schema::{ArrowError, DataType, TimeUnit};
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::TimeZone;
use noisyn::{Cells, write_float};
use pyo3::exceptions::PyUserWarning;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::call::DataError;
use crate::table::Series;
use crate::value::Kind;

fn failure(error: ArrowError) -> PyErr {
    DataError::new_err(format!("cannot read the Arrow data: {error}"))
}

/// The columns of anything that has `__arrow_c_stream__`.
pub fn read(source: &Bound<PyAny>) -> PyResult<Vec<Series>> {
    let capsule = source.call_method0("__arrow_c_stream__")?.cast_into::<PyCapsule>()?;
    let pointer = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
    // SAFETY: the interface gives a capsule of this name such a stream, and lets its consumer move it out.
    let stream = unsafe { FFI_ArrowArrayStream::from_raw(pointer.as_ptr().cast()) };
    let reader = RecordBatchStreamReader::try_new(stream).map_err(failure)?;
    let schema = reader.schema();
    let batches: Vec<_> = reader.collect::<Result<_, _>>().map_err(failure)?;
    let convert = |(column, field): (usize, &arrow_schema::FieldRef)| {
        let (mut cells, mut kind) = (Cells::default(), Kind::Text);
        for batch in &batches {
            let Some(found) = append(batch.column(column), &mut cells) else {
                cells.resize(0);
                cells.resize(batches.iter().map(|batch| batch.num_rows()).sum());
                let warning =
                    format!("column {:?} is left blank: noisyn cannot read {}", field.name(), field.data_type());
                return (Series { name: field.name().clone(), cells, kind }, Some(warning));
            };
            kind = found;
        }
        (Series { name: field.name().clone(), cells, kind }, None)
    };
    let py = source.py();
    let (columns, warnings): (_, Vec<_>) = py.detach(|| schema.fields().iter().enumerate().map(convert).unzip());
    for warning in warnings.into_iter().flatten() {
        PyErr::warn(py, &py.get_type::<PyUserWarning>(), &std::ffi::CString::new(warning)?, 3)?;
    }
    Ok(columns)
}

/// The two capsules of `__arrow_c_array__`.
pub fn lend<'py>(py: Python<'py>, array: &dyn Array) -> PyResult<(Bound<'py, PyCapsule>, Bound<'py, PyCapsule>)> {
    let (array, schema) = ffi::to_ffi(&array.to_data()).map_err(failure)?;
    Ok((PyCapsule::new_with_value(py, schema, c"arrow_schema")?, PyCapsule::new_with_value(py, array, c"arrow_array")?))
}

fn each<T>(values: impl IntoIterator<Item = Option<T>>, cells: &mut Cells, mut write: impl FnMut(T, &mut String)) {
    values.into_iter().for_each(|value| cells.push_with(|cell| value.map_or((), |value| write(value, cell))));
}

fn show(value: impl Display, cell: &mut String) {
    write!(cell, "{value}").unwrap_or_default();
}

fn text(text: &str, cell: &mut String) {
    cell.push_str(text);
}

/// The shortest decimal of a single-precision float, not that of its double.
pub fn write_single(number: f32, cell: &mut String) {
    if !number.is_nan() {
        show(number + 0.0, cell);
    }
}

/// Appends an array's values as cells, unless it is of a type that has none.
fn append(array: &dyn Array, cells: &mut Cells) -> Option<Kind> {
    use DataType::*;
    match array.data_type() {
        Null => cells.resize(cells.len() + array.len()),
        Utf8 => each(array.as_string::<i32>(), cells, text),
        LargeUtf8 => each(array.as_string::<i64>(), cells, text),
        Utf8View => each(array.as_string_view(), cells, text),
        Boolean => each(array.as_boolean(), cells, show),
        Float32 => each(array.as_primitive::<Float32Type>(), cells, write_single),
        Float64 => each(array.as_primitive::<Float64Type>(), cells, write_float),
        Decimal128(precision, scale) => each(array.as_primitive::<Decimal128Type>(), cells, |digits, cell| {
            cell.push_str(&Decimal128Type::format_decimal(digits, *precision, *scale));
        }),
        Date32 => times::<Date32Type>(array, 86_400 * unit(TimeUnit::Second), "%F", TimeZone::UTC, cells),
        Date64 => times::<Date64Type>(array, unit(TimeUnit::Millisecond), "%F", TimeZone::UTC, cells),
        Time64(TimeUnit::Microsecond) => times::<Time64MicrosecondType>(array, 1000, "%T%.f", TimeZone::UTC, cells),
        Time64(TimeUnit::Nanosecond) => times::<Time64NanosecondType>(array, 1, "%T%.f", TimeZone::UTC, cells),
        Timestamp(step, zone) => {
            let zone = DateTimeParser::new().parse_time_zone(zone.as_deref().unwrap_or("+00:00")).ok()?;
            let times = match step {
                TimeUnit::Second => times::<TimestampSecondType>,
                TimeUnit::Millisecond => times::<TimestampMillisecondType>,
                TimeUnit::Microsecond => times::<TimestampMicrosecondType>,
                TimeUnit::Nanosecond => times::<TimestampNanosecondType>,
            };
            times(array, unit(*step), "%F %T%.f", zone, cells);
        }
        Dictionary(..) => {
            let (dictionary, mut words) = (array.as_any_dictionary(), Cells::default());
            let kind = append(dictionary.values(), &mut words)?;
            let keys = if words.is_empty() { vec![0; array.len()] } else { dictionary.normalized_keys() };
            each(keys.iter().enumerate().map(|(row, &key)| array.is_valid(row).then(|| words.get(key))), cells, text);
            return Some(kind);
        }
        _ => downcast_integer_array!(
            array => each(array, cells, |number, cell| cell.push_str(itoa::Buffer::new().format(number))),
            _ => return None,
        ),
    }
    Some(match array.data_type() {
        Boolean => Kind::Bool,
        Float32 | Float64 => Kind::Float,
        Decimal128(..) => Kind::Decimal,
        Date32 | Date64 => Kind::Date,
        Timestamp(..) => Kind::DateTime,
        other if other.is_integer() => Kind::Int,
        _ => Kind::Text,
    })
}

/// In nanoseconds.
fn unit(unit: TimeUnit) -> i128 {
    match unit {
        TimeUnit::Second => 1_000_000_000,
        TimeUnit::Millisecond => 1_000_000,
        TimeUnit::Microsecond => 1000,
        TimeUnit::Nanosecond => 1,
    }
}

/// Counts of a unit from 1970, as the clock in a zone shows them.
fn times<T: ArrowPrimitiveType<Native: Into<i128>>>(
    array: &dyn Array,
    unit: i128,
    format: &str,
    zone: TimeZone,
    cells: &mut Cells,
) {
    let instant = |count: T::Native| jiff::Timestamp::from_nanosecond(count.into() * unit).ok();
    let instants = array.as_primitive::<T>().iter().map(|count| instant(count?));
    each(instants, cells, |instant, cell| show(zone.to_datetime(instant).strftime(format), cell));
}
