//! Reads noisyn's YAML specs and SyGuS files into the one form that the engine works on.
//!
//! A [`Spec`] is read once, and checked against the columns of some data to give a [`Synthesizer`]. A SyGuS file
//! holds its own data, and gives a [`Task`]. Operators come from a [`Library`](noisyn_core::Library): this crate
//! knows none of its own, and does no I/O.

mod error;
mod infer;
pub mod limits;
mod operators;
mod patterns;
mod sygus;
mod syntax;
mod yaml;

pub use error::Error;
pub use infer::{expression, variables};
pub use sygus::{Constraints, Equation, Task};
pub use yaml::{Choice, Inputs, Kind, Spec, Synthesizer, schema};
