//! Text operators for noisyn: SMT-LIB's theory of strings, and what people do to cells.
//!
//! Lengths and positions count Unicode code points. `docs/operators.md` lists every operator.

mod lists;
mod parts;
mod patterns;
mod smt;

use noisyn_plugin::{Definitions, Plugin, export_plugin};

/// The operators on texts and lists of texts.
pub static LIBRARY: Definitions = Definitions {
    groups: &[smt::OPERATORS, parts::OPERATORS, patterns::OPERATORS, lists::OPERATORS],
    helpers: [include_str!("helpers.py"), include_str!("helpers.js"), include_str!("helpers.sql")],
};

/// The plugin, for hosts that add it without the C ABI.
pub fn plugin() -> Plugin {
    Plugin::new("text").library("text", "SMT-LIB strings, parts, patterns, casing and lists", LIBRARY)
}

export_plugin!(noisyn_text_plugin, plugin);
