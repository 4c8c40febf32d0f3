//! What a table's columns hold, judged by their cells.

mod dates;

use std::cell::OnceCell;

use noisyn_core::{Type, suggestion};
use noisyn_table::Table;

use super::{
    DateOrder, Dates, Field, Notation, Number, Radix, TRUTHS, commonest, date, is_blank_amount, is_missing, truth,
};
use crate::{Error, Result};

/// The cells of a column that decide its notation.
const SAMPLE: usize = 512;

/// Settles what a table's own cells leave open.
#[derive(Clone, Copy, Debug, Default)]
pub struct Conventions {
    /// Whether `1,234` is a little more than one.
    pub decimal_comma: Option<bool>,
    /// How to read `01/02/2024`.
    pub dates: Option<DateOrder>,
}

/// What most of a column's cells look like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Empty,
    Truth,
    /// Hex or binary numbers of this width.
    Word(u8),
    /// Whole numbers, with no unit and no leading zeros.
    Integer,
    Number,
    Text,
}

pub(crate) struct Typing<'a> {
    pub table: &'a Table,
    conventions: Conventions,
    /// For each column, cells from all over it that are not missing, trimmed.
    samples: Vec<Vec<&'a str>>,
    kinds: Vec<OnceCell<Kind>>,
    numbers: Vec<OnceCell<Number>>,
    dates: Vec<OnceCell<Result<Option<Dates>, String>>>,
    has_bare_hex: OnceCell<bool>,
    decimal_comma: OnceCell<Option<bool>>,
}

impl<'a> Typing<'a> {
    pub fn new(table: &'a Table, conventions: Conventions) -> Self {
        let sample = |column: usize| {
            let cells = table.column(column);
            let present =
                |step| (0..cells.len()).step_by(step).map(|row| cells.get(row).trim()).filter(|c| !is_missing(c));
            let spread: Vec<_> = present((cells.len() / SAMPLE) | 1).collect();
            if spread.len() < SAMPLE / 4 { present(1).take(SAMPLE).collect() } else { spread }
        };
        let samples: Vec<_> = (0..table.names().len()).map(sample).collect();
        let (kinds, (has_bare_hex, decimal_comma)) = (vec![OnceCell::new(); samples.len()], Default::default());
        Self {
            table,
            conventions,
            numbers: vec![OnceCell::new(); samples.len()],
            dates: vec![OnceCell::new(); samples.len()],
            samples,
            kinds,
            has_bare_hex,
            decimal_comma,
        }
    }

    /// The column of this name, give or take case, spaces and underscores.
    pub fn find(&self, name: &str) -> Option<usize> {
        let names = self.table.names();
        let loose = |name: &str| super::composed(name).to_lowercase().replace([' ', '_'], "");
        names.iter().position(|found| found == name).or_else(|| {
            let mut similar = (0..names.len()).filter(|&column| loose(&names[column]) == loose(name));
            similar.next().filter(|_| similar.next().is_none())
        })
    }

    pub fn require(&self, name: &str) -> Result<usize> {
        let advice = || suggestion(name, self.table.names().iter().map(String::as_str));
        let notes = || self.table.notes().iter().map(|note| format!("\n{note}")).collect::<String>();
        self.find(name).ok_or_else(|| Error::data(format!("the table has no column `{name}`; {}{}", advice(), notes())))
    }

    pub fn kind(&self, column: usize) -> Kind {
        *self.kinds[column].get_or_init(|| {
            let cells = &self.samples[column];
            let mostly = |test: &dyn Fn(&str) -> bool| 3 * cells.iter().filter(|c| test(c)).count() >= 2 * cells.len();
            if cells.is_empty() {
                let cells = self.table.column(column);
                return if (0..cells.len()).all(|row| cells.is_blank(row)) { Kind::Empty } else { Kind::Text };
            } else if let Some((_, width)) = self.radix(column) {
                return Kind::Word(width);
            } else if mostly(&|cell| truth(cell).is_some() && !matches!(cell, "0" | "1")) {
                return Kind::Truth;
            } else if mostly(&date::is_packed) || !mostly(&|cell| cell.contains(|c: char| c.is_numeric() || c == '-')) {
                return Kind::Text;
            }
            let number = self.number(column);
            let numbers = cells.iter().filter(|cell| number.float(cell).is_some()).count();
            let integers = cells.iter().filter(|cell| number.integer(cell).is_some()).count();
            match 3 * numbers >= 2 * cells.len() {
                true if 10 * integers >= 9 * numbers && !number.is_adorned() && !self.has_fractions(column) => {
                    Kind::Integer
                }
                true => Kind::Number,
                false => Kind::Text,
            }
        })
    }

    fn has_fractions(&self, column: usize) -> bool {
        self.table.column(column).are_floats() || self.number(column).most_decimals.is_some_and(|decimals| decimals > 1)
    }

    fn radix(&self, column: usize) -> Option<(Radix, u8)> {
        let is_bare = |cells: &Vec<&str>| Radix::infer(cells, false).is_some_and(|(radix, _)| radix.prefix.is_empty());
        let cells = &self.samples[column];
        // Beside a column of bare hex, one that happens to have no letters is hex too, if it is padded.
        let is_padded = cells.iter().any(|cell| cell.len() > 1 && cell.starts_with('0'));
        Radix::infer(cells, is_padded && *self.has_bare_hex.get_or_init(|| self.samples.iter().any(is_bare)))
    }

    /// The decimal mark that reads more of a column's cells, if one does.
    fn evidence(&self, column: usize) -> Option<bool> {
        let cells = &self.samples[column];
        if !cells.iter().any(|cell| cell.contains([',', '.'])) {
            return None;
        }
        let read = |comma| {
            let number = Number::infer(cells, comma);
            cells.iter().filter(|cell| number.standard(cell).is_some()).count()
        };
        let (point, comma) = (read(false), read(true));
        (point != comma && 2 * point.max(comma) > cells.len()).then_some(comma > point)
    }

    /// Whether a column has a decimal comma: by its own cells, by the user's word, or by the rest of the table.
    fn has_decimal_comma(&self, column: usize) -> Option<bool> {
        let by_table =
            || commonest((0..self.samples.len()).filter_map(|other| self.evidence(other))).map(|most| most.0);
        self.evidence(column).or(self.conventions.decimal_comma).or_else(|| *self.decimal_comma.get_or_init(by_table))
    }

    fn number(&self, column: usize) -> &Number {
        let infer = || Number::infer(&self.samples[column], self.has_decimal_comma(column).unwrap_or(false));
        self.numbers[column].get_or_init(infer)
    }

    /// Says so if nothing settled the decimal mark of a column of numbers, or if times are read without their offsets.
    pub fn doubt(&self, column: usize, field: &Field) -> Option<String> {
        if field.ty == Type::Date && !field.is_in_utc() {
            let cell = self.local_time(column)?;
            return Some(format!("In column `{}`, {cell} is read as a local time, without its offset.", field.name));
        }
        let is_open = matches!(field.notation, Notation::Number(_)) && self.has_decimal_comma(column).is_none();
        let other = is_open.then(|| field.number().with_decimal_comma(true))?;
        let differs = |cell: &&&str| other.float(cell).is_some_and(|it| Some(it) != field.number().float(cell));
        let cell = self.samples[column].iter().find(differs)?;
        let [ours, theirs] = if cell.contains(',') { ["thousands", "a fraction"] } else { ["a fraction", "thousands"] };
        Some(format!("In column `{}`, {cell} is read as {ours}; `--decimal-comma` reads it as {theirs}.", field.name))
    }

    /// Whether a column of numbers is blank on so many of the rows that have a target that this may mean 0.
    pub fn is_often_blank(&self, column: usize, target: usize) -> bool {
        let (cells, targets) = (self.table.column(column), self.table.column(target));
        let rows = (0..cells.len()).step_by((cells.len() / SAMPLE) | 1).filter(|&row| !targets.is_blank(row));
        let blanks = rows.clone().filter(|&row| is_blank_amount(cells.get(row))).count();
        blanks > 2 && 10 * blanks >= rows.count() && matches!(self.kind(column), Kind::Integer | Kind::Number)
    }

    /// How far off a number may be if its column was computed in single precision, as its long cells show.
    pub fn single_precision(&self, column: usize) -> Option<f64> {
        const LONG: usize = 9;
        const ROUNDINGS: f64 = 4.0;
        let cells = self.samples[column].iter().filter_map(|cell| Some((*cell, cell.parse::<f32>().ok()?)));
        let long =
            || cells.clone().filter(|(cell, _)| cell.trim_matches(['-', '0']).len() >= LONG && cell.contains('.'));
        let is_single = long().count() >= 8 && long().all(|(cell, number)| number.to_string() == cell);
        let mut sizes: Vec<_> =
            cells.clone().filter(|_| is_single).map(|(_, number)| f64::from(number.abs())).collect();
        sizes.sort_by(f64::total_cmp);
        Some(sizes.get(sizes.len() * 7 / 8)? * ROUNDINGS * f64::from(f32::EPSILON))
    }

    /// The bit-vector type for columns that work together. Digits set it; decimals get 64 bits unless they fill 32.
    pub fn word_type(&self, columns: &[usize]) -> Type {
        let width = |&column: &usize| if let Kind::Word(width) = self.kind(column) { Some(width) } else { None };
        let integers = |&column: &usize| {
            let number = self.number(column);
            self.samples[column].iter().filter_map(move |cell| number.integer(cell))
        };
        if let Some(digits) = columns.iter().filter_map(width).max() {
            // Decimals beside them must fit too, but for a few that may be wrong rows.
            let needed = |column| {
                let mut bits: Vec<_> =
                    integers(column).map(|number| 128 - number.unsigned_abs().leading_zeros()).collect();
                bits.sort_unstable();
                bits.iter().nth_back(bits.len() / 8).map_or(0, |&bits| bits.min(64) as u8)
            };
            let decimals = columns.iter().filter(|column| width(column).is_none()).map(needed).max().unwrap_or(0);
            return Type::bits(if decimals > digits { decimals.next_power_of_two() } else { digits });
        }
        let (least, most) = columns.iter().flat_map(integers).fold((0, 0), |(a, b), n| (n.min(a), n.max(b)));
        let fills = most.max(least.saturating_neg()) >= 1 << 30;
        match (least, most) {
            (-0x8000_0000..0, ..=0x7fff_ffff) if fills => Type::Bits { width: 32, signed: true },
            (0, 0x8000_0000..=0xffff_ffff) => Type::bits(32),
            _ => Type::Bits { width: 64, signed: least < 0 || most <= i64::MAX.into() },
        }
    }

    /// `u8` or `u16`, if the target's decimals fill its range and the inputs' stay within it.
    pub fn filled_type(&self, inputs: &[usize], target: usize) -> Option<Type> {
        let bits = |column: usize| {
            let number = self.number(column);
            self.samples[column].iter().filter_map(|cell| number.integer(cell)).map(|n| 128 - n.leading_zeros()).max()
        };
        let width = bits(target).filter(|width| matches!(width, 8 | 16))?;
        inputs.iter().all(|&column| bits(column) <= Some(width)).then_some(Type::bits(width as u8))
    }

    /// Whether nearly all of a column's cells are among its `most` commonest, and those repeat.
    pub fn has_labels(&self, column: usize, most: usize) -> bool {
        let mut cells = self.samples[column].clone();
        cells.sort_unstable();
        let mut counts: Vec<_> = cells.chunk_by(|a, b| a == b).map(<[_]>::len).filter(|&count| count > 2).collect();
        counts.sort_unstable();
        counts.len() > 1 && 5 * counts.iter().rev().take(most).sum::<usize>() >= 4 * cells.len()
    }

    /// Whether a column's cell stands within that of another in most of the first rows.
    pub fn is_part_of(&self, column: usize, other: usize) -> bool {
        let (parts, wholes) = (self.table.column(column), self.table.column(other));
        let rows = (0..parts.len()).filter(|&row| !parts.is_blank(row)).take(32);
        4 * rows.clone().filter(|&row| wholes.get(row).contains(parts.get(row).trim())).count() > 3 * rows.count()
    }

    /// A column as values of this type, in the notation that its cells have.
    pub fn field(&self, column: usize, ty: Type) -> Result<Field> {
        let name = self.table.names()[column].clone();
        let notation = match ty {
            Type::Text | Type::List | Type::Opaque => Notation::Plain,
            Type::Date => match self.dates(column) {
                Ok(dates) => dates.map_or(Notation::Plain, Notation::Date),
                Err(cell) => {
                    let advice = "say which with `--dates dmy` or `--dates mdy`";
                    return Err(Error::data(format!(
                        "in column `{name}`, {cell} may have the day or the month first; {advice}"
                    )));
                }
            },
            Type::Bool => self.truth(column),
            Type::Bits { .. } if self.kind(column) == Kind::Truth => self.truth(column),
            Type::Bits { .. } | Type::Int => match self.radix(column) {
                Some((radix, _)) => Notation::Radix(radix),
                None => Notation::Number(self.number(column).clone()),
            },
            _ => Notation::Number(self.number(column).clone()),
        };
        Ok(self.narrowed(Field { name, ty, notation }))
    }

    fn truth(&self, column: usize) -> Notation {
        let cells = || self.samples[column].iter().copied();
        let spelling = |wanted: bool| commonest(cells().filter(|cell| truth(cell) == Some(wanted))).map(|most| most.0);
        let Some(seen) = spelling(true).or(spelling(false)) else { return Notation::Plain };
        let pair = TRUTHS.iter().find(|(yes, no)| yes.eq_ignore_ascii_case(seen) || no.eq_ignore_ascii_case(seen));
        let cased = |word: &str| match seen.bytes().filter(u8::is_ascii_uppercase).count() {
            0 => word.to_owned(),
            1 => word[..1].to_uppercase() + &word[1..],
            _ => word.to_uppercase(),
        };
        let (yes, no) = pair.unwrap_or(&TRUTHS[0]);
        let written = |wanted, usual| spelling(wanted).map_or_else(|| cased(usual), str::to_owned);
        Notation::Truth(written(true, yes), written(false, no))
    }

    /// How many of a column's sampled cells a field can read, and how many there are.
    pub fn readable(&self, column: usize, field: &Field) -> (usize, usize) {
        let cells = &self.samples[column];
        (cells.iter().filter(|cell| field.parse(cell).is_some()).count(), cells.len())
    }

    /// The share of a column's values that a field writes otherwise than the column does.
    pub fn rewritten_share(&self, column: usize, field: &Field) -> f64 {
        let cells = &self.samples[column];
        let is_number = matches!(field.ty, Type::Decimal | Type::Float);
        let differs = |cell: &str| field.parse(cell).is_some_and(|value| field.format(&value).as_deref() != Some(cell));
        cells.iter().filter(|cell| is_number && differs(cell)).count() as f64 / cells.len().max(1) as f64
    }

    /// A saved field for this table's column: with its decimal mark, and its whole notation if that reads more of it.
    pub fn adapt(&self, column: usize, saved: &Field) -> Field {
        let mut field = self.narrowed(saved.clone());
        if matches!(field.notation, Notation::Number(_) | Notation::Plain)
            && matches!(field.ty, Type::Bits { .. } | Type::Int | Type::Decimal | Type::Float)
            && let Some(comma) = self.has_decimal_comma(column)
        {
            field.notation = Notation::Number(field.number().with_decimal_comma(comma));
        }
        let (read, all) = self.readable(column, &field);
        let own = (read < all && saved.ty != Type::Text).then(|| self.field(column, saved.ty).ok()).flatten();
        let own = own.filter(|own| self.readable(column, own).0 > read);
        let mut field = Field { notation: own.map_or(field.notation, |own| own.notation), ..field };
        field.set_blank_is_zero(saved.blank_is_zero());
        field.set_in_utc(saved.is_in_utc());
        field
    }
}
