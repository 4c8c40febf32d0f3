//! How a column writes its values: the way from cells to typed columns, and back.

mod date;
mod minus;
mod number;
mod radix;
#[cfg(test)]
mod tests;
mod totals;
mod typing;

use std::borrow::Cow;

use noisyn_core::{Cell, Column, Date, Decimal, List, Output, Slice, Type, Value};
use noisyn_table::Cells;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

pub use date::DateOrder;
use date::Dates;
use number::Number;
use radix::Radix;
pub(crate) use totals::totals_label;
pub use typing::Conventions;
pub(crate) use typing::{Kind, Typing};

/// The spellings of true and false, in lower case.
const TRUTHS: [(&str, &str); 6] = [("true", "false"), ("yes", "no"), ("y", "n"), ("t", "f"), ("on", "off"), ("1", "0")];

/// What exports write for a missing value. In a text column these are text.
const MISSING: [&str; 9] = ["na", "n/a", "#n/a", "nan", "null", "none", "nil", "-", "?"];

/// A column that a program reads or predicts: its name, its type and how it writes its values.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// The column's name.
    pub name: String,
    /// The type of its values.
    pub ty: Type,
    pub(crate) notation: Notation,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Notation {
    /// As the type is written by default.
    #[default]
    Plain,
    /// True and false.
    Truth(String, String),
    Radix(Radix),
    Number(Number),
    Date(#[serde(deserialize_with = "Dates::load")] Dates),
    /// The categories that a program tells apart. Any other text has no value.
    Categories(Vec<String>),
}

/// A column's values, and the rows whose cells hold none. Those have the undefined value, or 0.
pub(crate) struct Reading {
    pub values: Column,
    pub failed: Vec<u32>,
}

impl Field {
    /// A column that writes its values plainly: decimal numbers, `true` and `false`, ISO dates.
    pub fn new(name: impl Into<String>, ty: Type) -> Self {
        Self { name: name.into(), ty, notation: Notation::Plain }
    }

    /// The value in a cell, if it holds one of this column's type.
    pub fn parse(&self, cell: &str) -> Option<Value> {
        let mut column = Column::new(self.ty);
        self.push(cell, &mut column).map(|()| column.as_slice().value(0, self.ty))
    }

    /// A value as this column writes it, unless it is undefined or of another type.
    pub fn format(&self, value: &Value) -> Option<String> {
        let column = value.has_type(self.ty).then(|| Column::from_values(self.ty, [value]))?;
        self.cell(column.as_slice(), 0)
    }

    /// Whether this is a column of numbers in which a blank cell stands for 0.
    pub(crate) fn blank_is_zero(&self) -> bool {
        self.number().blank_is_zero
    }

    pub(crate) fn set_blank_is_zero(&mut self, is_zero: bool) {
        if let Notation::Number(number) = &mut self.notation {
            number.blank_is_zero = is_zero;
        }
    }

    /// Whether times with an offset are moved to UTC.
    pub(crate) fn is_in_utc(&self) -> bool {
        self.dates().is_some_and(|dates| dates.in_utc)
    }

    pub(crate) fn set_in_utc(&mut self, in_utc: bool) {
        if let Notation::Date(dates) = &mut self.notation {
            dates.in_utc = in_utc;
        }
    }

    /// Whether some dates cannot be written, since the language of their months is open.
    pub(crate) fn lacks_months(&self) -> bool {
        self.dates().is_some_and(Dates::lacks_months)
    }

    /// Whether a cell says that there is no value.
    pub(crate) fn is_missing(&self, cell: &str) -> bool {
        if self.ty == Type::Text { cell.trim().is_empty() } else { is_missing(cell) }
    }

    pub(crate) fn read(&self, cells: &Cells) -> Reading {
        let (mut values, mut failed) = (Column::new(self.ty), Vec::new());
        for (row, cell) in cells.iter().enumerate() {
            if self.push(cell, &mut values).is_none() {
                values.push(&Value::Undefined, self.ty);
                failed.push(row as u32);
            }
        }
        Reading { values, failed }
    }

    /// Appends a cell's value, if it has one.
    #[inline]
    fn push(&self, cell: &str, column: &mut Column) -> Option<()> {
        let bare = || trimmed(cell);
        match (self.ty, &self.notation) {
            (Type::Text, Notation::Categories(known)) => category(known, &composed(cell))?.write(column),
            (Type::Text, _) => composed(cell).write(column),
            (Type::List, _) => serde_json::from_str::<Vec<String>>(cell).ok()?.write(column),
            (Type::Bool, _) | (Type::Bits { .. }, Notation::Truth(..)) => truth(bare())?.write(column),
            (Type::Bits { width, .. }, _) => {
                let range = -(1 << (width - 1))..1 << width;
                (self.integer(bare()).filter(|number| range.contains(number))? as u64 & self.ty.mask()).write(column);
            }
            (Type::Int, _) => self.integer(bare())?.write(column),
            (Type::Decimal, _) => self.number().decimal(bare())?.write(column),
            (Type::Float, _) => self.number().float(bare())?.write(column),
            (Type::Date, _) => date::parse(bare(), self.dates())?.write(column),
            (Type::Opaque, _) => return None,
        }
        Some(())
    }

    #[inline]
    fn integer(&self, cell: &str) -> Option<i128> {
        match &self.notation {
            Notation::Radix(radix) if radix.prefix.is_empty() => radix::unprefixed(cell, 4).map(i128::from),
            _ => radix::prefixed(cell).or_else(|| self.number().integer(cell)),
        }
    }

    fn number(&self) -> &Number {
        if let Notation::Number(number) = &self.notation { number } else { &number::PLAIN }
    }

    fn dates(&self) -> Option<&Dates> {
        if let Notation::Date(dates) = &self.notation { Some(dates) } else { None }
    }

    /// The cell for one row of values, unless that is undefined.
    pub(crate) fn cell(&self, values: Slice, row: usize) -> Option<String> {
        let mut text = String::new();
        self.write(values, row, &mut text).map(|()| text)
    }

    /// Appends the cell for one row of values, unless that is undefined.
    #[inline]
    pub(crate) fn write(&self, values: Slice, row: usize, out: &mut String) -> Option<()> {
        let ty = self.ty;
        match (ty, &self.notation) {
            (Type::Text, _) => out.push_str(Cell::read(values, row)?),
            (Type::List, _) => *out += &serde_json::to_string(&Vec::from_iter(List::read(values, row)?.iter())).ok()?,
            (Type::Bool | Type::Bits { .. }, Notation::Truth(yes, no)) => {
                out.push_str([no, yes].get(usize::try_from(values.words()[row]).ok()?)?);
            }
            (Type::Bool, _) => out.push_str(if values.words()[row] == 0 { "false" } else { "true" }),
            (Type::Bits { .. }, Notation::Radix(radix)) => radix.write(values.words()[row].into(), out),
            (Type::Bits { signed, .. }, _) => {
                let word = values.words()[row];
                self.number().write_integer(if signed { ty.sign_extend(word).into() } else { word.into() }, out);
            }
            (Type::Int, Notation::Radix(radix)) => radix.write(i128::read(values, row)?, out),
            (Type::Int, _) => self.number().write_integer(i128::read(values, row)?, out),
            (Type::Decimal, _) => self.number().write_decimal(Decimal::read(values, row)?, out)?,
            (Type::Float, _) => self.number().write_float(f64::read(values, row)?, out),
            (Type::Date, _) => out.push_str(&date::format(Date::read(values, row)?, self.dates())?),
            (Type::Opaque, _) => return None,
        }
        Some(())
    }

    /// Half a unit of the last digit that the column writes: how far a value may be from a cell and still be right.
    pub(crate) fn tolerance(&self) -> f64 {
        if matches!(self.ty, Type::Decimal | Type::Float) { self.number().tolerance(self.ty) } else { 0.0 }
    }

    /// Writes values with all their digits from now on.
    pub(crate) fn stop_rounding(&mut self) {
        if let Notation::Number(number) = &mut self.notation {
            number.most_decimals = None;
        }
    }
}

#[inline]
fn trimmed(cell: &str) -> &str {
    let is_bare = |end: Option<&u8>| end.is_some_and(u8::is_ascii_graphic);
    if is_bare(cell.as_bytes().first()) && is_bare(cell.as_bytes().last()) { cell } else { cell.trim() }
}

fn is_missing(cell: &str) -> bool {
    let cell = cell.trim();
    cell.is_empty() || cell.len() <= 4 && MISSING.iter().any(|word| word.eq_ignore_ascii_case(cell))
}

/// Whether a cell is one that people write for a zero amount.
pub(crate) fn is_blank_amount(cell: &str) -> bool {
    matches!(cell.trim(), "" | "-")
}

/// The known category that a cell names, give or take case and spaces.
fn category<'a>(known: &'a [String], cell: &str) -> Option<&'a str> {
    let is_alike = |other: &&String| folded(other) == folded(cell);
    known.iter().find(|other| *other == cell).or_else(|| known.iter().find(is_alike)).map(String::as_str)
}

/// A category without what does not count.
pub(crate) fn folded(category: &str) -> String {
    category.trim().to_lowercase()
}

fn truth(cell: &str) -> Option<bool> {
    let is = |word: &str| word.eq_ignore_ascii_case(cell);
    TRUTHS.iter().find_map(|(yes, no)| (is(yes) || is(no)).then(|| is(yes)))
}

/// Text with each accent joined to its letter, so that it compares equal however it was typed.
#[inline]
fn composed(cell: &str) -> Cow<'_, str> {
    if cell.is_ascii() || unicode_normalization::is_nfc(cell) { cell.into() } else { cell.nfc().collect() }
}

/// The item that occurs most often, and how often. The first wins a tie.
fn commonest<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Option<(T, usize)> {
    const MOST_KINDS: usize = 64;
    let mut counts: Vec<(T, usize)> = Vec::new();
    for item in items {
        match counts.iter().position(|(seen, _)| *seen == item) {
            Some(index) => counts[index].1 += 1,
            None if counts.len() < MOST_KINDS => counts.push((item, 1)),
            None => {}
        }
    }
    counts.into_iter().rev().max_by_key(|&(_, count)| count)
}
