//! Conditionals, for any type: a decision tree joins terms that are each right on some rows.

mod comparisons;
mod conditions;
mod cuts;
mod leaves;
mod rivals;
mod tree;

pub use conditions::Conditions;
pub use leaves::Leaves;
