//! The dataset samplers of the paper (sections 2.4, 2.5 and 7.1), and one that also looks after rare cases.

mod draw;
mod hard;
mod random;
mod representative;

use noisyn_plugin::{Plugin, export_plugin};

use self::draw::{BROAD, Draw};
use self::hard::Hard;
use self::random::{Fixed, Full, Growing};
use self::representative::Representative;

/// The plugin, for hosts that add it without the C ABI.
pub fn plugin() -> Plugin {
    Plugin::new("samplers")
        .sampler(
            "hard",
            "Rows that each program gets wrong, up to one over the noise bound (Definition 2.1)",
            Hard::new,
        )
        .sampler("representative", "Rows on which each program costs what it does on all (Definition 2.4)", |setup| {
            Ok(Representative::new(Draw::new(&setup, BROAD)?, 0))
        })
        .sampler("focused", "A representative sample, and a few rows that the last program gets wrong", |setup| {
            Ok(Representative::new(Draw::new(&setup, BROAD)?, representative::FOCUS))
        })
        .sampler("full", "The whole dataset", |setup| setup.options.allow(&[]).map(|()| Full))
        .sampler("fixed", "One random sample, in every round", |setup| Draw::new(&setup, BROAD).map(Fixed))
        .sampler("growing", "A random sample that gains rows in each round", |setup| {
            Draw::new(&setup, BROAD).map(Growing)
        })
}

export_plugin!(noisyn_samplers_plugin, plugin);
