//! End-to-end tests: each module runs the `noisyn` binary as a user would.

#![allow(missing_docs)]

mod apply;
mod cases;
mod commands;
mod export;
#[cfg(feature = "completion")]
mod completion;
pub mod helper;
mod manual;
mod synthesizers;
