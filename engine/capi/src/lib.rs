//! The C interface of noisyn. `include/noisyn.h` is generated from these files, and states the contract.
//!
//! Every `unsafe` here rests on that contract: a pointer that is not null is valid for the length of the call.

#![allow(clippy::missing_safety_doc, unsafe_op_in_unsafe_fn)]

mod call;
#[cfg(feature = "completion")]
mod completion;
mod engine;
mod function;
mod inspect;
mod options;
mod program;
mod report;
mod table;
