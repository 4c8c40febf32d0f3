//! A first pass over a document, which refuses what `serde_yaml` would take: endless aliases, repeated keys and tags.

use std::collections::HashSet;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::document::refuse;
use crate::limits::{SPEC_BYTES, SPEC_VALUES};

pub(super) fn check(document: serde_yaml::Deserializer) -> serde_yaml::Result<()> {
    (&mut Budget { values: SPEC_VALUES, bytes: SPEC_BYTES }).deserialize(document)
}

/// What a document may still expand to. Reading with it refuses tags too: YAML would drop the `!` of `! Cond`.
struct Budget {
    values: usize,
    bytes: usize,
}

impl Budget {
    fn spend<E: de::Error>(&mut self, bytes: usize) -> Result<(), E> {
        let message =
            || format!("with its aliases expanded, a spec may have {SPEC_VALUES} values and {SPEC_BYTES} bytes");
        let left = self.values.checked_sub(1).zip(self.bytes.checked_sub(bytes));
        (self.values, self.bytes) = left.ok_or_else(|| refuse(message(), "share rules through a nonterminal"))?;
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut Budget {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! spend_on {
    ($($method:ident($($scalar:ty)?)),*) => {
        $(fn $method<E: de::Error>(self $(, _: $scalar)?) -> Result<(), E> { self.spend(0) })*
    };
}

impl<'de> Visitor<'de> for &mut Budget {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a YAML value")
    }

    spend_on!(visit_unit(), visit_none(), visit_bool(bool), visit_f64(f64));
    spend_on!(visit_i64(i64), visit_u64(u64), visit_i128(i128), visit_u128(u128));

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.spend(text.len())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(&mut *self)?.is_some() {}
        self.spend(0)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let mut keys = HashSet::new();
        while let Some(length) = entries.next_key_seed(NewKey(&mut keys))? {
            self.spend(length)?;
            entries.next_value_seed(&mut *self)?;
        }
        self.spend(0)
    }

    fn visit_enum<A: de::EnumAccess<'de>>(self, _: A) -> Result<(), A::Error> {
        Err(refuse("YAML reads a leading `!` as a tag", "put the value in quotes"))
    }
}

/// Reads a key that its map does not have yet, and gives its length. `serde` would let the later value win.
struct NewKey<'a>(&'a mut HashSet<String>);

impl<'de> DeserializeSeed<'de> for NewKey<'_> {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<usize, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for NewKey<'_> {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<usize, E> {
        let twice = || refuse(format_args!("the key `{key}` stands twice"), "keep one of the two, or merge them");
        self.0.insert(key.to_owned()).then_some(key.len()).ok_or_else(twice)
    }
}
