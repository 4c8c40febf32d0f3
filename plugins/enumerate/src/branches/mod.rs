//! Conditionals, for any type: a decision tree joins terms that are each right on some rows.

mod conditions;
mod leaves;
mod tree;

pub use conditions::Conditions;
pub use leaves::Leaves;
