//! Types and single values.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;

use crate::{Error, bail};

/// The type of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Type {
    /// True or false.
    Bool,
    /// A bit-vector.
    Bits {
        /// From 1 to 64.
        width: u8,
        /// Chooses how values print, and what `<`, `/`, `%` and `>>` stand for.
        signed: bool,
    },
    /// An integer of up to 128 bits. Overflow is undefined.
    Int,
    /// An exact decimal of up to 28 digits.
    Decimal,
    /// A 64-bit float. NaN is undefined.
    Float,
    /// A civil date and time, in milliseconds from 1970.
    Date,
    /// Unicode text.
    Text,
    /// A list of texts.
    List,
    /// Something that only a [`Domain`](crate::Domain) gives meaning to.
    Opaque,
}

const NAMED_TYPES: [(&str, Type); 8] = [
    ("bool", Type::Bool),
    ("int", Type::Int),
    ("decimal", Type::Decimal),
    ("float", Type::Float),
    ("date", Type::Date),
    ("text", Type::Text),
    ("list", Type::List),
    ("opaque", Type::Opaque),
];

impl Type {
    /// An unsigned bit-vector.
    pub const fn bits(width: u8) -> Self {
        Self::Bits { width, signed: false }
    }

    /// The number of bits of a bit-vector, or 1 for a Boolean.
    pub fn width(self) -> Option<u32> {
        match self {
            Self::Bool => Some(1),
            Self::Bits { width, .. } => Some(width.into()),
            _ => None,
        }
    }

    /// The bits of a word that a value of this type may set.
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width().unwrap_or(64))
    }

    /// A word of this type, read as two's complement.
    pub fn sign_extend(self, word: u64) -> i64 {
        let spare = 64 - self.width().unwrap_or(64);
        (word << spare) as i64 >> spare
    }

    /// Whether this is a signed bit-vector.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Bits { signed: true, .. })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bits { width, signed } => write!(f, "{}{width}", if *signed { 'i' } else { 'u' }),
            _ => f.write_str(NAMED_TYPES.iter().find(|(_, ty)| ty == self).map_or("", |(name, _)| name)),
        }
    }
}

impl FromStr for Type {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if let Some((_, ty)) = NAMED_TYPES.iter().find(|(name, _)| *name == text) {
            return Ok(*ty);
        }
        match text.strip_prefix(['u', 'i']).and_then(|width| width.parse().ok()) {
            Some(width @ 1..=64) => Ok(Self::Bits { width, signed: text.starts_with('i') }),
            _ => bail!(
                "unknown type `{text}`; write u1 to u64, i1 to i64, bool, int, decimal, float, date, text or list"
            ),
        }
    }
}

/// One value. A bit-vector's width is in the [`Type`] that goes with it.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Value {
    Bool(bool),
    /// Zero-extended.
    Bits(u64),
    Int(i128),
    Decimal(Decimal),
    Float(f64),
    Date(i64),
    Text(String),
    List(Vec<String>),
    /// What an operator gives outside its domain. Booleans and bit-vectors are always defined.
    Undefined,
}

impl Value {
    /// The Boolean or bit-vector of type `ty` with the low bits of `word`.
    pub fn word(word: u64, ty: Type) -> Self {
        if ty == Type::Bool { Self::Bool(word & 1 == 1) } else { Self::Bits(word & ty.mask()) }
    }

    /// The bits of a Boolean or a bit-vector.
    pub fn as_word(&self) -> Option<u64> {
        match *self {
            Self::Bool(truth) => Some(truth.into()),
            Self::Bits(word) => Some(word),
            _ => None,
        }
    }

    /// Whether this is a value of type `ty`.
    pub fn has_type(&self, ty: Type) -> bool {
        match (self, ty) {
            (Self::Bits(word), Type::Bits { .. }) => word & !ty.mask() == 0,
            (Self::Undefined, _) => ty.width().is_none(),
            (Self::Bool(_), Type::Bool)
            | (Self::Int(_), Type::Int)
            | (Self::Decimal(_), Type::Decimal)
            | (Self::Float(_), Type::Float)
            | (Self::Date(_), Type::Date)
            | (Self::Text(_), Type::Text)
            | (Self::List(_), Type::List) => true,
            _ => false,
        }
    }

    /// The nearest float to a number, date or Boolean of type `ty`.
    pub fn to_f64(&self, ty: Type) -> Option<f64> {
        match *self {
            Self::Bits(word) if ty.is_signed() => Some(ty.sign_extend(word) as f64),
            Self::Int(number) => Some(number as f64),
            // A short mantissa and a small power of ten are exact floats, and dividing them is many times faster.
            Self::Decimal(number) if number.mantissa().abs() < 1 << 53 && number.scale() <= 18 => {
                Some(number.mantissa() as i64 as f64 / 10i64.pow(number.scale()) as f64)
            }
            Self::Decimal(number) => number.to_f64(),
            Self::Float(number) => Some(number),
            Self::Date(time) => Some(time as f64),
            _ => self.as_word().map(|word| word as f64),
        }
    }

    /// The value as a literal of type `ty` is written in a program.
    pub fn literal(&self, ty: Type) -> String {
        const SMALL: u64 = 0xfe;
        match self {
            Self::Bool(truth) => truth.to_string(),
            Self::Bits(word) if ty.is_signed() && ty.sign_extend(*word).unsigned_abs() <= SMALL * SMALL => {
                ty.sign_extend(*word).to_string()
            }
            Self::Bits(word) if *word <= SMALL => word.to_string(),
            Self::Bits(word) => format!("{word:#x}"),
            Self::Int(number) => number.to_string(),
            Self::Decimal(number) => number.to_string(),
            Self::Float(number) => format!("{number:?}"),
            Self::Date(time) => match jiff::Timestamp::from_millisecond(*time) {
                Ok(time) => {
                    format!("date(\"{}\")", time.to_string().trim_end_matches('Z').trim_end_matches("T00:00:00"))
                }
                Err(_) => format!("date({time})"),
            },
            Self::Text(text) => format!("{text:?}"),
            Self::List(items) => format!("{items:?}"),
            Self::Undefined => "undefined".into(),
        }
    }

    /// What equality and hashing compare: floats by their bits, so that a term equals itself.
    fn key(&self) -> (std::mem::Discriminant<Self>, i128, &str, &[String]) {
        let (number, text, list): (i128, &str, &[String]) = match self {
            Self::Int(number) => (*number, "", &[]),
            Self::Decimal(number) => (crate::cell::pack(*number), "", &[]),
            Self::Float(number) => ((number + 0.0).to_bits().into(), "", &[]),
            Self::Date(time) => ((*time).into(), "", &[]),
            Self::Text(text) => (0, text, &[]),
            Self::List(items) => (0, "", items),
            _ => (self.as_word().unwrap_or(0).into(), "", &[]),
        };
        (std::mem::discriminant(self), number, text, list)
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}
