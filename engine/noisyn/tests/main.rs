//! End-to-end tests: each module runs the `noisyn` binary as a user would.

#![allow(missing_docs)]

mod apply;
mod commands;
pub mod helper;
