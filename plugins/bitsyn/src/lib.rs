//! BITSYN's components (section 4 of the paper): every SMT-LIB bit-vector operator at widths 1 to 64, the Boolean
//! operators, and equality and `ite` for every type.

mod forms;
mod generic;
mod lanes;
mod table;

use noisyn_plugin::{Entry, Library, Operator, Plugin, Result, Type, export_plugin};

struct Bitsyn;

impl Library for Bitsyn {
    fn resolve(&self, name: &str, indices: &[u32], operands: &[Type]) -> Result<Option<Operator>> {
        let on_words = table::ROWS.iter().find_map(|row| row.resolve(name, indices, operands));
        Ok(on_words.or_else(|| generic::resolve(name, operands).filter(|_| indices.is_empty())))
    }

    fn catalogue(&self) -> Vec<Entry> {
        table::ROWS.iter().map(table::Row::entry).collect()
    }

    fn helpers(&self, target: &str) -> Result<String> {
        Ok(forms::helpers(target).into())
    }
}

/// The plugin, for hosts that add it without the C ABI.
pub fn plugin() -> Plugin {
    Plugin::new("bitsyn").library("bitsyn", "Bit-vectors, Booleans, equality and conditionals", Bitsyn)
}

export_plugin!(noisyn_bitsyn_plugin, plugin);
