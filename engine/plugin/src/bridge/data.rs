//! Types and columns across the ABI.

use std::ptr::null;

use noisyn_core::{Column, Error, Result, Slice, TextSlice, Type, bail};

use super::call::{Arena, read_text};
use crate::abi::{self, Array};

const KINDS: [(u8, Type); 8] = [
    (abi::NOISYN_BOOL, Type::Bool),
    (abi::NOISYN_INT, Type::Int),
    (abi::NOISYN_DECIMAL, Type::Decimal),
    (abi::NOISYN_FLOAT, Type::Float),
    (abi::NOISYN_DATE, Type::Date),
    (abi::NOISYN_TEXT, Type::Text),
    (abi::NOISYN_LIST, Type::List),
    (abi::NOISYN_OPAQUE, Type::Opaque),
];

pub fn lend_type(ty: Type) -> abi::Type {
    let kind = KINDS.iter().find(|(_, known)| *known == ty).map_or(abi::NOISYN_BITS, |(kind, _)| *kind);
    abi::Type { kind, width: ty.width().unwrap_or(0) as u8, is_signed: ty.is_signed() }
}

pub fn read_type(&abi::Type { kind, width, is_signed }: &abi::Type) -> Result<Type> {
    match KINDS.iter().find(|(known, _)| *known == kind) {
        Some((_, ty)) => Ok(*ty),
        None if kind == abi::NOISYN_BITS && (1..=64).contains(&width) => Ok(Type::Bits { width, signed: is_signed }),
        None => bail!("there is no type of kind {kind} and width {width}"),
    }
}

pub fn read_types(types: &Array<abi::Type>) -> Result<Vec<Type>> {
    types.read().iter().map(read_type).collect()
}

pub fn lend_pairs(pairs: &[(String, String)], arena: &Arena) -> Array<abi::Pair> {
    arena.array(pairs.iter().map(|(name, value)| abi::Pair { name: arena.text(name), value: arena.text(value) }))
}

pub fn read_pairs(pairs: &Array<abi::Pair>) -> Vec<(String, String)> {
    pairs.read().iter().map(|pair| (read_text(pair.name), read_text(pair.value))).collect()
}

#[inline]
pub fn lend_column(column: Slice) -> abi::Column {
    let (layout, data, offsets) = match column {
        Slice::Words(words) => (abi::NOISYN_WORDS, words.as_ptr().cast(), null()),
        Slice::Wides(wides) => (abi::NOISYN_WIDES, wides.as_ptr().cast(), null()),
        Slice::Texts(texts) => (abi::NOISYN_TEXTS, texts.text.as_ptr().cast(), texts.offsets.as_ptr()),
    };
    abi::Column { layout, rows: column.len(), data, offsets }
}

pub fn lend_columns(columns: &[Column], arena: &Arena) -> Array<abi::Column> {
    arena.array(columns.iter().map(|column| lend_column(column.as_slice())))
}

/// A column that was lent. Texts that begin within their buffer get offsets of their own, from 0.
pub enum Lent<'a> {
    Whole(Slice<'a>),
    Rebased(Vec<usize>, &'a str),
}

impl Lent<'_> {
    #[inline]
    pub fn read(raw: &abi::Column) -> Result<Self> {
        let count = raw.rows;
        Ok(Self::Whole(match raw.layout {
            abi::NOISYN_WORDS => Slice::Words(Array { items: raw.data.cast(), count }.read()),
            abi::NOISYN_WIDES if raw.data.cast::<i128>().is_aligned() => {
                Slice::Wides(Array { items: raw.data.cast(), count }.read())
            }
            abi::NOISYN_TEXTS if !raw.offsets.is_null() => return Self::texts(raw),
            _ => bail!("a column has an unknown layout, unaligned numbers or texts without offsets"),
        }))
    }

    fn texts(raw: &abi::Column) -> Result<Self> {
        let malformed = || Error::new("a column of texts is not UTF-8 cut at rising offsets");
        let offsets = Array { items: raw.offsets, count: raw.rows + 1 }.read();
        let start = offsets[0];
        let count = offsets.is_sorted().then(|| offsets[raw.rows] - start).ok_or_else(malformed)?;
        let text = str::from_utf8(Array { items: raw.data.cast::<u8>().wrapping_add(start), count }.read());
        match text.ok().filter(|text| offsets.iter().all(|offset| text.is_char_boundary(offset - start))) {
            Some(text) if start == 0 => Ok(Self::Whole(Slice::Texts(TextSlice { offsets, text }))),
            Some(text) => Ok(Self::Rebased(offsets.iter().map(|offset| offset - start).collect(), text)),
            None => Err(malformed()),
        }
    }

    #[inline]
    pub fn as_slice(&self) -> Slice<'_> {
        match self {
            Self::Whole(slice) => *slice,
            Self::Rebased(offsets, text) => Slice::Texts(TextSlice { offsets, text }),
        }
    }
}

/// Appends a lent column to one that must have the same layout.
#[inline]
pub fn append(raw: &abi::Column, out: &mut Column) -> Result<()> {
    if raw.layout != lend_column(out.as_slice()).layout {
        bail!("a column does not have the layout of its type");
    }
    out.extend(Lent::read(raw)?.as_slice());
    Ok(())
}

pub fn read_columns(columns: &Array<abi::Column>) -> Result<Vec<Column>> {
    columns.read().iter().map(|raw| Ok(Lent::read(raw)?.as_slice().to_column())).collect()
}
