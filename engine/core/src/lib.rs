//! The core of noisyn: terms, grammars, datasets, costs and Algorithm 1 of *Learning Programs from Noisy Data*
//! (Raychev, Bielik, Vechev and Krause, POPL 2016).
//!
//! A [`Problem`] joins a [`Grammar`], a dataset and an [`Objective`]. [`synthesize`] solves it with a [`Generator`]
//! and a [`Sampler`]. This crate does no I/O, has no global state and knows no plugin by name.

mod algorithm;
mod cell;
mod column;
mod control;
mod cost;
pub mod description;
mod error;
mod evaluate;
mod examples;
mod formula;
mod grammar;
mod infix;
mod objective;
mod operator;
mod options;
mod outcome;
mod problem;
mod roles;
pub mod smtlib;
mod surprise;
mod term;
mod validation;
mod value;

pub use algorithm::{Stopping, synthesize};
pub use cell::{Cell, Date, List, Output};
pub use column::{Column, Slice, TextSlice, Texts, UNDEFINED_TEXT};
pub use control::{Control, Host, Interrupt, Limits, Progress, parallel_each, parallel_map};
pub use cost::{Doubt, Growth, Risk, Score, Shape};
pub use error::{Error, Result, suggestion};
pub use examples::{Examples, spread};
pub use formula::{Formula, Function};
pub use grammar::{Grammar, Nonterminal, Price, Rule};
pub use objective::{Aggregate, Lambda, Measure, Objective};
pub use operator::{Entry, Kernel, Lane, Laws, Library, Op, Operator, Semantics};
pub use options::Options;
pub use outcome::{Candidate, Outcome, Status, Stop};
pub use problem::Problem;
pub use roles::{Domain, Explored, Generated, Generator, Judge, Round, Sampler, Setup};
pub use rust_decimal::Decimal;
pub use term::{Node, NodeId, Term, TermBuilder};
pub use validation::cross_validate;
pub use value::{Type, Value};
