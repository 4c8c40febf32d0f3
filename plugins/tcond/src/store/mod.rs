//! Counts: as they are gathered, as they are looked up, and as they lie in a file.

mod container;
mod counts;
mod table;
mod vocabulary;

pub(crate) use container::{Container, Sections};
pub use counts::Counts;
pub(crate) use counts::{Counting, FOLDS, Tally};
pub(crate) use table::{Follower, Followers, Table};
pub(crate) use vocabulary::Vocabulary;
