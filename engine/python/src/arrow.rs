//! Tables in, and columns out, through the Arrow PyCapsule interface.

use std::fmt::{Display, Write};

use arrow_array::cast::AsArray;
use arrow_array::ffi_stream::{ArrayStreamReader, FFI_ArrowArrayStream};
use arrow_array::new_empty_array;
use arrow_array::types::*;
use arrow_array::{Array, ArrayReader, ArrayRef, ArrowPrimitiveType, downcast_integer_array, downcast_run_array, ffi};
use arrow_schema::{ArrowError, DataType, Field, TimeUnit};
use jiff::SignedDuration;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::{Offset, TimeZone};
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
    // A producer such as a database may need the GIL on its own threads.
    let py = source.py();
    let (columns, unread) = py.detach(|| consume(stream)).map_err(failure)?;
    for field in unread {
        let ty = field.extension_type_name().map_or_else(|| field.data_type().to_string(), String::from);
        let warning = format!("column {:?} is left blank: noisyn cannot read {ty}", field.name());
        PyErr::warn(py, &py.get_type::<PyUserWarning>(), &std::ffi::CString::new(warning)?, 3)?;
    }
    Ok(columns)
}

/// The columns of a stream, of which one batch is held at a time, and the fields that are left blank.
fn consume(stream: FFI_ArrowArrayStream) -> Result<(Vec<Series>, Vec<Field>), ArrowError> {
    let reader = ArrayStreamReader::try_new(stream)?;
    let DataType::Struct(fields) = reader.field().data_type().clone() else {
        return Err(ArrowError::SchemaError("it is a single column, and not a table".into()));
    };
    let (mut columns, mut is_read, mut unread) = (Vec::new(), Vec::new(), Vec::new());
    for field in &fields {
        let kind = append(&new_empty_array(field.data_type()), &mut Cells::default());
        // The numbers in which an extension type is stored, such as those of pandas' periods, are not its values.
        let kind = kind.filter(|&kind| kind == Kind::Text || field.extension_type_name().is_none());
        columns.push(Series { name: field.name().clone(), cells: Cells::default(), kind: kind.unwrap_or(Kind::Text) });
        is_read.push(kind.is_some());
        unread.extend(kind.is_none().then(|| Field::clone(field)));
    }
    for batch in reader {
        // A row that is null as a whole may hold anything in its columns.
        let (_, arrays) = batch?.as_struct().flatten();
        for ((Series { cells, .. }, array), &is_read) in columns.iter_mut().zip(arrays).zip(&is_read) {
            if !is_read || append(&array, cells).is_none() {
                cells.resize(cells.len() + array.len());
            }
        }
    }
    Ok((columns, unread))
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
        Float16 => each(array.as_primitive::<Float16Type>(), cells, |half, cell| write_single(half.into(), cell)),
        Float32 => each(array.as_primitive::<Float32Type>(), cells, write_single),
        Float64 => each(array.as_primitive::<Float64Type>(), cells, write_float),
        Decimal32(..) => decimals::<Decimal32Type>(array, cells),
        Decimal64(..) => decimals::<Decimal64Type>(array, cells),
        Decimal128(..) => decimals::<Decimal128Type>(array, cells),
        Decimal256(..) => decimals::<Decimal256Type>(array, cells),
        Date32 => times::<Date32Type>(array, 86_400 * unit(TimeUnit::Second), "%F", TimeZone::UTC, cells),
        Date64 => times::<Date64Type>(array, unit(TimeUnit::Millisecond), "%F", TimeZone::UTC, cells),
        Time32(TimeUnit::Second) => times::<Time32SecondType>(array, 1_000_000_000, "%T", TimeZone::UTC, cells),
        Time32(_) => times::<Time32MillisecondType>(array, 1_000_000, "%T%.f", TimeZone::UTC, cells),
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
        List(item) => return lists(array.as_list::<i32>().iter(), item, cells),
        LargeList(item) => return lists(array.as_list::<i64>().iter(), item, cells),
        ListView(item) => return lists(array.as_list_view::<i32>().iter(), item, cells),
        LargeListView(item) => return lists(array.as_list_view::<i64>().iter(), item, cells),
        FixedSizeList(item, _) => return lists(array.as_fixed_size_list().iter(), item, cells),
        Dictionary(..) => {
            let dictionary = array.as_any_dictionary();
            let keys = if dictionary.values().is_empty() { vec![0; array.len()] } else { dictionary.normalized_keys() };
            let keys = keys.into_iter().enumerate().map(|(row, key)| array.is_valid(row).then_some(key));
            return gather(dictionary.values(), keys, cells);
        }
        RunEndEncoded(..) => downcast_run_array!(
            array => return gather(array.values(), (0..array.len()).map(|row| Some(array.get_physical_index(row))), cells),
            _ => return None,
        ),
        _ => downcast_integer_array!(
            array => each(array, cells, |number, cell| cell.push_str(itoa::Buffer::new().format(number))),
            _ => return None,
        ),
    }
    Some(match array.data_type() {
        Boolean => Kind::Bool,
        Date32 | Date64 => Kind::Date,
        Timestamp(..) => Kind::DateTime,
        other if other.is_floating() => Kind::Float,
        other if other.is_decimal() => Kind::Decimal,
        other if other.is_integer() => Kind::Int,
        _ => Kind::Text,
    })
}

/// Appends the values at these positions.
fn gather(values: &dyn Array, positions: impl Iterator<Item = Option<usize>>, cells: &mut Cells) -> Option<Kind> {
    let mut distinct = Cells::default();
    let kind = append(values, &mut distinct)?;
    each(positions, cells, |position, cell| cell.push_str(distinct.get(position)));
    Some(kind)
}

fn decimals<T: DecimalType>(array: &dyn Array, cells: &mut Cells) {
    let array = array.as_primitive::<T>();
    each(array, cells, |digits, cell| cell.push_str(&T::format_decimal(digits, array.precision(), array.scale())));
}

/// Appends lists of text as JSON, which is how a cell holds them.
fn lists(rows: impl Iterator<Item = Option<ArrayRef>>, item: &Field, cells: &mut Cells) -> Option<Kind> {
    item.data_type().is_string().then(|| {
        each(rows, cells, |row, cell| {
            let mut items = Cells::default();
            append(&row, &mut items);
            show(items.iter().collect::<serde_json::Value>(), cell);
        });
        Kind::List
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
    // Civil arithmetic reaches 9999-12-31, a common "never" that is past the last `Timestamp`.
    let clock = |count: T::Native| {
        let since = SignedDuration::try_from_nanos_i128(count.into() * unit)?;
        let offset = zone.to_offset(jiff::Timestamp::UNIX_EPOCH.saturating_add(since).ok()?);
        jiff::civil::date(1970, 1, 1)
            .at(0, 0, 0, 0)
            .checked_add(since.checked_add(offset.duration_since(Offset::UTC))?)
            .ok()
    };
    // A time outside the calendar stays a number, which is a wrong cell and not a blank one.
    each(array.as_primitive::<T>(), cells, |count, cell| match clock(count) {
        Some(clock) => show(clock.strftime(format), cell),
        None => show(count.into(), cell),
    });
}
