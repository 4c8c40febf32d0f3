//! Hexadecimal and binary numbers.

use serde::{Deserialize, Serialize};

use super::commonest;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Radix {
    /// Such as `0x` or `#b`; empty for bare hex.
    pub prefix: String,
    /// Values are padded with zeros to this many digits.
    digits: u8,
    capitals: bool,
}

/// The prefix of a cell such as `-0x1f`, and its digits.
#[inline]
fn split(cell: &str) -> Option<(&str, &str)> {
    let cell = cell.strip_prefix('-').unwrap_or(cell);
    matches!(cell.as_bytes(), [b'0' | b'#', b'x' | b'X' | b'b' | b'B', _, ..]).then(|| cell.split_at(2))
}

#[inline]
fn bits_per_digit(prefix: &str) -> u32 {
    if prefix.ends_with(['b', 'B']) { 1 } else { 4 }
}

/// The value of a cell that has a radix prefix.
#[inline]
pub(super) fn prefixed(cell: &str) -> Option<i128> {
    let (prefix, digits) = split(cell)?;
    let magnitude = i128::from(unprefixed(digits, bits_per_digit(prefix))?);
    Some(if cell.starts_with('-') { -magnitude } else { magnitude })
}

/// The value of digits of `step` bits each. A table reads them, since a branch on digit or letter cannot be predicted.
#[inline]
pub(super) fn unprefixed(digits: &str, step: u32) -> Option<u64> {
    const VALUES: [u8; 256] = {
        let (mut values, mut byte) = ([u8::MAX; 256], 0u8);
        while byte < 128 {
            if let Some(value) = (byte as char).to_digit(16) {
                values[byte as usize] = value as u8;
            }
            byte += 1;
        }
        values
    };
    let mut values = digits.bytes().filter(|&byte| byte != b'_').map(|byte| u64::from(VALUES[usize::from(byte)]));
    let append =
        |word: u64, value: u64| (value >> step == 0 && word >> (64 - step) == 0).then_some(word << step | value);
    values.try_fold(0, append).filter(|_| digits.as_bytes().last().is_some_and(|&byte| byte != b'_'))
}

impl Radix {
    /// The notation of most of these cells, and the width in bits that their digits set.
    ///
    /// Hex without a prefix is taken if its cells have one length, and hold letters or are `known` to be hex.
    pub(super) fn infer(cells: &[&str], known: bool) -> Option<(Self, u8)> {
        let is_most = |count: usize| 2 * count > cells.len();
        let is_hex = |cell: &str| cell.len() <= 16 && cell.bytes().all(|byte| byte.is_ascii_hexdigit());
        let mut parts: Vec<_> = cells.iter().filter(|cell| prefixed(cell).is_some()).flat_map(|c| split(c)).collect();
        let is_bare = !is_most(parts.len());
        if is_bare {
            parts = cells.iter().filter(|cell| is_hex(cell)).map(|cell| ("", *cell)).collect();
        }
        let (prefix, _) = commonest(parts.iter().map(|&(prefix, _)| prefix))?;
        let lengths = parts.iter().map(|(_, digits)| digits.bytes().filter(|&byte| byte != b'_').count());
        let (usual, count) = commonest(lengths.clone())?;
        let with =
            |test: fn(&u8) -> bool| parts.iter().filter(|(_, digits)| digits.as_bytes().iter().any(test)).count();
        let has_letters = 4 * with(u8::is_ascii_alphabetic) > cells.len() && with(u8::is_ascii_digit) > 0;
        if is_bare && !(10 * count >= 9 * cells.len() && usual.is_multiple_of(2) && (known || has_letters)) {
            return None;
        }
        // One cell with a digit too many or too few is a wrong row, and no reason to change the width.
        let has_zeros = parts.iter().any(|(_, digits)| digits.len() == usual && usual > 1 && digits.starts_with('0'));
        let is_padded = count == parts.len() && usual > 1 || has_zeros && is_most(count);
        let bits = |digits: usize| (digits as u32 * bits_per_digit(prefix)).min(64);
        let is_word = |digits: usize| bits(digits).is_power_of_two() && bits(digits) >= 8;
        let longest =
            if is_word(usual) && 10 * count >= 9 * parts.len() && is_padded { usual } else { lengths.max()? };
        let width = if is_padded && longest == usual { bits(usual) } else { bits(longest).next_power_of_two().max(8) };
        let capitals = with(u8::is_ascii_uppercase) > with(u8::is_ascii_lowercase);
        let digits = if is_padded { usual.min(64) as u8 } else { 1 };
        Some((Self { prefix: prefix.to_owned(), digits, capitals }, width as u8))
    }

    #[inline]
    pub(super) fn write(&self, number: i128, out: &mut String) {
        let alphabet = if self.capitals { b"0123456789ABCDEF" } else { b"0123456789abcdef" };
        let (step, magnitude) = (bits_per_digit(&self.prefix), number.unsigned_abs());
        let digits = (128 - magnitude.leading_zeros()).div_ceil(step).max(self.digits.max(1).into());
        out.extend((number < 0).then_some('-'));
        out.push_str(&self.prefix);
        let digit = |place: u32| magnitude.checked_shr(place * step).unwrap_or(0) as usize & ((1 << step) - 1);
        out.extend((0..digits).rev().map(|place| char::from(alphabet[digit(place)])));
    }
}
