//! TCOND: learned, explainable code completion for any tree-sitter grammar (sections 5 to 7 of the paper).
//!
//! A [`Program`] walks the syntax tree from the cursor and writes down a context. Programs are learned by Algorithm 1
//! ([`Plan::learn`]), the names that follow each context are counted ([`Plan::count`]), and a small ranker learns to
//! weigh those counts against the ones of the current file and [`Project`] ([`Plan::finish`]). [`train`] does all
//! three. A [`Completer`] asks the resulting [`Model`], [`evaluate`] scores it and [`serve`] offers it to editors.

mod complete;
mod corpus;
mod ensemble;
mod evaluate;
mod explain;
mod lines;
mod lsp;
mod model;
mod plugin;
mod program;
mod project;
mod rank;
mod store;
mod symbol;
mod syntax;
mod train;

pub use complete::{Completer, Completion, LONGEST_INPUT, Suggestion};
pub use corpus::{Corpus, Skip, decode};
pub use evaluate::{Accuracy, Answer, Evaluation, Exam, evaluate};
pub use explain::{Evidence, Explanation, Reading, Reason};
pub use lines::offset_of;
pub use lsp::serve;
pub use model::Model;
pub use plugin::{noisyn_tcond_plugin, plugin};
pub use program::{Blocked, Instruction, Program};
pub use project::Project;
pub use store::Counts;
pub use syntax::{Language, Target};
pub use train::{Plan, Recipe, threads_within, train};

/// A generator whose numbers are the same on every platform.
type Random = rand::rngs::Xoshiro256PlusPlus;
