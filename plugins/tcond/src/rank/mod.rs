//! From a cursor to ranked names: gather candidates, describe each, and let a small network weigh the evidence.

mod backoff;
mod echo;
mod features;
mod hints;
mod neighbours;
mod network;
mod pool;

pub(crate) use backoff::Scope;
pub(crate) use features::{MOST_PROGRAMS, describe, program_of};
pub(crate) use hints::{Reach, hints};
pub(crate) use network::{Case, Network};
pub(crate) use pool::{Candidate, Pool, Question};
