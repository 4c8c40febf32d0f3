//! The `enumerate` generator.
//!
//! Finding and proving are apart. Finders, each suited to some kinds of value, take turns with growing effort and
//! offer what they find to one pool; they may use any shortcut, since the pool has every program scored by the host.
//! Only the exact pass says that a program is optimal.

mod bands;
mod branches;
mod constants;
mod driver;
mod exact;
mod formulas;
mod literals;
mod logic;
mod patience;
mod plan;
mod pool;
mod prune;

mod rows;
mod rules;
mod search;
mod sketches;
mod text;
mod words;

use noisyn_plugin::{Plugin, export_plugin};

/// The plugin, for hosts that add it without the C ABI.
pub fn plugin() -> Plugin {
    let summary = "Vectorised enumeration with deduction, and decision trees for branches";
    Plugin::new("enumerate").generator("enumerate", summary, driver::Enumerate::new)
}

export_plugin!(noisyn_enumerate_plugin, plugin);
