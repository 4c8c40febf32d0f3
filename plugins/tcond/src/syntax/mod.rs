//! From text to flat trees. Tree-sitter's types go no further than this module.

mod flatten;
mod language;
mod load;
mod profile;
mod reader;
mod repair;
#[cfg(test)]
mod tests;
mod tree;

pub use language::Language;
pub(crate) use profile::Profile;
pub(crate) use reader::{Cursor, Reader};
pub use tree::Target;
pub(crate) use tree::{Flags, NONE, Node, NodeId, Tree};
