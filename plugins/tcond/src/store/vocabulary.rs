//! The texts of names, by symbol and by their first letters.

use std::borrow::Cow;
use std::cmp::Reverse;

use bytemuck::{Pod, Zeroable, cast_slice};
use noisyn_plugin::Result;

use super::Sections;
use crate::symbol::Symbol;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Name {
    symbol: Symbol,
    start: u32,
    end: u32,
    files: u32,
}

#[derive(Default)]
pub(crate) struct Vocabulary<'a> {
    text: Cow<'a, [u8]>,
    /// In the order of their lower-case texts.
    names: Cow<'a, [Name]>,
    /// Each symbol with its place among the names, in the order of the symbols.
    places: Cow<'a, [[u32; 2]]>,
}

fn lower(text: &[u8]) -> impl Iterator<Item = u8> {
    text.iter().map(u8::to_ascii_lowercase)
}

impl<'a> Vocabulary<'a> {
    /// From each name's symbol and text, and the number of files that have it.
    pub fn new(mut known: Vec<(Symbol, &str, u32)>) -> Self {
        known.sort_unstable_by(|a, b| lower(a.1.as_bytes()).cmp(lower(b.1.as_bytes())).then(a.cmp(b)));
        let (mut text, mut names) = (Vec::new(), Vec::new());
        for (symbol, name, files) in known {
            names.push(Name { symbol, start: text.len() as u32, end: (text.len() + name.len()) as u32, files });
            text.extend(name.bytes());
        }
        let mut places: Vec<_> = names.iter().zip(0..).map(|(name, place)| [name.symbol, place]).collect();
        places.sort_unstable();
        Self { text: text.into(), names: names.into(), places: places.into() }
    }

    fn bytes(&self, name: &Name) -> &[u8] {
        self.text.get(name.start as usize..name.end as usize).unwrap_or_default()
    }

    pub fn text(&self, symbol: Symbol) -> Option<&str> {
        let [_, place] = self.places[self.places.binary_search_by_key(&symbol, |[symbol, _]| *symbol).ok()?];
        std::str::from_utf8(self.bytes(self.names.get(place as usize)?)).ok()
    }

    /// The most widely used names that start with `prefix`, in either case.
    pub fn starting_with(&self, prefix: &str, most: usize) -> impl Iterator<Item = Symbol> + use<> {
        let order = |name: &Name| lower(self.bytes(name)).take(prefix.len()).cmp(lower(prefix.as_bytes()));
        let from = &self.names[self.names.partition_point(|name| order(name).is_lt())..];
        let found = &from[..from.partition_point(|name| order(name).is_eq())];
        let mut found: Vec<_> = found.iter().map(|name| (Reverse(name.files), name.symbol)).collect();
        if found.len() > most {
            found.select_nth_unstable(most);
        }
        found.into_iter().take(most).map(|(_, symbol)| symbol)
    }

    pub fn sections(&self) -> [&[u8]; 3] {
        [&self.text, cast_slice(&self.names), cast_slice(&self.places)]
    }

    pub fn read(sections: &mut Sections<'a>) -> Result<Self> {
        Ok(Self { text: sections.take()?.into(), names: sections.take()?.into(), places: sections.take()?.into() })
    }
}
