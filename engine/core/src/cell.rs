//! How each Rust type lies in a column, and the macro that turns a function of cells into a kernel.

use std::borrow::Cow;

use jiff::civil::DateTime;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};
use rust_decimal::Decimal;

use crate::{Column, Slice, UNDEFINED_TEXT};

/// Ends each item of a list: a Unicode noncharacter.
const ITEM_END: char = '\u{fffe}';

/// A civil date and time, in milliseconds from 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date(pub i64);

impl Date {
    const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

    /// The same in the calendar, if it lies in the years 1 to 9999.
    pub fn civil(self) -> Option<DateTime> {
        // The way by a timestamp is several times faster, but ends a day before the calendar does.
        let time = Timestamp::from_millisecond(self.0).map(|time| Offset::UTC.to_datetime(time));
        time.or_else(|_| Self::EPOCH.checked_add(SignedDuration::from_millis(self.0)))
            .ok()
            .filter(|time| time.year() > 0)
    }
}

impl From<DateTime> for Date {
    fn from(time: DateTime) -> Self {
        Self(time.duration_since(Self::EPOCH).as_millis() as i64)
    }
}

/// A list of texts, borrowed from a column.
#[derive(Clone, Copy, Debug)]
pub struct List<'a>(&'a str);

impl<'a> List<'a> {
    /// The items, in order.
    pub fn iter(self) -> impl DoubleEndedIterator<Item = &'a str> + Clone {
        self.0.split_terminator(ITEM_END)
    }
}

/// A Rust type that a kernel reads from a column.
pub trait Cell<'a>: Sized {
    /// The value in this row, unless it is undefined.
    fn read(column: Slice<'a>, row: usize) -> Option<Self>;
}

/// A Rust type that a kernel appends to a column.
pub trait Output {
    /// Appends the value.
    fn write(self, column: &mut Column);
    /// Appends the undefined value, which for Booleans and bit-vectors is 0.
    fn write_undefined(column: &mut Column);
}

/// A decimal as it lies in a column, without trailing zeros.
pub(crate) fn pack(number: Decimal) -> i128 {
    let (mut mantissa, mut scale) = match i64::try_from(number.mantissa()) {
        Ok(short) => (short, number.scale()),
        Err(_) => return number.normalize().mantissa() << 8 | i128::from(number.normalize().scale()),
    };
    while scale > 0 && mantissa % 10 == 0 {
        (mantissa, scale) = (mantissa / 10, scale - 1);
    }
    i128::from(mantissa) << 8 | i128::from(scale)
}

macro_rules! fixed_width {
    ($($ty:ty: $read:ident, $write:ident, $undefined:expr, $decode:expr, $encode:expr;)*) => {$(
        impl Cell<'_> for $ty {
            #[inline]
            fn read(column: Slice, row: usize) -> Option<Self> {
                $decode(column.$read()[row])
            }
        }

        impl Output for $ty {
            #[inline]
            fn write(self, column: &mut Column) {
                column.$write().push($encode(self));
            }

            fn write_undefined(column: &mut Column) {
                column.$write().push($undefined);
            }
        }
    )*};
}

fixed_width! {
    bool: words, words_mut, 0, |word| Some(word != 0), u64::from;
    u64: words, words_mut, 0, Some, u64::from;
    f64: words, words_mut, f64::NAN.to_bits(),
        |word| Some(f64::from_bits(word)).filter(|number| !number.is_nan()),
        |number: f64| if number.is_finite() { number + 0.0 } else { f64::NAN }.to_bits();
    Date: words, words_mut, i64::MIN as u64,
        |word| (word as i64 != i64::MIN).then_some(Date(word as i64)),
        |date: Date| date.0 as u64;
    i128: wides, wides_mut, i128::MIN, |wide| (wide != i128::MIN).then_some(wide), i128::from;
    Decimal: wides, wides_mut, i128::MIN,
        |wide: i128| Decimal::try_from_i128_with_scale(wide >> 8, u32::from(wide as u8)).ok(),
        pack;
}

impl<'a> Cell<'a> for &'a str {
    #[inline]
    fn read(column: Slice<'a>, row: usize) -> Option<Self> {
        Some(column.texts().get(row)).filter(|text| *text != UNDEFINED_TEXT)
    }
}

impl<'a> Cell<'a> for List<'a> {
    #[inline]
    fn read(column: Slice<'a>, row: usize) -> Option<Self> {
        <&str>::read(column, row).map(List)
    }
}

macro_rules! text_like {
    ($($ty:ty: |$value:ident, $buffer:ident| $write:expr;)*) => {$(
        impl Output for $ty {
            #[inline]
            fn write(self, column: &mut Column) {
                let $value = self;
                column.texts_mut().push_with(|$buffer| $write);
            }

            fn write_undefined(column: &mut Column) {
                column.texts_mut().push(UNDEFINED_TEXT);
            }
        }
    )*};
}

text_like! {
    &str: |text, buffer| buffer.push_str(text);
    String: |text, buffer| buffer.push_str(&text);
    Cow<'_, str>: |text, buffer| buffer.push_str(&text);
    (&str, &str): |parts, buffer| buffer.extend([parts.0, parts.1]);
    (&str, &str, &str): |parts, buffer| buffer.extend([parts.0, parts.1, parts.2]);
    List<'_>: |list, buffer| buffer.push_str(list.0);
    Vec<&str>: |items, buffer| items.into_iter().for_each(|item| buffer.extend(item.chars().chain([ITEM_END])));
    Vec<String>: |items, buffer| items.iter().for_each(|item| buffer.extend(item.chars().chain([ITEM_END])));
}

impl<T: Output> Output for Option<T> {
    #[inline]
    fn write(self, column: &mut Column) {
        match self {
            Some(value) => value.write(column),
            None => T::write_undefined(column),
        }
    }

    fn write_undefined(column: &mut Column) {
        T::write_undefined(column);
    }
}

/// Makes a [`Kernel`](crate::Kernel) from a function of one row.
///
/// Operands are [`Cell`]s and the result is an [`Output`]: a tuple of `&str` stands for their concatenation, and a
/// `Vec` for a list. An undefined operand, or a failed `?`, gives an undefined result.
///
/// ```
/// use noisyn_core::{Column, Kernel, Type, Value, kernel};
///
/// let prefix = kernel!(|text: &str, end: i128| text.get(..usize::try_from(end).ok()?)?);
/// let texts = Column::repeat(&Value::Text("noisy".into()), Type::Text, 2);
/// let mut out = Column::new(Type::Text);
/// prefix.apply(&[texts.as_slice(), Column::Wides(vec![3, 9]).as_slice()], &mut out)?;
/// assert_eq!(out.as_slice().value(0, Type::Text), Value::Text("noi".into()));
/// assert_eq!(out.as_slice().value(1, Type::Text), Value::Undefined);
/// # Ok::<(), noisyn_core::Error>(())
/// ```
#[macro_export]
macro_rules! kernel {
    (|$($name:ident: $ty:ty),+| $body:expr) => {
        move |operands: &[$crate::Slice<'_>], out: &mut $crate::Column| {
            let &[$($name),+] = operands else { unreachable!("operands are type-checked") };
            for row in 0..operands[0].len() {
                #[allow(clippy::redundant_closure_call, clippy::needless_question_mark)]
                let result = (|| {
                    $(let $name = <$ty as $crate::Cell>::read($name, row)?;)+
                    Some($body)
                })();
                $crate::Output::write(result, out);
            }
        }
    };
}
