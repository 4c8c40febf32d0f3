//! Learns programs from examples of which some are wrong, and says which ones.
//!
//! An [`Engine`] holds plugins. It [learns](Engine::learn) from a [`Table`] and gives a [`Report`], whose [`Program`]
//! can be called, applied to other tables and saved.
//!
//! Nothing here prints or keeps global state. Engines are independent, and one may serve several threads at once.

mod ask;
mod audit;
mod check;
mod domain;
mod engine;
mod error;
mod export;
mod files;
mod host;
mod learn;
mod listing;
mod notation;
mod probes;
mod program;
mod prove;
mod report;
mod search;
mod settings;
mod simplify;
mod sygus;

#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "completion")]
pub mod completion;

pub use ask::{Ask, Oracle, OracleCommand, Question, Reply};
pub use audit::Audit;
pub use domain::Solved;
pub use engine::{Engine, Method};
pub use error::{Error, ErrorKind, Result};
pub use files::{check_outputs, read_text, write_file};
pub use host::{Signature, write_float};
pub use learn::{Learn, Loss};
pub use listing::{Item, Section};
pub use noisyn_core::{Decimal, Interrupt, Lambda, Status, Stop, Term, Type, Value};
pub use noisyn_export::{Export, Target};
/// What a host needs to supply its own operators, generators, samplers and domains.
pub use noisyn_plugin as plugin;
pub use noisyn_plugin::Plugin;
pub use noisyn_spec::{Choice, Spec};
pub use noisyn_table::{Cells, Place, ReadOptions, Reader, Table, Unit};
#[cfg(feature = "z3")]
pub use noisyn_z3::install as install_z3;
pub use notation::{Conventions, DateOrder, Field};
pub use program::{Applied, Apply, Finding, Output, Predictions, Program, Verdict};
pub use prove::Evidence;
pub use report::{Disagreement, Filled, Outlier, Report, Row, TradeOff, Unhandled};
pub use search::{Cancel, Listener, Progress, Search};
pub use settings::Configure;
#[cfg(feature = "completion")]
pub use settings::completion::{Scoring, Training};
pub use simplify::{Simplified, Simplify};
pub use sygus::{Solution, Sygus};

/// The manual's snippets run as doc tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/rust.md")]
struct Manual;
