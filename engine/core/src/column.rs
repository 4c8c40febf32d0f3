//! Columns of values, laid out as in a vectorised database. Equal values have equal representations.

use std::ops::Range;

use rust_decimal::Decimal;

use crate::{Cell, Date, List, Output, Type, Value};

/// The undefined text or list: a Unicode noncharacter.
pub const UNDEFINED_TEXT: &str = "\u{ffff}";

/// Texts end to end in one buffer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Texts {
    offsets: Vec<usize>,
    text: String,
}

impl Default for Texts {
    fn default() -> Self {
        Self { offsets: vec![0], text: String::new() }
    }
}

impl Texts {
    /// Appends a text.
    #[inline]
    pub fn push(&mut self, text: &str) {
        self.push_with(|buffer| buffer.push_str(text));
    }

    /// Appends the text that `write` appends to the buffer.
    #[inline]
    pub fn push_with(&mut self, write: impl FnOnce(&mut String)) {
        write(&mut self.text);
        self.offsets.push(self.text.len());
    }
}

/// Borrowed [`Texts`]: text `i` is `text[offsets[i]..offsets[i + 1]]`.
#[derive(Clone, Copy, Debug)]
pub struct TextSlice<'a> {
    /// One more than there are texts. The first need not be 0.
    pub offsets: &'a [usize],
    /// The buffer that the offsets point into.
    pub text: &'a str,
}

impl<'a> TextSlice<'a> {
    /// The text in this row.
    #[inline]
    pub fn get(self, row: usize) -> &'a str {
        &self.text[self.offsets[row]..self.offsets[row + 1]]
    }

    /// All the texts, end to end.
    pub fn joined(self) -> &'a str {
        &self.text[self.offsets[0]..self.offsets[self.offsets.len() - 1]]
    }
}

/// Values of one type. [`Cell`] and [`Output`] read and write them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Column {
    /// Booleans, bit-vectors, floats and dates.
    Words(Vec<u64>),
    /// Integers and decimals.
    Wides(Vec<i128>),
    /// Texts and lists.
    Texts(Texts),
}

/// A borrowed part of a [`Column`].
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Slice<'a> {
    Words(&'a [u64]),
    Wides(&'a [i128]),
    Texts(TextSlice<'a>),
}

impl Column {
    /// An empty column for values of this type.
    pub fn new(ty: Type) -> Self {
        match ty {
            Type::Int | Type::Decimal => Self::Wides(Vec::new()),
            Type::Text | Type::List => Self::Texts(Texts::default()),
            _ => Self::Words(Vec::new()),
        }
    }

    /// A column of these values, which must have type `ty`.
    pub fn from_values<'a>(ty: Type, values: impl IntoIterator<Item = &'a Value>) -> Self {
        let mut column = Self::new(ty);
        values.into_iter().for_each(|value| column.push(value, ty));
        column
    }

    /// A column with the same value in every row.
    pub fn repeat(value: &Value, ty: Type, rows: usize) -> Self {
        match Self::from_values(ty, [value]) {
            Self::Words(one) => Self::Words(vec![one[0]; rows]),
            Self::Wides(one) => Self::Wides(vec![one[0]; rows]),
            Self::Texts(one) => Self::Texts(Texts {
                offsets: (0..=rows).map(|row| row * one.text.len()).collect(),
                text: one.text.repeat(rows),
            }),
        }
    }

    /// The whole column, borrowed.
    #[inline]
    pub fn as_slice(&self) -> Slice<'_> {
        match self {
            Self::Words(words) => Slice::Words(words),
            Self::Wides(wides) => Slice::Wides(wides),
            Self::Texts(Texts { offsets, text }) => Slice::Texts(TextSlice { offsets, text }),
        }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.as_slice().len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Removes every row, and keeps the memory.
    pub fn clear(&mut self) {
        match self {
            Self::Words(words) => words.clear(),
            Self::Wides(wides) => wides.clear(),
            Self::Texts(texts) => {
                texts.offsets.truncate(1);
                texts.text.clear();
            }
        }
    }

    /// Appends a value, which must have the column's type `ty`.
    pub fn push(&mut self, value: &Value, ty: Type) {
        match (value, ty) {
            (Value::Bool(truth), _) => truth.write(self),
            (Value::Bits(word), _) => word.write(self),
            (Value::Int(number), _) => number.write(self),
            (Value::Decimal(number), _) => number.write(self),
            (Value::Float(number), _) => number.write(self),
            (Value::Date(time), _) => Date(*time).write(self),
            (Value::Text(text), _) => text.as_str().write(self),
            (Value::List(items), _) => items.iter().map(String::as_str).collect::<Vec<_>>().write(self),
            (Value::Undefined, Type::Int | Type::Decimal) => i128::write_undefined(self),
            (Value::Undefined, Type::Text | Type::List) => String::write_undefined(self),
            (Value::Undefined, Type::Float) => f64::write_undefined(self),
            (Value::Undefined, Type::Date) => Date::write_undefined(self),
            (Value::Undefined, _) => u64::write_undefined(self),
        }
    }

    /// Appends rows, which must have the column's layout.
    #[inline]
    pub fn extend(&mut self, rows: Slice) {
        match (self, rows) {
            (Self::Words(words), Slice::Words(more)) => words.extend_from_slice(more),
            (Self::Wides(wides), Slice::Wides(more)) => wides.extend_from_slice(more),
            (Self::Texts(texts), Slice::Texts(more)) => {
                let (end, start) = (texts.text.len(), more.offsets[0]);
                texts.offsets.extend(more.offsets[1..].iter().map(|offset| offset - start + end));
                texts.text.push_str(more.joined());
            }
            _ => unreachable!("operands are type-checked"),
        }
    }

    /// The words of a column of Booleans, bit-vectors, floats or dates.
    #[inline]
    pub fn words_mut(&mut self) -> &mut Vec<u64> {
        let Self::Words(words) = self else { unreachable!("operands are type-checked") };
        words
    }

    /// The numbers of a column of integers or decimals.
    #[inline]
    pub fn wides_mut(&mut self) -> &mut Vec<i128> {
        let Self::Wides(wides) = self else { unreachable!("operands are type-checked") };
        wides
    }

    /// The texts of a column of texts or lists.
    #[inline]
    pub fn texts_mut(&mut self) -> &mut Texts {
        let Self::Texts(texts) = self else { unreachable!("operands are type-checked") };
        texts
    }
}

impl<'a> Slice<'a> {
    /// The number of rows.
    #[inline]
    pub fn len(self) -> usize {
        match self {
            Self::Words(words) => words.len(),
            Self::Wides(wides) => wides.len(),
            Self::Texts(texts) => texts.offsets.len() - 1,
        }
    }

    /// Whether there are no rows.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The memory that the rows take.
    pub fn bytes(self) -> usize {
        match self {
            Self::Words(words) => size_of_val(words),
            Self::Wides(wides) => size_of_val(wides),
            Self::Texts(texts) => size_of_val(texts.offsets) + texts.joined().len(),
        }
    }

    /// These rows.
    #[inline]
    pub fn range(self, rows: Range<usize>) -> Self {
        match self {
            Self::Words(words) => Self::Words(&words[rows]),
            Self::Wides(wides) => Self::Wides(&wides[rows]),
            Self::Texts(texts) => Self::Texts(TextSlice { offsets: &texts.offsets[rows.start..=rows.end], ..texts }),
        }
    }

    /// A copy of these rows, in this order.
    pub fn gather(self, rows: &[u32]) -> Column {
        let rows = rows.iter().map(|&row| row as usize);
        match self {
            Self::Words(words) => Column::Words(rows.map(|row| words[row]).collect()),
            Self::Wides(wides) => Column::Wides(rows.map(|row| wides[row]).collect()),
            Self::Texts(texts) => {
                let mut gathered = Texts::default();
                rows.for_each(|row| gathered.push(texts.get(row)));
                Column::Texts(gathered)
            }
        }
    }

    /// A copy of all rows.
    pub fn to_column(self) -> Column {
        let mut column = self.gather(&[]);
        column.extend(self);
        column
    }

    /// Whether this row equals that row of `other`.
    #[inline]
    pub fn same(self, row: usize, other: Slice, other_row: usize) -> bool {
        match (self, other) {
            (Self::Words(a), Slice::Words(b)) => a[row] == b[other_row],
            (Self::Wides(a), Slice::Wides(b)) => a[row] == b[other_row],
            (Self::Texts(a), Slice::Texts(b)) => a.get(row) == b.get(other_row),
            _ => false,
        }
    }

    /// The value in this row, read as type `ty`.
    pub fn value(self, row: usize, ty: Type) -> Value {
        let value = match ty {
            Type::Bool | Type::Bits { .. } => u64::read(self, row).map(|word| Value::word(word, ty)),
            Type::Int => i128::read(self, row).map(Value::Int),
            Type::Decimal => Decimal::read(self, row).map(Value::Decimal),
            Type::Float => f64::read(self, row).map(Value::Float),
            Type::Date => Date::read(self, row).map(|date| Value::Date(date.0)),
            Type::Text => <&str>::read(self, row).map(|text| Value::Text(text.into())),
            Type::List => List::read(self, row).map(|list| Value::List(list.iter().map(String::from).collect())),
            Type::Opaque => None,
        };
        value.unwrap_or(Value::Undefined)
    }

    /// The words of a column of Booleans, bit-vectors, floats or dates.
    #[inline]
    pub fn words(self) -> &'a [u64] {
        let Self::Words(words) = self else { unreachable!("operands are type-checked") };
        words
    }

    /// The numbers of a column of integers or decimals.
    #[inline]
    pub fn wides(self) -> &'a [i128] {
        let Self::Wides(wides) = self else { unreachable!("operands are type-checked") };
        wides
    }

    /// The texts of a column of texts or lists.
    #[inline]
    pub fn texts(self) -> TextSlice<'a> {
        let Self::Texts(texts) = self else { unreachable!("operands are type-checked") };
        texts
    }
}

impl PartialEq for Slice<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Words(a), Self::Words(b)) => a == b,
            _ => self.len() == other.len() && (0..self.len()).all(|row| self.same(row, *other, row)),
        }
    }
}

impl Eq for Slice<'_> {}

impl std::hash::Hash for Slice<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        match self {
            Self::Words(words) => words.hash(state),
            Self::Wides(wides) => wides.hash(state),
            Self::Texts(texts) => {
                texts.joined().hash(state);
                texts.offsets.iter().for_each(|offset| state.write_usize(offset - texts.offsets[0]));
            }
        }
    }
}
