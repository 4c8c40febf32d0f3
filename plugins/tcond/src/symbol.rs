//! Names as numbers. They are hashes, so that files and machines agree on them without a shared table.

use xxhash_rust::xxh3::xxh3_64;

/// The hash of a name, a node kind or an access path. 0 stands for none.
pub(crate) type Symbol = u32;

pub(crate) const LONGEST_NAME: usize = 100;

pub(crate) fn symbol(text: &str) -> Symbol {
    (xxh3_64(text.as_bytes()) as u32).max(1)
}

/// The hash of a sequence, from that of its beginning and one more item.
#[inline]
pub(crate) fn mix(hash: u64, item: u64) -> u64 {
    let product = u128::from(hash ^ 0x243f_6a88_85a3_08d3) * u128::from(item ^ 0x9e37_79b9_7f4a_7c15);
    (product >> 64) as u64 ^ product as u64
}

pub(crate) fn join(first: Symbol, second: Symbol) -> Symbol {
    (mix(first.into(), second.into()) as u32).max(1)
}

pub(crate) fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// Whether a text could be a name.
pub(crate) fn is_word(text: &str) -> bool {
    let name = text.strip_prefix(['#', '@']).unwrap_or(text);
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.len() <= LONGEST_NAME && name.chars().all(is_word_char)
}

/// Everything in a text that could be a name.
pub(crate) fn words_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word_char(c))
        .filter(|word| (1..=LONGEST_NAME).contains(&word.len()) && !word.as_bytes()[0].is_ascii_digit())
}

/// What `TileMap`, `this._tileMap` and `../tile_map.js` have in common.
pub(crate) fn stem(text: &str) -> Symbol {
    let name = text.rsplit(['/', '\\']).next().unwrap_or_default().split('.').next().unwrap_or_default();
    let letters = name.bytes().filter(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
    letters.fold(0, |hash, letter| join(hash, letter.to_ascii_lowercase().into()))
}

/// The first words of a name, as in `get`, `client`, `rect`. Each is a short hash, or 0 for none.
#[derive(Clone, Copy, Default)]
pub(crate) struct Words([u16; 6]);

impl Words {
    pub fn of(name: &str) -> Self {
        let (mut words, mut count, mut previous) = ([0u16; 6], 0, b'_');
        for (at, &byte) in name.as_bytes().iter().enumerate() {
            let is_letter = |byte: u8| byte.is_ascii_alphanumeric() || !byte.is_ascii();
            let is_new = !is_letter(previous)
                || (byte.is_ascii_uppercase() && !previous.is_ascii_uppercase())
                || byte.is_ascii_digit() != previous.is_ascii_digit();
            let is_plural = byte == b's' && !name.as_bytes().get(at + 1).is_some_and(u8::is_ascii_lowercase);
            if is_letter(byte) && (is_new || !is_plural) {
                count += usize::from(is_new);
                let Some(word) = words.get_mut(count - 1) else { break };
                *word = word.wrapping_mul(0x9e3b).wrapping_add(byte.to_ascii_lowercase().into()).max(1);
            }
            previous = byte;
        }
        Self(words)
    }

    pub fn iter(&self) -> impl Iterator<Item = u16> + '_ {
        self.0.iter().copied().take_while(|&word| word != 0)
    }
}
