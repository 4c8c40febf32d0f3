//! How well a program carries over to rows without an output.

use crate::{Cell, Slice};

const UNDEFINED: u64 = 1;
const EMPTY: u64 = 1 << 1;

/// The kinds of character in a text, and whether it has space or punctuation at an end.
fn traits(text: Option<&str>) -> u64 {
    let Some(text) = text else { return UNDEFINED };
    let kind = |letter: char| match letter {
        _ if letter.is_numeric() => 2,
        _ if letter.is_uppercase() => 3,
        _ if letter.is_alphabetic() => 4,
        _ if letter.is_whitespace() => 5,
        _ => 16 + u32::from(letter) % 47,
    };
    match (text.chars().next(), text.chars().next_back()) {
        (Some(first), Some(last)) => {
            let ends = 1 << (4 + kind(first).min(6)) | 1 << (9 + kind(last).min(6));
            text.chars().fold(ends, |traits, letter| traits | 1 << kind(letter))
        }
        _ => EMPTY,
    }
}

/// The bits by which texts for unlabelled rows are unlike the `known` ones: nothing at all where there was always
/// something, a new kind of character, or another length where all had the same.
pub fn surprise_bits(known: Slice, unknown: Slice) -> f64 {
    const MISSING: f64 = 12.0;
    const NEW_KIND: f64 = 3.0;
    const NEW_LENGTH: f64 = 1.0;
    const MOST: f64 = 30.0;
    let (Slice::Texts(texts), false) = (known, unknown.is_empty() || known.is_empty()) else { return 0.0 };
    let seen = (0..known.len()).fold(0, |seen, row| seen | traits(<&str>::read(known, row)));
    let length = Some(texts.get(0).len()).filter(|&length| (1..known.len()).all(|row| texts.get(row).len() == length));
    let bits = |row| match traits(<&str>::read(unknown, row)) & !seen {
        0 if length.is_some_and(|length| unknown.texts().get(row).len() != length) => NEW_LENGTH,
        0 => 0.0,
        UNDEFINED | EMPTY => MISSING,
        _ => NEW_KIND,
    };
    (0..unknown.len()).map(bits).sum::<f64>().min(MOST)
}
