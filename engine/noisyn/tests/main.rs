//! End-to-end tests: each module runs the `noisyn` binary as a user would.

#![allow(missing_docs)]

mod apply;
mod cases;
mod commands;
#[cfg(feature = "completion")]
mod completion;
mod export;
pub mod helper;
mod manual;
mod synthesizers;
mod tables;
