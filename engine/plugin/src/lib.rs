//! Plugins for noisyn: operator libraries, generators, samplers and domains behind one C ABI.
//!
//! A plugin in Rust implements the traits of the core, which this crate re-exports, and needs no `unsafe`:
//!
//! ```
//! use noisyn_plugin::{Operator, Plugin, Registry, Type, export_plugin, kernel};
//!
//! fn plugin() -> Plugin {
//!     let byte = Type::bits(8);
//!     let gray = Operator::new("gray", &[byte], byte, kernel!(|a: u64| a ^ (a >> 1)));
//!     Plugin::new("codes").library("codes", "Gray code", vec![gray])
//! }
//! export_plugin!(noisyn_plugin, plugin);
//!
//! let mut registry = Registry::default();
//! registry.link(noisyn_plugin)?;
//! assert!(registry.resolve("gray", &[], &[Type::bits(8)])?.is_some());
//! # Ok::<(), noisyn_plugin::Error>(())
//! ```

pub mod abi;
mod bridge;
mod definition;
mod plugin;
mod registry;

#[doc(hidden)]
pub use bridge::export;
pub use definition::{Definition, Definitions};
pub use noisyn_core::*;
pub use plugin::{Component, Maker, Plugin, Role};
pub use registry::Registry;

/// Defines the C entry point `$symbol` for the [`Plugin`] that the function `$plugin` returns.
///
/// The symbol is `noisyn_plugin`, or `NAME_plugin` for a library `libNAME.so` that is also linked statically.
#[macro_export]
macro_rules! export_plugin {
    ($symbol:ident, $plugin:expr) => {
        /// The plugin's entry point.
        ///
        /// # Safety
        /// `reply` must be valid as the plugin ABI describes.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $symbol(reply: *const $crate::abi::Reply) {
            // SAFETY: passed on from the caller.
            unsafe { $crate::export(reply, $plugin) }
        }
    };
}
