//! End-to-end tests: each module runs the `noisyn` binary as a user would.

#![allow(missing_docs)]

mod commands;
pub mod helper;
