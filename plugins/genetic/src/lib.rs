//! The approximate generator of section 6.4 of the paper: genetic programming over any grammar, under any cost.
//!
//! It only ever asks for a program's score, so it serves costs that are no sum over rows, and domains whose programs
//! have no outputs. It proves nothing.

mod constants;
mod evolution;
mod genome;

pub use evolution::Genetic;
use noisyn_plugin::{Plugin, export_plugin};

/// The plugin, for hosts that add it without the C ABI.
pub fn plugin() -> Plugin {
    let summary = "Mutates and crosses programs; for any grammar and any cost (section 6.4)";
    Plugin::new("genetic").generator("genetic", summary, |setup| Genetic::new(&setup))
}

export_plugin!(noisyn_genetic_plugin, plugin);

/// A generator whose numbers are the same on every platform.
type Random = rand::rngs::Xoshiro256PlusPlus;

/// One of the items, each as likely as the others.
fn pick<T>(items: impl IntoIterator<Item = T>, random: &mut Random) -> Option<T> {
    let mut items: Vec<_> = items.into_iter().collect();
    (!items.is_empty()).then(|| items.swap_remove(rand::RngExt::random_range(random, 0..items.len())))
}
