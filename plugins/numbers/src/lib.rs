//! Number and date operators for noisyn: integers, exact decimals, floats, and how each is read and written.
//!
//! Overflow and division by zero are undefined. `docs/operators.md` lists every operator.

mod calendar;
mod dates;
mod decimals;
mod floats;
mod integers;
mod notation;
mod order;

use noisyn_plugin::{Definitions, Plugin, export_plugin};

/// The operators on integers, decimals, floats and dates.
pub static LIBRARY: Definitions = Definitions {
    groups: &[
        integers::OPERATORS,
        order::INTEGERS,
        decimals::OPERATORS,
        notation::OPERATORS,
        order::DECIMALS,
        floats::OPERATORS,
        order::FLOATS,
        dates::OPERATORS,
        order::DATES,
    ],
    helpers: [include_str!("helpers.py"), include_str!("helpers.js"), include_str!("helpers.sql")],
};

/// The plugin, for hosts that add it without the C ABI.
pub fn plugin() -> Plugin {
    Plugin::new("numbers").library("numbers", "Integers, decimals, floats, dates and their notations", LIBRARY)
}

export_plugin!(noisyn_numbers_plugin, plugin);
