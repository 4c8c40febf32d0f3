//! End-to-end tests: each module runs the `noisyn` binary as a user would.

#![allow(missing_docs)]

mod apply;
mod ask;
mod cases;
mod commands;
#[cfg(feature = "completion")]
mod completion;
mod constants;
mod engine;
mod export;
mod formulas;
mod fuzz;
pub mod helper;
mod manual;
mod operators;
mod records;
mod sygus;
mod synthesizers;
mod tables;
mod text;
mod traces;
