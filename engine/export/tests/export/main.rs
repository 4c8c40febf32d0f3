//! Exports are compiled and run, and must agree with the evaluator.
//!
//! The tests that need Node.js are ignored here, and run by `tests/system/export-javascript`.

mod bits;
mod kernels;
mod oracle;
mod programs;
mod reading;
mod tables;
